/* A file, read as a zstd stream, in little memory whatever its size. */
#pragma once
#include "base/error.h"

typedef struct Compressor Compressor;

/* The stream is the same each time, and starts here after its first `skipped` bytes. */
bool compressor_open(const char *path, uint64_t skipped, Compressor **out, Error *err);

/* `*filled` is 0 only at the end. */
bool compressor_read(Compressor *compressor, void *room, size_t size, size_t *filled, Error *err);

/* How many of the file's bytes have been read. */
uint64_t compressor_taken(const Compressor *compressor);

/* Takes NULL too. */
void compressor_close(Compressor *compressor);
