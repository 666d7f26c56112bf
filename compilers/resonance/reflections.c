#include "compilers/resonance/reflections.h"

#include "compilers/core/rays/rays.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/input/content/absorption.h"
#include "compilers/input/level/level_surfaces.h"
#include "compilers/resonance/reverb.h"

enum { LONGEST_FLIGHT = 16384, MOST_SURFACE_RAYS = 4096 };

/* A small level gets at least this many rays in all, since they cost it next to nothing. */
enum { LEAST_LEVEL_RAYS = 8192 };

static const double LIFT = 0.5, PATCH_SIZE = 128;

/* Sums over what is left of a ray's path, as expected values. */
enum { FLIGHTS, LENGTH, LENGTH_SQUARED, ESCAPED, LOG_KEPT, SUM_COUNT = LOG_KEPT + BAND_COUNT };
typedef struct {
    float of[SUM_COUNT];
} PathSums;

/* As in radiosity, sound that arrives anywhere on a patch leaves from all of it, so surfaces are
 * cut into small ones. Each has two sides: number 2i is the dry part of patch i, and 2i + 1 its
 * part under water. The last side is the sky. */
typedef struct {
    PathSums next_flight; /* the mean over its links */
    uint32_t *links;      /* the sides that its rays reached */
    uint32_t link_count;
} PatchSide;

struct Reflections {
    const Level *level;
    SoundQuality quality;
    WindingList patches;
    LIST(const Surface *) surface_of_patch;
    WorkerArenas *memory;
    Bvh bvh; /* of the patches */
    PatchSide *sides;
    uint32_t sky;

    /* What a flight adds by where it ends, whatever its length. */
    PathSums *on_material, on_water, on_sky;
    PathSums *ahead, *ahead_before;     /* of sound that leaves each side */
    Vec3 *listener_rays, *surface_rays; /* the latter about +Z */
};

static void sums_add(PathSums *sum, const PathSums *more, float weight)
{
    for (int i = 0; i < SUM_COUNT; i++)
        sum->of[i] += more->of[i] * weight;
}

static bool is_liquid(const Surface *surface)
{
    return surface->mapping->flags & SURFACE_WARP;
}

/* Doors count as shut. */
static bool reflects(const Surface *surface)
{
    if (surface->winding.count < 3 || (surface->mapping->flags & SURFACE_TRIGGER))
        return false;
    return (surface->contents & MASK_SOUND) || (surface->mapping->flags & SURFACE_SKY)
           || is_liquid(surface);
}

static PathSums sums_of_hit(const double absorption[BAND_COUNT])
{
    PathSums sums = {.of[FLIGHTS] = 1};
    for (int band = 0; band < BAND_COUNT; band++)
        sums.of[LOG_KEPT + band] = (float)log(1 - absorption[band]);
    return sums;
}

/* Traces one flight, adds it to `sum`, and gives the side that it ends on. False for one that began
 * in solid. */
static bool add_flight(const Reflections *reflections, Vec3 start, Vec3 direction, bool under_water,
                       PathSums *sum, uint32_t *side)
{
    RayHit hit = bvh_first_hit(&reflections->bvh, start, direction, LONGEST_FLIGHT);
    const PathSums *at_hit = &reflections->on_sky;
    *side = reflections->sky;
    if (hit.polygon != NO_POLYGON) {
        const Surface *surface = reflections->surface_of_patch.items[hit.polygon];
        if (vec3_dot(surface->plane.normal, direction) > 0 && !is_liquid(surface))
            return false;
        if (!(surface->mapping->flags & SURFACE_SKY)) {
            *side = 2 * (uint32_t)hit.polygon + under_water;
            at_hit = is_liquid(surface) ? &reflections->on_water
                                        : &reflections->on_material[surface->mapping->material];
        }
    }
    sums_add(sum, at_hit, 1);
    sum->of[LENGTH] += hit.distance;
    sum->of[LENGTH_SQUARED] += hit.distance * hit.distance;
    return true;
}

/* `along` picks a triangle of the polygon's fan by area, and a place across it; `out` says how far
 * from the fan's hub. Both run from 0 to 1. */
static Vec3 point_on(Winding winding, double area, double along, double out)
{
    const Vec3 *points = winding.points;
    double left = along * area;
    for (uint32_t i = 2;; i++) {
        double part = vec3_length(vec3_cross(vec3_sub(points[i - 1], points[0]),
                                             vec3_sub(points[i], points[0])))
                      / 2;
        if (left < part || i + 1 == winding.count) {
            Vec3 rim = vec3_mix(points[i - 1], points[i], left < part ? left / part : 0);
            return vec3_mix(points[0], rim, sqrt(out));
        }
        left -= part;
    }
}

/* Sound is scattered evenly, as Eyring's formula assumes. A liquid's rays alternate between its
 * front and its back. */
static void ray_of_patch(const Reflections *reflections, size_t patch, double area, uint32_t ray,
                         Vec3 *start, Vec3 *direction)
{
    const Surface *surface = reflections->surface_of_patch.items[patch];
    size_t number = patch * 37 + ray;
    bool from_back = is_liquid(surface) && __builtin_parity(ray);
    Frame frame = frame_around(vec3_scale(surface->plane.normal, from_back ? -1 : 1));
    Vec3 place = spread_in_cube(number);
    *start = vec3_along(point_on(reflections->patches.items[patch], area, place.x, place.y),
                        frame.z, LIFT);
    *direction = frame_apply(&frame, reflections->surface_rays[number % MOST_SURFACE_RAYS]);
}

static void link_patch(void *context, size_t patch, Worker *worker)
{
    const Reflections *reflections = context;
    if (reflections->surface_of_patch.items[patch]->mapping->flags & SURFACE_SKY)
        return;
    double area = winding_area(reflections->patches.items[patch]);
    uint32_t count =
        (uint32_t)clamp(area / reflections->quality.area_per_ray, 2, MOST_SURFACE_RAYS);
    PatchSide *sides = &reflections->sides[2 * patch];
    sides[0].links = arena_take(worker_arena(reflections->memory, worker), 2 * (size_t)count,
                                sizeof *sides->links);
    sides[1].links = sides[0].links + count;

    PathSums sums[2] = {0};
    for (uint32_t ray = 0; ray < count; ray++) {
        Vec3 start, direction;
        ray_of_patch(reflections, patch, area, ray, &start, &direction);
        uint32_t contents = level_contents_at(reflections->level, start);
        if (contents & MASK_SOUND)
            continue;
        bool wet = contents & MASK_LIQUID;
        PatchSide *side = &sides[wet];
        side->link_count += add_flight(reflections, start, direction, wet, &sums[wet],
                                       &side->links[side->link_count]);
    }
    for (int wet = 0; wet < 2; wet++)
        if (sides[wet].link_count)
            sums_add(&sides[wet].next_flight, &sums[wet], 1.0F / (float)sides[wet].link_count);
}

enum { SIDES_AN_ITEM = 512 };

static void add_reflection(void *context, size_t item, Worker *worker)
{
    (void)worker;
    const Reflections *reflections = context;
    for (size_t i = item * SIDES_AN_ITEM; i < (item + 1) * SIDES_AN_ITEM && i < reflections->sky;
         i++) {
        const PatchSide *side = &reflections->sides[i];
        if (!side->link_count)
            continue;
        PathSums sum = {0};
        for (uint32_t link = 0; link < side->link_count; link++)
            sums_add(&sum, &reflections->ahead_before[side->links[link]], 1);
        reflections->ahead[i] = side->next_flight;
        sums_add(&reflections->ahead[i], &sum, 1.0F / (float)side->link_count);
    }
}

static void find_hit_sums(Arena *arena, Reflections *reflections)
{
    static const double OF_SKY[BAND_COUNT] = {0.98, 0.98, 0.98, 0.98};
    const MaterialList *materials = &reflections->level->materials;
    reflections->on_material = NEW(arena, PathSums, materials->count);
    for (size_t i = 0; i < materials->count; i++)
        reflections->on_material[i] = sums_of_hit(materials->items[i].absorption);
    reflections->on_water = sums_of_hit(absorption_named("water"));
    reflections->on_sky = sums_of_hit(OF_SKY);
    reflections->on_sky.of[ESCAPED] = 1;
}

static void cut_patches(Job *job, Reflections *reflections)
{
    Arena *arena = job->arena;
    SurfaceList surfaces = level_surfaces(arena, job->pool, reflections->level, MASK_SOUND);
    double area = 0;
    for (size_t i = 0; i < surfaces.count; i++) {
        const Surface *surface = &surfaces.items[i];
        bool is_sky = surface->mapping->flags & SURFACE_SKY;
        if (!reflects(surface))
            continue;
        winding_dice(arena, surface->winding, is_sky ? RAY_ENDLESS : PATCH_SIZE,
                     &reflections->patches);
        while (reflections->surface_of_patch.count < reflections->patches.count)
            LIST_PUSH(arena, &reflections->surface_of_patch, surface);
        area += is_sky ? 0 : winding_area(surface->winding);
    }
    reflections->quality.area_per_ray =
        clamp(area / LEAST_LEVEL_RAYS, 1, reflections->quality.area_per_ray);
    reflections->sky = 2 * (uint32_t)reflections->patches.count;
    reflections->sides = NEW(arena, PatchSide, reflections->sky + 1);

    RayPolygon *polygons = NEW(arena, RayPolygon, reflections->patches.count);
    for (size_t i = 0; i < reflections->patches.count; i++)
        polygons[i].winding = reflections->patches.items[i];
    reflections->bvh =
        bvh_build(reflections->memory, job->pool, polygons, reflections->patches.count);
}

static void choose_directions(Arena *arena, Reflections *reflections)
{
    uint32_t count = reflections->quality.listener_rays;
    reflections->listener_rays = NEW(arena, Vec3, count);
    for (uint32_t i = 0; i < count; i++)
        reflections->listener_rays[i] = spread_on_sphere(i, count);
    /* In bit-reversed order, in which any run of them is evenly spread. */
    reflections->surface_rays = NEW(arena, Vec3, MOST_SURFACE_RAYS);
    for (uint32_t i = 0; i < MOST_SURFACE_RAYS; i++) {
        uint32_t reversed = 0;
        for (uint32_t bit = 1; bit < MOST_SURFACE_RAYS; bit *= 2)
            reversed = reversed * 2 + ((i & bit) != 0);
        reflections->surface_rays[reversed] = spread_by_cosine(i, MOST_SURFACE_RAYS);
    }
}

Reflections *reflections_create(Job *job, const Level *level, SoundQuality quality)
{
    Reflections *reflections = NEW(job->arena, Reflections, 1);
    *reflections =
        (Reflections){level, quality, .memory = worker_arenas_create(job->arena, job->pool)};
    find_hit_sums(job->arena, reflections);
    choose_directions(job->arena, reflections);
    cut_patches(job, reflections);
    parallel_for(job->pool, reflections->patches.count, link_patch, reflections);

    reflections->ahead = NEW(job->arena, PathSums, reflections->sky + 1);
    reflections->ahead_before = NEW(job->arena, PathSums, reflections->sky + 1);
    for (uint32_t flight = 1; flight < quality.flights; flight++) {
        PathSums *spare = reflections->ahead_before;
        reflections->ahead_before = reflections->ahead;
        reflections->ahead = spare;
        parallel_for(job->pool, reflections->sky / SIDES_AN_ITEM + 1, add_reflection, reflections);
    }
    return reflections;
}

void reflections_destroy(Reflections *reflections)
{
    worker_arenas_clear(reflections->memory);
}

bool reflections_listen(const Reflections *reflections, const Vec3 *points, uint32_t count,
                        bool under_water, Reverb *out)
{
    PathSums first = {0}, later = {0};
    for (uint32_t point = 0; point < count; point++)
        for (uint32_t ray = 0, side; ray < reflections->quality.listener_rays; ray++)
            if (add_flight(reflections, points[point], reflections->listener_rays[ray], under_water,
                           &first, &side))
                sums_add(&later, &reflections->ahead[side], 1);
    double rays = first.of[FLIGHTS];
    if (rays == 0)
        return false;
    sums_add(&later, &first, 1);
    double flown = later.of[FLIGHTS];
    Flights flights = {.length = later.of[LENGTH] / flown,
                       .length_squared = later.of[LENGTH_SQUARED] / flown,
                       .first_length = first.of[LENGTH] / rays,
                       .escaped = later.of[ESCAPED] / rays};
    for (int band = 0; band < BAND_COUNT; band++)
        flights.log_kept[band] = later.of[LOG_KEPT + band] / flown;
    *out = reverb_of(&flights);
    return true;
}
