/* A file, read as a zstd stream, in little memory whatever its size. */
#pragma once
#include "base/error.h"

typedef struct Squeezer Squeezer;

bool squeezer_open(const char *path, Squeezer **out, Error *err);

/* `*filled` is 0 only at the end. */
bool squeezer_read(Squeezer *squeezer, void *room, size_t size, size_t *filled, Error *err);

/* How many of the file's bytes have been read. */
uint64_t squeezer_taken(const Squeezer *squeezer);

/* Takes NULL too. */
void squeezer_close(Squeezer *squeezer);
