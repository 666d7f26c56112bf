#include "api/dictionaries.h"
#include "api/negotiation.h"
#include "api/routes.h"
#include "base/text.h"
#include "server/log.h"
#include "server/signing.h"
#include "storage/piece_sums.h"

#include <inttypes.h>
#include <unistd.h>

#define SIGNATURE_SUFFIX ".minisig"

enum { BLOCK_BYTES = 64 << 10, READER_BASE_BYTES = 256 << 10 };

/* A download holds a piece in memory for as long as its client takes over it. Beyond the party's
 * share of such memory, the piece waits on the disk instead. */
typedef struct {
    Request *request;
    const Artifact *artifact;
    bool packed; /* sends the stored frames as they are */
    bool is_spooled;
    uint64_t offset; /* of the next plain byte to read */
    Bytes unsent;    /* unless it is spooled */
} Download;

static int64_t piece_bytes(const Blob *blob)
{
    return blob->size < BLOB_PIECE_BYTES ? (int64_t)blob->size : BLOB_PIECE_BYTES;
}

static int64_t memory_to_read(const Blob *blob)
{
    return READER_BASE_BYTES + 2 * piece_bytes(blob);
}

static bool read_piece(Download *download, Error *err)
{
    Request *request = download->request;
    const Artifact *artifact = download->artifact;
    BlobPiece piece;
    if ((!request->reader
         && !blob_reader_open(request->server->store.blobs, &artifact->blob, download->offset,
                              &request->reader, err))
        || !blob_reader_next(request->reader, &piece, err))
        return false;
    if (piece.plain.size && piece_sums_needed(&artifact->blob)
        && !piece_sums_match(artifact->piece_sums, download->offset / BLOB_PIECE_BYTES,
                             piece.plain))
        return blob_reader_reject(request->reader, err);
    size_t skipped = piece.plain.size ? download->offset % BLOB_PIECE_BYTES : 0;
    Bytes wanted = {piece.plain.data + skipped, piece.plain.size - skipped};
    download->offset += wanted.size;
    download->unsent = download->packed ? piece.packed : wanted;
    return true;
}

static bool spool_piece(Download *download, Error *err)
{
    Request *request = download->request;
    holder_await_work(&request->holder, memory_to_read(&download->artifact->blob));
    spool_empty(&request->unsent);
    bool ok = read_piece(download, err) && spool_write(&request->unsent, download->unsent, err);
    download->unsent = (Bytes){0};
    if (request->reader)
        blob_reader_rest(request->reader);
    holder_give_back(&request->holder, RESOURCE_WORK_BYTES);
    return ok;
}

static bool next_piece(Download *download, Error *err)
{
    bool ok = download->is_spooled ? spool_piece(download, err) : read_piece(download, err);
    request_excuse_silence(download->request);
    return ok;
}

/* libmicrohttpd asks for no more than the length that the answer declared. */
static ssize_t read_download(void *context, uint64_t position, char *out, size_t room)
{
    (void)position;
    Download *download = context;
    Request *request = download->request;
    Error err;
    if (download->unsent.size || request->unsent.read < request->unsent.written
        || next_piece(download, &err))
        return download->is_spooled ? answer_hand_over_spooled(request, out, room)
                                    : answer_hand_over(&download->unsent, out, room);
    log_failure("download failed", &err, json_pack("{ss}", "request_id", request->id));
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

/* For an artifact that an earlier release stored, or that a worker made and nobody has signed. */
static bool make_up_sums(Request *request, Artifact *artifact, Error *err)
{
    if (artifact->piece_sums || !piece_sums_needed(&artifact->blob))
        return true;
    holder_await_work(&request->holder, memory_to_read(&artifact->blob));
    bool ok = piece_sums_take(request->arena, request->server->store.blobs, &artifact->blob,
                              &artifact->piece_sums, err);
    holder_give_back(&request->holder, RESOURCE_WORK_BYTES);
    if (!ok)
        return false;
    Transaction *tx = request_begin(request, CATALOG_WRITE);
    artifacts_keep_sums(tx, request->captures[0], artifact);
    catalog_commit(tx, &(Error){0}); /* if it fails, the next download takes them again */
    return true;
}

/* The first piece is read before any header goes out, so most damage gets a problem document. */
static bool open_download(Download *download, Error *err)
{
    Request *request = download->request;
    const Blob *blob = &download->artifact->blob;
    download->is_spooled =
        !holder_take(&request->holder, RESOURCE_TRANSFER_BYTES, memory_to_read(blob));
    request->is_streamed = true;
    return (!download->is_spooled || admit_spooled(request, (uint64_t)piece_bytes(blob), err))
           && next_piece(download, err);
}

static void describe(Request *request, const char *tag)
{
    answer_header(request, "ETag", tag);
    answer_header(request, "Accept-Ranges", "bytes");
    answer_header(request, "Vary", "Accept-Encoding, Available-Dictionary");
    answer_header(request, "Cache-Control", "private, no-cache");
    answer_header(request, "Content-Disposition", "attachment"); /* the URL ends in its name */
}

static void describe_range(Request *request, Range range, uint64_t total)
{
    if (range.kind == RANGE_PART)
        answer_header(request, "Content-Range",
                      arena_printf(request->arena, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64,
                                   range.start, range.start + range.size - 1, total));
}

static unsigned status_of(Range range)
{
    return range.kind == RANGE_PART ? MHD_HTTP_PARTIAL_CONTENT : MHD_HTTP_OK;
}

/* False if the blob must go whole. A range counts a difference's own bytes only if If-Range names
 * a difference, and otherwise means plain bytes. */
static bool send_difference(Request *request, const Blob *blob)
{
    const char *if_range = request_header(request, "If-Range");
    const char *wanted = request_header(request, "Range");
    StoredDifference difference;
    if ((wanted && !(if_range && text_ends_any_case(if_range, "-dcz\"")))
        || !dictionary_subtract(request, blob, &difference))
        return false;
    const char *tag = arena_printf(request->arena, "\"%s-dcz\"", difference.hash.hex);
    Range range = range_parse(wanted && text_equal(if_range, tag) ? wanted : NULL, difference.size);
    if (range.kind == RANGE_UNSATISFIABLE)
        range = range_parse(NULL, difference.size);
    describe(request, tag);
    if (etag_is_listed(request_header_list(request, "If-None-Match"), tag)) {
        close(difference.descriptor);
        return answer_empty(request, MHD_HTTP_NOT_MODIFIED);
    }
    answer_header(request, "Content-Encoding", "dcz");
    describe_range(request, range, difference.size);
    struct MHD_Response *response =
        MHD_create_response_from_fd_at_offset64(range.size, difference.descriptor, range.start);
    if (!response)
        close(difference.descriptor);
    return answer_with(request, status_of(range), "application/octet-stream", response);
}

static bool send_blob(Request *request, Artifact *artifact, Error *err)
{
    Arena *arena = request->arena;
    const Blob *blob = &artifact->blob;
    const char *tag = arena_printf(arena, "\"%s\"", blob->hash.hex);
    const char *if_range = request_header(request, "If-Range");
    Range range = range_parse(
        !if_range || text_equal(if_range, tag) ? request_header(request, "Range") : NULL,
        blob->size);
    Download *download = NEW(arena, Download, 1);
    *download =
        (Download){request, artifact,
                   range.kind == RANGE_WHOLE
                       && accepts_coding(request_header_list(request, "Accept-Encoding"), "zstd"),
                   .offset = range.start};
    if (download->packed)
        tag = arena_printf(arena, "\"%s-zstd\"", blob->hash.hex);

    if (etag_is_listed(request_header_list(request, "If-None-Match"), tag)) {
        describe(request, tag);
        return answer_empty(request, MHD_HTTP_NOT_MODIFIED);
    }
    if (range.kind == RANGE_UNSATISFIABLE) {
        answer_header(request, "Content-Range",
                      arena_printf(arena, "bytes */%" PRIu64, blob->size));
        return error_set(err, ERROR_USAGE, "invalid_range", "the artifact has %" PRIu64 " bytes",
                         blob->size);
    }
    if (!make_up_sums(request, artifact, err) || !open_download(download, err))
        return false;
    describe(request, tag);
    if (download->packed)
        answer_header(request, "Content-Encoding", "zstd");
    describe_range(request, range, blob->size);
    return answer_with(
        request, status_of(range), "application/octet-stream",
        MHD_create_response_from_callback(download->packed ? MHD_SIZE_UNKNOWN : range.size,
                                          download->is_spooled ? SPOOLED_BLOCK_BYTES : BLOCK_BYTES,
                                          read_download, download, NULL));
}

static bool send_signature(Request *request, Artifact *artifact, Error *err)
{
    if (!artifact->signature)
        holder_await_work(&request->holder, memory_to_read(&artifact->blob));
    bool ok = signing_make_up(request->arena, &request->server->store, request->captures[0],
                              artifact, err);
    holder_give_back(&request->holder, RESOURCE_WORK_BYTES);
    return ok
           && answer_bytes(request, MHD_HTTP_OK, "text/plain; charset=utf-8",
                           bytes_of_text(artifact->signature));
}

bool get_artifact(Request *request, Error *err)
{
    const char *name = request->captures[1];
    bool wants_signature = text_ends_any_case(name, SIGNATURE_SUFFIX);
    if (wants_signature)
        name = arena_text(request->arena, name, strlen(name) - strlen(SIGNATURE_SUFFIX));
    Build build;
    Artifact *artifact = NEW(request->arena, Artifact, 1);
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool found = request_find_build(request, tx, request->captures[0], &build)
                 && artifacts_find(tx, build.id, name, artifact);
    if (!request_commit_found(tx, found, "artifact", err))
        return false;
    return wants_signature
               ? send_signature(request, artifact, err)
               : send_difference(request, &artifact->blob) || send_blob(request, artifact, err);
}
