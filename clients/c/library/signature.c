#include "clients/c/library/signature.h"

#include "base/text.h"

#include <sodium.h>

#define TRUSTED_PREFIX "trusted comment: "

enum { UNTRUSTED_LINE, SIGNATURE_LINE, COMMENT_LINE, COMMENT_SIGNATURE_LINE, LINE_COUNT };

typedef struct {
    uint8_t algorithm[2], key_id[8], signature[crypto_sign_BYTES];
} Signature;

static TextList lines_of(Arena *arena, const char *text)
{
    TextList lines = {0};
    for (const char *at = text; *at; at += strspn(at, "\r\n")) {
        size_t length = strcspn(at, "\r\n");
        LIST_PUSH(arena, &lines, arena_text(arena, at, length));
        at += length;
    }
    return lines;
}

static bool decode(const char *line, void *out, size_t size)
{
    size_t got = 0;
    return sodium_base642bin(out, size, line, strlen(line), " \t", &got, NULL,
                             sodium_base64_VARIANT_ORIGINAL)
               == 0
           && got == size;
}

size_t key_ring_add(Arena *arena, KeyRing *ring, const char *text)
{
    size_t before = ring->count;
    TextList lines = lines_of(arena, text);
    for (size_t i = 0; i < lines.count; i++) {
        PublicKey key;
        if (decode(lines.items[i], &key, sizeof key) && memcmp(key.algorithm, "Ed", 2) == 0)
            LIST_PUSH(arena, ring, key);
    }
    return ring->count - before;
}

static const PublicKey *find_key(const KeyRing *ring, const Signature *signature)
{
    for (size_t i = 0; i < ring->count; i++)
        if (memcmp(ring->items[i].id, signature->key_id, sizeof signature->key_id) == 0)
            return &ring->items[i];
    return NULL;
}

static bool comment_is_signed(Arena *arena, const PublicKey *key, const Signature *signature,
                              const char *comment, const char *line)
{
    uint8_t comment_signature[crypto_sign_BYTES];
    Buffer message = {.arena = arena};
    buffer_append(&message, signature->signature, sizeof signature->signature);
    buffer_text(&message, comment);
    return decode(line, comment_signature, sizeof comment_signature)
           && crypto_sign_verify_detached(comment_signature, message.data, message.size, key->key)
                  == 0;
}

static bool comment_says(Arena *arena, const char *comment, const char *field, const char *value)
{
    return strstr(arena_printf(arena, "\t%s\t", comment),
                  arena_printf(arena, "\t%s:%s\t", field, value));
}

static bool refuse(const Signed *file, const char *problem, Error *err)
{
    return error_set(err, ERROR_INPUT, "bad_signature", "%s %s", file->name, problem);
}

bool signature_check(Arena *arena, const KeyRing *ring, const char *text, const Signed *file,
                     Error *err)
{
    TextList lines = lines_of(arena, text);
    Signature signature;
    if (lines.count != LINE_COUNT
        || !decode(lines.items[SIGNATURE_LINE], &signature, sizeof signature)
        || memcmp(signature.algorithm, "ED", 2) != 0
        || !bytes_start_with(bytes_of_text(lines.items[COMMENT_LINE]), TRUSTED_PREFIX))
        return refuse(file, "has a damaged signature", err);
    const PublicKey *key = find_key(ring, &signature);
    if (!key)
        return error_set(err, ERROR_INPUT, "unknown_key",
                         "%s is signed by a key that is not trusted; if the server's operator "
                         "changed it, give the new one or log in again",
                         file->name);

    const char *comment = lines.items[COMMENT_LINE] + strlen(TRUSTED_PREFIX);
    if (crypto_sign_verify_detached(signature.signature, file->digest.blake2b, BLAKE2B_BYTES,
                                    key->key)
        || !comment_is_signed(arena, key, &signature, comment, lines.items[COMMENT_SIGNATURE_LINE]))
        return refuse(file, "does not match its signature", err);
    if (!comment_says(arena, comment, "file", file->name))
        return refuse(file, "was signed under another name", err);
    return !file->build || comment_says(arena, comment, "build", file->build)
           || refuse(file, "belongs to another build", err);
}
