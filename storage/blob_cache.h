/* A store's folder as the cache of its bucket. A file in it is whole, but unchecked until it is
 * read. Those used longest ago are dropped when there is too much. */
#pragma once
#include "storage/blobs_disk.h"

/* Moves a file into the cache, or removes it if it is too large for that. */
void blob_cache_adopt(Blobs *blobs, const BlobFile *file);

/* A blob that is fetched while it is read, so that its first bytes do not wait for its last. */
typedef struct {
    Arena *arena;
    BlobFile draft;
    const char *key; /* NULL once all is there */
    int descriptor;  /* of the draft; the caller closes it */
    uint64_t fetched;
} Fetch;

/* Fill in the arena and the hash. Of a blob that is lost, the draft stays empty. */
bool fetch_start(Blobs *blobs, Fetch *fetch, Error *err);

/* Makes the draft hold `size` bytes from `offset`, or all up to the blob's end. What lies before
 * `offset` may be dropped. */
bool fetch_reach(Blobs *blobs, Fetch *fetch, uint64_t offset, uint64_t size, Error *err);

/* Takes one that is all zeros, too. */
void fetch_close(Fetch *fetch);
