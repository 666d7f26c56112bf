/* A build's events as a stream. It holds no more than one window, read from the catalog after the
 * last byte sent: so a slow client costs nothing, and a resumed stream is like any other. */
#include "api/routes.h"
#include "contract/event.h"
#include "server/log.h"
#include "storage/encoding.h"
#include "storage/outage.h"

#include <inttypes.h>

enum { BATCH_EVENTS = 32, WINDOW_BYTES = 32 << 10, BLOCK_BYTES = 4096, OUTAGE_WAIT_MS = 1000 };

/* Of a compact stream. Events resemble their neighbours, so a short memory packs them well. */
enum {
    PACKER_WINDOW_LOG = 14,
    PACKER_BYTES = 256 << 10,
    MOST_MANIFEST_BYTES = 16 << 10, /* beside a longer one, a round trip hardly counts */
};

static const int64_t LARGEST_SEQ = 1000000000000000; /* as openapi.json has it */

typedef struct {
    Request *request;
    ArenaMark batch_start; /* in the request's arena */
    bool server_sent;
    int64_t seq;        /* of the last event that ends in `unsent` */
    size_t begun_bytes; /* of the next one, which the window has cut */
    bool ended;         /* nothing follows `unsent` */
    Bytes unsent;
    bool owes_manifest;
    bool is_flushed; /* the request's packer holds nothing back */
    bool is_closed;  /* nor will it get more */
} Stream;

static void fill_window(Stream *stream, Arena *scratch, TextList events)
{
    Buffer window = {.arena = scratch};
    for (size_t i = 0; i < events.count && window.size < WINDOW_BYTES; i++) {
        const char *text = stream->server_sent
                               ? arena_printf(scratch, "id: %" PRId64 "\ndata: %s\n\n",
                                              stream->seq + 1, events.items[i])
                               : arena_printf(scratch, "%s\n", events.items[i]);
        size_t rest = strlen(text) - stream->begun_bytes, room = WINDOW_BYTES - window.size;
        buffer_append(&window, text + stream->begun_bytes, rest < room ? rest : room);
        stream->begun_bytes = rest > room ? stream->begun_bytes + room : 0;
        stream->seq += rest <= room;
    }
    stream->unsent = (Bytes){
        window.size ? arena_copy(stream->request->arena, window.data, window.size, 1) : NULL,
        window.size};
}

/* Fails as "not_found" once the build is deleted or the token has ended. */
static bool read_batch(Stream *stream, Error *err)
{
    Request *request = stream->request;
    Arena scratch = {0};
    Token token;
    Build build = {0};
    Transaction *tx = catalog_begin(request->server->store.catalog, CATALOG_READ, &scratch);
    bool found = tokens_find(tx, request->token.id, &token)
                 && request_find_build(request, tx, request->captures[0], &build);
    TextList events = events_after(tx, build.id, stream->seq, BATCH_EVENTS);
    if (found && events.count
        && !build.ended_ms) /* or their numbers could be given to other events */
        catalog_settle(tx);
    bool ok = request_commit_found(tx, found, "build", err);
    if (ok) {
        fill_window(stream, &scratch, events);
        stream->ended = build.ended_ms && stream->seq >= build.last_seq;
    }
    arena_destroy(&scratch);
    return ok;
}

static Bytes heartbeat(const Stream *stream)
{
    return bytes_of_text(stream->server_sent ? ":\n\n" : "\n");
}

/* Returns once there is something to send, or the build has ended. It outlasts an outage. */
static bool refill(Stream *stream)
{
    Request *request = stream->request;
    for (;;) {
        arena_rewind(request->arena, stream->batch_start);
        Error err;
        bool answered = read_batch(stream, &err);
        request_excuse_silence(request);
        if (!answered && !is_outage(&err)) {
            if (err.kind == ERROR_SERVER)
                log_failure("stream failed", &err, json_pack("{ss}", "request_id", request->id));
            return false;
        }
        if (stream->unsent.size || stream->ended)
            return true;
        Woken woken = request_wait(request, answered ? request->server->config->heartbeat_ms
                                                     : OUTAGE_WAIT_MS);
        bool is_mid_event =
            woken == WOKEN_BY_TIME && stream->begun_bytes; /* no place for a heartbeat */
        if (woken != WOKEN_BY_CHANGE && !is_mid_event) {
            stream->unsent = heartbeat(stream);
            return woken == WOKEN_BY_TIME;
        }
    }
}

/* Empty if the build has none or anything fails: the client then asks for it, and learns why. */
static Bytes manifest_line(Request *request)
{
    Arena scratch = {0};
    Build build;
    Artifact manifest;
    Buffer text = {.arena = &scratch};
    Transaction *tx = catalog_begin(request->server->store.catalog, CATALOG_READ, &scratch);
    bool found = request_find_build(request, tx, request->captures[0], &build)
                 && artifacts_find(tx, build.id, "manifest.json", &manifest);
    const char *line = "";
    if (catalog_commit(tx, &(Error){0}) && found && manifest.blob.size <= MOST_MANIFEST_BYTES
        && blobs_load(request->server->store.blobs, &manifest.blob, &text, &(Error){0})) {
        json_t *document =
            json_pack("{ss so}", "type", "manifest", "text", event_string(buffer_string(&text)));
        line = arena_printf(request->arena, "%s\n", encode_json_new(&scratch, document));
    }
    arena_destroy(&scratch);
    request_excuse_silence(request);
    return bytes_of_text(line);
}

/* Every window is flushed, so that no event waits for the next. */
static ssize_t hand_over_packed(Stream *stream, char *out, size_t room)
{
    if (stream->is_closed)
        return MHD_CONTENT_READER_END_OF_STREAM;
    bool is_last = stream->ended && !stream->owes_manifest;
    ZSTD_inBuffer plain = {stream->unsent.data, stream->unsent.size, 0};
    ZSTD_outBuffer packed = {out, room, 0};
    size_t left = ZSTD_compressStream2(stream->request->packer, &packed, &plain,
                                       is_last ? ZSTD_e_end : ZSTD_e_flush);
    if (ZSTD_isError(left))
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (plain.pos)
        stream->unsent = (Bytes){stream->unsent.data + plain.pos, plain.size - plain.pos};
    stream->is_flushed = !left;
    stream->is_closed = is_last && !left;
    return (ssize_t)packed.pos;
}

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t room)
{
    Stream *stream = context;
    bool is_drained = !stream->unsent.size && stream->is_flushed;
    if (position == 0)
        stream->batch_start = arena_mark(stream->request->arena);
    /* Breaking off, not ending, tells the client that there is more to resume. */
    if (is_drained && !stream->ended && !refill(stream))
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (!stream->unsent.size && stream->is_flushed && stream->ended && stream->owes_manifest) {
        stream->owes_manifest = false;
        stream->unsent = manifest_line(stream->request);
    }
    return stream->request->packer ? hand_over_packed(stream, out, room)
                                   : answer_hand_over(&stream->unsent, out, room);
}

/* Accept-Encoding does not ask for this, since a client that lists zstd may not undo it until it
 * has the whole answer. Without memory to spare, the stream goes plain. */
static void make_compact(Stream *stream)
{
    Request *request = stream->request;
    stream->owes_manifest = true;
    if (!holder_take(&request->holder, RESOURCE_TRANSFER_BYTES, PACKER_BYTES)
        || !(request->packer = ZSTD_createCCtx()))
        return;
    ZSTD_CCtx_setParameter(request->packer, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(request->packer, ZSTD_c_windowLog, PACKER_WINDOW_LOG);
    answer_header(request, "Content-Encoding", "zstd");
}

bool stream_events(Request *request, Error *err)
{
    const char *accept = request_header_list(request, "Accept");
    const char *last_id = request_header(request, "Last-Event-ID");
    const char *preferences = request_header_list(request, "Prefer");
    Stream *stream = NEW(request->arena, Stream, 1);
    *stream = (Stream){request, .server_sent = accept && strcasestr(accept, "text/event-stream"),
                       .is_flushed = true};
    if (!request_integer("after", request_parameter(request, "after"), 0, LARGEST_SEQ, &stream->seq,
                         err)
        || !request_integer("Last-Event-ID", last_id && *last_id ? last_id : NULL, 0, INT64_MAX,
                            &stream->seq, err)
        || !watch_open(catalog_watchers(request->server->store.catalog), request->captures[0],
                       &request->watch, err)
        || !read_batch(stream, err))
        return false;
    if (!stream->unsent.size && stream->ended)
        return answer_empty(request, MHD_HTTP_NO_CONTENT);
    if (!stream->unsent.size)
        stream->unsent = heartbeat(stream); /* the headers leave with the first bytes */
    if (!stream->server_sent && preferences && strcasestr(preferences, "compact"))
        make_compact(stream);
    request->is_streamed = true;
    answer_header(request, "X-Accel-Buffering", "no");
    return answer_with(request, MHD_HTTP_OK,
                       stream->server_sent ? "text/event-stream" : "application/x-ndjson",
                       MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_stream,
                                                         stream, NULL));
}
