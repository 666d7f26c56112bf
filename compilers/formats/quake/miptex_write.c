#include "compilers/formats/quake/miptex_write.h"

#include "compilers/formats/quake/palette.h"

enum { NAME_BYTES = 16, HEADER_BYTES = 40, HALF_ALPHA = 128, CHECKER_SIDE = 16 };

/* Quake's later colours glow in the dark. */
enum { QUAKE_LIT_COLOURS = 224 };

static size_t level_size(const Miptex *miptex, int level)
{
    return (size_t)(miptex->width >> level) * (miptex->height >> level);
}

static void write_level(Buffer *out, const Miptex *miptex, int level)
{
    const uint8_t *held = level ? miptex->smaller[level - 1] : miptex->indices;
    if (held) {
        buffer_append(out, held, level_size(miptex, level));
        return;
    }
    for (size_t y = 0; y < miptex->height >> level; y++)
        for (size_t x = 0; x < miptex->width >> level; x++)
            buffer_u8(out, miptex->indices[(y * miptex->width + x) << level]);
}

Bytes miptex_write(Arena *arena, const char *name, const Miptex *miptex, MiptexForm form)
{
    Buffer out = {.arena = arena};
    buffer_zeros(&out, NAME_BYTES);
    memcpy(out.data, name, strnlen(name, MIPTEX_MOST_NAME_BYTES));
    buffer_u32(&out, miptex->width);
    buffer_u32(&out, miptex->height);
    size_t offset = HEADER_BYTES;
    for (int level = 0; level < MIPTEX_LEVELS; offset += level_size(miptex, level++))
        buffer_u32(&out, form == MIPTEX_HEADER_ONLY ? 0 : (uint32_t)offset);
    for (int level = 0; level < MIPTEX_LEVELS && form != MIPTEX_HEADER_ONLY; level++)
        write_level(&out, miptex, level);
    if (form == MIPTEX_FOR_GOLDSRC) {
        buffer_u16(&out, PALETTE_BYTES / 3);
        buffer_append(&out, miptex->palette, PALETTE_BYTES);
    }
    buffer_zeros(&out, -out.size % 4);
    return buffer_bytes(&out);
}

static const uint8_t *indices_of(Arena *arena, Image image, Matcher *matcher, bool masked)
{
    size_t count = (size_t)image.width * image.height;
    uint8_t *indices = arena_take(arena, count, 1);
    for (size_t i = 0; i < count; i++)
        indices[i] = masked && image.texels[i].alpha < HALF_ALPHA
                         ? MIPTEX_HOLE
                         : matcher_nearest(matcher, image.texels[i]);
    return indices;
}

Miptex miptex_of_image(Arena *arena, Image image, uint32_t width, uint32_t height,
                       const uint8_t *palette, bool masked)
{
    Arena scratch = arena_like(arena);
    image = image_resized(&scratch, image, width, height);
    Miptex miptex = {
        width, height,
        .palette =
            palette ? palette : palette_choose(arena, image, MIPTEX_HOLE, masked ? HALF_ALPHA : 0)};
    Matcher matcher =
        matcher_of(&scratch, miptex.palette, palette ? QUAKE_LIT_COLOURS : MIPTEX_HOLE);
    miptex.indices = indices_of(arena, image, &matcher, masked);
    for (int level = 1; level < MIPTEX_LEVELS; level++) {
        image = image_resized(&scratch, image, width >> level, height >> level);
        miptex.smaller[level - 1] = indices_of(arena, image, &matcher, masked);
    }
    arena_destroy(&scratch);
    return miptex;
}

Miptex miptex_placeholder(Arena *arena, uint32_t width, uint32_t height)
{
    /* Quake's palette starts with 16 greys, from black up. */
    static const uint8_t GREYS[2] = {6, 9};
    uint8_t *indices = arena_take(arena, width, height),
            *palette = NEW(arena, uint8_t, PALETTE_BYTES);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            indices[y * width + x] = GREYS[(x / CHECKER_SIDE + y / CHECKER_SIDE) % 2];
    for (size_t i = 0; i < COUNT_OF(GREYS); i++)
        memset(palette + (size_t)3 * GREYS[i], 16 * GREYS[i], 3);
    return (Miptex){width, height, indices, palette};
}
