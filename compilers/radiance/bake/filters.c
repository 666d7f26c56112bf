#include "compilers/radiance/bake/filters.h"

static const float NOT_PLACED = -1;

typedef struct {
    uint32_t width, height;
    Vec3f *light;
    float *errors;
} NoisyGrid;

static bool fill_grid(const Bake *bake, const Lightmap *lightmap, uint8_t style, NoisyGrid *noisy)
{
    bool any = false;
    for (size_t i = 0; i < lightmap_size(lightmap); i++)
        noisy->errors[i] = NOT_PLACED;
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            BatchLane where = lane_of_luxel(bake, tile, lightmap->first + luxel);
            const LightSum *light_sum = where.batch->light_sums;
            while (light_sum && (light_sum->style != style || light_sum->role != ROLE_INDIRECT))
                light_sum = light_sum->next;
            noisy->light[luxel] =
                light_sum ? to_vec3f(lanes_get(&light_sum->light, where.lane)) : (Vec3f){0};
            noisy->errors[luxel] = light_sum ? light_sum->error : 0;
            any |= light_sum != NULL;
        }
    }
    return any;
}

/* A luxel needs a neighbour on both sides, or a slope would shift. That also leaves the faces on
 * either side of an edge with the same luxels along it. */
static void even_line(const NoisyGrid *noisy, size_t first, size_t step, uint32_t count)
{
    Vec3 before = to_vec3(noisy->light[first]);
    for (size_t i = first + step; i + step < first + count * step; i += step) {
        Vec3 own = to_vec3(noisy->light[i]);
        if (noisy->errors[i] > 0 && noisy->errors[i - step] != NOT_PLACED
            && noisy->errors[i + step] != NOT_PLACED) {
            Vec3 way = vec3_sub(vec3_mix(before, to_vec3(noisy->light[i + step]), 0.5), own);
            double size = fabs(way.at[vec3_major_axis(way)]);
            noisy->light[i] = to_vec3f(
                vec3_along(own, way, smaller(0.5, noisy->errors[i] / larger(size, 1e-20))));
        }
        before = own;
    }
}

const Vec3f *denoised_light(Arena *scratch, const Bake *bake, const Lightmap *lightmap,
                            uint8_t style)
{
    size_t count = lightmap_size(lightmap);
    NoisyGrid noisy = {lightmap->grid.width, lightmap->grid.height, NEW(scratch, Vec3f, count),
                       arena_take(scratch, count, sizeof(float))};
    if (!bake->has_gathered || !fill_grid(bake, lightmap, style, &noisy))
        return NULL;
    for (size_t row = 0; row < noisy.height; row++)
        even_line(&noisy, row * noisy.width, 1, noisy.width);
    for (size_t column = 0; column < noisy.width; column++)
        even_line(&noisy, column, noisy.width, noisy.height);
    return noisy.light;
}

/* The weight of each neighbour along an axis. With one sample each, that is the part of the box
 * that lies over the neighbour. Many samples are already a box of width 1, and then the weight
 * makes up the rest of the variance. */
static float side_weight(const Settings *settings)
{
    double width = settings->luxel_width;
    double weight = settings->samples > 1 ? (width * width - 1) / 24 : (width - 1) / (2 * width);
    return (float)clamp(weight, 0, 1.0 / 3);
}

/* Light times its weight, and then that weight. */
typedef struct {
    float at[4];
} Weighted;

static Weighted blended(const Weighted *middle, size_t step, float side)
{
    Weighted out;
    for (int i = 0; i < 4; i++)
        out.at[i] =
            middle->at[i] * (1 - 2 * side) + ((middle - step)->at[i] + middle[step].at[i]) * side;
    return out;
}

/* `samples` has rows of `stride`. */
static void weigh_tile(const Bake *bake, const Tile *tile, uint8_t style, Weighted *samples,
                       size_t stride)
{
    static const float MOVED_WEIGHT = 1e-7F;
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    /* The many samples of a luxel lie all round it, so some are in place wherever it went. */
    uint64_t in_place = bake->settings.samples > 1 ? tile->placed : tile->unmoved;
    EACH_SLOT (slot, tile->placed) {
        Vec3 of_role[ROLE_COUNT];
        lane_light(lane_of_luxel(bake, tile, lightmap->first + tile_luxel(tile, lightmap, slot)),
                   style, of_role);
        float weight = in_place >> slot & 1 ? 1 : MOVED_WEIGHT;
        Vec3f light = to_vec3f(vec3_scale(of_role[ROLE_DIRECT], weight));
        uint32_t row = (uint32_t)slot / tile->width, column = (uint32_t)slot % tile->width;
        samples[(tile->row + row) * stride + tile->column + column] =
            (Weighted){{light.x, light.y, light.z, weight}};
    }
}

const Vec3f *averaged_light(Arena *scratch, const Bake *bake, const Lightmap *lightmap,
                            uint8_t style)
{
    if (!(bake->settings.luxel_width > 0))
        return NULL;
    /* A margin without weight spares the edges their own case. */
    size_t width = lightmap->grid.width, height = lightmap->grid.height, stride = width + 2;
    Weighted *samples = NEW(scratch, Weighted, stride * (height + 2));
    for (uint32_t i = 0; i < lightmap->tiles.count; i++)
        weigh_tile(bake, &bake->tiles.items[lightmap->tiles.first + i], style, samples + stride + 1,
                   stride);
    float side = side_weight(&bake->settings);
    Weighted *rows = arena_take(scratch, width * (height + 2), sizeof *rows);
    for (size_t y = 0; y < height + 2; y++)
        for (size_t x = 0; x < width; x++)
            rows[y * width + x] = blended(&samples[y * stride + x + 1], 1, side);
    Vec3f *means = arena_take(scratch, width * height, sizeof *means);
    for (size_t i = 0; i < width * height; i++) {
        Weighted sum = blended(&rows[i + width], width, side);
        float scale = sum.at[3] > 0 ? 1 / sum.at[3] : 0;
        means[i] = (Vec3f){sum.at[0] * scale, sum.at[1] * scale, sum.at[2] * scale};
    }
    return means;
}

/* A flood outward from the placed luxels, one ring at a time. */
typedef struct {
    uint32_t width, height;
    const Vec3 *interior;
    Vec3f *colours;
    uint32_t *rings; /* 1 for a placed luxel, 0 for one not reached yet */
    uint32_t *queue;
    size_t queued;
} Flood;

static void flood_visit(Flood *flood, uint32_t luxel)
{
    uint32_t column = luxel % flood->width, row = luxel / flood->width, ring = flood->rings[luxel];
    Vec3 sum = {0};
    double weights = 0;
    for (uint32_t y = row ? row - 1 : 0; y <= row + 1 && y < flood->height; y++) {
        for (uint32_t x = column ? column - 1 : 0; x <= column + 1 && x < flood->width; x++) {
            uint32_t other = y * flood->width + x;
            if (!flood->rings[other]) {
                flood->rings[other] = ring + 1;
                flood->queue[flood->queued++] = other;
            } else if (flood->rings[other] < ring) {
                double weight = x == column || y == row ? 4 : 1;
                sum = vec3_along(sum, to_vec3(flood->colours[other]), weight);
                weights += weight;
            }
        }
    }
    if (weights == 0)
        return;
    Vec3 mean = vec3_scale(sum, 1 / weights);
    flood->colours[luxel] = to_vec3f(flood->interior && ring > 2 ? *flood->interior : mean);
}

size_t placed_count(const Bake *bake, const Lightmap *lightmap)
{
    size_t count = 0;
    for (uint32_t i = 0; i < lightmap->tiles.count; i++)
        count += (size_t)__builtin_popcountll(bake->tiles.items[lightmap->tiles.first + i].placed);
    return count;
}

void fill_gaps(Arena *scratch, const Bake *bake, const Lightmap *lightmap, const Vec3 *interior,
               Vec3f *colours)
{
    size_t count = lightmap_size(lightmap);
    if (placed_count(bake, lightmap) == count)
        return;
    Flood flood = {lightmap->grid.width,
                   lightmap->grid.height,
                   interior,
                   colours,
                   NEW(scratch, uint32_t, count),
                   arena_take(scratch, count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            flood.rings[luxel] = 1;
            flood.queue[flood.queued++] = (uint32_t)luxel;
        }
    }
    for (size_t i = 0; interior && !flood.queued && i < count; i++)
        colours[i] = to_vec3f(*interior);
    for (size_t next = 0; next < flood.queued; next++)
        flood_visit(&flood, flood.queue[next]);
}
