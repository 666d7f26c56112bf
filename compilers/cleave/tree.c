#include "compilers/cleave/tree.h"

#include "compilers/cleave/scene.h"
#include "compilers/cleave/splitter.h"

#include <stdlib.h>

enum {
    /* Larger sets are split a level at a time on the pool; smaller ones are one item each. */
    MOST_IN_ONE_ITEM = 256,
};

/* A facet may reach CONTACT_EPSILON across a plane without being split, or every corner that is a
 * hair off the grid would cost a leaf. What reaches across is remembered as a fringe. It matters
 * only where a cell is itself that thin: there, a wall that crosses the cell is all fringe, and
 * without it the cell would join the level to the void, or stand as a sheet across a room. */
static const double FRINGE_EPSILON = 1e-6, THIN = 2.5 * CONTACT_EPSILON, PARALLEL = 0.98;

typedef LIST(Splinter) SplinterList;

typedef struct Branch Branch;
struct Branch {
    SplinterList splinters; /* in the order of their planes */
    FacetList fringes;
    const Branch *parent;
    uint32_t plane;
    bool is_hint;
    Branch *children; /* front, back; none for a leaf */
};

typedef struct {
    const Planes *planes;
    TreeEffort effort;
    LIST(Branch *) frontier;
} Grower;

static int compare_splinters(const void *left, const void *right)
{
    const Splinter *a = left, *b = right;
    if (a->plane != b->plane)
        return a->plane < b->plane ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool lies_in(const Grower *grower, Facet facet, uint32_t plane_index)
{
    Plane plane = planes_at(grower->planes, plane_index);
    return facet.plane == plane_index
           || (fabs(vec3_dot(planes_at(grower->planes, facet.plane).normal, plane.normal))
                   > PARALLEL
               && winding_side(facet.winding, plane, CONTACT_EPSILON) == SIDE_ON);
}

/* Gives the children in `sides` their parts of the facet, as fringes. */
static void share_fringe(const Grower *grower, Branch *branch, Arena *arena, Facet facet,
                         unsigned sides)
{
    Winding parts[2];
    winding_split(arena, facet.winding, planes_at(grower->planes, branch->plane), FRINGE_EPSILON,
                  sides & SIDE_FRONT ? &parts[0] : NULL, sides & SIDE_BACK ? &parts[1] : NULL);
    for (int side = 0; side < 2; side++)
        if ((sides >> side & 1) && parts[side].count)
            LIST_PUSH(arena, &branch->children[side].fringes, (Facet){parts[side], facet.plane});
}

static void share_splinter(const Grower *grower, Branch *branch, Arena *arena,
                           const Splinter *splinter, Side side)
{
    Plane plane = planes_at(grower->planes, branch->plane);
    Facet facet = {splinter->winding, splinter->plane, splinter->is_hint};
    if (side == SIDE_BOTH) {
        Winding parts[2];
        winding_split(arena, facet.winding, plane, FRINGE_EPSILON, &parts[0], &parts[1]);
        for (int child = 0; child < 2; child++)
            LIST_PUSH(
                arena, &branch->children[child].splinters,
                splinter_of((Facet){parts[child], facet.plane, facet.is_hint}, splinter->order));
    } else if (side == SIDE_ON && lies_in(grower, facet, branch->plane)) {
        branch->is_hint |= facet.is_hint;
    } else {
        if (side != SIDE_ON)
            LIST_PUSH(arena, &branch->children[side == SIDE_BACK].splinters, *splinter);
        if (!facet.is_hint && splinter_may_touch(splinter, plane))
            share_fringe(grower, branch, arena, facet, SIDE_BOTH ^ side);
    }
}

static void split_branch(const Grower *grower, Branch *branch, Arena *lasting, Arena *passing)
{
    const Splinter *splinters = branch->splinters.items;
    uint32_t count = (uint32_t)branch->splinters.count, counts[2] = {0};
    branch->plane = splitter_choose(grower->planes, splinters, count, grower->effort);
    Plane plane = planes_at(grower->planes, branch->plane);
    uint8_t *sides = arena_take(passing, count, 1);
    for (uint32_t i = 0; i < count; i++) {
        sides[i] =
            splinters[i].plane == branch->plane ? SIDE_ON : splinter_side(&splinters[i], plane);
        counts[0] += (sides[i] & SIDE_FRONT) != 0;
        counts[1] += (sides[i] & SIDE_BACK) != 0;
    }
    branch->children = NEW(lasting, Branch, 2);
    for (int side = 0; side < 2; side++) {
        branch->children[side].parent = branch;
        LIST_RESERVE(passing, &branch->children[side].splinters, counts[side]);
    }
    for (uint32_t i = 0; i < count; i++)
        share_splinter(grower, branch, passing, &splinters[i], (Side)sides[i]);
    for (size_t i = 0; i < branch->fringes.count; i++)
        if (!lies_in(grower, branch->fringes.items[i], branch->plane))
            share_fringe(grower, branch, passing, branch->fringes.items[i], SIDE_BOTH);
}

/* The side of the branch's cell that its parent's plane makes, looking out. */
static Plane outer_wall(const Grower *grower, const Branch *branch)
{
    return planes_at(grower->planes, branch->parent->plane ^ (branch == branch->parent->children));
}

static bool is_thin_at(const Grower *grower, const Branch *cell, Vec3 point)
{
    for (const Branch *one = cell; one->parent; one = one->parent) {
        Plane wall = outer_wall(grower, one);
        for (const Branch *other = one->parent; other->parent && plane_height(wall, point) > -THIN;
             other = other->parent)
            if (vec3_dot(outer_wall(grower, other).normal, wall.normal) < -PARALLEL
                && plane_height(outer_wall(grower, other), point) > -THIN)
                return true;
    }
    return false;
}

static void promote_fringes(const Grower *grower, Branch *branch, Arena *arena)
{
    size_t kept = 0;
    for (size_t i = 0; i < branch->fringes.count; i++) {
        Facet fringe = branch->fringes.items[i];
        if (is_thin_at(grower, branch, winding_centre(fringe.winding)))
            LIST_PUSH(arena, &branch->splinters, splinter_of(fringe, 0));
        else
            branch->fringes.items[kept++] = fringe;
    }
    branch->fringes.count = kept;
}

static void grow_wholly(const Grower *grower, Branch *branch, Worker *worker)
{
    ArenaMark mark = arena_mark(worker->scratch);
    if (!branch->splinters.count)
        promote_fringes(grower, branch, worker->scratch);
    if (branch->splinters.count) {
        split_branch(grower, branch, worker->results, worker->scratch);
        grow_wholly(grower, &branch->children[0], worker);
        grow_wholly(grower, &branch->children[1], worker);
    }
    branch->splinters = (SplinterList){0};
    arena_rewind(worker->scratch, mark);
}

static void grow(void *context, size_t index, Worker *worker)
{
    const Grower *grower = context;
    Branch *branch = grower->frontier.items[index];
    if (branch->splinters.count > MOST_IN_ONE_ITEM)
        split_branch(grower, branch, worker->results, worker->results);
    else
        grow_wholly(grower, branch, worker);
}

static uint32_t count_nodes(const Branch *branch)
{
    return branch->children
               ? 1 + count_nodes(&branch->children[0]) + count_nodes(&branch->children[1])
               : 0;
}

static int32_t flatten(Tree *tree, const Branch *branch)
{
    if (!branch->children)
        return -1 - (int32_t)tree->leaf_count++;
    uint32_t index = tree->node_count++;
    tree->nodes[index].plane = branch->plane;
    tree->is_hint[index] = branch->is_hint;
    for (int side = 0; side < 2; side++)
        tree->nodes[index].children[side] = flatten(tree, &branch->children[side]);
    return (int32_t)index;
}

Tree tree_build(Arena *arena, Pool *pool, const Planes *planes, FacetList facets, TreeEffort effort)
{
    Branch root = {0};
    LIST_RESERVE(arena, &root.splinters, facets.count + 1);
    for (uint32_t i = 0; i < facets.count; i++)
        LIST_PUSH(arena, &root.splinters, splinter_of(facets.items[i], i));
    qsort(root.splinters.items, facets.count, sizeof(Splinter), compare_splinters);

    Grower grower = {planes, effort};
    LIST_PUSH(arena, &grower.frontier, &root);
    for (int depth = 0; grower.frontier.count && depth < LEVEL_MOST_DEPTH - 2 * MOST_IN_ONE_ITEM;
         depth++) {
        parallel_for(pool, grower.frontier.count, grow, &grower);
        Grower next = {planes, effort};
        for (size_t i = 0; i < grower.frontier.count; i++)
            for (int side = 0;
                 side < 2 && grower.frontier.items[i]->splinters.count > MOST_IN_ONE_ITEM; side++)
                LIST_PUSH(arena, &next.frontier, &grower.frontier.items[i]->children[side]);
        grower = next;
    }

    uint32_t count = count_nodes(&root);
    Tree tree = {planes, NEW(arena, Node, count), NEW(arena, bool, count)};
    tree.too_deep = grower.frontier.count > 0;
    tree.head = flatten(&tree, &root);
    return tree;
}

uint32_t tree_leaf_at(const Tree *tree, Vec3 point)
{
    int32_t child = tree->head;
    while (child >= 0) {
        const Node *node = &tree->nodes[child];
        child = node->children[plane_height(planes_at(tree->planes, node->plane), point) < 0];
    }
    return (uint32_t)(-1 - child);
}

bool tree_cut(const Tree *tree, Arena *scratch, int32_t child, Winding winding, Vec3 normal,
              double epsilon, LeafVisitor *visit, void *context)
{
    while (child >= 0) {
        const Node *node = &tree->nodes[child];
        Plane plane = planes_at(tree->planes, node->plane);
        Side side = winding_side(winding, plane, epsilon);
        if (side == SIDE_BOTH) {
            Winding front;
            winding_split(scratch, winding, plane, epsilon, &front, &winding);
            if (!tree_cut(tree, scratch, node->children[0], front, normal, epsilon, visit, context))
                return false;
        }
        child = node->children[side == SIDE_ON ? vec3_dot(normal, plane.normal) < 0
                                               : side != SIDE_FRONT];
    }
    return visit(context, (uint32_t)(-1 - child), winding);
}

static bool line_is_open(const Tree *tree, const bool *open, int32_t child, Vec3 from, Vec3 to)
{
    while (child >= 0) {
        const Node *node = &tree->nodes[child];
        Plane plane = planes_at(tree->planes, node->plane);
        double start = plane_height(plane, from), end = plane_height(plane, to);
        if ((start < 0) != (end < 0)) {
            Vec3 middle = vec3_mix(from, to, start / (start - end));
            if (!line_is_open(tree, open, node->children[start < 0], from, middle))
                return false;
            from = middle;
        }
        child = node->children[end < 0];
    }
    return open[-1 - child];
}

bool tree_line_is_open(const Tree *tree, const bool *open, Vec3 from, Vec3 to)
{
    return line_is_open(tree, open, tree->head, from, to);
}
