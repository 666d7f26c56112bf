#include "compilers/cleave/tree/csg.h"

/* Measured within the face, so that at a grazing angle the cut is all but exact, and the two
 * faces that cross there agree on which is in front. */
static const double CUT_EPSILON = 0.01;
static const double OPPOSED = -0.999;

typedef struct {
    Plane plane;
    double epsilon;
} Blade;

typedef struct {
    const Scene *scene;
    Arena *arena;
    uint32_t solid;
    const SolidSide *side;
    Box bounds;
    WindingList parts, spare;
    LIST(Blade) blades; /* of the cutter in hand */
} Carver;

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
static bool wins_tie(const Carver *carver, uint32_t cutter, const SolidSide *rival)
{
    const Solid *solids = carver->scene->solids.items;
    if ((rival->flags ^ carver->side->flags) & SURFACE_NODRAW)
        return carver->side->flags & SURFACE_NODRAW;
    if (solids[cutter].rank != solids[carver->solid].rank)
        return solids[cutter].rank > solids[carver->solid].rank;
    if ((solids[cutter].contents ^ solids[carver->solid].contents) & CONTENTS_SKY)
        return solids[carver->solid].contents & CONTENTS_SKY;
    return (cutter < carver->solid) == carver->scene->rules->earlier_brush_wins;
}

/* False if the cutter cannot touch the side. */
static bool take_blades(Carver *carver, uint32_t index)
{
    const Solid *cutter = &carver->scene->solids.items[index];
    Vec3 normal = scene_plane(carver->scene, carver->side->plane).normal;
    carver->blades.count = 0;
    for (const SolidSide *side = cutter->sides; side < cutter->sides + cutter->side_count; side++) {
        if (side->plane == carver->side->plane && !wins_tie(carver, index, side))
            return false;
        if ((side->plane | 1) == (carver->side->plane | 1))
            continue;
        Blade blade = {scene_plane(carver->scene, side->plane)};
        blade.epsilon = CUT_EPSILON * vec3_length(vec3_cross(normal, blade.plane.normal)) + 1e-9;
        if (vec3_dot(normal, blade.plane.normal) < OPPOSED)
            blade.plane.distance += CONTACT_EPSILON;
        Side where = winding_side(carver->side->winding, blade.plane, blade.epsilon);
        if (where == SIDE_FRONT)
            return false;
        if (where == SIDE_BOTH)
            LIST_PUSH(carver->arena, &carver->blades, blade);
    }
    return true;
}

/* A part that the blades miss stays in one piece. */
static void subtract_from(Carver *carver, Winding part, WindingList *out)
{
    const Blade *blades = carver->blades.items;
    size_t before = out->count;
    Winding inside = part;
    for (size_t i = 0; i < carver->blades.count && inside.count; i++)
        if (winding_side(part, blades[i].plane, blades[i].epsilon) == SIDE_FRONT)
            inside.count = 0;
    for (size_t i = 0; i < carver->blades.count && inside.count; i++) {
        Winding front, back;
        if (winding_split(carver->arena, inside, blades[i].plane, blades[i].epsilon, &front, &back)
            == SIDE_ON)
            continue;
        if (front.count)
            LIST_PUSH(carver->arena, out, front);
        inside = back;
    }
    if (!inside.count) {
        out->count = before;
        LIST_PUSH(carver->arena, out, part);
    }
}

static void subtract_blades(Carver *carver)
{
    WindingList next = carver->spare;
    next.count = 0;
    for (size_t i = 0; i < carver->parts.count; i++)
        subtract_from(carver, carver->parts.items[i], &next);
    carver->spare = carver->parts;
    carver->parts = next;
}

static void subtract_solid(Carver *carver, uint32_t cutter)
{
    if (carver->parts.count
        && box_overlaps(carver->bounds, carver->scene->solids.items[cutter].bounds)
        && take_blades(carver, cutter))
        subtract_blades(carver);
}

static Carver carver_of(const Scene *scene, Arena *arena, uint32_t solid, const SolidSide *side,
                        Winding winding)
{
    Carver carver = {scene, arena, solid, side,
                     box_grown(winding_bounds(winding), CONTACT_EPSILON)};
    LIST_PUSH(arena, &carver.parts, winding);
    return carver;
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

static Carver carve_by_structure(const Scene *scene, Arena *arena, uint32_t solid, uint32_t side,
                                 IndexList neighbours)
{
    const SolidSide *own = &scene->solids.items[solid].sides[side];
    Carver carver = carver_of(scene, arena, solid, own, own->winding);
    for (size_t i = 0; i < neighbours.count; i++)
        if (scene->solids.items[neighbours.items[i]].structural)
            subtract_solid(&carver, neighbours.items[i]);
    return carver;
}

WindingList csg_structural_parts(const Scene *scene, Arena *arena, uint32_t solid, uint32_t side,
                                 IndexList neighbours)
{
    return carve_by_structure(scene, arena, solid, side, neighbours).parts;
}

/* A wall does not split what it stands on, but a part that walls hide wholly need not be drawn. */
static bool is_under_walls(const Carver *whole, Winding part, IndexList neighbours)
{
    Carver carver = carver_of(whole->scene, whole->arena, whole->solid, whole->side, part);
    for (size_t i = 0; i < neighbours.count; i++)
        if (whole->scene->solids.items[neighbours.items[i]].rank == RANK_WALL)
            subtract_solid(&carver, neighbours.items[i]);
    return carver.parts.count == 0;
}

WindingList csg_visible_parts(const Scene *scene, Arena *arena, uint32_t solid, uint32_t side,
                              IndexList neighbours)
{
    const Solid *solids = scene->solids.items;
    Carver carver = carve_by_structure(scene, arena, solid, side, neighbours);
    bool has_walls = false;
    for (size_t i = 0; i < neighbours.count; i++) {
        const Solid *cutter = &solids[neighbours.items[i]];
        has_walls |= cutter->rank == RANK_WALL;
        if (!cutter->structural && hides(cutter, &solids[solid]))
            subtract_solid(&carver, neighbours.items[i]);
    }
    if (!has_walls || solids[solid].rank != RANK_SOLID)
        return carver.parts;
    WindingList kept = {0};
    for (size_t i = 0; i < carver.parts.count; i++)
        if (!is_under_walls(&carver, carver.parts.items[i], neighbours))
            LIST_PUSH(arena, &kept, carver.parts.items[i]);
    return kept;
}

WindingList csg_parts_in_the_open(const Scene *scene, Arena *arena, Winding winding, double margin)
{
    Carver carver = carver_of(scene, arena, 0, NULL, winding);
    IndexList near = box_tree_search(scene->solid_index, arena, box_grown(carver.bounds, margin));
    for (size_t i = 0; i < near.count && carver.parts.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        if (!solid->structural)
            continue;
        carver.blades.count = 0;
        for (uint32_t k = 0; k < solid->side_count; k++) {
            Plane plane = scene_plane(scene, solid->sides[k].plane);
            LIST_PUSH(arena, &carver.blades,
                      (Blade){{plane.normal, plane.distance + margin}, 1e-6});
        }
        subtract_blades(&carver);
    }
    return carver.parts;
}
