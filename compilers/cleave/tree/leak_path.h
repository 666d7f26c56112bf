/* Where a level leaks. */
#pragma once
#include "compilers/cleave/tree/flood.h"

typedef struct {
    const Seed *seed;
    LIST(Vec3) points; /* from the seed to the void, straightened */
    size_t gap_point;  /* the one at which it leaves the level */
    Winding gap;       /* the portal there */
    WindingList cut;   /* that one, and all others that part the level from the void */
} LeakPath;

/* The flood must have a leaking seed. */
LeakPath leak_path_find(const Scene *scene, Arena *arena, const Space *space, const Flood *flood);
