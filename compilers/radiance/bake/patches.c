#include "compilers/radiance/bake/patches.h"

#include "compilers/core/geometry/sort.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/radiance/bake/batches.h"
#include "compilers/radiance/bake/filters.h"
#include "compilers/radiance/bake/gather.h"
#include "compilers/radiance/bake/layout.h"
#include "compilers/radiance/bake/placement.h"
#include "compilers/radiance/bake/smoothing.h"
#include "compilers/radiance/lights/light_tree.h"

#include <assert.h>

static const double PATCH_LUXELS = 4, LEAST_PATCH_UNITS = 32;

/* In widths of a patch: how far it reaches when luxels are blended. */
static const double BLEND_RADIUS = 1.25;

/* Light above this many times the mean is sampled as lamps. */
static const double CLAMP_RATIO = 8;

/* Light that has bounced twice is so even that one ray in this many is enough. */
enum { LATE_STRIDE = 4 };

/* FacePatch 0 stands for all that reflects nothing. */
enum { NO_PATCH = 0 };

typedef struct {
    Winding outline;
    Vec3f position; /* where it takes light */
    float area;     /* 0 if its cell misses the face, or is buried */
    int32_t cluster;
    uint32_t face;

    uint32_t *hits; /* the patches that its rays met, once for each ray */
    uint32_t hit_count;
    float sky_share; /* of its rays */
    Vec3f sky_way;   /* the sum of those rays' directions, over the count of all */
} FacePatch;

/* A face's patches are the cells of a grid along its luxels. */
typedef struct {
    uint32_t first, counts[2];
    double start[2], size[2]; /* in luxels */
    float radius;             /* of blending, in units */
    Vec3f reflectance;
    uint8_t bounce_style; /* into which it reflects, if that is switched; else NO_STYLE */
    Box bounds;
    IndexList across; /* the faces that continue it */
} PatchGrid;

typedef struct {
    uint8_t style;
    Vec3f *light; /* one a patch */
} Solution;

typedef struct {
    Bake *bake;
    Smoothing smoothing;
    PatchGrid *grids; /* one a face */
    FacePatch *patches;
    uint32_t count;
    uint32_t *order;     /* the patches that take light, with neighbours together */
    LIST(Range) packets; /* of `order` */
    Vec3 *directions;
    uint32_t ray_count;
    LIST(Solution) solutions;
    Vec3f *switched; /* what each patch with a `bounce_style` reflects; NULL if none has one */
} Radiosity;

static Vec3 normal_of(const Radiosity *work, const FacePatch *patch)
{
    return work->bake->occluders.surfaces.items[patch->face].plane.normal;
}

static bool reflects(const Bake *bake, size_t face)
{
    const Occluder *occluder = &bake->occluders.of_surface[face];
    return occluder->shadows == SHADOWS_ALL && !occluder->switched_shadow && !occluder->pane
           && bake->lightmaps[face].rules->reflects;
}

static PatchGrid grid_of(const Bake *bake, size_t face, uint32_t first)
{
    const Lightmap *lightmap = &bake->lightmaps[face];
    const Surface *surface = &bake->occluders.surfaces.items[face];
    PatchGrid grid = {first, .bounce_style = NO_STYLE};
    if (!lightmap->tiles.count || !takes_indirect_light(lightmap->rules))
        return grid;
    grid.bounds = winding_bounds(surface->winding);
    for (int axis = 0; axis < 2; axis++) {
        double least = INFINITY, most = -INFINITY, step = vec3_length(lightmap->grid.steps[axis]);
        for (uint32_t i = 0; i < surface->winding.count; i++) {
            double at = projection_at(lightmap->grid.to_grid[axis], surface->winding.points[i]);
            least = smaller(least, at);
            most = larger(most, at);
        }
        double width = larger(PATCH_LUXELS, LEAST_PATCH_UNITS / step);
        grid.counts[axis] = (uint32_t)clamp(ceil((most - least) / width - 0.01), 1,
                                            axis ? lightmap->grid.height : lightmap->grid.width);
        grid.start[axis] = least;
        grid.size[axis] = larger(most - least, 1e-6) / grid.counts[axis];
        grid.radius = largerf(grid.radius, (float)(BLEND_RADIUS * grid.size[axis] * step));
    }
    if (bake->lighting.bounce_styles)
        grid.bounce_style = bake->lighting.bounce_styles[surface->model];
    if (reflects(bake, face) || grid.bounce_style != NO_STYLE)
        grid.reflectance = to_vec3f(settings_reflectance(
            &bake->settings, &bake->level->materials.items[surface->mapping->material]));
    return grid;
}

/* Takes off `rest` what lies below that column or row. */
static Winding take_below(Arena *arena, Winding *rest, Projection axis, double border)
{
    double length = vec3_length(axis.axis);
    Plane plane = {vec3_scale(axis.axis, 1 / length), (border - axis.offset) / length};
    Winding below = {0};
    if (rest->count)
        winding_split(arena, *rest, plane, 1e-3, rest, &below);
    return below;
}

/* At its centre or, if something stands on that, toward the first corner that is in the open. */
static void place_patch(Tracer *tracer, FacePatch *patch, Winding outline)
{
    /* Walls lie on round numbers, and so would centres. */
    static const Vec3 OFF_GRID = {{0.0213, 0.0137, 0.0079}};
    const Bake *bake = tracer->bake;
    const Surface *surface = &bake->occluders.surfaces.items[patch->face];
    Vec3 centre = winding_centre(outline);
    for (uint32_t i = 0; i <= outline.count; i++) {
        Vec3 point = i ? vec3_mix(centre, outline.points[i - 1], 0.8) : centre;
        point = vec3_along(vec3_add(point, OFF_GRID), surface->plane.normal, bake->settings.lift);
        uint32_t leaf;
        if (occluders_bury(&bake->occluders, tracer->scratch, surface->model, &point, 1, &leaf))
            continue;
        patch->outline = winding_copy(tracer->temporary, outline);
        patch->position = to_vec3f(point);
        patch->area = (float)winding_area(outline);
        patch->cluster = light_pvs_cluster(&bake->pvs, leaf);
        return;
    }
}

static void cut_face(void *context, size_t face, Tracer *tracer)
{
    const Radiosity *work = context;
    PatchGrid *grid = &work->grids[face];
    const Projection *axes = tracer->bake->lightmaps[face].grid.to_grid;
    Winding rest = tracer->bake->occluders.surfaces.items[face].winding;
    for (uint32_t i = 0; grid->counts[0] && i < rest.count; i++) {
        int32_t across = smoothing_face_across(&work->smoothing, (uint32_t)face, i);
        if (across != NO_FACE && placement_is_open_across(tracer->bake, face, i))
            LIST_PUSH(tracer->temporary, &grid->across, (uint32_t)across);
    }
    FacePatch *patch = &work->patches[grid->first];
    for (uint32_t row = 1; row <= grid->counts[1]; row++) {
        Winding strip =
            take_below(tracer->scratch, &rest, axes[1], grid->start[1] + row * grid->size[1]);
        for (uint32_t column = 1; column <= grid->counts[0]; column++, patch++) {
            Winding cell = take_below(tracer->scratch, &strip, axes[0],
                                      grid->start[0] + column * grid->size[0]);
            patch->face = (uint32_t)face;
            if (cell.count >= 3)
                place_patch(tracer, patch, cell);
        }
    }
}

/* Patches of one packet face much the same way and lie close together, so that their rays make a
 * narrow shaft. The key is the way, and then the place along a Morton curve. */
static uint64_t sort_key(Vec3 normal, Vec3 position, Box bounds)
{
    enum { BITS = 8 };
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++)
        key = key * 5 + (uint64_t)lround(2 * normal.at[axis] + 2);
    Vec3 size = box_size(bounds);
    Vec3 cell = vec3_scale(vec3_sub(position, bounds.mins),
                           ((1 << BITS) - 1) / (1 + size.at[vec3_major_axis(size)]));
    for (int bit = BITS; bit--;)
        for (int axis = 0; axis < 3; axis++)
            key = key << 1 | ((uint64_t)cell.at[axis] >> bit & 1);
    return key;
}

static void form_packets(Arena *arena, Radiosity *work)
{
    static const double WIDEST = 768, LEAST_COSINE = 0.85;
    Box bounds = box_empty();
    for (uint32_t i = 0; i < work->count; i++)
        if (work->patches[i].area > 0)
            bounds = box_with_point(bounds, to_vec3(work->patches[i].position));
    uint64_t *keys = arena_take(arena, work->count, sizeof *keys);
    uint32_t count = 0;
    for (const FacePatch *patch = work->patches; patch < work->patches + work->count; patch++)
        if (patch->area > 0)
            keys[count++] = sort_key(normal_of(work, patch), to_vec3(patch->position), bounds) << 32
                            | (uint32_t)(patch - work->patches);
    sort_keys(arena, keys, count);
    work->order = arena_take(arena, count, sizeof *work->order);
    const FacePatch *first = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const FacePatch *patch = &work->patches[work->order[i] = (uint32_t)keys[i]];
        if (!first || work->packets.items[work->packets.count - 1].count == PACKET_LANES
            || vec3_distance(to_vec3(first->position), to_vec3(patch->position)) > WIDEST
            || vec3_dot(normal_of(work, first), normal_of(work, patch)) < LEAST_COSINE) {
            first = patch;
            LIST_PUSH(arena, &work->packets, (Range){i});
        }
        work->packets.items[work->packets.count - 1].count++;
    }
}

static LuxelBatch batch_of_packet(const Radiosity *work, Range packet)
{
    Luxel luxels[PACKET_LANES];
    for (uint32_t lane = 0; lane < packet.count; lane++) {
        const FacePatch *patch = &work->patches[work->order[packet.first + lane]];
        luxels[lane] = (Luxel){patch->position, to_vec3f(normal_of(work, patch)), patch->cluster};
    }
    return batch_of(luxels, packet.count);
}

static uint32_t patch_at(const Radiosity *work, int32_t polygon, Vec3 point, Vec3 way)
{
    const Bake *bake = work->bake;
    if ((size_t)polygon >= bake->level->faces.count || !work->grids[polygon].counts[0]
        || vec3_dot(bake->occluders.surfaces.items[polygon].plane.normal, way) >= 0)
        return NO_PATCH;
    const PatchGrid *grid = &work->grids[polygon];
    uint32_t cell[2];
    for (int axis = 0; axis < 2; axis++) {
        double at = projection_at(bake->lightmaps[polygon].grid.to_grid[axis], point);
        cell[axis] =
            (uint32_t)clamp((at - grid->start[axis]) / grid->size[axis], 0, grid->counts[axis] - 1);
    }
    return grid->first + cell[1] * grid->counts[0] + cell[0];
}

static void note_hit(const Radiosity *work, FacePatch *patch, const RayPacket *rays, uint64_t lane)
{
    Vec3 delta = lanes_get(&rays->delta, lane);
    if (occluders_hit_sky(&work->bake->occluders, rays, lane)) {
        patch->sky_share += 1 / (float)work->ray_count;
        patch->sky_way =
            to_vec3f(vec3_along(to_vec3(patch->sky_way), delta, 1 / RAY_ENDLESS / work->ray_count));
    } else if (rays->stopped >> lane & 1) {
        Vec3 point = vec3_along(to_vec3(patch->position), delta, rays->fraction[lane]);
        uint32_t hit = patch_at(work, rays->polygon[lane], point, delta);
        if (hit != NO_PATCH)
            patch->hits[patch->hit_count++] = hit;
    }
}

static void trace_packet(void *context, size_t index, Tracer *tracer)
{
    const Radiosity *work = context;
    Range packet = work->packets.items[index];
    LuxelBatch batch = batch_of_packet(work, packet);
    Region region = {0};
    region_add_batch(&region, &batch);
    if (!work->bake->settings.bounces && !region_may_see_sky(&region, &work->bake->pvs))
        return;
    /* Each lane's frame is the first one's, tilted to its own normal. */
    Frame lead = frame_turned(frame_around(lanes_get(&batch.normals, 0)), 0.03);
    Vec3Lanes xs, ys;
    EACH_LANE (lane) {
        Vec3 normal = lanes_get(&batch.normals, lane), x = vec3_unit(vec3_cross(lead.y, normal));
        lanes_set(&xs, lane, x);
        lanes_set(&ys, lane, vec3_cross(normal, x));
    }
    const uint32_t *members = &work->order[packet.first];
    EACH_SLOT (lane, batch.lanes)
        work->patches[members[lane]].hits =
            arena_take(tracer->temporary, work->ray_count, sizeof(uint32_t));
    RayPacket rays = {.start = batch.positions, .lanes = batch.lanes};
    for (uint32_t i = 0; i < work->ray_count; i++) {
        Vec3f way = to_vec3f(vec3_scale(work->directions[i], RAY_ENDLESS));
        EACH_LANE (k) {
            rays.delta.x[k] = xs.x[k] * way.x + ys.x[k] * way.y + batch.normals.x[k] * way.z;
            rays.delta.y[k] = xs.y[k] * way.x + ys.y[k] * way.y + batch.normals.y[k] * way.z;
            rays.delta.z[k] = xs.z[k] * way.x + ys.z[k] * way.y + batch.normals.z[k] * way.z;
        }
        tracer_first_hits(tracer, FROM_WORLD, &rays, 1);
        EACH_SLOT (lane, batch.lanes)
            note_hit(work, &work->patches[members[lane]], &rays, lane);
    }
}

static bool prepare(Arena *arena, Radiosity *work)
{
    Bake *bake = work->bake;
    size_t faces = bake->level->faces.count;
    work->smoothing = smoothing_of(arena, bake);
    work->grids = arena_take(arena, faces, sizeof *work->grids);
    work->count = NO_PATCH + 1;
    for (size_t face = 0; face < faces; face++) {
        work->grids[face] = grid_of(bake, face, work->count);
        work->count += work->grids[face].counts[0] * work->grids[face].counts[1];
    }
    work->patches = NEW(arena, FacePatch, work->count);
    work->switched = bake->lighting.bounce_styles ? NEW(arena, Vec3f, work->count) : NULL;
    work->ray_count = bake->settings.patch_rays;
    work->directions = arena_take(arena, work->ray_count, sizeof(Vec3));
    for (uint32_t i = 0; i < work->ray_count; i++)
        work->directions[i] = spread_by_cosine(i, work->ray_count);
    if (!bake_each(bake, faces, cut_face, work))
        return false;
    form_packets(arena, work);
    return bake_each(bake, work->packets.count, trace_packet, work);
}

/* One bounce of one style. Its arrays have an item for each patch. */
typedef struct {
    const Radiosity *work;
    uint8_t style;
    Vec3f *total;        /* of the sky and the bounces so far */
    Vec3f *given, *next; /* what the patches reflect into this bounce, and out of it */
    uint32_t number;     /* from 0 */
    bool is_switched;    /* it starts from what the patches with this `bounce_style` reflect */
    Indirect lamps;      /* the excess of bright patches, in bounce 0 */
} Bounce;

static Vec3 sky_light(const Lighting *lighting, uint8_t style, const FacePatch *patch)
{
    Vec3 light = {0};
    for (size_t i = 0; i < lighting->skies.count && patch->sky_share > 0; i++) {
        const Sky *sky = &lighting->skies.items[i];
        double away = (patch->sky_share + vec3_dot(to_vec3(patch->sky_way), sky->aim)) / 2;
        if (sky->style == style)
            light = vec3_along(vec3_along(light, sky->near_sun, patch->sky_share - away),
                               sky->far_from_sun, away);
    }
    return light;
}

typedef struct {
    Vec3 light;
    double weight;
} Mean;

/* A luxel stands for the square round it, and counts in each cell by their overlap. */
static void add_luxel(const PatchGrid *grid, const double at[2], Vec3 light, Mean *cells)
{
    uint32_t first[2];
    double shares[2][2];
    for (int axis = 0; axis < 2; axis++) {
        double count = grid->counts[axis];
        double from = clamp((at[axis] - 0.5 - grid->start[axis]) / grid->size[axis], 0, count);
        double to = clamp((at[axis] + 0.5 - grid->start[axis]) / grid->size[axis], 0, count);
        first[axis] = (uint32_t)from;
        shares[axis][0] = smaller(to, first[axis] + 1) - from;
        shares[axis][1] = to - (first[axis] + 1);
    }
    for (uint32_t y = 0; y < 2 && shares[1][y] > 0; y++) {
        for (uint32_t x = 0; x < 2 && shares[0][x] > 0; x++) {
            Mean *cell = &cells[(first[1] + y) * grid->counts[0] + first[0] + x];
            cell->light = vec3_along(cell->light, light, shares[0][x] * shares[1][y]);
            cell->weight += shares[0][x] * shares[1][y];
        }
    }
}

static void add_tile(const Bounce *bounce, const Tile *tile, const Vec3f *direct, Mean *cells)
{
    const Bake *bake = bounce->work->bake;
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    /* The ambient light does not bounce. */
    Vec3 ambient = bounce->style ? (Vec3){0} : bake->lighting.ambient;
    EACH_SLOT (slot, tile->placed) {
        uint64_t column = tile->column + slot % tile->width, row = tile->row + slot / tile->width;
        add_luxel(&bounce->work->grids[tile->face], (double[]){(double)column, (double)row},
                  vec3_sub(to_vec3(direct[tile_luxel(tile, lightmap, slot)]), ambient), cells);
    }
}

static bool has_style(const Bake *bake, const Lightmap *lightmap, uint8_t style)
{
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const LuxelBlock *block =
            &bake->blocks.items[bake->tiles.items[lightmap->tiles.first + i].block];
        for (uint32_t k = 0; k < block->batch_count; k++)
            for (const LightSum *sum = block->batches[k].light_sums; sum; sum = sum->next)
                if (sum->style == style && sum->role == ROLE_DIRECT)
                    return true;
    }
    return false;
}

/* What the patch reflects into this solution. If its bounce is switched, that is nothing, and what
 * it gets of style 0 or of its own style is kept for later. */
static Vec3f reflect(const Bounce *bounce, uint32_t patch, Vec3 light)
{
    const Radiosity *work = bounce->work;
    const PatchGrid *grid = &work->grids[work->patches[patch].face];
    Vec3f given =
        vec3f_max(to_vec3f(colour_product(light, to_vec3(grid->reflectance))), (Vec3f){0});
    if (grid->bounce_style == NO_STYLE)
        return given;
    if (!bounce->is_switched && (!bounce->style || bounce->style == grid->bounce_style))
        work->switched[patch] = vec3f_add(work->switched[patch], given);
    return (Vec3f){0};
}

static void reflect_direct_light(void *context, size_t face, Tracer *tracer)
{
    const Bounce *bounce = context;
    const Bake *bake = tracer->bake;
    const PatchGrid *grid = &bounce->work->grids[face];
    const Lightmap *lightmap = &bake->lightmaps[face];
    size_t count = (size_t)grid->counts[0] * grid->counts[1];
    Mean *cells = NEW(tracer->scratch, Mean, count);
    if (colour_brightest(to_vec3(grid->reflectance)) > 0
        && has_style(bake, lightmap, bounce->style)) {
        const Vec3f *direct = averaged_light(tracer->scratch, bake, lightmap, bounce->style);
        assert(direct);
        for (uint32_t i = 0; i < lightmap->tiles.count; i++)
            add_tile(bounce, &bake->tiles.items[lightmap->tiles.first + i], direct, cells);
    }
    for (size_t i = 0; i < count; i++) {
        Vec3 sky =
            sky_light(&bake->lighting, bounce->style, &bounce->work->patches[grid->first + i]);
        Vec3 light = vec3_along(sky, cells[i].light, 1 / larger(cells[i].weight, 1e-12));
        bounce->total[grid->first + i] = to_vec3f(sky);
        bounce->given[grid->first + i] = reflect(
            bounce, grid->first + (uint32_t)i, vec3_scale(light, 1 / bake->settings.direct_scale));
    }
}

static void split_off_lamps(Arena *arena, Bounce *bounce)
{
    const Radiosity *work = bounce->work;
    const Bake *bake = work->bake;
    double flux = 0, area = 1;
    for (uint32_t i = 0; i < work->count; i++) {
        double given = colour_brightest(to_vec3(bounce->given[i]));
        flux += given * work->patches[i].area;
        area += given > 0 || !bounce->style ? work->patches[i].area : 0;
    }
    /* Rays pass through a model that casts no shadow, and so would find none of its light. */
    double most = bounce->is_switched ? 0 : CLAMP_RATIO * flux / area;
    LightList *lamps = &bounce->lamps.reflected.vpls;
    for (uint32_t i = 0; i < work->count; i++) {
        const FacePatch *patch = &work->patches[i];
        Vec3 given = to_vec3(bounce->given[i]);
        if (patch->area == 0 || colour_brightest(given) <= most)
            continue;
        Vec3 kept = colour_limited(given, most / 2);
        Light lamp = light_of_kind(LIGHT_PATCH, vec3_sub(given, kept));
        lamp.outline = patch->outline;
        lamp.area = patch->area;
        lamp.position = to_vec3(patch->position);
        lamp.aim = normal_of(work, patch);
        LIST_PUSH(arena, lamps, lamp);
        bounce->given[i] = to_vec3f(kept);
    }
    if (!bake->settings.exhaustive)
        light_tree_add(arena, lamps);
    bounce->lamps.vpls =
        light_index_of(arena, bake->job->pool, &bake->pvs, *lamps, bake->settings.unseen_light);
}

static Vec3Lanes light_of_lamps(const Bounce *bounce, Range packet, Tracer *tracer)
{
    LuxelBatch batch = batch_of_packet(bounce->work, packet);
    Receivers receivers;
    receivers_start(&receivers, tracer, &batch, 0, FACING_FRONT);
    return gather_vpls(&bounce->lamps, &receivers,
                       gather_candidates(&bounce->lamps, tracer, &receivers.region));
}

static void bounce_packet(void *context, size_t index, Tracer *tracer)
{
    const Bounce *bounce = context;
    const Radiosity *work = bounce->work;
    Range packet = work->packets.items[index];
    Vec3Lanes of_lamps = bounce->number ? (Vec3Lanes){0} : light_of_lamps(bounce, packet, tracer);
    uint32_t stride = bounce->number < 2 ? 1 : LATE_STRIDE;
    for (uint32_t lane = 0; lane < packet.count; lane++) {
        uint32_t own = work->order[packet.first + lane];
        const FacePatch *patch = &work->patches[own];
        Vec3f sum = {0};
        for (uint32_t i = (bounce->number + own) % stride; i < patch->hit_count; i += stride)
            sum = vec3f_add(sum, bounce->given[patch->hits[i]]);
        Vec3 light =
            vec3_along(lanes_get(&of_lamps, lane), to_vec3(sum), (double)stride / work->ray_count);
        bounce->total[own] = vec3f_add(bounce->total[own], to_vec3f(light));
        if (bounce->number + 1 < work->bake->settings.bounces)
            bounce->next[own] = reflect(bounce, own, light);
    }
}

static bool shows(const Radiosity *work, const Vec3f *light)
{
    for (uint32_t i = 0; i < work->count; i++)
        if (colour_brightest(to_vec3(light[i])) > work->bake->settings.unseen_light)
            return true;
    return false;
}

static bool solve_style(Arena *arena, Radiosity *work, uint8_t style, bool is_switched)
{
    Bake *bake = work->bake;
    Arena scratch = arena_like(arena);
    Bounce bounce = {work,
                     style,
                     NEW(arena, Vec3f, work->count),
                     NEW(&scratch, Vec3f, work->count),
                     NEW(&scratch, Vec3f, work->count),
                     .is_switched = is_switched};
    for (uint32_t i = NO_PATCH + 1; is_switched && i < work->count; i++)
        if (work->grids[work->patches[i].face].bounce_style == style)
            bounce.given[i] = work->switched[i];
    bool ok =
        is_switched || bake_each(bake, bake->level->faces.count, reflect_direct_light, &bounce);
    for (; ok && bounce.number < bake->settings.bounces && shows(work, bounce.given);
         bounce.number++) {
        if (!bounce.number)
            split_off_lamps(&scratch, &bounce);
        ok = bake_each(bake, work->packets.count, bounce_packet, &bounce);
        Vec3f *spent = bounce.given;
        bounce.given = bounce.next;
        bounce.next = memset(spent, 0, work->count * sizeof *spent);
    }
    LIST_PUSH(arena, &work->solutions, (Solution){style, bounce.total});
    arena_destroy(&scratch);
    return ok;
}

/* A patch as the luxels near it see it. */
typedef struct {
    Vec3f position;
    float per_radius_squared;
    uint32_t patch;
} Near;

typedef LIST(Near) NearList;

static bool is_listed(IndexList list, uint32_t item)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == item)
            return true;
    return false;
}

/* The walk goes from face to face along the surface, so it never passes a wall. */
static NearList patches_near(Arena *scratch, const Radiosity *work, uint32_t face, Box box)
{
    enum { MOST_FACES = 128 };
    NearList near = {0};
    IndexList faces = {0};
    LIST_PUSH(scratch, &faces, face);
    for (size_t i = 0; i < faces.count; i++) {
        const PatchGrid *grid = &work->grids[faces.items[i]];
        Box reach = box_grown(box, grid->radius);
        float per_square = 1 / (grid->radius * grid->radius);
        for (uint32_t k = grid->first; k < grid->first + grid->counts[0] * grid->counts[1]; k++) {
            const FacePatch *patch = &work->patches[k];
            if (patch->area > 0 && box_holds(reach, to_vec3(patch->position)))
                LIST_PUSH(scratch, &near, (Near){patch->position, per_square, k});
        }
        for (size_t k = 0; k < grid->across.count && faces.count < MOST_FACES; k++) {
            uint32_t other = grid->across.items[k];
            if (box_overlaps(reach, work->grids[other].bounds) && !is_listed(faces, other))
                LIST_PUSH(scratch, &faces, other);
        }
    }
    return near;
}

typedef struct {
    uint32_t patch;
    float weight;
} Share;

/* Shepard's interpolation, with weights that end at each patch's radius. Beside a patch the light
 * is that patch's, however small it is among large ones. Returns how many. A luxel that no patch
 * reaches takes the nearest. */
static size_t shares_at(NearList near, Vec3f point, Share *shares)
{
    static const float NEAREST = 4; /* keeps a weight finite */
    size_t count = 0;
    float total = 0, least = INFINITY;
    uint32_t nearest = NO_PATCH;
    for (const Near *item = near.items; item < near.items + near.count; item++) {
        Vec3f gap = {item->position.x - point.x, item->position.y - point.y,
                     item->position.z - point.z};
        float square = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z,
              far = square * item->per_radius_squared;
        nearest = far < least ? item->patch : nearest;
        least = smallerf(least, far);
        shares[count] = (Share){item->patch, (1 - far) * (1 - far) / (square + NEAREST * NEAREST)};
        total += far < 1 ? shares[count].weight : 0;
        count += far < 1;
    }
    if (!(total > 0)) {
        shares[0] = (Share){nearest, 1};
        return 1;
    }
    for (size_t i = 0; i < count; i++)
        shares[i].weight /= total;
    return count;
}

static void light_lane(const Radiosity *work, Tracer *tracer, LuxelBatch *batch, uint32_t lane,
                       NearList near, Share *shares)
{
    size_t count = shares_at(near, to_vec3f(lanes_get(&batch->positions, lane)), shares);
    for (size_t i = 0; i < work->solutions.count; i++) {
        const Solution *solution = &work->solutions.items[i];
        Vec3 light = {0};
        for (size_t k = 0; k < count; k++)
            light = vec3_along(light, to_vec3(solution->light[shares[k].patch]), shares[k].weight);
        if (colour_brightest(light) <= (solution->style ? work->bake->settings.unseen_light : 0))
            continue;
        LightSum *sum = batch_light_sum(tracer->kept, batch, solution->style, ROLE_INDIRECT);
        lanes_set(&sum->light, lane, vec3_add(lanes_get(&sum->light, lane), light));
        sum->lanes |= 1U << lane;
    }
}

static void light_tile(const Radiosity *work, Tracer *tracer, const Tile *tile)
{
    const Bake *bake = work->bake;
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    LuxelBatch *batches = bake->blocks.items[tile->block].batches;
    uint32_t lanes[MOST_SLOTS], count = 0;
    Box box = box_empty();
    EACH_SLOT (slot, tile->placed) {
        uint32_t entry = bake->luxel_lanes[lightmap->first + tile_luxel(tile, lightmap, slot)];
        if (!(entry & OWNS_LANE))
            continue;
        uint32_t lane = lanes[count++] = entry % OWNS_LANE;
        box = box_with_point(
            box, lanes_get(&batches[lane / PACKET_LANES].positions, lane % PACKET_LANES));
    }
    NearList near = count ? patches_near(tracer->scratch, work, tile->face, box) : (NearList){0};
    Share *shares = arena_take(tracer->scratch, near.count + 1, sizeof *shares);
    for (uint32_t i = 0; near.count && i < count; i++)
        light_lane(work, tracer, &batches[lanes[i] / PACKET_LANES], lanes[i] % PACKET_LANES, near,
                   shares);
}

static void light_block(void *context, size_t index, Tracer *tracer)
{
    const Radiosity *work = context;
    const Bake *bake = work->bake;
    const LuxelBlock *block = &bake->blocks.items[index];
    for (uint32_t i = 0; i < block->batch_count; i++)
        batch_drop_light(&block->batches[i], 1U << ROLE_INDIRECT);
    for (uint32_t i = 0; work->solutions.count && i < block->tiles.count; i++)
        light_tile(work, tracer, &bake->tiles.items[bake->block_tiles[block->tiles.first + i]]);
}

static bool solve(Arena *arena, Radiosity *work)
{
    const Bake *bake = work->bake;
    if (bake->lighting.is_dark || (!bake->settings.bounces && !bake->lighting.skies.count))
        return true;
    bool has_style[NO_STYLE];
    memcpy(has_style, bake->lighting.has_style, sizeof has_style);
    for (size_t i = 0; i < bake->lighting.skies.count; i++)
        has_style[bake->lighting.skies.items[i].style] = true;
    for (size_t i = 0; i < bake->occluders.switched_shadows.count; i++)
        has_style[bake->occluders.switched_shadows.items[i].style] = true;
    bool ok = prepare(arena, work);
    for (unsigned style = 0; ok && style < NO_STYLE; style++)
        ok = !has_style[style] || solve_style(arena, work, (uint8_t)style, false);
    for (int style = 0; ok && work->switched && style < NO_STYLE; style++)
        ok = !memchr(bake->lighting.bounce_styles, style, bake->level->models.count)
             || solve_style(arena, work, (uint8_t)style, true);
    return ok;
}

bool patches_run(Bake *bake, const Selection *selection)
{
    Arena arena = arena_like(bake->job->arena);
    Radiosity work = {bake};
    bool ok = solve(&arena, &work) && bake_each_block(bake, selection->blocks, light_block, &work);
    worker_arenas_clear(bake->temporary);
    arena_destroy(&arena);
    return ok;
}
