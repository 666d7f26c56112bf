/* The luxels that take indirect light, grouped by cubes of space, whatever face they are on. */
#pragma once
#include "base/index_table.h"
#include "compilers/radiance/bake.h"

/* The luxels that one tile has in a block. */
typedef struct {
    uint64_t slots;
    uint32_t tile;
} Member;

typedef struct {
    double side;
    LIST(Range) ranges; /* of `members`, one a block */
    Member *members;
    IndexTable block_of_key;
} Blocks;

/* Whether the face's luxels take indirect light at all. */
bool takes_indirect_light(const Lightmap *lightmap);

Blocks blocks_of(Arena *arena, Bake *bake, double side);

/* The blocks that the box touches. */
IndexList blocks_near(Arena *arena, const Blocks *blocks, Box box);

/* Equal for luxels that lie in one cube of that size and face much the same way. `off_centre`, if
 * given, is set to the squared distance from the middle of the cube. */
uint64_t luxel_cell_key(const Luxel *luxel, double size, double *off_centre);
