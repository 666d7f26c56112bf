/* The uses to which unsupported rows are narrowed, where a name works in most of its uses. Each
 * goes when the compilers learn its case. */
#pragma once
#include "compilers/input/dialects/row.h"

/* Of a value. */
extern const Condition IS_NEGATIVE, IS_FRACTION, NAMES_SHADER;

/* Of an entity's other keys. */
extern const Condition EMBEDS_LIGHTMAP, ANIMATES_SWITCHED_LIGHT, STARTS_UNLIKE_NAMESAKE,
    DIFFERS_FROM_MINLIGHT;

/* Of the brush that has a texture. */
extern const Condition SEALS_WORLD;

/* Of the faces that have the texture which a key names. */
extern const Condition COUNTS_CUT_FACES;

/* Of a shader. */
extern const Condition IS_VERTEX_LIT, IS_SOLID, IS_TRANSLUCENT_WALL;
