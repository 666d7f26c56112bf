/* The state of a bake, which lasts from radiance_prepare to radiance_destroy. radiance.h has the
 * design. Work is done in parallel loops whose items write only their own luxels, and read only
 * what earlier loops wrote.
 *
 * Luxels are grouped in two ways. By face: a Lightmap is a face's grid, and is cut into Tiles of up
 * to 8 x 8. By place: a LuxelBlock is the tiles of one region, and its luxels are sorted into
 * LuxelBatches of 16, which hold their light. `luxel_lanes` leads from the first to the second. */
#pragma once
#include "compilers/formats/lightmap.h"
#include "compilers/radiance/bake/light_index.h"
#include "compilers/radiance/bake/pattern.h"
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

typedef struct {
    uint32_t face, index; /* among that face's luxels */
} LuxelId;

/* Where a luxel takes its light: in the open, just off its face. */
typedef struct {
    Vec3f position, normal;
    int32_t cluster;
    LuxelId id;
} Luxel;

/* The light of one style and role on a batch. Most batches have one or two. */
typedef struct LightSum {
    struct LightSum *next;
    uint8_t style;
    LightRole role;
    uint32_t lanes; /* that got any */
    float error;    /* an estimate of the sampling error, for indirect light */
    Vec3Lanes light;
} LightSum;

/* Up to sixteen luxels that lie near each other and face much the same way, whatever faces they are
 * on. They are lit together, one in each lane of a ray packet. Idle lanes repeat the first. */
typedef struct {
    Vec3Lanes positions, normals;
    float occlusion[PACKET_LANES]; /* from 0 in the open to 1 */
    int32_t clusters[PACKET_LANES];
    uint32_t lanes;
    bool has_occlusion; /* it has been measured; until then it is 0 */
    LightSum *light_sums;
    LightSum *spare_sums; /* dropped ones, so that lighting it again takes no new memory */
} LuxelBatch;

/* A rectangle of one face's luxels, which are placed together. Its slots count them row by row. */
enum { TILE_SIDE = 8 };
typedef struct {
    uint32_t face;
    uint32_t column, row, width, height;
    uint32_t block;
    uint64_t placed;  /* the others are buried or far off the face, and copy their neighbours */
    uint64_t unmoved; /* of the placed, those that found open surface where their grid puts them */
} Tile;

/* The work item of most steps: tiles that are near each other, face the same way and take light by
 * the same rules, and the batches of their luxels. */
typedef struct {
    Range tiles; /* of the bake's `block_tiles` */
    uint32_t model;
    Facing facing;
    bool is_liquid;
    const FaceRules *rules;
    LuxelBatch *batches;
    uint32_t batch_count;
    Box bounds; /* of all its samples, if it has any batches */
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

/* The part of the level that a step works on. */
typedef struct {
    bool is_everything;
    IndexList blocks; /* to light, in rising order */
    bool *faces;      /* to encode: a flag for each face */
    BoxList boxes;    /* in which light that is stored by place, not by face, is to be encoded */
} Selection;

/* An entry of `luxel_lanes` is a lane, counting through the batches of a block. Luxels in one place
 * share a lane, and this bit marks the one whose samples the lane takes. */
enum { OWNS_LANE = 0x8000 };

typedef struct {
    Job *job;                /* of the running step; its arena lasts as long as the bake */
    WorkerArenas *kept;      /* lasts as long as the bake */
    WorkerArenas *temporary; /* cleared by whoever has used it, within the step */

    /* Fixed once prepared. */
    const Level *level;
    Settings settings;
    Pattern pattern;
    Occluders occluders;
    LightPvs pvs;
    Lightmap *lightmaps; /* one a face */
    LIST(Tile) tiles;
    size_t luxel_count;
    LIST(LuxelBlock) blocks;
    uint32_t *block_tiles;
    uint16_t *luxel_lanes; /* for each placed luxel */

    /* Replaced when the lights change. */
    Lighting lighting;
    LightIndex index; /* of `lighting.lights` */

    bool has_gathered;        /* some batch may hold indirect light */
    const Indirect *indirect; /* the last finished pass of style 0; NULL if there is none */
    Arena indirect_arena;
    StyleLightList *model_means; /* only while encoding: see face_light.h */

    uint64_t loops_done, loop_count; /* of bake_each_block, for progress */
    atomic_bool is_cancelled;        /* stays set for the rest of the step */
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
    uint32_t entry = bake->luxel_lanes[luxel] % OWNS_LANE;
    return (BatchLane){&bake->blocks.items[tile->block].batches[entry / PACKET_LANES],
                       entry % PACKET_LANES};
}

/* The sum of that style and role. A batch that lacks it gets a dark one. */
LightSum *batch_light_sum(Arena *arena, LuxelBatch *batch, uint8_t style, LightRole role);

/* Drops the sums whose role is in `roles`, which has a bit for each. */
void batch_drop_light(LuxelBatch *batch, unsigned roles);

/* The light of each role in one lane. The direct light includes the sky's fill. */
void lane_light(BatchLane where, uint8_t style, Vec3 of_role[ROLE_COUNT]);

/* What one work item has in hand. */
typedef struct {
    const Bake *bake;
    Arena *scratch;          /* lasts for the item */
    Arena *kept, *temporary; /* this worker's share of the bake's */
    uint64_t rays_traced;
} Tracer;

typedef void BakeItem(void *context, size_t index, Tracer *tracer);

/* A long item asks this between its parts, and returns if so. */
bool bake_is_cancelled(Bake *bake);

/* Runs the items in parallel. False if the step is cancelled, when some may not have run. */
bool bake_each(Bake *bake, size_t count, BakeItem *item, void *context);

/* The same for each of the blocks, whose number is the item's `index`. It reports progress. */
bool bake_each_block(Bake *bake, IndexList blocks, BakeItem *item, void *context);

/* As occluders_any_hits and occluders_first_hits. */
void tracer_any_hits(Tracer *tracer, RaySource source, RayPacket *packets, uint32_t count);
void tracer_first_hits(Tracer *tracer, RaySource source, RayPacket *packets, uint32_t count);
