/* Checks minisign signatures, of the prehashed kind that kilnd makes. */
#pragma once
#include "clients/c/library/disk.h"

typedef struct {
    uint8_t algorithm[2], id[8], key[32];
} PublicKey;

typedef LIST(PublicKey) KeyRing;

/* Adds each line of `text` that is a key, and returns how many were. */
size_t key_ring_add(Arena *arena, KeyRing *ring, const char *text);

typedef struct {
    const char *name;  /* of the file, which the signature must repeat */
    const char *build; /* the id that it must repeat too; NULL accepts any */
    Digest digest;
} Signed;

/* `signature` is the text of NAME.minisig. Fails as ERROR_INPUT, with the code "unknown_key" or
 * "bad_signature". */
bool signature_check(Arena *arena, const KeyRing *ring, const char *signature, const Signed *file,
                     Error *err);
