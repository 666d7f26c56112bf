#include "clients/c/library/gather.h"

#include "base/folder.h"
#include "base/key_scan.h"
#include "base/map_limits.h"
#include "base/project.h"
#include "base/text.h"
#include "clients/c/library/search.h"

enum { MOST_SOURCES = MAP_MOST_INCLUDES + 1 };
enum { WADS, PREFABS, INSTANCES, MATERIALS, MODELS, KEY_COUNT };

typedef struct {
    Arena *arena;
    TextList folders; /* of content */
    TextList sources; /* the map, then its prefabs: absolute paths */
    KeySearch named[KEY_COUNT];
    GatheredList *files;
} Gatherer;

/* The first file to claim a path keeps it, as the first content folder does in a local build. */
static bool add(Gatherer *gatherer, const char *path, const char *local)
{
    if (!path || !local)
        return false;
    for (size_t i = 0; i < gatherer->files->count; i++)
        if (text_equal_any_case(gatherer->files->items[i].path, path))
            return false;
    LIST_PUSH(gatherer->arena, gatherer->files, (Gathered){path, local});
    return true;
}

/* Returns the local file, if it was found and is new. A name that leaves the content adds none. */
static const char *add_content(Gatherer *gatherer, const char *folder, const char *name,
                               const char *extension)
{
    Arena *arena = gatherer->arena;
    const char *path = path_tidy(arena, arena_printf(arena, "%s/%s%s", folder, name, extension));
    const char *local = path ? search_folders(arena, gatherer->folders, path) : NULL;
    return add(gatherer, path, local) ? local : NULL;
}

/* Only maps count as prefabs, so a stranger's map cannot have a private file sent. */
static void add_source(Gatherer *gatherer, const char *namer, const char *name)
{
    Arena *arena = gatherer->arena;
    name = project_is_map(name) ? name : arena_printf(arena, "%s.vmf", name);
    /* As the compiler does: beside the file that names it, then in each folder above. */
    const char *home = gatherer->folders.items[0], *folder = path_folder(arena, namer);
    const char *found = search_path(arena, folder, name);
    while (!found && path_below(home, folder) && !text_equal(home, folder)) {
        folder = path_folder(arena, folder);
        found = search_path(arena, folder, name);
    }
    for (size_t i = 0; found && i < gatherer->sources.count; i++)
        if (text_equal(gatherer->sources.items[i], found))
            return;
    if (found)
        LIST_PUSH(arena, &gatherer->sources, found);
}

static void scan_sources(Gatherer *gatherer)
{
    for (size_t i = 0; i < gatherer->sources.count && i < MOST_SOURCES; i++) {
        const char *source = gatherer->sources.items[i];
        key_scan(gatherer->arena, source, gatherer->named, KEY_COUNT);
        for (int key = PREFABS; key <= INSTANCES; key++) {
            TextList names = gatherer->named[key].values;
            gatherer->named[key].values = (TextList){0};
            for (size_t j = 0; j < names.count; j++)
                add_source(gatherer, source, names.items[j]);
        }
    }
}

/* Sources keep their places around one another, so the upload starts at a folder above them all. */
static void add_sources(Gatherer *gatherer, const char *home, const char *typed)
{
    Arena *arena = gatherer->arena;
    const char *top = home;
    for (size_t i = 0; i < gatherer->sources.count; i++)
        while (!path_below(top, gatherer->sources.items[i]) && strlen(top) > 1)
            top = path_folder(arena, top);
    for (size_t i = 0; i < gatherer->sources.count; i++) {
        const char *source = gatherer->sources.items[i];
        add(gatherer, path_below(top, source), i ? source : typed);
    }
    for (const char *at = gatherer->sources.items[0]; !text_equal(at, home);) {
        at = path_folder(arena, at);
        const char *settings = path_join(arena, at, "kiln.json");
        if (path_is_file(settings))
            add(gatherer, path_below(top, settings), settings);
    }
}

/* The compiler finds these by their names alone. */
static void add_by_name(Gatherer *gatherer, const char *path)
{
    Arena *arena = gatherer->arena;
    TextList folders = gatherer->folders;
    const char *name = text_file_name(path);
    const char *found = search_path(arena, path_folder(arena, gatherer->sources.items[0]), path);
    found = found ? found : search_folders(arena, folders, path);
    add(gatherer, path_join(arena, "wads", name),
        found ? found : search_by_name(arena, folders, name));
}

static void add_wads(Gatherer *gatherer)
{
    Arena *arena = gatherer->arena;
    TextList lists = gatherer->named[WADS].values;
    for (size_t i = 0; i < lists.count; i++) {
        TextList wads = project_wads(arena, lists.items[i]);
        for (size_t j = 0; j < wads.count; j++)
            add_by_name(gatherer, wads.items[j]);
    }
    if (lists.count)
        add_by_name(gatherer, "palette.lmp");
}

static bool is_material(const char *path)
{
    return text_starts_any_case(path, "materials/")
           && (text_ends_any_case(path, ".kmat") || text_ends_any_case(path, ".kmat_c")
               || text_ends_any_case(path, ".ktex"));
}

static void add_all_materials(Gatherer *gatherer)
{
    Arena *arena = gatherer->arena;
    for (size_t i = 0; i < gatherer->folders.count; i++) {
        const char *folder = gatherer->folders.items[i];
        TextList files = folder_files(arena, path_join(arena, folder, "materials"));
        for (size_t j = 0; j < files.count; j++) {
            const char *path = path_join(arena, "materials", files.items[j]);
            if (is_material(path))
                add(gatherer, path, path_join(arena, folder, path));
        }
    }
}

/* False if the material has only a compiled form, whose textures' names cannot be scanned for. */
static bool add_material(Gatherer *gatherer, const char *name)
{
    add_content(gatherer, "materials", name, ".ktex");
    const char *source = add_content(gatherer, "materials", name, ".kmat");
    if (!source)
        return !add_content(gatherer, "materials", name, ".kmat_c");
    KeySearch textures[] = {{.key = "$basetexture"}, {.key = "$selfillummask"}};
    key_scan(gatherer->arena, source, textures, COUNT_OF(textures));
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        for (size_t j = 0; j < textures[i].values.count; j++)
            add_content(gatherer, "materials", textures[i].values.items[j], ".ktex");
    return true;
}

static void add_materials_and_models(Gatherer *gatherer)
{
    TextList materials = gatherer->named[MATERIALS].values, models = gatherer->named[MODELS].values;
    /* A .map names its textures with no key before them. */
    bool all_known = !text_ends_any_case(gatherer->sources.items[0], ".map");
    for (size_t i = 0; i < materials.count; i++)
        all_known &= add_material(gatherer, materials.items[i]);
    if (!all_known)
        add_all_materials(gatherer);
    for (size_t i = 0; i < models.count; i++) {
        const char *stem = text_with_extension(gatherer->arena, models.items[i], "");
        add_content(gatherer, ".", stem, ".kmdl");
        add_content(gatherer, "models", stem, ".kmdl");
    }
}

/* What counts by lying directly in a content folder. A signed vault is a build's output. */
static bool is_ambient(Arena *arena, const char *folder, const char *name)
{
    if (text_ends_any_case(name, ".vault"))
        return !path_is_file(arena_printf(arena, "%s/%s.minisig", folder, name));
    return text_ends_any_case(name, ".fgd") || text_equal_any_case(name, "base-assets.txt");
}

static void add_ambient(Gatherer *gatherer)
{
    for (size_t i = 0; i < gatherer->folders.count; i++) {
        const char *folder = gatherer->folders.items[i];
        TextList names = folder_names(gatherer->arena, folder);
        for (size_t j = 0; j < names.count; j++)
            if (is_ambient(gatherer->arena, folder, names.items[j]))
                add(gatherer, names.items[j], search_path(gatherer->arena, folder, names.items[j]));
    }
}

bool gather_map(Arena *arena, const char *map, TextList content, GatheredList *out, Error *err)
{
    Neighbourhood around;
    if (!project_neighbourhood(arena, map, content, &around, err))
        return false;
    Gatherer gatherer = {.arena = arena,
                         .folders = project_folders(arena, &around),
                         .named = {[WADS] = {"wad"},
                                   [PREFABS] = {"_external_map"},
                                   [INSTANCES] = {"file"},
                                   [MATERIALS] = {"material"},
                                   [MODELS] = {"model"}},
                         .files = out};
    LIST_PUSH(arena, &gatherer.sources, path_join(arena, around.home, around.path));
    scan_sources(&gatherer);
    add_sources(&gatherer, around.home, map);
    add_wads(&gatherer);
    add_materials_and_models(&gatherer);
    add_ambient(&gatherer);
    return true;
}

bool gather_project(Arena *arena, const char *folder, TextList content, GatheredList *out,
                    Error *err)
{
    Gatherer gatherer = {.arena = arena, .files = out};
    if (!project_resolve_content(arena, content, &gatherer.folders, err))
        return false;
    TextList files = project_files(arena, folder);
    for (size_t i = 0; i < files.count; i++)
        LIST_PUSH(arena, out, (Gathered){files.items[i], path_join(arena, folder, files.items[i])});
    for (size_t i = 0; i < gatherer.folders.count; i++) {
        files = folder_files(arena, gatherer.folders.items[i]);
        for (size_t j = 0; j < files.count; j++)
            if (text_ends_any_case(files.items[j], ".wad")
                || text_equal_any_case(text_file_name(files.items[j]), "palette.lmp"))
                add(&gatherer, files.items[j],
                    path_join(arena, gatherer.folders.items[i], files.items[j]));
    }
    return true;
}
