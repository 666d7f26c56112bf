/* The open leaves as Resonance sees them: their true volume, and points in them to listen from. */
#pragma once
#include "compilers/core/model/level.h"
#include "compilers/formats/kerosene/acoustics.h"

enum { MOST_LISTENERS = 8 };

typedef struct {
    bool is_open;
    bool under_water; /* most of it is */
    bool measured;    /* `reverb` is set */
    bool inherited;   /* and is a neighbour's */
    double volume;
    Reverb reverb;
} Cell;

/* The way from any leaf up to the root. */
typedef struct {
    const Level *level;
    int32_t *node_parents, *leaf_parents; /* -1 for none */
} TreeParents;

TreeParents tree_parents_of(Arena *arena, const Level *level);

/* Sets all but the cell's reverb, and returns how many points it found to listen from: none in a
 * leaf that is solid, tiny or filled with detail. */
uint32_t cell_describe(Arena *scratch, const TreeParents *parents, uint32_t leaf, Cell *cell,
                       Vec3 listeners[MOST_LISTENERS]);
