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

typedef LIST(Splinter) SplinterList;

typedef struct Branch Branch;
struct Branch {
    Branch *children; /* front, back; none for a leaf */
    LandingList landings;
    uint32_t plane;
    int32_t base; /* the base's node or leaf */
    bool is_hint, too_deep;
};

typedef struct {
    Pool *pool;
    const Planes *planes;
    const Tree *base;
    TreeEffort effort;
} Grower;

/* A branch while it grows, with what lies in its cell. */
typedef struct Bud Bud;
struct Bud {
    const Grower *grower;
    Branch *branch;
    const Bud *parent;
    uint32_t depth;
    SplinterList splinters; /* in the order of their planes */
    FacetList fringes;
};

static bool lies_in(const Grower *grower, Facet facet, uint32_t plane_index)
{
    Plane plane = planes_at(grower->planes, plane_index);
    return facet.plane == plane_index
           || (fabs(vec3_dot(planes_at(grower->planes, facet.plane).normal, plane.normal))
                   > PARALLEL
               && winding_side(facet.winding, plane, CONTACT_EPSILON) == SIDE_ON);
}

/* Gives the children in `sides` their parts of the facet, as fringes. */
static void share_fringe(const Bud *bud, Bud children[2], Arena *arena, Facet facet, unsigned sides)
{
    Winding parts[2];
    winding_split(arena, facet.winding, planes_at(bud->grower->planes, bud->branch->plane),
                  FRINGE_EPSILON, sides & SIDE_FRONT ? &parts[0] : NULL,
                  sides & SIDE_BACK ? &parts[1] : NULL);
    for (int side = 0; side < 2; side++)
        if ((sides >> side & 1) && parts[side].count)
            LIST_PUSH(arena, &children[side].fringes, (Facet){parts[side], facet.plane});
}

static void land(Branch *branch, Arena *arena, const Splinter *splinter)
{
    branch->is_hint |= splinter->is_hint;
    if (splinter->is_face)
        LIST_PUSH(arena, &branch->landings,
                  (Landing){winding_copy(arena, splinter->winding), splinter->order});
}

static void share_splinter(const Bud *bud, Bud children[2], Worker *worker,
                           const Splinter *splinter, Side side)
{
    Arena *arena = worker->scratch;
    Plane plane = planes_at(bud->grower->planes, bud->branch->plane);
    Facet facet = {splinter->winding, splinter->plane, splinter->is_hint, splinter->is_face};
    if (side == SIDE_BOTH) {
        Winding parts[2];
        winding_split(arena, facet.winding, plane, FRINGE_EPSILON, &parts[0], &parts[1]);
        for (int child = 0; child < 2; child++) {
            facet.winding = parts[child];
            LIST_PUSH(arena, &children[child].splinters, splinter_of(facet, splinter->order));
        }
        return;
    }
    if (side == SIDE_ON && lies_in(bud->grower, facet, bud->branch->plane)) {
        land(bud->branch, worker->results, splinter);
        return;
    }
    /* However narrow, a face needs a node, or it would leave a crack. */
    if (side == SIDE_ON && facet.is_face)
        side = plane_height(plane, winding_centre(facet.winding)) < 0 ? SIDE_BACK : SIDE_FRONT;
    if (side != SIDE_ON)
        LIST_PUSH(arena, &children[side == SIDE_BACK].splinters, *splinter);
    if (!facet.is_hint && splinter_may_touch(splinter, plane))
        share_fringe(bud, children, arena, facet, SIDE_BOTH ^ side);
}

static void share_out(const Bud *bud, Bud children[2], Worker *worker)
{
    const Splinter *splinters = bud->splinters.items;
    uint32_t count = (uint32_t)bud->splinters.count, counts[2] = {0}, index = bud->branch->plane;
    Plane plane = planes_at(bud->grower->planes, index);
    uint8_t *sides = arena_take(worker->scratch, count, 1);
    for (uint32_t i = 0; i < count; i++) {
        sides[i] = splinters[i].plane == index ? SIDE_ON : splinter_side(&splinters[i], plane);
        counts[0] += (sides[i] & SIDE_FRONT) != 0;
        counts[1] += (sides[i] & SIDE_BACK) != 0;
    }
    for (int side = 0; side < 2; side++)
        LIST_RESERVE(worker->scratch, &children[side].splinters, counts[side]);
    for (uint32_t i = 0; i < count; i++)
        share_splinter(bud, children, worker, &splinters[i], (Side)sides[i]);
    for (size_t i = 0; i < bud->fringes.count; i++)
        if (!lies_in(bud->grower, bud->fringes.items[i], index))
            share_fringe(bud, children, worker->scratch, bud->fringes.items[i], SIDE_BOTH);
}

/* The side of the bud's cell that its parent's plane makes, looking out. */
static Plane outer_wall(const Bud *bud)
{
    const Branch *parent = bud->parent->branch;
    return planes_at(bud->grower->planes, parent->plane ^ (bud->branch == parent->children));
}

static bool is_thin_at(const Bud *cell, Vec3 point)
{
    for (const Bud *one = cell; one->parent; one = one->parent) {
        Plane wall = outer_wall(one);
        for (const Bud *other = one->parent; other->parent && plane_height(wall, point) > -THIN;
             other = other->parent)
            if (vec3_dot(outer_wall(other).normal, wall.normal) < -PARALLEL
                && plane_height(outer_wall(other), point) > -THIN)
                return true;
    }
    return false;
}

static void promote_fringes(Bud *bud, Arena *arena)
{
    size_t kept = 0;
    for (size_t i = 0; i < bud->fringes.count; i++) {
        Facet fringe = bud->fringes.items[i];
        if (is_thin_at(bud, winding_centre(fringe.winding)))
            LIST_PUSH(arena, &bud->splinters, splinter_of(fringe, 0));
        else
            bud->fringes.items[kept++] = fringe;
    }
    bud->fringes.count = kept;
}

/* False for a leaf. */
static bool choose_plane(Bud *bud, Arena *scratch)
{
    const Grower *grower = bud->grower;
    Branch *branch = bud->branch;
    if (branch->base >= 0) {
        branch->plane = grower->base->nodes[branch->base].plane;
        return true;
    }
    if (!bud->splinters.count)
        promote_fringes(bud, scratch);
    branch->too_deep = bud->splinters.count && bud->depth + 1 >= LEVEL_MOST_DEPTH;
    if (!bud->splinters.count || branch->too_deep)
        return false;
    branch->plane = splitter_choose(grower->planes, bud->splinters.items,
                                    (uint32_t)bud->splinters.count, grower->effort);
    return true;
}

static void grow(void *buds, size_t index, Worker *worker)
{
    Bud *bud = (Bud *)buds + index, children[2];
    Branch *branch = bud->branch;
    if (!choose_plane(bud, worker->scratch))
        return;
    ArenaMark mark = arena_mark(worker->scratch);
    branch->children = NEW(worker->results, Branch, 2);
    for (int side = 0; side < 2; side++) {
        children[side] = (Bud){bud->grower, &branch->children[side], bud, bud->depth + 1};
        branch->children[side].base =
            branch->base < 0 ? branch->base : bud->grower->base->nodes[branch->base].children[side];
    }
    share_out(bud, children, worker);
    if (children[0].splinters.count >= LEAST_TO_SHARE / 4
        && children[1].splinters.count >= LEAST_TO_SHARE / 4
        && bud->splinters.count >= LEAST_TO_SHARE) {
        parallel_for(bud->grower->pool, 2, grow, children);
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
    tree->landings[index] = branch->landings;
    for (int side = 0; side < 2; side++)
        tree->nodes[index].children[side] = flatten(tree, &branch->children[side]);
    return (int32_t)index;
}

/* By plane, and then in their own order. */
static SplinterList sorted_splinters(Arena *arena, FacetList facets)
{
    uint64_t *keys = arena_take(arena, facets.count, sizeof *keys);
    for (uint32_t i = 0; i < facets.count; i++)
        keys[i] = (uint64_t)(facets.items[i].plane / 2) << 32 | i;
    sort_keys(arena, keys, facets.count);
    SplinterList splinters = {0};
    LIST_RESERVE(arena, &splinters, facets.count);
    for (size_t i = 0; i < facets.count; i++)
        LIST_PUSH(arena, &splinters,
                  splinter_of(facets.items[(uint32_t)keys[i]], (uint32_t)keys[i]));
    return splinters;
}

Tree tree_build(Arena *arena, Pool *pool, const Planes *planes, const Tree *base, FacetList facets,
                TreeEffort effort)
{
    Arena scratch = arena_like(arena);
    Grower grower = {pool, planes, base, effort};
    Branch root = {.base = base ? base->head : -1};
    Bud bud = {&grower, &root, .splinters = sorted_splinters(&scratch, facets)};
    parallel_for(pool, 1, grow, &bud);
    arena_destroy(&scratch);

    uint32_t count = count_nodes(&root);
    Tree tree = {planes, NEW(arena, Node, count), NEW(arena, bool, count),
                 NEW(arena, LandingList, count), NEW(arena, uint32_t, count + 1)};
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
