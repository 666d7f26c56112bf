/* The visibility lump: two rows a cluster, with their runs of zeros packed. */
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/packed_rows.h"

Bytes kbsp_write_visibility(Arena *arena, const Visibility *visibility)
{
    size_t count = visibility->cluster_count, size = (count + 7) / 8;
    Buffer out = {.arena = arena};
    IndexTable stored = {.arena = arena};
    buffer_u32(&out, (uint32_t)count);
    buffer_zeros(&out, 8 * count);
    for (size_t i = 0; i < 2 * count; i++) {
        const uint64_t *table = i % 2 ? visibility->audible : visibility->visible;
        uint32_t offset =
            packed_row_store(&out, &stored, table + i / 2 * visibility->row_words, size);
        buffer_patch_u32(&out, 4 + 4 * i, offset);
    }
    return buffer_bytes(&out);
}

static bool unpack_row(Reader reader, uint64_t *row, size_t clusters)
{
    for (size_t at = 0; at * 8 < clusters && !reader.overrun;) {
        uint8_t byte = reader_u8(&reader), run = byte ? 1 : reader_u8(&reader);
        row[at / 8] |= (uint64_t)byte << at % 8 * 8;
        at += run ? run : 1;
    }
    if (clusters % 64)
        row[clusters / 64] &= ((uint64_t)1 << clusters % 64) - 1;
    return !reader.overrun;
}

bool kbsp_read_visibility(Arena *arena, Bytes lump, uint32_t cluster_count, Visibility *out,
                          Error *err)
{
    *out = (Visibility){0};
    if (!lump.size)
        return true;
    Reader table = {lump};
    size_t count = reader_count(&table, 8), words = (count + 63) / 64;
    if (count != cluster_count)
        return error_set(err, ERROR_INPUT, "corrupt_level",
                         "the visibility lump has %zu clusters, and the level has %u", count,
                         cluster_count);
    *out = (Visibility){cluster_count, words, NEW(arena, uint64_t, count * words),
                        NEW(arena, uint64_t, count * words)};
    for (size_t i = 0; i < 2 * count; i++) {
        uint64_t *row = (i % 2 ? out->audible : out->visible) + i / 2 * words;
        if (!unpack_row((Reader){lump, reader_u32(&table)}, row, count))
            return error_set(err, ERROR_INPUT, "corrupt_level",
                             "a row of the visibility lump runs past its end");
    }
    return true;
}
