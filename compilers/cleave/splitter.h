/* Which plane a set of polygons should be split by. */
#pragma once
#include "compilers/cleave/tree.h"

/* A facet, or a part of one, with what scoring needs close at hand. */
typedef struct {
    Winding winding;
    float centre[3], reach[3]; /* of its box */
    float area;
    uint32_t plane; /* the even one */
    uint32_t order;
    bool is_hint;
} Splinter;

Splinter splinter_of(Facet facet, uint32_t order);

/* As winding_side at CONTACT_EPSILON. */
Side splinter_side(const Splinter *splinter, Plane plane);

/* `splinters` are in the order of their planes, and there is at least one. */
uint32_t splitter_choose(const Planes *planes, Arena *scratch, const Splinter *splinters,
                         uint32_t count, TreeEffort effort);
