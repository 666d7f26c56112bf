/* The visibility lump: two rows a cluster, with their runs of zeros packed. */
#include "base/index_table.h"
#include "compilers/formats/kbsp.h"

static uint8_t row_byte(const uint64_t *row, size_t at)
{
    return (uint8_t)(row[at / 8] >> at % 8 * 8);
}

static void pack_row(Buffer *out, const uint64_t *row, size_t size)
{
    uint8_t *start = buffer_extend(out, 2 * size), *next = start;
    for (size_t at = 0; at < size;) {
        uint8_t byte = row_byte(row, at++), run = 1;
        *next++ = byte;
        if (byte)
            continue;
        for (; at < size && run < UINT8_MAX && !row_byte(row, at); at++)
            run++;
        *next++ = run;
    }
    out->size -= 2 * size - (size_t)(next - start);
}

/* Appends the row unless an equal one is there, and returns its offset. */
static uint32_t store_row(Buffer *out, IndexTable *stored, const uint64_t *row, size_t size)
{
    size_t offset = out->size;
    pack_row(out, row, size);
    Bytes packed = {out->data + offset, out->size - offset};
    uint64_t key = bytes_hash(packed);
    IndexSearch search = index_table_search(stored, key);
    for (uint32_t earlier; index_search_next(&search, &earlier);) {
        if (bytes_equal(packed, (Bytes){out->data + earlier, packed.size})) {
            out->size = offset;
            return earlier;
        }
    }
    index_table_add(stored, key, (uint32_t)offset);
    return (uint32_t)offset;
}

Bytes kbsp_write_visibility(Arena *arena, const Visibility *visibility)
{
    size_t count = visibility->cluster_count, size = (count + 7) / 8;
    Buffer out = {.arena = arena};
    IndexTable stored = {.arena = arena};
    buffer_u32(&out, (uint32_t)count);
    buffer_zeros(&out, 8 * count);
    for (size_t i = 0; i < 2 * count; i++) {
        const uint64_t *table = i % 2 ? visibility->audible : visibility->visible;
        uint32_t offset = store_row(&out, &stored, table + i / 2 * visibility->row_words, size);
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
