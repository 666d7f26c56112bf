/* The way that a leak takes. */
#pragma once
#include "compilers/cleave/tree/leak_hole.h"

typedef struct {
    const Seed *seed;
    LIST(Vec3) points; /* from the seed through the gap's centre to the void, straightened */
} LeakPath;

LeakPath leak_path_find(const Scene *scene, Arena *arena, const LeakHole *hole);
