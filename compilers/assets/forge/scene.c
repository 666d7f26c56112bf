#include "compilers/assets/forge/scene.h"

#include "compilers/assets/forge/rig.h"
#include "compilers/assets/forge/scene_reader.h"

typedef struct {
    uint8_t bones[KMDL_INFLUENCES];
    float weights[KMDL_INFLUENCES]; /* strongest first */
} Influences;

typedef struct {
    Arena *arena;
    Kmdl *model;
    bool is_flat;
    ReadScene read;
    Rig rig;
    size_t triangles;
} Forger;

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

static Vec3 vector_of(struct aiVector3D vector)
{
    return vec3(vector.x, vector.y, vector.z);
}

static bool add_vertices(Forger *forger, const RigNode *node, const struct aiMesh *mesh,
                         const Transform *place, Error *err)
{
    const Influences *influences = influences_of(forger, mesh);
    const Influences whole = {{(uint8_t)(node->bone < 0 ? 0 : node->bone)}, {1}};
    const struct aiVector3D *uv = mesh->mTextureCoords[0];
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        Vec3 position = transform_point(place, vector_of(mesh->mVertices[i]));
        if (!(vec3_length(position) < KMDL_MOST_COORDINATE))
            return error_set(err, ERROR_INPUT, "bad_asset",
                             "a corner of it is not a number, or is impossibly far away");
        KmdlVertex vertex = kmdl_vertex(
            position,
            mesh->mNormals ? transform_gradient(place, vector_of(mesh->mNormals[i])) : (Vec3){0});
        if (uv && isfinite(uv[i].x + uv[i].y)) {
            vertex.uv[0] = uv[i].x;
            vertex.uv[1] = 1 - uv[i].y; /* Assimp's v runs up */
        }
        set_weights(&vertex, influences ? &influences[i] : &whole);
        LIST_PUSH(forger->arena, &forger->model->vertices, vertex);
    }
    return true;
}

/* Gives each corner a vertex of its own with its triangle's normal, as glTF asks of a mesh without
 * normals. The mesh's vertices are the model's last, from `first`. */
static void flatten(Forger *forger, IndexList indices, uint32_t first)
{
    Kmdl *model = forger->model;
    const KmdlVertex *shared = arena_copy(forger->arena, model->vertices.items + first,
                                          model->vertices.count - first, sizeof *shared);
    model->vertices.count = first;
    for (uint32_t *triangle = indices.items; triangle < indices.items + indices.count;
         triangle += 3) {
        Vec3 corners[3];
        for (int i = 0; i < 3; i++) {
            const float *at = shared[triangle[i] - first].position;
            corners[i] = vec3(at[0], at[1], at[2]);
        }
        KmdlVertex flat = kmdl_vertex(corners[0], vec3_cross(vec3_sub(corners[1], corners[0]),
                                                             vec3_sub(corners[2], corners[0])));
        for (int i = 0; i < 3; i++) {
            KmdlVertex vertex = shared[triangle[i] - first];
            memcpy(vertex.normal, flat.normal, sizeof vertex.normal);
            triangle[i] = (uint32_t)model->vertices.count;
            LIST_PUSH(forger->arena, &model->vertices, vertex);
        }
    }
}

static bool add_mesh(Forger *forger, const RigNode *node, const struct aiMesh *mesh, Error *err)
{
    if (mesh->mPrimitiveTypes != aiPrimitiveType_TRIANGLE)
        return true;
    forger->triangles += mesh->mNumFaces;
    Transform place =
        motion_then(mesh->mNumBones ? forger->rig.skin : node->bind, forger->rig.to_engine);
    uint32_t first = (uint32_t)forger->model->vertices.count;
    if (!kmdl_check_size(forger->model, forger->triangles, err)
        || !add_vertices(forger, node, mesh, &place, err))
        return false;
    KmdlMesh own = {scene_reader_material(forger->arena, &forger->read, mesh->mMaterialIndex)};
    bool is_mirrored = transform_determinant(&place) < 0;
    for (unsigned i = 0; i < mesh->mNumFaces; i++)
        for (unsigned k = 0; k < 3; k++)
            LIST_PUSH(forger->arena, &own.indices,
                      first + mesh->mFaces[i].mIndices[is_mirrored ? (3 - k) % 3 : k]);
    if (forger->is_flat || !mesh->mNormals)
        flatten(forger, own.indices, first);
    LIST_PUSH(forger->arena, &forger->model->meshes, own);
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
    return true;
}

bool scene_read(AssetWork *work, double scale, Kmdl *model, Error *err)
{
    /* A glTF has Y up and faces down +Z; the engine faces down +X. */
    Transform to_engine = {{vec3(0, scale, 0), vec3(0, 0, scale), vec3(scale, 0, 0)}};
    Forger forger = {work->scratch, model,
                     pairs_switch(&work->settings, "recompute-normals", false)};
    if (!scene_reader_open(work, &forger.read, err))
        return false;
    bool ok = rig_open(work, forger.read.scene, to_engine, &forger.rig, model, err)
              && add_meshes(&forger, err) && rig_add_clips(work, &forger.rig, model, err);
    rig_close(&forger.rig);
    scene_reader_close(&forger.read);
    return ok;
}
