#include "compilers/radiance/reflected.h"

#include "base/index_table.h"
#include "compilers/radiance/blocks.h"
#include "compilers/radiance/face_light.h"

/* Light above this many times the mean goes to hot spots. */
static const double HOT_RATIO = 5;

/* A hot spot stands for a cube of this side, and is spread over at least half a side of it. */
static const double HOT_SPOT_SIDE = 32;

static double hot_spot_side(const Settings *settings)
{
    return settings->exhaustive ? 1 : HOT_SPOT_SIDE;
}

typedef struct {
    double area, mean, peak; /* of what it gives back */
} FaceSummary;

/* While it is summed, a spot's `power` is light times area. */
typedef struct {
    Packed power;
    float area;
    Packed position, normal; /* of the luxel nearest to its middle, which may not be in the open */
} Heat;

typedef LIST(Heat) HeatList;

typedef struct {
    uint8_t style;
    Packed *broad;
    FaceSummary *faces;
    double limit; /* of the broad part */
    HeatList *of_block;
} Reflecting;

/* How much of the face is nearer to this luxel than to any other. */
static double luxel_area(Arena *scratch, const LuxelGrid *grid, Winding face, size_t index)
{
    size_t at[2] = {index % grid->width, index / grid->width};
    ArenaMark mark = arena_mark(scratch);
    for (int side = 0; side < 4 && face.count; side++) {
        Projection axis = grid->to_grid[side / 2];
        size_t middle = at[side / 2];
        double length = vec3_length(axis.axis), border = (double)middle + (side % 2 ? 0.5 : -0.5);
        if (length == 0)
            continue;
        Plane plane = {vec3_scale(axis.axis, 1 / length), (border - axis.offset) / length};
        Winding parts[2] = {0};
        Side found = winding_split(scratch, face, plane, 1e-3, &parts[0], &parts[1]);
        if (found == SIDE_BOTH)
            face = parts[side % 2];
        else if (found != (side % 2 ? SIDE_BACK : SIDE_FRONT))
            face.count = 0;
    }
    double area = face.count ? winding_area(face) : 0;
    arena_rewind(scratch, mark);
    return area;
}

static void reflect_face(void *context, size_t face, Tracer *tracer)
{
    const Reflecting *work = context;
    const Bake *bake = tracer->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    const Surface *surface = &bake->occluders.surfaces.items[face];
    const Material *material = &bake->level->materials.items[surface->mapping->material];
    Packed *broad = &work->broad[lightmap->first];
    memset(broad, 0, lightmap_size(lightmap) * sizeof *broad);
    work->faces[face] = (FaceSummary){0};
    if (!lightmap->tiles.count || !takes_indirect_light(lightmap->rules)
        || !lightmap->rules->reflects || material->masked
        || bake->occluders.of_surface[face].shadows != SHADOWS_ALL)
        return;

    Vec3 reflectance = settings_reflectance(&bake->settings, material);
    double count = 0, total = 0, peak = 0;
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            Vec3 of_role[ROLE_COUNT];
            seat_light(seat_of(bake, tile, lightmap->first + luxel), work->style, of_role);
            Vec3 given =
                colour_product(vec3_add(of_role[ROLE_STEADY], of_role[ROLE_INDIRECT]), reflectance);
            broad[luxel] = packed(given);
            count++;
            total += colour_brightest(given);
            peak = larger(peak, colour_brightest(given));
        }
    }
    fill_gaps(tracer->scratch, bake, lightmap, NULL, broad);
    work->faces[face] =
        (FaceSummary){winding_area(surface->winding), total / larger(count, 1), peak};
}

/* A spot, and the luxels that have added to it. */
typedef struct {
    Heat heat;
    Vec3 moment; /* their positions, times their weights */
    double weight;
    LIST(Seat) seats;
} Kindling;

typedef struct {
    IndexTable by_cell;
    double side;
    LIST(Kindling) spots;
} Skimming;

static void add_heat(Skimming *skimming, Seat seat, Vec3 excess, double area)
{
    Arena *scratch = skimming->by_cell.arena;
    Vec3 position = lanes_get(&seat.bundle->positions, seat.lane);
    uint64_t key = cell_key(position, skimming->side);
    uint32_t at = (uint32_t)skimming->spots.count;
    if (!index_table_get(&skimming->by_cell, key, &at)) {
        index_table_add(&skimming->by_cell, key, at);
        LIST_PUSH(scratch, &skimming->spots, (Kindling){.weight = 1e-30});
    }
    Kindling *spot = &skimming->spots.items[at];
    spot->heat.power = packed(vec3_along(unpacked(spot->heat.power), excess, area));
    spot->heat.area += (float)area;
    spot->moment = vec3_along(spot->moment, position, area * colour_brightest(excess));
    spot->weight += area * colour_brightest(excess);
    LIST_PUSH(scratch, &spot->seats, seat);
}

static Heat heat_of(const Kindling *spot)
{
    Heat heat = spot->heat;
    Vec3 middle = vec3_scale(spot->moment, 1 / spot->weight);
    double least = 0;
    for (size_t i = 0; i < spot->seats.count; i++) {
        Seat seat = spot->seats.items[i];
        Vec3 position = lanes_get(&seat.bundle->positions, seat.lane);
        if (!i || vec3_distance(position, middle) < least) {
            least = vec3_distance(position, middle);
            heat.position = packed(position);
            heat.normal = packed(lanes_get(&seat.bundle->normals, seat.lane));
        }
    }
    return heat;
}

static void skim_block(void *context, size_t block, Tracer *tracer)
{
    const Reflecting *work = context;
    const Bake *bake = tracer->bake;
    Skimming skimming = {{.arena = tracer->scratch}, hot_spot_side(&bake->settings)};
    Range range = bake->blocks.items[block].tiles;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const Tile *tile = &bake->tiles.items[bake->block_tiles[i]];
        const Lightmap *lightmap = &bake->lightmaps[tile->face];
        const FaceSummary *summary = &work->faces[tile->face];
        EACH_SLOT (slot, summary->peak > work->limit ? tile->placed : 0) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            Vec3 given = unpacked(work->broad[lightmap->first + luxel]);
            if (colour_brightest(given) > work->limit)
                add_heat(&skimming, seat_of(bake, tile, lightmap->first + luxel),
                         vec3_sub(given, colour_limited(given, work->limit)),
                         luxel_area(tracer->scratch, &lightmap->grid,
                                    bake->occluders.surfaces.items[tile->face].winding, luxel));
        }
    }
    HeatList *spots = &work->of_block[block];
    *spots = (HeatList){0};
    LIST_RESERVE(tracer->results, spots, skimming.spots.count);
    for (size_t i = 0; i < skimming.spots.count; i++)
        LIST_PUSH(tracer->results, spots, heat_of(&skimming.spots.items[i]));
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
    double area = larger(heat->area, hot_spot_side(settings) * hot_spot_side(settings) / 2);
    Light spot = light_of_kind(LIGHT_PATCH, vec3_scale(unpacked(heat->power), 1 / area));
    spot.area = area;
    spot.position = unpacked(heat->position);
    spot.aim = unpacked(heat->normal);
    spot.falloff.nearest = settings->bounce_nearest;
    return spot;
}

static LightList skim_hot_spots(Arena *arena, Bake *bake, Reflecting *work)
{
    double total = 0, area = 1;
    for (size_t face = 0; face < bake->level->faces.count; face++) {
        const FaceSummary *summary = &work->faces[face];
        total += summary->mean * summary->area;
        area += summary->mean > 0 || !work->style ? summary->area : 0;
    }
    work->limit = larger(HOT_RATIO * total / area, 0);
    size_t block_count = bake->blocks.count, count = 0;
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

Reflected reflected_light(Arena *arena, Bake *bake, uint8_t style)
{
    size_t face_count = bake->level->faces.count;
    Reflecting work = {style, arena_take(arena, bake->luxel_count + 1, sizeof(Packed)),
                       arena_take(arena, face_count, sizeof(FaceSummary))};
    work.broad[bake->luxel_count] = (Packed){0}; /* so that there is a luxel 0 */
    bake_each(bake, face_count, reflect_face, &work);
    return (Reflected){work.broad, skim_hot_spots(arena, bake, &work)};
}
