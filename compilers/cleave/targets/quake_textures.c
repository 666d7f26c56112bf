#include "compilers/cleave/targets/quake_textures.h"

#include "base/text.h"
#include "compilers/formats/quake/miptex_write.h"

/* A sky is two layers side by side, and GLQuake takes no other size. */
enum { SKY_WIDTH = 256, SKY_HEIGHT = 128, MOST_MADE_SIDE = 1024, FRAMES = 10 };

/* Quake's light samples follow the texels. So a picture for a game with finer texels is shrunk, or
 * a wall would need sixteen times the samples and faces. */
static uint32_t texels_per_unit(Dialect dialect)
{
    return dialect == DIALECT_KEROSENE || dialect == DIALECT_SOURCE ? 4
           : dialect == DIALECT_QUAKE3                              ? 2
                                                                    : 1;
}

static bool is_in_wad(const Scene *scene, const char *name)
{
    Miptex unused;
    return wad_set_miptex(materials_wads(scene->source->library), name, &unused);
}

void quake_texture_size(const Scene *scene, uint32_t index, uint32_t size[2])
{
    const Texture *texture = &scene->source->textures.items[index];
    size[0] = texture->material.width;
    size[1] = texture->material.height;
    if (is_in_wad(scene, scene->source->map.textures.items[index]))
        return;
    for (int row = 0; row < 2; row++) {
        double steps =
            round((double)size[row] / texels_per_unit(scene->dialect) / MIPTEX_SIDE_STEP);
        size[row] = (uint32_t)clamp(steps * MIPTEX_SIDE_STEP, MIPTEX_SIDE_STEP, MOST_MADE_SIDE);
    }
    if (texture->rule.flags & SURFACE_SKY) {
        size[0] = SKY_WIDTH;
        size[1] = SKY_HEIGHT;
    }
}

static bool is_goldsrc(const Scene *scene)
{
    return scene->target->format->textures_have_palettes;
}

bool quake_textures_are_external(const Scene *scene)
{
    return is_goldsrc(scene) && scene->job->options->external_textures;
}

/* Players lack the compilers' own WAD. */
static bool is_left_to_players(const Scene *scene, uint32_t wad)
{
    const WadSet *wads = materials_wads(scene->source->library);
    const char *name = wads->names.items[wad];
    TextList embedded =
        search_split_wads(scene->arena, key_text(scene->flags, KEY_CSG_EMBEDDED_WADS));
    for (size_t i = 0; i < embedded.count; i++)
        if (strcasestr(name, text_file_name(embedded.items[i])))
            return false;
    return wads->wads.items[wad].textures_have_palettes && !names_fit("zhlt.wad sdhlt.wad", name);
}

const bool *quake_textures_needed_wads(const Scene *scene)
{
    const WadSet *wads = materials_wads(scene->source->library);
    bool keeps_all = key_is_on(scene->flags, KEY_CSG_KEEPS_WADS);
    bool *is_needed = NEW(scene->arena, bool, wads->names.count + 1);
    for (size_t i = 0; i < scene->source->textures.count; i++) {
        const Texture *texture = &scene->source->textures.items[i];
        uint32_t wad = (uint32_t)wads->names.count;
        if (!(texture->rule.flags & SURFACE_NODRAW)
            && (wad_set_holder(wads, scene->source->map.textures.items[i], &wad)
                || !texture->found))
            is_needed[wad] = true;
    }
    for (uint32_t wad = 0; wad < wads->names.count; wad++)
        is_needed[wad] = (is_needed[wad] || keeps_all) && is_left_to_players(scene, wad);
    is_needed[wads->names.count] |= keeps_all;
    return is_needed;
}

/* The engine reads only WAD3, and looks there for the stored name. One that we did not find may
 * yet be in a WAD that the player has. */
static bool stays_in_its_wad(const Scene *scene, const Texture *texture, const char *name,
                             const char *stored_name, const bool *needed_wads)
{
    uint32_t wad;
    if (!quake_textures_are_external(scene) || !text_equal_any_case(name, stored_name))
        return false;
    if (wad_set_holder(materials_wads(scene->source->library), name, &wad))
        return needed_wads[wad];
    return !texture->found && materials_wads(scene->source->library)->missing.count;
}

/* The engine knows sky, liquids and holes by the first letters of a name. */
static const char *engine_name(const Scene *scene, const Texture *texture, const char *name)
{
    const char *mark = "";
    name = text_file_name(name);
    if (texture->rule.flags & SURFACE_WARP) {
        name += name[0] == '*' || name[0] == '!';
        mark = is_goldsrc(scene) ? "!" : "*";
    } else if (texture->rule.flags & SURFACE_SKY) {
        /* In small letters: DarkPlaces counts its skies by those, and overruns a table on SKY4. */
        mark = "sky";
        name += text_starts_any_case(name, mark) ? strlen(mark) : 0;
    } else if (texture->material.masked) {
        mark = name[0] == '{' ? "" : "{";
    } else if (text_starts_any_case(name, "sky") || strchr("*!{", name[0])) {
        mark = texels_per_unit(scene->dialect) > 1 ? "_" : "";
    }
    return arena_printf(scene->arena, "%s%.*s", mark, MIPTEX_MOST_NAME_BYTES - (int)strlen(mark),
                        name);
}

static bool has_name(const IndexTable *names, const char *name)
{
    uint32_t unused;
    return index_table_get(names, text_hash_any_case(name), &unused);
}

/* Engines cache textures by name, and shortening can make two names one. */
static const char *take_name(IndexTable *names, const char *name)
{
    const char *unique = name;
    for (size_t attempt = names->count; has_name(names, unique); attempt++)
        unique = arena_printf(names->arena, "%.8s~%zu", name, attempt);
    index_table_add(names, text_hash_any_case(unique), 0);
    return unique;
}

/* A WAD's own indices where they mean the same in the level; else the picture, in its colours. */
static Miptex pixels_of(Scene *scene, Arena *arena, uint32_t index, const uint32_t size[2])
{
    const Texture *texture = &scene->source->textures.items[index];
    const char *name = scene->source->map.textures.items[index];
    WadSet *wads = materials_wads(scene->source->library);
    Miptex miptex;
    if (wad_set_miptex(wads, name, &miptex)) {
        if (!miptex.palette && is_goldsrc(scene))
            miptex.palette = wad_set_palette(wads);
        if (!miptex.palette == !is_goldsrc(scene))
            return miptex;
    }
    Image image;
    const uint8_t *palette = is_goldsrc(scene) || !texture->found ? NULL : wad_set_palette(wads);
    if (texture->found && (palette || is_goldsrc(scene))
        && materials_image(scene->source->library, arena, name, &image))
        return miptex_of_image(arena, image, size[0], size[1], palette, texture->material.masked);
    return miptex_placeholder(arena, size[0], size[1]);
}

/* The least multiple of a side that the first engines load. */
static uint32_t aligned_side(uint32_t side)
{
    uint32_t aligned = side;
    while (aligned % MIPTEX_SIDE_STEP)
        aligned += side;
    return aligned;
}

/* A texture repeats, so copies of it side by side look just as it does. But engines stretch a
 * liquid or a sky to a size of their own. */
static Miptex aligned(Scene *scene, Arena *arena, Miptex miptex, const Texture *texture,
                      const char *name)
{
    uint32_t width = aligned_side(miptex.width), height = aligned_side(miptex.height);
    if (width == miptex.width && height == miptex.height)
        return miptex;
    if (!miptex.indices || (texture->rule.flags & (SURFACE_SKY | SURFACE_WARP))
        || width > MOST_MADE_SIDE || height > MOST_MADE_SIDE) {
        findings_add(
            &scene->source->findings, TOPIC_ENGINE_LIMIT,
            (Where){place_nowhere(), .hint = "Resize it in its WAD."},
            "the texture \"%.100s\" is %u by %u, and older engines load only multiples of %d", name,
            miptex.width, miptex.height, MIPTEX_SIDE_STEP);
        return miptex;
    }
    uint8_t *indices = arena_take(arena, width, height);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            indices[y * width + x] =
                miptex.indices[y % miptex.height * miptex.width + x % miptex.width];
    return (Miptex){width, height, indices, miptex.palette};
}

static void embed(Scene *scene, IndexTable *names, const bool *needed_wads, Material *material)
{
    const char *own_name = material->name;
    uint32_t index = source_texture(scene->source, own_name), size[2];
    const Texture *texture = &scene->source->textures.items[index];
    quake_texture_size(scene, index, size);
    material->name = take_name(names, engine_name(scene, texture, own_name));

    Arena scratch = arena_like(scene->arena);
    bool is_external = stays_in_its_wad(scene, texture, own_name, material->name, needed_wads);
    Miptex miptex =
        is_external ? (Miptex){size[0], size[1]} : pixels_of(scene, &scratch, index, size);
    miptex = aligned(scene, &scratch, miptex, texture, own_name);
    size[0] = miptex.width;
    size[1] = miptex.height;
    material->miptex = miptex_write(scene->arena, material->name, &miptex,
                                    is_external         ? MIPTEX_HEADER_ONLY
                                    : is_goldsrc(scene) ? MIPTEX_FOR_GOLDSRC
                                                        : MIPTEX_FOR_QUAKE);
    if (material->mask && (size[0] != material->width || size[1] != material->height))
        material->mask = image_mask(scene->arena, miptex_decode(&scratch, &miptex, NULL, true), 1);
    material->width = size[0];
    material->height = size[1];
    arena_destroy(&scratch);
}

/* An animation has frames 0 to 9, and perhaps a second set, a to j. A gap in either is fatal to the
 * engine, so every frame up to the last that is known is stored, if only as a placeholder. */
static void add_frames(Scene *scene, Level *level, IndexTable *stored, const char *member,
                       char first)
{
    bool is_needed = false;
    for (int frame = FRAMES - 1; frame >= 0; frame--) {
        const char *name =
            arena_printf(scene->arena, "%c%c%s", member[0], first + frame, member + 2);
        is_needed = is_needed || has_name(stored, name) || is_in_wad(scene, name);
        if (!is_needed || has_name(stored, name))
            continue;
        uint32_t index = source_texture(scene->source, take_name(stored, name));
        Material material = scene->source->textures.items[index].material;
        material.name = name;
        LIST_PUSH(scene->arena, &level->materials, material);
    }
}

void quake_textures_embed(Scene *scene, Level *level)
{
    IndexTable stored = {.arena = scene->arena}, names = {.arena = scene->arena};
    /* Engines want a texture even in a level that draws nothing. */
    if (!level->materials.count) {
        uint32_t index = source_texture(scene->source, "tools/nodraw");
        LIST_PUSH(scene->arena, &level->materials, scene->source->textures.items[index].material);
        level->materials.items[0].name = "tools/nodraw";
    }
    size_t used = level->materials.count;
    for (size_t i = 0; i < used; i++)
        take_name(&stored, level->materials.items[i].name);
    for (size_t i = 0; i < used; i++) {
        const char *name = level->materials.items[i].name;
        /* Half-Life also picks among -0 to -9, to hide tiling. */
        if ((name[0] != '+' && !(name[0] == '-' && is_goldsrc(scene))) || !name[1])
            continue;
        add_frames(scene, level, &stored, name, '0');
        add_frames(scene, level, &stored, name, 'a');
    }
    const bool *needed_wads = quake_textures_needed_wads(scene);
    for (size_t i = 0; i < level->materials.count; i++)
        embed(scene, &names, needed_wads, &level->materials.items[i]);
}
