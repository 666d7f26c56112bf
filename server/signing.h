/* Ed25519 signatures in minisign's format.
 *
 * DATA/kilnd.key holds the one secret key, as "kilnd-key 1 BASE64" of its id and seed. It is read
 * anew for each use, so a rotation needs no restart. */
#pragma once
#include "server/clients.h"
#include "server/store.h"
#include "storage/builds.h"
#include "storage/public_keys.h"

/* A new array of every public key, as the API shows them. */
json_t *signing_keys_json(Transaction *tx, const char *secret_path);

/* Writes a new key, which no catalog lists yet. */
bool signing_key_create(Arena *arena, const char *path, PublicKey *public_key, Error *err);
bool signing_key_list(Transaction *tx, const char *secret_path, Error *err);

/* Makes a new key, lists its public half in the catalog, and only then lets it replace the old. */
bool signing_key_rotate(Arena *arena, Catalog *catalog, const char *path, Error *err);

/* Lists the key in the catalog unless it is there, and writes the file that minisign reads. */
bool signing_key_publish(Arena *arena, Catalog *catalog, const char *secret_path,
                         const char *public_path, Error *err);

/* Reads the artifact's blob, which also proves it whole, and fills in its signature. */
bool signing_sign(Arena *arena, Blobs *blobs, const char *key_path, const char *build,
                  Artifact *artifact, Error *err);

/* Signs an artifact that a worker, which has no key, has left unsigned in the catalog. Of two nodes
 * that do so at once, both get the signature of the first. */
bool signing_make_up(Arena *arena, const Store *store, const char *build, Artifact *artifact,
                     Error *err);

/* Gives the text of a .minisig file whose trusted comment is "kilnd client NAME". A stranger can
 * have any bytes signed as an artifact, but an artifact's comment always starts with "timestamp:".
 */
bool signing_sign_client(Arena *arena, const char *key_path, const ClientFile *file,
                         const char **out, Error *err);
