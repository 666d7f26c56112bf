/* Quake 3's light grid, which lights whatever moves. The file holds only its samples: the engine
 * works out where they lie from the world's bounds and worldspawn's `gridsize`. */
#pragma once
#include "compilers/core/geometry/vector.h"

#include <stddef.h>
#include <stdint.h>

enum { LIGHT_GRID_MOST_POINTS = 1 << 20 };

typedef struct {
    Vec3 first, cell;
    uint32_t counts[3]; /* X varies fastest, then Y */
} LightGrid;

/* Cells are whole units, and are made larger where there would be too many points. */
LightGrid light_grid_of(Vec3 cell, Box bounds);

static inline size_t light_grid_count(const LightGrid *grid)
{
    return (size_t)grid->counts[0] * grid->counts[1] * grid->counts[2];
}

Vec3 light_grid_point(const LightGrid *grid, size_t index);
