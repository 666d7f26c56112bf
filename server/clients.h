/* The builds of kilnctl that the daemon hands out, which `make dist` makes.
 *
 * They are read once and stay in memory, so the bytes that are sent are those that were hashed,
 * whatever happens to the folder. */
#pragma once
#include "base/hash.h"

#include <sodium.h>

typedef struct {
    const char *name;
    Bytes bytes;
    Hash sha256;
    uint8_t blake2b[crypto_generichash_BYTES_MAX]; /* what a signature covers */
} ClientFile;

typedef LIST(ClientFile) ClientFiles;

/* Reads the files of `folder` whose names start with "kilnctl", in their names' order. NULL gives
 * none. A folder that has none, or one that is no client, fails as "invalid_setting". */
bool clients_load(Arena *arena, const char *folder, ClientFiles *out, Error *err);
