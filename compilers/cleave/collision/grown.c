#include "compilers/cleave/collision/grown.h"

static const double CUT_EPSILON = 1e-5;

/* A box touches a side only where the side is in the open. */
static bool is_exposed(const Solid *solid, const SolidSide *side)
{
    return !solid->structural || side->faces_inside;
}

/* Triggers and ladders are models like any other: the game decides what touching them does. */
static bool is_in_hulls(const Scene *scene, const Solid *solid)
{
    uint32_t mask = MASK_PLAYER | (scene->target->models_hold_liquid ? MASK_LIQUID : 0)
                    | (solid->model ? CONTENTS_TRIGGER | CONTENTS_LADDER : 0);
    for (uint32_t i = 0; i < solid->side_count && (solid->contents & mask); i++)
        if (is_exposed(solid, &solid->sides[i]))
            return true;
    return false;
}

typedef struct {
    const Scene *scene;
    BevelList *bevels;
} Beveller;

static void find_bevels(void *context, size_t index, Worker *worker)
{
    const Beveller *beveller = context;
    const Solid *solid = &beveller->scene->solids.items[index];
    if (!is_in_hulls(beveller->scene, solid))
        return;
    BevelList found = bevels_find(beveller->scene, worker->scratch, solid);
    found.items = arena_copy(worker->results, found.items, found.count, sizeof *found.items);
    beveller->bevels[index] = found;
}

const BevelList *grown_bevels(const Scene *scene, Arena *arena)
{
    Beveller beveller = {scene, NEW(arena, BevelList, scene->solids.count)};
    parallel_for(scene->job->pool, scene->solids.count, find_bevels, &beveller);
    return beveller.bevels;
}

/* How much less than a box needs the clip type pushes out a plane. Mappers rely on these: with
 * `precise`, a player stands on a ramp by the middle of the box, and not by its edge. */
static double shortfall_of(ClipType type, Vec3 normal, Box box)
{
    static const double LEAST_FLOOR_Z = 0.7;
    bool is_normalized = type == CLIP_NORMALIZED || type == CLIP_LEGACY;
    double shortfall = 0;
    for (int axis = 0; axis < 3; axis++) {
        double share = fabs(normal.at[axis]), reach = share * box.maxs.at[axis];
        if (is_normalized)
            shortfall += reach * (1 - share);
        else if (type == CLIP_PRECISE && normal.z > LEAST_FLOOR_Z && axis < 2)
            shortfall += reach;
    }
    return shortfall;
}

/* `point` is on the plane. It moves to where the box's origin is when the box rests on it. */
static void add_side(Scene *grown, Solid *solid, Vec3 normal, Vec3 point, Box box, bool exposed)
{
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] -= (normal.at[axis] > 0 ? box.mins : box.maxs).at[axis];
    if (grown->clip_type != CLIP_SIMPLE)
        point = vec3_along(point, normal, -shortfall_of(grown->clip_type, normal, box));
    solid->sides[solid->side_count++] = (SolidSide){
        .plane = planes_intern(&grown->planes, (Plane){normal, vec3_dot(normal, point)}, point),
        .flags = exposed ? 0 : SURFACE_NODRAW};
}

static Solid grown_solid(const Scene *scene, Scene *grown, const Solid *from, BevelList bevels,
                         Box box)
{
    bool is_liquid = !(from->contents & MASK_PLAYER) && (from->contents & MASK_LIQUID);
    Solid solid = {
        .sides = arena_take(grown->arena, from->side_count + bevels.count, sizeof(SolidSide)),
        .bounds = {vec3_sub(from->bounds.mins, box.maxs), vec3_sub(from->bounds.maxs, box.mins)},
        .rank = is_liquid ? from->rank : RANK_SOLID,
        .contents = is_liquid ? from->contents : CONTENTS_SOLID,
        .model = from->model,
        .structural = !is_liquid};
    for (const SolidSide *side = from->sides; side < from->sides + from->side_count; side++) {
        add_side(grown, &solid, scene_plane(scene, side->plane).normal, side->winding.points[0],
                 side->is_bevel ? (Box){0} : box, is_exposed(from, side));
        solid.sides[solid.side_count - 1].is_bevel = side->is_bevel;
    }
    bool bevels_edges = scene->clip_type != CLIP_SMALLEST && scene->clip_type != CLIP_LEGACY;
    for (size_t i = 0; i < bevels.count; i++) {
        Vec3 normal = bevels.items[i].plane.normal;
        if (bevels_edges || fabs(normal.at[vec3_major_axis(normal)]) == 1)
            add_side(grown, &solid, normal, bevels.items[i].point, box, true);
    }
    return solid;
}

static void cut_polygons(void *context, size_t index, Worker *worker)
{
    const Scene *grown = context;
    const Solid *solid = &grown->solids.items[index];
    Plane *planes = arena_take(worker->scratch, solid->side_count, sizeof *planes);
    for (uint32_t i = 0; i < solid->side_count; i++)
        planes[i] = scene_plane(grown, solid->sides[i].plane);
    for (uint32_t i = 0; i < solid->side_count; i++) {
        SolidSide *side = &solid->sides[i];
        Winding winding = side->flags ? (Winding){0}
                                      : winding_of_side(worker->scratch, planes, solid->side_count,
                                                        i, solid->bounds, CUT_EPSILON);
        side->winding = winding_copy(worker->results, winding);
        side->flags = winding.count ? 0 : SURFACE_NODRAW;
    }
}

Scene grown_scene(const Scene *scene, const BevelList *bevels, size_t hull, Arena *arena)
{
    Box box = scene->target->hulls[hull];
    Scene grown = {.job = scene->job,
                   .arena = arena,
                   .rules = scene->rules,
                   .target = scene->target,
                   .clip_type = scene->clip_type,
                   .planes.index.arena = arena};
    LIST_RESERVE(arena, &grown.solids, scene->solids.count);
    for (size_t i = 0; i < scene->solids.count; i++)
        if (is_in_hulls(scene, &scene->solids.items[i])
            && !(scene->solids.items[i].passing_hulls >> hull & 1))
            LIST_PUSH(arena, &grown.solids,
                      grown_solid(scene, &grown, &scene->solids.items[i], bevels[i], box));
    parallel_for(scene->job->pool, grown.solids.count, cut_polygons, &grown);
    scene_index_solids(&grown);
    return grown;
}
