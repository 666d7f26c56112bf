#include "compilers/formats/quake3/light_grid.h"

enum { LEAST_CELL = 8, MOST_CELL = 1 << 20, CELL_GROWTH = 16, FARTHEST = 1 << 20 };

/* Returns the count of points. */
static double place_points(LightGrid *grid, Box bounds)
{
    double total = 1;
    for (int axis = 0; axis < 3; axis++) {
        double cell = grid->cell.at[axis];
        double low = ceil((float)clamp(bounds.mins.at[axis], -FARTHEST, FARTHEST) / cell);
        double high = floor((float)clamp(bounds.maxs.at[axis], -FARTHEST, FARTHEST) / cell);
        grid->first.at[axis] = low * cell;
        grid->counts[axis] = (uint32_t)larger(high - low + 1, 0);
        total *= grid->counts[axis];
    }
    return total;
}

LightGrid light_grid_of(Vec3 cell, Box bounds)
{
    LightGrid grid = {.cell = cell};
    for (int axis = 0; axis < 3; axis++)
        grid.cell.at[axis] = round(clamp(grid.cell.at[axis], LEAST_CELL, MOST_CELL));
    for (int axis = 0; place_points(&grid, bounds) > LIGHT_GRID_MOST_POINTS; axis = (axis + 1) % 3)
        grid.cell.at[axis] += CELL_GROWTH;
    return grid;
}

Vec3 light_grid_point(const LightGrid *grid, size_t index)
{
    Vec3 point;
    for (int axis = 0; axis < 3; index /= grid->counts[axis++])
        point.at[axis] =
            grid->first.at[axis] + grid->cell.at[axis] * (double)(index % grid->counts[axis]);
    return point;
}
