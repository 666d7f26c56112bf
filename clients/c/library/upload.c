#include "clients/c/library/upload.h"

#include "base/text.h"

#include <zstd.h>

enum {
    LEAST_RESUMED_BYTES = 2 << 10, /* less is sent again sooner than it is asked about */
    LONG_BYTES = 256 << 10,        /* worth asking what an earlier run has sent of it */
};

/* It stands for the very bytes that are sent, so that a later run comes to the same key. */
static const char *key_of(Arena *arena, const Upload *upload)
{
    Bytes bytes = upload->difference.size
                      ? upload->difference
                      : bytes_of_text(arena_printf(arena, "%s zstd %u", upload->digest->sha256,
                                                   ZSTD_versionNumber()));
    return arena_printf(arena, "%.32s", digest_of_bytes(bytes).sha256);
}

/* A server that cannot resume has no such route, and so has none of it. */
static bool ask_offset(KilnClient *client, const Upload *upload, const char *key, uint64_t *out)
{
    json_t *answer;
    Request request = {
        .path = arena_printf(&client->arena, "/v1/uploads/%s%s", key, upload->of_subject)};
    bool ok = http_json(client, &request, &answer);
    json_int_t offset = json_integer_value(json_object_get(answer, "offset"));
    json_decref(answer);
    *out = offset > 0 ? (uint64_t)offset : 0;
    if (upload->difference.size && *out > upload->difference.size)
        *out = 0;
    return ok || text_equal(client->err.code, "not_found");
}

/* What the server kept is gone, or did not fit the rest. */
static bool is_misfit(const char *code)
{
    return text_equal(code, "wrong_offset") || text_equal(code, "hash_mismatch")
           || text_equal(code, "invalid_body");
}

static Request rest_of(Arena *arena, const Upload *upload, Request request, const char *key,
                       uint64_t offset)
{
    request.file = upload->difference.size ? NULL : upload->file;
    request.difference = upload->difference;
    request.sent_before = offset;
    request.is_short = upload->digest->size < LONG_BYTES;
    if (key)
        request.headers[1] = arena_printf(arena, "Upload-Key: %s", key);
    if (offset)
        request.headers[2] = arena_printf(arena, "Upload-Offset: %llu", (unsigned long long)offset);
    return request;
}

bool upload_send(KilnClient *client, const Upload *upload, const Request *request, Bytes *answer)
{
    Arena *arena = &client->arena;
    uint64_t size = upload->difference.size ? upload->difference.size : upload->digest->size;
    const char *key = size >= LEAST_RESUMED_BYTES ? key_of(arena, upload) : NULL;
    uint64_t offset = 0, furthest = 0;
    if (size >= LONG_BYTES && !ask_offset(client, upload, key, &offset))
        return false;
    for (RetryState retries = {0};;) {
        Request rest = rest_of(arena, upload, *request, key, offset);
        Attempt attempt = http_attempt_text(client, &rest, &retries, answer);
        if (attempt == ATTEMPT_FAILED && offset && is_misfit(client->err.code)) {
            offset = 0;
            continue;
        }
        if (attempt != ATTEMPT_BROKEN)
            return attempt == ATTEMPT_DONE;
        if (!http_pause(client, &retries) || (key && !ask_offset(client, upload, key, &offset)))
            return false;
        if (offset > furthest) {
            furthest = offset;
            retries = (RetryState){0};
        }
    }
}
