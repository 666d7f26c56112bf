#include "compilers/cleave/splitter.h"

#include "compilers/cleave/scene.h"

enum {
    QUICK_CANDIDATES = 4,
    CAREFUL_CANDIDATES = 48,
    MOST_SAMPLES = 1024,
    /* A hint must come before the walls near it, but not so early that it cuts the whole level. */
    MOST_UNDER_A_HINT = 384,
};

typedef struct {
    uint32_t plane, count;
    double promise; /* what is known before looking at the other planes' splinters */
} Candidate;

Splinter splinter_of(Facet facet, uint32_t order)
{
    Splinter splinter = {.winding = facet.winding,
                         .area = (float)winding_area(facet.winding),
                         .plane = facet.plane & ~1U,
                         .order = order,
                         .is_hint = facet.is_hint,
                         .is_face = facet.is_face};
    Box box = winding_bounds(facet.winding);
    for (int axis = 0; axis < 3; axis++) {
        splinter.centre[axis] = (float)box_centre(box).at[axis];
        splinter.reach[axis] = (float)(box_size(box).at[axis] / 2);
    }
    return splinter;
}

static Vec3 centre_of(const Splinter *splinter)
{
    return vec3(splinter->centre[0], splinter->centre[1], splinter->centre[2]);
}

Side splinter_side(const Splinter *splinter, Plane plane)
{
    if (splinter_may_touch(splinter, plane))
        return winding_side(splinter->winding, plane, CONTACT_EPSILON);
    return plane_height(plane, centre_of(splinter)) > 0 ? SIDE_FRONT : SIDE_BACK;
}

/* Keeps the `most` candidates of greatest promise, best first. */
static uint32_t offer(Candidate *best, uint32_t count, uint32_t most, Candidate candidate)
{
    if (count == most && candidate.promise <= best[most - 1].promise)
        return count;
    uint32_t at = count < most ? count++ : most - 1;
    for (; at && best[at - 1].promise < candidate.promise; at--)
        best[at] = best[at - 1];
    best[at] = candidate;
    return count;
}

static Box spread_of(const Splinter *splinters, uint32_t count)
{
    Box box = box_empty();
    for (uint32_t i = 0; i < count; i++)
        box = box_with_point(box, centre_of(&splinters[i]));
    return box;
}

/* Large, axial and central planes are worth a closer look. */
static uint32_t shortlist(const Planes *planes, const Splinter *splinters, uint32_t count,
                          uint32_t most, Candidate *best)
{
    bool hints_only = false;
    for (uint32_t i = 0; count <= MOST_UNDER_A_HINT && i < count; i++)
        hints_only |= splinters[i].is_hint;
    Box spread = spread_of(splinters, count);
    uint32_t found = 0;
    for (uint32_t first = 0, end; first < count; first = end) {
        double area = 0;
        bool is_hint = false;
        for (end = first; end < count && splinters[end].plane == splinters[first].plane; end++) {
            area += splinters[end].area;
            is_hint |= splinters[end].is_hint;
        }
        Plane plane = planes_at(planes, splinters[first].plane);
        double off_centre =
            fabs(plane_height(plane, box_centre(spread))) / (box_reach(spread, plane.normal) + 1);
        double promise = area * (plane_is_axial(plane) ? 4 : 1) * (1.1 - smaller(off_centre, 1));
        if (is_hint || !hints_only)
            found =
                offer(best, found, most, (Candidate){splinters[first].plane, end - first, promise});
    }
    return found;
}

/* In splinters. The weights gave the fewest portals over a set of real levels. Balance matters
 * little to that, but is what makes a quick tree quick. */
static double cost_of(const Planes *planes, const Splinter *splinters, uint32_t count,
                      Candidate candidate, TreeEffort effort)
{
    static const double PER_SPLIT = 5, FOR_AXIAL = 2, FOR_ALL_THE_AREA = 0.5;
    Plane plane = planes_at(planes, candidate.plane);
    uint32_t stride = 1 + count / MOST_SAMPLES;
    double tally[4] = {0}, area_in_plane = 0, area = 1e-9;
    for (uint32_t i = 0; i < count; i += stride) {
        Side side =
            splinters[i].plane != candidate.plane ? splinter_side(&splinters[i], plane) : SIDE_ON;
        tally[side] += stride;
        area += splinters[i].area;
        area_in_plane += side == SIDE_ON ? splinters[i].area : 0;
    }
    double imbalance = fabs(tally[SIDE_FRONT] - tally[SIDE_BACK]);
    return PER_SPLIT * tally[SIDE_BOTH] + (effort == TREE_QUICK ? 0.5 : 0.1) * imbalance
           - candidate.count - FOR_AXIAL * plane_is_axial(plane)
           - FOR_ALL_THE_AREA * count * area_in_plane / area;
}

uint32_t splitter_choose(const Planes *planes, const Splinter *splinters, uint32_t count,
                         TreeEffort effort)
{
    Candidate best[CAREFUL_CANDIDATES];
    uint32_t found = shortlist(planes, splinters, count,
                               effort == TREE_QUICK ? QUICK_CANDIDATES : CAREFUL_CANDIDATES, best);
    uint32_t chosen = splinters[0].plane;
    double least = INFINITY;
    for (uint32_t i = 0; i < found; i++) {
        double cost = found > 1 ? cost_of(planes, splinters, count, best[i], effort) : 0;
        chosen = cost < least ? best[i].plane : chosen;
        least = smaller(least, cost);
    }
    return chosen;
}
