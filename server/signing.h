/* Ed25519 signatures in minisign's format.
 *
 * DATA/kilnd.key holds the one secret key, as "kilnd-key 1 BASE64" of its id and seed. It is read
 * anew for each use, so a rotation needs no restart. */
#pragma once
#include "storage/builds.h"

#include <sodium.h>

typedef struct {
    uint8_t id[8];
    uint8_t secret[crypto_sign_SECRETKEYBYTES];
} SigningKey;

bool signing_key_load(const char *path, SigningKey *out, Error *err);
void signing_key_forget(SigningKey *key);

/* As minisign prints it. */
const char *signing_key_id(Arena *arena, const SigningKey *key);

/* Makes a new key, lists its public half in the catalog, and only then lets it replace the old. */
bool signing_key_rotate(Arena *arena, Catalog *catalog, const char *path, Error *err);

/* Writes the public key file that minisign reads. */
bool signing_key_publish(Arena *arena, const char *secret_path, const char *public_path, Error *err);

/* Reads the artifact's blob, which also proves it whole, and fills in its signature. */
bool signing_sign(Arena *arena, Blobs *blobs, const char *key_path, const char *build,
                  Artifact *artifact, Error *err);
