#include "compilers/radiance/denoise.h"

static const float NOT_PLACED = -1;

typedef struct {
    uint32_t width, height;
    Packed *light;
    float *errors;
} Sheet;

static bool fill_sheet(const Bake *bake, const Lightmap *lightmap, uint8_t style, Sheet *sheet)
{
    bool any = false;
    for (size_t i = 0; i < lightmap_size(lightmap); i++)
        sheet->errors[i] = NOT_PLACED;
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            Seat seat = seat_of(bake, tile, lightmap->first + luxel);
            const Term *term = seat.bundle->terms;
            while (term && (term->style != style || term->role != ROLE_INDIRECT))
                term = term->next;
            sheet->light[luxel] = term ? packed(lanes_get(&term->light, seat.lane)) : (Packed){0};
            sheet->errors[luxel] = term ? term->error : 0;
            any |= term != NULL;
        }
    }
    return any;
}

/* A luxel needs a neighbour on both sides, or a slope would shift. That also leaves the faces on
 * either side of an edge with the same luxels along it. */
static void even_line(const Sheet *sheet, size_t first, size_t step, uint32_t count)
{
    Vec3 before = unpacked(sheet->light[first]);
    for (size_t i = first + step; i + step < first + count * step; i += step) {
        Vec3 own = unpacked(sheet->light[i]);
        if (sheet->errors[i] > 0 && sheet->errors[i - step] != NOT_PLACED
            && sheet->errors[i + step] != NOT_PLACED) {
            Vec3 way = vec3_sub(vec3_mix(before, unpacked(sheet->light[i + step]), 0.5), own);
            double size = fabs(way.at[vec3_major_axis(way)]);
            sheet->light[i] =
                packed(vec3_along(own, way, smaller(0.5, sheet->errors[i] / larger(size, 1e-20))));
        }
        before = own;
    }
}

const Packed *denoised_light(Arena *scratch, const Bake *bake, const Lightmap *lightmap,
                             uint8_t style)
{
    size_t count = lightmap_size(lightmap);
    Sheet sheet = {lightmap->grid.width, lightmap->grid.height, NEW(scratch, Packed, count),
                   arena_take(scratch, count, sizeof(float))};
    if (!bake->indirect || !fill_sheet(bake, lightmap, style, &sheet))
        return NULL;
    for (size_t row = 0; row < sheet.height; row++)
        even_line(&sheet, row * sheet.width, 1, sheet.width);
    for (size_t column = 0; column < sheet.width; column++)
        even_line(&sheet, column, sheet.width, sheet.height);
    return sheet.light;
}
