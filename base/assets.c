#include "base/assets.h"

#include "base/text.h"

const AssetKind ASSET_MODELS = {"models", "models", {".kmdl", ".mdl", ".md3", ".spr"}};
const AssetKind ASSET_SOUNDS = {"sounds", "sound", {".kaud", ".wav", ".ogg", ".mp3", ".flac"}};

bool asset_has_extension(const AssetKind *kind, const char *name)
{
    for (const char *const *extension = kind->extensions; *extension; extension++)
        if (text_ends_any_case(name, *extension))
            return true;
    return false;
}

TextList asset_places(Arena *arena, const AssetKind *kind, const char *name)
{
    const char *paths[] = {name, arena_printf(arena, "%s/%s", kind->folder, name)};
    TextList places = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        LIST_PUSH(arena, &places, paths[i]);
        LIST_PUSH(arena, &places, text_with_extension(arena, paths[i], kind->extensions[0]));
    }
    return places;
}
