#include "api/body.h"

#include "api/dictionaries.h"
#include "api/routes.h"
#include "server/reclaim.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    ROOM_CHECK_BYTES = 1 << 20,
    SMALL_JSON_BYTES = 64 << 10,
    STEP_BYTES = 64 << 10,
    LONG_FILE_BYTES = 4 << 20,
    LONG_LIST_BYTES = 32 << 10,
    LONGEST_FRAME_HEAD_BYTES = 18,
    SPARE_JSON_ITEMS = 100, /* beside one for each file */
    MEMBERS_PER_FILE = 4,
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

static bool choose_coding(Body *body, Error *err)
{
    if (!coding_named(request_header(body->request, "Content-Encoding"), &body->coding)
        || (body->coding != CODING_NONE && body->kind == BODY_FORM)
        || (body->coding == CODING_DCZ && body->request->route->handle != put_blob))
        return error_set(err, ERROR_USAGE, "unsupported_encoding",
                         "the Content-Encoding may be zstd or gzip, or dcz for a blob, and a form "
                         "can have none");
    if (body->coding == CODING_DCZ && body->most_bytes > DIFFERENCE_MOST_FILE_BYTES)
        body->most_bytes = DIFFERENCE_MOST_FILE_BYTES;
    return true;
}

bool body_expect(Request *request, BodyKind kind, uint64_t most_bytes, Error *err)
{
    uint64_t declared = body_declared_bytes(request);
    if (declared > most_bytes)
        return too_large(most_bytes, err);
    Body *body = request->body = NEW(request->arena, Body, 1);
    *body = (Body){request, kind, most_bytes,
                   .spool = {request->server->store.blobs, {.arena = request->arena}},
                   .text.arena = &body->arena};
    return choose_coding(body, err)
           && (kind == BODY_JSON
               || (admit_by_server(request, declared, err)
                   && admit_upload(request, &body->reservation, declared, err)))
           && upload_resume(body, err);
}

bool body_expect_small_json(Request *request, Error *err)
{
    return body_expect(request, BODY_JSON, SMALL_JSON_BYTES, err);
}

/* For the bytes as they were sent, and again for the plain ones. */
static bool admit_growth(Body *body, uint64_t before, size_t more, Error *err)
{
    uint64_t after = before + more;
    if (after > body->most_bytes)
        return too_large(body->most_bytes, err);
    if (before / ROOM_CHECK_BYTES != after / ROOM_CHECK_BYTES
        && !reclaim_disk(body->request->server, 0))
        return error_set(err, ERROR_SERVER, "disk_full", "the service ran short of disk space");
    return body->kind == BODY_JSON || admit_upload(body->request, &body->reservation, after, err);
}

static bool take_plain(void *context, Bytes data, Error *err)
{
    Body *body = context;
    if (!admit_growth(body, body->plain_bytes, data.size, err))
        return false;
    body->plain_bytes += data.size;
    if (body->kind == BODY_FORM)
        return form_feed(body, data, err);
    if (body->kind == BODY_FILE)
        return blob_batch_write(body->batch, data, err);
    buffer_append(&body->text, data.data, data.size);
    return true;
}

static bool take_sent(Body *body, Bytes data, Error *err)
{
    return body->decoder ? decoder_feed(body->decoder, data, take_plain, body, err)
                         : take_plain(body, data, err);
}

/* Takes a difference's head off the spool, and refuses all that it can before memory is spent. */
static bool read_difference_head(Body *body, Error *err)
{
    uint8_t head[DIFFERENCE_HEAD_BYTES], frame[LONGEST_FRAME_HEAD_BYTES];
    size_t head_size, frame_size;
    if (!spool_read(&body->spool, head, sizeof head, &head_size, err)
        || !spool_peek(&body->spool, frame, sizeof frame, &frame_size, err))
        return false;
    const uint8_t *sha256 = difference_dictionary((Bytes){head, head_size});
    unsigned long long size = ZSTD_getFrameContentSize(frame, frame_size);
    if (!sha256 || size == ZSTD_CONTENTSIZE_ERROR)
        return error_set(err, ERROR_USAGE, "invalid_body",
                         "a dcz body starts with its dictionary's hash, and then a zstd frame");
    if (size != ZSTD_CONTENTSIZE_UNKNOWN && size > body->most_bytes)
        return too_large(body->most_bytes, err);
    return dictionary_find(body->request, sha256, &body->dictionary, err);
}

static bool open_decoder(Body *body, Error *err)
{
    Bytes dictionary = {0};
    return (body->coding != CODING_DCZ
            || dictionary_load(body->request, &body->arena, &body->dictionary, &dictionary, err))
           && decoder_open(&body->arena, body->coding, dictionary, &body->decoder, err);
}

/* Once its memory is granted. Works off all that was spooled. */
static bool begin(Body *body, Error *err)
{
    body->is_begun = true;
    if (body->kind != BODY_JSON)
        body->batch = blob_batch_create(body->request->server->store.blobs);
    bool ok = (body->coding == CODING_NONE || open_decoder(body, err))
              && (body->kind != BODY_FORM || form_open(body, err));
    uint8_t *step = arena_take(&body->arena, STEP_BYTES, 1);
    for (Bytes data = {step}; ok && body->spool.read < body->spool.written;)
        ok = spool_read(&body->spool, step, STEP_BYTES, &data.size, err)
             && take_sent(body, data, err);
    if (!body->stashed_as)
        spool_close(&body->spool);
    return ok;
}

static int64_t least_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* About the most memory that the body takes, from here until it is closed. */
static int64_t memory_needed(const Body *body)
{
    enum {
        BASE_BYTES = 256 << 10,
        BATCH_PIECES = 3,      /* plain, packed, and the compressor's tables */
        TEXT_COPIES = 3,       /* the buffer, what it outgrew, and the strings in it */
        LISTING_GROWTH = 64,   /* of a text of tiny values, when it is parsed */
        BYTES_PER_FILE = 1000, /* in a list or a form, with its rows */
    };
    int64_t plain = (int64_t)(body->coding == CODING_NONE ? body->sent_bytes : body->most_bytes);
    int64_t most_listed =
        (body->request->server->config->max_files + SPARE_JSON_ITEMS) * BYTES_PER_FILE;
    int64_t bytes = BASE_BYTES + decoder_memory(body->coding, body->dictionary.size);
    if (body->kind != BODY_FILE)
        bytes += least_of(plain, most_listed / LISTING_GROWTH) * LISTING_GROWTH;
    return bytes
           + (body->kind == BODY_JSON ? TEXT_COPIES * plain
                                      : BATCH_PIECES * least_of(plain, BLOB_PIECE_BYTES));
}

static bool feed(Body *body, Bytes data, Error *err)
{
    uint64_t before = body->sent_bytes;
    body->sent_bytes += data.size;
    if (!admit_growth(body, before, data.size, err)
        || (body->kind == BODY_JSON && !admit_spooled(body->request, data.size, err)))
        return false;
    if ((!body->is_begun || body->stashed_as) && !spool_write(&body->spool, data, err))
        return false;
    if (body->is_begun)
        return take_sent(body, data, err);
    bool turns_long = body->kind == BODY_FILE && body->coding != CODING_DCZ
                      && before < LONG_FILE_BYTES && body->sent_bytes >= LONG_FILE_BYTES;
    return !turns_long
           || !holder_take(&body->request->holder, RESOURCE_TRANSFER_BYTES, memory_needed(body))
           || begin(body, err);
}

bool body_feed(Body *body, Bytes data, Error *err)
{
    if (feed(body, data, err))
        return true;
    upload_forget(body);
    return false;
}

bool body_finish(Body *body, Error *err)
{
    upload_forget(body);
    if (body->coding == CODING_DCZ && !read_difference_head(body, err))
        return false;
    if (!body->is_begun) {
        holder_await_work(&body->request->holder, memory_needed(body));
        if (!begin(body, err))
            return false;
    }
    if (body->decoder && !decoder_finish(body->decoder, err))
        return false;
    if (body->kind != BODY_FILE)
        return body->kind == BODY_JSON || form_finish(body, err);
    LIST_PUSH(&body->arena, &body->files, (TreeFile){0});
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
    bool was_file = body->kind == BODY_FILE;
    pins_release(body->pin);
    form_close(body);
    json_decref(body->document);
    blob_batch_destroy(body->batch);
    decoder_close(body->decoder);
    spool_close(&body->spool);
    if (body->stashed_as)
        stash_trim(request->server->stash);
    arena_destroy(&body->arena);
    /* Or each of malloc's arenas would keep the many small pieces of one long list. */
    if (body->kind == BODY_JSON && body->plain_bytes > LONG_LIST_BYTES)
        malloc_trim(0);
    if (was_file) /* what any other holds is its answer's, which has yet to travel */
        holder_give_back(&request->holder, RESOURCE_TRANSFER_BYTES);
    holder_give_back(&request->holder, RESOURCE_WORK_BYTES);
    holder_give_back(&request->holder, RESOURCE_UPLOAD_BYTES);
}

/* Parsed, a text of tiny values takes a hundred times its size. Each value but the first follows a
 * comma or opens a list. */
static bool has_too_many_values(Bytes text, int64_t most_files)
{
    int64_t lists = 0, commas = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t letter = text.data[i];
        i += in_string && letter == '\\';
        in_string ^= letter == '"';
        lists += !in_string && (letter == '[' || letter == '{');
        commas += !in_string && letter == ',';
    }
    return lists > most_files || commas > most_files * MEMBERS_PER_FILE;
}

bool body_json(Request *request, Error *err, const char *format, ...)
{
    Body *body = request->body;
    Bytes text =
        body->text.size ? bytes_after_mark(buffer_bytes(&body->text)) : bytes_of_text("{}");
    if (has_too_many_values(text, request->server->config->max_files + SPARE_JSON_ITEMS))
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
