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
