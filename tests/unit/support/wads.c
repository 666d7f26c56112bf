#include "tests/unit/support/wads.h"

#include "base/text.h"

void add_palette(Buffer *out)
{
    for (int i = 0; i < 256; i++)
        buffer_append(out, (uint8_t[]){(uint8_t)i, 0, (uint8_t)(255 - i)}, 3);
}

Bytes small_wad(Arena *arena, const char *magic, const char *name, uint32_t width)
{
    Buffer texture = {.arena = arena}, out = {.arena = arena};
    size_t area = (size_t)width * 16;
    buffer_zeros(&texture, 16);
    buffer_u32(&texture, width);
    buffer_u32(&texture, 16);
    for (size_t level = 0, at = 40; level < 4; at += area >> 2 * level++)
        buffer_u32(&texture, (uint32_t)at);
    for (size_t i = 0; i < area * 85 / 64; i++)
        buffer_u8(&texture, i < area / 2 ? 200 : 255);
    buffer_u16(&texture, 256);
    add_palette(&texture);

    buffer_text(&out, magic);
    buffer_u32(&out, 1);
    buffer_u32(&out, 12 + (uint32_t)texture.size);
    buffer_append(&out, texture.data, texture.size);
    buffer_u32(&out, 12);
    buffer_u32(&out, (uint32_t)texture.size);
    buffer_u32(&out, (uint32_t)texture.size);
    buffer_u32(&out, text_equal(magic, "WAD3") ? 0x43 : 0x44);
    buffer_text(&out, name);
    buffer_zeros(&out, 16 - strlen(name));
    return buffer_bytes(&out);
}

Bytes small_studio_model(Arena *arena)
{
    enum { BONE = 244, PART = 356, SHAPES = 432, MESH = 656, TEXTURES = 676, SKINS = 836 };
    enum {
        STRIP = 840,
        OWNERS = 868,
        VERTICES = 872,
        PIXELS = 944,
        FORTY = 0x42200000,
        TWENTY = 0x41A00000
    };
    static const uint32_t WORDS[][2] = {{0, 0x54534449},
                                        {4, 10},
                                        {140, 1},
                                        {144, BONE},
                                        {180, 2},
                                        {184, TEXTURES},
                                        {192, 1},
                                        {196, 2},
                                        {200, SKINS},
                                        {204, 1},
                                        {208, PART},
                                        {BONE + 32, UINT32_MAX},
                                        {PART + 64, 2},
                                        {PART + 68, 1},
                                        {PART + 72, SHAPES},
                                        {SHAPES + 72, 1},
                                        {SHAPES + 76, MESH},
                                        {SHAPES + 80, 3},
                                        {SHAPES + 84, OWNERS},
                                        {SHAPES + 88, VERTICES},
                                        {SHAPES + 184, 1},
                                        {SHAPES + 188, MESH},
                                        {SHAPES + 192, 3},
                                        {SHAPES + 196, OWNERS},
                                        {SHAPES + 200, VERTICES + 36},
                                        {MESH, 1},
                                        {MESH + 4, STRIP},
                                        {TEXTURES + 64, 0x40},
                                        {TEXTURES + 68, 4},
                                        {TEXTURES + 72, 1},
                                        {TEXTURES + 76, PIXELS},
                                        {SKINS, 1 << 16},
                                        {STRIP, 3},
                                        {STRIP + 10, 1},
                                        {STRIP + 14, 4},
                                        {STRIP + 18, 2},
                                        {VERTICES + 12, FORTY},
                                        {VERTICES + 28, FORTY},
                                        {VERTICES + 48, TWENTY},
                                        {VERTICES + 64, TWENTY},
                                        {PIXELS, 0xFFFF0000}};
    Buffer out = {.arena = arena};
    memset(buffer_extend(&out, PIXELS + 4), 0, PIXELS + 4);
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        buffer_patch_u32(&out, WORDS[i][0], WORDS[i][1]);
    return buffer_bytes(&out);
}
