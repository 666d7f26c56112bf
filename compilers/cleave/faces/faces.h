/* The polygons that a level draws, and those that its path finder walks. A face is never cut by
 * the tree: it is listed in every leaf that it looks into. */
#pragma once
#include "compilers/cleave/tree/space.h"
#include "compilers/formats/kerosene/kwalk.h"

/* Pieces may merge only if all of this is equal. Pieces sort by it, so models stay together. */
typedef struct {
    uint32_t model, plane, mapping, group, section, smoothing_groups;
    uint32_t walk; /* a WalkRule */
    uint32_t two_sided;
} FaceKey;

typedef struct {
    FaceKey key;
    Winding winding;
} Piece;

typedef LIST(Piece) PieceList;

typedef struct {
    PieceList drawn;
    LIST(WalkFace) walkable;
} Faces;

Faces faces_build(const Scene *scene, const Space *space);
