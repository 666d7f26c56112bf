/* Answers that are no refusals. */
#include "api/admission.h"
#include "api/negotiation.h"
#include "server/log.h"
#include "storage/encoding.h"

#include <zstd.h>

enum {
    SMALL_ANSWER_BYTES = 16 << 10, /* which the socket takes at once */
    SMALL_WORK_BYTES = 128 << 10,  /* which any request may take unasked */
    LEAST_PACKED_BYTES = 1 << 10,
};

void answer_header(Request *request, const char *name, const char *value)
{
    LIST_PUSH(request->arena, &request->answer_headers, (Parameter){name, value});
}

bool answer_with(Request *request, unsigned status, const char *type, struct MHD_Response *response)
{
    request->status = status;
    request->response = response;
    if (type)
        answer_header(request, "Content-Type", type);
    return true;
}

static ssize_t read_spooled(void *request, uint64_t position, char *out, size_t room)
{
    (void)position;
    return answer_hand_over_spooled(request, out, room);
}

bool answer_bytes(Request *request, unsigned status, const char *type, Bytes body)
{
    if (body.size <= SMALL_ANSWER_BYTES
        || holder_take(&request->holder, RESOURCE_TRANSFER_BYTES, (int64_t)body.size))
        return answer_with(
            request, status, type,
            MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_MUST_COPY));
    Error cause;
    if (admit_spooled(request, body.size, &cause) && spool_write(&request->unsent, body, &cause))
        return answer_with(request, status, type,
                           MHD_create_response_from_callback(body.size, SPOOLED_BLOCK_BYTES,
                                                             read_spooled, request, NULL));
    answer_problem(request, &cause);
    return true;
}

bool answer_empty(Request *request, unsigned status)
{
    return answer_bytes(request, status, NULL, (Bytes){0});
}

static Bytes line_of(const Request *request, json_t *document)
{
    return bytes_of_text(
        arena_printf(request->arena, "%s\n", encode_json_new(request->arena, document)));
}

bool answer_json(Request *request, unsigned status, json_t *document)
{
    return answer_bytes(request, status,
                        status >= 400 ? "application/problem+json" : "application/json",
                        line_of(request, document));
}

bool answer_packed_json(Request *request, unsigned status, json_t *document)
{
    Bytes text = line_of(request, document);
    if (text.size < LEAST_PACKED_BYTES
        || !accepts_coding(request_header_list(request, "Accept-Encoding"), "zstd"))
        return answer_bytes(request, status, "application/json", text);
    uint8_t *room = arena_take(request->arena, text.size, 1);
    size_t size = ZSTD_compress(room, text.size, text.data, text.size, 1);
    Bytes body = ZSTD_isError(size) ? text : (Bytes){room, size};
    answer_bytes(request, status, "application/json", body);
    if (body.data == room && request->status == status) /* it may have become a refusal */
        answer_header(request, "Content-Encoding", "zstd");
    return true;
}

bool answer_committed(Request *request, Transaction *tx, unsigned status, json_t *document,
                      Error *err)
{
    if (catalog_commit(tx, err))
        return answer_json(request, status, document);
    json_decref(document);
    return false;
}

Transaction *answer_await_memory(Request *request, Transaction *tx, int64_t bytes)
{
    if (bytes <= SMALL_WORK_BYTES)
        return tx;
    Error cause;
    bool ok = catalog_commit(tx, &cause);
    if (ok)
        holder_await_work(&request->holder, bytes);
    tx = request_begin(request, CATALOG_READ);
    if (!ok)
        catalog_fail(tx, &cause);
    return tx;
}

ssize_t answer_hand_over(Bytes *unsent, char *out, size_t room)
{
    size_t size = unsent->size < room ? unsent->size : room;
    if (!size)
        return MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(out, unsent->data, size);
    *unsent = (Bytes){unsent->data + size, unsent->size - size};
    return (ssize_t)size;
}

ssize_t answer_hand_over_spooled(Request *request, char *out, size_t room)
{
    size_t size;
    Error err;
    if (spool_read(&request->unsent, out, room, &size, &err))
        return size ? (ssize_t)size : MHD_CONTENT_READER_END_OF_STREAM;
    log_failure("answer failed", &err, json_pack("{ss}", "request_id", request->id));
    return MHD_CONTENT_READER_END_WITH_ERROR;
}
