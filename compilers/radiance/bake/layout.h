/* Lays out the luxels: a lightmap for each face, its tiles, and the blocks that they are sorted
 * into. Also finds the blocks and faces of a part of the level. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* The most luxels of one block. */
enum { BLOCK_LUXELS = 768 };

/* Where a target wants luxels. */
typedef struct {
    /* As luxel_grid_of. It is not asked of faces that take no light. */
    bool (*grid_of)(const Level *level, const Face *face, LuxelGrid *out);
    bool skips_unlisted_faces; /* a face that no leaf lists is never drawn, and gets no lightmap */
} LuxelRules;

/* Sets the bake's lightmaps, tiles and blocks, but not their batches. `rules` has one item for each
 * group. Fails as ERROR_LIMIT, with the code "too_many_luxels". */
bool layout_lightmaps(Bake *bake, const LuxelRules *target, const FaceRules *rules, Error *err);

/* The listed faces, and every face with luxels in a block that touches one of the boxes: lights are
 * culled by block, so that is as far as a light within the box can have an effect. */
Selection layout_select(Arena *arena, const Bake *bake, bool everything, IndexList faces,
                        BoxList boxes);

bool selection_touches(const Selection *selection, Box box);
bool selection_has_any(const Selection *selection, Range faces);

/* Equal for the points of one cube of that size. */
uint64_t cell_key(Vec3 point, double size);
