/* The tree of boxes that beams walk, laid out for vectors. For its builder and the kernels. */
#pragma once
#include "compilers/rays/beams.h"

/* Edges are tested four at a time, so that the loop over them mostly runs once. */
enum { NODE_CHILDREN = BEAM_LANES, EDGE_RUN = 4 };

/* Inside is where `a * u + b * v <= limit`, for a point's coordinates on the polygon's two axes. */
typedef struct {
    float a, b, limit;
} BeamEdge;

typedef struct {
    uint32_t index;      /* among the scene's polygons */
    uint32_t edge_count; /* a multiple of EDGE_RUN */
    uint8_t u_axis, v_axis;
    BeamEdge edges[];
} BeamPolygon;

/* Each child is a polygon or another node. */
struct BeamNode {
    _Alignas(64) float sides[6][NODE_CHILDREN]; /* their boxes: three mins, then three maxs */
    float planes[4][NODE_CHILDREN];             /* of the polygons: a normal, then a distance */
    const void *children[NODE_CHILDREN];
    uint32_t nodes, polygons, filtered; /* sets of children */
};
