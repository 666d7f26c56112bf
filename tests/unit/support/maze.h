/* Seeded random levels, turned, off the grid and far from the origin, with the exact geometry that
 * they were drawn from. */
#pragma once
#include "tests/unit/support/scenes.h"

enum { PRISM_MOST_CORNERS = 7 };

/* A prism: its bottom corners, then its top ones. */
typedef struct {
    Vec3 points[2 * PRISM_MOST_CORNERS];
    int corners;
} Prism;

typedef struct {
    Sketch *sketch;
    uint64_t random;
    LIST(Prism) prisms;
    LIST(Vec3) places; /* in the open */
} Maze;

double maze_between(Maze *maze, double low, double high);

/* Every fourth seed is on the grid, and the next one is turned about Z alone. */
void maze_draw(Maze *maze, uint64_t seed);

Vec3 maze_place(Maze *maze);

/* By the separating axis theorem: the share of the way at which a box first touches any prism grown
 * by `margin`. It is 1 if it touches none, and not positive if it starts in one. */
double maze_first_touch(const Maze *maze, Box box, Vec3 from, Vec3 way, double margin);
