#include "compilers/resonance/echoes.h"

#include "compilers/content/absorption.h"
#include "compilers/rays/level_surfaces.h"
#include "compilers/rays/rays.h"
#include "compilers/rays/sampling.h"
#include "compilers/resonance/reverb.h"

enum { LONGEST_FLIGHT = 16384, MOST_SURFACE_RAYS = 4096 };

/* A small level gets at least this many rays in all, since they cost it next to nothing. */
enum { LEAST_LEVEL_RAYS = 8192 };

static const double LIFT = 0.5, PANEL_SIDE = 128;

/* Sums over what is left of a ray's path, as expected values. */
enum { FLIGHTS, LENGTH, LENGTH_SQUARED, ESCAPED, LOG_KEPT, TALLY_SIZE = LOG_KEPT + BAND_COUNT };
typedef struct {
    float of[TALLY_SIZE];
} Tally;

/* Sound forgets where on a panel it arrived, so surfaces are cut into small ones. Each has two
 * walls: number 2i is the dry part of panel i, and 2i + 1 its part under water. The last wall is
 * the sky. */
typedef struct {
    Tally next_flight; /* the mean over its links */
    uint32_t *links;   /* the walls that its rays reached */
    uint32_t link_count;
} Wall;

struct Echoes {
    const Level *level;
    EchoEffort effort;
    WindingList panels;
    LIST(const Surface *) surface_of_panel;
    RayScene *scene; /* of the panels */
    Wall *walls;
    uint32_t sky;

    /* What a flight adds by where it ends, whatever its length. */
    Tally *on_material, on_water, on_sky;
    Tally *ahead, *ahead_before;        /* of sound that leaves each wall */
    Vec3 *listener_rays, *surface_rays; /* the latter about +Z */
};

static void tally_add(Tally *sum, const Tally *more, float weight)
{
    for (int i = 0; i < TALLY_SIZE; i++)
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

static Tally arrival_on(const double absorption[BAND_COUNT])
{
    Tally tally = {.of[FLIGHTS] = 1};
    for (int band = 0; band < BAND_COUNT; band++)
        tally.of[LOG_KEPT + band] = (float)log(1 - absorption[band]);
    return tally;
}

/* Adds the flight to `sum` and gives the wall that it ends on. False for one that began in solid.
 */
static bool land(const Echoes *echoes, RayHit hit, Vec3 direction, bool under_water, Tally *sum,
                 uint32_t *wall)
{
    const Tally *arrival = &echoes->on_sky;
    *wall = echoes->sky;
    if (hit.polygon != NO_POLYGON) {
        const Surface *surface = echoes->surface_of_panel.items[hit.polygon];
        if (vec3_dot(surface->plane.normal, direction) > 0 && !is_liquid(surface))
            return false;
        if (!(surface->mapping->flags & SURFACE_SKY)) {
            *wall = 2 * (uint32_t)hit.polygon + under_water;
            arrival = is_liquid(surface) ? &echoes->on_water
                                         : &echoes->on_material[surface->mapping->material];
        }
    }
    tally_add(sum, arrival, 1);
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

typedef struct {
    RayBatch batch;
    Vec3 directions[RAY_BATCH];
    bool under_water[RAY_BATCH];
} Volley;

/* Sound is scattered evenly, as Eyring's formula assumes. A liquid's rays take turns at its sides.
 */
static void aim_ray(const Echoes *echoes, size_t panel, double area, uint32_t ray, Volley *volley)
{
    const Surface *surface = echoes->surface_of_panel.items[panel];
    size_t number = panel * 37 + ray;
    bool from_back = is_liquid(surface) && __builtin_parity(ray);
    Frame frame = frame_around(vec3_scale(surface->plane.normal, from_back ? -1 : 1));
    Vec3 place = spread_in_cube(number);
    Vec3 start =
        vec3_along(point_on(echoes->panels.items[panel], area, place.x, place.y), frame.z, LIFT);
    uint32_t contents = level_contents_at(echoes->level, start), at = volley->batch.count;
    if (contents & MASK_SOUND)
        return;
    volley->under_water[at] = contents & MASK_LIQUID;
    volley->directions[at] = frame_apply(&frame, echoes->surface_rays[number % MOST_SURFACE_RAYS]);
    ray_batch_add(&volley->batch, start, volley->directions[at], LONGEST_FLIGHT);
}

static void link_panel(void *context, size_t panel, Worker *worker)
{
    const Echoes *echoes = context;
    if (echoes->surface_of_panel.items[panel]->mapping->flags & SURFACE_SKY)
        return;
    double area = winding_area(echoes->panels.items[panel]);
    uint32_t count = (uint32_t)clamp(area / echoes->effort.area_per_ray, 2, MOST_SURFACE_RAYS);
    Wall *walls = &echoes->walls[2 * panel];
    walls[0].links = arena_take(worker->results, 2 * (size_t)count, sizeof *walls->links);
    walls[1].links = walls[0].links + count;

    Tally sums[2] = {0};
    for (uint32_t ray = 0; ray < count;) {
        Volley volley;
        RayHit hits[RAY_BATCH];
        for (volley.batch.count = 0; ray < count && volley.batch.count < RAY_BATCH; ray++)
            aim_ray(echoes, panel, area, ray, &volley);
        rays_first_hits(echoes->scene, &volley.batch, &(RayRule){0}, hits);
        for (uint32_t i = 0; i < volley.batch.count; i++) {
            bool wet = volley.under_water[i];
            Wall *wall = &walls[wet];
            wall->link_count += land(echoes, hits[i], volley.directions[i], wet, &sums[wet],
                                     &wall->links[wall->link_count]);
        }
    }
    for (int wet = 0; wet < 2; wet++)
        if (walls[wet].link_count)
            tally_add(&walls[wet].next_flight, &sums[wet], 1.0F / (float)walls[wet].link_count);
}

enum { WALLS_AN_ITEM = 512 };

static void look_further(void *context, size_t item, Worker *worker)
{
    (void)worker;
    const Echoes *echoes = context;
    for (size_t i = item * WALLS_AN_ITEM; i < (item + 1) * WALLS_AN_ITEM && i < echoes->sky; i++) {
        const Wall *wall = &echoes->walls[i];
        if (!wall->link_count)
            continue;
        Tally sum = {0};
        for (uint32_t link = 0; link < wall->link_count; link++)
            tally_add(&sum, &echoes->ahead_before[wall->links[link]], 1);
        echoes->ahead[i] = wall->next_flight;
        tally_add(&echoes->ahead[i], &sum, 1.0F / (float)wall->link_count);
    }
}

static void tally_arrivals(Arena *arena, Echoes *echoes)
{
    static const double OF_SKY[BAND_COUNT] = {0.98, 0.98, 0.98, 0.98};
    const MaterialList *materials = &echoes->level->materials;
    echoes->on_material = NEW(arena, Tally, materials->count);
    for (size_t i = 0; i < materials->count; i++)
        echoes->on_material[i] = arrival_on(materials->items[i].absorption);
    echoes->on_water = arrival_on(absorption_named("water"));
    echoes->on_sky = arrival_on(OF_SKY);
    echoes->on_sky.of[ESCAPED] = 1;
}

static bool cut_panels(Job *job, Echoes *echoes, Error *err)
{
    Arena *arena = job->arena;
    SurfaceList surfaces = level_surfaces(arena, job->pool, echoes->level, MASK_SOUND);
    double area = 0;
    for (size_t i = 0; i < surfaces.count; i++) {
        const Surface *surface = &surfaces.items[i];
        bool is_sky = surface->mapping->flags & SURFACE_SKY;
        if (!reflects(surface))
            continue;
        winding_dice(arena, surface->winding, is_sky ? RAY_ENDLESS : PANEL_SIDE, &echoes->panels);
        while (echoes->surface_of_panel.count < echoes->panels.count)
            LIST_PUSH(arena, &echoes->surface_of_panel, surface);
        area += is_sky ? 0 : winding_area(surface->winding);
    }
    echoes->effort.area_per_ray = clamp(area / LEAST_LEVEL_RAYS, 1, echoes->effort.area_per_ray);
    echoes->sky = 2 * (uint32_t)echoes->panels.count;
    echoes->walls = NEW(arena, Wall, echoes->sky + 1);

    RayPolygon *polygons = NEW(arena, RayPolygon, echoes->panels.count);
    for (size_t i = 0; i < echoes->panels.count; i++)
        polygons[i].winding = echoes->panels.items[i];
    return ray_scene_create(arena, polygons, echoes->panels.count, &echoes->scene, err);
}

static void choose_directions(Arena *arena, Echoes *echoes)
{
    uint32_t count = echoes->effort.listener_rays;
    echoes->listener_rays = NEW(arena, Vec3, count);
    for (uint32_t i = 0; i < count; i++)
        echoes->listener_rays[i] = spread_on_sphere(i, count);
    /* In bit-reversed order, in which any run of them is evenly spread. */
    echoes->surface_rays = NEW(arena, Vec3, MOST_SURFACE_RAYS);
    for (uint32_t i = 0; i < MOST_SURFACE_RAYS; i++) {
        uint32_t reversed = 0;
        for (uint32_t bit = 1; bit < MOST_SURFACE_RAYS; bit *= 2)
            reversed = reversed * 2 + ((i & bit) != 0);
        echoes->surface_rays[reversed] = spread_by_cosine(i, MOST_SURFACE_RAYS);
    }
}

bool echoes_create(Job *job, const Level *level, EchoEffort effort, Echoes **out, Error *err)
{
    Echoes *echoes = NEW(job->arena, Echoes, 1);
    *echoes = (Echoes){level, effort};
    tally_arrivals(job->arena, echoes);
    choose_directions(job->arena, echoes);
    if (!cut_panels(job, echoes, err))
        return false;
    parallel_for(job->pool, echoes->panels.count, link_panel, echoes);

    echoes->ahead = NEW(job->arena, Tally, echoes->sky + 1);
    echoes->ahead_before = NEW(job->arena, Tally, echoes->sky + 1);
    for (uint32_t flight = 1; flight < effort.flights; flight++) {
        Tally *spare = echoes->ahead_before;
        echoes->ahead_before = echoes->ahead;
        echoes->ahead = spare;
        parallel_for(job->pool, echoes->sky / WALLS_AN_ITEM + 1, look_further, echoes);
    }
    *out = echoes;
    return true;
}

void echoes_destroy(Echoes *echoes)
{
    ray_scene_destroy(echoes->scene);
}

bool echoes_listen(const Echoes *echoes, const Vec3 *points, uint32_t count, bool under_water,
                   Reverb *out)
{
    Tally first = {0}, later = {0};
    for (uint32_t ray = 0; ray < count * echoes->effort.listener_rays; ray += RAY_BATCH) {
        const Vec3 *directions = &echoes->listener_rays[ray % echoes->effort.listener_rays];
        RayBatch batch;
        RayHit hits[RAY_BATCH];
        for (batch.count = 0; batch.count < RAY_BATCH;)
            ray_batch_add(&batch, points[ray / echoes->effort.listener_rays],
                          directions[batch.count], LONGEST_FLIGHT);
        rays_first_hits(echoes->scene, &batch, &(RayRule){0}, hits);
        for (uint32_t i = 0, wall; i < RAY_BATCH; i++)
            if (land(echoes, hits[i], directions[i], under_water, &first, &wall))
                tally_add(&later, &echoes->ahead[wall], 1);
    }
    double rays = first.of[FLIGHTS];
    if (rays == 0)
        return false;
    tally_add(&later, &first, 1);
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
