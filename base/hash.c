#include "base/hash.h"

#include <openssl/evp.h>
#include <stdlib.h>

static const char DIGITS[] = "0123456789abcdef";

Hash hash_of(Bytes data)
{
    Hasher hasher = {0};
    hasher_add(&hasher, data);
    return hasher_finish(&hasher);
}

bool hash_equal(const Hash *a, const Hash *b)
{
    return strcmp(a->hex, b->hex) == 0;
}

bool hash_parse(const char *text, Hash *out)
{
    if (!text || strspn(text, DIGITS) != HASH_DIGITS || text[HASH_DIGITS])
        return false;
    memcpy(out->hex, text, sizeof out->hex);
    return true;
}

static EVP_MD_CTX *context_of(Hasher *hasher)
{
    if (!hasher->context) {
        hasher->context = EVP_MD_CTX_new();
        if (!hasher->context || !EVP_DigestInit_ex(hasher->context, EVP_sha256(), NULL))
            abort(); /* no memory: as an arena does */
    }
    return hasher->context;
}

void hasher_add(Hasher *hasher, Bytes data)
{
    EVP_DigestUpdate(context_of(hasher), data.data, data.size);
}

Hash hasher_finish(Hasher *hasher)
{
    uint8_t digest[HASH_BYTES];
    EVP_DigestFinal_ex(context_of(hasher), digest, NULL);
    EVP_MD_CTX_free(hasher->context);
    hasher->context = NULL;

    Hash hash = {0};
    for (size_t i = 0; i < HASH_BYTES; i++) {
        hash.hex[2 * i] = DIGITS[digest[i] >> 4];
        hash.hex[2 * i + 1] = DIGITS[digest[i] & 15];
    }
    return hash;
}
