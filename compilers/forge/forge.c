#include "compilers/forge/forge.h"

#include "base/index_table.h"
#include "base/text.h"
#include "compilers/forge/rig.h"
#include "compilers/forge/scene_reader.h"
#include "compilers/formats/kres.h"

/* Nodes can repeat a mesh any number of times, so a small file can hold a huge model. */
enum { MOST_TRIANGLES = 4000000, MOST_MATERIALS = 4096 };

static const double UNITS_PER_METRE = 39.3701, MOST_COORDINATE = 1e9;

typedef struct {
    uint8_t bones[KMDL_INFLUENCES];
    float weights[KMDL_INFLUENCES]; /* strongest first */
} Influences;

typedef struct {
    AssetWork *work;
    Arena *arena;
    ReadScene read;
    Rig rig;
    Kmdl model;
    IndexTable known; /* of its vertices */
    size_t triangles;
} Forger;

/* Both formats have Y up. An OBJ faces down -Z and a glTF down +Z; the engine faces down +X. */
static Transform axes_and_units(const AssetWork *work)
{
    bool is_obj = text_ends_any_case(work->order->origin, ".obj");
    double scale =
        pairs_number(&work->settings, "scale", 1)
        * (!is_obj || pairs_switch(&work->settings, "scale-metres", false) ? UNITS_PER_METRE : 1);
    double level = is_obj ? -scale : scale;
    if (is_obj && pairs_switch(&work->settings, "z-up", false))
        return (Transform){{vec3(scale, 0, 0), vec3(0, scale, 0), vec3(0, 0, scale)}};
    return (Transform){{vec3(0, level, 0), vec3(0, 0, scale), vec3(level, 0, 0)}};
}

static const char *material_of(Forger *forger, const struct aiMesh *mesh)
{
    const PairList *settings = &forger->work->settings;
    const char *name = scene_reader_material(forger->arena, &forger->read, mesh->mMaterialIndex);
    const char *renaming = arena_printf(forger->arena, "%s=", name),
               *usual = pairs_get(settings, "default-material");
    for (size_t i = 0; i < settings->count; i++)
        if (text_equal(settings->items[i].key, "material")
            && text_starts_any_case(settings->items[i].value, renaming))
            return settings->items[i].value + strlen(renaming);
    return *name && !text_equal(name, "default") ? name : usual ? usual : "dev/grid";
}

/* All that has one material is one mesh, and so one draw. */
static KmdlMesh *mesh_for(Forger *forger, const char *material)
{
    Kmdl *model = &forger->model;
    for (size_t i = 0; i < model->meshes.count; i++)
        if (text_equal(model->meshes.items[i].material, material))
            return &model->meshes.items[i];
    LIST_PUSH(forger->arena, &model->meshes, (KmdlMesh){material});
    return &model->meshes.items[model->meshes.count - 1];
}

static void offer(Influences *influences, uint8_t bone, float weight)
{
    for (int i = 0; i < KMDL_INFLUENCES && isfinite(weight); i++) {
        Influences before = *influences;
        if (weight <= before.weights[i])
            continue;
        influences->bones[i] = bone;
        influences->weights[i] = weight;
        bone = before.bones[i];
        weight = before.weights[i];
    }
}

/* NULL for a mesh without a skin. */
static const Influences *influences_of(Forger *forger, const struct aiMesh *mesh)
{
    Influences *all = mesh->mNumBones ? NEW(forger->arena, Influences, mesh->mNumVertices) : NULL;
    for (unsigned i = 0; i < mesh->mNumBones; i++) {
        const struct aiBone *bone = mesh->mBones[i];
        const RigNode *node = rig_node_named(&forger->rig, bone->mName.data);
        for (unsigned k = 0; node && k < bone->mNumWeights; k++)
            if (bone->mWeights[k].mVertexId < mesh->mNumVertices)
                offer(&all[bone->mWeights[k].mVertexId], (uint8_t)node->bone,
                      bone->mWeights[k].mWeight);
    }
    return all;
}

/* The strongest takes what rounding leaves over. */
static void set_weights(KmdlVertex *vertex, const Influences *from)
{
    double total = 0;
    for (int i = 0; i < KMDL_INFLUENCES; i++)
        total += from->weights[i];
    vertex->weights[0] = UINT8_MAX;
    vertex->bones[0] = from->bones[0];
    for (int i = 1; i < KMDL_INFLUENCES && total > 0; i++) {
        vertex->weights[i] = (uint8_t)lround(UINT8_MAX * from->weights[i] / total);
        vertex->bones[i] = vertex->weights[i] ? from->bones[i] : 0;
        vertex->weights[0] -= vertex->weights[i];
    }
}

static uint32_t intern(Forger *forger, const KmdlVertex *vertex)
{
    uint64_t words[sizeof *vertex / 8], key = 0;
    memcpy(words, vertex, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        key = index_key(key, words[i] ^ words[i] >> 32);
    IndexSearch search = index_table_search(&forger->known, key);
    uint32_t index;
    while (index_search_next(&search, &index))
        if (memcmp((const void *)&forger->model.vertices.items[index], words, sizeof words) == 0)
            return index;
    index = (uint32_t)forger->model.vertices.count;
    LIST_PUSH(forger->arena, &forger->model.vertices, *vertex);
    index_table_add(&forger->known, key, index);
    return index;
}

/* A mesh where a node puts it. */
typedef struct {
    const struct aiMesh *mesh;
    Transform place;
    const Influences *influences;
    Influences whole; /* for a mesh without a skin */
    bool is_flat;
} Placed;

static Vec3 vector_of(struct aiVector3D vector)
{
    return vec3(vector.x, vector.y, vector.z);
}

static KmdlVertex vertex_of(const Placed *placed, unsigned index, Vec3 position, Vec3 flat)
{
    const struct aiMesh *mesh = placed->mesh;
    Vec3 normal =
        mesh->mNormals && !placed->is_flat
            ? vec3_unit(transform_gradient(&placed->place, vector_of(mesh->mNormals[index])))
            : flat;
    normal = vec3_length(normal) > 0.5 ? normal : vec3_length(flat) > 0.5 ? flat : vec3(0, 0, 1);
    KmdlVertex vertex = {0};
    for (int axis = 0; axis < 3; axis++) {
        vertex.position[axis] = (float)position.at[axis] + 0.0F;
        vertex.normal[axis] = (float)normal.at[axis] + 0.0F;
    }
    const struct aiVector3D *uv = mesh->mTextureCoords[0];
    if (uv && isfinite(uv[index].x + uv[index].y)) {
        vertex.uv[0] = uv[index].x + 0.0F;
        vertex.uv[1] = 1 - uv[index].y; /* Assimp's v runs up, whatever the file's did */
    }
    set_weights(&vertex, placed->influences ? &placed->influences[index] : &placed->whole);
    return vertex;
}

static bool add_triangle(Forger *forger, const Placed *placed, const unsigned *indices,
                         KmdlMesh *into, Error *err)
{
    bool is_mirrored = transform_determinant(&placed->place) < 0;
    unsigned order[3] = {indices[0], indices[1 + is_mirrored], indices[2 - is_mirrored]};
    Vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = transform_point(&placed->place, vector_of(placed->mesh->mVertices[order[i]]));
        if (!(vec3_length(corners[i]) < MOST_COORDINATE))
            return error_set(err, ERROR_INPUT, "bad_asset",
                             "a corner of it is not a number, or is impossibly far away");
    }
    Vec3 flat =
        vec3_unit(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    for (int i = 0; i < 3; i++) {
        KmdlVertex vertex = vertex_of(placed, order[i], corners[i], flat);
        LIST_PUSH(forger->arena, &into->indices, intern(forger, &vertex));
    }
    return true;
}

static bool add_mesh(Forger *forger, const RigNode *node, const struct aiMesh *mesh, Error *err)
{
    if (!(mesh->mPrimitiveTypes & aiPrimitiveType_TRIANGLE))
        return true;
    forger->triangles += mesh->mNumFaces;
    if (forger->triangles > MOST_TRIANGLES || forger->model.meshes.count > MOST_MATERIALS)
        return error_set(err, ERROR_INPUT, "bad_asset",
                         "it has over %d triangles or %d materials, which are the limits",
                         MOST_TRIANGLES, MOST_MATERIALS);
    Placed placed = {
        mesh,
        motion_then(mesh->mNumBones ? forger->rig.skin : node->bind, forger->rig.to_engine),
        influences_of(forger, mesh),
        {{(uint8_t)(node->bone < 0 ? 0 : node->bone)}, {1}},
        pairs_switch(&forger->work->settings, "recompute-normals", false)};
    KmdlMesh *into = mesh_for(forger, material_of(forger, mesh));
    for (unsigned i = 0; i < mesh->mNumFaces; i++)
        if (mesh->mFaces[i].mNumIndices == 3
            && !add_triangle(forger, &placed, mesh->mFaces[i].mIndices, into, err))
            return false;
    return true;
}

static bool add_meshes(Forger *forger, Error *err)
{
    for (size_t i = 0; i < forger->rig.nodes.count; i++) {
        const RigNode *node = &forger->rig.nodes.items[i];
        for (unsigned k = 0; k < node->source->mNumMeshes; k++)
            if (!add_mesh(forger, node, forger->read.scene->mMeshes[node->source->mMeshes[k]], err))
                return false;
    }
    return forger->model.vertices.count
           || error_set(err, ERROR_INPUT, "bad_asset", "it has no faces");
}

static Bytes write_model(const Forger *forger, Bytes source)
{
    Kres resource = {"KMDL", "forge", text_file_name(forger->work->order->origin), source,
                     .lists_references = true};
    for (size_t i = 0; i < forger->model.meshes.count; i++)
        LIST_PUSH(forger->arena, &resource.references,
                  arena_printf(forger->arena, "materials/%s.kmat_c",
                               forger->model.meshes.items[i].material));
    return kres_write(forger->work->arena, &resource,
                      kmdl_write_payload(forger->arena, &forger->model));
}

bool forge_compile(AssetWork *work, Error *err)
{
    Forger forger = {work, work->scratch, .known.arena = work->scratch};
    Bytes source = work->source;
    if (!scene_reader_open(work, &forger.read, err))
        return false;
    bool ok =
        rig_open(work, forger.read.scene, axes_and_units(work), &forger.rig, &forger.model, err)
        && add_meshes(&forger, err) && rig_add_clips(work, &forger.rig, &forger.model, err);
    if (ok)
        work->result.data = write_model(&forger, source);
    rig_close(&forger.rig);
    scene_reader_close(&forger.read);
    return ok;
}
