#include "compilers/umbra/gates.h"

#include <string.h>

/* Leaves room for a few cuts before a polygon is full. */
enum { MOST_CORNERS = POLYGON_MOST_CORNERS - 4 };

/* The polygon that the tangents in twelve even directions enclose. */
static Winding enclosure(Arena *arena, Winding winding, Plane plane)
{
    static const double SINES[MOST_CORNERS] = {
        0, 0.5,  0.8660254037844386,  1,  0.8660254037844386,  0.5,
        0, -0.5, -0.8660254037844386, -1, -0.8660254037844386, -0.5};
    Vec3 first = vec3_unit(vec3_sub(winding.points[0], winding_centre(winding)));
    Vec3 second = vec3_cross(plane.normal, first);
    Box bounds = winding_bounds(winding);
    Winding around =
        winding_of_plane(arena, plane, box_grown(bounds, vec3_length(box_size(bounds))));
    for (int i = 0; i < MOST_CORNERS; i++) {
        Plane tangent = {
            vec3_along(vec3_scale(first, SINES[i]), second, SINES[(i + 3) % MOST_CORNERS]),
            -INFINITY};
        for (uint32_t k = 0; k < winding.count; k++)
            tangent.distance =
                larger(tangent.distance, vec3_dot(tangent.normal, winding.points[k]));
        around = winding_behind(arena, around, tangent, 1e-6);
    }
    return around;
}

static Gate gate_of(Arena *arena, const Portal *portal)
{
    Gate gate = {portal->winding, .centre = winding_centre(portal->winding),
                 .from = portal->clusters[1], .to = portal->clusters[0]};
    gate.plane.normal = vec3_unit(winding_area_vector(gate.winding));
    gate.plane.distance = vec3_dot(gate.plane.normal, gate.centre);
    if (gate.winding.count > MOST_CORNERS)
        gate.winding = enclosure(arena, gate.winding, gate.plane);
    gate.winding.count = gate.winding.count > POLYGON_MOST_CORNERS ? 0 : gate.winding.count;
    for (uint32_t i = 0; i < gate.winding.count; i++)
        gate.radius = larger(gate.radius, vec3_distance(gate.centre, gate.winding.points[i]));
    return gate;
}

Gates gates_build(Arena *arena, const Portals *portals)
{
    uint32_t count = (uint32_t)portals->portals.count * 2, clusters = portals->cluster_count;
    Gates gates = {NEW(arena, Gate, count), count, clusters, NEW(arena, uint32_t, clusters + 1),
                   bits_words(clusters)};
    for (uint32_t i = 0; i < count; i++)
        gates.first[portals->portals.items[i / 2].clusters[i % 2] + 1]++;
    for (uint32_t cluster = 0; cluster < clusters; cluster++)
        gates.first[cluster + 1] += gates.first[cluster];
    uint32_t *next = arena_copy(arena, gates.first, clusters, sizeof *next);
    for (size_t i = 0; i < portals->portals.count; i++) {
        Gate gate = gate_of(arena, &portals->portals.items[i]);
        uint32_t forth = next[gate.from]++;
        gate.reverse = next[gate.to]++;
        gates.gates[forth] = gate;
        gates.gates[gate.reverse] = (Gate){winding_reversed(arena, gate.winding),
                                           plane_flipped(gate.plane),
                                           gate.centre,
                                           gate.radius,
                                           gate.to,
                                           gate.from,
                                           forth};
    }
    return gates;
}
