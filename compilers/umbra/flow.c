/* A depth-first walk of portal chains. A line through the source and the last gate passed stays
 * within the planes that separate those two, so the next gate is cut down to that fence, and the
 * source to the fence of the next and the last. A branch ends when a polygon vanishes, or when
 * nothing that all its gates might see is still unseen. */
#include "compilers/umbra/flow.h"

#include <string.h>

typedef struct Frame Frame;
struct Frame {
    Polygon source, pass;
    FloatPlane pass_plane;
    Fence fence;
    bool has_fence;
    uint32_t cluster, next_gate;
    uint64_t *might;
    Frame *outer, *inner; /* inner frames are kept for reuse */
};

typedef struct {
    const Flow *flow;
    const Kernels *kernels;
    Arena *arena;
    Vec3 origin; /* the source's centre: floats are finest where errors would grow most */
    FloatPlane source_plane;
    uint64_t *seen, *on_path;
} Walk;

static FloatPlane plane_of(const Walk *walk, const Gate *gate)
{
    Vec3 normal = gate->plane.normal;
    return (FloatPlane){(float)normal.x, (float)normal.y, (float)normal.z,
                        (float)-plane_height(gate->plane, walk->origin)};
}

static void close_polygon(Polygon *polygon, uint32_t count)
{
    polygon->count = count;
    polygon->x[count] = polygon->x[0];
    polygon->y[count] = polygon->y[0];
    polygon->z[count] = polygon->z[0];
}

static void load_polygon(const Walk *walk, const Gate *gate, Polygon *out)
{
    for (uint32_t i = 0; i < gate->winding.count; i++) {
        Vec3 point = vec3_sub(gate->winding.points[i], walk->origin);
        out->x[i] = (float)point.x;
        out->y[i] = (float)point.y;
        out->z[i] = (float)point.z;
    }
    close_polygon(out, gate->winding.count);
}

/* A cut that would need too many corners is skipped, which can only show more. */
static void cut_polygon(Polygon *polygon, const float *heights, uint32_t sides)
{
    float x[2 * POLYGON_MOST_CORNERS], y[COUNT_OF(x)], z[COUNT_OF(x)];
    uint32_t count = 0, front = sides & 0xFFFF, back = sides >> 16;
    for (uint32_t i = 0; i < polygon->count; i++) {
        uint32_t next = i + 1 < polygon->count ? i + 1 : 0;
        x[count] = polygon->x[i];
        y[count] = polygon->y[i];
        z[count] = polygon->z[i];
        count += ~back >> i & 1;
        if (((front >> i & back >> next) | (back >> i & front >> next)) & 1) {
            float share = heights[i] / (heights[i] - heights[next]);
            x[count] = polygon->x[i] + share * (polygon->x[next] - polygon->x[i]);
            y[count] = polygon->y[i] + share * (polygon->y[next] - polygon->y[i]);
            z[count++] = polygon->z[i] + share * (polygon->z[next] - polygon->z[i]);
        }
    }
    if (count > POLYGON_MOST_CORNERS)
        return;
    for (uint32_t i = 0; i < count; i++) {
        polygon->x[i] = x[i];
        polygon->y[i] = y[i];
        polygon->z[i] = z[i];
    }
    close_polygon(polygon, count);
}

static Side keep_front(const Walk *walk, Polygon *polygon, FloatPlane plane)
{
    float heights[POLYGON_MOST_CORNERS];
    uint32_t sides = walk->kernels->measure(polygon, plane, SIGHT_EPSILON, heights);
    Side side = (Side)((sides & 0xFFFF ? SIDE_FRONT : 0) | (sides >> 16 ? SIDE_BACK : 0));
    if (side == SIDE_BOTH)
        cut_polygon(polygon, heights, sides);
    return side;
}

static FloatPlane flipped(FloatPlane plane)
{
    return (FloatPlane){-plane.x, -plane.y, -plane.z, -plane.distance};
}

static bool agree(FloatPlane a, FloatPlane b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z > 0;
}

static bool keep_within(const Walk *walk, Polygon *polygon, const Fence *fence)
{
    uint64_t cuts = walk->kernels->fence_cuts(fence, polygon, SIGHT_EPSILON);
    if (cuts == FENCE_EXCLUDES)
        return false;
    for (; cuts; cuts &= cuts - 1) {
        int k = __builtin_ctzll(cuts);
        if (!(keep_front(walk, polygon,
                         (FloatPlane){fence->x[k], fence->y[k], fence->z[k], fence->distance[k]})
              & SIDE_FRONT))
            return false;
    }
    return true;
}

/* Encloses all that lines through both polygons reach beyond the second. Turned around, it
 * encloses where they come from before the first. */
static void build_fence(const Walk *walk, Fence *fence, const Polygon *first,
                        FloatPlane first_plane, const Polygon *second, FloatPlane second_plane)
{
    fence->count = 0;
    walk->kernels->add_separators(fence, first, first_plane, second, 1, SIGHT_EPSILON);
    walk->kernels->add_separators(fence, second, second_plane, first, -1, SIGHT_EPSILON);
}

static void turn_around(Fence *fence)
{
    for (uint32_t k = 0; k < fence->count; k++) {
        fence->x[k] = -fence->x[k];
        fence->y[k] = -fence->y[k];
        fence->z[k] = -fence->z[k];
        fence->distance[k] = -fence->distance[k];
    }
}

/* Narrows `inner`'s polygons to the lines that pass them and the frame's. False if none does. */
static bool passes(const Walk *walk, Frame *frame, const Gate *gate, Frame *inner)
{
    inner->pass_plane = plane_of(walk, gate);
    load_polygon(walk, gate, &inner->pass);
    if (frame->outer) {
        if (!frame->has_fence)
            build_fence(walk, &frame->fence, &frame->source, walk->source_plane, &frame->pass,
                        frame->pass_plane);
        frame->has_fence = true;
        if (!keep_within(walk, &inner->pass, &frame->fence))
            return false;
    }
    /* A polygon within the other's plane has a sliver of a cluster before it, which sight crosses
     * if both lead the same way. */
    bool same_way = agree(walk->source_plane, inner->pass_plane);
    Side ahead = keep_front(walk, &inner->pass, walk->source_plane);
    if (ahead == SIDE_BACK || (ahead == SIDE_ON && !same_way))
        return false;
    inner->source = frame->source;
    Side behind = keep_front(walk, &inner->source, flipped(inner->pass_plane));
    return behind & SIDE_FRONT || (behind == SIDE_ON && same_way);
}

static bool narrow_source(const Walk *walk, const Frame *frame, Frame *inner)
{
    if (!frame->outer)
        return true;
    Fence *fence = &inner->fence; /* not yet needed for its own purpose */
    build_fence(walk, fence, &frame->pass, frame->pass_plane, &inner->pass, inner->pass_plane);
    turn_around(fence);
    return keep_within(walk, &inner->source, fence);
}

static Frame *new_frame(const Walk *walk, Frame *outer)
{
    Frame *frame = NEW(walk->arena, Frame, 1);
    frame->might = arena_take(walk->arena, walk->flow->gates->words, sizeof(uint64_t));
    frame->outer = outer;
    return frame;
}

static void enter(const Walk *walk, Frame *frame, uint32_t cluster)
{
    frame->cluster = cluster;
    frame->next_gate = walk->flow->gates->first[cluster];
    frame->has_fence = false;
    bits_add(walk->on_path, cluster);
}

/* Tries the frame's next gate, and returns the frame to go on with. */
static Frame *step(const Walk *walk, Frame *frame)
{
    const Flow *flow = walk->flow;
    if (frame->next_gate == flow->gates->first[frame->cluster + 1]) {
        walk->on_path[frame->cluster / 64] &= ~((uint64_t)1 << frame->cluster % 64);
        return frame->outer;
    }
    uint32_t index = frame->next_gate++;
    const Gate *gate = &flow->gates->gates[index];
    if (!bits_has(frame->might, gate->to) || bits_has(walk->on_path, gate->to))
        return frame;
    Frame *inner = frame->inner = frame->inner ? frame->inner : new_frame(walk, frame);
    if (!walk->kernels->intersect_has_new(inner->might, frame->might,
                                          flow->bound(flow->context, index), walk->seen,
                                          flow->gates->words)
        || !passes(walk, frame, gate, inner) || !narrow_source(walk, frame, inner))
        return frame;
    bits_add(walk->seen, gate->to);
    enter(walk, inner, gate->to);
    return inner;
}

void flow_from_gate(const Flow *flow, uint32_t gate, Arena *scratch, uint64_t *seen)
{
    const Gate *source = &flow->gates->gates[gate];
    size_t words = flow->gates->words;
    Walk walk = {flow,           flow->kernels, scratch,
                 source->centre, .seen = seen,  .on_path = NEW(scratch, uint64_t, words)};
    walk.source_plane = plane_of(&walk, source);
    Frame *frame = new_frame(&walk, NULL);
    memcpy(frame->might, flow->bound(flow->context, gate), words * sizeof(uint64_t));
    load_polygon(&walk, source, &frame->source);
    bits_add(seen, source->to);
    bits_add(walk.on_path, source->from);
    enter(&walk, frame, source->to);
    while (frame)
        frame = step(&walk, frame);
}
