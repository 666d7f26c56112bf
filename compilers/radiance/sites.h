/* Sites: the few luxels at which indirect light is gathered, one for each cell of space and way of
 * facing. Every luxel blends the sites that it can see nearby, whatever face they are on, so the
 * result has no seams and does not depend on how faces were cut. */
#pragma once
#include "base/index_table.h"
#include "compilers/radiance/receivers.h"

typedef struct {
    uint32_t luxel, face;
    Packed position, normal; /* its luxel's */
    Packed light;            /* the caller's to fill */
} Site;

typedef struct {
    const Bake *bake;
    LIST(Site) sites;   /* those of a block stand together */
    LIST(Range) blocks; /* of sites, by cubes of space */
    IndexTable block_of_key;
} Sites;

/* Whether the face's luxels take indirect light at all. */
bool takes_indirect_light(const Lightmap *lightmap);

/* Equal for luxels that lie in one cube of that size and face much the same way. */
uint64_t luxel_cell_key(const Luxel *luxel, double size);

Sites sites_choose(Arena *arena, const Bake *bake);

/* Blends the sites' light for each receiver. Returns a bit for each one that saw no site. */
uint64_t sites_blend(const Sites *sites, const Receivers *receivers, Vec3 light[RAY_BATCH]);
