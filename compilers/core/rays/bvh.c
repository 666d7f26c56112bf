#include "compilers/core/rays/bvh_node.h"

#include <assert.h>
#include <float.h>

enum { BINS = 16, DEEPEST_BY_AREA = 12, LEAST_FOR_THREADS = 1024 };

/* Polygons are grown by this much, and by the rounding of their coordinates, so that no ray slips
 * between two that meet. */
static const double OVERLAP = 0.01, ROUNDING = 4 * FLT_EPSILON;

/* A corner this near the line between its neighbours is on it, but for rounding. */
static const double STRAIGHT = 1e-4;

typedef struct {
    float mins[3], maxs[3];
} FloatBox;

typedef struct {
    FloatBox box;
    uint32_t index;
} Item;

typedef struct {
    Item *items;
    uint32_t count;
    FloatBox box;
} Run;

static const FloatBox NO_BOX = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

static void grow(FloatBox *box, const FloatBox *more)
{
    for (int axis = 0; axis < 3; axis++) {
        box->mins[axis] = smallerf(more->mins[axis], box->mins[axis]);
        box->maxs[axis] = largerf(more->maxs[axis], box->maxs[axis]);
    }
}

/* In proportion to the chance that a shaft of usual width meets the box. */
static float area_cost(const FloatBox *box)
{
    static const float SHAFT_WIDTH = 32;
    float x = box->maxs[0] - box->mins[0] + SHAFT_WIDTH,
          y = box->maxs[1] - box->mins[1] + SHAFT_WIDTH,
          z = box->maxs[2] - box->mins[2] + SHAFT_WIDTH;
    return x * y + y * z + z * x;
}

static Run run_of(Item *items, uint32_t count)
{
    Run run = {items, count, NO_BOX};
    for (uint32_t i = 0; i < count; i++)
        grow(&run.box, &items[i].box);
    return run;
}

static int bin_of(const Run *run, const Item *item, int axis)
{
    float middle = (item->box.mins[axis] + item->box.maxs[axis]) / 2 - run->box.mins[axis];
    float share = middle / (run->box.maxs[axis] - run->box.mins[axis]);
    return share > 0 && share < 1 ? (int)(share * BINS) : 0;
}

typedef struct {
    float cost;
    int axis, bin; /* the first bin of the far half */
} Split;

/* The surface area heuristic, over bins (Wald, 2007). */
static void try_axis(const Run *run, int axis, Split *best)
{
    FloatBox boxes[BINS], near = NO_BOX, far = NO_BOX;
    uint32_t counts[BINS] = {0}, count = 0;
    float near_costs[BINS];
    for (int bin = 0; bin < BINS; bin++)
        boxes[bin] = NO_BOX;
    for (uint32_t i = 0; i < run->count; i++) {
        int bin = bin_of(run, &run->items[i], axis);
        grow(&boxes[bin], &run->items[i].box);
        counts[bin]++;
    }
    for (int bin = 0; bin < BINS; bin++) {
        near_costs[bin] = count ? area_cost(&near) * (float)count : INFINITY;
        grow(&near, &boxes[bin]);
        count += counts[bin];
    }
    count = 0;
    for (int bin = BINS - 1; bin > 0; bin--) {
        grow(&far, &boxes[bin]);
        count += counts[bin];
        float cost = count ? near_costs[bin] + area_cost(&far) * (float)count : INFINITY;
        if (cost < best->cost)
            *best = (Split){cost, axis, bin};
    }
}

/* Leaves the near half in `run`. Deep in the tree it just halves, which bounds the depth. */
static Run split(Run *run, unsigned depth)
{
    Split cut = {INFINITY};
    for (int axis = 0; axis < 3 && depth < DEEPEST_BY_AREA; axis++)
        try_axis(run, axis, &cut);
    uint32_t near = cut.bin ? 0 : run->count / 2;
    for (uint32_t i = 0; cut.bin && i < run->count; i++) {
        Item item = run->items[i];
        if (bin_of(run, &item, cut.axis) < cut.bin) {
            run->items[i] = run->items[near];
            run->items[near++] = item;
        }
    }
    assert(near > 0 && near < run->count);
    Run far = run_of(run->items + near, run->count - near);
    *run = run_of(run->items, near);
    return far;
}

/* Splits the largest run that is too long for a node, or else sets free the polygons of one
 * that fits in this node, until neither can be done. */
static uint32_t choose_children(Run whole, unsigned depth, Run runs[NODE_CHILDREN])
{
    uint32_t count = whole.count > 0;
    runs[0] = whole;
    while (count < NODE_CHILDREN) {
        Run *widest = NULL;
        for (Run *run = runs; run < runs + count; run++) {
            bool opens = run->count > NODE_CHILDREN || count + run->count - 1 <= NODE_CHILDREN;
            if (run->count > 1 && opens
                && (!widest || area_cost(&run->box) > area_cost(&widest->box)))
                widest = run;
        }
        if (!widest)
            break;
        if (widest->count > NODE_CHILDREN) {
            runs[count++] = split(widest, depth);
            continue;
        }
        for (uint32_t i = 1; i < widest->count; i++)
            runs[count++] = run_of(&widest->items[i], 1);
        *widest = run_of(widest->items, 1);
    }
    return count;
}

static double margin_of(Box box)
{
    return OVERLAP + ROUNDING * larger(vec3_length(box.mins), vec3_length(box.maxs));
}

Winding polygon_true_corners(Arena *arena, Winding winding)
{
    Vec3 *kept = arena_take(arena, winding.count, sizeof *kept);
    uint32_t count = 0;
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 from = count ? kept[count - 1] : winding.points[winding.count - 1];
        Vec3 edge = vec3_sub(winding.points[i + 1 < winding.count ? i + 1 : 0], from);
        Vec3 off = vec3_cross(edge, vec3_sub(winding.points[i], from));
        if (vec3_dot(off, off) > STRAIGHT * STRAIGHT * vec3_dot(edge, edge))
            kept[count++] = winding.points[i];
    }
    return count >= 3 ? (Winding){kept, count} : winding;
}

/* Twice its area long. The corners run clockwise about it. */
static Vec3 area_vector(Winding winding)
{
    Vec3 sum = {0};
    for (uint32_t i = 2; i < winding.count; i++)
        sum = vec3_add(sum, vec3_cross(vec3_sub(winding.points[i], winding.points[0]),
                                       vec3_sub(winding.points[i - 1], winding.points[0])));
    return sum;
}

static const BvhPolygon *polygon_of(Arena *arena, Arena *scratch, Winding winding, Vec3 normal,
                                    uint32_t index)
{
    int major = vec3_major_axis(normal), u = (major + 1) % 3, v = (major + 2) % 3;
    double margin = margin_of(winding_bounds(winding)), sense = normal.at[major] > 0 ? 1 : -1;
    Winding corners = polygon_true_corners(scratch, winding);
    uint32_t count = (corners.count + EDGE_RUN - 1) / EDGE_RUN * EDGE_RUN;
    BvhPolygon *polygon = arena_take(arena, 1, sizeof *polygon + count * sizeof(BvhEdge));
    *polygon = (BvhPolygon){index, 0, (uint8_t)u, (uint8_t)v};
    for (uint32_t i = 0; i < corners.count; i++) {
        Vec3 along = vec3_sub(corners.points[(i + 1) % corners.count], corners.points[i]);
        Vec3 outward = vec3_unit(vec3(-sense * along.at[v], sense * along.at[u], 0));
        /* Welding leaves a polygon a little concave, so every corner has its say. */
        double limit = -INFINITY;
        for (const Vec3 *point = corners.points; point < corners.points + corners.count; point++)
            limit = larger(limit, outward.x * point->at[u] + outward.y * point->at[v]);
        polygon->edges[polygon->edge_count++] =
            (BvhEdge){(float)outward.x, (float)outward.y, (float)(limit + margin)};
    }
    while (polygon->edge_count < count)
        polygon->edges[polygon->edge_count++] = polygon->edges[0];
    return polygon;
}

typedef struct {
    Pool *pool;
    WorkerArenas *memory;
    const RayPolygon *polygons;
    unsigned depth;
    BvhNode *node;
    Run runs[NODE_CHILDREN];
} NodeBuild;

static const BvhNode *build_node(const NodeBuild *parent, Run run, Worker *worker);

static void build_child(void *context, size_t child, Worker *worker)
{
    const NodeBuild *build = context;
    Run run = build->runs[child];
    if (run.count > 1) {
        build->node->children[child] = build_node(build, run, worker);
        return;
    }
    Winding winding = build->polygons[run.items->index].winding;
    Vec3 normal = vec3_unit(area_vector(winding));
    for (int axis = 0; axis < 3; axis++)
        build->node->planes[axis][child] = (float)normal.at[axis];
    build->node->planes[3][child] = (float)vec3_dot(normal, winding_centre(winding));
    build->node->children[child] = polygon_of(worker_arena(build->memory, worker), worker->scratch,
                                              winding, normal, run.items->index);
}

static const BvhNode *build_node(const NodeBuild *parent, Run run, Worker *worker)
{
    enum { ALIGNMENT = _Alignof(BvhNode) };
    uint8_t *room = NEW(worker_arena(parent->memory, worker), uint8_t, sizeof(BvhNode) + ALIGNMENT);
    BvhNode *node = (BvhNode *)(room + -(uintptr_t)room % ALIGNMENT);
    NodeBuild build = {parent->pool, parent->memory, parent->polygons, parent->depth + 1, node};
    uint32_t count = choose_children(run, build.depth, build.runs);
    assert(count <= NODE_CHILDREN);
    for (uint32_t child = 0; child < count; child++) {
        const Run *own = &build.runs[child];
        for (int axis = 0; axis < 3; axis++) {
            node->sides[axis][child] = own->box.mins[axis];
            node->sides[3 + axis][child] = own->box.maxs[axis];
        }
        *(own->count > 1 ? &node->nodes : &node->polygons) |= 1U << child;
        for (uint32_t i = 0; i < own->count; i++)
            node->filtered |= (uint32_t)build.polygons[own->items[i].index].filtered << child;
    }
    if (run.count >= LEAST_FOR_THREADS)
        parallel_for(build.pool, count, build_child, &build);
    else
        for (uint32_t child = 0; child < count; child++)
            build_child(&build, child, worker);
    return node;
}

typedef struct {
    NodeBuild top;
    size_t count;
    const BvhNode *root;
} RootBuild;

/* A work item, so that it has a worker's memory. */
static void build_root(void *context, size_t index, Worker *worker)
{
    (void)index;
    RootBuild *build = context;
    const RayPolygon *polygons = build->top.polygons;
    Item *items = arena_take(worker->scratch, build->count, sizeof *items);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < build->count; i++) {
        if (!(vec3_length(area_vector(polygons[i].winding)) > OVERLAP * OVERLAP))
            continue;
        Box box = winding_bounds(polygons[i].winding);
        box = box_grown(box, 2 * margin_of(box));
        items[kept++] = (Item){{{(float)box.mins.x, (float)box.mins.y, (float)box.mins.z},
                                {(float)box.maxs.x, (float)box.maxs.y, (float)box.maxs.z}},
                               i};
    }
    build->root = build_node(&build->top, run_of(items, kept), worker);
}

Bvh bvh_build(WorkerArenas *memory, Pool *pool, const RayPolygon *polygons, size_t count)
{
    assert(count <= INT32_MAX);
    const BvhKernel *kernel = bvh_kernel_avx512();
    if (!kernel)
        kernel = bvh_kernel_avx2() ? bvh_kernel_avx2() : bvh_kernel_portable();
    RootBuild build = {{pool, memory, polygons}, count};
    parallel_for(pool, 1, build_root, &build);
    return (Bvh){build.root, kernel};
}
