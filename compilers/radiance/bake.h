/* The state that the steps of one bake share. Each step is a parallel loop whose items write only
 * their own luxels, and read only what earlier steps wrote. */
#pragma once
#include "compilers/formats/lightmap.h"
#include "compilers/radiance/light_index.h"
#include "compilers/radiance/lighting.h"

#include <stdatomic.h>

/* A Vec3 at half the size, for what there are millions of. */
typedef struct {
    float x, y, z;
} Packed;

static inline Packed packed(Vec3 value)
{
    return (Packed){(float)value.x, (float)value.y, (float)value.z};
}

static inline Vec3 unpacked(Packed value)
{
    return vec3(value.x, value.y, value.z);
}

static inline Packed packed_sum(Packed a, Packed b)
{
    return (Packed){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Packed packed_larger(Packed a, Packed b)
{
    return (Packed){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

/* Where a luxel takes its light: in the open, just off its face. */
typedef struct {
    Packed position, normal;
    int32_t cluster;
    float occlusion; /* from 0 in the open to 1 */
} Luxel;

/* The light of one style and role on a tile, by slot. Most tiles have one or two. */
typedef struct Term {
    struct Term *next;
    uint8_t style;
    LightRole role;
    Packed light[];
} Term;

/* A block of one face's luxels, small enough for one batch of rays. Its slots count them row by
 * row. */
enum { TILE_SIDE = 8 };
typedef struct {
    uint32_t face;
    uint32_t column, row, width, height;
    uint64_t placed; /* the others are buried or far off the face, and copy their neighbours */
    Term *terms;
} Tile;

typedef struct Outline Outline;
typedef struct Indirect Indirect;

typedef struct {
    LuxelGrid grid; /* of no size if the face is not lit */
    size_t first;   /* its first luxel */
    Range tiles;    /* none if its axes are degenerate */
    const FaceRules *rules;
    const Outline *outline;
} Lightmap;

typedef struct {
    uint8_t style;
    Vec3 light;
} StyleMean;

typedef LIST(StyleMean) StyleMeanList;

typedef struct {
    Job *job;
    const Level *level;
    Settings settings;
    Occluders occluders;
    Sight sight;
    Lighting lighting;
    LightIndex index;         /* of `lighting.lights` */
    const Indirect *indirect; /* the last pass of style 0; NULL if there was none */

    Lightmap *lightmaps; /* one a face */
    LIST(Tile) tiles;
    size_t luxel_count;
    Luxel *luxels;
    StyleMeanList *model_means; /* see face_light.h; the world has none */

    uint64_t steps_done, step_count; /* for progress */
    atomic_uint_fast64_t rays_traced;
} Bake;

static inline size_t lightmap_size(const Lightmap *lightmap)
{
    return (size_t)lightmap->grid.width * lightmap->grid.height;
}

/* The slot's place among the luxels of its face. */
static inline size_t tile_luxel(const Tile *tile, const Lightmap *lightmap, uint64_t slot)
{
    uint32_t row = (uint32_t)slot / tile->width, column = (uint32_t)slot % tile->width;
    return (size_t)(tile->row + row) * lightmap->grid.width + tile->column + column;
}

/* On the face's plane. */
static inline Vec3 tile_point(const Tile *tile, const LuxelGrid *grid, uint64_t slot)
{
    uint32_t row = (uint32_t)slot / tile->width, column = (uint32_t)slot % tile->width;
    return luxel_grid_point(grid, tile->column + column, tile->row + row);
}

static inline Luxel *bake_luxel(const Bake *bake, const Tile *tile, uint64_t slot)
{
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    return &bake->luxels[lightmap->first + tile_luxel(tile, lightmap, slot)];
}

/* The light of that term, which is made dark if the tile lacks it. */
Packed *tile_term(Arena *arena, Tile *tile, uint8_t style, LightRole role);

/* What one work item has in hand. */
typedef struct {
    const Bake *bake;
    Arena *scratch; /* lasts for the item */
    Arena *results; /* lasts for the bake */
    uint64_t rays_traced;
} Tracer;

typedef void BakeItem(void *context, size_t index, Tracer *tracer);

/* Runs the items in parallel. The second also counts as the bake's next step of progress. */
void bake_each(Bake *bake, size_t count, BakeItem *item, void *context);
void bake_step(Bake *bake, size_t count, BakeItem *item, void *context);

/* As rays_blocked and rays_first_hits. */
uint64_t tracer_blocked(Tracer *tracer, Viewer viewer, const RayBatch *batch);
void tracer_first_hits(Tracer *tracer, Viewer viewer, const RayBatch *batch,
                       RayHit hits[RAY_BATCH]);

/* The luxel on the front of a lit face that a ray along `direction` hit; false for any other hit.
 */
bool bake_luxel_hit(const Bake *bake, RayHit hit, Vec3 origin, Vec3 direction, size_t *luxel);
