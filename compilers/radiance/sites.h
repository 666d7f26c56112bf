/* Sites: the few luxels at which indirect light is gathered, one for each cell of space and way of
 * facing. Every luxel blends the sites that it can see nearby, whatever face they are on, so the
 * result has no seams and does not depend on how faces were cut. */
#pragma once
#include "compilers/radiance/blocks.h"
#include "compilers/radiance/receivers.h"

typedef struct {
    Luxel luxel;
    uint32_t face;
    Packed light; /* the caller's to fill */
} Site;

typedef struct {
    Site *items;
    size_t count;
} SiteList;

typedef struct {
    double spacing;
    Blocks blocks;
    SiteList *of_block;
} Sites;

Sites sites_choose(Arena *arena, Bake *bake, double spacing);

/* Blends the sites' light for each receiver. Returns those that saw no site. */
uint64_t sites_blend(const Sites *sites, const Receivers *receivers, Vec3 light[RAY_BATCH]);
