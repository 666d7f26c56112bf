#include "compilers/radiance/bake/light_index.h"

/* A point may lie this far outside the stored bounds of its leaf. */
static const double LEAF_MARGIN = 2;

typedef struct {
    LightIndex *index;
    Box *reaches;
} ReachWork;

static double least_of(const LightIndex *index, const Light *light)
{
    /* Emitters are many, and their light has a long tail. */
    return index->least / (light->is_emitter ? 4 : light->parts);
}

static void find_reach(void *context, size_t lamp, Worker *worker)
{
    (void)worker;
    const ReachWork *work = context;
    LightIndex *index = work->index;
    const LightPvs *pvs = index->pvs;
    const Light *light = &index->lights.items[index->lamps.items[lamp]];
    bool walls_stop_it = light->shadow_channels & 1;
    int32_t cluster = walls_stop_it
                          ? light_pvs_cluster(pvs, level_leaf_at(pvs->level, light->position))
                          : NO_CLUSTER;
    Box reach = box_grown((Box){light->position, light->position},
                          light_reach(light, least_of(index, light)));
    for (int axis = 0; axis < 3 && light->inside.radius > 0; axis++) {
        double centre = light->inside.centre.at[axis];
        reach.mins.at[axis] = larger(reach.mins.at[axis], centre - light->inside.radius);
        reach.maxs.at[axis] = smaller(reach.maxs.at[axis], centre + light->inside.radius);
    }
    for (int axis = 0; axis < 3 && cluster != NO_CLUSTER && !pvs->stops_at_liquids; axis++) {
        Box seen = box_grown(pvs->seen_bounds[cluster], LEAF_MARGIN);
        reach.mins.at[axis] = larger(reach.mins.at[axis], seen.mins.at[axis]);
        reach.maxs.at[axis] = smaller(reach.maxs.at[axis], seen.maxs.at[axis]);
    }
    index->clusters[index->lamps.items[lamp]] = cluster;
    work->reaches[lamp] = index->reach_of_light[index->lamps.items[lamp]] = reach;
}

LightIndex light_index_of(Arena *arena, Pool *pool, const LightPvs *pvs, LightList lights,
                          double least)
{
    LightIndex index = {pvs, lights, least};
    for (uint32_t i = 0; i < lights.count; i++) {
        IndexList *list = lights.items[i].kind == LIGHT_SUN ? &index.suns : &index.lamps;
        LIST_PUSH(arena, list, i);
    }
    index.clusters = NEW(arena, int32_t, lights.count);
    index.reach_of_light = NEW(arena, Box, lights.count);
    ReachWork work = {&index, NEW(arena, Box, index.lamps.count)};
    parallel_for(pool, index.lamps.count, find_reach, &work);
    index.reaches = box_tree_build(arena, work.reaches, index.lamps.count);
    return index;
}

void region_add(Region *region, Vec3 point, int32_t cluster)
{
    region->bounds =
        region->cluster_count ? box_with_point(region->bounds, point) : (Box){point, point};
    for (uint32_t i = 0; i < region->cluster_count; i++)
        if (region->clusters[i] == cluster)
            return;
    if (region->cluster_count < MOST_SLOTS)
        region->clusters[region->cluster_count++] = cluster;
    else
        region->clusters[0] = NO_CLUSTER;
}

bool region_may_see_sky(const Region *region, const LightPvs *pvs)
{
    for (uint32_t i = 0; i < region->cluster_count; i++)
        if (region->clusters[i] == NO_CLUSTER || !box_is_empty(pvs->seen_sky[region->clusters[i]]))
            return true;
    return false;
}

/* Whether any of the box lies on the side of `origin` that `normal` points to. */
static bool reaches_front(Box box, Vec3 origin, Vec3 normal)
{
    return vec3_dot(vec3_sub(box_centre(box), origin), normal) + box_reach(box, normal) >= 0;
}

static bool face_each_other(const Light *light, const Region *region)
{
    Vec3 rear = vec3_along(light->position, light->aim, light->radius > 0 ? light->gap : 0);
    if (light->kind == LIGHT_PATCH && !reaches_front(region->bounds, rear, light->aim))
        return false;
    if (light->is_emitter && light->is_spot
        && !reaches_front(box_grown(region->bounds, 1), light->position, light->aim))
        return false;
    double height = light->kind == LIGHT_SUN ? -vec3_dot(light->aim, region->plane.normal)
                                             : plane_height(region->plane, light->position);
    if (light->radius > 0) /* what it brings from behind cancels what it brings from in front */
        return !region->is_flat || height > -2;
    return !region->is_flat || light->outline.count || light->bleeds || height > -0.01;
}

/* Whether `from`, moved ever further along `way`, touches `box`. */
static bool sweeps_into(Box from, Vec3 way, Box box)
{
    double enters = 0, leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double per_unit = 1 / (way.at[axis] != 0 ? way.at[axis] : 1e-12);
        double one = (box.mins.at[axis] - from.maxs.at[axis]) * per_unit;
        double other = (box.maxs.at[axis] - from.mins.at[axis]) * per_unit;
        enters = larger(enters, smaller(one, other));
        leaves = smaller(leaves, larger(one, other));
    }
    return enters <= leaves && !box_is_empty(box);
}

static bool may_be_seen(const LightIndex *index, const Region *region, uint32_t i)
{
    const Light *light = &index->lights.items[i];
    for (const int32_t *cluster = region->clusters;
         cluster < region->clusters + region->cluster_count; cluster++) {
        if (*cluster == NO_CLUSTER
            || (light->kind == LIGHT_SUN
                    ? sweeps_into(region->bounds, vec3_scale(light->aim, -1),
                                  index->pvs->seen_sky[*cluster])
                    : visibility_sees(&index->pvs->visibility, *cluster, index->clusters[i])))
            return true;
    }
    return false;
}

static bool touches(Sphere sphere, Box box)
{
    if (sphere.radius == 0)
        return false;
    Vec3 gap;
    for (int axis = 0; axis < 3; axis++)
        gap.at[axis] = sphere.centre.at[axis]
                       - clamp(sphere.centre.at[axis], box.mins.at[axis], box.maxs.at[axis]);
    return vec3_dot(gap, gap) < sphere.radius * sphere.radius;
}

static void consider(Arena *scratch, const LightIndex *index, const Region *region, uint32_t i,
                     CandidateList *found)
{
    const Light *light = &index->lights.items[i];
    if (light->inside.radius > 0 && !touches(light->inside, region->bounds))
        return;
    bool may_shine = face_each_other(light, region) && may_be_seen(index, region, i);
    double peak = may_shine ? light_peak(light, region->bounds) : 0;
    if (peak > 0 && peak >= least_of(index, light))
        LIST_PUSH(scratch, found, (Candidate){i, (float)peak});
}

CandidateList light_index_find(Arena *scratch, const LightIndex *index, const Region *region)
{
    CandidateList found = {0};
    IndexList near = box_tree_search(index->reaches, scratch, region->bounds);
    for (size_t i = 0; i < near.count; i++)
        consider(scratch, index, region, index->lamps.items[near.items[i]], &found);
    bool sees_sky = region_may_see_sky(region, index->pvs);
    for (size_t i = 0; sees_sky && i < index->suns.count; i++)
        consider(scratch, index, region, index->suns.items[i], &found);
    return found;
}

CandidateList light_index_narrow(Arena *scratch, const LightIndex *index, CandidateList candidates,
                                 const Region *part)
{
    CandidateList found = {0};
    LIST_RESERVE(scratch, &found, candidates.count);
    for (size_t i = 0; i < candidates.count; i++)
        if (!touches(index->lights.items[candidates.items[i].light].outside, part->bounds))
            consider(scratch, index, part, candidates.items[i].light, &found);
    return found;
}
