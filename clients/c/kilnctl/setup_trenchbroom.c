/* TrenchBroom keeps each game's profiles in games/GAME/CompilationProfiles.cfg, which it writes as
 * JSON. It does not save the map before it compiles, so a profile exports it first. */
#include "base/folder.h"
#include "base/text.h"
#include "clients/c/kilnctl/setup.h"
#include "clients/c/library/client.h"
#include "clients/c/system/system.h"
#include "contract/graph.h"

#define EXPORT "${MAP_BASE_NAME}-kiln.map"

static const char *games_folder(const Setup *setup)
{
    Arena *arena = setup->arena;
    if (setup->editor) /* as it is when it runs with --portable */
        return path_join(arena, setup->editor, "config/games");
    const char *folder = system_program_folder(arena, ".TrenchBroom", "TrenchBroom");
    return folder ? path_join(arena, folder, "games") : NULL;
}

/* Newer releases rename the older folder, but only while theirs is absent. */
static const char *file_of(const Setup *setup, const char *games, const EditorGame *game)
{
    const char *newer = path_join(setup->arena, games, game->trenchbroom[0]);
    const char *older = path_join(setup->arena, games, game->trenchbroom[1]);
    return path_join(setup->arena, !path_is_folder(newer) && path_is_folder(older) ? older : newer,
                     "CompilationProfiles.cfg");
}

static json_t *profile_of(const Setup *setup, const EditorGame *game, int profile)
{
    const char *parameters =
        arena_printf(setup->arena, "build \"${MAP_FULL_NAME}\" --export \"" EXPORT "\" %s%s",
                     setup_flags(setup, game, profile, "\"${GAME_DIR_PATH}/${MODS[-1]}\""),
                     setup->install ? "" : " --content \"${GAME_DIR_PATH}/${MODS[0]}\"");
    return json_pack("{ss ss s[{ss ss} {ss ss ss sb} {ss ss}]}", "name",
                     setup_title(setup, game, profile), "workdir", "${MAP_DIR_PATH}", "tasks",
                     "type", "export", "target", "${WORK_DIR_PATH}/" EXPORT, "type", "tool", "tool",
                     setup->program, "parameters", parameters, "treatNonZeroResultCodeAsError",
                     true, "type", "delete", "target", "${WORK_DIR_PATH}/" EXPORT);
}

static void put_profile(json_t *profiles, json_t *profile)
{
    for (size_t i = 0; i < json_array_size(profiles); i++) {
        if (text_equal(member_text(json_array_get(profiles, i), "name"),
                       member_text(profile, "name"))) {
            json_array_set_new(profiles, i, profile);
            return;
        }
    }
    json_array_append_new(profiles, profile);
}

static bool add_game(Setup *setup, const char *path, const EditorGame *game, Error *err)
{
    const char *text;
    if (!setup_read(setup, path, &text, err))
        return false;
    text = text_trimmed(setup->arena, (const char *)bytes_after_mark(bytes_of_text(text)).data);
    json_error_t cause;
    json_t *document = json_loads(*text ? text : "{\"version\": 1, \"profiles\": []}",
                                  JSON_REJECT_DUPLICATES, &cause);
    if (!document)
        return setup_refuse(
            path, arena_printf(setup->arena, "its line %d is not JSON: %s", cause.line, cause.text),
            err);
    json_t *profiles = json_object_get(document, "profiles");
    bool ok =
        (json_number_value(json_object_get(document, "version")) == 1 && json_is_array(profiles))
        || setup_refuse(path, "it is not a list of profiles of version 1", err);
    for (int profile = 0; ok && profile < SETUP_PROFILES; profile++)
        put_profile(profiles, profile_of(setup, game, profile));
    ok = ok && setup_write(setup, path, graph_json_text(setup->arena, document), err);
    json_decref(document);
    return ok;
}

bool setup_trenchbroom(Setup *setup, Error *err)
{
    const char *games = games_folder(setup);
    if (!games)
        return error_set(err, ERROR_USAGE, "usage", "there is no home folder; give --editor DIR");
    if (setup->editor && !path_is_folder(path_folder(setup->arena, games)))
        return error_set(err, ERROR_USAGE, "usage",
                         "%.300s has no folder config; leave out --editor unless you run "
                         "TrenchBroom with --portable",
                         setup->editor);
    for (size_t i = 0; i < setup->games.count; i++) {
        const EditorGame *game = setup->games.items[i];
        if (!add_game(setup, file_of(setup, games, game), game, err))
            return false;
    }
    return true;
}
