#include "compilers/cleave/tree/csg.h"

/* Measured within the face, so that at a grazing angle the cut is all but exact, and the two
 * faces that cross there agree on which is in front. */
static const double CUT_EPSILON = 0.01;
static const double OPPOSED = -0.999;

typedef struct {
    Plane plane;
    double epsilon;
} CutPlane;

typedef struct {
    const Scene *scene;
    Arena *arena;
    uint32_t solid;
    const SolidSide *side;
    Box bounds;
    WindingList parts, spare;
    LIST(CutPlane) cut_planes; /* of the cutter in hand */
} FaceClipper;

/* Opaque solids hide whatever is not above their rank. See-through ones hide only their own kind,
 * and one liquid another. */
static bool hides(const Solid *cutter, const Solid *victim)
{
    if (cutter->rank == RANK_NONE || cutter->rank < victim->rank)
        return false;
    return cutter->rank >= RANK_WALL || cutter->rank == victim->rank
           || ((cutter->contents & MASK_LIQUID) && (victim->contents & MASK_LIQUID));
}

/* Of two faces in one plane that look the same way, exactly one must stay. */
static bool wins_tie(const FaceClipper *clipper, uint32_t cutter, const SolidSide *rival)
{
    const Solid *solids = clipper->scene->solids.items;
    if ((rival->flags ^ clipper->side->flags) & SURFACE_NODRAW)
        return clipper->side->flags & SURFACE_NODRAW;
    if (solids[cutter].rank != solids[clipper->solid].rank)
        return solids[cutter].rank > solids[clipper->solid].rank;
    if ((solids[cutter].contents ^ solids[clipper->solid].contents) & CONTENTS_SKY)
        return solids[clipper->solid].contents & CONTENTS_SKY;
    if (solids[cutter].order != solids[clipper->solid].order)
        return solids[cutter].order > solids[clipper->solid].order;
    return (cutter < clipper->solid) == clipper->scene->rules->earlier_brush_wins;
}

/* Whether the cutter draws a face of its own in the side's place, from the front or the back. */
static bool stands_in(const FaceClipper *clipper, uint32_t index)
{
    const Solid *cutter = &clipper->scene->solids.items[index];
    bool is_two_sided = clipper->scene->solids.items[clipper->solid].two_sided;
    for (const SolidSide *side = cutter->sides; side < cutter->sides + cutter->side_count; side++) {
        if (side->plane == clipper->side->plane)
            return true;
        if (side->plane == (clipper->side->plane ^ 1))
            return cutter->two_sided && !(side->flags & SURFACE_NODRAW)
                   && (!is_two_sided || wins_tie(clipper, index, side));
    }
    return false;
}

/* False if the cutter cannot touch the side. */
static bool take_cut_planes(FaceClipper *clipper, uint32_t index)
{
    const Solid *cutter = &clipper->scene->solids.items[index];
    Vec3 normal = scene_plane(clipper->scene, clipper->side->plane).normal;
    clipper->cut_planes.count = 0;
    for (const SolidSide *side = cutter->sides; side < cutter->sides + cutter->side_count; side++) {
        if (side->plane == clipper->side->plane && !wins_tie(clipper, index, side))
            return false;
        if ((side->plane | 1) == (clipper->side->plane | 1))
            continue;
        CutPlane cut_plane = {scene_plane(clipper->scene, side->plane)};
        cut_plane.epsilon =
            CUT_EPSILON * vec3_length(vec3_cross(normal, cut_plane.plane.normal)) + 1e-9;
        if (vec3_dot(normal, cut_plane.plane.normal) < OPPOSED)
            cut_plane.plane.distance += CONTACT_EPSILON;
        Side where = winding_side(clipper->side->winding, cut_plane.plane, cut_plane.epsilon);
        if (where == SIDE_FRONT)
            return false;
        if (where == SIDE_BOTH)
            LIST_PUSH(clipper->arena, &clipper->cut_planes, cut_plane);
    }
    return true;
}

/* A part that the cutting planes miss stays in one piece. */
static void subtract_from(FaceClipper *clipper, Winding part, WindingList *out)
{
    const CutPlane *cut_planes = clipper->cut_planes.items;
    size_t before = out->count;
    Winding inside = part;
    for (size_t i = 0; i < clipper->cut_planes.count && inside.count; i++)
        if (winding_side(part, cut_planes[i].plane, cut_planes[i].epsilon) == SIDE_FRONT)
            inside.count = 0;
    for (size_t i = 0; i < clipper->cut_planes.count && inside.count; i++) {
        Winding front, back;
        if (winding_split(clipper->arena, inside, cut_planes[i].plane, cut_planes[i].epsilon,
                          &front, &back)
            == SIDE_ON)
            continue;
        if (front.count)
            LIST_PUSH(clipper->arena, out, front);
        inside = back;
    }
    if (!inside.count) {
        out->count = before;
        LIST_PUSH(clipper->arena, out, part);
    }
}

static void subtract_cut_planes(FaceClipper *clipper)
{
    WindingList next = clipper->spare;
    next.count = 0;
    for (size_t i = 0; i < clipper->parts.count; i++)
        subtract_from(clipper, clipper->parts.items[i], &next);
    clipper->spare = clipper->parts;
    clipper->parts = next;
}

static void subtract_solid(FaceClipper *clipper, uint32_t cutter)
{
    if (clipper->parts.count
        && box_overlaps(clipper->bounds, clipper->scene->solids.items[cutter].bounds)
        && take_cut_planes(clipper, cutter))
        subtract_cut_planes(clipper);
}

static FaceClipper clipper_of(const Scene *scene, Arena *arena, uint32_t solid,
                              const SolidSide *side, Winding winding)
{
    FaceClipper clipper = {scene, arena, solid, side,
                           box_grown(winding_bounds(winding), CONTACT_EPSILON)};
    LIST_PUSH(arena, &clipper.parts, winding);
    return clipper;
}

IndexList csg_neighbours(const Scene *scene, Arena *arena, uint32_t solid)
{
    const Solid *solids = scene->solids.items;
    IndexList near = box_tree_search(scene->solid_index, arena,
                                     box_grown(solids[solid].bounds, CONTACT_EPSILON));
    size_t kept = 0;
    for (size_t i = 0; i < near.count; i++)
        if (near.items[i] != solid && solids[near.items[i]].model == solids[solid].model
            && solids[near.items[i]].rank != RANK_NONE)
            near.items[kept++] = near.items[i];
    near.count = kept;
    return near;
}

static FaceClipper carve_by_structure(const Scene *scene, Arena *arena, uint32_t solid,
                                      uint32_t side, IndexList neighbours)
{
    const SolidSide *own = &scene->solids.items[solid].sides[side];
    FaceClipper clipper = clipper_of(scene, arena, solid, own, own->winding);
    for (size_t i = 0; i < neighbours.count; i++)
        if (scene->solids.items[neighbours.items[i]].structural)
            subtract_solid(&clipper, neighbours.items[i]);
    return clipper;
}

WindingList csg_structural_parts(const Scene *scene, Arena *arena, uint32_t solid, uint32_t side,
                                 IndexList neighbours)
{
    return carve_by_structure(scene, arena, solid, side, neighbours).parts;
}

/* A wall does not split what it stands on, but a part that walls hide wholly need not be drawn. */
static bool is_under_walls(const FaceClipper *whole, Winding part, IndexList neighbours)
{
    FaceClipper clipper = clipper_of(whole->scene, whole->arena, whole->solid, whole->side, part);
    for (size_t i = 0; i < neighbours.count; i++)
        if (whole->scene->solids.items[neighbours.items[i]].rank == RANK_WALL)
            subtract_solid(&clipper, neighbours.items[i]);
    return clipper.parts.count == 0;
}

WindingList csg_visible_parts(const Scene *scene, Arena *arena, uint32_t solid, uint32_t side,
                              IndexList neighbours)
{
    const Solid *solids = scene->solids.items;
    FaceClipper clipper = carve_by_structure(scene, arena, solid, side, neighbours);
    bool has_walls = false;
    for (size_t i = 0; i < neighbours.count; i++) {
        const Solid *cutter = &solids[neighbours.items[i]];
        has_walls |= cutter->rank == RANK_WALL;
        bool keeps_inner = cutter->rank == solids[solid].rank
                           && (cutter->keeps_inner_faces || solids[solid].keeps_inner_faces);
        if (!cutter->structural && hides(cutter, &solids[solid])
            && (!keeps_inner || stands_in(&clipper, neighbours.items[i])))
            subtract_solid(&clipper, neighbours.items[i]);
    }
    if (!has_walls || solids[solid].rank != RANK_SOLID)
        return clipper.parts;
    WindingList kept = {0};
    for (size_t i = 0; i < clipper.parts.count; i++)
        if (!is_under_walls(&clipper, clipper.parts.items[i], neighbours))
            LIST_PUSH(arena, &kept, clipper.parts.items[i]);
    return kept;
}

WindingList csg_parts_in_the_open(const Scene *scene, Arena *arena, Winding winding, double margin)
{
    FaceClipper clipper = clipper_of(scene, arena, 0, NULL, winding);
    IndexList near = box_tree_search(scene->solid_index, arena, box_grown(clipper.bounds, margin));
    for (size_t i = 0; i < near.count && clipper.parts.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        if (!solid->structural)
            continue;
        clipper.cut_planes.count = 0;
        for (uint32_t k = 0; k < solid->side_count; k++) {
            Plane plane = scene_plane(scene, solid->sides[k].plane);
            LIST_PUSH(arena, &clipper.cut_planes,
                      (CutPlane){{plane.normal, plane.distance + margin}, 1e-6});
        }
        subtract_cut_planes(&clipper);
    }
    return clipper.parts;
}
