/* A box is cut in two at each node on the way down. It is kept as corners and edges, and each edge
 * knows its two walls: the new corners that share a wall are the ends of a new edge. There is no
 * tolerance, so a cut through a corner doubles it, and every corner keeps three edges. */
#include "compilers/cleave/tree/cells.h"

#include "compilers/cleave/scene/scene.h"

enum { BOX_WALLS = 6, LEAST_NODES_TO_SHARE = 64 };

static const double THIN = 2.5 * CONTACT_EPSILON, THIN_MARGIN = 1e-4;

typedef struct {
    uint32_t ends[2], walls[2];
} Edge;

typedef struct {
    Pool *pool;
    const Tree *tree;
    CellVisitor *visit;
    void *context;
} Walk;

typedef struct Polytope Polytope;
struct Polytope {
    const Walk *walk;
    const Polytope *parent;
    Plane cut; /* the parent's */
    int32_t child;
    uint32_t depth, node_count; /* of the subtree */
    Vec3 *corners;
    Edge *edges;
    uint32_t corner_count, edge_count;
};

typedef struct {
    uint32_t wall, corner;
} LooseEnd;

/* Joins the corner to the one that waits on the same wall, or leaves it waiting. */
static void join_along(Polytope *polytope, LooseEnd *waiting, uint32_t *count, LooseEnd end)
{
    for (uint32_t i = 0; i < *count; i++) {
        if (waiting[i].wall == end.wall) {
            polytope->edges[polytope->edge_count++] =
                (Edge){{waiting[i].corner, end.corner}, {end.wall, BOX_WALLS + polytope->depth}};
            waiting[i] = waiting[--*count];
            return;
        }
    }
    waiting[(*count)++] = end;
}

static void keep_side(const Polytope *whole, const double *heights, bool front, Arena *arena,
                      Polytope *part)
{
    uint32_t *kept = arena_take(arena, whole->corner_count, sizeof *kept), waiting_count = 0;
    LooseEnd *waiting = arena_take(arena, whole->edge_count, 2 * sizeof *waiting);
    part->corners = arena_take(arena, whole->corner_count + whole->edge_count, sizeof(Vec3));
    part->edges = arena_take(arena, whole->edge_count, 2 * sizeof(Edge));
    for (uint32_t i = 0; i < whole->corner_count; i++) {
        kept[i] = (heights[i] > 0) == front ? part->corner_count : UINT32_MAX;
        if (kept[i] != UINT32_MAX)
            part->corners[part->corner_count++] = whole->corners[i];
    }
    for (uint32_t i = 0; i < whole->edge_count; i++) {
        Edge edge = whole->edges[i];
        bool is_reversed = kept[edge.ends[0]] == UINT32_MAX;
        uint32_t from = edge.ends[is_reversed], to = edge.ends[!is_reversed], end = kept[to];
        if (kept[from] == UINT32_MAX)
            continue;
        if (end == UINT32_MAX) {
            end = part->corner_count++;
            part->corners[end] = vec3_mix(whole->corners[from], whole->corners[to],
                                          heights[from] / (heights[from] - heights[to]));
            for (int k = 0; k < 2; k++)
                join_along(part, waiting, &waiting_count, (LooseEnd){edge.walls[k], end});
        }
        part->edges[part->edge_count++] = (Edge){{kept[from], end}, {edge.walls[0], edge.walls[1]}};
    }
}

static Cell cell_of(const Polytope *polytope)
{
    Winding cloud = {polytope->corners, polytope->corner_count};
    Cell cell = {winding_bounds(cloud), winding_centre(cloud), CONTACT_EPSILON};
    for (; polytope->parent; polytope = polytope->parent)
        if (fabs(plane_height(polytope->cut, cell.centre)) < THIN)
            cell.margin = THIN_MARGIN;
    return cell;
}

static void descend(void *shells, size_t index, Worker *worker)
{
    const Polytope *polytope = (const Polytope *)shells + index;
    const Walk *walk = polytope->walk;
    if (polytope->child < 0) {
        Cell cell = cell_of(polytope);
        walk->visit(walk->context, (uint32_t)(-1 - polytope->child), &cell, worker->scratch);
        return;
    }
    ArenaMark mark = arena_mark(worker->scratch);
    const Node *node = &walk->tree->nodes[polytope->child];
    Plane plane = planes_at(walk->tree->planes, node->plane);
    double *heights = arena_take(worker->scratch, polytope->corner_count, sizeof *heights);
    for (uint32_t i = 0; i < polytope->corner_count; i++)
        heights[i] = plane_height(plane, polytope->corners[i]);
    uint32_t in_front = node->children[1] < 0 ? polytope->node_count - 1
                                              : (uint32_t)(node->children[1] - polytope->child - 1);
    uint32_t counts[2] = {in_front, polytope->node_count - 1 - in_front};
    Polytope parts[2];
    for (int side = 0; side < 2; side++) {
        parts[side] = (Polytope){
            walk, polytope, plane, node->children[side], polytope->depth + 1, counts[side]};
        keep_side(polytope, heights, side == 0, worker->scratch, &parts[side]);
    }
    if (counts[0] >= LEAST_NODES_TO_SHARE && counts[1] >= LEAST_NODES_TO_SHARE) {
        parallel_for(walk->pool, 2, descend, parts);
    } else {
        descend(parts, 0, worker);
        descend(parts, 1, worker);
    }
    arena_rewind(worker->scratch, mark);
}

void cells_visit(Pool *pool, const Tree *tree, Box bounds, CellVisitor *visit, void *context)
{
    Walk walk = {pool, tree, visit, context};
    Vec3 corners[8];
    Edge edges[12];
    Polytope box = {
        &walk,          .child = tree->head, .node_count = tree->node_count, .corners = corners,
        .edges = edges, .corner_count = 8};
    for (uint32_t corner = 0; corner < 8; corner++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t u = (axis + 1) % 3, v = (axis + 2) % 3;
            corners[corner].at[axis] = (corner >> axis & 1 ? bounds.maxs : bounds.mins).at[axis];
            if (!(corner >> axis & 1))
                edges[box.edge_count++] =
                    (Edge){{corner, corner | 1U << axis},
                           {2 * u + (corner >> u & 1), 2 * v + (corner >> v & 1)}};
        }
    }
    parallel_for(pool, 1, descend, &box);
}
