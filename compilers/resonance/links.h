/* Which open leaves touch, and how widely. */
#pragma once
#include "compilers/core/model/portals.h"
#include "compilers/resonance/cells.h"

typedef struct {
    uint32_t leaves[2];
    double weight; /* the area of the opening */
} Link;

/* Heaviest first. */
typedef LIST(Link) LinkList;

/* `portals` must have the level's clusters. */
LinkList links_of_portals(Arena *arena, const Level *level, const Cell *cells,
                          const Portals *portals);

/* A guess for a level without portals: leaves whose boxes touch. */
LinkList links_of_boxes(Arena *arena, const Level *level, const Cell *cells);
