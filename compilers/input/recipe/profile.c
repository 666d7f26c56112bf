#include "compilers/input/recipe/profile.h"

#include "compilers/core/geometry/triangulate.h"

enum { MOST_CELL_CORNERS = 32 };

static const double ON_LINE = 1e-9;
static const Vec3 UP = {{0, 0, 1}};

/* Positive if `c` lies to the left of the way from `a` to `b`. */
static double turn(Vec3 a, Vec3 b, Vec3 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool lie_apart(double one, double other)
{
    return (one > 0 && other > 0) || (one < 0 && other < 0);
}

static bool edges_meet(Vec3 a, Vec3 b, Vec3 c, Vec3 d)
{
    return box_overlaps(box_with_point((Box){a, a}, b), box_with_point((Box){c, c}, d))
           && !lie_apart(turn(a, b, c), turn(a, b, d)) && !lie_apart(turn(c, d, a), turn(c, d, b));
}

static double signed_area(const Vec3 *points, size_t count)
{
    return winding_area_vector((Winding){points, (uint32_t)count}).z;
}

const char *profile_fault(const Vec3 *points, size_t count, size_t *index)
{
    for (size_t i = 1; i < count; i++) {
        *index = i;
        if (points[i].x == points[i - 1].x && points[i].y == points[i - 1].y)
            return "repeats the point before";
    }
    if (points[0].x == points[count - 1].x && points[0].y == points[count - 1].y)
        return "repeats its first point; it is closed without that";
    for (size_t i = 0; i < count; i++) {
        Vec3 before = points[(i + count - 1) % count], corner = points[i];
        double bend =
            vec3_cross(vec3_sub(corner, before), vec3_sub(points[(i + 1) % count], corner)).z;
        *index = i;
        if (bend == 0 || !isfinite(bend))
            return "does not turn; leave out a point that is in line with its neighbours";
    }
    for (size_t i = 2; i < count; i++) {
        *index = i;
        for (size_t k = i + 1 == count; k + 1 < i; k++)
            if (edges_meet(points[i], points[(i + 1) % count], points[k], points[k + 1]))
                return "starts an edge that crosses or touches an earlier one";
    }
    double area = signed_area(points, count);
    *index = 0;
    return area == 0 || !isfinite(area) ? "encloses no area" : NULL;
}

void profile_make_clockwise(Vec3 *points, size_t count)
{
    if (signed_area(points, count) > 0)
        return;
    for (size_t low = 0, high = count - 1; low < high; low++, high--) {
        Vec3 point = points[low];
        points[low] = points[high];
        points[high] = point;
    }
}

static Vec3 corner_at(Winding outline, size_t index)
{
    return outline.points[index % outline.count];
}

/* Where the edge that ends in a corner would next meet the outline: inside the edge that starts at
 * `edge`, or at that very corner. */
typedef struct {
    Vec3 point;
    size_t edge;
    bool is_corner;
    double distance;
} Crossing;

static Crossing extend_edge(Winding outline, size_t corner)
{
    Vec3 from = corner_at(outline, corner);
    Vec3 way = vec3_unit(vec3_sub(from, corner_at(outline, corner + outline.count - 1)));
    Plane line = {vec3_cross(UP, way), vec3_dot(vec3_cross(UP, way), from)};
    Crossing best = {.distance = INFINITY};
    for (size_t i = corner + 1; i + 1 < corner + outline.count; i++) {
        Vec3 start = corner_at(outline, i), end = corner_at(outline, i + 1);
        double height = plane_height(line, start), next = plane_height(line, end);
        bool is_corner = fabs(height) <= ON_LINE;
        if (!is_corner && (fabs(next) <= ON_LINE || lie_apart(height, next)))
            continue;
        Vec3 point = is_corner ? start : vec3_mix(start, end, height / (height - next));
        double distance = vec3_dot(vec3_sub(point, from), way);
        if (distance > 0 && distance < best.distance)
            best = (Crossing){point, i, is_corner, distance};
    }
    return best;
}

/* The corners from `first` to `last`, and then `extra` unless it is NULL. */
static Winding stretch(Arena *arena, Winding outline, size_t first, size_t last, const Vec3 *extra)
{
    Vec3 *points = arena_take(arena, last - first + 2, sizeof *points);
    uint32_t count = 0;
    for (size_t i = first; i <= last; i++)
        points[count++] = corner_at(outline, i);
    if (extra)
        points[count++] = *extra;
    return (Winding){points, count};
}

/* Starts from the middle, so that a long run of dents is halved and not peeled. */
static bool split_at_a_dent(Arena *arena, Winding outline, Winding halves[2])
{
    for (size_t i = outline.count / 2; i < outline.count / 2 + outline.count; i++) {
        Vec3 before = corner_at(outline, i + outline.count - 1), after = corner_at(outline, i + 1);
        if (turn(before, corner_at(outline, i), after) <= ON_LINE * vec3_distance(before, after))
            continue;
        Crossing crossing = extend_edge(outline, i);
        if (crossing.distance == INFINITY)
            continue;
        const Vec3 *extra = crossing.is_corner ? NULL : &crossing.point;
        halves[0] = stretch(arena, outline, i, crossing.edge, extra);
        /* The dent's corner lies on a straight edge of this half, and so is left out. */
        halves[1] =
            stretch(arena, outline, crossing.edge + 1, i + outline.count - 1, &crossing.point);
        return true;
    }
    return false;
}

WindingList profile_cells(Arena *arena, Winding profile)
{
    WindingList cells = {0}, waiting = {0};
    LIST_PUSH(arena, &waiting, profile);
    /* Each split mends a dent. The bound is for outlines whose details are lost in rounding. */
    for (size_t splits = 0; waiting.count;) {
        Winding outline = waiting.items[--waiting.count], halves[2];
        if (outline.count < 3)
            continue;
        if (splits < profile.count && split_at_a_dent(arena, outline, halves)) {
            splits++;
        } else if ((outline = winding_simplified(arena, outline, UP, ON_LINE)).count
                   > MOST_CELL_CORNERS) {
            triangulate_halve(arena, outline, halves);
        } else {
            if (outline.count)
                LIST_PUSH(arena, &cells, outline);
            continue;
        }
        LIST_PUSH(arena, &waiting, halves[1]);
        LIST_PUSH(arena, &waiting, halves[0]);
    }
    return cells;
}
