/* Shapes and cuts against closed forms, and against a point test that uses none of their code. */
#include "contract/map_limits.h"
#include "tests/unit/recipe/yard.h"

enum { SEEDS = 300, SAMPLES = 3000 };

/* By Rodrigues' formula. */
static Vec3 undo(Pose pose, Vec3 point)
{
    double angle = -2 * atan2(vec3_length(pose.v), pose.w);
    Vec3 axis = vec3_unit(pose.v), p = vec3_sub(point, pose.shift);
    Vec3 turned = vec3_along(vec3_scale(p, cos(angle)), vec3_cross(axis, p), sin(angle));
    return vec3_along(turned, axis, vec3_dot(axis, p) * (1 - cos(angle)));
}

static bool profile_holds(const Geometry *shape, double x, double y)
{
    bool inside = false;
    for (size_t i = 0; i < shape->points.count; i++) {
        Vec3 a = shape->points.items[i], b = shape->points.items[(i + 1) % shape->points.count];
        inside ^= (a.y > y) != (b.y > y) && x < a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
    }
    return inside;
}

static bool revolve_holds(const Geometry *shape, Vec3 p)
{
    double angle = fmod(atan2(-p.z, p.x) + 2 * M_PI, 2 * M_PI), sweep = shape->amount * M_PI / 180;
    double step = sweep / shape->count, aside = fmod(angle, step) - step / 2;
    return angle < sweep && profile_holds(shape, hypot(p.x, p.z) * cos(aside) / cos(step / 2), p.y);
}

/* No plane through three of the points has it alone on one side. */
static bool hull_holds(const Geometry *shape, Vec3 p)
{
    const Vec3 *points = shape->points.items;
    size_t count = shape->points.count;
    for (size_t i = 0; i < count * count * count; i++) {
        Vec3 a = points[i % count], b = points[i / count % count], c = points[i / count / count];
        Vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
        bool parts = vec3_dot(normal, vec3_sub(p, a)) > 1e-12;
        for (size_t k = 0; k < count && parts; k++)
            parts = vec3_dot(normal, vec3_sub(points[k], a)) < 1e-12;
        if (parts)
            return false;
    }
    return true;
}

static bool cuboid_holds(Vec3 size, double bevel, Vec3 p)
{
    double x = fmin(p.x, size.x - p.x), y = fmin(p.y, size.y - p.y), z = fmin(p.z, size.z - p.z);
    return fmin(x, fmin(y, z)) >= 0 && fmin(x + y, fmin(y + z, x + z)) >= bevel
           && x + y + z >= 2 * bevel;
}

enum { OUTSIDE = -1, SAME_SIDE = -2 };

/* OUTSIDE unless `inner` is in the solid. Then SAME_SIDE if `outer` is too, or else the slot of
 * the face between the two. */
static int probe(const Geometry *node, Vec3 inner, Vec3 outer);

static bool holds(const Geometry *node, Vec3 point)
{
    return probe(node, point, point) != OUTSIDE;
}

static bool primitive_holds(const Geometry *shape, Vec3 p)
{
    if (shape->kind == SHAPE_CUBOID || shape->kind == SHAPE_CHAMFERED)
        return cuboid_holds(shape->size, shape->amount, p);
    if (shape->kind == SHAPE_EXTRUSION)
        return p.y > 0 && p.y < shape->size.y && profile_holds(shape, p.x, p.z);
    return shape->kind == SHAPE_HULL ? hull_holds(shape, p) : revolve_holds(shape, p);
}

static int probe_difference(const Geometry *node, Vec3 inner, Vec3 outer)
{
    int answer = probe(node->children.items, inner, outer);
    for (size_t i = 1; i < node->children.count && answer != OUTSIDE; i++) {
        const Geometry *cutter = &node->children.items[i];
        if (holds(cutter, inner))
            answer = OUTSIDE;
        else if (answer == SAME_SIDE && holds(cutter, outer))
            answer = (int)cutter->slot;
    }
    return answer;
}

static int probe(const Geometry *node, Vec3 inner, Vec3 outer)
{
    inner = undo(node->pose, inner);
    outer = undo(node->pose, outer);
    if (!node->children.count)
        return !primitive_holds(node, inner)  ? OUTSIDE
               : primitive_holds(node, outer) ? SAME_SIDE
                                              : (int)node->slot;
    if (node->kind == SHAPE_DIFFERENCE)
        return probe_difference(node, inner, outer);
    if (node->kind == SHAPE_MIRROR) {
        inner.at[node->axis] = 2 * node->amount - inner.at[node->axis];
        outer.at[node->axis] = 2 * node->amount - outer.at[node->axis];
    }
    bool is_array = node->kind == SHAPE_ARRAY, holds_outer = false;
    int answer = OUTSIDE;
    for (size_t i = 0; i < (is_array ? node->count : node->children.count); i++) {
        const Geometry *member = &node->children.items[is_array ? 0 : i];
        answer = answer == OUTSIDE ? probe(member, inner, outer) : answer;
        holds_outer |= holds(member, outer);
        inner = is_array ? undo(node->step, inner) : inner;
        outer = is_array ? undo(node->step, outer) : outer;
    }
    return answer != OUTSIDE && holds_outer ? SAME_SIDE : answer;
}

/* A star about (centre, 0), which is concave more often than not. */
static const char *some_profile(Yard *yard, double centre)
{
    Buffer text = {.arena = &yard->arena};
    double way = one_of(yard, 2) ? 2 * M_PI : -2 * M_PI;
    for (int i = 0, count = 4 + one_of(yard, 7); i < count; i++) {
        double angle = (i + between(yard, 0, 0.4)) * way / count, radius = between(yard, 0.3, 1);
        buffer_printf(&text, "(%.17g, %.17g), ", centre + radius * cos(angle), radius * sin(angle));
    }
    return buffer_string(&text);
}

static const char *some_primitive(Yard *yard)
{
    static const char VASE[] = "(0, 0), (1, 0), (0.5, 0.5), (1, 1.5), (0.5, 1.5), (0, 1)";
    static const double SWEEPS[] = {360, 360, 90, 180, 250};
    Arena *arena = &yard->arena;
    double x = some_length(yard, 0.6, 2.5), y = some_length(yard, 0.6, 2.5);
    double z = some_length(yard, 0.6, 2.5), sweep = SWEEPS[one_of(yard, 5)];
    int segments = 3 + one_of(yard, 12);
    switch (one_of(yard, 9)) {
    case 0:
        return arena_printf(arena, "ChamferedCuboid(size: (%g, %g, %g), bevel: 0.25)", x, y, z);
    case 1:
        return arena_printf(arena, "Cylinder(radius: %g, height: %g, segments: %d)", x / 2, y,
                            one_of(yard, 8) ? segments : 150);
    case 2:
        return arena_printf(arena, "Extrusion(profile: [%s], depth: %g)", some_profile(yard, 0), y);
    case 3:
        return arena_printf(arena, "Revolve(profile: [%s], segments: %d, sweep: %g)",
                            one_of(yard, 2) ? VASE : some_profile(yard, 1), segments, sweep);
    case 4:
        return arena_printf(arena,
                            "Hull(points: [(0, 0, 0), (%g, 0, 0), (0, %g, 0), (0, 0, %g), "
                            "(1, 1, 0), (0, 0, 0), (1, 1, 1)])",
                            x, y, z);
    default:
        return arena_printf(arena, "Cuboid(size: (%g, %g, %g))", x, y, z);
    }
}

static const char *some_geometry(Yard *yard, int depth, bool in_cutter, const char *more)
{
    Arena *arena = &yard->arena;
    const char *pose = pose_text(yard, some_pose(yard)), *shape;
    const char *first = depth ? some_geometry(yard, depth - 1, in_cutter, "") : NULL;
    int kind = one_of(yard, 6);
    if (!depth) {
        shape = some_primitive(yard);
    } else if (kind == 0) {
        shape = arena_printf(arena, "Union(solids: [%s, %s])", first,
                             some_geometry(yard, depth - 1, in_cutter, ""));
    } else if (kind == 1) {
        shape = arena_printf(arena, "Array(solid: %s, count: 3, step: %s)", first,
                             pose_text(yard, some_pose(yard)));
    } else if (kind == 2) {
        shape = arena_printf(arena, "Mirror(solid: %s, plane: (axis: %c, offset: 0.25))", first,
                             'X' + one_of(yard, 3));
    } else {
        const char *b = some_geometry(yard, 0, true, in_cutter ? "" : "cut_slot: Some(\"b\")");
        const char *c =
            some_geometry(yard, depth - 1, true, in_cutter ? "" : "cut_slot: Some(\"c\")");
        shape = arena_printf(arena, "Difference(solid: %s, cutters: [%s, %s])", first, b, c);
    }
    return arena_printf(arena, "(shape: %s, pose: %s, %s)", shape, pose, more);
}

static const Member *some_member(Yard *yard, uint64_t seed)
{
    yard_clear(yard);
    yard->random = seed;
    yard_raise(yard, recipe_around(yard, some_geometry(yard, 1 + (int)(seed % 2), false, "")),
               NULL);
    return yard->building.members.items;
}

static void the_volume_after_cutting_agrees_with_point_sampling(void **state)
{
    Yard *yard = *state;
    double all_found = 0, all_due = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const Member *member = some_member(yard, seed);
        Box box = box_grown(box_with_point(yard->building.bounds, (Vec3){0}), 0.5);
        double found = 0, volume = 0;
        for (int i = 0; i < SAMPLES; i++) {
            Vec3 point = point_in(yard, box);
            int due = holds(&member->element->geometry, point);
            if (pieces_holding(member->pieces, point) != due)
                fail_msg("seed %d is wrong at %g %g %g", (int)seed, point.x, point.y, point.z);
            found += due;
        }
        for (size_t i = 0; i < member->pieces.count; i++)
            volume += piece_volume(&member->pieces.items[i]);
        double due = SAMPLES * volume / (box_size(box).x * box_size(box).y * box_size(box).z);
        assert_close(found, due, 5 * sqrt(due) + 1);
        all_found += found;
        all_due += due;
    }
    assert_true(all_found > 20000);
    assert_close(all_found / all_due, 1, 0.015);
}

static void every_face_has_the_slot_of_what_made_it(void **state)
{
    Yard *yard = *state;
    int seen[3] = {0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        const Member *member = some_member(yard, seed);
        for (int i = 0; i < 300 && member->pieces.count; i++) {
            const Piece *piece = &member->pieces.items[one_of(yard, (int)member->pieces.count)];
            const Facet *facet = &piece->facets[one_of(yard, (int)piece->count)];
            Vec3 corner = facet->winding.points[one_of(yard, (int)facet->winding.count)];
            Vec3 point = vec3_mix(vec3_mix(winding_centre(facet->winding), corner, 0.77),
                                  facet->winding.points[0], between(yard, 0, 0.5));
            int slot =
                probe(&member->element->geometry, vec3_along(point, facet->plane.normal, -1e-7),
                      vec3_along(point, facet->plane.normal, 1e-7));
            if (slot < 0 || winding_width(facet->winding) < 1e-3)
                continue;
            if (slot != (int)facet->slot)
                fail_msg("seed %d is wrong at %g %g %g", (int)seed, point.x, point.y, point.z);
            seen[slot]++;
        }
    }
    assert_true(seen[0] > 1000 && seen[1] > 1000 && seen[2] > 1000);
}

static double area_of_slot(const Yard *yard, uint32_t slot, Plane plane, Box within)
{
    PieceList pieces = yard->building.members.items->pieces;
    double area = 0;
    for (const Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++)
        for (const Facet *facet = piece->facets; facet < piece->facets + piece->count; facet++)
            if (facet->slot == slot && facets_are_flush(facet, &(Facet){plane}, 1)
                && box_holds(within, winding_centre(facet->winding)))
                area += winding_area(facet->winding);
    return area;
}

static void a_window_in_line_with_a_door_has_its_own_reveal(void **state)
{
    Yard *yard = *state;
    const char *wall = arena_printf(
        &yard->arena, "(shape: Difference(solid: %s, cutters: [%s, %s]), pose: " NO_POSE ")",
        box_text(yard, vec3(0, 0, 0), vec3(3, 5, 1), ""),
        box_text(yard, vec3(1, -1, -1), vec3(1, 3, 3), "cut_slot: Some(\"b\")"),
        box_text(yard, vec3(1, 3, -1), vec3(1, 1, 3), "cut_slot: Some(\"c\")"));
    yard_raise(yard, recipe_around(yard, wall), NULL);
    assert_close(
        area_of_slot(yard, 2, (Plane){vec3(1, 0, 0), 1}, (Box){vec3(0, 3, 0), vec3(3, 4, 1)}), 1,
        1e-9);
}

static double volume_of(Yard *yard, const char *shape)
{
    const char *geometry = arena_printf(&yard->arena, "(shape: %s, pose: " NO_POSE ")", shape);
    yard_raise(yard, recipe_around(yard, geometry), NULL);
    return yard_volume(yard);
}

static void shapes_have_their_volumes_on_paper(void **state)
{
    assert_close(volume_of(*state, "ChamferedCuboid(size: (2, 3, 4), bevel: 0.5)"),
                 24 - 2 * 0.25 * 9 + 16 * 0.125 / 3, 1e-9);
    assert_close(volume_of(*state, "Cylinder(radius: 2, height: 3, segments: 4096)"),
                 3 * 2048 * 4 * sin(M_PI / 2048), 1e-7);
    assert_close(volume_of(*state, "Revolve(profile: [(0, 0), (1, 0), (0, 3)], segments: 48, "
                                   "sweep: 90)"),
                 24 * sin(M_PI / 96), 1e-9);
    assert_close(volume_of(*state,
                           "Extrusion(depth: 2, profile: [(0, 0), (5, 0), (5, 2), (4, 2), "
                           "(4, 1), (3, 1), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)])"),
                 16, 1e-9);
}

static const char *ball(Yard *yard, int rings, const char *format)
{
    Buffer text = {.arena = &yard->arena};
    buffer_text(&text, "Hull(points: [(0, -1, 0), (0, 1, 0)");
    for (int i = 1; i < rings; i++) {
        for (int k = 0; k < 2 * rings; k++) {
            double a = -M_PI / 2 + M_PI * i / rings, b = M_PI * k / rings;
            buffer_printf(&text, format, cos(a) * cos(b), sin(a), cos(a) * sin(b));
        }
    }
    buffer_text(&text, "])");
    return buffer_string(&text);
}

static void a_ball_has_flat_quads_however_it_is_rounded(void **state)
{
    Yard *yard = *state;
    assert_close(volume_of(yard, ball(yard, 8, ", (%.17g, %.17g, %.17g)")), 3.926596, 1e-6);
    assert_int_equal(yard->building.members.items->pieces.items->count, 128);
    for (int digits = 4; digits < 12; digits++) {
        const char *format =
            arena_printf(&yard->arena, ", (%%.%df, %%.%df, %%.%df)", digits, digits, digits);
        assert_close(volume_of(yard, ball(yard, 8, format)), 3.926596, 1e-5 + 5 * pow(10, -digits));
    }
}

static void a_turned_and_rounded_lattice_has_the_hull_of_its_cube(void **state)
{
    Yard *yard = *state;
    for (int seed = 1; seed <= 240; seed++) {
        yard_clear(yard);
        yard->random = (uint64_t)seed;
        Transform turn = pose_transform(some_pose(yard));
        int digits = 5 + seed % 12;
        Buffer text = {.arena = &yard->arena};
        buffer_text(&text, "Hull(points: [");
        for (int i = 0; i < 64; i++) {
            Vec3 p = transform_point(&turn, vec3(i & 3, i >> 2 & 3, i >> 4));
            buffer_printf(&text, "(%.*f, %.*f, %.*f),", digits, p.x, digits, p.y, digits, p.z);
        }
        buffer_text(&text, "])");
        assert_close(volume_of(yard, buffer_string(&text)), 27, 2e-3);
    }
}

static void the_largest_ball_is_cut_into_brushes_that_engines_take(void **state)
{
    Yard *yard = *state;
    assert_close(volume_of(yard, ball(yard, 45, ", (%.17g, %.17g, %.17g)")), 4 * M_PI / 3, 0.01);
    PieceList pieces = yard->building.members.items->pieces;
    for (size_t i = 0; i < pieces.count; i++)
        assert_in_range(pieces.items[i].count, 4, 128);
}

static void cutting_stops_at_its_limit(void **state)
{
    Yard *yard = *state;
    volume_of(yard, "Array(solid: (shape: Cuboid(size: (2, 1, 1)), pose: " NO_POSE "), count: 100, "
                    "step: (translation: (1, 0, 0), rotation: (0, 0, 0, 1)))");
    yard->csg.work.steps = RECIPE_MOST_STEPS - 1000;
    assert_false(building_raise(&yard->csg, &yard->recipe, 0, &yard->building));
    assert_int_equal(yard->err.kind, ERROR_LIMIT);
    assert_in_range(yard->csg.work.steps, RECIPE_MOST_STEPS, RECIPE_MOST_STEPS + 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        YARD_TEST(the_volume_after_cutting_agrees_with_point_sampling),
        YARD_TEST(every_face_has_the_slot_of_what_made_it),
        YARD_TEST(a_window_in_line_with_a_door_has_its_own_reveal),
        YARD_TEST(shapes_have_their_volumes_on_paper),
        YARD_TEST(a_ball_has_flat_quads_however_it_is_rounded),
        YARD_TEST(a_turned_and_rounded_lattice_has_the_hull_of_its_cube),
        YARD_TEST(the_largest_ball_is_cut_into_brushes_that_engines_take),
        YARD_TEST(cutting_stops_at_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
