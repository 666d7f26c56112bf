#include "compilers/formats/packed_rows.h"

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
        while (at < size && run < UINT8_MAX && !row_byte(row, at)) {
            bool is_empty_word =
                at % 8 == 0 && !row[at / 8] && at + 8 <= size && run + 8 <= UINT8_MAX;
            run += is_empty_word ? 8 : 1;
            at += is_empty_word ? 8 : 1;
        }
        *next++ = run;
    }
    out->size -= 2 * size - (size_t)(next - start);
}

uint32_t packed_row_store(Buffer *out, IndexTable *stored, const uint64_t *row, size_t size)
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
