/* The models and sounds that entities' values name, and where they may lie in the content. The
 * report looks for them there, and the client sends what it finds there. */
#pragma once
#include "base/arena.h"

typedef struct {
    const char *name, *folder;
    const char *extensions[8]; /* the engine's own first; ends with NULL */
} AssetKind;

extern const AssetKind ASSET_MODELS, ASSET_SOUNDS;

bool asset_has_extension(const AssetKind *kind, const char *name);

/* Paths from a content folder. */
TextList asset_places(Arena *arena, const AssetKind *kind, const char *name);

/* In lower case, without an extension or a leading materials/, textures/, models/ or sound/. */
const char *asset_short_name(Arena *arena, const char *path);
