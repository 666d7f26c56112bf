#include "api/body.h"

#include "base/text.h"
#include "server/reclaim.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    MOST_WINDOW_LOG = 23, /* 8 MiB, as RFC 9659 sets for HTTP */
    ROOM_CHECK_BYTES = 16 << 20,
    MARKS_PER_FILE = 8,
    SMALL_JSON_BYTES = 64 << 10,
};

static bool too_large(uint64_t most_bytes, Error *err)
{
    return error_set(err, ERROR_LIMIT, "too_large",
                     "the body is over the limit of %" PRIu64 " bytes", most_bytes);
}

uint64_t body_declared_bytes(const Request *request)
{
    const char *length = request_header(request, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

static bool choose_encoding(Body *body, Error *err)
{
    const char *encoding = request_header(body->request, "Content-Encoding");
    if (!encoding || text_equal_any_case(encoding, "identity"))
        return true;
    if (!text_equal_any_case(encoding, "zstd") || body->kind == BODY_FORM)
        return error_set(err, ERROR_USAGE, "unsupported_encoding",
                         "the only Content-Encoding is zstd, and a form can have none");
    body->decompressor = ZSTD_createDCtx();
    if (!body->decompressor)
        return error_from_errno(err, "cannot decompress a body");
    ZSTD_DCtx_setParameter(body->decompressor, ZSTD_d_windowLogMax, MOST_WINDOW_LOG);
    return true;
}

bool body_expect(Request *request, BodyKind kind, uint64_t most_bytes, Error *err)
{
    if (body_declared_bytes(request) > most_bytes)
        return too_large(most_bytes, err);
    Body *body = request->body = NEW(request->arena, Body, 1);
    *body = (Body){request, kind, most_bytes, .text.arena = request->arena};
    if (kind != BODY_JSON)
        body->batch = blob_batch_create(request->server->store.blobs);
    return choose_encoding(body, err) && (kind != BODY_FORM || form_open(body, err));
}

bool body_expect_small_json(Request *request, Error *err)
{
    return body_expect(request, BODY_JSON, SMALL_JSON_BYTES, err);
}

static bool take_plain(Body *body, Bytes data, Error *err)
{
    uint64_t before = body->plain_bytes;
    body->plain_bytes += data.size;
    if (body->plain_bytes > body->most_bytes)
        return too_large(body->most_bytes, err);
    if (before / ROOM_CHECK_BYTES != body->plain_bytes / ROOM_CHECK_BYTES
        && !server_has_room(body->request->server, 0))
        return error_set(err, ERROR_SERVER, "disk_full", "the service ran short of disk space");
    if (body->kind == BODY_FORM)
        return form_feed(body, data, err);
    if (body->kind == BODY_FILE)
        return blob_batch_write(body->batch, data, err);
    buffer_append(&body->text, data.data, data.size);
    return true;
}

static bool decompress(Body *body, Bytes data, Error *err)
{
    uint8_t plain[64 << 10];
    ZSTD_inBuffer in = {data.data, data.size, 0};
    ZSTD_outBuffer out = {plain, sizeof plain, 0};
    /* A full buffer in mid-frame may have more behind it, though all the input is taken. */
    while (in.pos < in.size || (out.pos == out.size && body->in_frame)) {
        out.pos = 0;
        size_t status = ZSTD_decompressStream(body->decompressor, &out, &in);
        if (ZSTD_isError(status))
            return error_set(err, ERROR_USAGE, "invalid_body", "the body is not valid zstd: %s",
                             ZSTD_getErrorName(status));
        body->in_frame = status != 0;
        if (!take_plain(body, (Bytes){plain, out.pos}, err))
            return false;
    }
    return true;
}

bool body_feed(Body *body, Bytes data, Error *err)
{
    body->sent_bytes += data.size;
    if (body->sent_bytes > body->most_bytes)
        return too_large(body->most_bytes, err);
    return body->decompressor ? decompress(body, data, err) : take_plain(body, data, err);
}

bool body_finish(Body *body, Error *err)
{
    if (body->in_frame)
        return error_set(err, ERROR_USAGE, "invalid_body", "the body ends inside a zstd frame");
    if (body->kind == BODY_FORM)
        return form_finish(body, err);
    if (body->kind == BODY_JSON)
        return true;
    LIST_PUSH(body->request->arena, &body->files, (TreeFile){0});
    return blob_batch_end(body->batch, &body->files.items[0].blob, err);
}

bool body_store(Body *body, Error *err)
{
    body->pin = pins_hold(body->request->server->store.blobs, &body->files);
    return blob_batch_commit(body->batch, err);
}

void body_unstore(Body *body, const Error *cause)
{
    if (cause->kind == ERROR_SERVER)
        return;
    reclaim_pinned(body->request->server, body->pin);
    body->pin = NULL;
}

void body_close(Request *request)
{
    Body *body = request->body;
    request->body = NULL;
    if (!body)
        return;
    pins_release(body->pin);
    form_close(body);
    json_decref(body->document);
    blob_batch_destroy(body->batch);
    ZSTD_freeDCtx(body->decompressor);
}

/* Parsed, a text of tiny values takes a hundred times its size. Each value but the first follows
 * one of these marks. */
static int64_t count_marks(Bytes text)
{
    int64_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == ',' || text.data[i] == '[' || text.data[i] == '{';
    return count;
}

bool body_json(Request *request, Error *err, const char *format, ...)
{
    Body *body = request->body;
    Bytes text =
        body->text.size ? bytes_after_mark(buffer_bytes(&body->text)) : bytes_of_text("{}");
    if (count_marks(text) > (request->server->config->max_files + 100) * MARKS_PER_FILE)
        return error_set(err, ERROR_LIMIT, "too_large", "the body holds too many values");
    json_error_t cause;
    body->document = json_loadb((const char *)text.data, text.size, JSON_REJECT_DUPLICATES, &cause);
    if (!body->document)
        return error_set(err, ERROR_USAGE, "invalid_body",
                         "the body is not JSON: line %d, column %d: %s", cause.line, cause.column,
                         cause.text);
    va_list results;
    va_start(results, format);
    int status = json_vunpack_ex(body->document, &cause, JSON_STRICT, format, results);
    va_end(results);
    return status == 0
           || error_set(err, ERROR_USAGE, "invalid_body", "in the body: %s", cause.text);
}
