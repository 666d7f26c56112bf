/* NetRadiant and NetRadiant-custom keep a folder of settings for each game pack. A build_menu.xml
 * in it takes the place of the pack's default_build_menu.xml, so a new one starts as a copy of
 * that. The file is changed as text, which leaves the user's entries exactly as they are. */
#include "base/folder.h"
#include "base/text.h"
#include "clients/c/kilnctl/monitor.h"
#include "clients/c/kilnctl/setup.h"
#include "clients/c/system/system.h"

/* NetRadiant-custom has a folder for each version inside its own. */
static void add_with_versions(Arena *arena, TextList *folders, const char *folder)
{
    if (!folder || !path_is_folder(folder))
        return;
    LIST_PUSH(arena, folders, folder);
    TextList names = folder_names(arena, folder);
    for (size_t i = 0; i < names.count; i++)
        if (text_starts_any_case(names.items[i], "1."))
            LIST_PUSH(arena, folders, path_join(arena, folder, names.items[i]));
}

static TextList settings_folders(const Setup *setup)
{
    Arena *arena = setup->arena;
    TextList folders = {0};
    if (setup->editor) /* which makes it portable */
        add_with_versions(arena, &folders, path_join(arena, setup->editor, "settings"));
    if (folders.count)
        return folders;
    const char *settings = system_settings_folder(arena), *home = system_home_folder();
    add_with_versions(arena, &folders, settings ? path_join(arena, settings, "netradiant") : NULL);
    add_with_versions(arena, &folders,
                      system_program_folder(arena, ".netradiant", "NetRadiantSettings"));
    add_with_versions(arena, &folders,
                      home ? path_join(arena, home, "Library/Application Support/NetRadiant")
                           : NULL);
    return folders;
}

/* The preference BuildMenu may name another file. */
static const char *menu_path(const Setup *setup, const char *folder)
{
    static const char KEY[] = "name=\"BuildMenu\">";
    const char *text, *name = NULL;
    if (setup_read(setup, path_join(setup->arena, folder, "local.pref"), &text, &(Error){0}))
        name = strstr(text, KEY);
    name = name ? name + strlen(KEY) : "";
    name = arena_text(setup->arena, name, strcspn(name, "<"));
    const char *named = path_is_absolute(name) ? name : path_join(setup->arena, folder, name);
    return path_is_file(named) ? named : path_join(setup->arena, folder, "build_menu.xml");
}

static const char *default_menu_path(const Setup *setup, const char *pack)
{
    const char *const places[] = {setup->editor ? setup->editor : ".", "/usr/share/netradiant",
                                  "/usr/local/share/netradiant", "/opt/netradiant"};
    for (size_t i = 0; i < (setup->editor ? 1 : COUNT_OF(places)); i++) {
        for (int is_nested = 0; is_nested < 2; is_nested++) {
            const char *path = arena_printf(setup->arena, "%s/%s%s/default_build_menu.xml",
                                            places[i], is_nested ? "gamepacks/" : "", pack);
            if (path_is_file(path))
                return path;
        }
    }
    return NULL;
}

/* Passes over comments. */
static const char *find_markup(const char *text, const char *markup)
{
    for (const char *found; (found = strstr(text, markup));) {
        const char *comment = strstr(text, "<!--");
        if (!comment || comment > found)
            return found;
        if (!(text = strstr(comment, "-->")))
            break;
    }
    return NULL;
}

/* Letters beyond ASCII are left as bytes, since the editor's files are in UTF-8. */
static const char *entry_of(const Setup *setup, const char *tag, const EditorGame *game,
                            int profile)
{
    const char *command = arena_printf(
        setup->arena, "\"%s\" build \"[MapFile]\" %s --monitor=[MonitorAddress]", setup->program,
        setup_flags(setup, game, profile, "\"[EnginePath][GameName]\""));
    return arena_printf(setup->arena, "%s\n<command>%s</command>\n", tag,
                        xml_text(setup->arena, command));
}

/* NULL if the text is no menu. */
static const char *with_entry(const Setup *setup, const char *menu, const EditorGame *game,
                              int profile)
{
    Arena *arena = setup->arena;
    const char *tag = arena_printf(arena, "<build name=\"%s\">", setup_title(setup, game, profile));
    const char *start = find_markup(menu, tag),
               *end = start ? find_markup(start, "</build>") : NULL;
    const char *closing = end ? "" : "</build>\n";
    if (!end)
        start = end = find_markup(menu, "</project>");
    return end ? arena_printf(arena, "%.*s%s%s%s", (int)(start - menu), menu,
                              entry_of(setup, tag, game, profile), closing, end)
               : NULL;
}

static bool add_game(Setup *setup, const char *folder, const EditorGame *game, Error *err)
{
    const char *path = menu_path(setup, folder), *menu;
    const char *source =
        path_is_file(path) ? path : default_menu_path(setup, text_file_name(folder));
    if (!source)
        return error_set(err, ERROR_USAGE, "usage",
                         "cannot find the default_build_menu.xml of %s, whose entries must be "
                         "kept; give NetRadiant's own folder with --editor",
                         text_file_name(folder));
    if (!setup_read(setup, source, &menu, err))
        return false;
    for (int profile = 0; menu && profile < SETUP_PROFILES; profile++)
        menu = with_entry(setup, menu, game, profile);
    return menu ? setup_write(setup, path, bytes_of_text(menu), err)
                : setup_refuse(source, "it has no </project>", err);
}

bool setup_netradiant(Setup *setup, Error *err)
{
    Arena *arena = setup->arena;
    TextList folders = settings_folders(setup);
    for (size_t i = 0; i < folders.count; i++) {
        for (size_t k = 0; k < setup->games.count; k++) {
            const EditorGame *game = setup->games.items[k];
            const char *pack = path_as_spelt(arena, folders.items[i], game->radiant);
            const char *folder = path_join(arena, folders.items[i], pack);
            if (path_is_folder(folder) && !add_game(setup, folder, game, err))
                return false;
        }
    }
    return setup->written.count
           || error_set(err, ERROR_USAGE, "usage",
                        "NetRadiant has no settings for %s; start it once with that game, and if "
                        "it is portable, give its folder with --editor",
                        setup->is_chosen ? setup->games.items[0]->radiant : "a game that we know");
}
