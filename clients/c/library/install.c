#include "clients/c/library/install.h"

#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/copies.h"
#include "clients/c/system/system.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define LEVELS NAMES(".bsp", ".kbsp")
/* A game loads these with the level of the same name. */
#define COMPANIONS NAMES(".lit", ".lux", ".vis", ".aas", ".kwalk")
#define PACKAGES NAMES(".pk3", ".dpk", ".vault")
#define KEROSENE_FILES NAMES(".kbsp", ".kwalk", ".vault")
#define LEAKS NAMES(".pts", ".kleak")
/* TrenchBroom and J.A.C.K. look for the first, and Radiant for the second. */
#define EDITORS_LEAKS NAMES(".pts", ".lin")

typedef struct {
    const Fetched *file;
    const char *path;
    const char *draft; /* NULL while there is none */
} Placing;

typedef struct {
    KilnClient *client;
    Arena *arena;
    const Install *install;
    LIST(Placing) placings;
} Installer;

static bool ends_in(const char *name, const char *const *endings)
{
    while (*endings && !text_ends_any_case(name, *endings))
        endings++;
    return *endings != NULL;
}

static bool is_for_game(const char *name)
{
    return ends_in(name, LEVELS) || ends_in(name, COMPANIONS) || ends_in(name, PACKAGES)
           || text_ends_any_case(name, ".res");
}

bool install_needs(const Install *install, const char *name)
{
    return (install->succeeded && is_for_game(name))
           || (install->map && (ends_in(name, LEAKS) || text_ends_any_case(name, ".prt")));
}

/* People also name the folder of the game's program, which holds the folder that we want, or its
 * `maps`. */
static const char *top_folder(Arena *arena, const char *game, const char *name)
{
    if (path_is_folder(path_join(arena, game, path_as_spelt(arena, game, "maps"))))
        return game;
    const char *whole = path_resolve(arena, game);
    if (whole && text_equal_any_case(text_file_name(whole), "maps"))
        return path_folder(arena, whole);
    const char *const *base = ends_in(name, KEROSENE_FILES)
                                  ? NAMES("content")
                                  : NAMES("id1", "valve", "baseq3", "baseoa");
    for (; *base; base++) {
        const char *folder = path_join(arena, game, path_as_spelt(arena, game, *base));
        if (path_is_folder(folder))
            return folder;
    }
    return game;
}

const char *install_place(Arena *arena, const Install *install, const char *name)
{
    if (!is_for_game(name))
        return NULL;
    const char *top = top_folder(arena, install->game, name);
    const char *maps = path_join(arena, top, path_as_spelt(arena, top, "maps"));
    return path_join(arena, ends_in(name, PACKAGES) ? top : maps, name);
}

/* `input` is NULL for the record that holds whatever the file was built from. */
static const char *record_path(KilnClient *client, const char *path, const char *input)
{
    Arena *arena = &client->arena;
    const char *whole = path_resolve(arena, path), *from = input ? path_resolve(arena, input) : "";
    if (!whole || !from)
        return NULL;
    return cache_path(client, "installed-1",
                      input ? arena_printf(arena, "%s\n%s", whole, from) : whole);
}

static bool is_ours(KilnClient *client, const char *path, const char *input)
{
    const char *sha256 = cache_hash(client, record_path(client, path, input));
    return sha256 && disk_holds(path, sha256, &(Digest){0});
}

/* A vault of ours counts as a signed one does. Another map's .pk3 stays, since it may be all that
 * the game has of a texture. */
bool install_left(KilnClient *client, const char *path)
{
    return ends_in(path, PACKAGES)
           && is_ours(client, path, ends_in(path, KEROSENE_FILES) ? NULL : client->input);
}

static void warn(const Installer *installer, const char *path, const char *message)
{
    client_diagnose(installer->client, "install",
                    &(Diagnostic){SEVERITY_WARNING, .code = "foreign_file", .file = path,
                                  .message = message, .hint = "Move it away, and build again."});
}

/* A package or a .res has a name that the user's own file may well have. */
static bool plan_for_game(Installer *installer, const Fetched *file)
{
    const char *path = install_place(installer->arena, installer->install, file->name);
    bool is_list = text_ends_any_case(path, ".res");
    bool is_foreign = (is_list || ends_in(path, PACKAGES)) && path_is_file(path)
                      && !disk_holds(path, file->sha256, &(Digest){0})
                      && !is_ours(installer->client, path, NULL);
    if (is_foreign && !is_list)
        return error_set(&installer->client->err, ERROR_USAGE, "would_overwrite",
                         "%.300s was not installed by a build, and this one would replace it; move "
                         "it, or give another name with --map-name",
                         path);
    if (is_foreign)
        warn(installer, path, "this list was not written by a build, so it is kept as it is");
    else
        LIST_PUSH(installer->arena, &installer->placings, (Placing){file, path});
    return true;
}

static const char *beside_map(const Installer *installer, const char *ending)
{
    return text_with_extension(installer->arena, installer->install->map, ending);
}

static bool plan(Installer *installer, const Fetched *file)
{
    if (!install_needs(installer->install, file->name))
        return true;
    if (is_for_game(file->name))
        return plan_for_game(installer, file);
    const char *const *ending = ends_in(file->name, LEAKS) ? EDITORS_LEAKS : NAMES(".prt");
    for (; *ending; ending++)
        LIST_PUSH(installer->arena, &installer->placings,
                  (Placing){file, beside_map(installer, *ending)});
    return true;
}

static bool write_draft(const Installer *installer, Placing *placing)
{
    Arena *arena = installer->arena;
    Error *err = &installer->client->err;
    Digest digest;
    if (disk_holds(placing->path, placing->file->sha256, &digest))
        return true;
    const char *folder = path_folder(arena, placing->path);
    placing->draft = disk_draft_path(arena, placing->path);
    return (!*folder || disk_make_folders(arena, folder, err))
           && disk_copy(placing->file->path, placing->draft, &digest, err)
           && (text_equal(digest.sha256, placing->file->sha256)
               || error_set(err, ERROR_INPUT, "bad_signature", "%s changed after it was verified",
                            placing->file->path));
}

static bool put_in_place(const Installer *installer, const Placing *placing)
{
    KilnClient *client = installer->client;
    if (placing->draft && !system_replace(placing->draft, placing->path))
        return error_from_errno(&client->err, "cannot write %s", placing->path);
    const char *sha256 = placing->file->sha256;
    cache_write(client, record_path(client, placing->path, NULL), sha256, (Bytes){0});
    if (client->input && ends_in(placing->path, PACKAGES))
        cache_write(client, record_path(client, placing->path, client->input), sha256, (Bytes){0});
    client_log(client, "install", "%s", placing->path);
    return true;
}

/* Returns whether a file that is neither new nor ours remains there. */
static bool remove_outdated(const Installer *installer, const char *path)
{
    for (size_t i = 0; i < installer->placings.count; i++)
        if (text_equal(installer->placings.items[i].path, path))
            return false;
    const char *record = record_path(installer->client, path, NULL);
    if (!is_ours(installer->client, path, NULL) || remove(path) != 0)
        return path_is_file(path);
    remove(record);
    client_log(installer->client, "install", "removed the outdated %s", path);
    return false;
}

static void clear_beside_level(const Installer *installer, const char *level)
{
    Arena *arena = installer->arena;
    bool is_kerosene = ends_in(level, KEROSENE_FILES);
    if (!is_kerosene)
        remove_outdated(installer, text_with_extension(arena, level, ".res"));
    for (const char *const *ending = COMPANIONS; *ending; ending++) {
        const char *path = text_with_extension(arena, level, *ending);
        if (ends_in(path, KEROSENE_FILES) == is_kerosene && remove_outdated(installer, path))
            warn(installer, path,
                 arena_printf(arena,
                              "%s was not made for the new %s, but a game will load it with that",
                              text_file_name(path), text_file_name(level)));
    }
}

/* A sealed map outdates the leak, and a leak or a new level the portals. */
static void clear_outdated(const Installer *installer)
{
    for (size_t i = 0; i < installer->placings.count; i++)
        if (ends_in(installer->placings.items[i].path, LEVELS))
            clear_beside_level(installer, installer->placings.items[i].path);
    if (!installer->install->map)
        return;
    if (installer->install->succeeded || installer->placings.count)
        for (const char *const *ending = EDITORS_LEAKS; *ending; ending++)
            remove_outdated(installer, beside_map(installer, *ending));
    if (installer->placings.count)
        remove_outdated(installer, beside_map(installer, ".prt"));
}

bool install_files(KilnClient *client, const Install *install, FetchedList files)
{
    Installer installer = {client, &client->arena, install};
    bool is_new = !path_is_folder(install->game), ok = true;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = plan(&installer, &files.items[i]);
    for (size_t i = 0; ok && i < installer.placings.count; i++)
        ok = write_draft(&installer, &installer.placings.items[i]);
    for (size_t i = 0; i < installer.placings.count; i++) {
        const Placing *placing = &installer.placings.items[i];
        ok = ok && put_in_place(&installer, placing);
        if (!ok && placing->draft)
            remove(placing->draft);
    }
    if (ok)
        clear_outdated(&installer);
    if (is_new && path_is_folder(install->game))
        client_diagnose(
            client, "install",
            &(Diagnostic){SEVERITY_WARNING, .code = "new_game_folder", .file = install->game,
                          .message = "this folder did not exist, so it was created",
                          .hint = "Unless it is for a new mod, check the path after --install."});
    return ok;
}
