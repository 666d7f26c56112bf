/* How each surface of a level is drawn: what its engine makes of its material, brought down to one
 * texture, one glow and one way of covering what lies behind. */
#pragma once
#include "compilers/input/content/materials.h"
#include "compilers/input/content/shaders.h"
#include "compilers/tools/inspect/compiled.h"
#include "compilers/tools/preview/gallery.h"

enum { SKY_SIDES = 6 };

typedef enum { COVER_OPAQUE, COVER_MASKED, COVER_BLENDED, COVER_ADDED } Cover;
typedef enum { LIT_BY_LIGHTMAP, LIT_BY_VERTEX, LIT_FULLY } LitBy;
typedef enum { FACING_FIXED, FACING_SPRITE, FACING_UPRIGHT } Facing;

typedef struct {
    const char *name;
    int32_t picture, glow_picture; /* only a sky lacks the first; NO_PICTURE for none */
    double alpha;
    Cover cover;
    LitBy lit;
    Facing facing;
    bool is_hidden, is_sky, is_liquid, is_missing, is_two_sided;
} Look;

typedef struct {
    const Compiled *compiled;
    Gallery gallery;
    MaterialLibrary *library;
    Shaders *shaders; /* NULL unless the level or its source is one of Quake 3's */
    LIST(Look) looks;
    IndexTable known;
    /* Toward +X, -X, +Y, -Y, +Z and -Z; all NO_PICTURE if the sky is no box. */
    int32_t sky_box[SKY_SIDES];
} Looks;

Looks looks_open(Job *job, Content *content, const Compiled *compiled);

/* The index of the face's look. `entity` is that of its brush model, or NULL in the world. */
uint32_t looks_find(Looks *looks, size_t face, const Entity *entity);
