/* Ed25519 signatures in minisign's format.
 *
 * DATA/kilnd.key holds the one secret key, as "kilnd-key 1 BASE64" of its id and seed. It is read
 * anew for each use, so a rotation needs no restart. */
#pragma once
#include "storage/builds.h"

/* A new array of every public key, as the API shows them. */
json_t *signing_keys_json(Transaction *tx, const char *secret_path);

/* Makes a new key, lists its public half in the catalog, and only then lets it replace the old. */
bool signing_key_rotate(Arena *arena, Catalog *catalog, const char *path, Error *err);

/* Lists the key in the catalog unless it is there, and writes the file that minisign reads. */
bool signing_key_publish(Arena *arena, Catalog *catalog, const char *secret_path,
                         const char *public_path, Error *err);

/* Reads the artifact's blob, which also proves it whole, and fills in its signature. */
bool signing_sign(Arena *arena, Blobs *blobs, const char *key_path, const char *build,
                  Artifact *artifact, Error *err);
