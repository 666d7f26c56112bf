/* A checksum of each piece of a blob, in order. A frame's own checksum says that it is sound, but
 * not that it is in its place, and the blob's hash says so only at the end. These are taken in a
 * read that the hash has vouched for, and kept in the catalog, so that any piece can be served by
 * itself.
 *
 * As text, each is the XXH3 of 64 bits of the plain piece, in 16 hex digits. */
#pragma once
#include "storage/blobs.h"

/* A blob of one piece needs none, since its hash is checked before any of it is handed out. */
bool piece_sums_needed(const Blob *blob);

void piece_sums_append(Buffer *sums, Bytes piece);

/* Reads the whole blob. */
bool piece_sums_take(Arena *arena, Blobs *blobs, const Blob *blob, const char **out, Error *err);

bool piece_sums_match(const char *sums, uint64_t index, Bytes piece);
