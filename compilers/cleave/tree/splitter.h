/* Which plane a set of polygons should be split by. */
#pragma once
#include "compilers/cleave/scene/planes.h"
#include "compilers/core/geometry/winding.h"

/* A polygon that must end up on a boundary between leaves. */
typedef struct {
    Winding winding;
    uint32_t plane;
    bool is_hint;
    bool is_face; /* its parts are listed on the nodes that they lie in */
} Facet;

typedef enum {
    TREE_QUICK,   /* good enough to flood */
    TREE_CAREFUL, /* few leaves and portals, for visibility */
    TREE_SMALL,   /* few nodes and few cuts, for a format that counts them */
} TreeEffort;

/* A facet, or a part of one, with what scoring needs close at hand. */
typedef struct {
    Winding winding;
    float centre[3], reach[3]; /* of its box */
    float area;
    uint32_t plane; /* the even one */
    uint32_t order;
    bool is_hint, is_face;
} Fragment;

Fragment fragment_of(Facet facet, uint32_t order);

/* False if its box is well clear of the plane. */
static inline bool fragment_may_touch(const Fragment *fragment, Plane plane)
{
    const float *centre = fragment->centre, *reach = fragment->reach;
    return fabs(plane_height(plane, vec3(centre[0], centre[1], centre[2])))
           <= fabs(plane.normal.x) * reach[0] + fabs(plane.normal.y) * reach[1]
                  + fabs(plane.normal.z) * reach[2] + 0.01;
}

/* As winding_side at CONTACT_EPSILON, for a fragment that may touch the plane. */
Side fragment_side(const Fragment *fragment, Plane plane);

/* `fragments` are in the order of their planes, and there is at least one. */
uint32_t splitter_choose(const Planes *planes, const Fragment *fragments, uint32_t count,
                         TreeEffort effort);
