#include "clients/c/library/gather.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/key_scan.h"
#include "base/project.h"
#include "base/recipe_files.h"
#include "base/search.h"
#include "base/text.h"

#include <stdio.h>

enum { WADS, MATERIALS, MODELS, SOUNDS, KEY_COUNT };

typedef struct {
    Arena *arena;
    TextList folders; /* of content */
    const char *home; /* the one of them that becomes the upload's top; NULL for a project */
    LocatedList maps; /* with their prefabs */
    KeySearch named[KEY_COUNT];
    IndexTable words; /* of the maps, once an image has to be looked up there */
    bool has_words;
    LocatedList *files;
} Gatherer;

static Gatherer gatherer_of(Arena *arena, TextList folders, LocatedList *files)
{
    return (Gatherer){.arena = arena,
                      .folders = folders,
                      .named = {[WADS] = {"wad"},
                                [MATERIALS] = {"material"},
                                [MODELS] = {"model", &ASSET_MODELS},
                                [SOUNDS] = {NULL, &ASSET_SOUNDS}},
                      .words = {arena},
                      .files = files};
}

/* The first file to claim a path keeps it, as the first content folder does in a local build. */
static bool add(Gatherer *gatherer, const char *path, const char *local)
{
    if (!path || !local)
        return false;
    if (!gatherer->home || !path_below(gatherer->home, local))
        path = path_join(gatherer->arena, PROJECT_SENT_CONTENT, path);
    for (size_t i = 0; i < gatherer->files->count; i++)
        if (text_equal_any_case(gatherer->files->items[i].path, path))
            return false;
    LIST_PUSH(gatherer->arena, gatherer->files, (Located){path, local});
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

static void add_settings(Gatherer *gatherer, const char *map)
{
    for (const char *at = map; *at;) {
        at = path_folder(gatherer->arena, at);
        const char *path = path_join(gatherer->arena, at, "kiln.json");
        const char *local = path_join(gatherer->arena, gatherer->home, path);
        if (path_is_file(local))
            add(gatherer, path, local);
    }
}

/* As the compiler looks: at the path in each folder, and then for the name alone. */
static void add_wad(Gatherer *gatherer, const char *named)
{
    Arena *arena = gatherer->arena;
    const char *path = path_is_absolute(named) ? NULL : path_tidy(arena, named);
    const char *local = path ? search_folders(arena, gatherer->folders, path) : NULL;
    if (!local) {
        path = text_file_name(named);
        local = search_by_name(arena, gatherer->folders, path);
    }
    if (!local && gatherer->home) /* that search gives up in a very large tree */
        local = search_path(arena, path_folder(arena, gatherer->maps.items[0].local), named);
    add(gatherer, path, local);
}

static void add_wads(Gatherer *gatherer)
{
    Arena *arena = gatherer->arena;
    TextList lists = gatherer->named[WADS].values;
    for (size_t i = 0; i < lists.count; i++) {
        TextList wads = project_wads(arena, lists.items[i]);
        for (size_t j = 0; j < wads.count; j++)
            add_wad(gatherer, wads.items[j]);
    }
}

static void add_by_name(Gatherer *gatherer, const char *name)
{
    add(gatherer, name, search_by_name(gatherer->arena, gatherer->folders, name));
}

/* No key names these. Any source needs the palette once it is built for Quake. */
static void add_palette_and_texture_lights(Gatherer *gatherer)
{
    add_by_name(gatherer, "palette.lmp");
    add_by_name(gatherer, "lights.rad");
    for (size_t i = 0; i < gatherer->maps.count; i++)
        add_by_name(gatherer,
                    text_with_extension(gatherer->arena,
                                        text_file_name(gatherer->maps.items[i].path), ".rad"));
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

static void add_textures_of(Gatherer *gatherer, const char *material)
{
    KeySearch textures[] = {{.key = "$basetexture"}, {.key = "$selfillummask"}};
    key_scan(gatherer->arena, material, textures, COUNT_OF(textures));
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        for (size_t j = 0; j < textures[i].values.count; j++)
            add_content(gatherer, "materials", textures[i].values.items[j], ".ktex");
}

/* False if the material has only a compiled form, whose textures' names cannot be scanned for. */
static bool add_material(Gatherer *gatherer, const char *name)
{
    add_content(gatherer, "materials", name, ".ktex");
    const char *source = add_content(gatherer, "materials", name, ".kmat");
    if (source)
        add_textures_of(gatherer, source);
    return source || !add_content(gatherer, "materials", name, ".kmat_c");
}

static void add_materials(Gatherer *gatherer)
{
    TextList materials = gatherer->named[MATERIALS].values;
    bool all_known = true;
    /* A .map names its textures with no key before them. */
    for (size_t i = 0; i < gatherer->maps.count; i++)
        all_known &= !text_ends_any_case(gatherer->maps.items[i].path, ".map");
    for (size_t i = 0; i < materials.count; i++)
        all_known &= add_material(gatherer, materials.items[i]);
    if (!all_known)
        add_all_materials(gatherer);
}

static const AssetKind SCRIPTS = {.extensions = {".shader", ".arena"}};
static const AssetKind IMAGES = {.extensions = {".tga", ".jpg", ".jpeg", ".png"}};

static void note_word(Gatherer *gatherer, const char *word)
{
    uint32_t unused;
    if (!index_table_get(&gatherer->words, text_hash_any_case(word), &unused))
        index_table_add(&gatherer->words, text_hash_any_case(word), 0);
}

/* A .map names its textures with no key before them, so any word of it may be one. In a recipe,
 * any string may be a material's key or its picture. */
static void note_words(Gatherer *gatherer, const char *map)
{
    FILE *file = fopen(map, "rb");
    if (!file)
        return;
    bool is_recipe = recipe_name_fits(map);
    for (char word[256]; fscanf(file, is_recipe ? "%255[^\"]%*[\"]" : "%255s", word) == 1;) {
        const char *name = is_recipe ? recipe_material_name(gatherer->arena, word) : word;
        note_word(gatherer, name);
        if (is_recipe)
            note_word(gatherer, asset_short_name(gatherer->arena, name));
    }
    fclose(file);
}

static bool is_named(Gatherer *gatherer, const char *name)
{
    for (size_t i = 0; i < gatherer->maps.count && !gatherer->has_words; i++)
        note_words(gatherer, gatherer->maps.items[i].local);
    gatherer->has_words = true;
    char *word = text_with_extension(gatherer->arena, name, "");
    *word = (char)(*word == '#' ? '*' : *word);
    uint32_t unused;
    return index_table_get(&gatherer->words, text_hash_any_case(word), &unused);
}

static void add_materials_of_recipes(Gatherer *gatherer, const char *folder)
{
    Arena *arena = gatherer->arena;
    TextList files = folder_files(arena, path_join(arena, folder, "materials"));
    bool all_known = true;
    for (size_t i = 0; i < files.count; i++)
        if (is_material(path_join(arena, "materials", files.items[i]))
            && is_named(gatherer, files.items[i]))
            all_known &= add_material(gatherer, text_with_extension(arena, files.items[i], ""));
    if (!all_known)
        add_all_materials(gatherer);
}

/* Without a script, an image counts only by its own name: in Quake 3 with its folders below
 * textures/, and in place of a WAD without them. */
static void add_named_images(Gatherer *gatherer, const char *folder)
{
    Arena *arena = gatherer->arena;
    TextList files = folder_files(arena, path_join(arena, folder, "textures")),
             loose = folder_names(arena, folder);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = path_join(arena, "textures", files.items[i]);
        if (asset_has_extension(&IMAGES, path)
            && (is_named(gatherer, files.items[i]) || is_named(gatherer, text_file_name(path))))
            add(gatherer, path, path_join(arena, folder, path));
    }
    for (size_t i = 0; i < loose.count; i++)
        if (asset_has_extension(&IMAGES, loose.items[i]) && is_named(gatherer, loose.items[i]))
            add(gatherer, loose.items[i], search_path(arena, folder, loose.items[i]));
}

/* Quake 3 keeps a mapper's loose shaders and images in these, and a content folder is known for
 * one of its own by a script. The game's .pk3 files are too large to send, and are the operator's.
 */
static void add_shaders(Gatherer *gatherer, const char *folder)
{
    static const char *const PLACES[] = {"scripts", "textures", "env", "levelshots"};
    Arena *arena = gatherer->arena;
    TextList scripts = folder_names(arena, path_join(arena, folder, PLACES[0]));
    bool has_script = false;
    for (size_t i = 0; i < scripts.count; i++)
        has_script |= text_ends_any_case(scripts.items[i], ".shader")
                      || text_equal_any_case(scripts.items[i], "shaderlist.txt");
    if (!has_script)
        add_named_images(gatherer, folder);
    for (size_t i = 0; i < COUNT_OF(PLACES) && has_script; i++) {
        TextList files = folder_files(arena, path_join(arena, folder, PLACES[i]));
        for (size_t j = 0; j < files.count; j++) {
            const char *path = path_join(arena, PLACES[i], files.items[j]);
            if (asset_has_extension(&SCRIPTS, path) || asset_has_extension(&IMAGES, path))
                add(gatherer, path, path_join(arena, folder, path));
        }
    }
}

/* Only with the kind's extensions, so that a stranger's map cannot have a private file sent. */
static void add_assets(Gatherer *gatherer, const KeySearch *named)
{
    for (size_t i = 0; i < named->values.count; i++) {
        TextList places = asset_places(gatherer->arena, named->kind, named->values.items[i]);
        for (size_t j = 0; j < places.count; j++)
            if (asset_has_extension(named->kind, places.items[j]))
                add_content(gatherer, ".", places.items[j], "");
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

/* The maps that are listed so far have been added. */
static void add_what_maps_name(Gatherer *gatherer)
{
    LocatedList *maps = &gatherer->maps;
    size_t added = maps->count;
    bool has_recipe = false;
    prefabs_follow(gatherer->arena, gatherer->folders, maps);
    for (size_t i = 0; i < maps->count; i++) {
        if (i >= added)
            add(gatherer, maps->items[i].path, maps->items[i].local);
        if (recipe_name_fits(maps->items[i].path))
            has_recipe = true;
        else
            key_scan(gatherer->arena, maps->items[i].local, gatherer->named, KEY_COUNT);
    }
    add_wads(gatherer);
    add_palette_and_texture_lights(gatherer);
    add_materials(gatherer);
    for (size_t i = 0; has_recipe && i < gatherer->folders.count; i++)
        add_materials_of_recipes(gatherer, gatherer->folders.items[i]);
    for (size_t i = 0; i < gatherer->folders.count; i++)
        add_shaders(gatherer, gatherer->folders.items[i]);
    add_assets(gatherer, &gatherer->named[MODELS]);
    add_assets(gatherer, &gatherer->named[SOUNDS]);
    add_ambient(gatherer);
}

bool gather_map(Arena *arena, const char *map, TextList content, LocatedList *out, Error *err)
{
    Neighbourhood around;
    if (!project_neighbourhood(arena, map, content, &around, err))
        return false;
    Gatherer gatherer = gatherer_of(arena, project_folders(arena, &around), out);
    gatherer.home = around.home;
    LIST_PUSH(arena, out, (Located){around.path, map});
    LIST_PUSH(arena, &gatherer.maps,
              (Located){around.path, path_join(arena, around.home, around.path)});
    add_settings(&gatherer, around.path);
    add_what_maps_name(&gatherer);
    return true;
}

/* The project's own materials may draw on the content's textures. */
static void note_project_file(Gatherer *gatherer, Located file)
{
    if (recipe_name_fits(file.path)
            ? recipe_file_looks_right(file.local) || recipe_name_is_library(file.path)
            : project_is_map(file.path))
        LIST_PUSH(gatherer->arena, &gatherer->maps, file);
    else if (text_ends_any_case(file.path, ".kmat"))
        add_textures_of(gatherer, file.local);
}

bool gather_project(Arena *arena, const char *folder, TextList content, LocatedList *out,
                    Error *err)
{
    Gatherer gatherer = gatherer_of(arena, (TextList){0}, out);
    if (!project_resolve_content(arena, content, &gatherer.folders, err))
        return false;
    /* The server cannot tell, and a stranger's link may lead to a private file. */
    TextList links = folder_links(arena, folder);
    if (links.count)
        return error_set(err, ERROR_INPUT, "linked_file",
                         "%s is a link, and a project is built only from what lies inside it",
                         path_join(arena, folder, links.items[0]));
    TextList files = project_files(arena, folder);
    for (size_t i = 0; i < files.count; i++)
        LIST_PUSH(arena, out, (Located){files.items[i], path_join(arena, folder, files.items[i])});
    if (!content.count)
        return true;
    bool has_compiled_material = false;
    for (size_t i = 0; i < files.count; i++) {
        note_project_file(&gatherer, out->items[i]);
        has_compiled_material |= text_ends_any_case(files.items[i], ".kmat_c");
    }
    add_what_maps_name(&gatherer);
    if (has_compiled_material)
        add_all_materials(&gatherer);
    return true;
}
