#include "compilers/radiance/placement.h"

#include "compilers/radiance/smoothing.h"

/* Kept between a sample and any wall beside it. */
static const double CLEARANCE = 0.25;

/* Grids and walls both lie on round numbers, and a point exactly in a wall is neither buried nor
 * able to see. So every point is moved by this much. */
static const Vec3 OFF_GRID = {{0.0213, 0.0137, 0.0079}};

typedef struct {
    const Bake *bake;
    const Surface *surface;
    const LuxelGrid *grid;
    const Vec3 *corner_normals;
    Vec3 centre;
    Winding inner; /* the outline, drawn in by the clearance */
    double reach;  /* a luxel further than this from the face never shows on it */
} Placer;

uint64_t placement_reach(const Bake *bake, uint32_t model, const Vec3 *starts, const Vec3 *goals,
                         uint32_t count)
{
    RayBatch batch;
    batch.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 way = vec3_sub(goals[i], starts[i]);
        double length = larger(vec3_length(way), 1e-9);
        ray_batch_add(&batch, starts[i], vec3_scale(way, 1 / length), length + CLEARANCE / 2);
    }
    Viewer viewer = {&bake->occluders, model, 1};
    RayRule rule = viewer_rule(&viewer);
    return ~rays_blocked(bake->occluders.scene, &batch, &rule);
}

/* Faces outward. */
static Plane edge_plane(Winding winding, uint32_t edge, Vec3 normal)
{
    Vec3 from = winding.points[edge], to = winding.points[(edge + 1) % winding.count];
    Vec3 outward = vec3_unit(vec3_cross(normal, vec3_sub(to, from)));
    return (Plane){outward, vec3_dot(outward, from)};
}

/* A face too thin for the clearance keeps a sliver round its centre. */
static Winding drawn_in(Arena *arena, const Surface *surface, Vec3 centre)
{
    Winding inner = surface->winding;
    for (uint32_t edge = 0; edge < surface->winding.count && inner.count; edge++) {
        Plane plane = edge_plane(surface->winding, edge, surface->plane.normal);
        plane.distance -= clamp(-plane_height(plane, centre) / 2, 0, CLEARANCE);
        inner = winding_behind(arena, inner, plane, 1e-4);
    }
    return inner.count ? inner : surface->winding;
}

/* Returns false, and leaves the point alone, if it is inside already. */
static bool pull_inside(Winding winding, Vec3 normal, Vec3 *point)
{
    Vec3 nearest = *point;
    double least = INFINITY;
    for (uint32_t i = 0, last = winding.count - 1; i < winding.count; last = i++) {
        Vec3 from = winding.points[last], edge = vec3_sub(winding.points[i], from);
        Vec3 offset = vec3_sub(*point, from);
        if (vec3_dot(vec3_cross(normal, edge), offset) <= 0)
            continue;
        double along = clamp(vec3_dot(offset, edge) / vec3_dot(edge, edge), 0, 1);
        Vec3 gap = vec3_along(offset, edge, -along);
        if (vec3_dot(gap, gap) < least) {
            least = vec3_dot(gap, gap);
            nearest = vec3_along(from, edge, along);
        }
    }
    *point = nearest;
    return least < INFINITY;
}

static Vec3 lifted(const Placer *placer, Vec3 point)
{
    return vec3_along(vec3_add(point, OFF_GRID), placer->surface->plane.normal,
                      placer->bake->settings.lift);
}

static bool try_place(const Placer *placer, Vec3 position, Luxel *luxel)
{
    if (occluders_bury(&placer->bake->occluders, placer->surface->model, position, &luxel->cluster))
        return false;
    luxel->position = packed(position);
    luxel->placed = true;
    return true;
}

/* A point under a leaning wall, or just under a detail brush, is in the open a little further in.
 */
static bool place_near(const Placer *placer, Vec3 point, Luxel *luxel)
{
    static const double RETREATS[] = {0, 2, 6};
    luxel->normal = packed(smoothing_normal_at(placer->surface, placer->corner_normals, point));
    double room = larger(vec3_distance(point, placer->centre), 1e-9);
    for (size_t i = 0; i < COUNT_OF(RETREATS); i++) {
        Vec3 inward = vec3_mix(point, placer->centre, smaller(RETREATS[i] / room, 1));
        if (try_place(placer, lifted(placer, inward), luxel))
            return true;
    }
    return false;
}

/* Luxels that wait to be moved out to their own points. */
typedef struct {
    uint32_t count;
    Luxel *luxels[RAY_BATCH];
    Vec3 starts[RAY_BATCH], goals[RAY_BATCH];
} Outliers;

static void move_outliers(const Placer *placer, Outliers *outliers)
{
    uint64_t reached = placement_reach(placer->bake, placer->surface->model, outliers->starts,
                                       outliers->goals, outliers->count);
    for (uint32_t i = 0; i < outliers->count; i++)
        if (reached >> i & 1)
            try_place(placer, outliers->goals[i], outliers->luxels[i]);
    outliers->count = 0;
}

/* Returns whether any luxel found a place. */
static bool place_grid(const Placer *placer, Luxel *luxels)
{
    Outliers outliers;
    outliers.count = 0;
    bool any = false;
    for (uint32_t row = 0; row < placer->grid->height; row++) {
        for (uint32_t column = 0; column < placer->grid->width; column++) {
            Luxel *luxel = luxels++;
            Vec3 own = luxel_grid_point(placer->grid, column, row), inside = own;
            bool outlies = pull_inside(placer->inner, placer->surface->plane.normal, &inside);
            if (vec3_distance(own, inside) > placer->reach || !place_near(placer, inside, luxel))
                continue;
            any = true;
            if (!outlies)
                continue;
            outliers.luxels[outliers.count] = luxel;
            outliers.starts[outliers.count] = unpacked(luxel->position);
            outliers.goals[outliers.count++] = lifted(placer, own);
            if (outliers.count == RAY_BATCH)
                move_outliers(placer, &outliers);
        }
    }
    move_outliers(placer, &outliers);
    return any;
}

/* For a face whose every luxel is buried, but which may still show in a crack. */
static void place_one(const Placer *placer, Luxel *luxel)
{
    Vec3 normal = placer->surface->plane.normal;
    luxel->normal = packed(normal);
    if (!try_place(placer, lifted(placer, placer->centre), luxel) && !placer->surface->model)
        try_place(placer, vec3_along(placer->centre, normal, 0.125), luxel);
}

static void place_face(void *context, size_t face, Worker *worker)
{
    const Smoothing *smoothing = context;
    const Bake *bake = smoothing->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    Luxel *luxels = &bake->luxels[lightmap->first];
    memset(luxels, 0, lightmap_size(lightmap) * sizeof *luxels);
    memset(&bake->light[lightmap->first], 0, lightmap_size(lightmap) * sizeof *bake->light);
    if (bake->extra)
        memset(&bake->extra[lightmap->first], 0, lightmap_size(lightmap) * sizeof *bake->extra);
    if (!lightmap->has_grid)
        return;

    const Vec3 *steps = lightmap->grid.steps;
    Placer placer = {
        .bake = bake,
        .surface = &bake->occluders.surfaces.items[face],
        .grid = &lightmap->grid,
        .corner_normals = smoothing_corner_normals(worker->scratch, smoothing, (uint32_t)face),
        .reach =
            1
            + larger(vec3_length(vec3_add(steps[0], steps[1])), vec3_distance(steps[0], steps[1])),
    };
    placer.centre = winding_centre(placer.surface->winding);
    placer.inner = drawn_in(worker->scratch, placer.surface, placer.centre);
    if (!place_grid(&placer, luxels))
        place_one(&placer, luxels);
}

void placement_run(Bake *bake)
{
    Smoothing smoothing = smoothing_of(bake);
    parallel_for(bake->job->pool, bake->level->faces.count, place_face, &smoothing);
}
