/* A .kbsp's cubemap lump. Texels are RGB9E5, and 1 is full light. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/vector.h"

enum { CUBE_FACES = 6 };

typedef struct {
    uint32_t size; /* texels along a side */
    LIST(Vec3) origins;
    uint32_t *texels; /* by probe, face, row and column */
} Cubemaps;

/* Where a texel looks; not of unit length. */
Vec3 cubemap_direction(uint32_t size, uint32_t face, uint32_t column, uint32_t row);

uint32_t rgb9e5_encode(Vec3 colour);

/* Empty without probes. */
Bytes cubemaps_write(Arena *arena, const Cubemaps *cubemaps);
