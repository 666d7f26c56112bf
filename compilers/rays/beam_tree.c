#include "compilers/rays/beam_tree.h"

#include <float.h>

enum { BINS = 16, DEEPEST_BY_AREA = 12, LEAST_FOR_THREADS = 1024 };

/* Polygons are grown by this much, and by the rounding of their coordinates, so that no ray slips
 * between two that meet. */
static const double OVERLAP = 0.01, ROUNDING = 4 * FLT_EPSILON;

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

/* In proportion to the chance that a beam of usual width meets the box. */
static float exposure(const FloatBox *box)
{
    static const float BEAM_WIDTH = 32;
    float x = box->maxs[0] - box->mins[0] + BEAM_WIDTH,
          y = box->maxs[1] - box->mins[1] + BEAM_WIDTH,
          z = box->maxs[2] - box->mins[2] + BEAM_WIDTH;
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
} Cut;

/* The surface area heuristic, over bins (Wald, 2007). */
static void try_axis(const Run *run, int axis, Cut *best)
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
        near_costs[bin] = count ? exposure(&near) * (float)count : INFINITY;
        grow(&near, &boxes[bin]);
        count += counts[bin];
    }
    count = 0;
    for (int bin = BINS - 1; bin > 0; bin--) {
        grow(&far, &boxes[bin]);
        count += counts[bin];
        float cost = count ? near_costs[bin] + exposure(&far) * (float)count : INFINITY;
        if (cost < best->cost)
            *best = (Cut){cost, axis, bin};
    }
}

/* Leaves the near half in `run`. Deep in the tree it just halves, which bounds the depth. */
static Run split(Run *run, unsigned depth)
{
    Cut cut = {INFINITY};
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
    Run far = run_of(run->items + near, run->count - near);
    *run = run_of(run->items, near);
    return far;
}

/* Splits the most exposed run that is too long for a node, or else sets free the polygons of one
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
                && (!widest || exposure(&run->box) > exposure(&widest->box)))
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

/* Twice its area long. The corners run clockwise about it. */
static Vec3 area_vector(Winding winding)
{
    Vec3 sum = {0};
    for (uint32_t i = 2; i < winding.count; i++)
        sum = vec3_add(sum, vec3_cross(vec3_sub(winding.points[i], winding.points[0]),
                                       vec3_sub(winding.points[i - 1], winding.points[0])));
    return sum;
}

static const BeamPolygon *polygon_of(Worker *worker, Winding winding, Vec3 normal, uint32_t index)
{
    int major = vec3_major_axis(normal), u = (major + 1) % 3, v = (major + 2) % 3;
    double margin = margin_of(winding_bounds(winding)), sense = normal.at[major] > 0 ? 1 : -1;
    Winding corners = polygon_true_corners(worker->scratch, winding);
    uint32_t count = (corners.count + EDGE_RUN - 1) / EDGE_RUN * EDGE_RUN;
    BeamPolygon *polygon =
        arena_take(worker->results, 1, sizeof *polygon + count * sizeof(BeamEdge));
    *polygon = (BeamPolygon){index, 0, (uint8_t)u, (uint8_t)v};
    for (uint32_t i = 0; i < corners.count; i++) {
        Vec3 along = vec3_sub(corners.points[(i + 1) % corners.count], corners.points[i]);
        Vec3 outward = vec3_unit(vec3(-sense * along.at[v], sense * along.at[u], 0));
        /* Welding leaves a polygon a little concave, so every corner has its say. */
        double limit = -INFINITY;
        for (const Vec3 *point = corners.points; point < corners.points + corners.count; point++)
            limit = larger(limit, outward.x * point->at[u] + outward.y * point->at[v]);
        polygon->edges[polygon->edge_count++] =
            (BeamEdge){(float)outward.x, (float)outward.y, (float)(limit + margin)};
    }
    while (polygon->edge_count < count)
        polygon->edges[polygon->edge_count++] = polygon->edges[0];
    return polygon;
}

typedef struct {
    Pool *pool;
    const RayPolygon *polygons;
    unsigned depth;
    BeamNode *node;
    Run runs[NODE_CHILDREN];
} Growth;

static const BeamNode *grow_node(const Growth *parent, Run run, Worker *worker);

static void grow_child(void *context, size_t child, Worker *worker)
{
    const Growth *growth = context;
    Run run = growth->runs[child];
    if (run.count > 1) {
        growth->node->children[child] = grow_node(growth, run, worker);
        return;
    }
    Winding winding = growth->polygons[run.items->index].winding;
    Vec3 normal = vec3_unit(area_vector(winding));
    for (int axis = 0; axis < 3; axis++)
        growth->node->planes[axis][child] = (float)normal.at[axis];
    growth->node->planes[3][child] = (float)vec3_dot(normal, winding_centre(winding));
    growth->node->children[child] = polygon_of(worker, winding, normal, run.items->index);
}

static const BeamNode *grow_node(const Growth *parent, Run run, Worker *worker)
{
    enum { ALIGNMENT = _Alignof(BeamNode) };
    uint8_t *room = NEW(worker->results, uint8_t, sizeof(BeamNode) + ALIGNMENT);
    BeamNode *node = (BeamNode *)(room + -(uintptr_t)room % ALIGNMENT);
    Growth growth = {parent->pool, parent->polygons, parent->depth + 1, node};
    uint32_t count = choose_children(run, growth.depth, growth.runs);
    for (uint32_t child = 0; child < count; child++) {
        const Run *own = &growth.runs[child];
        for (int axis = 0; axis < 3; axis++) {
            node->sides[axis][child] = own->box.mins[axis];
            node->sides[3 + axis][child] = own->box.maxs[axis];
        }
        *(own->count > 1 ? &node->nodes : &node->polygons) |= 1U << child;
        for (uint32_t i = 0; i < own->count; i++)
            node->filtered |= (uint32_t)growth.polygons[own->items[i].index].filtered << child;
    }
    if (run.count >= LEAST_FOR_THREADS)
        parallel_for(growth.pool, count, grow_child, &growth);
    else
        for (uint32_t child = 0; child < count; child++)
            grow_child(&growth, child, worker);
    return node;
}

typedef struct {
    Growth growth;
    Run all;
    const BeamNode *root;
} Planting;

static void grow_root(void *context, size_t index, Worker *worker)
{
    (void)index;
    Planting *planting = context;
    planting->root = grow_node(&planting->growth, planting->all, worker);
}

BeamScene beam_scene_of(Arena *scratch, Pool *pool, const RayPolygon *polygons, size_t count)
{
    BeamScene scene = {.kernel = beam_kernel_avx512()};
    if (!scene.kernel)
        scene.kernel = beam_kernel_avx2() ? beam_kernel_avx2() : beam_kernel_portable();
    Item *items = arena_take(scratch, count, sizeof *items);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!(vec3_length(area_vector(polygons[i].winding)) > OVERLAP * OVERLAP))
            continue;
        Box box = winding_bounds(polygons[i].winding);
        box = box_grown(box, 2 * margin_of(box));
        items[kept++] = (Item){{{(float)box.mins.x, (float)box.mins.y, (float)box.mins.z},
                                {(float)box.maxs.x, (float)box.maxs.y, (float)box.maxs.z}},
                               i};
    }
    Planting planting = {{pool, polygons}, run_of(items, kept)};
    parallel_for(pool, 1, grow_root, &planting);
    scene.root = planting.root;
    return scene;
}
