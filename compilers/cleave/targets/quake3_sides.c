/* The sides that q3map2 would draw. We draw less, and join what is left in other ways, but a mapper
 * has tuned the light to q3map2's luxels and emitters, so Radiance lays those out from these. */
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/model/shader_flags.h"

typedef struct {
    const IbspBuilder *builder;
    const Space *space;
    PieceList *of_solid;
} SideWork;

typedef struct {
    Arena *arena;
    const bool *open;
    LIST(Vec3) corners;
    bool is_cut; /* some of the side lies in a closed leaf */
} OpenParts;

static bool note_part(void *context, uint32_t leaf, Winding part)
{
    OpenParts *parts = context;
    parts->is_cut |= !parts->open[leaf];
    for (uint32_t i = 0; i < part.count && parts->open[leaf]; i++)
        LIST_PUSH(parts->arena, &parts->corners, part.points[i]);
    return true;
}

/* The convex outline of what structure leaves in the open. */
static Winding open_outline(const Space *space, Arena *arena, Winding side, Vec3 normal)
{
    OpenParts parts = {arena, space->open};
    tree_cut(&space->tree, arena, space->tree.head, side, normal, CONTACT_EPSILON, note_part,
             &parts);
    if (!parts.is_cut)
        return side;
    if (!parts.corners.count)
        return (Winding){0};
    /* Between corners that differ only by rounding, a hull cannot tell left from right. */
    for (size_t i = 0; i < 3 * parts.corners.count; i++)
        parts.corners.items[i / 3].at[i % 3] =
            round(parts.corners.items[i / 3].at[i % 3] * 0x1p20) * 0x1p-20;
    return winding_simplified(
        arena, winding_hull(arena, parts.corners.items, parts.corners.count, normal), normal, 0.01);
}

static bool is_drawn(const Scene *scene, const SolidSide *side)
{
    return !(scene->mappings.items[side->mapping].flags & SURFACE_NODRAW)
           && !(quake3_material(scene, side)->shader_flags & SHADER_NODRAW);
}

/* Whether the other brush is opaque, is drawn all round, and holds all of the outline. One in
 * whose own side the outline lies does not hide it. */
static bool hides(const Scene *scene, const Solid *other, const SolidSide *own, Winding outline)
{
    if (other->rank < RANK_WALL)
        return false;
    for (const SolidSide *side = other->sides; side < other->sides + other->side_count; side++) {
        Side where = winding_side(outline, scene_plane(scene, side->plane), CONTACT_EPSILON);
        if (!is_drawn(scene, side) || side->plane == own->plane || where == SIDE_FRONT
            || where == SIDE_BOTH)
            return false;
    }
    return true;
}

static bool is_hidden(const Scene *scene, const Solid *solid, const SolidSide *side,
                      Winding outline)
{
    Vec3 centre = winding_centre(outline);
    BoxSearch search = {scene->solid_index, box_grown((Box){centre, centre}, CONTACT_EPSILON)};
    for (uint32_t i; box_search_next(&search, &i);) {
        const Solid *other = &scene->solids.items[i];
        if (other != solid && other->model == solid->model && hides(scene, other, side, outline))
            return true;
    }
    return false;
}

static void find_sides(void *context, size_t index, Worker *worker)
{
    const SideWork *work = context;
    const Scene *scene = work->builder->scene;
    const Solid *solid = &scene->solids.items[index];
    for (const SolidSide *side = solid->sides;
         side < solid->sides + solid->side_count && !solid->is_slab; side++) {
        if (!is_drawn(scene, side) || (solid->structural && !side->faces_inside))
            continue;
        Winding outline = solid->model ? side->winding
                                       : open_outline(work->space, worker->scratch, side->winding,
                                                      scene_plane(scene, side->plane).normal);
        if (outline.count < 3 || is_hidden(scene, solid, side, outline))
            continue;
        /* Cutting keeps a piece's key, so its section can carry the entity. */
        FaceKey key = {solid->model, side->plane, side->mapping,
                       .section =
                           (uint32_t)index_key(solid->place.file, (uint64_t)solid->place.entity)};
        LIST_PUSH(worker->results, &work->of_solid[index],
                  (Piece){key, winding_copy(worker->results, outline)});
    }
}

void quake3_add_whole_sides(IbspBuilder *builder, const Space *space)
{
    const Scene *scene = builder->scene;
    if (!scene->rules->has_shaders)
        return;
    SideWork work = {builder, space, NEW(scene->arena, PieceList, scene->solids.count)};
    parallel_for(scene->job->pool, scene->solids.count, find_sides, &work);
    PieceList pieces = {0};
    for (size_t i = 0; i < scene->solids.count; i++)
        for (size_t k = 0; k < work.of_solid[i].count; k++)
            LIST_PUSH(scene->arena, &pieces, work.of_solid[i].items[k]);
    pieces = quake3_cut_pieces(scene, pieces);
    for (size_t i = 0; i < pieces.count; i++) {
        FaceKey key = pieces.items[i].key;
        const Mapping *mapping = &scene->mappings.items[key.mapping];
        uint32_t record = quake3_record(
            builder, &scene->source->textures.items[mapping->material].material, mapping->flags);
        LIST_PUSH(scene->arena, &builder->level->drawings.whole_sides,
                  (WholeSide){pieces.items[i].winding, record, key.model, key.section});
    }
}
