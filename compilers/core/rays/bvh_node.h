/* The nodes of the BVH, laid out for vectors. Only its builder and the kernels include this. */
#pragma once
#include "compilers/core/rays/rays.h"

/* Edges are tested four at a time, so that the loop over them mostly runs once. */
enum { NODE_CHILDREN = PACKET_LANES, EDGE_RUN = 4 };

/* Inside is where `a * u + b * v <= limit`, for a point's coordinates on the polygon's two axes. */
typedef struct {
    float a, b, limit;
} BvhEdge;

typedef struct {
    uint32_t index;      /* among the scene's polygons */
    uint32_t edge_count; /* a multiple of EDGE_RUN */
    uint8_t u_axis, v_axis;
    BvhEdge edges[];
} BvhPolygon;

/* Each child is a polygon or another node. */
struct BvhNode {
    _Alignas(64) float sides[6][NODE_CHILDREN]; /* their boxes: three mins, then three maxs */
    float planes[4][NODE_CHILDREN];             /* of the polygons: a normal, then a distance */
    const void *children[NODE_CHILDREN];
    uint32_t nodes, polygons, filtered; /* sets of children */
};
