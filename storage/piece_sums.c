#include "storage/piece_sums.h"

#include <inttypes.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SUM_DIGITS = 16 };

typedef struct {
    char hex[SUM_DIGITS + 1];
} Sum;

static Sum sum_of(Bytes piece)
{
    Sum sum;
    snprintf(sum.hex, sizeof sum.hex, "%016" PRIx64, (uint64_t)XXH3_64bits(piece.data, piece.size));
    return sum;
}

bool piece_sums_needed(const Blob *blob)
{
    return blob->size > BLOB_PIECE_BYTES;
}

void piece_sums_append(Buffer *sums, Bytes piece)
{
    buffer_text(sums, sum_of(piece).hex);
}

static bool take_piece(void *sums, Bytes piece, Error *err)
{
    (void)err;
    piece_sums_append(sums, piece);
    return true;
}

bool piece_sums_take(Arena *arena, Blobs *blobs, const Blob *blob, const char **out, Error *err)
{
    Buffer sums = {.arena = arena};
    if (!blobs_read(blobs, blob, take_piece, &sums, err))
        return false;
    *out = buffer_string(&sums);
    return true;
}

bool piece_sums_match(const char *sums, uint64_t index, Bytes piece)
{
    return index < strlen(sums) / SUM_DIGITS
           && memcmp(sums + index * SUM_DIGITS, sum_of(piece).hex, SUM_DIGITS) == 0;
}
