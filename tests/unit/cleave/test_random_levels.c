/* Random levels in every target of Kerosene's and Quake's, checked against their exact geometry. */
#include "compilers/core/model/target.h"
#include "tests/unit/support/maze.h"

#include <stdlib.h>

enum { LEVELS = 40, LINES = 1500, SWEEPS = 300 };

static void check_line(Maze *maze, bool against_geometry)
{
    enum { REACH = 2000 };
    Sketch *sketch = maze->sketch;
    Vec3 from = maze_place(maze), direction = probe_random_direction(&maze->random);
    if (maze_between(maze, 0, 1) < 0.5) /* aiming at another place finds the long views */
        direction = vec3_unit(vec3_add(direction, vec3_sub(maze_place(maze), from)));
    double distance;
    IndexList clusters;
    assert_non_null(
        probe_look(&sketch->arena, &sketch->level, from, direction, &distance, &clusters));
    for (size_t i = 0; i < clusters.count; i++)
        for (size_t k = 0; k < clusters.count; k++)
            assert_true(visibility_sees(&sketch->visibility, (int32_t)clusters.items[i],
                                        (int32_t)clusters.items[k]));
    Vec3 way = vec3_scale(direction, REACH),
         next = vec3_along(from, direction, distance * maze_between(maze, 0.1, 0.9));
    if (against_geometry) {
        assert_true(distance >= REACH * maze_first_touch(maze, (Box){0}, from, way, 0.15));
        /* Shrinking opens seams maze_between brushes, so this bound is weaker there, never wrong.
         */
        assert_true(distance <= REACH * maze_first_touch(maze, (Box){0}, from, way, -0.15));
    }
    if (probe_is_clear(&sketch->level, next))
        LIST_PUSH(&sketch->arena, &maze->places, next);
}

static bool check_sweep(Maze *maze)
{
    Box box = box_of(-16, -16, -6, 16, 16, 20);
    Vec3 from = maze_place(maze), way = vec3_scale(probe_random_direction(&maze->random), 300);
    double earliest = maze_first_touch(maze, box, from, way, 0.15);
    if (earliest <= 0)
        return false;
    double stop = probe_sweep(&maze->sketch->level, box, from, vec3_add(from, way), MASK_PLAYER);
    assert_true(stop >= earliest);
    assert_true(stop <= maze_first_touch(maze, box, from, way, -0.05));
    return stop < 1;
}

static uint64_t level_count(void)
{
    const char *wanted = getenv("KILN_RANDOM_LEVELS");
    return wanted ? strtoull(wanted, NULL, 10) : LEVELS;
}

static void check_faces(Sketch *sketch)
{
    assert_int_equal(probe_bad_faces(&sketch->arena, &sketch->level), 0);
    assert_true(probe_t_junctions(&sketch->level) <= sketch->level.faces.count / 100);
}

static void random_levels_match_their_geometry(void **state)
{
    uint64_t levels = level_count(), stopped = 0, hiding = 0;
    for (uint64_t seed = 0; seed < levels; seed++) {
        Maze maze = {*state, seed * 7919 + 1};
        Sketch *sketch = maze.sketch;
        maze_draw(&maze, seed);
        sketch_cleave(sketch);
        sketch_umbra(sketch);
        check_faces(sketch);
        hiding +=
            !sketch_sees(sketch, maze.places.items[0], maze.places.items[maze.places.count - 1]);
        for (int line = 0; line < LINES; line++)
            check_line(&maze, line % 10 == 0);
        for (int sweep = 0; sweep < SWEEPS; sweep++)
            stopped += check_sweep(&maze);
    }
    /* Controls: the checks met walls, and visibility did hide things. */
    assert_true(stopped > levels * SWEEPS / 5);
    assert_true(hiding > levels / 2);
}

/* DarkPlaces refuses twin children, and GLQuake never reaches a face that looks into leaf 0. */
static void check_nodes(const Level *level)
{
    for (const Node *node = level->nodes.items; node < level->nodes.items + level->nodes.count;
         node++) {
        assert_int_not_equal(node->children[0], node->children[1]);
        for (uint32_t i = 0; i < node->faces.count; i++) {
            uint32_t plane = level->faces.items[node->faces.first + i].plane;
            assert_int_equal(plane / 2, node->plane / 2);
            assert_int_not_equal(node->children[plane & 1], -1);
        }
    }
}

/* A box that starts in the open stops where the brushes stop it; one that starts in them is stuck.
 */
static bool check_hull_sweep(Maze *maze, uint32_t hull, Box box)
{
    Vec3 from = vec3_along(maze_place(maze), probe_random_direction(&maze->random), 24);
    Vec3 way = vec3_scale(probe_random_direction(&maze->random), 300);
    double earliest = maze_first_touch(maze, box, from, way, 0.15),
           latest = maze_first_touch(maze, box, from, way, -0.15),
           stop = probe_hull(&maze->sketch->level, 0, hull, from, vec3_add(from, way));
    if (latest < 0)
        assert_true(stop == -1);
    if (earliest > 0 && !(stop >= earliest && stop <= latest))
        fail_msg("hull %u stops at %f of the way, and the brushes between %f and %f", hull + 1,
                 stop, earliest, latest);
    return earliest > 0 && stop < 1;
}

static void clip_hulls_stop_boxes_where_the_brushes_do(void **state)
{
    static const Target TARGETS[] = {TARGET_QUAKE, TARGET_BSP2, TARGET_GOLDSRC};
    uint64_t levels = level_count(), stopped[MOST_CLIP_HULLS] = {0};
    for (uint64_t seed = 0; seed < levels; seed++) {
        Maze maze = {*state, seed * 7919 + 1};
        Sketch *sketch = maze.sketch;
        sketch->options.target = TARGETS[seed / 4 % COUNT_OF(TARGETS)];
        const TargetRules *rules = target_rules((Target)sketch->options.target);
        maze_draw(&maze, seed);
        sketch_cleave(sketch);
        sketch_umbra(sketch);
        check_faces(sketch);
        check_nodes(&sketch->level);
        for (int line = 0; line < LINES; line++)
            check_line(&maze, line % 10 == 0);
        for (uint32_t hull = 0; hull < rules->hull_count; hull++)
            for (int sweep = 0; sweep < SWEEPS; sweep++)
                stopped[hull] += check_hull_sweep(&maze, hull, rules->hulls[hull]);
    }
    for (int hull = 0; hull < MOST_CLIP_HULLS; hull++)
        assert_true(stopped[hull] > levels * 5); /* control: each box had room, and met walls */
}

/* Crates that all but coincide leave slivers of every kind between their sides. */
static void crates_a_hair_apart_leave_no_hole_and_no_face_out_of_reach(void **state)
{
    Maze maze = {*state, 1};
    Sketch *sketch = maze.sketch;
    Transform still = sketch->transform;
    sketch->options.target = TARGET_QUAKE;
    for (uint64_t level = level_count(); level; level--) {
        sketch_restart(sketch);
        sketch->transform = still;
        draw_room(sketch, 0);
        for (int crate = 0; crate < 4; crate++) {
            Vec3 angles = vec3_scale(probe_random_direction(&maze.random), 0.3);
            Vec3 centre = vec3_along(vec3(128, 128, 32), probe_random_direction(&maze.random), 0.2);
            sketch->transform = transform_of(vec3(1, 1, 1), angles, centre);
            sketch->solid_keys = crate % 2 ? "detail 1" : "";
            sketch_box(sketch, box_grown((Box){0}, 32), WALL);
        }
        sketch->solid_keys = "";
        sketch_cleave(sketch);
        check_nodes(&sketch->level);
        assert_int_equal(probe_holes(&sketch->arena, &sketch->level, vec3(32, 32, 32), 1000), 0);
    }
}

static void check_thread_counts(Sketch *sketch, Target target)
{
    Maze maze = {sketch, 5};
    sketch->options.target = target;
    maze_draw(&maze, 2);
    sketch_cleave(sketch);
    sketch_umbra(sketch);
    CleaveOutput first = sketch->out;
    Bytes visibility = sketch->visibility_file;
    for (unsigned threads = 1; threads < 8; threads += 3) {
        pool_destroy(sketch->job.pool);
        sketch->job.pool = pool_create(&sketch->arena, threads);
        sketch_cleave(sketch);
        sketch_umbra(sketch);
        assert_true(bytes_equal(first.geometry, sketch->out.geometry)
                    && bytes_equal(first.portals, sketch->out.portals)
                    && bytes_equal(first.walkmap, sketch->out.walkmap)
                    && bytes_equal(visibility, sketch->visibility_file));
    }
}

static void the_thread_count_changes_no_byte(void **state)
{
    check_thread_counts(*state, TARGET_KEROSENE);
    check_thread_counts(*state, TARGET_GOLDSRC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(random_levels_match_their_geometry),
        SKETCH_TEST(clip_hulls_stop_boxes_where_the_brushes_do),
        SKETCH_TEST(crates_a_hair_apart_leave_no_hole_and_no_face_out_of_reach),
        SKETCH_TEST(the_thread_count_changes_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
