/* Gift wrapping by whole faces: a plane that supports the points is tipped over each edge of its
 * face until it meets another point. Only the planes are kept, so points that are nearly in one
 * face cannot tear the surface. */
#include "compilers/input/recipe/hull.h"

static const double FLAT = 1e-8, LEAST_SPAN = 1e-9;

/* Rounded points fold a flat face a little. Each fold is wrapped, but to Cleave they are one. */
static const double SAME_RADIANS = 1e-10, ALIKE_RADIANS = 3e-5;

typedef struct {
    Csg *csg;
    const Vec3 *points;
    size_t count;
    Vec3 *touching; /* room for all the points */
} HullBuilder;

/* From `from`, or from the line through it along the unit vector `line`, unless that is zero. */
static Vec3 farthest_offset(const Vec3 *points, size_t count, Vec3 from, Vec3 line)
{
    Vec3 best = {0};
    for (size_t i = 0; i < count; i++) {
        Vec3 offset = vec3_sub(points[i], from);
        offset = vec3_along(offset, line, -vec3_dot(offset, line));
        best = vec3_dot(offset, offset) > vec3_dot(best, best) ? offset : best;
    }
    return best;
}

bool hull_spans_space(const Vec3 *points, size_t count)
{
    Vec3 along = farthest_offset(points, count, points[0], (Vec3){0});
    Vec3 across = farthest_offset(points, count, points[0], vec3_unit(along));
    Vec3 normal = vec3_unit(vec3_cross(along, across));
    double height = 0;
    for (size_t i = 0; i < count; i++)
        height = larger(height, fabs(vec3_dot(normal, vec3_sub(points[i], points[0]))));
    return vec3_length(along) > LEAST_SPAN && vec3_length(across) > LEAST_SPAN
           && height > LEAST_SPAN;
}

static size_t find_touching(const HullBuilder *builder, Plane plane)
{
    size_t count = 0;
    for (size_t i = 0; i < builder->count; i++)
        if (plane_height(plane, builder->points[i]) >= -FLAT)
            builder->touching[count++] = builder->points[i];
    return count;
}

/* Tips the plane about the line through `hinge` along the unit vector `edge`, away from a face
 * that has that edge. The result holds the line and a point exactly, so errors do not add up. */
static Plane tipped(const HullBuilder *builder, Plane plane, Vec3 hinge, Vec3 edge)
{
    Vec3 outward = vec3_unit(vec3_cross(plane.normal, edge)), up = vec3_cross(edge, outward);
    double best_reach = -1, best_depth = 0;
    builder->csg->work.steps += builder->count / 8;
    for (size_t i = 0; i < builder->count; i++) {
        Vec3 offset = vec3_sub(builder->points[i], hinge);
        double reach = vec3_dot(offset, outward), depth = -vec3_dot(offset, up);
        if (plane_height(plane, builder->points[i]) < -FLAT && depth > 0
            && reach * best_depth > best_reach * depth) {
            best_reach = reach;
            best_depth = depth;
        }
    }
    Vec3 normal = vec3_unit(vec3_along(vec3_scale(outward, best_depth), up, best_reach));
    for (int axis = 0; axis < 3; axis++)
        normal.at[axis] = fabs(normal.at[axis]) < 1e-13 ? 0 : normal.at[axis];
    return (Plane){normal, vec3_dot(normal, hinge)};
}

/* A side of the bounds touches a corner, an edge or a face, and two tips make it a face. */
static Plane first_plane(const HullBuilder *builder, Box bounds)
{
    Plane plane = box_side(bounds, 0);
    for (int tip = 0; tip < 2; tip++) {
        size_t count = find_touching(builder, plane);
        Vec3 hinge = builder->touching[0];
        Vec3 along = farthest_offset(builder->touching, count, hinge, (Vec3){0});
        along = vec3_length(along) > 10 * FLAT ? vec3_unit(along) : vec3(0, 1, 0);
        if (vec3_length(farthest_offset(builder->touching, count, hinge, along)) > 10 * FLAT)
            break;
        plane = tipped(builder, plane, hinge, along);
    }
    return plane;
}

/* No two faces of a convex solid look the same way. */
static bool is_known(FacetList sides, Plane plane, double radians)
{
    for (size_t i = sides.count; i-- > 0;) {
        Vec3 apart = vec3_sub(sides.items[i].plane.normal, plane.normal);
        if (vec3_dot(apart, apart) < radians * radians)
            return true;
    }
    return false;
}

/* Adds the neighbours of a side that are new. */
static void wrap_around(const HullBuilder *builder, Arena *arena, FacetList *sides, size_t index)
{
    Facet side = sides->items[index];
    Vec3 normal = side.plane.normal;
    Winding face =
        winding_hull(arena, builder->touching, find_touching(builder, side.plane), normal);
    face = winding_simplified(arena, face, normal, FLAT);
    for (uint32_t i = 0; i < face.count; i++) {
        Vec3 edge = vec3_sub(face.points[(i + 1) % face.count], face.points[i]);
        Facet next = side;
        next.plane = tipped(builder, side.plane, face.points[i], vec3_unit(edge));
        next.smoothing_groups = UINT32_MAX;
        builder->csg->work.steps += sides->count / 16;
        if (vec3_dot(next.plane.normal, normal) < SMOOTH_COSINE)
            sides->items[index].smoothing_groups = 0;
        if (!is_known(*sides, next.plane, SAME_RADIANS))
            LIST_PUSH(arena, sides, next);
    }
}

Piece hull_of_points(Csg *csg, const Vec3 *points, size_t count, uint32_t slot,
                     uint32_t smoothing_groups)
{
    Arena *scratch = csg->scratch;
    ArenaMark mark = arena_mark(scratch);
    HullBuilder builder = {csg, points, count, arena_take(scratch, count, sizeof(Vec3))};
    Box bounds = winding_bounds((Winding){points, (uint32_t)count});
    FacetList sides = {0};
    LIST_PUSH(scratch, &sides,
              (Facet){first_plane(&builder, bounds), .slot = slot, .smoothing_groups = UINT32_MAX});
    FacetList kept = {0};
    for (size_t i = 0; i < sides.count && !csg_is_spent(csg); i++) {
        wrap_around(&builder, scratch, &sides, i);
        sides.items[i].smoothing_groups &= smoothing_groups;
        if (!is_known(kept, sides.items[i].plane, ALIKE_RADIANS))
            LIST_PUSH(scratch, &kept, sides.items[i]);
    }
    Piece hull =
        csg_is_spent(csg) ? (Piece){0} : piece_of_sides(csg, kept.items, kept.count, bounds);
    arena_rewind(scratch, mark);
    return hull;
}
