/* Copies of the files that last crossed the link, to make and read differences by. They lie in
 * `copies-1` in the client's cache folder. Each is named by the hash of its label, and holds the
 * hash of its bytes in hex, and then the bytes.
 *
 * All of this only saves time, so no failure of the cache is reported. */
#pragma once
#include "clients/c/library/client.h"
#include "contract/difference.h"

/* `folder` in the cache, and in it a name that stands for the label. NULL without a cache. */
const char *cache_path(KilnClient *client, const char *folder, const char *label);

/* The hash that a file of the cache starts with, or NULL. */
const char *cache_hash(KilnClient *client, const char *path);

/* Writes such a file, whole or not at all. */
void cache_write(KilnClient *client, const char *path, const char *sha256, Bytes bytes);

/* As digest_of_source, and it fails as that does. But the hash of a large file is kept in
 * `hashes-1`, so that a game's packages are not read for every build. */
bool cache_digest_of_source(KilnClient *client, const char *path, Digest *out);

/* A label tells one file from the others. It leaves out the server, which may have several
 * addresses. NULL if it has no copy. */
const char *copies_hash(KilnClient *client, const char *label);

/* False if there is none, or it is damaged. */
bool copies_load(KilnClient *client, Arena *arena, const char *label, Dictionary *out);

/* Copies the file, if it still has that digest. */
void copies_keep(KilnClient *client, const char *label, const char *path, const Digest *digest);

void copies_forget(KilnClient *client, const char *label);

/* Removes the oldest while they take too much room. */
void copies_trim(KilnClient *client);

/* False if the file cannot be read, or is too large for a difference. */
bool dictionary_of_file(Arena *arena, const char *path, Dictionary *out);
bool dictionary_has_hash(const Dictionary *dictionary, const char *sha256);
