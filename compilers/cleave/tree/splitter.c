#include "compilers/cleave/tree/splitter.h"

#include "compilers/cleave/scene/scene.h"

enum {
    CAREFUL_CANDIDATES = 48,
    MOST_SAMPLES = 1024,
    BLOCK = 8,
    WHOLE_AREA = 1 << 24,
    /* A hint must come before the walls near it, but not so early that it cuts the whole level. */
    MOST_UNDER_A_HINT = 384,
};

static const uint32_t CANDIDATES[] = {
    [TREE_QUICK] = 4, [TREE_CAREFUL] = CAREFUL_CANDIDATES, [TREE_SMALL] = 16};

typedef struct {
    uint32_t plane, count;
    double promise; /* what is known before looking at the other planes' fragments */
} Candidate;

Fragment fragment_of(Facet facet, uint32_t order)
{
    Fragment fragment = {.winding = facet.winding,
                         .area = (float)winding_area(facet.winding),
                         .plane = facet.plane & ~1U,
                         .order = order,
                         .is_hint = facet.is_hint,
                         .is_face = facet.is_face};
    Box box = winding_bounds(facet.winding);
    for (int axis = 0; axis < 3; axis++) {
        fragment.centre[axis] = (float)box_centre(box).at[axis];
        fragment.reach[axis] = (float)(box_size(box).at[axis] / 2);
    }
    return fragment;
}

static Vec3 centre_of(const Fragment *fragment)
{
    return vec3(fragment->centre[0], fragment->centre[1], fragment->centre[2]);
}

Side fragment_side(const Fragment *fragment, Plane plane)
{
    if (fragment_may_touch(fragment, plane))
        return winding_side(fragment->winding, plane, CONTACT_EPSILON);
    return plane_height(plane, centre_of(fragment)) > 0 ? SIDE_FRONT : SIDE_BACK;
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

static Box spread_of(const Fragment *fragments, uint32_t count)
{
    Box box = box_empty();
    for (uint32_t i = 0; i < count; i++)
        box = box_with_point(box, centre_of(&fragments[i]));
    return box;
}

/* Large, axial and central planes are worth a closer look. */
static uint32_t shortlist(const Planes *planes, const Fragment *fragments, uint32_t count,
                          uint32_t most, Candidate *best)
{
    bool hints_only = false;
    for (uint32_t i = 0; count <= MOST_UNDER_A_HINT && i < count; i++)
        hints_only |= fragments[i].is_hint;
    Box spread = spread_of(fragments, count);
    uint32_t found = 0;
    for (uint32_t first = 0, end; first < count; first = end) {
        double area = 0;
        bool is_hint = false;
        for (end = first; end < count && fragments[end].plane == fragments[first].plane; end++) {
            area += fragments[end].area;
            is_hint |= fragments[end].is_hint;
        }
        Plane plane = planes_at(planes, fragments[first].plane);
        double off_centre =
            fabs(plane_height(plane, box_centre(spread))) / (box_reach(spread, plane.normal) + 1);
        double promise = area * (plane_is_axial(plane) ? 4 : 1) * (1.1 - smaller(off_centre, 1));
        if (is_hint || !hints_only)
            found =
                offer(best, found, most, (Candidate){fragments[first].plane, end - first, promise});
    }
    return found;
}

/* The fragments that candidates are tried on, packed so that the compiler can take a block of them
 * at a time. The last block is filled up with copies that weigh nothing. */
typedef struct {
    float centre[3][BLOCK], reach[3][BLOCK];
    int32_t present[BLOCK]; /* 1 or 0 */
    int32_t share[BLOCK];   /* of WHOLE_AREA; whole numbers add up alike in any order */
} Block;

typedef struct {
    const Fragment *fragments;
    uint32_t stride, count;
    Block blocks[MOST_SAMPLES / BLOCK];
} Samples;

static void take_samples(const Fragment *fragments, uint32_t count, Samples *out)
{
    uint32_t stride = 1 + (count - 1) / MOST_SAMPLES;
    out->fragments = fragments;
    out->stride = stride;
    out->count = (count + stride - 1) / stride;
    double area = 1e-9;
    for (uint32_t i = 0; i < count; i += stride)
        area += fragments[i].area;
    double to_shares = WHOLE_AREA / area;
    for (uint32_t i = 0; i < out->count || i % BLOCK; i++) {
        bool present = i < out->count;
        const Fragment *from = &fragments[present ? i * stride : 0];
        Block *block = &out->blocks[i / BLOCK];
        for (int axis = 0; axis < 3; axis++) {
            block->centre[axis][i % BLOCK] = from->centre[axis];
            block->reach[axis][i % BLOCK] = from->reach[axis];
        }
        block->present[i % BLOCK] = present;
        block->share[i % BLOCK] = present ? (int32_t)(from->area * to_shares) : 0;
    }
}

/* Of each box. That is the fragment's own side, if the plane is axial. */
static void find_box_sides(const Block *block, const float plane[4], int32_t sides[restrict BLOCK])
{
    for (int i = 0; i < BLOCK; i++) {
        float height = block->centre[0][i] * plane[0] + block->centre[1][i] * plane[1]
                       + block->centre[2][i] * plane[2] - plane[3];
        float reach = block->reach[0][i] * fabsf(plane[0]) + block->reach[1][i] * fabsf(plane[1])
                      + block->reach[2][i] * fabsf(plane[2]);
        sides[i] = (height + reach > (float)CONTACT_EPSILON) * SIDE_FRONT
                   + (height - reach < (float)-CONTACT_EPSILON) * SIDE_BACK;
    }
}

typedef struct {
    int32_t lean[BLOCK], splits[BLOCK], share_in_plane[BLOCK];
} Tally;

static void add_to_tally(const Block *block, const int32_t sides[BLOCK], Tally *restrict tally)
{
    for (int i = 0; i < BLOCK; i++) {
        tally->lean[i] += block->present[i] & (sides[i] == SIDE_FRONT);
        tally->lean[i] -= block->present[i] & (sides[i] == SIDE_BACK);
        tally->splits[i] += block->present[i] & (sides[i] == SIDE_BOTH);
        tally->share_in_plane[i] += block->share[i] & -(sides[i] == SIDE_ON);
    }
}

static int32_t sum_of(const int32_t parts[BLOCK])
{
    int32_t sum = 0;
    for (int i = 0; i < BLOCK; i++)
        sum += parts[i];
    return sum;
}

static Tally tally_of(const Samples *samples, uint32_t index, Plane plane)
{
    float rounded[4] = {(float)plane.normal.x, (float)plane.normal.y, (float)plane.normal.z,
                        (float)plane.distance};
    bool is_axial = plane_is_axial(plane);
    Tally tally = {0};
    for (uint32_t first = 0; first < samples->count; first += BLOCK) {
        const Block *block = &samples->blocks[first / BLOCK];
        int32_t sides[BLOCK];
        find_box_sides(block, rounded, sides);
        for (uint32_t i = 0; !is_axial && i < BLOCK && first + i < samples->count; i++) {
            const Fragment *fragment = &samples->fragments[(size_t)(first + i) * samples->stride];
            if (sides[i] == SIDE_BOTH)
                sides[i] = fragment->plane == index
                               ? SIDE_ON
                               : (int32_t)winding_side(fragment->winding, plane, CONTACT_EPSILON);
        }
        add_to_tally(block, sides, &tally);
    }
    return tally;
}

/* In fragments. The weights gave the fewest portals over a set of real levels. Balance matters
 * little to that, but is what makes a quick tree quick. */
static double cost_of(const Planes *planes, const Samples *samples, Candidate candidate,
                      TreeEffort effort)
{
    static const double PER_SPLIT = 5, FOR_AXIAL = 2, FOR_ALL_THE_AREA = 0.5;
    Plane plane = planes_at(planes, candidate.plane);
    Tally tally = tally_of(samples, candidate.plane, plane);
    double sampled =
        PER_SPLIT * sum_of(tally.splits)
        + (effort == TREE_QUICK ? 0.5 : 0.1) * fabs((double)sum_of(tally.lean))
        - FOR_ALL_THE_AREA * samples->count * sum_of(tally.share_in_plane) / WHOLE_AREA;
    return sampled * samples->stride - candidate.count - FOR_AXIAL * plane_is_axial(plane);
}

uint32_t splitter_choose(const Planes *planes, const Fragment *fragments, uint32_t count,
                         TreeEffort effort)
{
    Candidate best[CAREFUL_CANDIDATES];
    uint32_t found = shortlist(planes, fragments, count, CANDIDATES[effort], best);
    if (found < 2)
        return found ? best[0].plane : fragments[0].plane;
    Samples samples;
    take_samples(fragments, count, &samples);
    uint32_t chosen = best[0].plane;
    double least = INFINITY;
    for (uint32_t i = 0; i < found; i++) {
        double cost = cost_of(planes, &samples, best[i], effort);
        chosen = cost < least ? best[i].plane : chosen;
        least = smaller(least, cost);
    }
    return chosen;
}
