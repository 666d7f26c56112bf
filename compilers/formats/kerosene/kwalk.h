/* Kerosene's walkmap, .kwalk: the faces that the path finder may use. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/winding.h"
#include "compilers/core/model/flags.h"

typedef struct {
    Winding winding;
    Vec3 normal;
    WalkRule rule;
} WalkFace;

typedef LIST(WalkFace) WalkFaceList;

/* Fails with the code "corrupt_level". */
bool kwalk_read(Arena *arena, Bytes file, WalkFaceList *out, Error *err);
Bytes kwalk_write(Arena *arena, const WalkFace *faces, size_t count);
