#include "compilers/radiance/bake/reflected.h"

#include "base/index_table.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/bake/filters.h"
#include "compilers/radiance/bake/layout.h"

/* Light above this many times the mean goes to VPLs. */
static const double CLAMP_RATIO = 5;

/* A VPL stands for a cube of this side, and is spread over at least half a side of it. */
static const double VPL_CELL_SIZE = 32;

static double vpl_cell_size(const Settings *settings)
{
    return settings->exhaustive ? 1 : VPL_CELL_SIZE;
}

typedef struct {
    double area, mean, peak; /* of what it gives back */
} FaceSummary;

/* While it is summed, its `power` is light times area. */
typedef struct {
    Vec3f power;
    float area;
    Vec3f position, normal; /* of the luxel nearest to its middle, which may not be in the open */
} Vpl;

typedef LIST(Vpl) VplList;

typedef struct {
    uint8_t style;
    Vec3f *clamped;
    FaceSummary *faces;
    double limit; /* of the clamped part */
    VplList *of_block;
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
    Vec3f *clamped = &work->clamped[lightmap->first];
    memset(clamped, 0, lightmap_size(lightmap) * sizeof *clamped);
    work->faces[face] = (FaceSummary){0};
    if (!lightmap->tiles.count || !takes_indirect_light(lightmap->rules)
        || !lightmap->rules->reflects || material->masked
        || (bake->lighting.glows && bake->lighting.glows[face].count)
        || bake->occluders.of_surface[face].shadows != SHADOWS_ALL)
        return;

    Vec3 reflectance = settings_reflectance(&bake->settings, material);
    double count = 0, total = 0, peak = 0;
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            Vec3 of_role[ROLE_COUNT];
            BatchLane where = lane_of_luxel(bake, tile, lightmap->first + luxel);
            lane_light(where, work->style, of_role);
            Vec3 given = colour_product(
                light_received(&bake->settings, of_role, where.batch->occlusion[where.lane]),
                reflectance);
            clamped[luxel] = to_vec3f(given);
            count++;
            total += colour_brightest(given);
            peak = larger(peak, colour_brightest(given));
        }
    }
    fill_gaps(tracer->scratch, bake, lightmap, NULL, clamped);
    work->faces[face] =
        (FaceSummary){winding_area(surface->winding), total / larger(count, 1), peak};
}

/* A VPL, and the luxels that have added to it. */
typedef struct {
    Vpl vpl;
    Vec3 moment; /* their positions, times their weights */
    double weight;
    LIST(BatchLane) lanes;
} VplSum;

typedef struct {
    IndexTable by_cell;
    double side;
    LIST(VplSum) vpls;
} VplGrid;

static void add_to_vpl(VplGrid *grid, BatchLane where, Vec3 excess, double area)
{
    Arena *scratch = grid->by_cell.arena;
    Vec3 position = lanes_get(&where.batch->positions, where.lane);
    uint64_t key = cell_key(position, grid->side);
    uint32_t at = (uint32_t)grid->vpls.count;
    if (!index_table_get(&grid->by_cell, key, &at)) {
        index_table_add(&grid->by_cell, key, at);
        LIST_PUSH(scratch, &grid->vpls, (VplSum){.weight = 1e-30});
    }
    VplSum *sum = &grid->vpls.items[at];
    sum->vpl.power = to_vec3f(vec3_along(to_vec3(sum->vpl.power), excess, area));
    sum->vpl.area += (float)area;
    sum->moment = vec3_along(sum->moment, position, area * colour_brightest(excess));
    sum->weight += area * colour_brightest(excess);
    LIST_PUSH(scratch, &sum->lanes, where);
}

static Vpl vpl_of(const VplSum *sum)
{
    Vpl vpl = sum->vpl;
    Vec3 middle = vec3_scale(sum->moment, 1 / sum->weight);
    double least = 0;
    for (size_t i = 0; i < sum->lanes.count; i++) {
        BatchLane where = sum->lanes.items[i];
        Vec3 position = lanes_get(&where.batch->positions, where.lane);
        if (!i || vec3_distance(position, middle) < least) {
            least = vec3_distance(position, middle);
            vpl.position = to_vec3f(position);
            vpl.normal = to_vec3f(lanes_get(&where.batch->normals, where.lane));
        }
    }
    return vpl;
}

static void find_vpls_of_block(void *context, size_t block, Tracer *tracer)
{
    const Reflecting *work = context;
    const Bake *bake = tracer->bake;
    VplGrid grid = {{.arena = tracer->scratch}, vpl_cell_size(&bake->settings)};
    Range range = bake->blocks.items[block].tiles;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const Tile *tile = &bake->tiles.items[bake->block_tiles[i]];
        const Lightmap *lightmap = &bake->lightmaps[tile->face];
        const FaceSummary *summary = &work->faces[tile->face];
        EACH_SLOT (slot, summary->peak > work->limit ? tile->placed : 0) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            Vec3 given = to_vec3(work->clamped[lightmap->first + luxel]);
            if (colour_brightest(given) > work->limit)
                add_to_vpl(&grid, lane_of_luxel(bake, tile, lightmap->first + luxel),
                           vec3_sub(given, colour_limited(given, work->limit)),
                           luxel_area(tracer->scratch, &lightmap->grid,
                                      bake->occluders.surfaces.items[tile->face].winding, luxel));
        }
    }
    VplList *vpls = &work->of_block[block];
    *vpls = (VplList){0};
    LIST_RESERVE(tracer->temporary, vpls, grid.vpls.count);
    for (size_t i = 0; i < grid.vpls.count; i++)
        LIST_PUSH(tracer->temporary, vpls, vpl_of(&grid.vpls.items[i]));
}

static void clamp_face(void *context, size_t face, Tracer *tracer)
{
    const Reflecting *work = context;
    const Lightmap *lightmap = &tracer->bake->lightmaps[face];
    Vec3f *clamped = &work->clamped[lightmap->first];
    for (size_t i = 0; work->faces[face].peak > work->limit && i < lightmap_size(lightmap); i++)
        clamped[i] = to_vec3f(colour_limited(to_vec3(clamped[i]), work->limit));
}

static Light light_of_vpl(const Vpl *vpl, const Settings *settings)
{
    double area = larger(vpl->area, vpl_cell_size(settings) * vpl_cell_size(settings) / 2);
    Light sum = light_of_kind(LIGHT_PATCH, vec3_scale(to_vec3(vpl->power), 1 / area));
    sum.area = area;
    sum.position = to_vec3(vpl->position);
    sum.aim = to_vec3(vpl->normal);
    sum.falloff.nearest = settings->bounce_nearest;
    return sum;
}

static bool split_off_vpls(Arena *arena, Bake *bake, Reflecting *work, Reflected *out)
{
    double total = 0, area = 1;
    for (size_t face = 0; face < bake->level->faces.count; face++) {
        const FaceSummary *summary = &work->faces[face];
        total += summary->mean * summary->area;
        area += summary->mean > 0 || !work->style ? summary->area : 0;
    }
    out->mean = total / area;
    work->limit = larger(CLAMP_RATIO * out->mean, 0);
    size_t block_count = bake->blocks.count, count = 0;
    work->of_block = arena_take(arena, block_count, sizeof *work->of_block);
    if (!bake_each(bake, block_count, find_vpls_of_block, work)
        || !bake_each(bake, bake->level->faces.count, clamp_face, work))
        return false;

    LightList vpls = {0};
    for (size_t block = 0; block < block_count; block++)
        count += work->of_block[block].count;
    LIST_RESERVE(arena, &vpls, count);
    for (size_t block = 0; block < block_count; block++)
        for (size_t i = 0; i < work->of_block[block].count; i++)
            LIST_PUSH(arena, &vpls, light_of_vpl(&work->of_block[block].items[i], &bake->settings));
    out->vpls = vpls;
    return true;
}

bool reflected_light(Arena *arena, Bake *bake, uint8_t style, Reflected *out)
{
    size_t face_count = bake->level->faces.count;
    Reflecting work = {style, arena_take(arena, bake->luxel_count + 1, sizeof(Vec3f)),
                       arena_take(arena, face_count, sizeof(FaceSummary))};
    work.clamped[bake->luxel_count] = (Vec3f){0}; /* so that there is a luxel 0 */
    out->clamped = work.clamped;
    bool ok =
        bake_each(bake, face_count, reflect_face, &work) && split_off_vpls(arena, bake, &work, out);
    worker_arenas_clear(bake->temporary);
    return ok;
}
