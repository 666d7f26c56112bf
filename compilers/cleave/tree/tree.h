/* A binary space partition, built from any set of polygons. */
#pragma once
#include "compilers/cleave/tree/splitter.h"
#include "compilers/core/geometry/pool.h"
#include "compilers/core/model/level.h"

typedef LIST(Facet) FacetList;

/* Not their windings. */
static inline FacetList facets_copy(Arena *arena, FacetList facets)
{
    return (FacetList){arena_copy(arena, facets.items, facets.count, sizeof(Facet)), facets.count,
                       facets.count};
}

/* A part of a facet that lies in a node's plane, within the node's cell. */
typedef struct {
    Winding winding;
    uint32_t facet;
} NodeFace;

typedef LIST(NodeFace) NodeFaceList;

/* Nodes and leaves are numbered depth first, front first. Node bounds are not set. */
typedef struct {
    const Planes *planes;
    Node *nodes;
    bool *is_hint;            /* for each node */
    NodeFaceList *node_faces; /* for each node */
    uint32_t *base_leaves;    /* for each leaf: the one of the base that it lies in */
    uint32_t node_count, leaf_count;
    int32_t head;
    bool too_deep; /* it stopped near LEVEL_MOST_DEPTH with facets left, and is of no use */
} Tree;

/* With a `base`, the tree starts as that one and splits its leaves further. A node's faces are in
 * the pool's results. May be called from a work item. */
Tree tree_build(Arena *arena, Pool *pool, const Planes *planes, const Tree *base, FacetList facets,
                TreeEffort effort);

uint32_t tree_leaf_at(const Tree *tree, Vec3 point);

typedef bool LeafVisitor(void *context, uint32_t leaf, Winding part);

/* Cuts the polygon into the leaves below `child`, and stops, returning false, as soon as `visit`
 * does. A part within `epsilon` of a node's plane goes the way `normal` looks. */
bool tree_cut(const Tree *tree, Arena *scratch, int32_t child, Winding winding, Vec3 normal,
              double epsilon, LeafVisitor *visit, void *context);

/* Whether what lies just in front of the polygon is one of the `chosen` leaves anywhere. */
bool tree_faces(const Tree *tree, const bool *chosen, Arena *scratch, Winding winding, Vec3 normal);

/* The polygon, lifted clear of the error that a tree is allowed. */
Winding tree_lifted(Arena *scratch, Winding winding, Vec3 normal);

/* Whether every leaf between the points is `open`. */
bool tree_line_is_open(const Tree *tree, const bool *open, Vec3 from, Vec3 to);
