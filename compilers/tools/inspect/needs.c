#include "compilers/tools/inspect/needs.h"

#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/formats/quake/wad.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/input/content/builtin.h"
#include "compilers/input/content/shaders.h"
#include "contract/assets.h"

#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    Arena *arena;
    Content *content;
    NeedList needs;
    IndexTable listed;
} Finder;

static uint64_t name_key(Arena *arena, const char *name)
{
    return bytes_hash(bytes_of_text(text_lower(arena, name)));
}

/* False if it was listed already. */
static bool add(Finder *finder, const char *kind, const char *name, const char *path)
{
    uint64_t key = index_key(name_key(finder->arena, kind), name_key(finder->arena, name));
    uint32_t earlier;
    if (index_table_get(&finder->listed, key, &earlier))
        return false;
    index_table_add(&finder->listed, key, 0);
    LIST_PUSH(finder->arena, &finder->needs,
              (Need){kind, name, path, path ? content_place(finder->content, path) : NULL});
    return true;
}

static const char *first_held(const Finder *finder, const char *const *paths)
{
    while (*paths && !content_has(finder->content, *paths))
        paths++;
    return *paths;
}

static void add_image(Finder *finder, const char *kind, const char *name)
{
    add(finder, kind, name, shaders_image_path(finder->arena, finder->content, name));
}

static void add_asset(Finder *finder, const AssetKind *kind, const char *name)
{
    TextList paths = asset_places(finder->arena, kind, name);
    LIST_PUSH(finder->arena, &paths, NULL);
    add(finder, kind == &ASSET_MODELS ? "model" : "sound", name, first_held(finder, paths.items));
}

static void add_sound_of_any_type(Finder *finder, const char *name)
{
    TextList paths = asset_places_of_any_type(finder->arena, name);
    LIST_PUSH(finder->arena, &paths, NULL);
    add(finder, "sound", name, first_held(finder, paths.items));
}

static void add_music(Finder *finder, const char *value)
{
    TextList tracks = asset_tracks(finder->arena, value);
    for (size_t i = 0; i < tracks.count; i++)
        add_sound_of_any_type(finder, tracks.items[i]);
}

static void add_entities(Finder *finder, const EntityList *entities, bool tries_each_type)
{
    for (size_t i = 0; i < entities->count; i++) {
        const PairList *pairs = &entities->items[i].pairs;
        for (size_t k = 0; k < pairs->count; k++) {
            const char *key = pairs->items[k].key, *value = pairs->items[k].value;
            if (!*value || *value == '*') /* a brush model, or a sound of the player's own */
                continue;
            if (!i && text_equal(key, "music"))
                add_music(finder, value);
            else if (text_equal(key, "model") || asset_has_extension(&ASSET_MODELS, value))
                add_asset(finder, &ASSET_MODELS, value);
            else if (tries_each_type
                     && (text_equal(key, "noise") || asset_has_extension(&ASSET_SOUNDS, value)))
                add_sound_of_any_type(finder, value);
            else if (asset_has_extension(&ASSET_SOUNDS, value))
                add_asset(finder, &ASSET_SOUNDS, value);
        }
    }
}

static const bool *drawn_materials(Arena *arena, const Level *level)
{
    bool *drawn = NEW(arena, bool, level->materials.count);
    for (size_t i = 0; i < level->faces.count; i++) {
        const Mapping *mapping = &level->mappings.items[level->faces.items[i].mapping];
        drawn[mapping->material] |= !(mapping->flags & SURFACE_NODRAW);
    }
    return drawn;
}

static void add_materials(Finder *finder, const Level *level)
{
    const bool *drawn = drawn_materials(finder->arena, level);
    for (size_t i = 0; i < level->materials.count; i++) {
        const char *name = level->materials.items[i].name;
        if (drawn[i] && !builtin_named(name) && !text_starts_any_case(name, "tools/"))
            add(finder, "material", name,
                first_held(finder, PATHS(arena_printf(finder->arena, "materials/%s.kmat_c", name),
                                         arena_printf(finder->arena, "materials/%s.kmat", name))));
    }
}

/* A name that no script defines is that of an image. */
static void add_shader(Finder *finder, Shaders *shaders, const char *name)
{
    Shader shader;
    const char *script = shaders_script(shaders, name);
    if (!script && !text_equal(name, "noshader"))
        add_image(finder, "texture", name);
    if (!script || !add(finder, "shader", name, script) || !shaders_find(shaders, name, &shader))
        return;
    for (size_t i = 0; i < shader.images.count; i++)
        add_image(finder, "image", shader.images.items[i]);
}

static void add_shaders(Finder *finder, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    const Drawings *drawings = &level->drawings;
    const bool *drawn = drawn_materials(finder->arena, level);
    Shaders *shaders = shaders_open(finder->arena, finder->content, NULL);
    for (size_t i = 0; i < level->materials.count; i++)
        if (drawn[i])
            add_shader(finder, shaders, level->materials.items[i].name);
    for (size_t i = 0; i < drawings->fogs.count; i++)
        add_shader(finder, shaders, drawings->fogs.items[i].shader);
    for (size_t i = 0; i < level->faces.count; i++) {
        int32_t page = drawings->of_face[i].pages[0];
        if (page >= (int64_t)drawings->page_count)
            add_image(
                finder, "image",
                arena_printf(finder->arena, "maps/%s/" IBSP_OUTSIDE_PAGE, compiled->name, page));
    }
}

/* Lists the WADs, and returns for each texture's name the index of the first that has it. */
static IndexTable add_wads(Finder *finder, const char *list)
{
    IndexTable holders = {.arena = finder->arena};
    TextList paths = search_split_wads(finder->arena, list);
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = text_file_name(paths.items[i]);
        Bytes file;
        Wad wad;
        Error unused;
        bool opened = content_read(finder->content, name, &file)
                      && wad_open(finder->arena, file, &wad, &unused);
        if (!add(finder, "wad", name, opened ? name : NULL) || !opened)
            continue;
        for (size_t k = 0; k < wad.textures.count; k++) {
            uint64_t key = name_key(finder->arena, wad.textures.items[k].name);
            uint32_t earlier;
            if (!index_table_get(&holders, key, &earlier))
                index_table_add(&holders, key, (uint32_t)finder->needs.count - 1);
        }
    }
    return holders;
}

/* Only a level that lacks some texture's pixels needs its WADs. */
static void add_outside_textures(Finder *finder, const Compiled *compiled)
{
    IndexTable holders = {0};
    for (size_t i = 0; i < compiled->level.materials.count; i++) {
        const Material *material = &compiled->level.materials.items[i];
        if (!*material->name || material->miptex.size > QUAKE_MIPTEX_HEADER_BYTES)
            continue;
        if (!holders.arena)
            holders = add_wads(finder, compiled_world_key(compiled, "wad"));
        uint32_t wad;
        bool held = index_table_get(&holders, name_key(finder->arena, material->name), &wad);
        add(finder, "texture", material->name, held ? finder->needs.items[wad].path : NULL);
    }
}

static void add_sky_box(Finder *finder, const Compiled *compiled)
{
    static const char *const SIDES[] = {"rt", "lf", "ft", "bk", "up", "dn"};
    const char *sky = compiled_sky(compiled);
    for (size_t i = 0; sky && i < COUNT_OF(SIDES); i++)
        add_image(finder, "image", arena_printf(finder->arena, "gfx/env/%s%s", sky, SIDES[i]));
}

NeedList needs_of_entities(Arena *arena, Content *content, const EntityList *entities,
                           bool tries_each_type)
{
    Finder finder = {arena, content, .listed.arena = arena};
    add_entities(&finder, entities, tries_each_type);
    return finder.needs;
}

NeedList needs_of_level(Arena *arena, Content *content, const Compiled *compiled)
{
    Finder finder = {arena, content, .listed.arena = arena};
    if (compiled->file.format->has_surfaces) {
        add_shaders(&finder, compiled);
    } else if (compiled->file.format->embeds_textures) {
        add_outside_textures(&finder, compiled);
        add_sky_box(&finder, compiled);
    } else {
        add_materials(&finder, &compiled->level);
    }
    add_entities(&finder, &compiled->entities, compiled->file.format->has_surfaces);
    return finder.needs;
}
