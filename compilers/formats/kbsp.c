/* The .kbsp container: its header and directory. */
#include "compilers/formats/kbsp.h"

enum { VERSION = 2, HEADER_BYTES = 396 };

const char *kbsp_lump_name(Lump lump)
{
    static const char *const NAMES[LUMP_COUNT] = {
        "entities",        "planes",        "vertices",       "edges",     "surfedges",
        "faces",           "nodes",         "leaves",         "leaffaces", "leafbrushes",
        "models",          "brushes",       "brushsides",     "texinfo",   "texdata",
        "texdata_strings", "visibility",    "lighting",       "acoustics", "acoustic_leafs",
        "sections",        "face_sections", "brush_sections", "cubemaps"};
    return NAMES[lump];
}

bool kbsp_open(Bytes file, Kbsp *out, Error *err)
{
    if (!bytes_start_with(file, "KROS"))
        return error_set(err, ERROR_INPUT, "corrupt_level",
                         "this is not a compiled Kerosene level: it does not start with KROS");
    if (file.size < HEADER_BYTES)
        return error_set(err, ERROR_INPUT, "corrupt_level", "the level's header is cut short");
    Reader reader = {file, 4};
    uint32_t version = reader_u32(&reader);
    if (version != VERSION)
        return error_set(err, ERROR_INPUT, "corrupt_level",
                         "the level has format version %u, and only version %d is known", version,
                         VERSION);
    for (Lump lump = 0; lump < LUMP_COUNT; lump++) {
        uint64_t offset = reader_u32(&reader), size = reader_u32(&reader);
        reader_bytes(&reader, 8);
        if (offset + size > file.size)
            return error_set(err, ERROR_INPUT, "corrupt_level",
                             "the %s lump runs past the end of the file", kbsp_lump_name(lump));
        out->lumps[lump] = (Bytes){file.data + offset, size};
    }
    out->revision = reader_u32(&reader);
    return true;
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

Bytes kbsp_write(Arena *arena, const Kbsp *kbsp)
{
    size_t offsets[LUMP_COUNT], end = HEADER_BYTES;
    for (Lump lump = 0; lump < LUMP_COUNT; lump++) {
        offsets[lump] = padded(end);
        end = offsets[lump] + kbsp->lumps[lump].size;
    }
    Buffer out = {.arena = arena, .data = arena_take(arena, end, 1), .capacity = end};
    buffer_text(&out, "KROS");
    buffer_u32(&out, VERSION);
    for (Lump lump = 0; lump < LUMP_COUNT; lump++) {
        size_t size = kbsp->lumps[lump].size;
        bool tagged = size && (lump == LUMP_ACOUSTICS || lump == LUMP_CUBEMAPS);
        buffer_u32(&out, (uint32_t)offsets[lump]);
        buffer_u32(&out, (uint32_t)size);
        buffer_u32(&out, tagged);
        buffer_append(&out, !tagged ? "\0\0\0" : lump == LUMP_ACOUSTICS ? "ACST" : "KCUB", 4);
    }
    buffer_u32(&out, kbsp->revision);
    for (Lump lump = 0; lump < LUMP_COUNT; lump++) {
        buffer_zeros(&out, offsets[lump] - out.size);
        buffer_append(&out, kbsp->lumps[lump].data, kbsp->lumps[lump].size);
    }
    return buffer_bytes(&out);
}

void kbsp_overlay(Kbsp *kbsp, const Kbsp *from, uint32_t which)
{
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        if (which >> lump & 1)
            kbsp->lumps[lump] = from->lumps[lump];
}
