/* Files, on any system. */
#pragma once
#include "base/bytes.h"

enum { DISK_MOST_TEXT_BYTES = 16 << 20, SHA256_HEX_SIZE = 65, BLAKE2B_BYTES = 64 };

/* A small file, with a NUL after its bytes. Fails with the code "unreadable_file". */
bool disk_read(Arena *arena, const char *path, Bytes *out, Error *err);

/* The same for all of standard input. */
bool disk_read_input(Arena *arena, Bytes *out, Error *err);

/* A name beside the file that nobody can foresee. */
const char *disk_draft_path(Arena *arena, const char *path);

/* Writes the file whole or not at all. */
bool disk_write(Arena *arena, const char *path, Bytes data, bool is_private, Error *err);

bool disk_make_folders(Arena *arena, const char *path, Error *err);

typedef struct {
    uint64_t size;
    char sha256[SHA256_HEX_SIZE];
    uint8_t blake2b[BLAKE2B_BYTES]; /* what a minisign signature covers */
} Digest;

Digest digest_of_bytes(Bytes bytes);

/* Streams the file, so its size costs no memory. */
bool digest_of_file(const char *path, Digest *out, Error *err);

/* The same without `blake2b`, for a file that has no signature. */
bool digest_of_source(const char *path, Digest *out, Error *err);

/* Whether the file is there with that hash. `digest` is of as much as could be read. */
bool disk_holds(const char *path, const char *sha256, Digest *digest);

/* Flushes the copy to the disk. `digest` is of what was copied. */
bool disk_copy(const char *from, const char *to, Digest *digest, Error *err);
