/* Quake 3's package, .pk3, which is a zip. Only this module sees minizip. Unlike an upload, a
 * package is read in any order, and only the files that are asked for are inflated. */
#pragma once
#include "compilers/formats/archive/vault.h"

/* Of one file in a package, once inflated. */
enum { PK3_MOST_FILE_BYTES = 256 << 20 };

typedef struct {
    const char *key; /* as vault_key makes it */
    uint64_t size;
    uint64_t place;   /* of its record in the directory */
    const char *name; /* as it is spelled there */
} Pk3Entry;

typedef struct {
    Bytes file;
    LIST(Pk3Entry) entries; /* the files, sorted by key */
} Pk3;

/* Borrows `file`. Fails, as pk3_read does, with the code "bad_archive". */
bool pk3_open(Arena *arena, Bytes file, Pk3 *out, Error *err);

/* Whether the file is a zip whose directory has more entries, without taking that into memory. */
bool pk3_lists_more_than(Bytes file, size_t entries);

/* `key` comes from vault_key. NULL if the package has no such file. */
const Pk3Entry *pk3_find(const Pk3 *pk3, const char *key);

/* Checks the file's CRC. Safe to call from any thread. */
bool pk3_read(Arena *arena, const Pk3 *pk3, const Pk3Entry *entry, Bytes *out, Error *err);

/* Sorts `files`, and stores no date, so the same files always give the same bytes. */
bool pk3_write(Arena *arena, Vault *files, Bytes *out, Error *err);
bool pk3_write_file(Vault *files, const char *path, Error *err);
