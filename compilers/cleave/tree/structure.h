/* The level's shell, in two passes. A quick tree of every structural face is flooded from the
 * entities, which finds leaks and tells inside from outside. A careful tree is then built from
 * the faces that look inside alone, so that nothing in the void splits the level. */
#pragma once
#include "compilers/cleave/tree/space.h"

typedef struct {
    Arena arena;       /* holds the first pass */
    FacetList *facets; /* for each solid */
    Space rough;       /* open where the level is */
    Bytes leak;        /* in the job's arena; empty if the level is sealed */
} Structure;

/* The first pass. Fails for a leak, unless leaks are ignored. Always call structure_destroy. */
bool structure_flood(Scene *scene, Structure *out, Error *err);

/* The second, in the job's arena. Marks the structural sides that face inside. */
Space structure_refine(Scene *scene, Structure *structure);

void structure_destroy(Structure *structure);
