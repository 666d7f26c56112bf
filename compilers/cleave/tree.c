#include "compilers/cleave/tree.h"

#include "compilers/cleave/scene.h"
#include "compilers/cleave/splitter.h"

#include <stdlib.h>

enum {
    /* Larger sets are split a level at a time on the pool; smaller ones are one item each. */
    MOST_IN_ONE_ITEM = 256,
};

typedef struct Branch Branch;
struct Branch {
    Splinter *splinters; /* in the order of their planes; none in a leaf */
    uint32_t count;
    uint32_t plane;
    bool is_hint;
    Branch *children; /* front, back */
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

static void split_branch(const Grower *grower, Branch *branch, Arena *lasting, Arena *passing)
{
    branch->plane =
        splitter_choose(grower->planes, passing, branch->splinters, branch->count, grower->effort);
    Plane plane = planes_at(grower->planes, branch->plane);
    uint8_t *sides = arena_take(passing, branch->count, 1);
    uint32_t counts[2] = {0};
    for (uint32_t i = 0; i < branch->count; i++) {
        const Splinter *splinter = &branch->splinters[i];
        sides[i] = splinter->plane == branch->plane ? SIDE_ON : splinter_side(splinter, plane);
        branch->is_hint |= sides[i] == SIDE_ON && splinter->is_hint;
        counts[0] += (sides[i] & SIDE_FRONT) != 0;
        counts[1] += (sides[i] & SIDE_BACK) != 0;
    }
    Branch *children = branch->children = NEW(lasting, Branch, 2);
    for (int side = 0; side < 2; side++)
        children[side].splinters = arena_take(passing, counts[side], sizeof(Splinter));
    for (uint32_t i = 0; i < branch->count; i++) {
        const Splinter *whole = &branch->splinters[i];
        if (sides[i] == SIDE_BOTH) {
            Winding parts[2];
            winding_split(passing, whole->winding, plane, CONTACT_EPSILON, &parts[0], &parts[1]);
            for (int side = 0; side < 2; side++)
                children[side].splinters[children[side].count++] =
                    splinter_of((Facet){parts[side], whole->plane, whole->is_hint}, whole->order);
        } else if (sides[i] != SIDE_ON) {
            Branch *child = &children[sides[i] == SIDE_BACK];
            child->splinters[child->count++] = *whole;
        }
    }
}

static void grow_wholly(const Grower *grower, Branch *branch, Worker *worker)
{
    if (!branch->count)
        return;
    ArenaMark mark = arena_mark(worker->scratch);
    split_branch(grower, branch, worker->results, worker->scratch);
    grow_wholly(grower, &branch->children[0], worker);
    grow_wholly(grower, &branch->children[1], worker);
    arena_rewind(worker->scratch, mark);
}

static void grow(void *context, size_t index, Worker *worker)
{
    const Grower *grower = context;
    Branch *branch = grower->frontier.items[index];
    if (branch->count > MOST_IN_ONE_ITEM)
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
    Branch root = {arena_take(arena, facets.count, sizeof(Splinter)), (uint32_t)facets.count};
    for (uint32_t i = 0; i < root.count; i++)
        root.splinters[i] = splinter_of(facets.items[i], i);
    qsort(root.splinters, root.count, sizeof *root.splinters, compare_splinters);

    Grower grower = {planes, effort};
    LIST_PUSH(arena, &grower.frontier, &root);
    while (grower.frontier.count) {
        parallel_for(pool, grower.frontier.count, grow, &grower);
        Grower next = {planes, effort};
        for (size_t i = 0; i < grower.frontier.count; i++)
            for (int side = 0; side < 2 && grower.frontier.items[i]->count > MOST_IN_ONE_ITEM;
                 side++)
                LIST_PUSH(arena, &next.frontier, &grower.frontier.items[i]->children[side]);
        grower = next;
    }

    uint32_t count = count_nodes(&root);
    Tree tree = {planes, NEW(arena, Node, count), NEW(arena, bool, count)};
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
