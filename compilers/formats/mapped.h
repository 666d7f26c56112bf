/* Files that are mapped, not read, so that a package of gigabytes is made in a few megabytes. */
#pragma once
#include "base/bytes.h"

/* Start one as `MappedFiles files = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    LIST(Bytes) files;
} MappedFiles;

/* The bytes last until mapped_close. Fails with the code "unreadable_file". */
bool mapped_open(MappedFiles *files, const char *path, Bytes *out, Error *err);
void mapped_close(MappedFiles *files);

typedef bool PieceSink(void *context, Bytes piece);

/* A sink whose context points at a descriptor. */
bool mapped_write_piece(void *descriptor, Bytes piece);

/* Hands on the bytes a piece at a time, until `sink` refuses one. If they are mapped, each piece
 * then leaves our memory, though it can still be read. */
bool mapped_pour(Bytes bytes, bool is_mapped, PieceSink *sink, void *context);

/* Replaces `to` by renaming, as file_write does. */
bool mapped_copy_file(const char *from, const char *to, size_t *size, Error *err);
