/* Lightmaps: where a face's luxels lie, and how each is stored. A .kbsp's light is linear, and 255
 * shows a texture unchanged. */
#pragma once
#include "compilers/formats/level_file.h"

enum { LIGHT_SAMPLE_BYTES = 4, FULL_LIGHT = 255 };

/* Quake and Half-Life multiply stored colours, not linear ones, and show a texture unchanged at
 * these bytes. */
enum { QUAKE_NEUTRAL_BYTE = 128, GOLDSRC_NEUTRAL_BYTE = 256 };
#define DISPLAY_GAMMA 2.2
#define GOLDSRC_GAMMA 2.0

static inline Vec3 colour_product(Vec3 a, Vec3 b)
{
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline double colour_brightest(Vec3 colour)
{
    return larger(larger(colour.x, colour.y), colour.z);
}

/* Keeps the hue. */
static inline Vec3 colour_limited(Vec3 colour, double limit)
{
    double most = colour_brightest(colour);
    return most > limit ? vec3_scale(colour, limit / most) : colour;
}

/* Rounds down, as Quake's compilers do. A colour too bright for bytes keeps its hue. */
void colour_to_bytes(Vec3 colour, uint8_t out[3]);

/* Makes a .lit of that many black samples, and returns the first of their three bytes each. */
uint8_t *lit_create(Arena *arena, size_t samples, Bytes *file);

/* The samples of a .lit; empty unless it is one, and has that many. */
Bytes lit_samples(Bytes file, size_t samples);

/* Three bytes and a shared power of two. A channel that is negative or NaN is stored as 0. */
void light_sample_encode(Vec3 light, uint8_t out[LIGHT_SAMPLE_BYTES]);
Vec3 light_sample_decode(const uint8_t sample[LIGHT_SAMPLE_BYTES]);

typedef struct {
    uint32_t width, height;
    Vec3 origin;           /* luxel (0, 0), on the face's plane */
    Vec3 steps[2];         /* from one luxel to the next */
    Vec3 units[2];         /* what those would be without the stretch */
    Projection to_grid[2]; /* from a point to its column and row */
} LuxelGrid;

/* A .kbsp's grid, stretched over the face's exact range, so that its outer luxels lie on the
 * outline. False if the face has no lightmap, or axes that do not span its plane; `out` then has
 * the face's size, and maps every point to luxel (0, 0). */
bool luxel_grid_of(const Level *level, const Face *face, LuxelGrid *out);

/* The same for Quake's, whose luxels lie at whole numbers from `lightmap_mins` on. */
bool luxel_grid_on_lattice(const Level *level, const Face *face, LuxelGrid *out);

static inline Vec3 luxel_grid_point(const LuxelGrid *grid, double column, double row)
{
    return vec3_along(vec3_along(grid->origin, grid->steps[0], column), grid->steps[1], row);
}

/* The index of the luxel nearest to the point. The grid must have one. */
static inline size_t luxel_grid_nearest(const LuxelGrid *grid, Vec3 point)
{
    double column = clamp(projection_at(grid->to_grid[0], point), 0, grid->width - 1);
    double row = clamp(projection_at(grid->to_grid[1], point), 0, grid->height - 1);
    return (size_t)(int64_t)(row + 0.5) * grid->width + (size_t)(int64_t)(column + 0.5);
}
