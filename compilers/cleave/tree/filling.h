/* What fills the leaves of Quake's trees, which have no brushes to say it for them. Safe to call
 * from any thread. */
#pragma once
#include "compilers/cleave/tree/cells.h"
#include "compilers/cleave/tree/space.h"

/* A solid leaf with this bit too can be seen into: a fence, glass, or a brush that is not drawn. */
enum { CONTENTS_SEE_THROUGH = CONTENTS_TRANSLUCENT };

/* Adds the polygons where the solid's contents end, as far as no drawn face does that. */
void filling_add_bounds(const Scene *scene, const Space *space, Arena *arena, uint32_t index,
                        FacetList *out);

/* The contents of a cell of the model: 0, a liquid, or solid with or without sky or
 * CONTENTS_SEE_THROUGH. `in_wall` says that the structural tree has it solid. */
uint32_t filling_of(const Scene *scene, Arena *scratch, uint32_t model, const Cell *cell,
                    bool in_wall);
