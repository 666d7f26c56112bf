/* A file as its difference from an earlier one, in RFC 9842's coding `dcz`: a skippable zstd frame
 * that holds the earlier file's SHA-256, and then zstd with that file as its dictionary. */
#pragma once
#include "base/bytes.h"

enum {
    DIFFERENCE_HASH_BYTES = 32,
    DIFFERENCE_HEAD_BYTES = 8 + DIFFERENCE_HASH_BYTES,
    DIFFERENCE_MOST_FILE_BYTES = 48 << 20, /* of either file, since both lie in memory */
    DIFFERENCE_MOST_BYTES = 16 << 20,      /* of one that we make */
};

typedef struct {
    Bytes bytes;
    uint8_t sha256[DIFFERENCE_HASH_BYTES];
} Dictionary;

/* The same files give the same bytes, with one version of zstd. False if the difference would be
 * no shorter than the file, or longer than DIFFERENCE_MOST_BYTES. */
bool difference_make(Arena *arena, const Dictionary *earlier, Bytes file, Bytes *out);

/* About the most memory that making one takes, with the two files. */
uint64_t difference_memory(uint64_t dictionary_bytes, uint64_t file_bytes);

/* The dictionary's hash, within `difference`; NULL if that does not start as one. */
const uint8_t *difference_dictionary(Bytes difference);

/* False unless it gives exactly `size` bytes. The caller must still check their hash. */
bool difference_apply(Arena *arena, const Dictionary *earlier, Bytes difference, size_t size,
                      Bytes *out);

/* The largest window that the RFC allows with a dictionary of this size. */
uint64_t difference_window_bytes(uint64_t dictionary_bytes);
