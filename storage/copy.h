/* Copying between two catalogs or two blob stores, of whatever kinds. */
#pragma once
#include "storage/blobs.h"
#include "storage/catalog.h"

#include <jansson.h>

/* Adds all that `from` holds to `to`, which has no builds or tokens yet, but for what belongs to a
 * place and not to its users: nodes, objects, and settings that `to` has. A failure of either
 * transaction fails both. Returns the number of builds. */
int64_t copy_catalog(Transaction *from, Transaction *to);

typedef struct {
    int64_t copied, present; /* blobs: the second were there already */
    uint64_t bytes;          /* plain, of the first */
    TextList damaged;        /* hashes that could not be read, and were left out */
} CopiedBlobs;

/* Copies the blobs that a catalog names, checking each against its hash. Run again, it goes on from
 * where it was. */
bool copy_blobs(Arena *arena, Catalog *names, Blobs *from, Blobs *to, CopiedBlobs *out, Error *err);

/* A new object. */
json_t *copied_json(const CopiedBlobs *copied);
