#include "compilers/radiance/reflected.h"

#include "compilers/radiance/sites.h"

/* Light above this many times the mean goes to hot spots. */
static const double HOT_RATIO = 4;

/* A hot spot stands for a cube of this side, and is spread over at least this area. */
static const double HOT_SPOT_SIDE = 64, LEAST_HOT_AREA = 48 * 48;

typedef struct {
    double luxel_area;  /* of one in the middle of the grid */
    double total, peak; /* of what it gives back */
} FaceSummary;

typedef struct {
    const Bake *bake;
    Packed *broad;
    FaceSummary *faces;
} Reflecting;

static double brightest(Vec3 colour)
{
    return larger(larger(colour.x, colour.y), colour.z);
}

/* Luxels on the grid's border lie on the face's edge, and stand for half as much of it. */
static double luxel_coverage(const LuxelGrid *grid, size_t index)
{
    uint32_t column = (uint32_t)index % grid->width, row = (uint32_t)index / grid->width;
    return (column == 0 || column + 1 == grid->width ? 0.5 : 1)
           * (row == 0 || row + 1 == grid->height ? 0.5 : 1);
}

static void reflect_face(void *context, size_t face, Worker *worker)
{
    const Reflecting *work = context;
    const Bake *bake = work->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    const Surface *surface = &bake->occluders.surfaces.items[face];
    const Material *material = &bake->level->materials.items[surface->mapping->material];
    size_t count = lightmap_size(lightmap);
    Packed *broad = memset(&work->broad[lightmap->first], 0, count * sizeof *broad);
    if (!takes_indirect_light(lightmap) || !lightmap->rules->reflects || material->masked
        || bake->occluders.of_surface[face].shadows != SHADOWS_ALL)
        return;

    Vec3 reflectance = settings_reflectance(&bake->settings, material);
    double covered = 0, total = 0, peak = 0;
    for (size_t i = 0; i < count; i++) {
        const LuxelLight *light = &bake->light[lightmap->first + i];
        Vec3 given = colour_product(vec3_add(unpacked(light->steady), unpacked(light->indirect)),
                                    reflectance);
        broad[i] = packed(given);
        double coverage =
            bake->luxels[lightmap->first + i].placed ? luxel_coverage(&lightmap->grid, i) : 0;
        covered += coverage;
        total += coverage * brightest(given);
        peak = larger(peak, brightest(given));
    }
    bake_fill_gaps(worker->scratch, bake, lightmap, NULL, broad);
    double cell = vec3_length(vec3_cross(lightmap->grid.steps[0], lightmap->grid.steps[1]));
    double luxel_area = covered > 0 ? winding_area(surface->winding) / covered : 0;
    luxel_area = cell > 0 ? smaller(luxel_area, cell) : luxel_area;
    work->faces[face] = (FaceSummary){luxel_area, total * luxel_area, peak};
}

/* While they are summed, a spot's `strength` is its whole power. */
typedef struct {
    Arena *arena;
    IndexTable by_cell;
    LightList spots;
    LIST(double) peaks;
} HotSpots;

static void add_heat(HotSpots *hot, const Luxel *luxel, Vec3 excess, double area)
{
    uint64_t key = luxel_cell_key(luxel, HOT_SPOT_SIDE);
    uint32_t at = (uint32_t)hot->spots.count;
    if (!index_table_get(&hot->by_cell, key, &at)) {
        index_table_add(&hot->by_cell, key, at);
        LIST_PUSH(hot->arena, &hot->spots, light_of_kind(LIGHT_PATCH, (Vec3){0}));
        LIST_PUSH(hot->arena, &hot->peaks, -1);
    }
    Light *spot = &hot->spots.items[at];
    spot->strength = vec3_along(spot->strength, excess, area);
    spot->area += area;
    /* Its brightest luxel is sure to be in the open, which its centre is not. */
    if (brightest(excess) > hot->peaks.items[at]) {
        hot->peaks.items[at] = brightest(excess);
        spot->position = unpacked(luxel->position);
        spot->aim = unpacked(luxel->normal);
    }
}

static void skim_face(const Reflecting *work, size_t face, double limit, HotSpots *hot)
{
    const Lightmap *lightmap = &work->bake->lightmaps[face];
    for (size_t i = 0; i < lightmap_size(lightmap); i++) {
        Packed *broad = &work->broad[lightmap->first + i];
        const Luxel *luxel = &work->bake->luxels[lightmap->first + i];
        Vec3 given = unpacked(*broad);
        if (brightest(given) <= limit)
            continue;
        *broad = packed(vec3_scale(given, limit / brightest(given)));
        if (luxel->placed)
            add_heat(hot, luxel, vec3_sub(given, unpacked(*broad)),
                     work->faces[face].luxel_area * luxel_coverage(&lightmap->grid, i));
    }
}

Reflected reflected_light(Arena *arena, const Bake *bake)
{
    size_t face_count = bake->level->faces.count;
    Reflecting work = {bake, arena_take(arena, bake->luxel_count, sizeof(Packed)),
                       NEW(arena, FaceSummary, face_count)};
    parallel_for(bake->job->pool, face_count, reflect_face, &work);

    double total = 0, area = 1;
    for (size_t face = 0; face < face_count; face++) {
        total += work.faces[face].total;
        area += work.faces[face].luxel_area * (double)lightmap_size(&bake->lightmaps[face]);
    }
    double limit = larger(HOT_RATIO * total / area, 0);
    HotSpots hot = {arena, {.arena = arena}};
    for (size_t face = 0; face < face_count; face++)
        if (work.faces[face].peak > limit)
            skim_face(&work, face, limit, &hot);

    for (size_t i = 0; i < hot.spots.count; i++) {
        Light *spot = &hot.spots.items[i];
        spot->area = larger(spot->area, LEAST_HOT_AREA);
        spot->strength = vec3_scale(spot->strength, 1 / spot->area);
        spot->falloff.nearest = bake->settings.bounce_nearest;
    }
    return (Reflected){work.broad, hot.spots};
}
