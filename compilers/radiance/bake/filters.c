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
            BatchLane held = lane_of_luxel(bake, tile, lightmap->first + luxel);
            const LightSum *light_sum = held.batch->light_sums;
            while (light_sum && (light_sum->style != style || light_sum->role != ROLE_INDIRECT))
                light_sum = light_sum->next;
            noisy->light[luxel] =
                light_sum ? to_vec3f(lanes_get(&light_sum->light, held.lane)) : (Vec3f){0};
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
    if (!bake->indirect || !fill_grid(bake, lightmap, style, &noisy))
        return NULL;
    for (size_t row = 0; row < noisy.height; row++)
        even_line(&noisy, row * noisy.width, 1, noisy.width);
    for (size_t column = 0; column < noisy.width; column++)
        even_line(&noisy, column, noisy.width, noisy.height);
    return noisy.light;
}
