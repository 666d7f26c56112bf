#include "compilers/cleave/tree/tree.h"

#include "compilers/cleave/scene/scene.h"
#include "compilers/cleave/tree/splitter.h"
#include "compilers/core/geometry/sort.h"

/* Smaller sets are not worth offering to another thread. */
enum { LEAST_TO_SHARE = 96 };

/* A facet may reach CONTACT_EPSILON across a plane without being split, or every corner that is a
 * hair off the grid would cost a leaf. What reaches across is remembered as a fringe. It matters
 * only where a cell is itself that thin: there, a wall that crosses the cell is all fringe, and
 * without it the cell would join the level to the void, or stand as a sheet across a room. */
static const double FRINGE_EPSILON = 1e-6, THIN = 2.5 * CONTACT_EPSILON, PARALLEL = 0.98;

typedef LIST(Fragment) FragmentList;

typedef struct Branch Branch;
struct Branch {
    Branch *children; /* front, back; none for a leaf */
    NodeFaceList node_faces;
    uint32_t plane;
    int32_t base; /* the base's node or leaf */
    bool is_hint, too_deep;
};

typedef struct {
    Pool *pool;
    const Planes *planes;
    const Tree *base;
    TreeEffort effort;
} TreeBuilder;

/* A branch while it grows, with what lies in its cell. */
typedef struct PendingNode PendingNode;
struct PendingNode {
    const TreeBuilder *builder;
    Branch *branch;
    const PendingNode *parent;
    uint32_t depth;
    FragmentList fragments; /* in the order of their planes */
    FacetList fringes;
};

static bool lies_in(const TreeBuilder *builder, Facet facet, uint32_t plane_index)
{
    Plane plane = planes_at(builder->planes, plane_index);
    return facet.plane == plane_index
           || (fabs(vec3_dot(planes_at(builder->planes, facet.plane).normal, plane.normal))
                   > PARALLEL
               && winding_side(facet.winding, plane, CONTACT_EPSILON) == SIDE_ON);
}

/* Gives the children in `sides` their parts of the facet, as fringes. */
static void share_fringe(const PendingNode *pending, PendingNode children[2], Arena *arena,
                         Facet facet, unsigned sides)
{
    Winding parts[2];
    winding_split(arena, facet.winding, planes_at(pending->builder->planes, pending->branch->plane),
                  FRINGE_EPSILON, sides & SIDE_FRONT ? &parts[0] : NULL,
                  sides & SIDE_BACK ? &parts[1] : NULL);
    for (int side = 0; side < 2; side++)
        if ((sides >> side & 1) && parts[side].count)
            LIST_PUSH(arena, &children[side].fringes, (Facet){parts[side], facet.plane});
}

static void land(Branch *branch, Arena *arena, const Fragment *fragment)
{
    branch->is_hint |= fragment->is_hint;
    if (fragment->is_face)
        LIST_PUSH(arena, &branch->node_faces,
                  (NodeFace){winding_copy(arena, fragment->winding), fragment->order});
}

static void share_fragment(const PendingNode *pending, PendingNode children[2], Worker *worker,
                           const Fragment *fragment, Side side)
{
    Arena *arena = worker->scratch;
    Plane plane = planes_at(pending->builder->planes, pending->branch->plane);
    Facet facet = {fragment->winding, fragment->plane, fragment->is_hint, fragment->is_face};
    if (side == SIDE_BOTH) {
        Winding parts[2];
        winding_split(arena, facet.winding, plane, FRINGE_EPSILON, &parts[0], &parts[1]);
        for (int child = 0; child < 2; child++) {
            facet.winding = parts[child];
            LIST_PUSH(arena, &children[child].fragments, fragment_of(facet, fragment->order));
        }
        return;
    }
    if (side == SIDE_ON && lies_in(pending->builder, facet, pending->branch->plane)) {
        land(pending->branch, worker->results, fragment);
        return;
    }
    /* However narrow, a face needs a node, or it would leave a crack. */
    if (side == SIDE_ON && facet.is_face)
        side = plane_height(plane, winding_centre(facet.winding)) < 0 ? SIDE_BACK : SIDE_FRONT;
    if (side != SIDE_ON)
        LIST_PUSH(arena, &children[side == SIDE_BACK].fragments, *fragment);
    if (!facet.is_hint && fragment_may_touch(fragment, plane))
        share_fringe(pending, children, arena, facet, SIDE_BOTH ^ side);
}

static void share_out(const PendingNode *pending, PendingNode children[2], Worker *worker)
{
    const Fragment *fragments = pending->fragments.items;
    uint32_t count = (uint32_t)pending->fragments.count, counts[2] = {0},
             index = pending->branch->plane;
    Plane plane = planes_at(pending->builder->planes, index);
    uint8_t *sides = arena_take(worker->scratch, count, 1);
    for (uint32_t i = 0; i < count; i++) {
        sides[i] = fragments[i].plane == index ? SIDE_ON : fragment_side(&fragments[i], plane);
        counts[0] += (sides[i] & SIDE_FRONT) != 0;
        counts[1] += (sides[i] & SIDE_BACK) != 0;
    }
    for (int side = 0; side < 2; side++)
        LIST_RESERVE(worker->scratch, &children[side].fragments, counts[side]);
    for (uint32_t i = 0; i < count; i++)
        share_fragment(pending, children, worker, &fragments[i], (Side)sides[i]);
    for (size_t i = 0; i < pending->fringes.count; i++)
        if (!lies_in(pending->builder, pending->fringes.items[i], index))
            share_fringe(pending, children, worker->scratch, pending->fringes.items[i], SIDE_BOTH);
}

/* The side of the pending node's cell that its parent's plane makes, looking out. */
static Plane outer_wall(const PendingNode *pending)
{
    const Branch *parent = pending->parent->branch;
    return planes_at(pending->builder->planes,
                     parent->plane ^ (pending->branch == parent->children));
}

static bool is_thin_at(const PendingNode *cell, Vec3 point)
{
    for (const PendingNode *one = cell; one->parent; one = one->parent) {
        Plane wall = outer_wall(one);
        for (const PendingNode *other = one->parent;
             other->parent && plane_height(wall, point) > -THIN; other = other->parent)
            if (vec3_dot(outer_wall(other).normal, wall.normal) < -PARALLEL
                && plane_height(outer_wall(other), point) > -THIN)
                return true;
    }
    return false;
}

static void promote_fringes(PendingNode *pending, Arena *arena)
{
    size_t kept = 0;
    for (size_t i = 0; i < pending->fringes.count; i++) {
        Facet fringe = pending->fringes.items[i];
        if (is_thin_at(pending, winding_centre(fringe.winding)))
            LIST_PUSH(arena, &pending->fragments, fragment_of(fringe, 0));
        else
            pending->fringes.items[kept++] = fringe;
    }
    pending->fringes.count = kept;
}

/* False for a leaf. */
static bool choose_plane(PendingNode *pending, Arena *scratch)
{
    const TreeBuilder *builder = pending->builder;
    Branch *branch = pending->branch;
    if (branch->base >= 0) {
        branch->plane = builder->base->nodes[branch->base].plane;
        return true;
    }
    if (!pending->fragments.count)
        promote_fringes(pending, scratch);
    branch->too_deep = pending->fragments.count && pending->depth + 1 >= LEVEL_MOST_DEPTH;
    if (!pending->fragments.count || branch->too_deep)
        return false;
    branch->plane = splitter_choose(builder->planes, pending->fragments.items,
                                    (uint32_t)pending->fragments.count, builder->effort);
    return true;
}

static void grow(void *pending_nodes, size_t index, Worker *worker)
{
    PendingNode *pending = (PendingNode *)pending_nodes + index, children[2];
    Branch *branch = pending->branch;
    if (!choose_plane(pending, worker->scratch))
        return;
    ArenaMark mark = arena_mark(worker->scratch);
    branch->children = NEW(worker->results, Branch, 2);
    for (int side = 0; side < 2; side++) {
        children[side] =
            (PendingNode){pending->builder, &branch->children[side], pending, pending->depth + 1};
        branch->children[side].base =
            branch->base < 0 ? branch->base
                             : pending->builder->base->nodes[branch->base].children[side];
    }
    share_out(pending, children, worker);
    if (children[0].fragments.count >= LEAST_TO_SHARE / 4
        && children[1].fragments.count >= LEAST_TO_SHARE / 4
        && pending->fragments.count >= LEAST_TO_SHARE) {
        parallel_for(pending->builder->pool, 2, grow, children);
    } else {
        grow(children, 0, worker);
        grow(children, 1, worker);
    }
    arena_rewind(worker->scratch, mark);
}

static uint32_t count_nodes(const Branch *branch)
{
    return branch->children
               ? 1 + count_nodes(&branch->children[0]) + count_nodes(&branch->children[1])
               : 0;
}

static int32_t flatten(Tree *tree, const Branch *branch)
{
    if (!branch->children) {
        tree->too_deep |= branch->too_deep;
        tree->base_leaves[tree->leaf_count] = (uint32_t)(-1 - branch->base);
        return -1 - (int32_t)tree->leaf_count++;
    }
    uint32_t index = tree->node_count++;
    tree->nodes[index].plane = branch->plane;
    tree->is_hint[index] = branch->is_hint;
    tree->node_faces[index] = branch->node_faces;
    for (int side = 0; side < 2; side++)
        tree->nodes[index].children[side] = flatten(tree, &branch->children[side]);
    return (int32_t)index;
}

/* By plane, and then in their own order. */
static FragmentList sorted_fragments(Arena *arena, FacetList facets)
{
    uint64_t *keys = arena_take(arena, facets.count, sizeof *keys);
    for (uint32_t i = 0; i < facets.count; i++)
        keys[i] = (uint64_t)(facets.items[i].plane / 2) << 32 | i;
    sort_keys(arena, keys, facets.count);
    FragmentList fragments = {0};
    LIST_RESERVE(arena, &fragments, facets.count);
    for (size_t i = 0; i < facets.count; i++)
        LIST_PUSH(arena, &fragments,
                  fragment_of(facets.items[(uint32_t)keys[i]], (uint32_t)keys[i]));
    return fragments;
}

Tree tree_build(Arena *arena, Pool *pool, const Planes *planes, const Tree *base, FacetList facets,
                TreeEffort effort)
{
    Arena scratch = arena_like(arena);
    TreeBuilder builder = {pool, planes, base, effort};
    Branch root = {.base = base ? base->head : -1};
    PendingNode pending = {&builder, &root, .fragments = sorted_fragments(&scratch, facets)};
    parallel_for(pool, 1, grow, &pending);
    arena_destroy(&scratch);

    uint32_t count = count_nodes(&root);
    Tree tree = {planes, NEW(arena, Node, count), NEW(arena, bool, count),
                 NEW(arena, NodeFaceList, count), NEW(arena, uint32_t, count + 1)};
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

Winding tree_lifted(Arena *scratch, Winding winding, Vec3 normal)
{
    Vec3 *points = arena_take(scratch, winding.count, sizeof *points);
    for (uint32_t i = 0; i < winding.count; i++)
        points[i] = vec3_along(winding.points[i], normal, 1.5 * CONTACT_EPSILON);
    return (Winding){points, winding.count};
}

static bool is_not_chosen(void *chosen, uint32_t leaf, Winding part)
{
    (void)part;
    return !((const bool *)chosen)[leaf];
}

bool tree_faces(const Tree *tree, const bool *chosen, Arena *scratch, Winding winding, Vec3 normal)
{
    return !tree_cut(tree, scratch, tree->head, tree_lifted(scratch, winding, normal), normal,
                     CONTACT_EPSILON / 4, is_not_chosen, (void *)chosen);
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
