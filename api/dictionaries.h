/* The earlier files that differences are made from, in both directions. A blob that the caller may
 * not read is treated exactly as one that does not exist. */
#pragma once
#include "api/request.h"
#include "contract/difference.h"

/* Fails as "unknown_dictionary" unless the caller may read a blob with this hash, and it is small
 * enough. */
bool dictionary_find(const Request *request, const uint8_t sha256[DIFFERENCE_HASH_BYTES], Blob *out,
                     Error *err);

/* Fails in the same way if the blob is damaged. */
bool dictionary_load(const Request *request, Arena *arena, const Blob *blob, Bytes *out,
                     Error *err);

typedef struct {
    int descriptor; /* the caller's to close, and to read by pread */
    uint64_t size;
    Hash hash; /* of its own bytes */
} StoredDifference;

/* The blob as its difference from the request's Available-Dictionary. False if the blob must go
 * whole, for whatever reason. */
bool dictionary_subtract(Request *request, const Blob *blob, StoredDifference *out);
