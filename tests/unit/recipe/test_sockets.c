/* Attached instances, and where their textures lie. */
#include "compilers/input/recipe/uv.h"
#include "tests/unit/recipe/yard.h"

enum { INSTANCES = 40, SOCKETS = 4 };

typedef struct {
    int target, socket, target_socket;
    bool is_aligned;
} Joint;

/* The last instance stands free, and each other hangs from a later one. */
static const char *some_tree(Yard *yard, Pose sockets[SOCKETS], Joint joints[INSTANCES])
{
    Buffer text = {.arena = &yard->arena};
    buffer_printf(&text,
                  "(id: \"r\", materials: {\"a\": \"a\"}, parts: [(id: \"p\", elements: [(id: "
                  "\"e\", material_slot: \"a\", geometry: %s)], sockets: [",
                  box_text(yard, vec3(0, 0, 0), vec3(1, 1, 1), ""));
    for (int i = 0; i < SOCKETS; i++)
        buffer_printf(&text, "(id: \"%d\", pose: %s),", i,
                      pose_text(yard, sockets[i] = some_pose(yard)));
    buffer_text(&text, "])], instances: [");
    for (int i = 0; i < INSTANCES; i++) {
        Joint *joint = &joints[i];
        joint->target = i + 1 + one_of(yard, (int)smaller(3, INSTANCES - 1 - i));
        joint->socket = one_of(yard, SOCKETS);
        joint->target_socket = one_of(yard, SOCKETS);
        joint->is_aligned = one_of(yard, 2);
        buffer_printf(&text, "(id: \"%d\", part: \"p\", materials: {}, pose: %s,", i,
                      pose_text(yard, some_pose(yard)));
        if (i + 1 < INSTANCES)
            buffer_printf(
                &text, "attach: Some((socket: \"%d\", target: \"%d\", target_socket: \"%d\", %s))",
                joint->socket, joint->target, joint->target_socket,
                joint->is_aligned ? "facing: Aligned" : "");
        buffer_text(&text, "),");
    }
    buffer_text(&text, "])");
    return buffer_string(&text);
}

/* Through the transform that placed the instance's pieces. */
static Vec3 in_building(const Yard *yard, int instance, Pose socket, Vec3 point)
{
    Transform frame = pose_transform(socket);
    return transform_point(&yard->building.members.items[instance].transform,
                           transform_point(&frame, point));
}

static void attached_sockets_coincide(void **state)
{
    static const Vec3 POINTS[] = {{{0, 0, 0}}, {{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
    Yard *yard = *state;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        Pose sockets[SOCKETS];
        Joint joints[INSTANCES];
        yard_clear(yard);
        yard->random = seed;
        yard_raise(yard, some_tree(yard, sockets, joints), NULL);
        for (int i = 0; i < 4 * (INSTANCES - 1); i++) {
            Joint joint = joints[i / 4];
            Vec3 own = POINTS[i % 4], its = joint.is_aligned ? own : vec3(-own.x, own.y, -own.z);
            assert_close(
                vec3_distance(in_building(yard, i / 4, sockets[joint.socket], own),
                              in_building(yard, joint.target, sockets[joint.target_socket], its)),
                0, 1e-9);
        }
    }
}

/* A slope that rises 3 in 4 along X, turned a quarter and moved. */
static UvMap map_of_slope(Yard *yard, const char *merged, const char *uv)
{
    yard_raise(
        yard,
        arena_printf(&yard->arena,
                     "(id: \"r\", merged: %s, materials: {\"a\": \"a\"}, parts: [(id: \"p\", "
                     "sockets: [], elements: [(id: \"e\", material_slot: \"a\", uv: %s, geometry: "
                     "(shape: Hull(points: [(0, 0, 0), (4, 0, 0), (4, 3, 0), (0, 0, 1), (4, 0, 1), "
                     "(4, 3, 1)]), pose: " NO_POSE "))])], instances: [(id: \"i\", part: \"p\", "
                     "materials: {}, pose: %s)])",
                     merged, uv,
                     pose_text(yard, (Pose){vec3(10, 0, 0), vec3(0, M_SQRT1_2, 0), M_SQRT1_2})),
        NULL);
    const Member *member = yard->building.members.items;
    const Facet *facet = member->pieces.items->facets;
    while (fabs(facet->plane.normal.y - 0.8) > 1e-9)
        facet++;
    return uv_of_facet(&yard->building, member, facet);
}

static double u_at(UvMap map, Vec3 point)
{
    return vec3_dot(map.axes[0], point) + map.offsets[0];
}

static void textures_are_laid_in_metres(void **state)
{
    Vec3 top = vec3(10, 3, -4);
    assert_close(u_at(map_of_slope(*state, "false", "Planar"), top), 5, 1e-9);
    assert_close(u_at(map_of_slope(*state, "false", "Box"), top), 4, 1e-9);
    assert_close(u_at(map_of_slope(*state, "true", "Planar"), top), 10, 1e-9);
}

static void a_cylindrical_texture_goes_once_round_by_length_of_arc(void **state)
{
    Yard *yard = *state;
    yard_raise(yard,
               recipe_around(yard, "(shape: Cylinder(radius: 2, height: 1, segments: 12), "
                                   "pose: " NO_POSE "), uv: Cylindrical(axis: Y)"),
               NULL);
    const Member *member = yard->building.members.items;
    const Piece *piece = member->pieces.items;
    double length = 0;
    for (const Facet *facet = piece->facets; facet < piece->facets + piece->count; facet++) {
        UvMap map = uv_of_facet(&yard->building, member, facet);
        const Vec3 *corners = facet->winding.points;
        if (facet->plane.normal.y == 0)
            length += fabs(u_at(map, corners[0]) - u_at(map, corners[2]));
    }
    assert_close(length, 4 * M_PI, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        YARD_TEST(attached_sockets_coincide),
        YARD_TEST(textures_are_laid_in_metres),
        YARD_TEST(a_cylindrical_texture_goes_once_round_by_length_of_arc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
