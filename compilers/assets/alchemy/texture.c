#include "base/text.h"
#include "compilers/assets/alchemy/alchemy.h"
#include "compilers/assets/alchemy/mips.h"
#include "compilers/formats/image/picture.h"
#include "compilers/formats/kerosene/kres.h"
#include "compilers/input/content/builtin.h"

static bool has_alpha(Image image)
{
    uint8_t common = 255;
    for (size_t y = 0; y < image.height && common == 255; y++) {
        const Texel *row = image.texels + y * image.width;
#pragma GCC unroll 8
        for (size_t x = 0; x < image.width; x++)
            common &= row[x].alpha;
    }
    return common != 255;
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

/* Returns their mean, the reflectivity. It is summed in fixed point, which is exact for these
 * floats and for the largest picture. */
static Vec3 copy_texels(Image image, uint32_t flags, size_t channels, uint8_t *pixels)
{
    const double one = 0x1p36;
    uint64_t light[256], red = 0, green = 0, blue = 0;
    for (int value = 0; value < 256; value++)
        light[value] = (uint64_t)(one
                                  * (float)(flags & (KTEX_NORMAL | KTEX_LINEAR)
                                                ? value / 255.0
                                                : srgb_to_linear(value / 255.0)));
    size_t count = (size_t)image.width * image.height;
    for (const Texel *texel = image.texels; texel < image.texels + count; texel++) {
        red += light[texel->red];
        green += light[texel->green];
        blue += light[texel->blue];
        /* An alpha that is not wanted is overwritten by the next texel. */
        if (texel + 1 < image.texels + count)
            memcpy(pixels, texel, sizeof *texel);
        else
            memcpy(pixels, texel, channels);
        pixels += channels;
    }
    return vec3_scale(vec3((double)red, (double)green, (double)blue), 1 / one / (double)count);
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
    Ktex texture = {image.width, image.height, flags & KTEX_ALPHA ? 4 : 3};
    uint32_t levels = flags & KTEX_INTERFACE ? 1 : ktex_full_chain(&texture);
    Kres resource = {"KTEX", "alchemy", text_file_name(drawn ? drawn : work->order->origin),
                     work->source};
    uint8_t *payload;
    work->result.data = kres_create(
        work->arena, &resource, KTEX_HEADER_BYTES + ktex_chain_bytes(&texture, levels), &payload);
    texture.reflectivity = copy_texels(image, flags, texture.channels, payload + KTEX_HEADER_BYTES);
    ktex_write_header(&texture, flags, levels, payload);
    mips_fill(&texture, flags, levels, payload + KTEX_HEADER_BYTES);
    return true;
}
