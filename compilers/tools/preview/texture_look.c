#include "compilers/tools/preview/texture_look.h"

#include "base/text.h"
#include "compilers/formats/lightmap.h"
#include "compilers/input/dialects/rules.h"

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

void texture_look(Looks *looks, const Material *material, Look *look)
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
