/* Which textures and materials a project's files ask for. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/assets/alchemy/alchemy.h"
#include "compilers/formats/image/picture.h"
#include "compilers/formats/mapped.h"
#include "compilers/formats/text/keyvalues.h"
#include "compilers/input/content/builtin.h"

typedef struct {
    const char *key;   /* in texture.kcfg */
    const char *stems; /* each between spaces */
    const char *suffix, *settings, *material_key;
} SetMap;

static const SetMap SET_MAPS[] = {
    {"basecolor", " basecolor base_color albedo diffuse color base col d ", "", "", "$basetexture"},
    {"normal", " normal normalmap normal_map nrm bump n ", "_normal", "normal 1 ", "$bumpmap"},
    {"roughness", " roughness rough rgh r ", "_rough", "linear 1 opaque 1 ", "$roughness"},
    {"emissive", " emissive emission selfillum self_illum glow light e ", "_emissive", "opaque 1 ",
     "$selfillummask"},
    {"ao", " ao occlusion ambientocclusion ambient_occlusion ambient ", "_ao", "linear 1 opaque 1 ",
     "$ao"},
    {"metalness", " metalness metallic metal mtl m ", "_metal", "linear 1 opaque 1 ",
     "$metalnessmap"},
};

typedef struct {
    AssetScan *scan;
    Arena *arena;
    json_t *stems; /* the set of all files, in lower case, and pictures without their extensions */
} Finder;

static const char *stem_key(Arena *arena, const char *path)
{
    return text_lower(arena, asset_is_source(path, "", ALCHEMY_PICTURES)
                                 ? text_with_extension(arena, path, "")
                                 : path);
}

static bool has(const Finder *finder, const char *folder, const char *name, const char *ending)
{
    return json_object_get(
        finder->stems,
        text_lower(finder->arena, arena_printf(finder->arena, "%s%s%s", folder, name, ending)));
}

static void add_texture(Finder *finder, const char *source, const char *name, const char *settings)
{
    AssetOrder order =
        asset_order(finder->scan, ASSET_TEXTURE, source,
                    arena_printf(finder->arena, "materials/%s.ktex", name), settings);
    MappedFiles mapped = {finder->arena};
    Bytes file;
    Image size;
    Error told_later;
    if (mapped_open(&mapped, path_join(finder->arena, finder->scan->root, source), &file,
                    &told_later)
        && picture_size(file, &size, &told_later))
        order.weight = (uint64_t)size.width * size.height * sizeof(Texel);
    mapped_close(&mapped);
    LIST_PUSH(finder->arena, &finder->scan->orders, order);
}

static AssetOrder material_order(Arena *arena, const char *origin, const char *name,
                                 const char *shader, const PairList *keys)
{
    Buffer text = {.arena = arena};
    keyvalues_open_block(&text, 0, shader);
    keyvalues_write_pairs(&text, 1, keys);
    keyvalues_close_block(&text, 0);
    return (AssetOrder){ASSET_MATERIAL, arena_printf(arena, "materials/%s.kmat_c", name),
                        .origin = origin, .settings = buffer_string(&text)};
}

static void add_material_if_lacking(Finder *finder, const char *origin, const char *name,
                                    const char *shader, const PairList *keys)
{
    if (has(finder, "materials/", name, ".kmat"))
        return;
    /* Two pictures of one name are refused once, as textures. */
    json_object_set_new_nocheck(
        finder->stems,
        text_lower(finder->arena, arena_printf(finder->arena, "materials/%s.kmat", name)),
        json_true());
    LIST_PUSH(finder->arena, &finder->scan->orders,
              material_order(finder->arena, origin, name, shader, keys));
}

static void add_loose_picture(Finder *finder, const char *path)
{
    Arena *arena = finder->arena;
    const char *name = text_with_extension(arena, path + strlen("art/"), "");
    bool is_normal = text_ends_any_case(name, "_normal") || text_ends_any_case(name, "_n");
    add_texture(finder, path, name, is_normal ? "normal 1" : "");
    if (is_normal)
        return;
    PairList keys = {0};
    pairs_set(arena, &keys, "$basetexture", name);
    const char *bump = has(finder, "art/", name, "_normal") ? "_normal"
                       : has(finder, "art/", name, "_n")    ? "_n"
                                                            : NULL;
    if (bump)
        pairs_set(arena, &keys, "$bumpmap", arena_printf(arena, "%s%s", name, bump));
    add_material_if_lacking(finder, path, name, "lit", &keys);
}

static const char *file_named(TextList files, const char *name)
{
    for (size_t i = 0; i < files.count; i++)
        if (text_equal_any_case(text_file_name(files.items[i]), name))
            return files.items[i];
    return NULL;
}

static PairList read_set_config(Finder *finder, const char *path)
{
    Bytes file;
    SourceText text;
    Block root = {0};
    Error cause;
    if (path
        && !(file_read(finder->arena, path_join(finder->arena, finder->scan->root, path), &file,
                       &cause)
             && source_text_open(path, file, &text, &cause)
             && keyvalues_parse(finder->arena, &text, &root, &cause))) {
        asset_refuse_for(finder->arena, &finder->scan->problems, path, &cause);
        return (PairList){0};
    }
    return block_child(&root, "texture") ? block_child(&root, "texture")->pairs : root.pairs;
}

static const char *picture_of_map(Finder *finder, TextList files, const PairList *config,
                                  const SetMap *map)
{
    Arena *arena = finder->arena;
    const char *named = pairs_get(config, map->key);
    if (named && !file_named(files, named))
        asset_refuse(arena, &finder->scan->problems, "bad_asset", file_named(files, "texture.kcfg"),
                     "its %s is \"%.100s\", and its folder holds no such file", map->key, named);
    if (named)
        return file_named(files, named);
    for (size_t i = 0; i < files.count; i++) {
        const char *stem = text_with_extension(arena, text_file_name(files.items[i]), "");
        if (asset_is_source(files.items[i], "", ALCHEMY_PICTURES) && !strchr(stem, ' ')
            && strcasestr(map->stems, arena_printf(arena, " %s ", stem)))
            return files.items[i];
    }
    return NULL;
}

static const char *name_of_set(Arena *arena, const char *folder, const PairList *config)
{
    char *name = arena_printf(arena, "%s", folder + strlen("textures/"));
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    return pairs_get(config, "name") ? pairs_get(config, "name") : name;
}

static bool check_set_config(Finder *finder, const char *path, const PairList *config)
{
    static const char *const SWITCHES[] = {"clamp", "point", "translucent"};
    AssetProblems *problems = &finder->scan->problems;
    size_t before = problems->count;
    for (size_t i = 0; i < COUNT_OF(SWITCHES); i++)
        if (pairs_get(config, SWITCHES[i])
            && pairs_switch(config, SWITCHES[i], false) != pairs_switch(config, SWITCHES[i], true))
            asset_refuse(finder->arena, problems, "bad_asset", path,
                         "%s must be 1 or 0, not \"%.40s\"", SWITCHES[i],
                         pairs_get(config, SWITCHES[i]));
    const char *name = pairs_get(config, "name"),
               *tidy = name ? path_tidy(finder->arena, name) : NULL;
    if (name && !(tidy && *name && *name != '/' && text_equal(tidy, name) && !strchr(name, ':')))
        asset_refuse(
            finder->arena, problems, "bad_asset", path,
            "its name, \"%.100s\", must be a plain path that does not lead outside materials/",
            name);
    return problems->count == before;
}

static void warn_of_baseless(Finder *finder, TextList files)
{
    for (size_t i = 0; i < files.count; i++) {
        if (!asset_is_source(files.items[i], "", ALCHEMY_PICTURES))
            continue;
        asset_warn(finder->arena, &finder->scan->problems, "odd_asset", files.items[i],
                   "it is left out, since its folder has no base colour, such as albedo.png; a "
                   "lone picture belongs in art/");
        return;
    }
}

static void add_set(Finder *finder, const char *folder, TextList files)
{
    Arena *arena = finder->arena;
    PairList config = read_set_config(finder, file_named(files, "texture.kcfg")), keys = {0};
    if (!check_set_config(finder, file_named(files, "texture.kcfg"), &config))
        return;
    const char *name = name_of_set(arena, folder, &config),
               *base = picture_of_map(finder, files, &config, SET_MAPS);
    if (!base) {
        warn_of_baseless(finder, files);
        return;
    }
    for (const SetMap *map = SET_MAPS; map < SET_MAPS + COUNT_OF(SET_MAPS); map++) {
        const char *picture = map == SET_MAPS ? base : picture_of_map(finder, files, &config, map);
        const char *texture = arena_printf(arena, "%s%s", name, map->suffix);
        if (!picture)
            continue;
        add_texture(finder, picture, texture,
                    arena_printf(arena, "%sclamp %d point %d", map->settings,
                                 pairs_switch(&config, "clamp", false),
                                 pairs_switch(&config, "point", false)));
        pairs_set(arena, &keys, map->material_key, texture);
    }
    const char *surface = pairs_get(&config, "surfaceprop"), *shader = pairs_get(&config, "shader");
    pairs_set(arena, &keys, "$surfaceprop", surface ? surface : "default");
    if (pairs_switch(&config, "translucent", false))
        pairs_set(arena, &keys, "$translucent", "1");
    add_material_if_lacking(finder, base, name,
                            shader && !strpbrk(shader, "{}\" \n[/") && *shader ? shader : "lit",
                            &keys);
}

/* A folder's files need not be neighbours in a sorted list, since its own folders come between. */
static void add_sets(Finder *finder)
{
    json_t *folders = json_object(), *members;
    TextList files = finder->scan->files;
    for (size_t i = 0; i < files.count; i++) {
        const char *folder = path_folder(finder->arena, files.items[i]);
        if (!text_starts_any_case(folder, "textures/"))
            continue;
        if (!json_object_get(folders, folder))
            json_object_set_new_nocheck(folders, folder, json_array());
        json_array_append_new(json_object_get(folders, folder), json_integer((json_int_t)i));
    }
    const char *folder;
    json_object_foreach(folders, folder, members)
    {
        TextList own = {0};
        for (size_t i = 0; i < json_array_size(members); i++)
            LIST_PUSH(finder->arena, &own,
                      files.items[json_integer_value(json_array_get(members, i))]);
        add_set(finder, folder, own);
    }
    json_decref(folders);
}

void alchemy_find_orders(AssetScan *scan)
{
    Finder finder = {scan, scan->arena, json_object()};
    for (size_t i = 0; i < scan->files.count; i++)
        json_object_set_new_nocheck(finder.stems, stem_key(finder.arena, scan->files.items[i]),
                                    json_true());
    for (size_t i = 0; i < scan->files.count; i++) {
        const char *path = scan->files.items[i];
        if (asset_is_source(path, "art/", ALCHEMY_PICTURES))
            add_loose_picture(&finder, path);
        else if (asset_is_source(path, "materials/", (const char *const[]){".kmat", NULL}))
            LIST_PUSH(finder.arena, &scan->orders,
                      asset_order(scan, ASSET_MATERIAL, path,
                                  text_with_extension(finder.arena, path, ".kmat_c"), ""));
    }
    add_sets(&finder);
    json_decref(finder.stems);
}

void alchemy_add_developer_orders(AssetScan *scan)
{
    Arena *arena = scan->arena;
    const Builtin *builtin;
    for (size_t i = 0; (builtin = builtin_at(i)); i++) {
        PairList keys = {0};
        pairs_set(arena, &keys, "$basetexture", builtin->name);
        LIST_PUSH(arena, &scan->orders,
                  material_order(arena, NULL, builtin->name, builtin_shader(builtin), &keys));
        LIST_PUSH(arena, &scan->orders,
                  (AssetOrder){ASSET_TEXTURE,
                               arena_printf(arena, "materials/%s.ktex", builtin->name),
                               .settings = arena_printf(arena, "builtin \"%s\"", builtin->name)});
    }
}
