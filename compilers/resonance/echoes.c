#include "compilers/resonance/echoes.h"

#include "compilers/content/absorption.h"
#include "compilers/rays/level_surfaces.h"
#include "compilers/rays/rays.h"
#include "compilers/rays/sampling.h"
#include "compilers/resonance/reverb.h"

enum { LONGEST_FLIGHT = 16384, MOST_SURFACE_RAYS = 4096 };

/* A small level gets at least this many rays in all, since they cost it next to nothing. */
enum { LEAST_LEVEL_RAYS = 8192 };

static const double LIFT = 0.5;

/* Sums over what is left of a ray's path, as expected values. */
enum { FLIGHTS, LENGTH, LENGTH_SQUARED, ESCAPED, LOG_KEPT, TALLY_SIZE = LOG_KEPT + BAND_COUNT };
typedef struct {
    float of[TALLY_SIZE];
} Tally;

/* A wall is one side of a surface: number 2i is the front of surface i, and 2i + 1 its back, which
 * reflects only for a liquid. The last wall is the sky. */
typedef struct {
    Tally arrival;     /* what a flight adds by ending here, whatever its length */
    Tally next_flight; /* the mean over its links */
    uint32_t *links;   /* the walls that its rays reached */
    uint32_t link_count;
} Wall;

struct Echoes {
    const Level *level;
    EchoEffort effort;
    SurfaceList surfaces;
    RayPolygon *polygons;
    RayScene *scene;
    Wall *walls;
    uint32_t sky;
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
static bool land(const Echoes *echoes, RayHit hit, Vec3 direction, Tally *sum, uint32_t *wall)
{
    *wall = echoes->sky;
    if (hit.polygon != NO_POLYGON) {
        const Surface *surface = &echoes->surfaces.items[hit.polygon];
        bool from_behind = vec3_dot(surface->plane.normal, direction) > 0;
        if (from_behind && !is_liquid(surface))
            return false;
        if (!(surface->mapping->flags & SURFACE_SKY))
            *wall = 2 * (uint32_t)hit.polygon + from_behind;
    }
    tally_add(sum, &echoes->walls[*wall].arrival, 1);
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

/* Sound is scattered evenly, as Eyring's formula assumes. */
static void link_wall(void *context, size_t index, Worker *worker)
{
    const Echoes *echoes = context;
    const Surface *surface = &echoes->surfaces.items[index / 2];
    bool is_back = index % 2;
    if (!echoes->polygons[index / 2].winding.count || (is_back && !is_liquid(surface))
        || (surface->mapping->flags & SURFACE_SKY))
        return;
    double area = winding_area(surface->winding);
    uint32_t count = (uint32_t)clamp(area / echoes->effort.area_per_ray, 2, MOST_SURFACE_RAYS);
    Frame frame = frame_around(vec3_scale(surface->plane.normal, is_back ? -1 : 1));
    Wall *wall = &echoes->walls[index];
    wall->links = arena_take(worker->results, count, sizeof *wall->links);

    Tally sum = {0};
    for (uint32_t ray = 0; ray < count;) {
        RayBatch batch;
        RayHit hits[RAY_BATCH];
        Vec3 directions[RAY_BATCH];
        for (batch.count = 0; ray < count && batch.count < RAY_BATCH; ray++) {
            Vec3 place = spread_in_cube(index + ray);
            Vec3 start =
                vec3_along(point_on(surface->winding, area, place.x, place.y), frame.z, LIFT);
            /* A brush's side, unlike a face, is not cut away where another brush covers it. */
            if (surface->face == NO_FACE && (level_contents_at(echoes->level, start) & MASK_SOUND))
                continue;
            directions[batch.count] =
                frame_apply(&frame, echoes->surface_rays[(index * 37 + ray) % MOST_SURFACE_RAYS]);
            ray_batch_add(&batch, start, directions[batch.count], LONGEST_FLIGHT);
        }
        rays_first_hits(echoes->scene, &batch, &(RayRule){0}, hits);
        for (uint32_t i = 0; i < batch.count; i++)
            wall->link_count +=
                land(echoes, hits[i], directions[i], &sum, &wall->links[wall->link_count]);
    }
    if (wall->link_count)
        tally_add(&wall->next_flight, &sum, 1.0F / (float)wall->link_count);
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

static void set_up_walls(Arena *arena, Echoes *echoes)
{
    static const double OF_SKY[BAND_COUNT] = {0.98, 0.98, 0.98, 0.98};
    const MaterialList *materials = &echoes->level->materials;
    Tally *of_material = NEW(arena, Tally, materials->count),
          of_water = arrival_on(absorption_named("water"));
    for (size_t i = 0; i < materials->count; i++)
        of_material[i] = arrival_on(materials->items[i].absorption);

    echoes->sky = 2 * (uint32_t)echoes->surfaces.count;
    echoes->walls = NEW(arena, Wall, echoes->sky + 1);
    echoes->polygons = NEW(arena, RayPolygon, echoes->surfaces.count);
    double area = 0;
    for (size_t i = 0; i < echoes->surfaces.count; i++) {
        const Surface *surface = &echoes->surfaces.items[i];
        if (!reflects(surface))
            continue;
        echoes->polygons[i].winding = surface->winding;
        echoes->walls[2 * i].arrival = echoes->walls[2 * i + 1].arrival =
            is_liquid(surface) ? of_water : of_material[surface->mapping->material];
        area += winding_area(surface->winding);
    }
    echoes->walls[echoes->sky].arrival = arrival_on(OF_SKY);
    echoes->walls[echoes->sky].arrival.of[ESCAPED] = 1;
    echoes->effort.area_per_ray = clamp(area / LEAST_LEVEL_RAYS, 1, echoes->effort.area_per_ray);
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
    *echoes = (Echoes){level, effort, level_surfaces(job->arena, job->pool, level, MASK_SOUND)};
    set_up_walls(job->arena, echoes);
    choose_directions(job->arena, echoes);
    if (!ray_scene_create(job->arena, echoes->polygons, echoes->surfaces.count, &echoes->scene,
                          err))
        return false;
    parallel_for(job->pool, echoes->sky, link_wall, echoes);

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

bool echoes_listen(const Echoes *echoes, const Vec3 *points, uint32_t count, Reverb *out)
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
            if (land(echoes, hits[i], directions[i], &first, &wall))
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
