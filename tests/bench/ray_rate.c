/* Prints the millions of rays a second that one thread traces in a compiled level, with nothing
 * else to do: by Embree and by beams. Both get the same rays, which are like those of a bounce.
 *
 *   make build/tests/bench/ray_rate && build/tests/bench/ray_rate LEVEL */
#include "base/file.h"
#include "compilers/formats/level_file.h"
#include "compilers/rays/beams.h"
#include "compilers/rays/level_surfaces.h"
#include "compilers/rays/sampling.h"

#include <stdio.h>
#include <time.h>

enum { FACES = 400, DIRECTIONS = 128, ROUNDS = 3, LUXEL_SIDE = 16 };

typedef LIST(BeamLayer) LayerList;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* From four by four points round the middle of a face, those that are in the open. */
static void add_rays(Arena *arena, const Level *level, const Surface *surface, LayerList *layers)
{
    Frame frame = frame_turned(frame_around(surface->plane.normal), 0.03);
    BeamLayer layer = {0};
    EACH_SLOT (lane, ALL_LANES) {
        uint64_t column = lane % 4, row = lane / 4;
        Vec3 local = vec3(((double)column - 1.5) * LUXEL_SIDE, ((double)row - 1.5) * LUXEL_SIDE, 1);
        Vec3 start = vec3_add(winding_centre(surface->winding), frame_apply(&frame, local));
        lanes_set(&layer.start, lane, start);
        layer.lanes |= (uint32_t) !(level_contents_at(level, start) & CONTENTS_SOLID) << lane;
    }
    for (size_t i = 0; layer.lanes == ALL_LANES && i < DIRECTIONS; i++) {
        lanes_fill(&layer.way,
                   vec3_scale(frame_apply(&frame, spread_by_cosine(i, DIRECTIONS)), RAY_ENDLESS));
        LIST_PUSH(arena, layers, layer);
    }
}

static void trace_by_embree(const void *scene, BeamLayer *layer)
{
    RayBatch batch;
    RayHit hits[RAY_BATCH];
    batch.count = 0;
    EACH_SLOT (lane, layer->lanes)
        ray_batch_add(&batch, lanes_get(&layer->start, lane), lanes_get(&layer->way, lane), 1);
    rays_first_hits(scene, &batch, &(RayRule){0}, hits);
}

static void trace_by_beams(const void *scene, BeamLayer *layer)
{
    beam_first_hits(scene, &(Beam){layer, 1});
}

static double best_rate(void (*trace)(const void *, BeamLayer *), const void *scene,
                        LayerList layers)
{
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        for (size_t i = 0; i < layers.count; i++)
            trace(scene, &layers.items[i]);
        least = smaller(least, cpu_seconds() - start);
    }
    return (double)layers.count * BEAM_LANES / least / 1e6;
}

static bool measure(Arena *arena, Pool *pool, const char *path, Error *err)
{
    Bytes bytes;
    LevelFile file;
    Level level;
    if (!file_read(arena, path, &bytes, err) || !level_file_open(bytes, &file, err)
        || !level_file_read_level(arena, &file, &level, err))
        return false;
    SurfaceList surfaces = level_surfaces(arena, pool, &level, 0);
    size_t count = level.models.items[0].faces.count;
    RayPolygon *polygons = NEW(arena, RayPolygon, count);
    LayerList layers = {0};
    for (size_t i = 0; i < count; i++) {
        polygons[i].winding = surfaces.items[i].winding;
        if (i % (count / FACES + 1) == 0 && polygons[i].winding.count)
            add_rays(arena, &level, &surfaces.items[i], &layers);
    }
    RayScene *embree;
    if (!ray_scene_create(arena, polygons, count, &embree, err))
        return false;
    BeamScene beams = beam_scene_of(arena, pool, polygons, count);
    printf("{\"embree\": %.2f, \"beams\": %.2f, \"kernel\": \"%s\"}\n",
           best_rate(trace_by_embree, embree, layers), best_rate(trace_by_beams, &beams, layers),
           beams.kernel->name);
    ray_scene_destroy(embree);
    return true;
}

int main(int count, char **words)
{
    Arena arena = {0};
    Pool *pool = pool_create(&arena, 1);
    Error err = {.message = "usage: ray_rate LEVEL"};
    bool ok = count == 2 && measure(&arena, pool, words[1], &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    pool_destroy(pool);
    arena_destroy(&arena);
    return !ok;
}
