#include "contract/difference.h"

#include <zstd.h>

static const uint8_t MAGIC[] = {0x5e, 0x2a, 0x4d, 0x18, 0x20, 0x00, 0x00, 0x00};

enum {
    LEAST_WINDOW_BYTES = 8 << 20,
    LEAST_WINDOW_LOG = 10,
    TABLE_LOG = 20,
    TABLE_BYTES = 12 << 20,
    THOROUGH_CHAIN_LOG = 22,
    THOROUGH_TABLE_BYTES = 24 << 20,
    /* A thorough search takes off about a fifth, and works through the two files a hundred times
     * as fast as a link of 1 Mbit/s carries bytes. So it pays beyond a twentieth of their size. */
    THOROUGH_PARTS = 20,
    THOROUGH_LEAST_BYTES = 16 << 10,
    THOROUGH_MOST_FILES_BYTES = 24 << 20,
};

uint64_t difference_window_bytes(uint64_t dictionary_bytes)
{
    uint64_t bytes = dictionary_bytes + dictionary_bytes / 4;
    return bytes > LEAST_WINDOW_BYTES ? bytes : LEAST_WINDOW_BYTES;
}

/* A frame declares no more of a window than its file's size, so only a long file is held back. */
static int window_log(size_t dictionary_bytes, size_t file_bytes)
{
    uint64_t allowed = difference_window_bytes(dictionary_bytes);
    int log = LEAST_WINDOW_LOG;
    while (((uint64_t)1 << log) < dictionary_bytes + file_bytes
           && (file_bytes <= allowed || ((uint64_t)2 << log) <= allowed))
        log++;
    return log;
}

/* 0 if it does not fit. */
static size_t pack(Bytes dictionary, Bytes file, bool is_thorough, uint8_t *room, size_t room_bytes)
{
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    if (!packer)
        return 0;
    const struct {
        ZSTD_cParameter name;
        int value;
    } settings[] = {{ZSTD_c_windowLog, window_log(dictionary.size, file.size)},
                    {ZSTD_c_enableLongDistanceMatching, 1},
                    {ZSTD_c_hashLog, TABLE_LOG},
                    {ZSTD_c_chainLog, is_thorough ? THOROUGH_CHAIN_LOG : TABLE_LOG},
                    {ZSTD_c_strategy, is_thorough ? ZSTD_btopt : ZSTD_dfast},
                    {ZSTD_c_minMatch, is_thorough ? 3 : 5},
                    {ZSTD_c_searchLog, 3},
                    {ZSTD_c_targetLength, 32}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        ZSTD_CCtx_setParameter(packer, settings[i].name, settings[i].value);
    ZSTD_CCtx_refPrefix(packer, dictionary.data, dictionary.size);
    size_t size = ZSTD_compress2(packer, room, room_bytes, file.data, file.size);
    ZSTD_freeCCtx(packer);
    return ZSTD_isError(size) ? 0 : size;
}

bool difference_make(Arena *arena, const Dictionary *earlier, Bytes file, Bytes *out)
{
    size_t most = file.size < DIFFERENCE_MOST_BYTES ? file.size : DIFFERENCE_MOST_BYTES;
    if (most <= DIFFERENCE_HEAD_BYTES)
        return false;
    uint8_t *head = arena_take(arena, most, 1), *frame = head + DIFFERENCE_HEAD_BYTES;
    memcpy(head, MAGIC, sizeof MAGIC);
    memcpy(head + sizeof MAGIC, earlier->sha256, DIFFERENCE_HASH_BYTES);
    size_t room = most - DIFFERENCE_HEAD_BYTES, both = earlier->bytes.size + file.size;
    size_t size = pack(earlier->bytes, file, false, frame, room);
    if (size >= THOROUGH_LEAST_BYTES && size > both / THOROUGH_PARTS
        && both <= THOROUGH_MOST_FILES_BYTES)
        size = pack(earlier->bytes, file, true, frame, room);
    *out = (Bytes){head, DIFFERENCE_HEAD_BYTES + size};
    return size > 0;
}

uint64_t difference_memory(uint64_t dictionary_bytes, uint64_t file_bytes)
{
    uint64_t both = dictionary_bytes + file_bytes;
    return both + (file_bytes < DIFFERENCE_MOST_BYTES ? file_bytes : DIFFERENCE_MOST_BYTES)
           + (both <= THOROUGH_MOST_FILES_BYTES ? THOROUGH_TABLE_BYTES : TABLE_BYTES);
}

const uint8_t *difference_dictionary(Bytes difference)
{
    return difference.size >= DIFFERENCE_HEAD_BYTES && !memcmp(difference.data, MAGIC, sizeof MAGIC)
               ? difference.data + sizeof MAGIC
               : NULL;
}

bool difference_apply(Arena *arena, const Dictionary *earlier, Bytes difference, size_t size,
                      Bytes *out)
{
    const uint8_t *named = difference_dictionary(difference);
    if (!named || memcmp(named, earlier->sha256, DIFFERENCE_HASH_BYTES) != 0)
        return false;
    uint8_t *file = arena_take(arena, size, 1);
    ZSTD_DCtx *unpacker = ZSTD_createDCtx();
    bool ok =
        unpacker
        && !ZSTD_isError(ZSTD_DCtx_refPrefix(unpacker, earlier->bytes.data, earlier->bytes.size))
        && ZSTD_decompressDCtx(unpacker, file, size, difference.data + DIFFERENCE_HEAD_BYTES,
                               difference.size - DIFFERENCE_HEAD_BYTES)
               == size;
    ZSTD_freeDCtx(unpacker);
    *out = (Bytes){file, size};
    return ok;
}
