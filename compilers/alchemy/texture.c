#include "base/text.h"
#include "compilers/alchemy/alchemy.h"
#include "compilers/alchemy/mips.h"
#include "compilers/content/builtin.h"
#include "compilers/formats/kres.h"
#include "compilers/formats/picture.h"

static bool has_alpha(Image image)
{
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        if (image.texels[i].alpha != 255)
            return true;
    return false;
}

static uint32_t flags_of(const PairList *settings, Image image)
{
    bool is_ui = pairs_switch(settings, "ui", false),
         is_normal = pairs_switch(settings, "normal", false);
    bool is_opaque = is_normal || pairs_switch(settings, "opaque", false) || !has_alpha(image);
    return (is_ui || pairs_switch(settings, "clamp", false) ? KTEX_CLAMP : 0)
           | (pairs_switch(settings, "point", false) ? KTEX_POINT : 0)
           | (is_normal ? KTEX_NORMAL : 0) | (is_opaque ? 0 : KTEX_ALPHA)
           | (is_ui ? KTEX_INTERFACE : 0)
           | (pairs_switch(settings, "linear", false) ? KTEX_LINEAR : 0);
}

static Vec3 reflectivity_of(Image image, uint32_t flags)
{
    Vec3 stored, linear;
    image_mean_colours(image, 0, &stored, &linear);
    return flags & (KTEX_NORMAL | KTEX_LINEAR) ? vec3_scale(stored, 1.0 / 255) : linear;
}

static void copy_texels(Image image, size_t channels, uint8_t *pixels)
{
    size_t count = (size_t)image.width * image.height;
    if (channels == 4)
        memcpy(pixels, image.texels, count * channels);
    for (size_t i = 0; channels == 3 && i < count; i++)
        memcpy(pixels + 3 * i, &image.texels[i], 3);
}

bool alchemy_compile_texture(AssetWork *work, Error *err)
{
    const char *drawn = pairs_get(&work->settings, "builtin");
    Image image;
    if (drawn && builtin_named(drawn))
        image = builtin_image(work->scratch, builtin_named(drawn));
    else if (!picture_decode(work->scratch, work->source, &image, err))
        return false;
    uint32_t flags = flags_of(&work->settings, image);
    Ktex texture = {image.width, image.height, flags & KTEX_ALPHA ? 4 : 3,
                    reflectivity_of(image, flags)};
    uint32_t levels = flags & KTEX_INTERFACE ? 1 : ktex_full_chain(&texture);
    Kres resource = {"KTEX", "alchemy", text_file_name(drawn ? drawn : work->order->origin),
                     work->source};
    uint8_t *payload;
    work->result.data = kres_create(
        work->arena, &resource, KTEX_HEADER_BYTES + ktex_chain_bytes(&texture, levels), &payload);
    ktex_write_header(&texture, flags, levels, payload);
    copy_texels(image, texture.channels, payload + KTEX_HEADER_BYTES);
    mips_fill(&texture, flags, levels, payload + KTEX_HEADER_BYTES);
    return true;
}
