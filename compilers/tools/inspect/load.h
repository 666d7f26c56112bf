/* What the visibility lets through to a viewer in each cluster: the work of drawing a frame before
 * the view's own frustum cuts it down. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

/* The sides of the cells in which a renderer may group faces; 0 stands for no grouping. */
enum { CELL_SIZE_COUNT = 4 };
extern const int CELL_SIZES[CELL_SIZE_COUNT];

typedef struct {
    size_t faces, triangles, batches;
} Drawn;

typedef struct {
    size_t clusters;
    size_t models, model_triangles; /* of brush entities, where the level places them */
    /* Of the world. A batch is the faces of one material and lightmap page, in one cell. Without
     * cells just the visible faces are drawn; with them, every batch that has one. */
    Drawn world[CELL_SIZE_COUNT];
    const char *heaviest; /* the material with the most triangles, or NULL */
} Load;

typedef struct Loads Loads;

Loads *loads_prepare(Arena *arena, const Compiled *compiled);

/* From NO_CLUSTER, or without visibility, the whole level is seen. */
Load loads_from(Loads *loads, int32_t cluster);

/* Only the triangles of world and models, which is much quicker. */
size_t loads_triangles_from(Loads *loads, int32_t cluster);
