#include "compilers/radiance/bake/pattern.h"

#include <math.h>

static uint32_t power_of_two_from(uint32_t least)
{
    uint32_t power = 1;
    while (power < least && power < MOST_SAMPLES)
        power *= 2;
    return power;
}

/* Point `index` of Sobol's sequence, as a column and a row of `count`. No two share either. */
static void sobol_cell(uint32_t index, uint32_t count, uint32_t cell[2])
{
    cell[0] = cell[1] = 0;
    for (uint32_t column = count / 2, row = column; index; index /= 2) {
        cell[0] ^= index % 2 * column;
        cell[1] ^= index % 2 * row;
        column /= 2;
        row ^= row / 2;
    }
}

/* From an even share of the way out to a distance: under a box, or under a tent. */
static double distance_out(double share, double blur)
{
    return blur > 0 ? blur * (1 - sqrt(1 - share)) : share / 2;
}

Pattern pattern_of(uint32_t side, double blur)
{
    if (side == 1 && blur == 0)
        return (Pattern){1, 1};
    Pattern pattern = {power_of_two_from((blur > 0 ? 8 : 4) * side * side),
                       power_of_two_from(side < 2 ? 4 : 2 * side)};
    /* One quarter is filled, and turned four ways. Its columns and rows take turns at the halves of
     * each step, so that an edge along an axis meets one sample at a time. */
    uint32_t count = pattern.count / 4;
    uint32_t first[2] = {blur > 0 ? count - 1 : count / 4, blur > 0 ? count - 1 : count * 5 / 8};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cell[2];
        sobol_cell(i, count, cell);
        double x = distance_out(((cell[0] ^ first[0]) + 0.25) / count, blur);
        double y = distance_out(((cell[1] ^ first[1]) + 0.75) / count, blur);
        const double turned[4][2] = {{x, y}, {-x, -y}, {-y, x}, {y, -x}};
        for (uint32_t k = 0; k < 8; k++)
            pattern.offsets[4 * i + k / 2][k % 2] = turned[k / 2][k % 2];
    }
    return pattern;
}
