/* The state that the steps of one bake share. Each step is a parallel loop whose items write only
 * their own luxels, and read only what earlier steps wrote. */
#pragma once
#include "compilers/formats/lightmap.h"
#include "compilers/model/visibility.h"
#include "compilers/radiance/lighting.h"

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

static inline Packed packed_larger(Packed a, Packed b)
{
    return (Packed){fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)};
}

/* Where a luxel takes its light: in the open, just off its face. */
typedef struct {
    Packed position, normal;
    int32_t cluster;
    bool placed; /* if not, it is buried or far off its face, and copies its neighbours */
} Luxel;

/* A luxel shows max(steady + indirect, floor) + late. */
typedef struct {
    Packed steady, indirect;
    float occlusion; /* from 0 in the open to 1 */
} LuxelLight;

/* The terms that most levels outside Quake do without. */
typedef struct {
    Packed floor, late;
} LuxelExtra;

typedef struct {
    LuxelGrid grid; /* of no size if the face is not lit */
    size_t first;   /* its first luxel */
    bool has_grid;  /* false if its axes are degenerate */
    const FaceRules *rules;
} Lightmap;

/* A block of one face's luxels, small enough for one batch of rays. */
enum { TILE_SIDE = 8 };
typedef struct {
    uint32_t face;
    uint32_t column, row, width, height;
} Tile;

typedef struct {
    Job *job;
    const Level *level;
    Visibility visibility;
    Settings settings;
    Occluders occluders;
    Lighting lighting;
    bool *cluster_sees_sky;

    Lightmap *lightmaps; /* one a face */
    LIST(Tile) tiles;
    size_t luxel_count;
    Luxel *luxels;
    LuxelLight *light;
    LuxelExtra *extra; /* NULL if all would be 0 */

    uint64_t steps_done, step_count; /* for progress */
} Bake;

static inline size_t lightmap_size(const Lightmap *lightmap)
{
    return (size_t)lightmap->grid.width * lightmap->grid.height;
}

/* Runs the items as the bake's next step. */
void bake_step(Bake *bake, size_t count, WorkItem *item, void *context);

/* Gives each luxel of the face that is not placed the mean of its nearest placed ones. `colours`
 * has one for each of the face's luxels. With a `deep` colour, those that no placed luxel is
 * filtered with fade to it. */
void bake_fill_gaps(Arena *scratch, const Bake *bake, const Lightmap *lightmap, const Vec3 *deep,
                    Packed *colours);

/* The luxel on the front of a lit face that a ray along `direction` hit; false for any other hit.
 */
bool bake_luxel_hit(const Bake *bake, RayHit hit, Vec3 origin, Vec3 direction, size_t *luxel);
