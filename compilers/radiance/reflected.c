#include "compilers/radiance/reflected.h"

#include "compilers/radiance/face_light.h"

/* Light above this many times the mean goes to hot spots. */
static const double HOT_RATIO = 4;

/* A hot spot stands for a cube of this side, and is spread over at least this area. */
static const double HOT_SPOT_SIDE = 64, LEAST_HOT_AREA = 48 * 48;

typedef struct {
    double luxel_area;  /* of one in the middle of the grid */
    double total, peak; /* of what it gives back */
} FaceSummary;

/* While it is summed, a spot's `power` is light times area. */
typedef struct {
    Packed power;
    float area, peak;
    const Luxel *brightest; /* which is sure to be in the open, as the spot's centre is not */
} Heat;

typedef LIST(Heat) HeatList;

typedef struct {
    uint8_t style;
    Packed *broad;
    FaceSummary *faces;
    const Blocks *blocks;
    double limit; /* of the broad part */
    HeatList *of_block;
} Reflecting;

/* Luxels on the grid's border lie on the face's edge, and stand for half as much of it. */
static double luxel_coverage(const LuxelGrid *grid, size_t index)
{
    uint32_t column = (uint32_t)index % grid->width, row = (uint32_t)index / grid->width;
    return (column == 0 || column + 1 == grid->width ? 0.5 : 1)
           * (row == 0 || row + 1 == grid->height ? 0.5 : 1);
}

static void add_received(const Tile *tile, const Lightmap *lightmap, uint8_t style, Packed *sums)
{
    for (const Term *term = tile->terms; term; term = term->next) {
        if (term->style != style || (term->role != ROLE_STEADY && term->role != ROLE_INDIRECT))
            continue;
        EACH_SLOT (slot, tile->placed) {
            Packed *sum = &sums[tile_luxel(tile, lightmap, slot)];
            *sum = packed_sum(*sum, term->light[slot]);
        }
    }
}

static void reflect_face(void *context, size_t face, Tracer *tracer)
{
    const Reflecting *work = context;
    const Bake *bake = tracer->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    const Surface *surface = &bake->occluders.surfaces.items[face];
    const Material *material = &bake->level->materials.items[surface->mapping->material];
    Packed *broad =
        memset(&work->broad[lightmap->first], 0, lightmap_size(lightmap) * sizeof *broad);
    work->faces[face] = (FaceSummary){0};
    if (!takes_indirect_light(lightmap) || !lightmap->rules->reflects || material->masked
        || bake->occluders.of_surface[face].shadows != SHADOWS_ALL)
        return;

    Vec3 reflectance = settings_reflectance(&bake->settings, material);
    double covered = 0, total = 0, peak = 0;
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        add_received(tile, lightmap, work->style, broad);
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            Vec3 given = colour_product(unpacked(broad[luxel]), reflectance);
            broad[luxel] = packed(given);
            double coverage = luxel_coverage(&lightmap->grid, luxel);
            covered += coverage;
            total += coverage * colour_brightest(given);
            peak = larger(peak, colour_brightest(given));
        }
    }
    fill_gaps(tracer->scratch, bake, lightmap, NULL, broad);
    double cell = luxel_grid_area(&lightmap->grid);
    double luxel_area = covered > 0 ? winding_area(surface->winding) / covered : 0;
    luxel_area = cell > 0 ? smaller(luxel_area, cell) : luxel_area;
    work->faces[face] = (FaceSummary){luxel_area, total * luxel_area, peak};
}

typedef struct {
    IndexTable by_cell;
    HeatList spots;
} Skimming;

static void add_heat(Skimming *skimming, const Luxel *luxel, Vec3 excess, double area)
{
    uint64_t key = luxel_cell_key(luxel, HOT_SPOT_SIDE, NULL);
    uint32_t at = (uint32_t)skimming->spots.count;
    if (!index_table_get(&skimming->by_cell, key, &at)) {
        index_table_add(&skimming->by_cell, key, at);
        LIST_PUSH(skimming->by_cell.arena, &skimming->spots, (Heat){.peak = -1});
    }
    Heat *spot = &skimming->spots.items[at];
    spot->power = packed(vec3_along(unpacked(spot->power), excess, area));
    spot->area += (float)area;
    if (colour_brightest(excess) > spot->peak) {
        spot->peak = (float)colour_brightest(excess);
        spot->brightest = luxel;
    }
}

static void skim_block(void *context, size_t block, Tracer *tracer)
{
    const Reflecting *work = context;
    const Bake *bake = tracer->bake;
    Skimming skimming = {{.arena = tracer->scratch}};
    Range range = work->blocks->ranges.items[block];
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const Tile *tile = &bake->tiles.items[work->blocks->members[i].tile];
        const Lightmap *lightmap = &bake->lightmaps[tile->face];
        const FaceSummary *summary = &work->faces[tile->face];
        EACH_SLOT (slot, summary->peak > work->limit ? work->blocks->members[i].slots : 0) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            Vec3 given = unpacked(work->broad[lightmap->first + luxel]);
            if (colour_brightest(given) > work->limit)
                add_heat(&skimming, &bake->luxels[lightmap->first + luxel],
                         vec3_sub(given, colour_limited(given, work->limit)),
                         summary->luxel_area * luxel_coverage(&lightmap->grid, luxel));
        }
    }
    HeatList spots = skimming.spots;
    work->of_block[block] = (HeatList){
        arena_copy(tracer->results, spots.items, spots.count, sizeof(Heat)), spots.count};
}

static void cool_face(void *context, size_t face, Tracer *tracer)
{
    const Reflecting *work = context;
    const Lightmap *lightmap = &tracer->bake->lightmaps[face];
    Packed *broad = &work->broad[lightmap->first];
    for (size_t i = 0; work->faces[face].peak > work->limit && i < lightmap_size(lightmap); i++)
        broad[i] = packed(colour_limited(unpacked(broad[i]), work->limit));
}

static Light light_of_heat(const Heat *heat, const Settings *settings)
{
    double area = larger(heat->area, LEAST_HOT_AREA);
    Light spot = light_of_kind(LIGHT_PATCH, vec3_scale(unpacked(heat->power), 1 / area));
    spot.area = area;
    spot.position = unpacked(heat->brightest->position);
    spot.aim = unpacked(heat->brightest->normal);
    spot.falloff.nearest = settings->bounce_nearest;
    return spot;
}

static LightList skim_hot_spots(Arena *arena, Bake *bake, Reflecting *work)
{
    double total = 0, area = 1;
    for (size_t face = 0; face < bake->level->faces.count; face++) {
        const FaceSummary *summary = &work->faces[face];
        total += summary->total;
        if (summary->total > 0 || !work->style)
            area += summary->luxel_area * (double)lightmap_size(&bake->lightmaps[face]);
    }
    work->limit = larger(HOT_RATIO * total / area, 0);
    size_t block_count = work->blocks->ranges.count, count = 0;
    work->of_block = arena_take(arena, block_count, sizeof *work->of_block);
    bake_each(bake, block_count, skim_block, work);
    bake_each(bake, bake->level->faces.count, cool_face, work);

    LightList spots = {0};
    for (size_t block = 0; block < block_count; block++)
        count += work->of_block[block].count;
    LIST_RESERVE(arena, &spots, count);
    for (size_t block = 0; block < block_count; block++)
        for (size_t i = 0; i < work->of_block[block].count; i++)
            LIST_PUSH(arena, &spots,
                      light_of_heat(&work->of_block[block].items[i], &bake->settings));
    return spots;
}

Reflected reflected_light(Arena *arena, Bake *bake, const Blocks *blocks, uint8_t style)
{
    size_t face_count = bake->level->faces.count;
    Reflecting work = {style, arena_take(arena, bake->luxel_count, sizeof(Packed)),
                       arena_take(arena, face_count, sizeof(FaceSummary)), blocks};
    bake_each(bake, face_count, reflect_face, &work);
    return (Reflected){work.broad, blocks ? skim_hot_spots(arena, bake, &work) : (LightList){0}};
}
