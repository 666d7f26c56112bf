#include "compilers/radiance/bake/light_pvs.h"

#include "compilers/core/geometry/bits.h"

typedef struct {
    Box bounds, sky;
    bool has_air, has_liquid;
} Cluster;

typedef struct {
    LightPvs *pvs;
    Cluster *clusters;
    bool *sees_into_liquid;
} ClusterWork;

static Cluster *describe_clusters(Arena *arena, const Occluders *occluders)
{
    const Level *level = occluders->level;
    bool sky_is_anywhere = occluders->void_is_sky;
    for (size_t i = 0; i < level->faces.count; i++)
        sky_is_anywhere |= occluders->of_surface[i].is_sky
                           && (occluders->surfaces.items[i].model
                               || (occluders->by_contents && !occluders->of_surface[i].is_drawn));
    Cluster *clusters = NEW(arena, Cluster, level->cluster_count);
    for (size_t i = 0; i < level->cluster_count; i++)
        clusters[i] =
            (Cluster){box_empty(),
                      sky_is_anywhere ? box_grown((Box){.mins = {{0}}}, RAY_ENDLESS) : box_empty()};
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        if (leaf->cluster == NO_CLUSTER)
            continue;
        Cluster *cluster = &clusters[leaf->cluster];
        cluster->bounds = box_union(cluster->bounds, leaf->bounds);
        cluster->has_air |= !leaf->contents;
        cluster->has_liquid |= (leaf->contents & MASK_LIQUID) != 0;
        for (uint32_t k = leaf->faces.first; k < leaf->faces.first + leaf->faces.count; k++) {
            uint32_t face = level->leaf_faces.items[k];
            if (occluders->of_surface[face].is_sky)
                cluster->sky = box_union(
                    cluster->sky,
                    box_grown(winding_bounds(occluders->surfaces.items[face].winding), 1));
        }
    }
    return clusters;
}

static void bound_visible(void *context, size_t index, Worker *worker)
{
    (void)worker;
    const ClusterWork *work = context;
    const Visibility *visibility = &work->pvs->visibility;
    size_t words = visibility->row_words;
    const uint64_t *row = &visibility->visible[index * words];
    Cluster seen = work->clusters[index];
    for (size_t i = bits_next(row, words, 0); i < visibility->cluster_count;
         i = bits_next(row, words, i + 1)) {
        seen.bounds = box_union(seen.bounds, work->clusters[i].bounds);
        seen.sky = box_union(seen.sky, work->clusters[i].sky);
        seen.has_liquid |= work->clusters[i].has_liquid;
    }
    work->pvs->seen_bounds[index] = seen.bounds;
    work->pvs->seen_sky[index] = seen.sky;
    work->sees_into_liquid[index] = seen.has_air && seen.has_liquid;
}

LightPvs light_pvs_of(Job *job, const Occluders *occluders, Visibility visibility)
{
    size_t count = visibility.cluster_count;
    LightPvs pvs = {occluders->level, visibility, false, NEW(job->arena, Box, count),
                    NEW(job->arena, Box, count)};
    Arena scratch = arena_like(job->arena);
    ClusterWork work = {&pvs, describe_clusters(&scratch, occluders), NEW(&scratch, bool, count)};
    parallel_for(job->pool, count, bound_visible, &work);
    for (size_t i = 0; i < count; i++)
        pvs.stops_at_liquids |= work.clusters[i].has_liquid;
    for (size_t i = 0; i < count; i++)
        pvs.stops_at_liquids &= !work.sees_into_liquid[i];
    arena_destroy(&scratch);
    return pvs;
}
