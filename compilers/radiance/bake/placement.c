#include "compilers/radiance/bake/placement.h"

#include "compilers/radiance/bake/smoothing.h"

#include <assert.h>

enum { MOST_CROSSINGS = 3, NO_EDGE = -1 };

/* A luxel that lies past an edge by this share of its width still counts as on it. */
static const double ON_EDGE = 0.01;

/* Grids and walls both lie on round numbers, and a point exactly in a wall is neither buried nor
 * able to see. So every point is moved by this much. */
static const Vec3 OFF_GRID = {{0.0213, 0.0137, 0.0079}};

/* More than that, so that a lamp which is exactly as far off a wall as the lift is in front. */
static const double LIFT_SHORTFALL = 0.03;

/* Edge i runs from corner i to the next. */
typedef struct {
    Vec3f outward;
    float distance; /* of its plane from corner 0, less the clearance if nothing is across */
    float inset;    /* that clearance */
    int32_t across; /* a face, or NO_FACE */
} Edge;

struct Outline {
    Vec3 centre;
    Vec3 footprint[2];          /* of a luxel, for its samples */
    double reach;               /* a luxel further than this from the face never shows on it */
    const Vec3 *corner_normals; /* NULL if it is flat */
    Edge edges[];
};

/* The same on a small face as on its large neighbour, so that both blur a shadow alike. */
static Vec3 footprint(const LuxelGrid *grid, int axis)
{
    /* Skewed axes can make a luxel far longer than its texture's scale asks for. */
    static const double LONG_LUXEL = 128;
    double widest = larger(LONG_LUXEL, 1 / vec3_length(grid->to_grid[axis].axis));
    Vec3 step = grid->steps[axis], unit = grid->units[axis];
    double length = larger(vec3_length(step), vec3_length(unit));
    return vec3_scale(vec3_unit(unit), smaller(length, widest));
}

bool placement_is_open_across(const Bake *bake, size_t face, uint32_t corner)
{
    const Surface *surface = &bake->occluders.surfaces.items[face];
    Vec3 from = surface->winding.points[corner];
    Vec3 to = surface->winding.points[(corner + 1) % surface->winding.count];
    Vec3 outward = vec3_unit(vec3_cross(surface->plane.normal, vec3_sub(to, from)));
    Vec3 middle = vec3_along(vec3_mix(from, to, 0.47), surface->plane.normal, 1);
    uint32_t before = level_contents_at(bake->level, vec3_along(middle, outward, -0.2));
    return surface->model
           || (!(before & CONTENTS_SOLID)
               && before == level_contents_at(bake->level, vec3_along(middle, outward, 0.2)));
}

static void outline_face(void *context, size_t face, Tracer *tracer)
{
    const Smoothing *smoothing = context;
    Lightmap *lightmap = &tracer->bake->lightmaps[face];
    if (!lightmap->tiles.count)
        return;
    const Surface *surface = &tracer->bake->occluders.surfaces.items[face];
    const Vec3 *points = surface->winding.points, *steps = lightmap->grid.steps;
    uint32_t count = surface->winding.count;
    Outline *outline = arena_take(tracer->kept, 1, sizeof *outline + count * sizeof(Edge));
    outline->centre = winding_centre(surface->winding);
    for (int axis = 0; axis < 2; axis++)
        outline->footprint[axis] = footprint(&lightmap->grid, axis);
    outline->reach =
        1 + larger(vec3_length(vec3_add(steps[0], steps[1])), vec3_distance(steps[0], steps[1]));
    outline->corner_normals = smoothing_corner_normals(tracer->kept, smoothing, (uint32_t)face);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 along = vec3_sub(points[(i + 1) % count], points[i]);
        Vec3 outward = vec3_unit(vec3_cross(surface->plane.normal, along));
        int32_t across = smoothing_face_across(smoothing, (uint32_t)face, i);
        if (across != NO_FACE && tracer->bake->occluders.by_contents
            && !placement_is_open_across(tracer->bake, face, i))
            across = NO_FACE;
        /* A face too thin for the clearance keeps a sliver round its centre. */
        double depth = vec3_dot(outward, vec3_sub(points[i], outline->centre));
        double inset =
            across == NO_FACE ? clamp(depth / 2, 0, tracer->bake->settings.clearance) : 0;
        double distance = vec3_dot(outward, vec3_sub(points[i], points[0])) - inset;
        outline->edges[i] = (Edge){to_vec3f(outward), (float)distance, (float)inset, across};
    }
    lightmap->outline = outline;
}

bool placement_prepare(Bake *bake)
{
    Arena arena = arena_like(bake->job->arena);
    Smoothing smoothing = smoothing_of(&arena, bake);
    bool ok = bake_each(bake, bake->level->faces.count, outline_face, &smoothing);
    arena_destroy(&arena);
    return ok;
}

static float edge_height(const Edge *edge, Vec3f from_corner)
{
    return edge->outward.x * from_corner.x + edge->outward.y * from_corner.y
           + edge->outward.z * from_corner.z - edge->distance;
}

/* Of the edges that the point is outside, the nearest; at a corner, the one it is further past. */
static int32_t nearest_edge(const Outline *outline, Winding winding, Vec3 point, double clearance,
                            Vec3 *nearest)
{
    Vec3f from_corner = to_vec3f(vec3_sub(point, winding.points[0]));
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
        /* A clearance is kept beside its own edge, and not along the next one in the same line. */
        if (height <= outline->edges[i].inset + 1e-3F && cost > 2 * clearance * clearance)
            continue;
        if (cost < least) {
            least = cost;
            found = (int32_t)i;
            *nearest = vec3_along(from, edge, along);
        }
    }
    return found;
}

static Vec3 moved_inside(const Outline *outline, Winding winding, Vec3 point)
{
    for (uint32_t i = 0; i < winding.count; i++) {
        float height =
            edge_height(&outline->edges[i], to_vec3f(vec3_sub(point, winding.points[0])));
        if (height > 0)
            point = vec3_along(point, to_vec3(outline->edges[i].outward), -height);
    }
    return point;
}

/* A point of a face. */
typedef struct {
    uint32_t face;
    Vec3 point;
    double shortfall; /* how far from there it should have been */
} FacePoint;

static FacePoint face_point_of(const Bake *bake, uint32_t face, Vec3 point, int crossings)
{
    for (;; crossings--) {
        const Outline *outline = bake->lightmaps[face].outline;
        Winding winding = bake->occluders.surfaces.items[face].winding;
        Vec3 nearest = point;
        int32_t edge = nearest_edge(outline, winding, point, bake->settings.clearance, &nearest);
        if (edge == NO_EDGE)
            return (FacePoint){face, point};
        if (!crossings || outline->edges[edge].across == NO_FACE)
            return (FacePoint){face, moved_inside(outline, winding, nearest),
                               vec3_distance(point, nearest)};
        face = (uint32_t)outline->edges[edge].across;
        Plane plane = bake->occluders.surfaces.items[face].plane;
        point = vec3_along(point, plane.normal, -plane_height(plane, point));
    }
}

static Vec3 lifted(const Bake *bake, FacePoint on_face)
{
    return vec3_along(vec3_add(on_face.point, OFF_GRID),
                      bake->occluders.surfaces.items[on_face.face].plane.normal,
                      bake->settings.lift - LIFT_SHORTFALL);
}

/* A ray along a curved surface may hit that surface itself, so there only a flat face is a wall. */
static void trace_along(Tracer *tracer, RaySource source, bool is_curved, RayPacket *packets,
                        uint32_t count)
{
    if (!is_curved) {
        tracer_any_hits(tracer, source, packets, count);
        return;
    }
    const Bake *bake = tracer->bake;
    tracer_first_hits(tracer, source, packets, count);
    for (RayPacket *packet = packets; packet < packets + count; packet++) {
        EACH_SLOT (lane, packet->stopped) {
            int32_t face = bake->occluders.surfaces.items[packet->polygon[lane]].face;
            const Outline *outline = face == NO_FACE ? NULL : bake->lightmaps[face].outline;
            if (outline && outline->corner_normals)
                packet->stopped &= ~(1U << lane);
        }
    }
}

enum { TILE_PACKETS = MOST_SLOTS / PACKET_LANES };

/* Fills the packets' lanes in turn with the rays of the `tried` slots. Returns how many have any.
 */
static uint32_t pack_rays(const Vec3 *starts, const Vec3 *goals, uint64_t tried,
                          RayPacket packets[TILE_PACKETS])
{
    uint32_t count = 0;
    EACH_SLOT (slot, tried) {
        RayPacket *packet = &packets[count / PACKET_LANES];
        lanes_set(&packet->start, count % PACKET_LANES, starts[slot]);
        lanes_set(&packet->delta, count % PACKET_LANES, vec3_sub(goals[slot], starts[slot]));
        packet->lanes |= 1U << count++ % PACKET_LANES;
    }
    return (count + PACKET_LANES - 1) / PACKET_LANES;
}

/* A face may run on under a detail wall, and its neighbour come out on the other side. This tells
 * which of the `tried` goals a wall cuts off from their starts. */
static uint64_t cut_off(Tracer *tracer, uint32_t face, const Vec3 *starts, const Vec3 *goals,
                        uint64_t tried)
{
    const Bake *bake = tracer->bake;
    if (!tried)
        return 0;
    RayPacket packets[TILE_PACKETS] = {0};
    RaySource source = {bake->occluders.surfaces.items[face].model, 1};
    trace_along(tracer, source, bake->lightmaps[face].outline->corner_normals != NULL, packets,
                pack_rays(starts, goals, tried, packets));
    uint64_t found = 0;
    uint32_t count = 0;
    EACH_SLOT (slot, tried) {
        found |= (uint64_t)(packets[count / PACKET_LANES].stopped >> count % PACKET_LANES & 1)
                 << slot;
        count++;
    }
    return found;
}

/* A tile's luxels on their way to their places. */
typedef struct {
    Tracer *tracer;
    Tile *tile;
    LuxelList *luxels;
    FacePoint own[MOST_SLOTS], tried[MOST_SLOTS]; /* the first never leaves the tile's face */
    Vec3 positions[MOST_SLOTS];                   /* over the second */
} TilePlacement;

static uint64_t buried_slots(const TilePlacement *placement, const Vec3 *points, uint64_t slots,
                             uint32_t *leaves)
{
    const Occluders *occluders = &placement->tracer->bake->occluders;
    return occluders_bury(occluders, placement->tracer->scratch,
                          occluders->surfaces.items[placement->tile->face].model, points, slots,
                          leaves);
}

static void place(TilePlacement *placement, uint64_t slots, const uint32_t *leaves)
{
    const Bake *bake = placement->tracer->bake;
    const Surface *surfaces = bake->occluders.surfaces.items;
    EACH_SLOT (slot, slots) {
        FacePoint on_face = placement->tried[slot];
        const Vec3 *corner_normals = bake->lightmaps[on_face.face].outline->corner_normals;
        Vec3 normal = smoothing_normal_at(&surfaces[on_face.face], corner_normals, on_face.point);
        uint32_t face = placement->tile->face;
        placement->luxels->items[placement->luxels->count++] =
            (Luxel){to_vec3f(placement->positions[slot]),
                    to_vec3f(normal),
                    light_pvs_cluster(&bake->pvs, leaves[slot]),
                    {face, (uint32_t)tile_luxel(placement->tile, &bake->lightmaps[face], slot)}};
    }
    placement->tile->placed |= slots;
}

static void place_where_open(TilePlacement *placement, uint64_t slots)
{
    uint32_t leaves[MOST_SLOTS];
    place(placement, slots & ~buried_slots(placement, placement->positions, slots, leaves), leaves);
}

/* A point that lies exactly in the side of a detail brush may have been moved into the brush. */
static void place_on_other_side(TilePlacement *placement, uint64_t slots)
{
    if (!slots)
        return;
    EACH_SLOT (slot, slots)
        placement->positions[slot] = vec3_along(placement->positions[slot], OFF_GRID, -2);
    place_where_open(placement, slots);
}

/* A point under a leaning wall, or just under a detail brush, is in the open a little further in.
 */
static void place_further_in(TilePlacement *placement, uint64_t slots)
{
    static const struct {
        double inward, downward; /* the second as a share of the lift, for a face in a crack */
    } RETREATS[] = {{0, 0}, {2, 0}, {6, 0}, {0, 0.75}};
    const Bake *bake = placement->tracer->bake;
    Vec3 centre = bake->lightmaps[placement->tile->face].outline->centre;
    Vec3 normal = bake->occluders.surfaces.items[placement->tile->face].plane.normal;
    for (size_t i = 0; i < COUNT_OF(RETREATS) && (slots &= ~placement->tile->placed); i++) {
        EACH_SLOT (slot, slots) {
            FacePoint on_face = placement->own[slot];
            double room = larger(vec3_distance(on_face.point, centre), 1e-9);
            on_face.point = vec3_mix(on_face.point, centre, smaller(RETREATS[i].inward / room, 1));
            placement->tried[slot] = on_face;
            placement->positions[slot] = vec3_along(lifted(bake, on_face), normal,
                                                    -RETREATS[i].downward * bake->settings.lift);
        }
        place_where_open(placement, slots);
    }
}

/* The outermost luxels of a grid that is averaged. They are not stored, and only count in their
 * neighbours' means, so one that would have to move need not be lit. */
static uint64_t border_slots(const Tile *tile, const LuxelGrid *grid)
{
    uint64_t slots = 0;
    for (uint32_t y = 0; y < tile->height; y++) {
        bool is_end = tile->row + y == 0 || tile->row + y + 1 == grid->height;
        for (uint32_t x = 0; x < tile->width; x++)
            slots |=
                (uint64_t)(is_end || tile->column + x == 0 || tile->column + x + 1 == grid->width)
                << (y * tile->width + x);
    }
    return slots;
}

static bool keeps_to_lattice(const Bake *bake, uint32_t face)
{
    return bake->occluders.surfaces.items[face].mapping->flags & SURFACE_ON_LATTICE;
}

/* Of the world, along which its lattice is projected. */
static int axis_of_lattice(const Lightmap *lightmap)
{
    return vec3_major_axis(
        vec3_cross(lightmap->grid.to_grid[0].axis, lightmap->grid.to_grid[1].axis));
}

/* A mesh buries nothing. So where one passes between a point and its twin on the other side of the
 * luxel's place, the point moves to the mesh's front. */
static void move_before_meshes(const TilePlacement *placement, uint64_t slots, Vec3 *points)
{
    const Surface *surfaces = placement->tracer->bake->occluders.surfaces.items;
    Vec3 twins[MOST_SLOTS];
    EACH_SLOT (slot, slots)
        twins[slot] = vec3_mix(points[slot], placement->positions[slot], 2);
    RayPacket packets[TILE_PACKETS] = {0};
    tracer_first_hits(placement->tracer, (RaySource){surfaces[placement->tile->face].model, 1},
                      packets, pack_rays(twins, points, slots, packets));
    uint32_t count = 0;
    EACH_SLOT (slot, slots) {
        const RayPacket *packet = &packets[count / PACKET_LANES];
        uint32_t lane = count++ % PACKET_LANES;
        if ((packet->stopped >> lane & 1)
            && plane_height(surfaces[packet->polygon[lane]].plane, points[slot]) < 0)
            points[slot] = twins[slot];
    }
}

/* Returns the slots whose positions are in the open, and moves those a hair off any wall, so that
 * they can see. As in q3map2, a point on a structural wall is open, and one on detail is not. */
static uint64_t settle_in_the_open(TilePlacement *placement, uint64_t slots, uint32_t *leaves)
{
    static const double HAIRS[][2] = {
        {0.0413, 0.0337}, {-0.0413, -0.0337}, {0.0413, -0.0337}, {-0.0413, 0.0337}};
    const Bake *bake = placement->tracer->bake;
    int major = axis_of_lattice(&bake->lightmaps[placement->tile->face]);
    Vec3 points[MOST_SLOTS], settled[MOST_SLOTS];
    uint32_t met[MOST_SLOTS];
    uint64_t open = 0, near_wall = 0, in_detail = 0;
    for (size_t i = 0; i < COUNT_OF(HAIRS); i++) {
        uint64_t tried = (i < 2 ? slots : near_wall) & ~in_detail;
        Vec3 hair = {0};
        for (int row = 0; row < 2; row++)
            hair.at[(major + 1 + row) % 3] = HAIRS[i][row];
        EACH_SLOT (slot, tried)
            points[slot] = vec3_add(placement->positions[slot], hair);
        uint64_t buried = buried_slots(placement, points, tried, met);
        EACH_SLOT (slot, tried & ~buried & ~open) {
            settled[slot] = points[slot];
            leaves[slot] = met[slot];
        }
        EACH_SLOT (slot, buried)
            in_detail |=
                (uint64_t) !(bake->level->leaves.items[met[slot]].contents & CONTENTS_SOLID)
                << slot;
        open |= tried & ~buried;
        near_wall |= buried;
    }
    if (open & ~near_wall)
        move_before_meshes(placement, open & ~near_wall, settled);
    EACH_SLOT (slot, open & ~in_detail)
        placement->positions[slot] = settled[slot];
    return open & ~in_detail;
}

/* A luxel stays on its lattice point, even past the edge. A buried one tries half a step each way,
 * in q3map2's order. But unlike there, none takes its light beyond a wall. */
static void place_on_lattice(TilePlacement *placement)
{
    static const double NUDGES[][2] = {{0, 0},       {-0.5, 0},   {0.5, 0},    {0, -0.5}, {0, 0.5},
                                       {-0.5, -0.5}, {0.5, -0.5}, {-0.5, 0.5}, {0.5, 0.5}};
    const Bake *bake = placement->tracer->bake;
    Tile *tile = placement->tile;
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    Vec3 normal = bake->occluders.surfaces.items[tile->face].plane.normal, lift = {0};
    int major = axis_of_lattice(lightmap), is_turned = major == 1; /* the first axis is the lower */
    lift.at[major] = copysign(bake->settings.lift - LIFT_SHORTFALL, normal.at[major]);
    Vec3 points[MOST_SLOTS], starts[MOST_SLOTS];
    uint64_t shown = 0, off_face = 0;
    for (uint32_t slot = 0; slot < tile->width * tile->height; slot++) {
        uint32_t row = tile->row + slot / tile->width;
        points[slot] = luxel_grid_point(&lightmap->grid, tile->column + slot % tile->width, row);
        FacePoint own = placement->tried[slot] = placement->own[slot] =
            face_point_of(bake, tile->face, points[slot], 0);
        starts[slot] = lifted(bake, own);
        shown |= (uint64_t)(own.shortfall <= lightmap->outline->reach) << slot;
        off_face |= (uint64_t)(own.shortfall > 2 * bake->settings.clearance) << slot;
    }
    for (size_t i = 0; i < COUNT_OF(NUDGES) && (shown &= ~tile->placed); i++) {
        Vec3 shift = vec3_along(vec3_along(lift, lightmap->grid.steps[is_turned], NUDGES[i][0]),
                                lightmap->grid.steps[!is_turned], NUDGES[i][1]);
        EACH_SLOT (slot, shown)
            placement->positions[slot] = vec3_add(points[slot], shift);
        uint32_t leaves[MOST_SLOTS];
        uint64_t open = settle_in_the_open(placement, shown, leaves);
        place(placement,
              open
                  & ~cut_off(placement->tracer, tile->face, starts, placement->positions,
                             open & off_face),
              leaves);
    }
    place_further_in(placement, shown & off_face);
    if (!tile->placed)
        place_further_in(placement, shown);
}

void placement_of_tile(Tracer *tracer, Tile *tile, LuxelList *luxels)
{
    const Bake *bake = tracer->bake;
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    TilePlacement placement;
    placement.tracer = tracer;
    placement.tile = tile;
    placement.luxels = luxels;
    assert(tile->width * tile->height <= MOST_SLOTS && !tile->placed);
    assert(luxels->count + tile->width * tile->height <= luxels->capacity);
    if (keeps_to_lattice(bake, tile->face)) {
        place_on_lattice(&placement);
        return;
    }
    const Vec3 *steps = lightmap->grid.steps;
    double on_edge = larger(ON_EDGE * smaller(vec3_length(steps[0]), vec3_length(steps[1])),
                            bake->settings.clearance);
    Vec3 starts[MOST_SLOTS];
    uint64_t near_own = 0, near_any = 0, on_surface = 0, crossed = 0;
    for (uint32_t slot = 0; slot < tile->width * tile->height; slot++) {
        uint32_t row = tile->row + slot / tile->width;
        Vec3 point = luxel_grid_point(&lightmap->grid, tile->column + slot % tile->width, row);
        FacePoint own = placement.own[slot] = face_point_of(bake, tile->face, point, 0);
        FacePoint tried = placement.tried[slot] =
            own.shortfall > 0 ? face_point_of(bake, tile->face, point, MOST_CROSSINGS) : own;
        starts[slot] = lifted(bake, own);
        placement.positions[slot] = lifted(bake, tried);
        near_own |= (uint64_t)(own.shortfall <= lightmap->outline->reach) << slot;
        near_any |= (uint64_t)(tried.shortfall <= lightmap->outline->reach) << slot;
        on_surface |= (uint64_t)(tried.shortfall <= on_edge) << slot;
        crossed |= (uint64_t)(tried.face != tile->face) << slot;
    }
    if (bake->settings.luxel_width > 0 && bake->settings.samples == 1) {
        uint64_t stored = ~border_slots(tile, &lightmap->grid);
        near_own &= stored;
        near_any &= stored | on_surface;
    }
    near_any &= ~cut_off(tracer, tile->face, starts, placement.positions, crossed & near_any);
    place_where_open(&placement, near_any);
    if (bake->settings.luxel_width > 0)
        place_on_other_side(&placement, near_any & on_surface & ~tile->placed);
    tile->unmoved = tile->placed & on_surface;
    place_further_in(&placement, near_own);
}

Vec3 placement_grid_point(const Bake *bake, const LuxelId *luxel)
{
    const LuxelGrid *grid = &bake->lightmaps[luxel->face].grid;
    uint32_t row = luxel->index / grid->width;
    return luxel_grid_point(grid, luxel->index % grid->width, row);
}

static double spread_of(const Bake *bake, uint32_t face)
{
    const Vec3 *footprint = bake->lightmaps[face].outline->footprint;
    return larger(bake->settings.blur, 0.5)
           * larger(vec3_length(vec3_add(footprint[0], footprint[1])),
                    vec3_distance(footprint[0], footprint[1]));
}

double placement_spread(const Bake *bake, const LuxelBlock *block)
{
    double spread = 0;
    for (uint32_t i = block->tiles.first; i < block->tiles.first + block->tiles.count; i++)
        spread = larger(spread, spread_of(bake, bake->tiles.items[bake->block_tiles[i]].face));
    return spread;
}

/* Whether all that is within `radius` of the point lies on the face. */
static bool is_deep_inside(const Outline *outline, Winding winding, Vec3 point, double radius)
{
    Vec3f from_corner = to_vec3f(vec3_sub(point, winding.points[0]));
    float highest = -INFINITY;
    for (uint32_t i = 0; i < winding.count; i++)
        highest = largerf(edge_height(&outline->edges[i], from_corner), highest);
    return highest < -radius;
}

static void spread_luxel(const Bake *bake, const LuxelId *luxel, uint64_t lane, uint32_t first,
                         uint32_t count, RayPacket *packets)
{
    const Outline *outline = bake->lightmaps[luxel->face].outline;
    /* Such a luxel's samples lie round the place that it was given, which they start from. */
    for (uint32_t i = 0; i < count && keeps_to_lattice(bake, luxel->face); i++) {
        const double *offset = bake->pattern.offsets[first + i];
        lanes_set(&packets[i].start, lane,
                  vec3_along(vec3_along(lanes_get(&packets[i].start, lane), outline->footprint[0],
                                        offset[0]),
                             outline->footprint[1], offset[1]));
    }
    if (keeps_to_lattice(bake, luxel->face))
        return;
    Vec3 centre = placement_grid_point(bake, luxel);
    bool is_inside = is_deep_inside(outline, bake->occluders.surfaces.items[luxel->face].winding,
                                    centre, spread_of(bake, luxel->face));
    for (uint32_t i = 0; i < count; i++) {
        const double *offset = bake->pattern.offsets[first + i];
        FacePoint on_face = {luxel->face,
                             vec3_along(vec3_along(centre, outline->footprint[0], offset[0]),
                                        outline->footprint[1], offset[1])};
        if (!is_inside)
            on_face = face_point_of(bake, luxel->face, on_face.point, MOST_CROSSINGS);
        lanes_set(&packets[i].start, lane, lifted(bake, on_face));
    }
}

/* Moves a sample back to its luxel's centre if something stands between the two. */
static void reset_cut_off(Tracer *tracer, RaySource source, const LuxelBatch *batch, bool is_curved,
                          uint32_t count, RayPacket *packets)
{
    const Vec3Lanes centres = batch->positions;
    for (RayPacket *packet = packets; packet < packets + count; packet++) {
        packet->lanes = batch->lanes;
        EACH_LANE (i) {
            packet->delta.x[i] = centres.x[i] - packet->start.x[i];
            packet->delta.y[i] = centres.y[i] - packet->start.y[i];
            packet->delta.z[i] = centres.z[i] - packet->start.z[i];
        }
    }
    trace_along(tracer, source, is_curved, packets, count);
    for (RayPacket *packet = packets; packet < packets + count; packet++)
        EACH_SLOT (lane, packet->stopped)
            lanes_set(&packet->start, lane, lanes_get(&centres, lane));
}

static void reset_buried(Tracer *tracer, uint32_t model, const LuxelBatch *batch, uint32_t lanes,
                         RayPacket *packet)
{
    Vec3 points[PACKET_LANES];
    uint32_t leaves[PACKET_LANES];
    EACH_SLOT (lane, lanes)
        points[lane] = lanes_get(&packet->start, lane);
    EACH_SLOT (lane, occluders_bury(&tracer->bake->occluders, tracer->scratch, model, points, lanes,
                                    leaves))
        lanes_set(&packet->start, lane, lanes_get(&batch->positions, lane));
}

void placement_of_samples(Tracer *tracer, const LuxelBatch *batch, const LuxelId *luxels,
                          uint32_t first, uint32_t count, RayPacket *packets)
{
    const Bake *bake = tracer->bake;
    for (uint32_t i = 0; i < count; i++)
        packets[i].start = batch->positions;

    uint32_t curved = 0, model = bake->occluders.surfaces.items[luxels->face].model;
    EACH_SLOT (lane, batch->lanes) {
        spread_luxel(bake, &luxels[lane], lane, first, count, packets);
        curved |= (uint32_t)(bake->lightmaps[luxels[lane].face].outline->corner_normals != NULL)
                  << lane;
    }
    reset_cut_off(tracer, (RaySource){model, 1}, batch, curved != 0, count, packets);
    for (uint32_t i = 0; curved && i < count; i++)
        reset_buried(tracer, model, batch, curved, &packets[i]);
}
