/* What `misc_model` and `_decal` add to a level: triangles, and the brushes behind them. */
#include "base/text.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/level/placed_level.h"

/* A thinner triangle's side planes would be taken for each other. */
static const double LEAST_CLIPPED_WIDTH = 0.05, LEAST_DECAL_AREA = 0.01;

enum { MOST_DECAL_PIECES = 1000000 };

static Keys keys_of_mesh(const Scene *scene, const PlacedMesh *mesh)
{
    return keys_in(scene->dialect, &mesh->entity.keys);
}

static bool is_decal(const PlacedMesh *mesh)
{
    return vec3_length(mesh->sweep) > 0;
}

/* NULL if its target is no brush entity. */
static const Entity *owner_of(const Scene *scene, const PlacedMesh *mesh)
{
    const char *target = key_text(keys_of_mesh(scene, mesh), KEY_MESH_TARGET);
    for (size_t i = 0; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.items[i];
        const char *name = key_text(keys_of(entity), KEY_TARGETNAME);
        if (!target
            || (name && text_equal(name, target) && entity_model(entity)
                && entity_model(entity) < scene->model_origins.count))
            return entity;
    }
    return NULL;
}

static bool is_cut_off(const Scene *scene, Winding triangle)
{
    return !box_is_empty(scene->cordon) && !box_overlaps(scene->cordon, winding_bounds(triangle));
}

/* In the space of its model. */
static Winding triangle_of(const MeshCorner *corners, Vec3 origin, Vec3 points[3])
{
    for (int i = 0; i < 3; i++)
        points[i] = vec3_sub(corners[i].position, origin);
    return (Winding){points, 3};
}

static SolidSide side_through(Scene *scene, Winding winding, uint32_t mapping)
{
    Vec3 normal = vec3_unit(winding_area_vector(winding)), point = winding.points[0];
    return (SolidSide){
        planes_intern(&scene->planes, (Plane){normal, vec3_dot(normal, point)}, point), mapping,
        .winding = winding_copy(scene->arena, winding)};
}

/* The triangle, swept backward. */
static void add_prism(Scene *scene, Solid solid, Winding front, Vec3 sweep, uint32_t mapping)
{
    Vec3 back[3];
    for (int i = 0; i < 3; i++)
        back[i] = vec3_add(front.points[2 - i], sweep);
    solid.side_count = 5;
    solid.sides = NEW(scene->arena, SolidSide, solid.side_count);
    solid.sides[0] = side_through(scene, front, mapping);
    solid.sides[1] = side_through(scene, (Winding){back, 3}, mapping);
    for (int i = 0; i < 3; i++) {
        Vec3 from = front.points[i], to = front.points[(i + 1) % 3];
        Vec3 wall[] = {to, from, vec3_add(from, sweep), vec3_add(to, sweep)};
        solid.sides[2 + i] = side_through(scene, (Winding){wall, 4}, mapping);
    }
    solid.bounds = box_union(winding_bounds(front), winding_bounds((Winding){back, 3}));
    LIST_PUSH(scene->arena, &scene->solids, solid);
}

static void clip_mesh(Scene *scene, const PlacedMesh *mesh, uint32_t model)
{
    Keys keys = keys_of_mesh(scene, mesh), world = keys_in(scene->dialect, scene->entities.items);
    const Texture *texture = &scene->source->textures.items[mesh->texture];
    bool along_normals = key_is_on(keys, KEY_MODEL_CLIPS_ALONG_NORMALS);
    if (!texture->material.shape.clips_models
        && !((along_normals || key_is_on(keys, KEY_MODEL_IS_SOLID))
             && (texture->material.shader_contents & HOLDS_SOLID)))
        return;
    double depth = key_number(world, KEY_USUAL_CLIP_DEPTH);
    key_read_number(key_value(keys, KEY_CLIP_DEPTH) ? keys : world, KEY_CLIP_DEPTH, &depth);
    depth = depth > 0 ? clamp(depth, 0.25, 4096) : key_default(scene->dialect, KEY_CLIP_DEPTH);
    uint32_t mapping = (uint32_t)scene->mappings.count;
    LIST_PUSH(scene->arena, &scene->mappings,
              (Mapping){.flags = SURFACE_NODRAW | SURFACE_SKIP, .material = mesh->texture});
    Solid solid = {.contents = texture->rule.contents, .model = model, .place = mesh->entity.place};
    for (size_t i = 0; i < mesh->corners.count; i += 3) {
        Vec3 points[3], way = {0};
        Winding triangle =
            triangle_of(&mesh->corners.items[i], scene->model_origins.items[model], points);
        Vec3 normal = vec3_unit(winding_area_vector(triangle));
        int axis = vec3_major_axis(normal);
        way.at[axis] = normal.at[axis] > 0 ? 1 : -1;
        if (winding_width(triangle) >= LEAST_CLIPPED_WIDTH
            && (model || !is_cut_off(scene, triangle)))
            add_prism(scene, solid, triangle, vec3_scale(along_normals ? normal : way, -depth),
                      mapping);
    }
}

void quake3_clip_models(Scene *scene)
{
    size_t before = scene->solids.count;
    for (size_t i = 0; i < scene->source->meshes.count; i++) {
        const PlacedMesh *mesh = &scene->source->meshes.items[i];
        const Entity *owner = is_decal(mesh) ? NULL : owner_of(scene, mesh);
        if (owner)
            clip_mesh(scene, mesh, entity_model(owner));
        else if (!is_decal(mesh)
                 && (!i || mesh[-1].entity.place.offset != mesh->entity.place.offset))
            findings_add(&scene->source->findings, TOPIC_DROPPED_ENTITY,
                         (Where){mesh->entity.place},
                         "the target of this misc_model is no brush entity, so it is left out");
    }
    if (scene->solids.count > before)
        scene_index_solids(scene);
}

/* Its own keys beat those of the brush entity that it joins. Equal keys make one group. */
static uint32_t group_of(IbspBuilder *builder, const PlacedMesh *mesh, const Entity *owner)
{
    Scene *scene = builder->scene;
    bool is_world = !entity_model(owner);
    Group group = {is_world ? GROUP_WORLD : GROUP_MODEL};
    const Entity *sources[] = {owner, &mesh->entity.keys};
    uint64_t key = group.kind;
    for (size_t i = is_world; i < COUNT_OF(sources); i++) {
        PairList pairs = stage_pairs(&scene->for_radiance, &sources[i]->pairs,
                                     key_holder_of(sources[i], false, !i));
        for (const Pair *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
            if (*pair->key != '_')
                continue;
            pairs_set(scene->arena, &group.keys, pair->key, pair->value);
            key = index_key(index_key(key, bytes_hash(bytes_of_text(pair->key))),
                            bytes_hash(bytes_of_text(pair->value)));
        }
    }
    uint32_t index = (uint32_t)builder->level->groups.count;
    if (is_world && !group.keys.count)
        return 0;
    if (!index_table_get(&builder->model_groups, key, &index)) {
        index_table_add(&builder->model_groups, key, index);
        LIST_PUSH(scene->arena, &builder->level->groups, group);
    }
    return index;
}

static DrawVertex vertex_of(MeshCorner corner, Vec3 position, bool colour_is_alpha)
{
    DrawVertex vertex = {position, corner.normal, {corner.uv[0], corner.uv[1]}};
    memcpy(vertex.colours[0], corner.colour, sizeof corner.colour);
    if (colour_is_alpha) {
        memset(vertex.colours[0], 255, 3);
        vertex.colours[0][3] =
            (uint8_t)((30 * corner.colour[0] + 59 * corner.colour[1] + 11 * corner.colour[2])
                      / 100);
    }
    return vertex;
}

static void draft_mesh(IbspBuilder *builder, const PlacedMesh *mesh, const Entity *owner)
{
    const Scene *scene = builder->scene;
    Keys keys = keys_of_mesh(scene, mesh);
    const Texture *texture = &scene->source->textures.items[mesh->texture];
    bool is_planar =
        key_is_on(keys, KEY_MODEL_HAS_LIGHTMAPS) || texture->material.shape.lights_models;
    bool colour_is_alpha = key_is_on(keys, KEY_MODEL_COLOUR_IS_ALPHA);
    Draft draft = {is_planar ? DRAWING_PLANAR : DRAWING_MESH,
                   mesh->texture,
                   .model = entity_model(owner),
                   .group = group_of(builder, mesh, owner),
                   .smoothing_groups = SMOOTHED_BY_VERTICES,
                   .luxel_size = DEFAULT_LUXEL_SIZE,
                   .count = 3};
    for (size_t i = 0; i < mesh->corners.count && !(texture->rule.flags & SURFACE_NODRAW); i += 3) {
        Vec3 points[3];
        Winding triangle =
            triangle_of(&mesh->corners.items[i], scene->model_origins.items[draft.model], points);
        draft.normal = vec3_unit(winding_area_vector(triangle));
        draft.vertices = NEW(scene->arena, DrawVertex, 3);
        for (size_t k = 0; k < 3; k++)
            draft.vertices[k] = vertex_of(mesh->corners.items[i + k], points[k], colour_is_alpha);
        quake3_add_loose_draft(builder, draft);
    }
}

void quake3_draft_models(IbspBuilder *builder, size_t first)
{
    const Scene *scene = builder->scene;
    for (size_t i = first; i < scene->source->meshes.count; i++) {
        const PlacedMesh *mesh = &scene->source->meshes.items[i];
        const Entity *owner = is_decal(mesh) ? NULL : owner_of(scene, mesh);
        if (owner)
            draft_mesh(builder, mesh, owner);
    }
}

/* One triangle of a decal, and the prism that it sweeps. */
typedef struct {
    IbspBuilder *builder;
    Arena *scratch;
    const PlacedMesh *mesh;
    uint32_t group;
    const MeshCorner *corners;
    Vec3 normal;
    Vec3 measures[3]; /* of a point, from corner 0: how far toward the two others, and along */
} Caster;

static bool aim_caster(Caster *caster)
{
    Vec3 edges[] = {vec3_sub(caster->corners[1].position, caster->corners[0].position),
                    vec3_sub(caster->corners[2].position, caster->corners[0].position),
                    caster->mesh->sweep};
    double volume = vec3_dot(vec3_cross(edges[0], edges[1]), edges[2]);
    if (fabs(volume) < 1e-6)
        return false;
    for (int i = 0; i < 3; i++)
        caster->measures[i] =
            vec3_scale(vec3_cross(edges[(i + 1) % 3], edges[(i + 2) % 3]), 1 / volume);
    caster->normal = vec3_unit(vec3_cross(edges[1], edges[0]));
    return true;
}

static void cast_on_polygon(const Caster *caster, Draft onto, Winding polygon)
{
    const Scene *scene = caster->builder->scene;
    const Vec3 *measures = caster->measures;
    Vec3 start = vec3_sub(caster->corners->position, scene->model_origins.items[onto.model]);
    Vec3 normal = vec3_unit(winding_area_vector(polygon));
    const Plane bounds[] = {{vec3_scale(measures[0], -1), 0},
                            {vec3_scale(measures[1], -1), 0},
                            {vec3_scale(measures[2], -1), 0},
                            {measures[2], 1},
                            {vec3_add(measures[0], measures[1]), 1}};
    for (size_t i = 0; i < COUNT_OF(bounds) && polygon.count; i++) {
        Vec3 outward = vec3_unit(bounds[i].normal);
        double distance =
            vec3_dot(outward, start) + bounds[i].distance / vec3_length(bounds[i].normal);
        polygon = winding_behind(caster->scratch, polygon, (Plane){outward, distance}, 0.01);
    }
    if (vec3_dot(normal, caster->normal) < -1e-4 || winding_area(polygon) < LEAST_DECAL_AREA)
        return;
    polygon = winding_simplified(caster->scratch, polygon, normal, 1e-3);
    Draft draft = {DRAWING_PLANAR,
                   caster->mesh->texture,
                   .model = onto.model,
                   .group = onto.model ? onto.group : caster->group,
                   .luxel_size = DEFAULT_LUXEL_SIZE,
                   .normal = normal,
                   .vertices = NEW(scene->arena, DrawVertex, polygon.count),
                   .count = polygon.count};
    for (uint32_t i = 0; i < polygon.count; i++) {
        Vec3 offset = vec3_sub(polygon.points[i], start);
        double alpha = 255 * clamp(1 - vec3_dot(measures[2], offset), 0, 1);
        draft.vertices[i] =
            (DrawVertex){polygon.points[i], normal, .colours = {{255, 255, 255, (uint8_t)alpha}}};
        for (int row = 0; row < 2; row++) {
            double uv = caster->corners[0].uv[row];
            for (int k = 0; k < 2; k++)
                uv += vec3_dot(measures[k], offset)
                      * (caster->corners[k + 1].uv[row] - caster->corners[0].uv[row]);
            draft.vertices[i].uv[row] = (float)uv;
        }
    }
    if (draft.count >= 3 && draft.count <= IBSP_MOST_PLANAR_VERTICES)
        quake3_add_loose_draft(caster->builder, draft);
}

static void cast_on_draft(const Caster *caster, Draft onto)
{
    const Material *material = quake3_material_of(caster->builder->scene, &onto);
    if (onto.kind == DRAWING_FLARE
        || (material->shader_flags & (SHADER_NO_MARKS | SHADER_SKY | SHADER_NODRAW)))
        return;
    ArenaMark mark = arena_mark(caster->scratch);
    if (onto.kind != DRAWING_PATCH) {
        cast_on_polygon(caster, onto, quake3_outline(caster->scratch, &onto));
    } else {
        MapMesh cut = {.patch = patch_of_vertices(caster->scratch, onto.vertices, onto.patch_size)};
        patch_to_mesh(caster->scratch, (Paint){0}, &cut);
        for (size_t i = 0; i < cut.faces.count; i++) {
            Vec3 points[3];
            for (int k = 0; k < 3; k++)
                points[k] = cut.vertices.items[cut.faces.items[i].corners.items[k]];
            cast_on_polygon(caster, onto, (Winding){points, 3});
        }
    }
    arena_rewind(caster->scratch, mark);
}

static const BoxTree *index_drafts(const IbspBuilder *builder, Arena *arena)
{
    Box *boxes = NEW(arena, Box, builder->drafts.count);
    for (size_t i = 0; i < builder->drafts.count; i++) {
        const Draft *draft = &builder->drafts.items[i];
        Vec3 origin = builder->scene->model_origins.items[draft->model];
        Box own = quake3_draft_bounds(draft);
        boxes[i] = (Box){vec3_add(own.mins, origin), vec3_add(own.maxs, origin)};
    }
    return box_tree_build(arena, boxes, builder->drafts.count);
}

void quake3_draft_decals(IbspBuilder *builder)
{
    Scene *scene = builder->scene;
    Arena scratch = arena_like(scene->arena);
    const BoxTree *index = NULL;
    size_t most = builder->drafts.count + MOST_DECAL_PIECES;
    for (size_t i = 0; i < scene->source->meshes.count && builder->drafts.count <= most; i++) {
        const PlacedMesh *mesh = &scene->source->meshes.items[i];
        if (!is_decal(mesh))
            continue;
        index = index ? index : index_drafts(builder, &scratch);
        Caster caster = {builder, &scratch, mesh, group_of(builder, mesh, scene->entities.items)};
        for (size_t k = 0; k < mesh->corners.count && builder->drafts.count <= most; k += 3) {
            Vec3 points[3];
            caster.corners = &mesh->corners.items[k];
            Box near = winding_bounds(triangle_of(caster.corners, (Vec3){0}, points));
            near = box_union(
                near, (Box){vec3_add(near.mins, mesh->sweep), vec3_add(near.maxs, mesh->sweep)});
            ArenaMark mark = arena_mark(&scratch);
            IndexList found = aim_caster(&caster)
                                  ? box_tree_search(index, &scratch, box_grown(near, 0.01))
                                  : (IndexList){0};
            for (size_t n = 0; n < found.count; n++)
                cast_on_draft(&caster, builder->drafts.items[found.items[n]]);
            arena_rewind(&scratch, mark);
        }
        if (builder->drafts.count > most)
            findings_add(&scene->source->findings, TOPIC_MAP_LIMIT, (Where){mesh->entity.place},
                         "with this _decal, the decals have over %d pieces, which is the limit",
                         MOST_DECAL_PIECES);
    }
    arena_destroy(&scratch);
}
