/* SHA-256, by OpenSSL: a program that uses this links libcrypto. */
#pragma once
#include "base/bytes.h"

enum { HASH_BYTES = 32, HASH_DIGITS = 2 * HASH_BYTES };

typedef struct {
    char hex[HASH_DIGITS + 1]; /* lower case */
} Hash;

Hash hash_of(Bytes data);
bool hash_equal(const Hash *a, const Hash *b);

/* False unless `text`, which may be NULL, is exactly 64 lower-case hex digits. */
bool hash_parse(const char *text, Hash *out);

/* A hash in the making. All zeros has been fed nothing. */
typedef struct {
    struct evp_md_ctx_st *context;
} Hasher;

void hasher_add(Hasher *hasher, Bytes data);

/* Releases the hasher, which may then start over. */
Hash hasher_finish(Hasher *hasher);
