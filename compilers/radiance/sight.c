#include "compilers/radiance/sight.h"

#include "compilers/geometry/bits.h"

typedef struct {
    Box bounds, sky;
    bool has_air, has_liquid;
} Cluster;

typedef struct {
    Sight *sight;
    Cluster *clusters;
    bool *sees_into_liquid;
} Survey;

static Cluster *describe_clusters(Arena *arena, const Occluders *occluders)
{
    const Level *level = occluders->level;
    bool sky_is_anywhere = occluders->void_is_sky;
    for (size_t i = 0; i < level->faces.count; i++)
        sky_is_anywhere |= occluders->of_surface[i].is_sky && occluders->surfaces.items[i].model;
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

static void look_around(void *context, size_t index, Worker *worker)
{
    (void)worker;
    const Survey *survey = context;
    const Visibility *visibility = &survey->sight->visibility;
    size_t words = visibility->row_words;
    const uint64_t *row = &visibility->visible[index * words];
    Cluster seen = survey->clusters[index];
    for (size_t i = bits_next(row, words, 0); i < visibility->cluster_count;
         i = bits_next(row, words, i + 1)) {
        seen.bounds = box_union(seen.bounds, survey->clusters[i].bounds);
        seen.sky = box_union(seen.sky, survey->clusters[i].sky);
        seen.has_liquid |= survey->clusters[i].has_liquid;
    }
    survey->sight->seen_bounds[index] = seen.bounds;
    survey->sight->seen_sky[index] = seen.sky;
    survey->sees_into_liquid[index] = seen.has_air && seen.has_liquid;
}

Sight sight_of(Job *job, const Occluders *occluders, Visibility visibility)
{
    size_t count = visibility.cluster_count;
    Sight sight = {occluders->level, visibility, false, NEW(job->arena, Box, count),
                   NEW(job->arena, Box, count)};
    Arena scratch = arena_like(job->arena);
    Survey survey = {&sight, describe_clusters(&scratch, occluders), NEW(&scratch, bool, count)};
    parallel_for(job->pool, count, look_around, &survey);
    for (size_t i = 0; i < count; i++)
        sight.stops_at_liquids |= survey.clusters[i].has_liquid;
    for (size_t i = 0; i < count; i++)
        sight.stops_at_liquids &= !survey.sees_into_liquid[i];
    arena_destroy(&scratch);
    return sight;
}
