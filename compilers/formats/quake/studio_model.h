/* Half-Life's studio models (.mdl, version 10), as far as their shadows need them: the triangles of
 * one body, in the first frame of the first sequence. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/vector.h"

/* The game's own compiler allows 128 bones, and some 20,000 triangles for each of 32 parts. */
enum { STUDIO_MOST_BONES = 1024, STUDIO_MOST_PARTS = 256, STUDIO_MOST_TRIANGLES = 1 << 20 };

/* A picture of palette indices, of which 255 is a hole. */
typedef struct {
    uint32_t width, height;
    const uint8_t *indices; /* NULL if the texture has no holes */
} StudioMask;

typedef struct {
    Vec3 corners[3];
    Vec3 texels[3]; /* z is 0 */
    StudioMask mask;
} StudioTriangle;

typedef LIST(StudioTriangle) StudioTriangleList;

typedef struct {
    Bytes model;
    Bytes textures; /* NAMEt.mdl, for a model that keeps them there; may be empty */
    uint32_t body, skin;
} StudioInput;

/* Leaves out what is drawn additively. The masks point into the input. Fails with the code
 * "missing_model". Either way it adds to `steps` the number of records and corners that it read. */
bool studio_model_read(Arena *arena, const StudioInput *input, StudioTriangleList *out,
                       size_t *steps, Error *err);

/* The paths of the files that the game loads with the model at `path`: NAMET.mdl if it has no
 * textures of its own, and NAME01.mdl and so on for further groups of sequences. */
TextList studio_model_other_files(Arena *arena, const char *path, Bytes model);
