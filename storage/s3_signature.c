#include "storage/s3_signature.h"

#include "base/hash.h"
#include "storage/encoding.h"

#include <sodium.h>

#define ALGORITHM "AWS4-HMAC-SHA256"

typedef struct {
    uint8_t bytes[crypto_auth_hmacsha256_BYTES];
} Mac;

static Mac mac_of(Bytes key, const char *text)
{
    Mac mac;
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key.data, key.size);
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)text, strlen(text));
    crypto_auth_hmacsha256_final(&state, mac.bytes);
    return mac;
}

/* The key is derived through each part of the scope in turn, and then signs the statement. */
static const char *signature_of(Arena *arena, const S3Setup *setup, const char *day,
                                const char *statement)
{
    Mac mac = mac_of(bytes_of_text(arena_printf(arena, "AWS4%s", setup->secret_key)), day);
    const char *const steps[] = {setup->region, "s3", "aws4_request", statement};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        mac = mac_of((Bytes){mac.bytes, sizeof mac.bytes}, steps[i]);
    return encode_hex(arena, (Bytes){mac.bytes, sizeof mac.bytes});
}

TextList s3_sign(Arena *arena, const S3Setup *setup, const S3Signed *request)
{
    char moment[sizeof "20270101T000000Z"];
    strftime(moment, sizeof moment, "%Y%m%dT%H%M%SZ", gmtime_r(&request->time, &(struct tm){0}));
    const char *day = arena_text(arena, moment, strcspn(moment, "T"));
    const char *scope = arena_printf(arena, "%s/%s/s3/aws4_request", day, setup->region);
    const char *const headers[][2] = {/* in the order of their names */
                                      {"host", request->host},
                                      {"x-amz-content-sha256", request->body_sha256},
                                      {"x-amz-date", moment},
                                      {"x-amz-security-token", setup->session_token}};
    TextList lines = {0};
    Buffer canonical = {.arena = arena}, names = {.arena = arena};
    buffer_printf(&canonical, "%s\n%s\n%s\n", request->method, request->path, request->query);
    for (size_t i = 0; i < COUNT_OF(headers) && headers[i][1]; i++) {
        LIST_PUSH(arena, &lines, arena_printf(arena, "%s: %s", headers[i][0], headers[i][1]));
        buffer_printf(&canonical, "%s:%s\n", headers[i][0], headers[i][1]);
        buffer_printf(&names, i ? ";%s" : "%s", headers[i][0]);
    }
    const char *signed_names = buffer_string(&names);
    buffer_printf(&canonical, "\n%s\n%s", signed_names, request->body_sha256);
    const char *statement = arena_printf(arena, ALGORITHM "\n%s\n%s\n%s", moment, scope,
                                         hash_of(buffer_bytes(&canonical)).hex);
    LIST_PUSH(
        arena, &lines,
        arena_printf(
            arena, "Authorization: " ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s",
            setup->access_key, scope, signed_names, signature_of(arena, setup, day, statement)));
    return lines;
}
