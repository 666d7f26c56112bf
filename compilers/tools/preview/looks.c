#include "compilers/tools/preview/looks.h"

#include "compilers/formats/lightmap.h"

#include "base/text.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/input/level/level_surfaces.h"

enum { FLAGS_OF_HIDDEN = SURFACE_NODRAW | SURFACE_TRIGGER | SURFACE_HINT | SURFACE_SKIP };

/* Half-Life's `rendermode`. */
enum { RENDER_COLOUR = 1, RENDER_TEXTURE, RENDER_GLOW, RENDER_SOLID, RENDER_ADDITIVE };

/* The box counts only if it is the first, and has all its sides. */
static void looks_add_sky_box(Looks *looks, const char *start)
{
    static const char *const SIDES[SKY_SIDES] = {"rt", "lf", "bk", "ft", "up", "dn"};
    int32_t box[SKY_SIDES];
    for (size_t i = 0; i < SKY_SIDES; i++) {
        const char *name = arena_printf(looks->gallery.job->arena, "%s%s", start, SIDES[i]);
        if (looks->sky_box[0] != NO_PICTURE
            || (box[i] = gallery_add_file(&looks->gallery, name)) == NO_PICTURE)
            return;
    }
    memcpy(looks->sky_box, box, sizeof box);
}

/* What stands for a stage that multiplies what lies behind, as tinted glass does. */
static const double FILTER_ALPHA = 0.35;

/* Lower is more like the surface itself. */
static int rank_of(const ShaderStage *stage)
{
    return 2 * (stage->blend == BLEND_ADD) + stage->is_effect;
}

static const ShaderStage *main_stage(const Shader *shader)
{
    const ShaderStage *best = NULL;
    for (size_t i = 0; i < shader->stages.count; i++) {
        const ShaderStage *stage = &shader->stages.items[i];
        if (stage->image && (!best || rank_of(stage) < rank_of(best)))
            best = stage;
    }
    return best;
}

/* Only the first stage meets what lies behind the surface. */
static void set_cover(const Shader *shader, const ShaderStage *drawn, Look *look)
{
    const ShaderStage *first = shader->stages.items;
    if (first->is_tested)
        look->cover = COVER_MASKED;
    else if (first->blend == BLEND_ADD && drawn->blend == BLEND_ADD)
        look->cover = COVER_ADDED;
    else if (first->blend != BLEND_REPLACE)
        look->cover = COVER_BLENDED;
    if (look->cover == COVER_BLENDED && drawn->blend != BLEND_ALPHA)
        look->alpha = FILTER_ALPHA;
}

static void take_stages(Looks *looks, const Shader *shader, const ShaderStage *drawn, Look *look)
{
    look->picture = gallery_add_file(&looks->gallery, drawn->image);
    look->lit = drawn->is_lit_by_vertex ? LIT_BY_VERTEX : LIT_FULLY;
    set_cover(shader, drawn, look);
    for (size_t i = 0; i < shader->stages.count && !look->is_sky; i++) {
        const ShaderStage *stage = &shader->stages.items[i];
        if (stage->is_lightmap)
            look->lit = LIT_BY_LIGHTMAP;
        if (stage > drawn && stage->image && stage->blend == BLEND_ADD && !stage->is_effect
            && look->glow_picture == NO_PICTURE)
            look->glow_picture = gallery_add_file(&looks->gallery, stage->image);
    }
}

/* `look` has its name and flags. False if neither a script nor an image has that name. */
static bool shader_look(Looks *looks, Look *look)
{
    Arena *arena = looks->gallery.job->arena;
    if (!looks->shaders)
        return false;
    const char *name = looks->compiled->file.format->has_surfaces
                           ? look->name
                           : arena_printf(arena, "textures/%s", look->name);
    Shader shader;
    if (!shaders_find(looks->shaders, name, &shader))
        return (look->picture = gallery_add_file(&looks->gallery, name)) != NO_PICTURE;

    const ShaderStage *drawn = main_stage(&shader);
    look->is_sky |= (shader.flags & SHADER_SKY) || shader.sky_box;
    look->is_two_sided = shader.is_two_sided;
    look->is_hidden = !drawn && !look->is_sky; /* a fog's own surface, for one */
    if (shader.shape.is_sprite)
        look->facing = shader.is_upright ? FACING_UPRIGHT : FACING_SPRITE;
    if (shader.sky_box)
        looks_add_sky_box(looks, arena_printf(arena, "%s_", shader.sky_box));
    if (drawn)
        take_stages(looks, &shader, drawn, look);
    return true;
}

enum { FIRST_FULLBRIGHT = 224, HALF_ALPHA = 128, PALETTE_RAMP = 16 };

/* For water and glass that are told to blend, and whose texture has no alpha. */
static const double SHEET_ALPHA = 0.55;

static const Texel BLACK = {0, 0, 0, UINT8_MAX};

/* Quake's palette is ramps of 16, and those of its second half fall, all but the fiery one. So its
 * textures can be told apart in grey without it. */
static const uint8_t *ramps_of_grey(Arena *arena)
{
    uint8_t *palette = NEW(arena, uint8_t, PALETTE_BYTES);
    for (size_t i = 0; i < PALETTE_BYTES; i++) {
        size_t index = i / 3, step = index % PALETTE_RAMP;
        bool falls = index >= 128 && index < FIRST_FULLBRIGHT;
        palette[i] = (uint8_t)(24 + 11 * (falls ? PALETTE_RAMP - 1 - step : step));
    }
    return palette;
}

/* Moves the texels that light does not dim into a picture of their own. */
static void split_fullbrights(Looks *looks, Arena *scratch, const Miptex *miptex, Image image,
                              Look *look)
{
    size_t count = (size_t)image.width * image.height;
    Image glow = {image.width, image.height, arena_take(scratch, count, sizeof(Texel))};
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        bool glows = miptex->indices[i] >= FIRST_FULLBRIGHT && image.texels[i].alpha;
        glow.texels[i] = glows ? image.texels[i] : BLACK;
        image.texels[i] = glows ? BLACK : image.texels[i];
        any |= glows;
    }
    if (any)
        look->glow_picture = gallery_add(&looks->gallery, glow);
}

static bool decode_own(Looks *looks, Arena *scratch, const Material *material, Look *look,
                       Image *out)
{
    bool has_palette = looks->compiled->file.format->textures_have_palettes;
    Miptex miptex;
    Error absent;
    if (!looks->compiled->file.format->embeds_textures
        || !miptex_open(material->miptex, has_palette, &miptex, &absent))
        return false;
    const uint8_t *palette =
        has_palette ? miptex.palette : wad_set_palette(materials_wads(looks->library));
    *out = miptex_decode(scratch, &miptex, palette ? palette : ramps_of_grey(scratch),
                         *material->name == '{');
    if (!has_palette && !look->is_sky && !look->is_liquid)
        split_fullbrights(looks, scratch, &miptex, *out, look);
    return true;
}

/* A filter mixes holes into their neighbours, and a hole's own colour is a garish key. */
static void paint_holes(Image image)
{
    Vec3 mean, linear;
    image_mean_colours(image, HALF_ALPHA, &mean, &linear);
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        if (!image.texels[i].alpha)
            image.texels[i] = (Texel){(uint8_t)mean.x, (uint8_t)mean.y, (uint8_t)mean.z, 0};
}

/* A sky of Quake's is two layers side by side: clouds on black, and what lies behind them. */
static Image flattened_sky(Arena *scratch, Image layers)
{
    uint32_t width = layers.width / 2;
    Image sky = {width, layers.height, NEW(scratch, Texel, (size_t)width * layers.height)};
    for (size_t i = 0; i < (size_t)width * layers.height; i++) {
        const Texel *cloud = &layers.texels[i / width * layers.width + i % width];
        sky.texels[i] = cloud->red || cloud->green || cloud->blue ? *cloud : cloud[width];
    }
    return sky;
}

static void take_script(Looks *looks, Arena *scratch, const char *name, Look *look)
{
    Kmat script = materials_script(looks->library, scratch, name);
    const char *mask = pairs_get(&script.keys, "$selfillummask");
    Image glow;
    if (pairs_switch(&script.keys, "$alphatest", false))
        look->cover = COVER_MASKED;
    if (pairs_switch(&script.keys, "$translucent", false))
        look->cover = COVER_BLENDED;
    if (script.shader && text_equal_any_case(script.shader, "unlit"))
        look->lit = LIT_FULLY;
    look->is_two_sided = pairs_switch(&script.keys, "$nocull", false);
    if (mask && *mask && materials_texture(looks->library, scratch, mask, &glow))
        look->glow_picture = gallery_add(&looks->gallery, glow);
}

/* Quake's are opaque unless worldspawn says otherwise, and Half-Life's unless their entity does. */
static double liquid_alpha(const Compiled *compiled, const char *name)
{
    if (!compiled->file.format->embeds_textures)
        return text_starts_any_case(name, "*lava") ? 1 : SHEET_ALPHA;
    const char *kind = text_starts_any_case(name, "*lava")    ? "_lavaalpha"
                       : text_starts_any_case(name, "*slime") ? "_slimealpha"
                       : text_starts_any_case(name, "*tele")  ? "_telealpha"
                                                              : "_wateralpha";
    const char *value = compiled_world_key(compiled, kind);
    double alpha;
    if (text_numbers(value ? value : compiled_world_key(compiled, kind + 1), &alpha, 1) != 1)
        return 1;
    return alpha > 0 ? smaller(alpha, 1) : 1;
}

/* What the source called a material that one of Quake 3's formats holds. */
static const char *source_name(Arena *arena, const Compiled *compiled, const char *name)
{
    if (!compiled->file.format->has_surfaces || !text_starts_any_case(name, "textures/"))
        return name;
    name += strlen("textures/");
    return *name == '#' ? arena_printf(arena, "*%s", name + 1) : name;
}

static void take_image(Looks *looks, Arena *scratch, Image image, Look *look)
{
    if (look->is_sky && dialect_rules(looks->compiled->level.dialect)->has_layered_sky
        && image.width == 2 * image.height)
        look->picture = gallery_add(&looks->gallery, flattened_sky(scratch, image));
    if (look->is_sky)
        return;
    if (look->cover == COVER_MASKED)
        paint_holes(image);
    if (look->cover == COVER_BLENDED && image_has_holes(image))
        look->alpha = 1;
    look->picture = gallery_add(&looks->gallery, image);
}

/* `look` has its name and flags. It keeps NO_PICTURE if the texture is not found. */
static void texture_look(Looks *looks, const Material *material, Look *look)
{
    Arena scratch = arena_like(looks->gallery.job->arena);
    const char *name = source_name(&scratch, looks->compiled, material->name);
    look->cover = material->masked || *name == '{' ? COVER_MASKED : COVER_OPAQUE;
    if (!looks->compiled->file.format->embeds_textures)
        take_script(looks, &scratch, name, look);
    if (look->is_liquid || look->cover == COVER_BLENDED)
        look->alpha = look->is_liquid ? liquid_alpha(looks->compiled, name) : SHEET_ALPHA;
    if (look->alpha < 1)
        look->cover = COVER_BLENDED;
    Image image;
    if (decode_own(looks, &scratch, material, look, &image)
        || materials_image(looks->library, &scratch, name, &image))
        take_image(looks, &scratch, image, look);
    arena_destroy(&scratch);
}

Looks looks_open(Job *job, Content *content, const Compiled *compiled)
{
    const char *wads = compiled_world_key(compiled, "_wad"), *sky = compiled_sky(compiled);
    Looks looks = {.compiled = compiled, .gallery = {job, content}, .known = {job->arena}};
    looks.library = materials_open(job, content, compiled->level.dialect,
                                   wads && *wads ? wads : compiled_world_key(compiled, "wad"));
    if (compiled->file.format->has_surfaces || dialect_rules(compiled->level.dialect)->has_shaders)
        looks.shaders = shaders_open(job->arena, content, NULL);
    for (size_t i = 0; i < SKY_SIDES; i++)
        looks.sky_box[i] = NO_PICTURE;
    if (sky) {
        looks_add_sky_box(&looks, arena_printf(job->arena, "gfx/env/%s", sky));
        looks_add_sky_box(&looks, arena_printf(job->arena, "gfx/env/%s_", sky));
    }
    return looks;
}

static Look look_of_mapping(Looks *looks, const Mapping *mapping)
{
    const Level *level = &looks->compiled->level;
    const Material *material = &level->materials.items[mapping->material];
    Look look = {.name = material->name,
                 .picture = NO_PICTURE,
                 .glow_picture = NO_PICTURE,
                 .alpha = 1,
                 .is_hidden =
                     mapping->flags & FLAGS_OF_HIDDEN || has_trigger_texture(level, mapping),
                 .is_sky = mapping->flags & SURFACE_SKY,
                 .is_liquid = mapping->flags & SURFACE_WARP};
    if (!look.is_hidden && !shader_look(looks, &look))
        texture_look(looks, material, &look);
    look.is_missing = look.picture == NO_PICTURE && !look.is_sky && !look.is_hidden;
    if (look.is_missing)
        look.picture = gallery_placeholder(&looks->gallery);
    if (look.is_sky)
        look = (Look){look.name,     look.picture,     NO_PICTURE,
                      .alpha = 1,    .lit = LIT_FULLY, .is_hidden = look.is_hidden,
                      .is_sky = true};
    return look;
}

static bool recall(const Looks *looks, uint64_t key, uint32_t *index)
{
    *index = (uint32_t)looks->looks.count;
    return index_table_get(&looks->known, key, index);
}

static void remember(Looks *looks, uint64_t key, Look look)
{
    index_table_add(&looks->known, key, (uint32_t)looks->looks.count);
    LIST_PUSH(looks->gallery.job->arena, &looks->looks, look);
}

/* Quake's engines take `alpha`, of which 0 means opaque, and Half-Life's a mode and an amount. */
static Look look_on_entity(Look look, const TargetRules *target, const PairList *keys)
{
    int mode = target->has_render_modes
                   ? (int)clamp(pairs_number(keys, "rendermode", 0), INT32_MIN, INT32_MAX)
                   : 0;
    double alpha = clamp(pairs_number(keys, "alpha", 0), 0, 1);
    if (mode && mode != RENDER_SOLID) {
        look.alpha = clamp(pairs_number(keys, "renderamt", 0) / UINT8_MAX, 0, 1);
        look.cover = mode == RENDER_ADDITIVE || mode == RENDER_GLOW ? COVER_ADDED : COVER_BLENDED;
        look.lit = LIT_FULLY;
        look.is_hidden |= look.alpha == 0;
    } else if (target->has_entity_alpha && alpha > 0 && alpha < 1) {
        look.alpha = alpha;
        look.cover = COVER_BLENDED;
    }
    return look;
}

uint32_t looks_find(Looks *looks, size_t face, const Entity *entity)
{
    const Compiled *compiled = looks->compiled;
    const Level *level = &compiled->level;
    const Mapping *mapping = &level->mappings.items[level->faces.items[face].mapping];
    uint32_t flags = mapping->flags & (FLAGS_OF_HIDDEN | SURFACE_SKY | SURFACE_WARP), plain, own;
    uint64_t key = index_key(index_key(1, mapping->material), flags);
    if (!recall(looks, key, &plain))
        remember(looks, key, look_of_mapping(looks, mapping));
    if (!entity)
        return plain;

    Look base = looks->looks.items[plain];
    Look look = look_on_entity(base, compiled->target, &entity->pairs);
    if (base.is_sky || (look.cover == base.cover && look.alpha == base.alpha))
        return plain;
    key = index_key(index_key(key, look.cover), (uint64_t)lround(look.alpha * UINT8_MAX));
    if (!recall(looks, key, &own))
        remember(looks, key, look);
    return own;
}
