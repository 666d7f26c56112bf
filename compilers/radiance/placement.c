#include "compilers/radiance/placement.h"

#include "compilers/radiance/smoothing.h"

enum { MOST_CROSSINGS = 3, NO_EDGE = -1 };

/* Kept between a sample and any wall beside it. */
static const double CLEARANCE = 0.25;

/* Grids and walls both lie on round numbers, and a point exactly in a wall is neither buried nor
 * able to see. So every point is moved by this much. */
static const Vec3 OFF_GRID = {{0.0213, 0.0137, 0.0079}};

/* Edge i runs from corner i to the next. */
typedef struct {
    Packed outward;
    float distance; /* of its plane from corner 0, less the clearance if nothing is across */
    int32_t across; /* a face, or NO_FACE */
} Edge;

struct Outline {
    Vec3 centre;
    double reach;               /* a luxel further than this from the face never shows on it */
    const Vec3 *corner_normals; /* NULL if it is flat */
    Edge edges[];
};

static void outline_face(void *context, size_t face, Tracer *tracer)
{
    const Smoothing *smoothing = context;
    Lightmap *lightmap = &tracer->bake->lightmaps[face];
    if (!lightmap->tiles.count)
        return;
    const Surface *surface = &tracer->bake->occluders.surfaces.items[face];
    const Vec3 *points = surface->winding.points, *steps = lightmap->grid.steps;
    uint32_t count = surface->winding.count;
    Outline *outline = arena_take(tracer->results, 1, sizeof *outline + count * sizeof(Edge));
    outline->centre = winding_centre(surface->winding);
    outline->reach =
        1 + larger(vec3_length(vec3_add(steps[0], steps[1])), vec3_distance(steps[0], steps[1]));
    outline->corner_normals = smoothing_corner_normals(tracer->results, smoothing, (uint32_t)face);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 along = vec3_sub(points[(i + 1) % count], points[i]);
        Vec3 outward = vec3_unit(vec3_cross(surface->plane.normal, along));
        int32_t across = smoothing_face_across(smoothing, (uint32_t)face, i);
        /* A face too thin for the clearance keeps a sliver round its centre. */
        double depth = vec3_dot(outward, vec3_sub(points[i], outline->centre));
        double inset = across == NO_FACE ? clamp(depth / 2, 0, CLEARANCE) : 0;
        double distance = vec3_dot(outward, vec3_sub(points[i], points[0])) - inset;
        outline->edges[i] = (Edge){packed(outward), (float)distance, across};
    }
    lightmap->outline = outline;
}

void placement_prepare(Bake *bake)
{
    Arena arena = arena_like(bake->job->arena);
    Smoothing smoothing = smoothing_of(&arena, bake);
    bake_each(bake, bake->level->faces.count, outline_face, &smoothing);
    arena_destroy(&arena);
}

static float edge_height(const Edge *edge, Packed from_corner)
{
    return edge->outward.x * from_corner.x + edge->outward.y * from_corner.y
           + edge->outward.z * from_corner.z - edge->distance;
}

/* Of the edges that the point is outside, the nearest; at a corner, the one it is further past. */
static int32_t nearest_edge(const Outline *outline, Winding winding, Vec3 point, Vec3 *nearest)
{
    Packed from_corner = packed(vec3_sub(point, winding.points[0]));
    int32_t found = NO_EDGE;
    double least = INFINITY;
    for (uint32_t i = 0; i < winding.count; i++) {
        float height = edge_height(&outline->edges[i], from_corner);
        if (height <= 1e-3F)
            continue;
        Vec3 from = winding.points[i], offset = vec3_sub(point, from);
        Vec3 edge = vec3_sub(winding.points[i + 1 < winding.count ? i + 1 : 0], from);
        double along = clamp(vec3_dot(offset, edge) / vec3_dot(edge, edge), 0, 1);
        Vec3 gap = vec3_along(offset, edge, -along);
        double cost = vec3_dot(gap, gap) - 1e-3 * height;
        if (cost < least) {
            least = cost;
            found = (int32_t)i;
            *nearest = vec3_along(from, edge, along);
        }
    }
    return found;
}

static Vec3 drawn_in(const Outline *outline, Winding winding, Vec3 point)
{
    for (uint32_t i = 0; i < winding.count; i++) {
        float height = edge_height(&outline->edges[i], packed(vec3_sub(point, winding.points[0])));
        if (height > 0)
            point = vec3_along(point, unpacked(outline->edges[i].outward), -height);
    }
    return point;
}

/* A point of a face. */
typedef struct {
    uint32_t face;
    Vec3 point;
    double shortfall; /* how far from there it should have been */
} Footing;

static Footing footing_of(const Bake *bake, uint32_t face, Vec3 point, int crossings)
{
    for (;; crossings--) {
        const Outline *outline = bake->lightmaps[face].outline;
        Winding winding = bake->occluders.surfaces.items[face].winding;
        Vec3 nearest = point;
        int32_t edge = nearest_edge(outline, winding, point, &nearest);
        if (edge == NO_EDGE)
            return (Footing){face, point};
        if (!crossings || outline->edges[edge].across == NO_FACE)
            return (Footing){face, drawn_in(outline, winding, nearest),
                             vec3_distance(point, nearest)};
        face = (uint32_t)outline->edges[edge].across;
        Plane plane = bake->occluders.surfaces.items[face].plane;
        point = vec3_along(point, plane.normal, -plane_height(plane, point));
    }
}

static Vec3 lifted(const Bake *bake, Footing footing)
{
    return vec3_along(vec3_add(footing.point, OFF_GRID),
                      bake->occluders.surfaces.items[footing.face].plane.normal,
                      bake->settings.lift);
}

/* A face may run on under a detail wall, and its neighbour come out on the other side. This tells
 * which of the `tried` goals a wall cuts off from their starts. Round a curve there is no straight
 * way to ask. */
static uint64_t cut_off(Tracer *tracer, uint32_t face, const Vec3 *starts, const Vec3 *goals,
                        uint64_t tried)
{
    const Bake *bake = tracer->bake;
    if (!tried || bake->lightmaps[face].outline->corner_normals)
        return 0;
    RayBatch batch;
    batch.count = 0;
    EACH_SLOT (slot, tried)
        ray_batch_add(&batch, starts[slot], vec3_sub(goals[slot], starts[slot]), 1);
    Viewer viewer = {bake->occluders.surfaces.items[face].model, 1};
    uint64_t blocked = tracer_blocked(tracer, viewer, &batch), found = 0;
    EACH_SLOT (slot, tried) {
        found |= (blocked & 1) << slot;
        blocked >>= 1;
    }
    return found;
}

/* A tile's luxels on their way to their places. */
typedef struct {
    Tracer *tracer;
    Tile *tile;
    Footing own[RAY_BATCH], tried[RAY_BATCH]; /* the first never leaves the tile's face */
    Vec3 positions[RAY_BATCH];                /* over the second */
} Placer;

static void settle_where_open(Placer *placer, uint64_t slots)
{
    const Bake *bake = placer->tracer->bake;
    const Surface *surfaces = bake->occluders.surfaces.items;
    uint32_t leaves[RAY_BATCH];
    slots &= ~occluders_bury(&bake->occluders, placer->tracer->scratch,
                             surfaces[placer->tile->face].model, placer->positions, slots, leaves);
    EACH_SLOT (slot, slots) {
        Footing footing = placer->tried[slot];
        const Vec3 *corner_normals = bake->lightmaps[footing.face].outline->corner_normals;
        Vec3 normal = smoothing_normal_at(&surfaces[footing.face], corner_normals, footing.point);
        *bake_luxel(bake, placer->tile, slot) =
            (Luxel){packed(placer->positions[slot]), packed(normal),
                    sight_cluster(&bake->sight, leaves[slot])};
    }
    placer->tile->placed |= slots;
}

/* A point under a leaning wall, or just under a detail brush, is in the open a little further in.
 */
static void settle_further_in(Placer *placer, uint64_t slots)
{
    static const double RETREATS[] = {0, 2, 6};
    const Bake *bake = placer->tracer->bake;
    Vec3 centre = bake->lightmaps[placer->tile->face].outline->centre;
    for (size_t i = 0; i < COUNT_OF(RETREATS) && (slots &= ~placer->tile->placed); i++) {
        EACH_SLOT (slot, slots) {
            Footing footing = placer->own[slot];
            double room = larger(vec3_distance(footing.point, centre), 1e-9);
            footing.point = vec3_mix(footing.point, centre, smaller(RETREATS[i] / room, 1));
            placer->tried[slot] = footing;
            placer->positions[slot] = lifted(bake, footing);
        }
        settle_where_open(placer, slots);
    }
}

void placement_of_tile(Tracer *tracer, Tile *tile)
{
    const Bake *bake = tracer->bake;
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    Placer placer;
    placer.tracer = tracer;
    placer.tile = tile;
    Vec3 starts[RAY_BATCH];
    uint64_t near_own = 0, near_any = 0, crossed = 0;
    for (uint32_t slot = 0; slot < tile->width * tile->height; slot++) {
        Vec3 point = tile_point(tile, &lightmap->grid, slot);
        Footing own = placer.own[slot] = footing_of(bake, tile->face, point, 0);
        Footing tried = placer.tried[slot] =
            own.shortfall > 0 ? footing_of(bake, tile->face, point, MOST_CROSSINGS) : own;
        starts[slot] = lifted(bake, own);
        placer.positions[slot] = lifted(bake, tried);
        near_own |= (uint64_t)(own.shortfall <= lightmap->outline->reach) << slot;
        near_any |= (uint64_t)(tried.shortfall <= lightmap->outline->reach) << slot;
        crossed |= (uint64_t)(tried.face != tile->face) << slot;
    }
    near_any &= ~cut_off(tracer, tile->face, starts, placer.positions, crossed & near_any);
    settle_where_open(&placer, near_any);
    settle_further_in(&placer, near_own);
}

void placement_of_samples(Tracer *tracer, uint32_t face, SampleBatch *samples)
{
    const Bake *bake = tracer->bake;
    uint64_t all = first_slots(samples->count);
    EACH_SLOT (i, all)
        samples->points[i] =
            lifted(bake, footing_of(bake, face, samples->points[i], MOST_CROSSINGS));
    uint32_t leaves[RAY_BATCH], model = bake->occluders.surfaces.items[face].model;
    uint64_t lost =
        occluders_bury(&bake->occluders, tracer->scratch, model, samples->points, all, leaves);
    /* Samples that keep to their own luxel bring no light from further than its filtering does. */
    if (bake->settings.blur > 0)
        lost |= cut_off(tracer, face, samples->homes, samples->points, all & ~lost);
    EACH_SLOT (i, lost)
        samples->points[i] = samples->homes[i];
}
