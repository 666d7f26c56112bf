/* The state that the steps of one bake share. Each step is a parallel loop whose items write only
 * their own luxels, and read only what earlier steps wrote. */
#pragma once
#include "compilers/formats/lightmap.h"
#include "compilers/radiance/bake/light_index.h"
#include "compilers/radiance/lights/lighting.h"

#include <stdatomic.h>

/* A Vec3 at half the size, for what there are millions of. */
typedef struct {
    float x, y, z;
} Vec3f;

static inline Vec3f to_vec3f(Vec3 value)
{
    return (Vec3f){(float)value.x, (float)value.y, (float)value.z};
}

static inline Vec3 to_vec3(Vec3f value)
{
    return vec3(value.x, value.y, value.z);
}

static inline Vec3f vec3f_add(Vec3f a, Vec3f b)
{
    return (Vec3f){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3f vec3f_max(Vec3f a, Vec3f b)
{
    return (Vec3f){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

/* Where a luxel takes its light: in the open, just off its face. */
typedef struct {
    Vec3f position, normal;
    int32_t cluster;
    uint32_t face, index; /* among that face's luxels */
} Luxel;

/* The light of one style and role on a batch. Most batches have one or two. */
typedef struct LightSum {
    struct LightSum *next;
    uint8_t style;
    LightRole role;
    uint32_t lanes; /* that got any */
    float error;    /* the likely one, of gathered light */
    Vec3Lanes light;
} LightSum;

/* Up to sixteen luxels that lie near each other and face much the same way, whatever faces they are
 * on. They are lit together, one in each lane of a ray packet. Idle lanes repeat the first. */
typedef struct {
    Vec3Lanes positions, normals;
    float occlusion[PACKET_LANES]; /* from 0 in the open to 1 */
    int32_t clusters[PACKET_LANES];
    uint32_t lanes;
    LightSum *light_sums;
} LuxelBatch;

/* A rectangle of one face's luxels, which are placed together. Its slots count them row by row. */
enum { TILE_SIDE = 8 };
typedef struct {
    uint32_t face;
    uint32_t column, row, width, height;
    uint32_t block;
    uint64_t placed; /* the others are buried or far off the face, and copy their neighbours */
} Tile;

/* The work item of most steps: tiles that are near each other, face the same way and take light by
 * the same rules, and the batches of their luxels. */
typedef struct {
    Range tiles; /* of the bake's `block_tiles` */
    uint32_t model;
    Facing facing;
    const FaceRules *rules;
    LuxelBatch *batches;
    uint32_t batch_count;
} LuxelBlock;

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
    LightPvs pvs;
    Lighting lighting;
    LightIndex index;         /* of `lighting.lights` */
    const Indirect *indirect; /* the last pass of style 0; NULL if there was none */

    Lightmap *lightmaps; /* one a face */
    LIST(Tile) tiles;
    size_t luxel_count;
    LIST(LuxelBlock) blocks;
    uint32_t *block_tiles;
    uint16_t *
        luxel_lanes; /* of each placed luxel: its lane, counting through the batches of its block */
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

/* Where a placed luxel's light is kept. */
typedef struct {
    const LuxelBatch *batch;
    uint32_t lane;
} BatchLane;

/* `luxel` counts through the whole level. */
static inline BatchLane lane_of_luxel(const Bake *bake, const Tile *tile, size_t luxel)
{
    uint32_t held = bake->luxel_lanes[luxel];
    return (BatchLane){&bake->blocks.items[tile->block].batches[held / PACKET_LANES],
                       held % PACKET_LANES};
}

/* That term, which is made dark if the batch lacks it. */
LightSum *batch_light_sum(Arena *arena, LuxelBatch *batch, uint8_t style, LightRole role);

/* The light of each role in one lane. */
void lane_light(BatchLane held, uint8_t style, Vec3 of_role[ROLE_COUNT]);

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

/* As occluders_any_hits and occluders_first_hits. */
void tracer_any_hits(Tracer *tracer, RaySource source, RayPacket *packets, uint32_t count);
void tracer_first_hits(Tracer *tracer, RaySource source, RayPacket *packets, uint32_t count);
