#include "compilers/umbra/portal_graph.h"

#include <assert.h>
#include <string.h>

enum { CENTRE_STEPS_IN_A_UNIT = 8 };

typedef struct {
    PortalGraph graph;
    const Portals *portals;
} Builder;

/* The polygon that the tangents in eight even directions enclose, the first along its longest edge.
 */
static Winding bounding_octagon(Arena *arena, Winding winding, Plane plane)
{
    static const double SINES[POLYGON_MOST_CORNERS] = {0, M_SQRT1_2,  1,  M_SQRT1_2,
                                                       0, -M_SQRT1_2, -1, -M_SQRT1_2};
    Vec3 first = {0};
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 edge = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        first = vec3_dot(edge, edge) > vec3_dot(first, first) ? edge : first;
    }
    first = vec3_unit(first);
    Vec3 second = vec3_cross(plane.normal, first);
    Box bounds = winding_bounds(winding);
    Winding around =
        winding_of_plane(arena, plane, box_grown(bounds, vec3_length(box_size(bounds))));
    for (int i = 0; i < POLYGON_MOST_CORNERS; i++) {
        Plane tangent = {
            vec3_along(vec3_scale(first, SINES[i]), second, SINES[(i + 2) % POLYGON_MOST_CORNERS]),
            -INFINITY};
        for (uint32_t k = 0; k < winding.count; k++)
            tangent.distance =
                larger(tangent.distance, vec3_dot(tangent.normal, winding.points[k]));
        around = winding_behind(arena, around, tangent, 1e-6);
    }
    around.count = around.count > POLYGON_MOST_CORNERS ? POLYGON_MOST_CORNERS : around.count;
    return around.count < 3 ? (Winding){winding.points, 3} : around;
}

static void set_box(PortalBlock *block, size_t lane, Vec3 centre, Box box, Plane plane)
{
    for (int axis = 0; axis < 3; axis++) {
        block->boxes.centre[axis][lane] = (float)centre.at[axis];
        block->boxes.half[axis][lane] =
            (float)larger(box.maxs.at[axis] - centre.at[axis], centre.at[axis] - box.mins.at[axis]);
        block->boxes.normal[axis][lane] = (float)plane.normal.at[axis];
    }
    block->boxes.offset[lane] = (float)-plane_height(plane, centre);
}

static void shape_portal(void *context, size_t index, Worker *worker)
{
    Builder *builder = context;
    PortalGraph *graph = &builder->graph;
    Winding winding = builder->portals->portals.items[index].winding;
    Vec3 area = winding_area_vector(winding);
    Plane plane = {vec3_unit(area)};
    plane.distance = vec3_dot(plane.normal, winding_centre(winding));
    if (winding.count > POLYGON_MOST_CORNERS)
        winding = bounding_octagon(worker->scratch, winding, plane);
    Box box = winding_bounds(winding);
    Vec3 centre = box_centre(box), size = box_size(box);
    for (int axis = 0; axis < 3; axis++)
        centre.at[axis] =
            floor(centre.at[axis] * CENTRE_STEPS_IN_A_UNIT + 0.5) / CENTRE_STEPS_IN_A_UNIT;

    Polygon *outline = &graph->outlines[index];
    *outline = (Polygon){.count = winding.count};
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 corner = vec3_sub(winding.points[i], centre);
        outline->x[i] = (float)corner.x;
        outline->y[i] = (float)corner.y;
        outline->z[i] = (float)corner.z;
    }
    /* It does if its shadow along each axis is as large as the box's. */
    bool fills_box = fabs(area.x) + fabs(area.y) + fabs(area.z)
                     > 0.9999 * (size.y * size.z + size.z * size.x + size.x * size.y);
    for (size_t side = 0; side < 2; side++) {
        uint32_t portal = graph->of_side[2 * index + side];
        PortalBlock *block = &graph->blocks[portal / LANES];
        set_box(block, portal % LANES, centre, box, side ? plane_flipped(plane) : plane);
        if (!fills_box)
            __atomic_fetch_or(&block->irregular, 1 << portal % LANES, __ATOMIC_RELAXED);
    }
}

PortalGraph portal_graph_build(Arena *arena, Pool *pool, const Kernels *kernels,
                               const Portals *portals)
{
    uint32_t count = (uint32_t)portals->portals.count, clusters = portals->cluster_count;
    PortalGraph graph = {.first_block = NEW(arena, uint32_t, clusters + 1),
                         .outlines = arena_take(arena, count, sizeof(Polygon)),
                         .of_side = arena_take(arena, count, 2 * sizeof(uint32_t)),
                         .winding_count = count,
                         .cluster_count = clusters,
                         .words = bits_words(clusters),
                         .kernels = kernels};
    /* A portal looks into its first cluster, so side 0 leaves the second. */
    uint32_t *first = graph.first_block;
    for (uint32_t side = 0; side < 2 * count; side++)
        graph.of_side[side] = first[portals->portals.items[side / 2].clusters[~side & 1] + 1]++;
    for (uint32_t cluster = 0; cluster < clusters; cluster++)
        first[cluster + 1] = first[cluster] + (first[cluster + 1] + LANES - 1) / LANES;
    graph.blocks = NEW(arena, PortalBlock, first[clusters]);
    for (uint32_t side = 0; side < 2 * count; side++) {
        const uint32_t *joined = portals->portals.items[side / 2].clusters;
        uint32_t portal = graph.of_side[side] += first[joined[~side & 1]] * LANES;
        PortalBlock *block = &graph.blocks[portal / LANES];
        assert(joined[side & 1] < clusters && portal / LANES < first[joined[~side & 1] + 1]);
        block->to[portal % LANES] = joined[side & 1];
        block->sides[portal % LANES] = side;
        block->used |= (uint8_t)(1 << portal % LANES);
    }
    parallel_for(pool, count, shape_portal, &(Builder){graph, portals});
    return graph;
}
