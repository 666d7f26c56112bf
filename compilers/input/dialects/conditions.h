/* The uses to which unsupported rows are narrowed, where a name works in most of its uses. Each
 * goes when the compilers learn its case. */
#pragma once
#include "compilers/input/dialects/row.h"

/* Of a value. */
extern const Condition IS_ZERO, IS_NEGATIVE, IS_FRACTION, IS_SHADOW_GROUP, NAMES_SHADER;

/* Of an entity's other keys. */
extern const Condition EMBEDS_LIGHTMAP, HAS_INDEX_MAP, ANIMATES_SWITCHED_LIGHT,
    STARTS_UNLIKE_NAMESAKE, IS_LINEAR_BY_ANGLE, DIFFERS_FROM_MINLIGHT,
    DIMS_AMBIENT_OR_TINTS_MINLIGHT;

/* Of the brush that has a texture. */
extern const Condition SEALS_WORLD;

/* Of a shader. */
extern const Condition MIXES_CHANNELS, IS_LIT_FROM_BEHIND, MOVES, IS_VERTEX_LIT, IS_FLUSH,
    HAS_STRENGTH, BESIDE_MODELS, IS_SOLID, IS_OPAQUE, IS_TRANSLUCENT_WALL;
