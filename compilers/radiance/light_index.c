#include "compilers/radiance/light_index.h"

/* A luxel's samples may lie this far outside its leaf. */
static const double SAMPLE_MARGIN = 16;

typedef struct {
    Bake *bake;
    IndexList clusters_with_sky;
} SkyWork;

static void look_for_sky(void *context, size_t cluster, Worker *worker)
{
    (void)worker;
    const SkyWork *work = context;
    bool sees = work->bake->occluders.void_is_sky;
    for (size_t i = 0; !sees && i < work->clusters_with_sky.count; i++)
        sees = visibility_sees(&work->bake->visibility, (int32_t)cluster,
                               (int32_t)work->clusters_with_sky.items[i]);
    work->bake->cluster_sees_sky[cluster] = sees;
}

void find_clusters_seeing_sky(Bake *bake)
{
    const Level *level = bake->level;
    SkyWork work = {bake};
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        bool has_sky = false;
        for (uint32_t k = leaf->faces.first; k < leaf->faces.first + leaf->faces.count; k++)
            has_sky |= bake->occluders.of_surface[level->leaf_faces.items[k]].is_sky;
        if (has_sky)
            LIST_PUSH(bake->job->arena, &work.clusters_with_sky, (uint32_t)leaf->cluster);
    }
    bake->cluster_sees_sky = NEW(bake->job->arena, bool, level->cluster_count);
    parallel_for(bake->job->pool, level->cluster_count, look_for_sky, &work);
}

typedef struct {
    LightIndex *index;
    Box *cluster_bounds;
    int32_t *light_clusters;
} RowWork;

static double least_of(const LightIndex *index, const Light *light)
{
    return index->least / light->parts;
}

static void find_light_cluster(void *context, size_t i, Worker *worker)
{
    (void)worker;
    const RowWork *work = context;
    const Level *level = work->index->bake->level;
    const Light *light = &work->index->lights.items[i];
    bool walls_stop_it = light->shadow_channels & 1;
    work->light_clusters[i] =
        walls_stop_it ? level->leaves.items[level_leaf_at(level, light->position)].cluster
                      : NO_CLUSTER;
}

static void fill_row(void *context, size_t cluster, Worker *worker)
{
    (void)worker;
    const RowWork *work = context;
    const LightIndex *index = work->index;
    const Bake *bake = index->bake;
    uint64_t *row =
        memset(&index->rows[cluster * index->row_words], 0, index->row_words * sizeof *row);
    bool in_none = cluster == bake->level->cluster_count;
    for (size_t i = 0; i < index->lights.count; i++) {
        const Light *light = &index->lights.items[i];
        bool matters =
            in_none
            || (light->kind == LIGHT_SUN
                    ? bake->cluster_sees_sky[cluster]
                    : visibility_sees(&bake->visibility, (int32_t)cluster, work->light_clusters[i])
                          && light_peak(light, work->cluster_bounds[cluster])
                                 >= least_of(index, light));
        row[i / 64] |= (uint64_t)matters << i % 64;
    }
}

LightIndex light_index_of(Arena *arena, const Bake *bake, LightList lights, double least)
{
    const Level *level = bake->level;
    size_t words = (lights.count + 63) / 64, rows = (size_t)level->cluster_count + 1;
    LightIndex index = {bake, lights, least, words,
                        arena_take(arena, rows, words * sizeof(uint64_t))};
    RowWork work = {&index, NEW(arena, Box, rows), NEW(arena, int32_t, lights.count)};
    for (size_t i = 0; i < rows; i++)
        work.cluster_bounds[i] = box_empty();
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        if (leaf->cluster != NO_CLUSTER)
            work.cluster_bounds[leaf->cluster] = box_union(work.cluster_bounds[leaf->cluster],
                                                           box_grown(leaf->bounds, SAMPLE_MARGIN));
    }
    parallel_for(bake->job->pool, lights.count, find_light_cluster, &work);
    parallel_for(bake->job->pool, rows, fill_row, &work);
    return index;
}

/* Whether any of the box lies on the side of `origin` that `normal` points to. */
static bool reaches_front(Box box, Vec3 origin, Vec3 normal)
{
    return vec3_dot(vec3_sub(box_centre(box), origin), normal) + box_reach(box, normal) >= 0;
}

static bool face_each_other(const Light *light, const Receivers *receivers)
{
    if (light->kind == LIGHT_PATCH)
        return reaches_front(receivers->bounds, light->position, light->aim);
    Vec3 toward = light->kind == LIGHT_SUN ? vec3_scale(light->aim, -1)
                                           : vec3_sub(light->position, receivers->positions[0]);
    return !receivers->flat || vec3_dot(toward, receivers->normals[0]) > -0.01;
}

CandidateList light_index_find(Arena *scratch, const LightIndex *index, const Receivers *receivers)
{
    uint64_t *merged = NEW(scratch, uint64_t, index->row_words);
    const uint64_t *previous = NULL;
    for (uint32_t i = 0; i < receivers->count; i++) {
        int32_t cluster = index->bake->luxels[receivers->luxels[i]].cluster;
        size_t at = cluster == NO_CLUSTER ? index->bake->level->cluster_count : (size_t)cluster;
        const uint64_t *row = &index->rows[at * index->row_words];
        for (size_t word = 0; row != previous && word < index->row_words; word++)
            merged[word] |= row[word];
        previous = row;
    }

    CandidateList found = {0};
    for (size_t word = 0; word < index->row_words; word++) {
        for (uint64_t bits = merged[word]; bits; bits &= bits - 1) {
            uint32_t i = (uint32_t)(word * 64) + (uint32_t)__builtin_ctzll(bits);
            const Light *light = &index->lights.items[i];
            double peak =
                face_each_other(light, receivers) ? light_peak(light, receivers->bounds) : 0;
            if (peak > 0 && peak >= least_of(index, light))
                LIST_PUSH(scratch, &found, (Candidate){i, (float)peak});
        }
    }
    return found;
}
