/* Joins drafts into the level's surfaces. The engine sorts and culls each surface in every frame,
 * but draws all of one as soon as any leaf that lists it is in view. So drafts that may share a
 * surface start as one set, which is halved until it fits the engine's limits, lies together, and
 * draws few triangles in vain.
 *
 * Polygons that share vertices also share their place in a lightmap. Those of a flat brush never
 * do, since a thin wall may stand between two of them. */
#include "compilers/cleave/faces/listing.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/geometry/sort.h"
#include "compilers/core/geometry/triangulate.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/input/level/luxel_size.h"

_Static_assert((int)IBSP_MOST_PLANAR_VERTICES <= (int)TRIANGULATE_MOST_CORNERS, "fits a plan");

enum { MOST_MESH_VERTICES = 999, MOST_TRIANGLES = 1999 };

/* Drafts with a wider gap between them are seldom in view together. */
static const double WIDEST_GAP = 128;

/* What one more surface is taken to cost the engine, in triangles. */
static const double SURFACE_COST = 24;

typedef struct {
    const Draft *draft;
    uint32_t record;
    Box bounds;
} Member;

typedef struct {
    IbspBuilder *builder;
    Arena *scratch;
    Member *members;       /* one for each draft */
    uint32_t *marks, mark; /* for each cluster: the count that last met it */
    IndexList *surfaces_of_leaf;
} Joiner;

/* Each key ends in the index of a member. */
typedef struct {
    uint64_t *keys;
    size_t count;
} Set;

static const Member *member_of(const Joiner *joiner, Set set, size_t i)
{
    return &joiner->members[(uint32_t)set.keys[i]];
}

static const Material *material_of(const Joiner *joiner, const Member *member)
{
    return &joiner->builder->level->materials.items[member->record];
}

static bool has_lightmap(const Joiner *joiner, const Member *member)
{
    return member->draft->kind == DRAWING_PLANAR
           && !(material_of(joiner, member)->shader_flags
                & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT | SHADER_SKY));
}

/* Such drafts also share their vertices. */
static bool may_bend(const Joiner *joiner, const Member *member)
{
    return !member->draft->is_of_brush || material_of(joiner, member)->shape.is_nonplanar;
}

/* Equal for drafts that may share a surface. */
static uint64_t kind_of(const Joiner *joiner, uint32_t index)
{
    const Member *member = &joiner->members[index];
    const Draft *draft = member->draft;
    int axis = lightmap_axis_of(draft->normal);
    uint64_t traits[] = {draft->kind,
                         member->record,
                         draft->model,
                         draft->group,
                         draft->smoothing_groups,
                         (uint32_t)draft->fog,
                         draft->is_of_brush,
                         (uint64_t)draft->luxel_size};
    uint64_t key = 1;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        key = index_key(key, traits[i]);
    bool is_brush_sprite = draft->is_of_brush && material_of(joiner, member)->shape.is_sprite;
    if (draft->kind == DRAWING_PATCH || draft->kind == DRAWING_FLARE || is_brush_sprite)
        return index_key(key, index);
    if (draft->kind == DRAWING_MESH)
        return key;
    key = index_key(key, 2 * (uint64_t)axis + (draft->normal.at[axis] > 0));
    if (may_bend(joiner, member))
        return key;
    for (int i = 0; i < 3; i++)
        key = index_key(key, (uint64_t)llround(draft->normal.at[i] * 4096));
    return index_key(key,
                     (uint64_t)llround(8 * vec3_dot(draft->normal, draft->vertices->position)));
}

static uint64_t vertex_key(const DrawVertex *vertex)
{
    uint64_t key = bytes_hash((Bytes){vertex->colours[0], 4});
    for (int axis = 0; axis < 3; axis++)
        key = index_key(index_key(key, (uint64_t)llround(vertex->position.at[axis] * 256)),
                        (uint64_t)llround(vertex->normal.at[axis] * 256));
    for (int row = 0; row < 2; row++)
        key = index_key(key, (uint64_t)llround(clamp(vertex->uv[row], -1e9, 1e9) * 4096));
    return key;
}

static size_t count_vertices(const Joiner *joiner, Set set, size_t most)
{
    ArenaMark mark = arena_mark(joiner->scratch);
    IndexTable seen = {joiner->scratch};
    bool shares = may_bend(joiner, member_of(joiner, set, 0));
    size_t count = 0;
    for (size_t i = 0; i < set.count && count <= most; i++) {
        const Draft *draft = member_of(joiner, set, i)->draft;
        for (uint32_t k = 0, unused; k < draft->count; k++) {
            uint64_t key = shares ? vertex_key(&draft->vertices[k]) : 0;
            if (shares && index_table_get(&seen, key, &unused))
                continue;
            if (shares)
                index_table_add(&seen, key, 0);
            count++;
        }
    }
    arena_rewind(joiner->scratch, mark);
    return count;
}

/* All lightmaps of a surface lie on one page, where they must be easy to fit. */
static bool fits_a_page(const Joiner *joiner, Set set)
{
    const IbspBuilder *builder = joiner->builder;
    const Member *first = member_of(joiner, set, 0);
    Dialect dialect = builder->scene->dialect;
    double side = ibsp_page_side(builder->scene->target->format), luxels = 0;
    double size = luxel_size_of(
        material_of(joiner, first), &builder->level->groups.items[first->draft->group],
        keys_in(dialect, builder->scene->entities.items), first->draft->luxel_size);
    int axis = lightmap_axis_of(first->draft->normal);
    Box all = box_empty();
    for (size_t i = 0; i < set.count; i++) {
        Vec3 span = box_size(member_of(joiner, set, i)->bounds);
        luxels += (span.at[(axis + 1) % 3] / size + 2) * (span.at[(axis + 2) % 3] / size + 2);
        all = box_union(all, member_of(joiner, set, i)->bounds);
    }
    Vec3 span = box_size(all);
    return luxels <= side * side / 2
           && (!may_bend(joiner, first) || span.at[vec3_major_axis(span)] / size < side - 3);
}

/* How many clusters the leaves add to those that the present mark has met. */
static uint32_t count_clusters(Joiner *joiner, IndexList leaves)
{
    uint32_t count = 0;
    for (size_t i = 0; i < leaves.count; i++) {
        uint32_t *mark =
            &joiner->marks[joiner->builder->level->leaves.items[leaves.items[i]].cluster];
        count += *mark != joiner->mark;
        *mark = joiner->mark;
    }
    return count;
}

/* Of the set's triangles, how many do not touch the average cluster that would list it. */
static double triangles_in_vain(Joiner *joiner, Set set, double triangles)
{
    double clusters = 0, listings = 0;
    joiner->mark++;
    for (size_t i = 0; i < set.count; i++)
        clusters += count_clusters(joiner, member_of(joiner, set, i)->draft->leaves);
    for (size_t i = 0; i < set.count; i++) {
        const Draft *draft = member_of(joiner, set, i)->draft;
        joiner->mark++;
        listings += (draft->count - 2.0) * count_clusters(joiner, draft->leaves);
    }
    return clusters > 0 ? triangles - listings / clusters : 0;
}

static bool is_one_surface(Joiner *joiner, Set set)
{
    const Member *first = member_of(joiner, set, 0);
    bool is_mesh = first->draft->kind == DRAWING_MESH;
    size_t most = is_mesh ? MOST_MESH_VERTICES : IBSP_MOST_PLANAR_VERTICES;
    double triangles = 0;
    for (size_t i = 0; i < set.count; i++)
        triangles += member_of(joiner, set, i)->draft->count - 2;
    return triangles <= MOST_TRIANGLES && count_vertices(joiner, set, most) <= most
           && (!has_lightmap(joiner, first) || fits_a_page(joiner, set))
           && triangles_in_vain(joiner, set, triangles) <= (is_mesh ? 16 : 1) * SURFACE_COST;
}

static void sort_along(const Joiner *joiner, Set set, int axis, Box all)
{
    double span = larger(box_size(all).at[axis], 1e-9);
    for (size_t i = 0; i < set.count; i++) {
        double share = (member_of(joiner, set, i)->bounds.mins.at[axis] - all.mins.at[axis]) / span;
        set.keys[i] = (uint64_t)(clamp(share, 0, 1) * INT32_MAX) << 32 | (uint32_t)set.keys[i];
    }
    ArenaMark mark = arena_mark(joiner->scratch);
    sort_keys(joiner->scratch, set.keys, set.count);
    arena_rewind(joiner->scratch, mark);
}

/* In a sorted set: how many members lie before the wide gap nearest its middle; or 0. */
static size_t find_gap(const Joiner *joiner, Set set, int axis)
{
    size_t best = 0;
    double reach = -INFINITY;
    for (size_t i = 0; i < set.count; i++) {
        Box bounds = member_of(joiner, set, i)->bounds;
        if (i && bounds.mins.at[axis] - reach > WIDEST_GAP && (!best || best + i < set.count))
            best = i;
        reach = larger(reach, bounds.maxs.at[axis]);
    }
    return best;
}

/* How many members go into the first part, once sorted; 0 if the set stays whole. */
static size_t choose_cut(Joiner *joiner, Set set)
{
    Box all = box_empty();
    for (size_t i = 0; i < set.count; i++)
        all = box_union(all, member_of(joiner, set, i)->bounds);
    for (int axis = 0; axis < 3; axis++) {
        if (box_size(all).at[axis] <= WIDEST_GAP)
            continue;
        sort_along(joiner, set, axis, all);
        size_t gap = find_gap(joiner, set, axis);
        if (gap)
            return gap;
    }
    if (is_one_surface(joiner, set))
        return 0;
    sort_along(joiner, set, vec3_major_axis(box_size(all)), all);
    return set.count / 2;
}

/* Near 0 for precision's sake, and so that a clamped image shows. */
static void take_off_repeats(DrawVertex *vertices, size_t count)
{
    for (int row = 0; row < 2; row++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            least = smaller(least, vertices[i].uv[row]);
            most = larger(most, vertices[i].uv[row]);
        }
        for (size_t i = 0; i < count; i++)
            vertices[i].uv[row] = (float)(vertices[i].uv[row] - floor((least + most) / 2));
    }
}

static void store_polygons(const Joiner *joiner, Set set, Drawings *drawings)
{
    Arena *arena = joiner->builder->scene->arena;
    const Member *head = member_of(joiner, set, 0);
    bool shares = may_bend(joiner, head);
    bool moves = head->draft->is_of_brush && !material_of(joiner, head)->shape.keeps_coordinates;
    IndexTable known = {joiner->scratch};
    size_t first = drawings->vertices.count;
    for (size_t i = 0; i < set.count; i++) {
        const Draft *draft = member_of(joiner, set, i)->draft;
        uint32_t places[IBSP_MOST_PLANAR_VERTICES];
        if (moves && !shares)
            take_off_repeats(draft->vertices, draft->count);
        for (uint32_t k = 0; k < draft->count; k++) {
            places[k] = (uint32_t)(drawings->vertices.count - first);
            if (shares && index_table_get(&known, vertex_key(&draft->vertices[k]), &places[k]))
                continue;
            if (shares)
                index_table_add(&known, vertex_key(&draft->vertices[k]), places[k]);
            LIST_PUSH(arena, &drawings->vertices, draft->vertices[k]);
        }
        size_t start = drawings->indices.count;
        triangulate(arena, quake3_outline(joiner->scratch, draft), draft->normal,
                    &drawings->indices);
        for (size_t k = start; k < drawings->indices.count; k++)
            drawings->indices.items[k] = places[drawings->indices.items[k]];
    }
    if (moves && shares)
        take_off_repeats(drawings->vertices.items + first, drawings->vertices.count - first);
}

/* Luxels step along two axes of the world, so that those of neighbouring faces line up. The engine
 * takes a surface without a normal for one that bends. */
static void describe_plane(const Joiner *joiner, Set set, Drawing *drawing)
{
    const Member *first = member_of(joiner, set, 0);
    int axis = lightmap_axis_of(first->draft->normal);
    for (int row = 0; row < 2; row++)
        drawing->vectors[row].at[(axis + 1 + row) % 3] = first->draft->luxel_size;
    bool bends = set.count > 1 && may_bend(joiner, first);
    drawing->vectors[2] = bends ? (Vec3){0} : first->draft->normal;
}

static void store_surface(const Joiner *joiner, Set set)
{
    IbspBuilder *builder = joiner->builder;
    Arena *arena = builder->scene->arena;
    Drawings *drawings = &builder->level->drawings;
    const Draft *draft = member_of(joiner, set, 0)->draft;
    Face face = {.mapping = member_of(joiner, set, 0)->record,
                 .group = draft->group,
                 .smoothing_groups = draft->smoothing_groups};
    Drawing drawing = {draft->kind, {(uint32_t)drawings->vertices.count}, .fog = draft->fog};
    for (int layer = 0; layer < MOST_STYLES; layer++) {
        face.styles[layer] = drawing.vertex_styles[layer] = layer ? NO_STYLE : 0;
        drawing.pages[layer] = PAGE_BY_VERTEX;
    }
    ArenaMark mark = arena_mark(joiner->scratch);
    if (draft->kind == DRAWING_FLARE) {
        drawing.origin = draft->extent.mins;
        drawing.vectors[0] = draft->colour;
        drawing.vectors[2] = draft->normal;
    } else if (draft->kind == DRAWING_PATCH) {
        memcpy(drawing.patch_size, draft->patch_size, sizeof drawing.patch_size);
        drawing.vectors[0] = draft->extent.mins;
        drawing.vectors[1] = draft->extent.maxs;
        for (uint32_t i = 0; i < draft->count; i++)
            LIST_PUSH(arena, &drawings->vertices, draft->vertices[i]);
    } else {
        drawing.indices.first = (uint32_t)drawings->indices.count;
        store_polygons(joiner, set, drawings);
        drawing.indices.count = (uint32_t)drawings->indices.count - drawing.indices.first;
    }
    arena_rewind(joiner->scratch, mark);
    if (draft->kind == DRAWING_PLANAR)
        describe_plane(joiner, set, &drawing);
    drawing.vertices.count = (uint32_t)drawings->vertices.count - drawing.vertices.first;
    LIST_PUSH(arena, &builder->level->faces, face);
    LIST_PUSH(arena, &builder->drawings, drawing);
}

static void add_set(Joiner *joiner, Set set)
{
    IbspBuilder *builder = joiner->builder;
    for (size_t cut; set.count > 1 && (cut = choose_cut(joiner, set));) {
        add_set(joiner, (Set){set.keys, cut});
        set = (Set){set.keys + cut, set.count - cut};
    }
    /* The engine takes a sprite's vertices in fours, so they keep the order that they came in. */
    for (size_t i = 0; i < set.count; i++)
        set.keys[i] = (uint32_t)set.keys[i];
    sort_keys(joiner->scratch, set.keys, set.count);
    uint32_t surface = (uint32_t)builder->drawings.count;
    store_surface(joiner, set);
    for (size_t i = 0; i < set.count; i++) {
        IndexList leaves = member_of(joiner, set, i)->draft->leaves;
        for (size_t k = 0; k < leaves.count; k++) {
            IndexList *listed = &joiner->surfaces_of_leaf[leaves.items[k]];
            if (!listed->count || listed->items[listed->count - 1] != surface)
                LIST_PUSH(builder->scene->arena, listed, surface);
        }
    }
}

/* Sorted by model, and then by the first draft of each kind. */
static void add_model(Joiner *joiner, IndexList drafts)
{
    IndexTable first_of_kind = {joiner->scratch};
    uint64_t *keys = NEW(joiner->scratch, uint64_t, drafts.count);
    for (size_t i = 0; i < drafts.count; i++) {
        uint32_t first = drafts.items[i];
        uint64_t kind = kind_of(joiner, first);
        if (!index_table_get(&first_of_kind, kind, &first))
            index_table_add(&first_of_kind, kind, first);
        keys[i] = (uint64_t)first << 32 | drafts.items[i];
    }
    sort_keys(joiner->scratch, keys, drafts.count);
    for (size_t first = 0, end = 0; first < drafts.count; first = end) {
        while (end < drafts.count && keys[end] >> 32 == keys[first] >> 32)
            end++;
        add_set(joiner, (Set){keys + first, end - first});
    }
}

void quake3_join_drafts(IbspBuilder *builder)
{
    Arena *arena = builder->scene->arena, scratch = arena_like(arena);
    Level *level = builder->level;
    Joiner joiner = {builder, &scratch, NEW(&scratch, Member, builder->drafts.count),
                     NEW(&scratch, uint32_t, level->cluster_count),
                     .surfaces_of_leaf = NEW(&scratch, IndexList, level->leaves.count)};
    IndexList *of_model = NEW(&scratch, IndexList, level->models.count);
    for (uint32_t i = 0; i < builder->drafts.count; i++) {
        const Draft *draft = &builder->drafts.items[i];
        const Material *material = quake3_material_of(builder->scene, draft);
        if (draft->kind == DRAWING_PLANAR && (material->shader_flags & SHADER_NODRAW))
            continue;
        joiner.members[i] =
            (Member){draft,
                     draft->kind == DRAWING_FLARE ? quake3_flare_record(builder, material->flare)
                                                  : quake3_record(builder, material, draft->flags),
                     quake3_draft_bounds(draft)};
        LIST_PUSH(&scratch, &of_model[draft->model], i);
        Box *bounds = &level->models.items[draft->model].bounds;
        *bounds =
            draft->model && draft->count ? box_union(*bounds, joiner.members[i].bounds) : *bounds;
    }
    LIST_RESERVE(arena, &builder->drawings, 1);
    LIST_RESERVE(arena, &level->drawings.vertices, builder->from->corners.count + 1);
    for (size_t i = 0; i < level->models.count; i++) {
        uint32_t first = (uint32_t)level->faces.count;
        add_model(&joiner, of_model[i]);
        level->models.items[i].faces = (Range){first, (uint32_t)level->faces.count - first};
    }
    level->drawings.of_face = builder->drawings.items;
    for (size_t i = 0; i < level->leaves.count; i++)
        level->leaves.items[i].faces =
            listing_append(arena, &level->leaf_faces, joiner.surfaces_of_leaf[i]);
    arena_destroy(&scratch);
}
