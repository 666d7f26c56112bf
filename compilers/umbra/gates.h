/* The portal graph as sight passes through it: each portal is two one-way gates. */
#pragma once
#include "compilers/geometry/bits.h"
#include "compilers/model/portals.h"

/* Sight that only grazes an edge by this much does not count. */
#define SIGHT_EPSILON 0.01F

typedef struct {
    Winding winding; /* clockwise from the cluster that it leads into */
    Plane plane;     /* looks the way it leads */
    Vec3 centre;
    double radius;
    uint32_t from, to;
    uint32_t reverse; /* the gate that leads back */
} Gate;

typedef struct {
    Gate *gates; /* in the order of the clusters that they leave */
    uint32_t count, cluster_count;
    uint32_t *first; /* for each cluster and one more: its first gate */
    size_t words;    /* in a set of clusters */
} Gates;

/* A portal with too many corners for the kernels is replaced by a simpler one around it. */
Gates gates_build(Arena *arena, const Portals *portals);
