#include "clients/c/kilnctl/setup.h"

#include "base/folder.h"
#include "base/text.h"
#include "clients/c/kilnctl/commands.h"
#include "clients/c/library/disk.h"
#include "clients/c/system/system.h"
#include "contract/console.h"

static const EditorGame GAMES[] = {
    {"quake", "Quake", "quake", NULL, {"Quake", "Quake"}, "q1.game"},
    {"bsp2", "Quake BSP2", "bsp2", NULL, {"Quake", "Quake"}, "q1.game", .is_variant = true},
    {"half-life", "Half-Life", "goldsrc", NULL, {"Halflife", "Half-Life"}, "hl.game"},
    {"quake3", "Quake 3", "quake3", NULL, {"Quake3", "Quake 3"}, "q3.game"},
    {"openarena", "OpenArena", "quake3", "openarena", {"Quake3", "Quake 3"}, "oa.game"},
    {"xonotic", "Xonotic", "quake3", "xonotic", {"Quake3", "Quake 3"}, "xonotic.game"},
    {"nexuiz", "Nexuiz", "quake3", "nexuiz", {"Quake3", "Quake 3"}, "nexuiz.game"},
    {"warsow", "Warsow", "qfusion", "warsow", {"Quake3", "Quake 3"}, "warsow.game"},
    {"warfork", "Warfork", "qfusion", "warfork", {"Quake3", "Quake 3"}, "warfork.game"},
};

static const char *const QUALITIES[SETUP_PROFILES] = {"fast", "normal", "final", "check"};

static const struct {
    const char *name;
    bool (*write)(Setup *setup, Error *err);
    bool has_game_packs; /* which tell which games the user has */
} EDITORS[] = {{"trenchbroom", setup_trenchbroom},
               {"jack", setup_jack},
               {"netradiant", setup_netradiant, true}};

static const Flag GAME_FLAG = {"game", 0, "NAME",
                               "quake, bsp2, half-life, quake3, openarena, xonotic, nexuiz, warsow "
                               "or warfork. Default: those that the editor has."};
static const Flag TARGET_FLAG = {"target", 0, "NAME", "Names the game by its target instead."};
static const Flag EDITOR_FLAG = {"editor", 0, "DIR", "The folder of the editor's program."};
static const Flag INSTALL_FLAG = {"install", 0, "GAME_DIR",
                                  "Default: the game or mod that the editor is set to."};
static const Flag CONTENT_FLAG = {"content", 0, "DIR",
                                  "One more folder of WADs and materials. May be repeated."};

const char *setup_title(const Setup *setup, const EditorGame *game, int profile)
{
    return arena_printf(setup->arena, "kiln %s (%s)", game->title, QUALITIES[profile]);
}

const char *setup_flags(const Setup *setup, const EditorGame *game, int profile,
                        const char *game_folder)
{
    Buffer flags = {.arena = setup->arena};
    buffer_printf(&flags, "--%s %s --quality %s", game->game ? "game" : "target",
                  game->game ? game->game : game->target, QUALITIES[profile]);
    const char *folder =
        setup->install ? arena_printf(setup->arena, "\"%s\"", setup->install) : game_folder;
    buffer_printf(&flags, " --install %s --content %s", folder, folder);
    for (size_t i = 0; i < setup->content.count; i++)
        buffer_printf(&flags, " --content \"%s\"", setup->content.items[i]);
    return buffer_string(&flags);
}

bool setup_refuse(const char *path, const char *why, Error *err)
{
    return error_set(err, ERROR_INPUT, "bad_editor_file", "%.250s is left as it is, since %s", path,
                     why);
}

bool setup_read(const Setup *setup, const char *path, const char **out, Error *err)
{
    Bytes text = bytes_of_text("");
    if (path_is_file(path) && !disk_read(setup->arena, path, &text, err))
        return false;
    *out = (const char *)text.data;
    return strlen(*out) == text.size || setup_refuse(path, "it is not in UTF-8", err);
}

/* Through a link, which is how people keep their settings in one place. */
bool setup_write(Setup *setup, const char *path, Bytes text, Error *err)
{
    const char *real = path_resolve(setup->arena, path);
    bool is_new = true;
    for (size_t i = 0; i < setup->written.count; i++)
        is_new &= !text_equal(setup->written.items[i], path);
    if (is_new)
        LIST_PUSH(setup->arena, &setup->written, path);
    return disk_make_folders(setup->arena, path_folder(setup->arena, path), err)
           && disk_write(setup->arena, real ? real : path, text, false, err);
}

/* The editors have no way to escape these, and would read them as variables or pass them to a
 * shell. */
static bool check_path(Arena *arena, const char *given, const char **out, Error *err)
{
    *out = path_resolve(arena, given);
    if (!*out)
        return error_set(err, ERROR_USAGE, "usage", "there is no %.300s", given);
    bool is_plain = !strpbrk(*out, "\"$%[]`\\") && text_equal(*out, text_as_utf8(arena, *out));
    for (const char *at = *out; *at; at++)
        is_plain &= (unsigned char)*at >= ' ';
    return is_plain
           || error_set(err, ERROR_USAGE, "usage",
                        "an editor cannot pass on the path %.300s; it must be in UTF-8, and have "
                        "none of \" $ %% [ ] ` \\",
                        *out);
}

static bool read_paths(const Arguments *arguments, Setup *setup, Error *err)
{
    Arena *arena = setup->arena;
    const char *install = flags_value(arguments, &INSTALL_FLAG);
    const char *program = system_program_path(arena);
    setup->editor = flags_value(arguments, &EDITOR_FLAG);
    setup->content = flags_values(arguments, &CONTENT_FLAG);
    if (setup->editor && !path_is_folder(setup->editor))
        return error_set(err, ERROR_USAGE, "usage", "there is no folder %.300s", setup->editor);
    for (size_t i = 0; i < setup->content.count; i++)
        if (!check_path(arena, setup->content.items[i], &setup->content.items[i], err))
            return false;
    return (program || error_from_errno(err, "cannot tell where this program lies"))
           && check_path(arena, program, &setup->program, err)
           && (!install || check_path(arena, install, &setup->install, err));
}

static bool choose_games(const Arguments *arguments, bool has_game_packs, Setup *setup, Error *err)
{
    const char *name = flags_value(arguments, &GAME_FLAG);
    const char *target = flags_value(arguments, &TARGET_FLAG);
    setup->is_chosen = name || target;
    for (const EditorGame *game = GAMES; game < GAMES + COUNT_OF(GAMES); game++) {
        bool is_named =
            (!name || text_equal_any_case(name, game->name) || text_equal(name, game->target))
            && (!target || text_equal(target, game->target)) && !setup->games.count;
        if (setup->is_chosen ? is_named : !game->is_variant && (has_game_packs || !game->game))
            LIST_PUSH(setup->arena, &setup->games, game);
    }
    if (setup->install && !setup->is_chosen)
        return error_set(err, ERROR_USAGE, "usage",
                         "--install is for one game, so it needs --game");
    return setup->games.count
           || error_set(err, ERROR_USAGE, "usage",
                        "there are no profiles for that game and target; see kilnctl setup --help");
}

static void report(const Arguments *arguments, const Setup *setup)
{
    json_t *files = json_array();
    for (size_t i = 0; i < setup->written.count; i++) {
        json_array_append_new(files, event_string(setup->written.items[i]));
        if (!arguments->json)
            printf("wrote the profiles into %s\n", setup->written.items[i]);
    }
    if (arguments->json)
        console_document(true, json_pack("{sO}", "files", files));
    else
        puts("They use your kilnctl login. If the editor is open, close it and run this again,\n"
             "since it may write its own profiles over these.");
    json_decref(files);
}

static bool run_setup(const Arguments *arguments, Error *err)
{
    Setup setup = {arguments->arena};
    for (size_t i = 0; i < COUNT_OF(EDITORS); i++) {
        if (!text_equal_any_case(arguments->operands.items[0], EDITORS[i].name))
            continue;
        if (!read_paths(arguments, &setup, err)
            || !choose_games(arguments, EDITORS[i].has_game_packs, &setup, err)
            || !EDITORS[i].write(&setup, err))
            return false;
        report(arguments, &setup);
        return true;
    }
    return error_set(err, ERROR_USAGE, "usage", "the editors are trenchbroom, jack and netradiant");
}

const Command SETUP_COMMAND = {
    .name = "setup",
    .usage = "trenchbroom|jack|netradiant [--game NAME] [OPTIONS]",
    .summary = "Add compile profiles to a map editor.",
    .run = run_setup,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&GAME_FLAG, &TARGET_FLAG, &EDITOR_FLAG, &INSTALL_FLAG, &CONTENT_FLAG),
};
