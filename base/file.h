/* Whole files, in and out. */
#pragma once
#include "base/bytes.h"

/* A file that is missing, forbidden or a folder is the input's fault: code "unreadable_file". */
bool file_read(Arena *arena, const char *path, Bytes *out, Error *err);

/* Replaces `path` by renaming, so that no reader sees half a file. Does not sync. */
bool file_write(const char *path, Bytes data, Error *err);

/* The same, with the pieces one after another. */
bool file_write_pieces(const char *path, const Bytes *pieces, size_t count, Error *err);

bool file_exists(const char *path);

/* Makes `path` and every missing folder above it. */
bool file_make_folders(const char *path, Error *err);

/* Writes all of `data` to a descriptor. On failure errno says why. */
bool file_write_all(int descriptor, Bytes data);
