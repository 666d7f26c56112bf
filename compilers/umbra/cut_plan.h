/* Which corners a cut leaves of a convex polygon. All sets of kernels share this. */
#pragma once
#include "compilers/umbra/kernels.h"

/* Corner i of the result is old corner `first + i`, counted round. If bit i of `crossings` is set,
 * it is where the plane crosses the edge from there: to the next corner for i = 0, else to the
 * last. */
typedef struct {
    uint32_t first, count; /* a count of 0 means that the cut is to be skipped */
    uint32_t crossings;
} CutPlan;

/* `front` and `back` have a bit for each corner that is clearly there, and neither is empty. */
static inline CutPlan cut_plan(uint32_t count, uint32_t front, uint32_t back)
{
    uint32_t all = (1U << count) - 1, kept = all & ~back;
    uint32_t starts = kept & (back << 1 | back >> (count - 1));
    if (starts & (starts - 1)) /* rounding has dented the polygon */
        return (CutPlan){0};
    uint32_t start = (uint32_t)__builtin_ctz(starts), length = (uint32_t)__builtin_popcount(kept);
    uint32_t enters = front >> start & 1,
             leaves = (front << count | front) >> (start + length - 1) & 1;
    CutPlan plan = {start + count - enters, length + enters + leaves};
    plan.first -= plan.first >= count ? count : 0;
    plan.crossings = enters | leaves << (plan.count - 1);
    plan.count = plan.count > POLYGON_MOST_CORNERS ? 0 : plan.count;
    return plan;
}
