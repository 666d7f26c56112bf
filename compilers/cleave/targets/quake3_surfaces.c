/* Drafts of what brushes and patches draw. */
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/cleave/tree/csg.h"
#include "compilers/core/geometry/disjoint_sets.h"
#include "compilers/core/geometry/triangulate.h"
#include "compilers/formats/lightmap.h"

/* A flare stands this far off its face, so that the engine's depth test finds it. */
static const double FLARE_LIFT = 2;

Winding quake3_outline(Arena *arena, const Draft *draft)
{
    Vec3 *points = arena_take(arena, draft->count, sizeof *points);
    for (uint32_t i = 0; i < draft->count; i++)
        points[i] = draft->vertices[i].position;
    return (Winding){points, draft->count};
}

Box quake3_draft_bounds(const Draft *draft)
{
    Box bounds = draft->count ? box_empty() : draft->extent;
    for (uint32_t i = 0; i < draft->count; i++)
        bounds = box_with_point(bounds, draft->vertices[i].position);
    return bounds;
}

/* Of the hull of the points, wherever the draft's shader moves it. */
static void add_leaves(IbspBuilder *builder, Winding hull, Draft *draft)
{
    Vec3 sway = quake3_material_of(builder->scene, draft)->shape.sway, corners[8];
    if (vec3_length(sway) > 0) {
        Box bounds = winding_bounds(hull);
        for (int i = 0; i < 8; i++)
            for (int axis = 0; axis < 3; axis++)
                corners[i].at[axis] = i >> axis & 1 ? bounds.maxs.at[axis] + sway.at[axis]
                                                    : bounds.mins.at[axis] - sway.at[axis];
        hull = (Winding){corners, 8};
    }
    IndexList near = draft->model ? (IndexList){0} : quake3_leaves_near(builder, hull, false);
    for (size_t i = 0; i < near.count; i++)
        LIST_PUSH(builder->scene->arena, &draft->leaves, near.items[i]);
}

static void add_if_seen(IbspBuilder *builder, Draft draft)
{
    draft.fog = NO_FOG;
    if (draft.model || draft.leaves.count)
        LIST_PUSH(builder->scene->arena, &builder->drafts, draft);
}

void quake3_add_loose_draft(IbspBuilder *builder, Draft draft)
{
    Vec3 points[IBSP_MOST_PLANAR_VERTICES];
    for (uint32_t i = 0; i < draft.count; i++)
        points[i] = draft.vertices[i].position;
    add_leaves(builder, (Winding){points, draft.count}, &draft);
    add_if_seen(builder, draft);
}

/* White, so that a level shows before it has light. */
static DrawVertex vertex_at(Vec3 position, Vec3 normal, double u, double v)
{
    return (DrawVertex){position, normal, {(float)u, (float)v}, .colours = {{255, 255, 255, 255}}};
}

/* Without leaves, `draft` finds its own. */
static void add_polygon(IbspBuilder *builder, Draft draft, const Mapping *mapping, Winding outline)
{
    Arena *arena = builder->scene->arena;
    if (outline.count > IBSP_MOST_PLANAR_VERTICES) {
        Winding halves[2];
        triangulate_halve(arena, outline, halves);
        for (int i = 0; i < 2; i++)
            add_polygon(builder, draft, mapping, halves[i]);
        return;
    }
    draft.kind = DRAWING_PLANAR;
    draft.is_of_brush = true;
    draft.texture = mapping->material;
    draft.flags = mapping->flags;
    draft.luxel_size = round(1 / vec3_length(mapping->lightmap[0].axis));
    draft.count = outline.count;
    draft.vertices = NEW(arena, DrawVertex, outline.count);
    const Material *material = quake3_material_of(builder->scene, &draft);
    for (uint32_t i = 0; i < outline.count; i++)
        draft.vertices[i] =
            vertex_at(outline.points[i], draft.normal,
                      projection_at(mapping->texture[0], outline.points[i]) / material->width,
                      projection_at(mapping->texture[1], outline.points[i]) / material->height);
    if (vec3_length(material->shape.sway) > 0)
        draft.leaves = (IndexList){0};
    if (draft.leaves.count)
        add_if_seen(builder, draft);
    else
        quake3_add_loose_draft(builder, draft);
}

/* The parts of a crowded leaf all have its range of faces. */
static void add_faces(IbspBuilder *builder)
{
    const Scene *scene = builder->scene;
    const Level *from = builder->from;
    IndexList *leaves = NEW(scene->arena, IndexList, from->faces.count);
    Winding *outlines = NEW(scene->arena, Winding, from->faces.count);
    for (size_t i = 0; i < from->faces.count; i++)
        outlines[i] = level_face_winding(scene->arena, from, &from->faces.items[i]);
    for (uint32_t i = 0; i < builder->level->leaves.count; i++) {
        const Leaf *leaf = &builder->level->leaves.items[i];
        for (uint32_t k = leaf->faces.first; k < leaf->faces.first + leaf->faces.count; k++) {
            uint32_t face = from->leaf_faces.items[k];
            if (box_overlaps(box_grown(winding_bounds(outlines[face]), 1), leaf->bounds))
                LIST_PUSH(scene->arena, &leaves[face], i);
        }
    }
    for (uint32_t model = 0; model < from->models.count; model++) {
        Range faces = from->models.items[model].faces;
        for (uint32_t i = faces.first; i < faces.first + faces.count; i++) {
            const Face *face = &from->faces.items[i];
            uint32_t groups = face->smoothing_groups;
            Draft draft = {.model = model,
                           .group = face->group,
                           .smoothing_groups = groups & SMOOTHED_BY_VERTICES
                                                   ? (groups & ~SMOOTHED_BY_VERTICES) | 1U << 30
                                                   : groups,
                           .normal = scene_plane(scene, face->plane).normal,
                           .leaves = leaves[i]};
            add_polygon(builder, draft, &scene->mappings.items[face->mapping], outlines[i]);
        }
    }
}

static Draft draft_of_side(const Scene *scene, const Solid *solid, const SolidSide *side)
{
    return (Draft){.texture = scene->mappings.items[side->mapping].material,
                   .model = solid->model,
                   .solid = solid,
                   .group = solid->group,
                   .normal = scene_plane(scene, side->plane).normal};
}

/* One for each side that asks for it, however the side is cut, and even if it is not drawn. */
static void add_flare(IbspBuilder *builder, const Solid *solid, const SolidSide *side)
{
    Draft draft = draft_of_side(builder->scene, solid, side);
    Vec3 glow = quake3_material(builder->scene, side)->emission;
    Vec3 origin = vec3_along(winding_centre(side->winding), draft.normal, FLARE_LIFT);
    if (!solid->model && (level_contents_at(builder->level, origin) & CONTENTS_SOLID))
        return;
    double most = colour_brightest(glow);
    draft.kind = DRAWING_FLARE;
    draft.colour = most > 0 ? vec3_scale(glow, 1 / most) : vec3(1, 1, 1);
    draft.extent = (Box){origin, origin};
    add_leaves(builder, (Winding){&origin, 1}, &draft);
    add_if_seen(builder, draft);
}

/* A piece lies within its control points, and so does every cut of it that the engine collides
 * with or draws. */
static void list_patch(IbspBuilder *builder, Patch patch, Draft *draft)
{
    for (uint32_t row = 0; row + 2 < patch.height; row += 2) {
        for (uint32_t column = 0; column + 2 < patch.width; column += 2) {
            Vec3 controls[9];
            for (uint32_t i = 0; i < 9; i++)
                controls[i] = patch.points[(row + i / 3) * patch.width + column + i % 3].position;
            add_leaves(builder, (Winding){controls, 9}, draft);
        }
    }
}

static void add_patch(IbspBuilder *builder, const Solid *stand_in, Patch patch, Box detail_bounds)
{
    Arena *arena = builder->scene->arena;
    Patch halves[2];
    if (patch_halve_for_engine(arena, patch, halves)) {
        for (int i = 0; i < 2; i++)
            add_patch(builder, stand_in, halves[i], detail_bounds);
        return;
    }
    Draft draft = draft_of_side(builder->scene, stand_in, stand_in->sides);
    draft.kind = DRAWING_PATCH;
    draft.smoothing_groups = SMOOTHED_BY_VERTICES;
    draft.extent = detail_bounds;
    draft.patch_size[0] = patch.width;
    draft.patch_size[1] = patch.height;
    draft.vertices = NEW(arena, DrawVertex, (size_t)patch.width * patch.height);
    const Vec3 *normals = patch_control_normals(arena, patch);
    for (; draft.count < patch.width * patch.height; draft.count++) {
        const PatchPoint *point = &patch.points[draft.count];
        draft.vertices[draft.count] =
            vertex_at(point->position, normals[draft.count], point->uv[0], point->uv[1]);
    }
    list_patch(builder, patch, &draft);
    add_if_seen(builder, draft);
}

/* The engine coarsens a patch by its distance from this box. Patches that share a control point
 * get one box, or cracks would open between them. */
static Box *find_detail_bounds(const IbspBuilder *builder)
{
    Arena *arena = builder->scene->arena;
    const Solid *solids = builder->scene->solids.items;
    uint32_t count = (uint32_t)builder->scene->solids.count, *parents = sets_create(arena, count);
    Box *bounds = NEW(arena, Box, count);
    IndexTable first_at_point = {arena};
    for (uint32_t i = 0; i < count; i++) {
        Patch patch = builder->patches[i];
        bounds[i] = patch_bounds(patch);
        for (uint32_t k = 0; k < patch.width * patch.height; k++) {
            uint64_t key = index_key(1, solids[i].model);
            for (int axis = 0; axis < 3; axis++)
                key = index_key(key, (uint64_t)llround(patch.points[k].position.at[axis]));
            uint32_t other;
            if (index_table_get(&first_at_point, key, &other))
                parents[sets_root(parents, i)] = sets_root(parents, other);
            else
                index_table_add(&first_at_point, key, i);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        bounds[sets_root(parents, i)] = box_union(bounds[sets_root(parents, i)], bounds[i]);
    for (uint32_t i = 0; i < count; i++)
        bounds[i] = bounds[sets_root(parents, i)];
    return bounds;
}

static bool is_buried_terrain(const Scene *scene, uint32_t solid, const SolidSide *side)
{
    if (!quake3_material(scene, side)->shape.is_indexed)
        return false;
    ArenaMark mark = arena_mark(scene->arena);
    WindingList parts = csg_visible_parts(scene, scene->arena, solid,
                                          (uint32_t)(side - scene->solids.items[solid].sides),
                                          csg_neighbours(scene, scene->arena, solid));
    arena_rewind(scene->arena, mark);
    return !parts.count;
}

void quake3_draft_solids(IbspBuilder *builder)
{
    const Scene *scene = builder->scene;
    const Box *detail_bounds = find_detail_bounds(builder);
    LIST_RESERVE(scene->arena, &builder->drafts, builder->from->faces.count);
    add_faces(builder);
    for (size_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        if (builder->patches[i].points) {
            add_patch(builder, solid, builder->patches[i], detail_bounds[i]);
            continue;
        }
        for (const SolidSide *side = solid->sides; side < solid->sides + solid->side_count;
             side++) {
            if (quake3_is_loose(scene, solid, side) && !is_buried_terrain(scene, (uint32_t)i, side))
                add_polygon(builder, draft_of_side(scene, solid, side),
                            &scene->mappings.items[side->mapping], side->winding);
            if (quake3_material(scene, side)->flare
                && !(scene->mappings.items[side->mapping].flags & SURFACE_SKIP))
                add_flare(builder, solid, side);
        }
    }
}
