#include "compilers/radiance/gather.h"

#include "compilers/rays/sampling.h"

#include <stdlib.h>

static int compare_headings(const void *left, const void *right)
{
    const Vec3 *a = left, *b = right;
    double first = atan2(a->y, a->x), second = atan2(b->y, b->x);
    return (first > second) - (first < second);
}

/* Within each band of height they are sorted by heading, so that rays traced together are alike. */
void gather_choose_rays(Arena *arena, Indirect *indirect, uint32_t count)
{
    Vec3 *directions = NEW(arena, Vec3, count);
    for (uint32_t i = 0; i < count; i++)
        directions[i] = spread_by_cosine(i, count);
    uint32_t bands = (uint32_t)ceil(sqrt(count / 24.0));
    for (uint32_t band = 0; band < bands; band++) {
        uint32_t first = count * band * band / (bands * bands);
        uint32_t end = count * (band + 1) * (band + 1) / (bands * bands);
        qsort(directions + first, end - first, sizeof *directions, compare_headings);
    }
    indirect->ray_count = count;
    indirect->directions = directions;
}

static Vec3 light_along(const Indirect *indirect, const Bake *bake, RayHit hit, Vec3 origin,
                        Vec3 direction)
{
    size_t luxel;
    if (occluders_hit_sky(&bake->occluders, hit))
        return indirect->sky_glow;
    if (!indirect->reflected.broad || !bake_luxel_hit(bake, hit, origin, direction, &luxel))
        return (Vec3){0};
    double nearest = bake->settings.bounce_nearest;
    double closeness = hit.distance < nearest ? hit.distance / nearest : 1;
    return vec3_scale(unpacked(indirect->reflected.broad[luxel]), closeness * closeness);
}

/* Each place turns the rays another way, so that the errors of neighbours cancel when they are
 * blended. */
static Vec3 mean_of_rays(const Indirect *indirect, Tracer *tracer, Vec3 origin, Vec3 normal,
                         uint32_t rounds)
{
    Vec3 sum = {0};
    uint32_t at_once = indirect->ray_count < RAY_BATCH ? indirect->ray_count : RAY_BATCH;
    for (uint32_t round = 0; round < rounds; round++) {
        Frame frame = frame_turned(frame_around(normal), turn_at(origin) + (double)round / rounds);
        for (uint32_t first = 0; first < indirect->ray_count; first += at_once) {
            Vec3 directions[RAY_BATCH];
            RayBatch batch;
            RayHit hits[RAY_BATCH];
            batch.count = 0;
            for (uint32_t i = 0; i < at_once; i++) {
                directions[i] = frame_apply(&frame, indirect->directions[first + i]);
                ray_batch_add(&batch, origin, directions[i], RAY_ENDLESS);
            }
            tracer_first_hits(tracer, WORLD_VIEWER, &batch, hits);
            for (uint32_t i = 0; i < at_once; i++)
                sum = vec3_add(sum,
                               light_along(indirect, tracer->bake, hits[i], origin, directions[i]));
        }
    }
    return vec3_scale(sum, 1.0 / (rounds * indirect->ray_count));
}

static void add_hot_spots(const Indirect *indirect, Receivers *receivers, Vec3 *light)
{
    CandidateList candidates =
        light_index_find(receivers->tracer->scratch, &indirect->hot_spots, &receivers->region);
    for (size_t k = 0; k < candidates.count; k++) {
        const Light *spot = &indirect->reflected.hot_spots.items[candidates.items[k].light];
        double shares[RAY_BATCH];
        EACH_SLOT (i, receivers_shares(receivers, spot, receivers->slots, (Effort){1, 1}, shares))
            light[i] = vec3_along(light[i], spot->strength, shares[i]);
    }
}

void gather(const Indirect *indirect, Receivers *receivers, uint32_t rounds, Vec3 light[RAY_BATCH])
{
    Tracer *tracer = receivers->tracer;
    bool sees_any =
        indirect->reflected.broad || region_may_see_sky(&receivers->region, &tracer->bake->sight);
    EACH_SLOT (i, receivers->slots)
        light[i] = sees_any ? mean_of_rays(indirect, tracer, receivers->positions[i],
                                           receivers->normals[i], rounds)
                            : (Vec3){0};
    if (indirect->reflected.hot_spots.count)
        add_hot_spots(indirect, receivers, light);
}
