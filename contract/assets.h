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

/* The same for a sound of Quake 3, whose engines try each type of file, whichever the name has. */
TextList asset_places_of_any_type(Arena *arena, const char *sound);

/* The sounds in the value of Quake 3's `music`, which is an introduction and a loop. */
TextList asset_tracks(Arena *arena, const char *music);

/* In lower case, without an extension or a leading materials/, textures/, models/ or sound/. */
const char *asset_short_name(Arena *arena, const char *path);
