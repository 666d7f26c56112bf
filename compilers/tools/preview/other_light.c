#include "compilers/tools/preview/other_light.h"

#include "compilers/formats/quake/bspx.h"
#include "compilers/formats/quake/quake_bsp.h"

/* Half the width of a player. */
static const double STANDING_OFF = 16;

/* Blends the eight points around the place, less those that are buried, as engines do. */
static Vec3 grid_light_at(const PointGrid *grid, Vec3 place, uint8_t style)
{
    Vec3 sum = {0};
    double total = 1e-9;
    for (int corner = 0; corner < 8; corner++) {
        size_t index = 0;
        double weight = 1;
        for (int axis = 3; axis--;) {
            double last = grid->size[axis] - 1;
            double at =
                clamp((place.at[axis] - grid->first.at[axis]) / grid->step.at[axis], 0, last);
            double knot = floor(at) + (corner >> axis & 1);
            weight *= 1 - fabs(at - knot);
            index = index * grid->size[axis] + (size_t)smaller(knot, last);
        }
        const GridPoint *point = &grid->points[index];
        if (point->count == GRID_BURIED)
            continue;
        total += weight;
        for (uint8_t i = 0; i < point->count; i++) {
            const uint8_t *colour = point->layers[i].colour;
            if (point->layers[i].style == style)
                sum = vec3_along(sum, vec3(colour[0], colour[1], colour[2]), weight);
        }
    }
    return vec3_scale(sum, 1 / total);
}

static void paint_grid(const Level *level, const PointGrid *grid, uint8_t *samples, size_t count)
{
    /* The faces of a damaged level may all claim the same samples. */
    size_t left = count;
    for (const Face *face = level->faces.items; face < level->faces.items + level->faces.count;
         face++) {
        LuxelGrid luxels;
        if (face->lightmap_offset < 0 || !luxel_grid_on_lattice(level, face, &luxels))
            continue;
        size_t at = (size_t)face->lightmap_offset, size = (size_t)luxels.width * luxels.height;
        for (int layer = 0; layer < MOST_STYLES && face->styles[layer] != NO_STYLE
                            && at + size <= count && size <= left;
             layer++, left -= size) {
            for (size_t i = 0; i < size; i++, at++) {
                size_t row = i / luxels.width;
                Vec3 point = luxel_grid_point(&luxels, (double)(i % luxels.width), (double)row);
                point = vec3_along(point, level->planes.items[face->plane].normal, STANDING_OFF);
                colour_to_bytes(grid_light_at(grid, point, face->styles[layer]), samples + 3 * at);
            }
        }
    }
}

static bool refuse(const char *lump, const char *flag, Error *err)
{
    return error_set(
        err, ERROR_USAGE, "usage",
        "the level has no sound BSPX lump %s; light a Quake level with --tool-flags=%s", lump,
        flag);
}

bool other_light_show(Arena *arena, Compiled *compiled, ShownLight shown, Error *err)
{
    if (shown == SHOWN_LIGHTMAPS)
        return true;
    size_t count = compiled->file.format->has_lit ? compiled_lump(compiled, "lighting").size : 0;
    uint8_t *samples = memset(lit_create(arena, count, &compiled->lit), 0, 3 * count);
    if (shown == SHOWN_DIRECTION) {
        Bytes lump = level_file_extension(&compiled->file, BSPX_DIRECTION);
        if (!count || lump.size != 3 * count)
            return refuse(BSPX_DIRECTION, "-bspxlux", err);
        memcpy(samples, lump.data, lump.size);
        return true;
    }
    PointGrid grid;
    if (!count || !grid_octree_read(arena, level_file_extension(&compiled->file, BSPX_GRID), &grid))
        return refuse(BSPX_GRID, "-lightgrid", err);
    paint_grid(&compiled->level, &grid, samples, count);
    return true;
}
