#include "contract/assets.h"

#include "base/folder.h"
#include "base/text.h"

const AssetKind ASSET_MODELS = {
    "models", "models", {".kmdl", ".mdl", ".md3", ".spr", ".ase", ".iqm", ".obj"}};
const AssetKind ASSET_SOUNDS = {
    "sounds", "sound", {".kaud", ".wav", ".ogg", ".mp3", ".flac", ".opus"}};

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

TextList asset_places_of_any_type(Arena *arena, const char *sound)
{
    TextList places = asset_places(arena, &ASSET_SOUNDS, sound);
    const char *paths[] = {sound, arena_printf(arena, "%s/%s", ASSET_SOUNDS.folder, sound)};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        for (const char *const *type = ASSET_SOUNDS.extensions + 1; *type; type++)
            LIST_PUSH(arena, &places, text_with_extension(arena, paths[i], *type));
    return places;
}

TextList asset_tracks(Arena *arena, const char *music)
{
    TextList tracks = {0};
    for (const char *at = music; *at; at += strspn(at, " ")) {
        const char *name = arena_text(arena, at, strcspn(at, " "));
        at += strlen(name);
        if (strchr(name, '/') || asset_has_extension(&ASSET_SOUNDS, name))
            LIST_PUSH(arena, &tracks, name);
    }
    return tracks;
}

const char *asset_short_name(Arena *arena, const char *path)
{
    static const char *const FOLDERS[] = {"materials", "textures", "models", "sound"};
    const char *tidy = path_tidy(arena, text_lower(arena, text_as_utf8(arena, path)));
    const char *key = text_with_extension(arena, tidy ? tidy : "", "");
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        if (path_below(FOLDERS[i], key))
            return path_below(FOLDERS[i], key);
    return key;
}
