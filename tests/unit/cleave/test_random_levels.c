/* Seeded random levels, turned, off the grid and far from the origin, checked against the exact
 * geometry that they were drawn from. */
#include "tests/unit/support/scenes.h"

#include <stdlib.h>

enum {
    CELLS = 6,
    CELL = 128,
    HEIGHT = 160,
    LEVELS = 40,
    LINES = 1500,
    SWEEPS = 300,
    MOST_CORNERS = 7
};

/* A prism: its bottom corners, then its top ones. */
typedef struct {
    Vec3 points[2 * MOST_CORNERS];
    int corners;
} Prism;

typedef struct {
    Sketch *sketch;
    uint64_t random;
    LIST(Prism) prisms;
    LIST(Vec3) places; /* in the open */
} Maze;

static double between(Maze *maze, double low, double high)
{
    return low + (high - low) * probe_random(&maze->random);
}

static void add_prism(Maze *maze, const Vec3 *outline, int corners, double bottom, double top)
{
    Prism prism = {.corners = corners};
    for (int i = 0; i < 2 * corners; i++)
        prism.points[i] = transform_point(
            &maze->sketch->transform,
            vec3(outline[i % corners].x, outline[i % corners].y, i < corners ? bottom : top));
    LIST_PUSH(&maze->sketch->arena, &maze->prisms, prism);
    sketch_prism(maze->sketch, outline, corners, bottom, top,
                 probe_random(&maze->random) < 0.5 ? WALL : "dev/grey");
}

static void add_block(Maze *maze, double x, double y, double size, double bottom, double top)
{
    add_prism(maze,
              (Vec3[]){vec3(x, y, 0), vec3(x, y + size, 0), vec3(x + size, y + size, 0),
                       vec3(x + size, y, 0)},
              4, bottom, top);
}

/* Lower than the entities, and free to sink into the floor, the walls and other rocks. */
static void add_rock(Maze *maze, Vec3 centre)
{
    Vec3 outline[MOST_CORNERS];
    int corners = (int)between(maze, 3, MOST_CORNERS + 1);
    double radius = between(maze, 16, 90), start = between(maze, 0, 6);
    for (int i = 0; i < corners; i++) {
        double angle = start - 2 * M_PI * (i + between(maze, 0, 0.4)) / corners;
        outline[i] = vec3(centre.x + radius * cos(angle), centre.y + radius * sin(angle), 0);
    }
    maze->sketch->solid_keys = between(maze, 0, 1) < 0.4 ? "detail 1" : "";
    add_prism(maze, outline, corners, between(maze, -8, 30), between(maze, 40, 110));
    maze->sketch->solid_keys = "";
}

static void draw_maze(Maze *maze, uint64_t seed)
{
    Sketch *sketch = maze->sketch;
    Vec3 angles = {0}, shift = {0};
    for (int axis = 0; axis < 3 && seed % 4; axis++) {
        angles.at[axis] = axis == 1 || seed % 4 > 1 ? between(maze, -180, 180) : 0;
        shift.at[axis] = between(maze, -14000, 14000);
    }
    sketch_restart(sketch);
    sketch->transform = transform_of(vec3(1, 1, 1), angles, shift);
    sketch->decimals = seed % 3 ? 3 : 6;
    for (int x = 0; x < CELLS + 2; x++) {
        for (int y = 0; y < CELLS + 2; y++) {
            Vec3 centre = vec3((x + 0.5) * CELL, (y + 0.5) * CELL, 135);
            if (x % (CELLS + 1) == 0 || y % (CELLS + 1) == 0 || between(maze, 0, 1) < 0.3) {
                add_block(maze, x * CELL, y * CELL, CELL, -16, HEIGHT + 16);
                continue;
            }
            add_block(maze, x * CELL, y * CELL, CELL, -16, 8 * floor(between(maze, 0, 2)));
            add_block(maze, x * CELL, y * CELL, CELL, HEIGHT, HEIGHT + 16);
            if (between(maze, 0, 1) < 0.5)
                add_rock(maze, centre);
            sketch_point(sketch, "info_player_start", centre, "");
            LIST_PUSH(&sketch->arena, &maze->places, transform_point(&sketch->transform, centre));
        }
    }
}

typedef struct {
    Box box;
    Vec3 from, way;
    double margin, entry, leave;
} Approach;

/* Narrows the time in which the box overlaps the prism as seen along one axis. */
static void separate(Approach *approach, const Prism *prism, Vec3 axis)
{
    if (vec3_length(axis) < 1e-6)
        return;
    axis = vec3_unit(axis);
    double low = INFINITY, high = -INFINITY, speed = vec3_dot(axis, approach->way);
    for (int i = 0; i < 2 * prism->corners; i++) {
        double along = vec3_dot(
            axis, vec3_sub(prism->points[i], vec3_add(approach->from, box_centre(approach->box))));
        low = smaller(low, along - box_reach(approach->box, axis) - approach->margin);
        high = larger(high, along + box_reach(approach->box, axis) + approach->margin);
    }
    approach->entry = larger(approach->entry, smaller(low / speed, high / speed));
    approach->leave = smaller(approach->leave, larger(low / speed, high / speed));
}

/* By the separating axis theorem: when a box first touches any prism grown by `margin`. */
static double first_touch(const Maze *maze, Box box, Vec3 from, Vec3 way, double margin)
{
    double first = 1;
    for (const Prism *prism = maze->prisms.items; prism < maze->prisms.items + maze->prisms.count;
         prism++) {
        Approach approach = {box, from, way, margin, -INFINITY, INFINITY};
        Vec3 up = vec3_unit(vec3_sub(prism->points[prism->corners], prism->points[0]));
        for (int i = 0; i <= prism->corners; i++) {
            Vec3 edge = i < prism->corners
                            ? vec3_sub(prism->points[(i + 1) % prism->corners], prism->points[i])
                            : up;
            separate(&approach, prism, i < prism->corners ? vec3_cross(edge, up) : up);
            for (int axis = 0; axis < 3; axis++) {
                separate(&approach, prism, vec3_cross(edge, box_side(box, 2 * axis).normal));
                separate(&approach, prism, box_side(box, 2 * axis).normal);
            }
        }
        if (approach.entry <= approach.leave && approach.leave >= 0)
            first = smaller(first, approach.entry);
    }
    return first;
}

static Vec3 any_place(Maze *maze)
{
    return maze->places.items[(size_t)between(maze, 0, (double)maze->places.count)];
}

static void check_line(Maze *maze, bool against_geometry)
{
    enum { REACH = 2000 };
    Sketch *sketch = maze->sketch;
    Vec3 from = any_place(maze), direction = probe_random_direction(&maze->random);
    if (between(maze, 0, 1) < 0.5) /* aiming at another place finds the long views */
        direction = vec3_unit(vec3_add(direction, vec3_sub(any_place(maze), from)));
    double distance;
    IndexList clusters;
    assert_non_null(
        probe_look(&sketch->arena, &sketch->level, from, direction, &distance, &clusters));
    for (size_t i = 0; i < clusters.count; i++)
        for (size_t k = 0; k < clusters.count; k++)
            assert_true(visibility_sees(&sketch->visibility, (int32_t)clusters.items[i],
                                        (int32_t)clusters.items[k]));
    Vec3 way = vec3_scale(direction, REACH),
         next = vec3_along(from, direction, distance * between(maze, 0.1, 0.9));
    if (against_geometry) {
        assert_true(distance >= REACH * first_touch(maze, (Box){0}, from, way, 0.15));
        /* Shrinking opens seams between brushes, so this bound is weaker there, never wrong. */
        assert_true(distance <= REACH * first_touch(maze, (Box){0}, from, way, -0.15));
    }
    if (probe_sweep(&sketch->level, box_grown((Box){0}, 0.5), next, next, MASK_SOLID) == 1)
        LIST_PUSH(&sketch->arena, &maze->places, next);
}

static bool check_sweep(Maze *maze)
{
    Box box = box_of(-16, -16, -6, 16, 16, 20);
    Vec3 from = any_place(maze), way = vec3_scale(probe_random_direction(&maze->random), 300);
    double earliest = first_touch(maze, box, from, way, 0.15);
    if (earliest <= 0)
        return false;
    double stop = probe_sweep(&maze->sketch->level, box, from, vec3_add(from, way), MASK_PLAYER);
    assert_true(stop >= earliest);
    assert_true(stop <= first_touch(maze, box, from, way, -0.05));
    return stop < 1;
}

static void random_levels_match_their_geometry(void **state)
{
    const char *wanted = getenv("KILN_RANDOM_LEVELS");
    uint64_t levels = wanted ? strtoull(wanted, NULL, 10) : LEVELS, stopped = 0, hiding = 0;
    for (uint64_t seed = 0; seed < levels; seed++) {
        Maze maze = {*state, seed * 7919 + 1};
        Sketch *sketch = maze.sketch;
        draw_maze(&maze, seed);
        sketch_cleave(sketch);
        sketch_umbra(sketch);
        assert_int_equal(probe_bad_faces(&sketch->arena, &sketch->level), 0);
        assert_true(probe_t_junctions(&sketch->level) <= sketch->level.faces.count / 100);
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

static void the_thread_count_changes_no_byte(void **state)
{
    Maze maze = {*state, 5};
    Sketch *sketch = maze.sketch;
    draw_maze(&maze, 2);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(random_levels_match_their_geometry),
        SKETCH_TEST(the_thread_count_changes_no_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
