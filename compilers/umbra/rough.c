#include "compilers/umbra/rough.h"

static Side side_of_gate(const Gate *gate, Plane plane)
{
    double height = plane_height(plane, gate->centre);
    if (fabs(height) > gate->radius + SIGHT_EPSILON)
        return height > 0 ? SIDE_FRONT : SIDE_BACK;
    return winding_side(gate->winding, plane, SIGHT_EPSILON);
}

/* Two gates that all but share a plane have a sliver of a cluster between them. */
static bool may_follow(const Gate *source, const Gate *next)
{
    Side ahead = side_of_gate(next, source->plane);
    if (ahead == SIDE_BACK)
        return false;
    Side behind = side_of_gate(source, next->plane);
    if (ahead == SIDE_ON || behind == SIDE_ON)
        return behind != SIDE_FRONT && vec3_dot(source->plane.normal, next->plane.normal) > 0;
    return behind & SIDE_BACK;
}

void rough_flood(const Gates *gates, uint32_t gate, Arena *scratch, uint64_t *might)
{
    const Gate *source = &gates->gates[gate];
    uint32_t *stack = arena_take(scratch, gates->cluster_count, sizeof *stack);
    stack[0] = source->to;
    bits_add(might, source->to);
    for (size_t count = 1; count;) {
        uint32_t cluster = stack[--count];
        for (const Gate *next = gates->gates + gates->first[cluster];
             next < gates->gates + gates->first[cluster + 1]; next++) {
            if (!bits_has(might, next->to) && may_follow(source, next)) {
                bits_add(might, next->to);
                stack[count++] = next->to;
            }
        }
    }
}
