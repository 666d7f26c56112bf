/* Kerosene's archive, .vault, version 1: a sorted directory, then the files without compression.
 * A file is stored under its key, which is its path in lower case with forward slashes. */
#pragma once
#include "base/bytes.h"

typedef struct {
    const char *key;
    Bytes data;
    uint32_t crc;   /* as stored; vault_write works out its own */
    bool is_mapped; /* from a file, so that a writer can let go of what it has written */
} VaultEntry;

typedef LIST(VaultEntry) Vault;

/* NULL for a path that is empty, holds a colon, climbs out with `..` or is over 65,535 bytes.
 * Only ASCII's capitals are lowered. */
const char *vault_key(Arena *arena, const char *path);

/* Checks the header and directory, but no CRC. The entries are sorted by key and borrow from
 * `file`. Fails with the code "corrupt_vault". */
bool vault_open(Arena *arena, Bytes file, Vault *out, Error *err);

/* `key` comes from vault_key. NULL if the vault has no such file. */
const VaultEntry *vault_find(const Vault *vault, const char *key);

/* Whether the entry's data matches its CRC. */
bool vault_entry_is_intact(const VaultEntry *entry);

/* By key. */
void vault_sort(Vault *vault);

/* Sorts `vault`, so the same files always give the same bytes. Keys must come from vault_key. */
Bytes vault_write(Arena *arena, Vault *vault);

/* The same into a file, without ever holding it whole. It takes each entry's `crc` on trust. */
bool vault_write_file(Arena *arena, Vault *vault, const char *path, Error *err);

uint32_t vault_crc(Bytes data);
