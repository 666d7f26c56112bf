#include "clients/c/library/stale.h"

#include "base/folder.h"
#include "base/text.h"

static bool same_stem(Arena *arena, const char *a, const char *b)
{
    return text_equal(text_with_extension(arena, a, ""), text_with_extension(arena, b, ""));
}

/* A file is outdated by a new one of the same map. A check makes none, yet it does outdate a leak
 * file. Other maps' files stay, as does whatever has no signature and so is not ours. */
static bool is_outdated(Arena *arena, const Manifest *manifest, const json_t *build,
                        const char *name)
{
    if (manifest_find(manifest, name))
        return false;
    for (size_t i = 0; i < manifest->subjects.count; i++)
        if (!text_equal(manifest->subjects.items[i].name, "report.json")
            && same_stem(arena, manifest->subjects.items[i].name, name))
            return true;
    return text_ends_any_case(name, ".kleak")
           && text_equal(member_text(build, "state"), "succeeded")
           && same_stem(arena, member_text(build, "name"), name);
}

void stale_remove_outputs(KilnClient *client, const char *folder, const Manifest *manifest,
                          const json_t *build)
{
    Arena *arena = &client->arena;
    TextList names = signed_names(arena, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (!is_outdated(arena, manifest, build, names.items[i]))
            continue;
        const char *path = path_join(arena, folder, names.items[i]);
        remove(path);
        remove(arena_printf(arena, "%s" SIGNATURE_SUFFIX, path));
        client_log(client, "download", "removed the outdated %s", names.items[i]);
    }
}

/* Another map's run may be at work on its report.json, so that is left alone. */
void stale_remove_parts(Arena *arena, const char *folder, const Manifest *manifest)
{
    TextList names = folder_hidden_names(arena, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_ends_any_case(names.items[i], ".part"))
            continue;
        const char *with_hash = text_with_extension(arena, names.items[i] + 1, "");
        const char *name = text_with_extension(arena, with_hash, "");
        if (manifest_find(manifest, name) && !text_equal(name, "report.json"))
            remove(path_join(arena, folder, names.items[i]));
    }
}
