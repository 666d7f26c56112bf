/* How Half-Life's format holds a face's light. A source of its own dialect is sampled on a grid
 * with one more luxel all round, so that each stored luxel can be a mean with its neighbours. */
#pragma once
#include "compilers/radiance/bake/face_light.h"

/* The engine may read this many samples for each style of a face, whatever its size. */
enum { GOLDSRC_MOST_FACE_SAMPLES = 17 * 17 };

bool goldsrc_grid_of(const Level *level, const Face *face, LuxelGrid *out);

typedef struct {
    uint8_t styles[MOST_STYLES]; /* ended by NO_STYLE */
    Bytes colours;               /* three bytes a sample, layer after layer */
    bool is_crowded;             /* some style is left out */
} StoredLayers;

/* In the tracer's scratch. The bytes are not linear, so every layer but style 0 holds what it adds
 * to the bytes of style 0. */
StoredLayers goldsrc_layers(Tracer *tracer, uint32_t face);

/* An entity's `zhlt_copylight`: one stored luxel takes the bytes of another. */
typedef struct {
    uint32_t face;
    size_t luxel; /* in one of its layers */
} StoredLuxel;

/* The luxel by which the game lights a model that stands at the point. False if there is none. */
bool goldsrc_luxel_below(const Bake *bake, Vec3 point, StoredLuxel *out);
