/* From leaves to rooms: neighbours that sound alike become one. Water never joins dry. */
#pragma once
#include "compilers/resonance/links.h"

static const double OUTDOOR_OPENNESS = 0.35;

/* Open cells that could not be measured take the reverb of the neighbour across their widest
 * opening, or failing that a small room's. */
void cells_inherit(Arena *arena, Cell *cells, size_t count, LinkList links);

/* Rooms are numbered by falling volume. */
Acoustics rooms_merge(Arena *arena, const Level *level, const Cell *cells, LinkList links);
