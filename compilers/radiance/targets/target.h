/* How a format stores light. Each is one row, in a file of this folder, and shared code asks the
 * row and never the format's name. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/radiance/bake/layout.h"

/* One run of a target's `encode`. */
typedef struct {
    Arena *arena; /* for the new lumps; it lasts until they are written */
    const Selection *selection;
    const EntityList *entities;
    LevelFile file; /* the level, whose PART_LIGHTING is to be replaced */
    Bytes lit;      /* as in RadianceOutput */
} Encoding;

typedef struct LightTarget {
    Storage storage;
    LuxelRules luxels;

    /* Takes the place of placed_level_read, in a format whose surfaces are not flat faces. It may
     * append entities. `source` is passed on to `open`. May be NULL. */
    bool (*read)(Arena *arena, const LevelFile *file, Bytes surfaces, EntityList *entities,
                 Level *out, void **source, Error *err);

    /* Makes, in the arena of the bake's job, the state in which `encode` keeps each face's bytes.
     */
    void *(*open)(const Bake *bake, void *source);

    /* Encodes the selected faces anew, and makes whole lumps of those and the others. The first
     * selection is everything. See face_light.h and points.h. When it is cancelled, it returns
     * false and sets no error. */
    bool (*encode)(Bake *bake, void *state, Encoding *encoding, Error *err);
} LightTarget;

extern const LightTarget KEROSENE_LIGHT_TARGET, QUAKE_LIGHT_TARGET, GOLDSRC_LIGHT_TARGET,
    QUAKE3_LIGHT_TARGET, QFUSION_LIGHT_TARGET;

/* A face's bytes, whose size changes with its count of styles. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} KeptBytes;

/* Loses the contents. It takes memory only to grow, so encoding again and again takes no more. */
static inline uint8_t *kept_bytes_resize(Arena *arena, KeptBytes *bytes, size_t size)
{
    if (size > bytes->capacity)
        *bytes = (KeptBytes){arena_take(arena, size, 1), .capacity = size};
    bytes->size = size;
    return bytes->data;
}
