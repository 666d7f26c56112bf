/* Prints the millions of rays a second that one thread traces in a compiled level, with nothing
 * else to do: by Embree and by our ray packets. Both get the same rays, which are like those of a
 * bounce.
 *
 *   make build/tests/bench/ray_rate && build/tests/bench/ray_rate LEVEL */
#include "base/file.h"
#include "compilers/core/rays/rays.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/formats/level_file.h"
#include "compilers/input/level/level_surfaces.h"
#include "tests/unit/support/embree.h"

#include <stdio.h>
#include <time.h>

enum { FACES = 400, DIRECTIONS = 128, ROUNDS = 3, LUXEL_SIDE = 16 };

typedef LIST(RayPacket) PacketList;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* From four by four points round the middle of a face, those that are in the open. */
static void add_rays(Arena *arena, const Level *level, const Surface *surface, PacketList *packets)
{
    Frame frame = frame_turned(frame_around(surface->plane.normal), 0.03);
    RayPacket packet = {0};
    EACH_SLOT (lane, ALL_LANES) {
        uint64_t column = lane % 4, row = lane / 4;
        Vec3 local = vec3(((double)column - 1.5) * LUXEL_SIDE, ((double)row - 1.5) * LUXEL_SIDE, 1);
        Vec3 start = vec3_add(winding_centre(surface->winding), frame_apply(&frame, local));
        lanes_set(&packet.start, lane, start);
        packet.lanes |= (uint32_t) !(level_contents_at(level, start) & CONTENTS_SOLID) << lane;
    }
    for (size_t i = 0; packet.lanes == ALL_LANES && i < DIRECTIONS; i++) {
        lanes_fill(&packet.delta,
                   vec3_scale(frame_apply(&frame, spread_by_cosine(i, DIRECTIONS)), RAY_ENDLESS));
        LIST_PUSH(arena, packets, packet);
    }
}

static void trace_by_embree(const void *scene, RayPacket *packet)
{
    RayBatch batch;
    RayHit hits[RAY_BATCH];
    batch.count = 0;
    EACH_SLOT (lane, packet->lanes)
        ray_batch_add(&batch, lanes_get(&packet->start, lane), lanes_get(&packet->delta, lane), 1);
    rays_first_hits(scene, &batch, &(RayRule){0}, hits);
}

static void trace_by_packets(const void *scene, RayPacket *packet)
{
    bvh_first_hits(scene, &(PacketGroup){packet, 1});
}

static double best_rate(void (*trace)(const void *, RayPacket *), const void *scene,
                        PacketList packets)
{
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        for (size_t i = 0; i < packets.count; i++)
            trace(scene, &packets.items[i]);
        least = smaller(least, cpu_seconds() - start);
    }
    return (double)packets.count * PACKET_LANES / least / 1e6;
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
    PacketList packets = {0};
    for (size_t i = 0; i < count; i++) {
        polygons[i].winding = surfaces.items[i].winding;
        if (i % (count / FACES + 1) == 0 && polygons[i].winding.count)
            add_rays(arena, &level, &surfaces.items[i], &packets);
    }
    RayScene *embree;
    if (!ray_scene_create(arena, polygons, count, &embree, err))
        return false;
    WorkerArenas *memory = worker_arenas_create(arena, pool);
    Bvh bvh = bvh_build(memory, pool, polygons, count);
    printf("{\"embree\": %.2f, \"packets\": %.2f, \"kernel\": \"%s\"}\n",
           best_rate(trace_by_embree, embree, packets), best_rate(trace_by_packets, &bvh, packets),
           bvh.kernel->name);
    worker_arenas_clear(memory);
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
