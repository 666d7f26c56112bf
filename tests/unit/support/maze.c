#include "tests/unit/support/maze.h"

enum { CELLS = 6, CELL = 128, HEIGHT = 160 };

double maze_between(Maze *maze, double low, double high)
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
    Vec3 outline[PRISM_MOST_CORNERS];
    int corners = (int)maze_between(maze, 3, PRISM_MOST_CORNERS + 1);
    double radius = maze_between(maze, 16, 90), start = maze_between(maze, 0, 6);
    for (int i = 0; i < corners; i++) {
        double angle = start - 2 * M_PI * (i + maze_between(maze, 0, 0.4)) / corners;
        outline[i] = vec3(centre.x + radius * cos(angle), centre.y + radius * sin(angle), 0);
    }
    maze->sketch->solid_keys = maze_between(maze, 0, 1) < 0.4 ? "detail 1" : "";
    add_prism(maze, outline, corners, maze_between(maze, -8, 30), maze_between(maze, 40, 110));
    maze->sketch->solid_keys = "";
}

void maze_draw(Maze *maze, uint64_t seed)
{
    Sketch *sketch = maze->sketch;
    Vec3 angles = {0}, shift = {0};
    for (int axis = 0; axis < 3 && seed % 4; axis++) {
        angles.at[axis] = axis == 1 || seed % 4 > 1 ? maze_between(maze, -180, 180) : 0;
        shift.at[axis] = maze_between(maze, -14000, 14000);
    }
    sketch_restart(sketch);
    sketch->transform = transform_of(vec3(1, 1, 1), angles, shift);
    sketch->decimals = seed % 3 ? 3 : 6;
    for (int x = 0; x < CELLS + 2; x++) {
        for (int y = 0; y < CELLS + 2; y++) {
            Vec3 centre = vec3((x + 0.5) * CELL, (y + 0.5) * CELL, 135);
            if (x % (CELLS + 1) == 0 || y % (CELLS + 1) == 0 || maze_between(maze, 0, 1) < 0.3) {
                add_block(maze, x * CELL, y * CELL, CELL, -16, HEIGHT + 16);
                continue;
            }
            add_block(maze, x * CELL, y * CELL, CELL, -16, 8 * floor(maze_between(maze, 0, 2)));
            add_block(maze, x * CELL, y * CELL, CELL, HEIGHT, HEIGHT + 16);
            if (maze_between(maze, 0, 1) < 0.5)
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

double maze_first_touch(const Maze *maze, Box box, Vec3 from, Vec3 way, double margin)
{
    double first = 1;
    for (const Prism *prism = maze->prisms.items; prism < maze->prisms.items + maze->prisms.count;
         prism++) {
        Approach approach = {box, from, way, margin, -INFINITY, INFINITY};
        Vec3 up = vec3_unit(vec3_sub(prism->points[prism->corners], prism->points[0]));
        for (int axis = 0; axis < 3; axis++)
            separate(&approach, prism, box_side(box, 2 * axis).normal);
        for (int i = 0; i <= prism->corners && approach.entry <= approach.leave; i++) {
            Vec3 edge = i < prism->corners
                            ? vec3_sub(prism->points[(i + 1) % prism->corners], prism->points[i])
                            : up;
            separate(&approach, prism, i < prism->corners ? vec3_cross(edge, up) : up);
            for (int axis = 0; axis < 3; axis++)
                separate(&approach, prism, vec3_cross(edge, box_side(box, 2 * axis).normal));
        }
        if (approach.entry <= approach.leave && approach.leave >= 0)
            first = smaller(first, approach.entry);
    }
    return first;
}

Vec3 maze_place(Maze *maze)
{
    return maze->places.items[(size_t)maze_between(maze, 0, (double)maze->places.count)];
}
