#include "compilers/formats/quake/wad.h"

enum {
    ENTRY_BYTES = 32,
    NAME_BYTES = 16,
    TYPE_PALETTE = 0x40,
    TYPE_WAD3_TEXTURE = 0x43,
    TYPE_WAD2_TEXTURE = 0x44,
};

/* NULL unless all of the range lies in `bytes`. */
static const uint8_t *range_in(Bytes bytes, uint64_t offset, uint64_t size)
{
    return offset + size <= bytes.size ? bytes.data + offset : NULL;
}

static bool read_entry(Arena *arena, Reader *directory, Wad *wad, Error *err)
{
    uint32_t offset = reader_u32(directory), size = reader_u32(directory);
    reader_u32(directory); /* the size unpacked: no tool ever packed an entry */
    uint8_t type = reader_u8(directory);
    reader_bytes(directory, 3);
    const char *name =
        arena_text(arena, (const char *)reader_bytes(directory, NAME_BYTES).data, NAME_BYTES);

    const uint8_t *data = range_in(directory->bytes, offset, size);
    if (!data)
        return error_set(err, ERROR_INPUT, "corrupt_wad", "its entry \"%s\" is cut short", name);
    if (type == (wad->textures_have_palettes ? TYPE_WAD3_TEXTURE : TYPE_WAD2_TEXTURE))
        LIST_PUSH(arena, &wad->textures, (WadTexture){name, {data, size}});
    else if (type == TYPE_PALETTE && size == PALETTE_BYTES && !wad->textures_have_palettes)
        wad->palette = data;
    return true;
}

bool wad_open(Arena *arena, Bytes file, Wad *out, Error *err)
{
    *out = (Wad){.textures_have_palettes = bytes_start_with(file, "WAD3")};
    if (!out->textures_have_palettes && !bytes_start_with(file, "WAD2"))
        return error_set(err, ERROR_INPUT, "corrupt_wad", "it is neither a WAD2 nor a WAD3 file");

    Reader reader = {.bytes = file, .offset = 4};
    uint32_t count = reader_u32(&reader), directory = reader_u32(&reader);
    if (reader.overrun || !range_in(file, directory, (uint64_t)count * ENTRY_BYTES))
        return error_set(err, ERROR_INPUT, "corrupt_wad", "its directory is cut short");
    reader.offset = directory;
    for (uint32_t i = 0; i < count; i++)
        if (!read_entry(arena, &reader, out, err))
            return false;
    return true;
}

bool miptex_open(Bytes record, bool has_palette, Miptex *out, Error *err)
{
    Reader reader = {.bytes = record};
    reader_bytes(&reader, NAME_BYTES);
    uint32_t width = reader_u32(&reader), height = reader_u32(&reader);
    uint32_t levels[MIPTEX_LEVELS];
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        levels[i] = reader_u32(&reader);
    if (!width || !height || width > MIPTEX_MOST_SIDE || height > MIPTEX_MOST_SIDE)
        return error_set(err, ERROR_INPUT, "corrupt_wad",
                         "it is %u by %u, but a side must be from 1 to %d", width, height,
                         MIPTEX_MOST_SIDE);

    *out = (Miptex){width, height, range_in(record, levels[0], (uint64_t)width * height)};
    for (int level = 1; level < MIPTEX_LEVELS; level++)
        if (levels[level])
            out->smaller[level - 1] =
                range_in(record, levels[level], (uint64_t)(width >> level) * (height >> level));
    /* A count of colours stands between the smallest level and the palette. */
    uint64_t palette_at = levels[3] + (uint64_t)(width / 8) * (height / 8) + sizeof(uint16_t);
    out->palette = has_palette ? range_in(record, palette_at, PALETTE_BYTES) : NULL;
    if (reader.overrun || !out->indices || (has_palette && !out->palette))
        return error_set(err, ERROR_INPUT, "corrupt_wad", "its pixels are cut short");
    return true;
}

Image miptex_decode(Arena *arena, const Miptex *miptex, const uint8_t *palette, bool masked)
{
    static const uint8_t GREY[3] = {127, 127, 127};
    Texel colours[256];
    for (size_t i = 0; i < COUNT_OF(colours); i++) {
        const uint8_t *colour = palette ? palette + 3 * i : GREY;
        colours[i] = (Texel){colour[0], colour[1], colour[2], masked && i == MIPTEX_HOLE ? 0 : 255};
    }
    size_t count = (size_t)miptex->width * miptex->height;
    Texel *texels = arena_take(arena, count, sizeof *texels);
    for (size_t i = 0; i < count; i++)
        texels[i] = colours[miptex->indices[i]];
    return (Image){miptex->width, miptex->height, texels};
}
