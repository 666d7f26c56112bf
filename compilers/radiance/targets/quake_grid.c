#include "compilers/radiance/targets/quake_grid.h"

#include "compilers/radiance/bake/points.h"
#include "compilers/radiance/lights/keys.h"

/* Points and walls both lie on round numbers, so a point is tried just off its place, and then two
 * units away along each axis. */
static const Vec3 OFF_GRID = {{0.013, 0.017, 0.019}};
static const Vec3 NUDGES[] = {{{0}},        {{0, 0, 2}}, {{0, 0, -2}}, {{2, 0, 0}},
                              {{-2, 0, 0}}, {{0, 2, 0}}, {{0, -2, 0}}};

typedef struct {
    const PointGrid *grid;
    const Selection *selection;
} GridWork;

typedef struct {
    Vec3 places[MOST_SLOTS];
    GridPoint *points[MOST_SLOTS];
    uint32_t count;
} Block;

Box quake_grid_hints(Dialect dialect, const EntityList *entities)
{
    Box hints = box_empty();
    for (size_t i = 0; i < entities->count; i++) {
        Keys keys = keys_in(dialect, &entities->items[i]);
        if (key_is_on(keys, KEY_LIGHT_GRID_HINT))
            hints = box_with_point(hints, key_vector(keys, KEY_ORIGIN));
    }
    return hints;
}

static Box world_bounds(const Bake *bake)
{
    const Level *level = bake->level;
    Box bounds = box_empty();
    Range faces = level->models.items[0].faces;
    for (uint32_t face = faces.first; face < faces.first + faces.count; face++) {
        Winding winding = bake->occluders.surfaces.items[face].winding;
        for (uint32_t i = 0; i < winding.count; i++)
            bounds = box_with_point(bounds, winding.points[i]);
    }
    return faces.count ? bounds : (Box){0};
}

PointGrid quake_grid_open(const Bake *bake, Box hints)
{
    Vec3 span = vec3_sub(hints.maxs, hints.mins);
    Box bounds = span.x > 0 && span.y > 0 && span.z > 0 ? hints : world_bounds(bake);
    PointGrid grid = {bounds.mins, key_vector(bake->settings.world, KEY_GRID_STEP)};
    for (int growth = 1;; growth = 2) {
        double count = 1;
        for (int axis = 0; axis < 3; axis++) {
            grid.step.at[axis] = growth * larger(grid.step.at[axis], 1);
            double extent = bounds.maxs.at[axis] - bounds.mins.at[axis];
            grid.size[axis] =
                (uint32_t)clamp(ceil(extent / grid.step.at[axis]), 1, GRID_MOST_POINTS + 1);
            count *= grid.size[axis];
        }
        if (count > GRID_MOST_POINTS)
            continue;
        if (growth > 1)
            job_warn(bake->job, "lightmaps_coarsened", NULL, "Give a larger _lightgrid_dist.",
                     "the light grid may have %d points, so its cell is %g by %g by %g",
                     GRID_MOST_POINTS, grid.step.x, grid.step.y, grid.step.z);
        grid.points = NEW(bake->job->arena, GridPoint, (size_t)count);
        return grid;
    }
}

static Block block_at(const GridWork *work, size_t index)
{
    const PointGrid *grid = work->grid;
    size_t numbers[MOST_SLOTS], columns = grid->size[0], rows = grid->size[1];
    Block block = {.count = grid_cube_points(grid->size, index, numbers)};
    for (uint32_t i = 0; i < block.count; i++) {
        size_t x = numbers[i] % columns, y = numbers[i] / columns % rows,
               z = numbers[i] / columns / rows;
        Vec3 along = colour_product(vec3((double)x, (double)y, (double)z), grid->step);
        block.places[i] = vec3_add(vec3_add(grid->first, along), OFF_GRID);
        block.points[i] = &grid->points[numbers[i]];
    }
    return block;
}

static Block in_the_open(Tracer *tracer, const Block *all)
{
    Block open = {0};
    uint64_t left = first_slots(all->count);
    for (size_t nudge = 0; nudge < COUNT_OF(NUDGES) && left; nudge++) {
        Vec3 tried[MOST_SLOTS];
        for (uint32_t i = 0; i < all->count; i++)
            tried[i] = vec3_add(all->places[i], NUDGES[nudge]);
        uint64_t freed = left & ~points_buried(tracer, tried, all->count);
        EACH_SLOT (slot, freed) {
            open.places[open.count] = tried[slot];
            open.points[open.count++] = all->points[slot];
        }
        left &= ~freed;
    }
    return open;
}

static void add_light(Arena *arena, StyleLightList *sums, uint8_t style, Vec3 light)
{
    size_t at = 0;
    while (at < sums->count && sums->items[at].style != style)
        at++;
    if (at == sums->count)
        LIST_PUSH(arena, sums, (StyleLight){style});
    sums->items[at].light = vec3_add(sums->items[at].light, light);
}

/* A light counts as on whichever side of a cube faces it most. Its strength is linear in that
 * cosine, so it lies between what a facing and a grazed surface get. */
static void add_incidents(Arena *arena, IncidentList incidents, bool are_grazing,
                          StyleLightList *sums)
{
    for (size_t i = 0; i < incidents.count; i++) {
        const IncidentLight *incident = &incidents.items[i];
        double cosine = fabs(incident->toward.at[vec3_major_axis(incident->toward)]);
        add_light(arena, &sums[incident->point], incident->style,
                  vec3_scale(incident->light, are_grazing ? 1 - cosine : cosine));
    }
}

/* Bounce comes from all round, so it takes the mean of that cosine over the sphere. */
static void add_bounce(Tracer *tracer, const Block *block, StyleLightList *sums)
{
    double mean_cosine = 3 * M_SQRT2 / M_PI * atan(M_SQRT1_2);
    Vec3 light[MOST_SLOTS];
    points_indirect(tracer, block->places, NULL, block->count, light);
    for (uint32_t i = 0; i < block->count; i++)
        add_light(tracer->scratch, &sums[i], 0, vec3_scale(light[i], mean_cosine));
}

static int compare_brightness(const void *left, const void *right)
{
    const StyleLight *a = left, *b = right;
    double difference = colour_brightest(b->light) - colour_brightest(a->light);
    return difference != 0 ? (difference > 0) - (difference < 0) : a->style - b->style;
}

static void encode_point(const Settings *settings, StyleLightList sums, GridPoint *point)
{
    qsort(sums.items, sums.count, sizeof *sums.items, compare_brightness);
    point->count = 0;
    for (size_t i = 0; i < sums.count && point->count < MOST_STYLES; i++) {
        Vec3 bytes = vec3_add(settings_bytes(settings, sums.items[i].light), vec3(0.5, 0.5, 0.5));
        point->layers[point->count].style = sums.items[i].style;
        colour_to_bytes(bytes, point->layers[point->count].colour);
        point->count += colour_brightest(bytes) >= 1 || !i;
    }
}

static void light_block(void *context, size_t index, Tracer *tracer)
{
    const GridWork *work = context;
    Block all = block_at(work, index);
    if (!selection_touches(work->selection,
                           box_grown((Box){all.places[0], all.places[all.count - 1]}, 2)))
        return;
    for (uint32_t i = 0; i < all.count; i++)
        all.points[i]->count = GRID_BURIED;
    Block open = in_the_open(tracer, &all);
    StyleLightList sums[MOST_SLOTS] = {0};
    add_bounce(tracer, &open, sums);
    add_incidents(tracer->scratch, points_direct(tracer, open.places, open.count), false, sums);
    add_incidents(tracer->scratch, points_grazing(tracer, open.places, open.count), true, sums);
    for (uint32_t i = 0; i < open.count; i++)
        encode_point(&tracer->bake->settings, sums[i], open.points[i]);
}

bool quake_grid_light(Bake *bake, const PointGrid *grid, const Selection *selection)
{
    GridWork work = {grid, selection};
    return bake_each(bake, grid_cube_count(grid->size), light_block, &work);
}
