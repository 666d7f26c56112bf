#include "clients/c/library/gather.h"

#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/packages.h"
#include "contract/file_names.h"
#include "contract/games.h"
#include "contract/key_scan.h"
#include "contract/paks.h"
#include "contract/prefabs.h"
#include "contract/project.h"

#include <stdio.h>

enum {
    WADS,
    OVERRIDING_WADS,
    MATERIALS,
    TEXTURES,
    MODELS,
    SOUNDS,
    MUSIC,
    INDEX_MAPS,
    OLD_INDEX_MAPS,
    KEY_COUNT
};

static const AssetKind SCRIPTS = {.extensions = {".shader", ".arena", ".skin", ".mtl"}};
static const AssetKind IMAGES = {.extensions = {".tga", ".jpg", ".jpeg", ".png", ".webp", ".dds"}};
static const AssetKind INDEX_MAP = {.extensions = {".pcx", ".bmp", ".tga", ".png", ".jpg"}};

typedef struct {
    Arena *arena;
    SearchPaths paths; /* the first folder becomes the upload's top */
    FileSearch *search;
    LocatedList maps; /* with their prefabs */
    KeySearch named[KEY_COUNT];
    PakEntries paks;
    LocatedList *files;
    TextList sought;  /* paths of the images, models and sounds that were looked for */
    IndexTable taken; /* their paths in the upload */
    bool has_all_materials;
    bool is_project; /* whose own files are all among them already */
} Gatherer;

static Gatherer gatherer_of(Arena *arena, SearchPaths paths, LocatedList *files)
{
    return (Gatherer){arena,
                      paths,
                      search_open(arena, paths),
                      .named = {[WADS] = {"wad"},
                                [OVERRIDING_WADS] = {"_wad"},
                                [MATERIALS] = {"material"},
                                [TEXTURES] = {.textures = true},
                                [MODELS] = {"model", &ASSET_MODELS},
                                [SOUNDS] = {"noise", &ASSET_SOUNDS},
                                [MUSIC] = {"music"},
                                [INDEX_MAPS] = {"_indexmap"},
                                [OLD_INDEX_MAPS] = {"alphamap"}},
                      .files = files,
                      .taken = {arena}};
}

/* The first file to claim a path keeps it, as the first content folder does in a local build. */
static bool add_as(Gatherer *gatherer, const char *path, const char *local)
{
    uint64_t key = text_hash_any_case(path);
    if (index_table_get(&gatherer->taken, key, &(uint32_t){0}))
        return false;
    index_table_add(&gatherer->taken, key, 0);
    LIST_PUSH(gatherer->arena, gatherer->files, (Located){path, local});
    return true;
}

/* Returns whether the file was found, and is new. */
static bool add(Gatherer *gatherer, Located file)
{
    if (!file.local)
        return false;
    const char *below = path_below(gatherer->paths.folders.items[0], file.local);
    if (!below || !text_equal(below, file.path))
        return add_as(gatherer, path_join(gatherer->arena, PROJECT_SENT_CONTENT, file.path),
                      file.local);
    return !gatherer->is_project && add_as(gatherer, file.path, file.local);
}

static Located find_material(Gatherer *gatherer, const char *name, const char *extension)
{
    return search_file(gatherer->search,
                       arena_printf(gatherer->arena, "materials/%s%s", name, extension));
}

/* `loose` is what the search found for the name. Without that, it sends the .pak that has it. */
static bool add_loose_or_packed(Gatherer *gatherer, Located loose, const char *name)
{
    const PakEntry *packed = loose.local ? NULL : paks_find_by_name(gatherer->paks, name);
    add(gatherer, packed ? packed->archive : loose);
    return packed || loose.local;
}

/* Returns whether any was found. */
static bool add_wads(Gatherer *gatherer, TextList lists)
{
    bool has_one = false;
    for (size_t i = 0; i < lists.count; i++) {
        TextList wads = search_split_wads(gatherer->arena, lists.items[i]);
        for (size_t j = 0; j < wads.count; j++)
            has_one |= add_loose_or_packed(gatherer, search_wad(gatherer->search, wads.items[j]),
                                           text_file_name(wads.items[j]));
    }
    return has_one;
}

static void add_by_name(Gatherer *gatherer, const char *name)
{
    add_loose_or_packed(gatherer, search_by_name(gatherer->search, name), name);
}

/* No key names these. Any source needs the palette once it is built for Quake. */
static void add_unnamed_files(Gatherer *gatherer, bool with_own_wads)
{
    add_by_name(gatherer, "palette.lmp");
    add_by_name(gatherer, "lights.rad");
    for (size_t i = 0; i < gatherer->maps.count; i++) {
        const char *map = text_file_name(gatherer->maps.items[i].path);
        add_by_name(gatherer, text_with_extension(gatherer->arena, map, ".rad"));
        if (with_own_wads)
            add_by_name(gatherer, text_with_extension(gatherer->arena, map, ".wad"));
    }
}

static void add_all_materials(Gatherer *gatherer)
{
    static const AssetKind KIND = {.extensions = {".kmat", ".kmat_c", ".ktex"}};
    if (gatherer->has_all_materials)
        return;
    gatherer->has_all_materials = true;
    for (size_t i = 0; i < gatherer->paths.folders.count; i++) {
        LocatedList files = search_list_deep(gatherer->search, i, "materials");
        for (size_t j = 0; j < files.count; j++)
            if (asset_has_extension(&KIND, files.items[j].path))
                add(gatherer, files.items[j]);
    }
}

static void add_textures_of(Gatherer *gatherer, const char *material)
{
    KeySearch textures[] = {{.key = "$basetexture"}, {.key = "$selfillummask"}};
    key_scan(gatherer->arena, material, textures, COUNT_OF(textures));
    for (size_t i = 0; i < COUNT_OF(textures); i++)
        for (size_t j = 0; j < textures[i].values.count; j++)
            add(gatherer, find_material(gatherer, textures[i].values.items[j], ".ktex"));
}

/* False if the material has only a compiled form, whose textures' names cannot be scanned for. */
static bool add_material(Gatherer *gatherer, const char *name)
{
    Located source = find_material(gatherer, name, ".kmat");
    add(gatherer, find_material(gatherer, name, ".ktex"));
    if (add(gatherer, source))
        add_textures_of(gatherer, source.local);
    return source.local || !add(gatherer, find_material(gatherer, name, ".kmat_c"));
}

/* Quake 3 takes an image with any of the extensions, whichever one its name has. */
static void add_image(Gatherer *gatherer, const char *name)
{
    Arena *arena = gatherer->arena;
    name = asset_has_extension(&IMAGES, name) ? text_with_extension(arena, name, "") : name;
    LIST_PUSH(arena, &gatherer->sought, name);
    for (const char *const *extension = IMAGES.extensions; *extension; extension++)
        add(gatherer, search_file(gatherer->search, arena_printf(arena, "%s%s", name, *extension)));
}

/* Which of these a texture's name stands for depends on the dialect, which only the compiler knows:
 * a material, a picture in place of a WAD, or one of Quake 3's images. */
static void add_textures(Gatherer *gatherer, TextList names)
{
    bool all_known = true;
    for (size_t i = 0; i < names.count; i++) {
        all_known &= add_material(gatherer, names.items[i]);
        for (const char *const *extension = IMAGES.extensions; *extension; extension++)
            add(gatherer, search_picture(gatherer->search, names.items[i], *extension));
        add_image(gatherer, path_join(gatherer->arena, "textures", names.items[i]));
    }
    if (!all_known)
        add_all_materials(gatherer);
}

/* In a recipe, any string may be a material's key or its picture. */
static void add_textures_of_recipe(Gatherer *gatherer, const char *recipe)
{
    Arena *arena = gatherer->arena;
    FILE *file = fopen(recipe, "rb");
    if (!file)
        return;
    TextList names = {0};
    IndexTable seen = {arena};
    for (char word[256] = ""; fscanf(file, "%255[^\"]", word) != EOF; getc(file)) {
        uint64_t key = text_hash_any_case(word);
        if (strpbrk(word, "\n,(){}[]") || index_table_get(&seen, key, &(uint32_t){0}))
            continue;
        index_table_add(&seen, key, 0);
        LIST_PUSH(arena, &names, recipe_material_name(arena, word));
        LIST_PUSH(arena, &names, asset_short_name(arena, recipe_material_name(arena, word)));
    }
    fclose(file);
    add_textures(gatherer, names);
}

/* Only with the kind's extensions, so that a stranger's map cannot have a private file sent. */
static void add_assets(Gatherer *gatherer, const KeySearch *named)
{
    for (size_t i = 0; i < named->values.count; i++) {
        const char *name = named->values.items[i];
        TextList places = named->kind == &ASSET_SOUNDS
                              ? asset_places_of_any_type(gatherer->arena, name)
                              : asset_places(gatherer->arena, named->kind, name);
        for (size_t j = 0; j < places.count; j++) {
            const char *path = places.items[j];
            LIST_PUSH(gatherer->arena, &gatherer->sought, path);
            if (asset_has_extension(named->kind, path)
                && add(gatherer, search_file(gatherer->search, path))
                && text_ends_any_case(path,
                                      ".mdl")) /* whose textures may have a file of their own */
                add(gatherer, search_file(gatherer->search,
                                          text_with_extension(gatherer->arena, path, "t.mdl")));
        }
    }
}

static void add_files_of_script(Gatherer *gatherer, const char *script)
{
    KeySearch images[] = {{"map", &IMAGES},    {"clampmap"},        {"diffusemap"},
                          {"normalmap"},       {"specularmap"},     {"glowmap"},
                          {"qer_editorimage"}, {"q3map_lightimage"}};
    key_scan(gatherer->arena, script, images, COUNT_OF(images));
    for (size_t i = 0; i < COUNT_OF(images); i++)
        for (size_t j = 0; j < images[i].values.count; j++)
            add_image(gatherer, images[i].values.items[j]);
    KeySearch models = {"q3map_surfacemodel", &ASSET_MODELS};
    key_scan(gatherer->arena, script, &models, 1);
    add_assets(gatherer, &models);
}

/* Quake 3 keeps a mapper's loose shaders and images in these, and a content folder is known for
 * one of its own by a script. */
static void add_shaders(Gatherer *gatherer, size_t folder)
{
    static const char *const PLACES[] = {"scripts",    "textures", "env",
                                         "levelshots", "models",   "dds"};
    LocatedList scripts = search_list(gatherer->search, folder, PLACES[0]);
    bool has_script = false;
    for (size_t i = 0; i < scripts.count; i++) {
        bool is_shader = text_ends_any_case(scripts.items[i].path, ".shader");
        has_script |= is_shader || text_ends_any_case(scripts.items[i].path, "/shaderlist.txt");
        if (is_shader)
            add_files_of_script(gatherer, scripts.items[i].local);
    }
    for (size_t i = 0; i < COUNT_OF(PLACES) && has_script; i++) {
        LocatedList files = search_list_deep(gatherer->search, folder, PLACES[i]);
        for (size_t j = 0; j < files.count; j++)
            if (asset_has_extension(&SCRIPTS, files.items[j].path)
                || asset_has_extension(&IMAGES, files.items[j].path))
                add(gatherer, files.items[j]);
    }
}

static void add_companions(Gatherer *gatherer, const char *pattern, const char *level)
{
    const char *top = arena_text(gatherer->arena, pattern, strcspn(pattern, "/"));
    for (size_t i = 0; strstr(pattern, "NAME") && i < gatherer->paths.folders.count; i++) {
        bool is_deep = strchr(pattern, '/') != strrchr(pattern, '/');
        LocatedList files = (is_deep ? search_list_deep : search_list)(gatherer->search, i, top);
        for (size_t k = 0; k < files.count; k++)
            if (game_file_fits(gatherer->arena, pattern, level, files.items[k].path))
                add(gatherer, files.items[k]);
    }
}

/* What a .pk3 takes by the level's name. */
static void add_menu_files(Gatherer *gatherer, const char *map)
{
    const char *name = text_with_extension(gatherer->arena, text_file_name(map), "");
    add_image(gatherer, path_join(gatherer->arena, "levelshots", name));
    add(gatherer,
        search_file(gatherer->search, arena_printf(gatherer->arena, "scripts/%s.arena", name)));
    /* Which game it is for may be said in a kiln.json, which only the compiler reads. */
    for (GameName game = GAME_NONE; game < GAME_COUNT; game++)
        for (const char *const *pattern = game_rules(game)->files; *pattern; pattern++)
            add_companions(gatherer, *pattern, name);
}

static void add_index_maps(Gatherer *gatherer, TextList paths)
{
    for (size_t i = 0; i < paths.count; i++) {
        LIST_PUSH(gatherer->arena, &gatherer->sought, paths.items[i]);
        if (asset_has_extension(&INDEX_MAP, paths.items[i]))
            add(gatherer, search_file(gatherer->search, paths.items[i]));
    }
}

/* Half-Life's `-lights` names one among the other compilers' flags. */
static void add_rad_files(Gatherer *gatherer, const char *flags)
{
    static const char GAPS[] = " \t\r\n\"'/\\";
    for (const char *at = flags; at && *(at += strspn(at, GAPS)); at += strcspn(at, GAPS)) {
        const char *word = arena_text(gatherer->arena, at, strcspn(at, GAPS));
        if (text_ends_any_case(word, ".rad"))
            add_by_name(gatherer, word);
    }
}

/* What counts by lying directly in a content folder. A signed vault is a build's output. */
static bool is_ambient(Arena *arena, Located file)
{
    if (text_ends_any_case(file.path, ".vault"))
        return !path_is_file(arena_printf(arena, "%s.minisig", file.local));
    return text_ends_any_case(file.path, ".fgd")
           || text_equal_any_case(file.path, "base-assets.txt");
}

static void add_ambient(Gatherer *gatherer, size_t folder)
{
    LocatedList files = search_list(gatherer->search, folder, "");
    for (size_t i = 0; i < files.count; i++)
        if (is_ambient(gatherer->arena, files.items[i]))
            add(gatherer, files.items[i]);
}

static void add_what_maps_name(Gatherer *gatherer, const char *tool_flags)
{
    for (size_t i = 0; i < gatherer->maps.count; i++) {
        Located map = gatherer->maps.items[i];
        if (recipe_name_fits(map.path))
            add_textures_of_recipe(gatherer, map.local);
        else
            key_scan(gatherer->arena, map.local, gatherer->named, KEY_COUNT);
        add_menu_files(gatherer, map.path);
    }
    gatherer->paks = paks_list(gatherer->arena, gatherer->search, gatherer->paths.folders.count);
    bool has_wads = add_wads(gatherer, gatherer->named[WADS].values);
    add_wads(gatherer, gatherer->named[OVERRIDING_WADS].values);
    /* Of several maps or lists, it cannot tell which one has found a WAD. */
    add_unnamed_files(gatherer, !has_wads || gatherer->maps.count > 1
                                    || gatherer->named[OVERRIDING_WADS].values.count);
    add_textures(gatherer, gatherer->named[MATERIALS].values);
    add_textures(gatherer, gatherer->named[TEXTURES].values);
    add_assets(gatherer, &gatherer->named[MODELS]);
    add_assets(gatherer, &gatherer->named[SOUNDS]);
    TextList music = gatherer->named[MUSIC].values;
    for (size_t i = 0; i < music.count; i++)
        add_assets(gatherer, &(KeySearch){.kind = &ASSET_SOUNDS,
                                          .values = asset_tracks(gatherer->arena, music.items[i])});
    for (size_t i = 0; i < gatherer->paths.folders.count; i++) {
        add_shaders(gatherer, i);
        add_ambient(gatherer, i);
    }
    add_index_maps(gatherer, gatherer->named[INDEX_MAPS].values);
    add_index_maps(gatherer, gatherer->named[OLD_INDEX_MAPS].values);
    add_rad_files(gatherer, tool_flags);
    LocatedList packages =
        packages_needed(gatherer->arena, gatherer->search, gatherer->paths.folders.count,
                        gatherer->named[TEXTURES].values, gatherer->sought);
    for (size_t i = 0; i < packages.count; i++)
        add(gatherer, packages.items[i]);
}

/* No path in an upload may climb. So where a prefab lies above the home, the maps keep as many of
 * the home's own folders before their paths as that takes. */
static const char *prefix_of_maps(Arena *arena, const char *home, LocatedList maps)
{
    const char *prefix = "";
    for (size_t i = 0; i < maps.count; i++) {
        while (!path_tidy(arena, path_join(arena, prefix, maps.items[i].path))) {
            prefix = path_join(arena, *text_file_name(home) ? text_file_name(home) : "_", prefix);
            home = path_folder(arena, home);
        }
    }
    return prefix;
}

/* A file that counts by where it lies in relation to the map, so it takes the map's prefix. */
static bool add_setting(Gatherer *gatherer, const char *prefix, const char *path, Error *err)
{
    const char *local = path_join(gatherer->arena, gatherer->paths.folders.items[0], path);
    if (path_is_link(local) && !search_check_reach(gatherer->search, local, err))
        return false;
    FILE *file = path_is_file(local) ? fopen(local, "rb") : NULL;
    for (char word[256]; file && fscanf(file, "%255s", word) == 1;)
        add_rad_files(gatherer, word);
    if (file)
        fclose(file);
    if (path_is_file(local))
        add_as(gatherer, path_join(gatherer->arena, prefix, path), local);
    return true;
}

static bool add_settings(Gatherer *gatherer, const char *prefix, Error *err)
{
    Arena *arena = gatherer->arena;
    const char *map = gatherer->paths.lone_map;
    for (const char *at = map; *at;) {
        at = path_folder(arena, at);
        if (!add_setting(gatherer, prefix, path_join(arena, at, "kiln.json"), err))
            return false;
    }
    static const char *const FLAG_FILES[] = {".args", ".map.options"};
    for (size_t i = 0; i < COUNT_OF(FLAG_FILES); i++) {
        const char *path = path_as_spelt(arena, gatherer->paths.folders.items[0],
                                         text_with_extension(arena, map, FLAG_FILES[i]));
        if (!add_setting(gatherer, prefix, path, err))
            return false;
    }
    return true;
}

bool gather_map(Arena *arena, const char *map, const char *text, TextList content,
                const char *tool_flags, LocatedList *out, RefusalList *refusals, Error *err)
{
    Neighbourhood around;
    if (!project_neighbourhood(arena, map, content, &around, err)
        || (text != map && !project_neighbourhood(arena, text, content, &(Neighbourhood){0}, err)))
        return false;
    Gatherer gatherer = gatherer_of(arena, project_search_paths(arena, &around), out);
    LocatedList *maps = &gatherer.maps;
    LIST_PUSH(arena, maps, (Located){around.path, text});
    prefabs_follow(arena, gatherer.search, maps);
    const char *prefix = prefix_of_maps(arena, around.home, *maps);
    for (size_t i = 0; i < maps->count; i++)
        add_as(&gatherer, path_tidy(arena, path_join(arena, prefix, maps->items[i].path)),
               maps->items[i].local);
    if (!add_settings(&gatherer, prefix, err))
        return false;
    add_what_maps_name(&gatherer, tool_flags);
    *refusals = search_refusals(gatherer.search);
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
    else if (text_ends_any_case(file.path, ".kmat_c"))
        add_all_materials(gatherer);
}

bool gather_project(Arena *arena, const char *folder, TextList content, const char *tool_flags,
                    LocatedList *out, RefusalList *refusals, Error *err)
{
    SearchPaths paths = {0};
    TextList others;
    if (!project_resolve_content(arena, content, &others, err))
        return false;
    LIST_PUSH(arena, &paths.folders, folder);
    for (size_t i = 0; i < others.count; i++)
        LIST_PUSH(arena, &paths.folders, others.items[i]);
    Gatherer gatherer = gatherer_of(arena, paths, out);
    gatherer.is_project = true;
    TextList files = project_files(arena, gatherer.search);
    if (!search_refused_none(gatherer.search, err))
        return false;
    for (size_t i = 0; i < files.count; i++)
        LIST_PUSH(arena, out, (Located){files.items[i], path_join(arena, folder, files.items[i])});
    if (!content.count)
        return true;
    for (size_t i = 0; i < files.count; i++)
        note_project_file(&gatherer, out->items[i]);
    prefabs_follow(arena, gatherer.search, &gatherer.maps);
    for (size_t i = 0; i < gatherer.maps.count; i++)
        add(&gatherer, gatherer.maps.items[i]);
    add_what_maps_name(&gatherer, tool_flags);
    *refusals = search_refusals(gatherer.search);
    return true;
}

const char *input_with_extension(Arena *arena, const char *input)
{
    static const char *const ENDINGS[] = {".map", ".kmap", ".vmf"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS) && !path_resolve(arena, input); i++) {
        const char *path = arena_printf(arena, "%s%s", input, ENDINGS[i]);
        if (path_is_file(path))
            return path;
    }
    return input;
}
