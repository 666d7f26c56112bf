#include "api/negotiation.h"
#include "api/routes.h"
#include "base/text.h"
#include "server/log.h"
#include "server/signing.h"

#include <inttypes.h>

#define SIGNATURE_SUFFIX ".minisig"

enum { BLOCK_BYTES = 64 << 10 };

typedef struct {
    Request *request;
    bool packed; /* sends the stored frames as they are */
    Bytes unsent;
} Download;

static bool next_piece(Download *download, Error *err)
{
    BlobPiece piece;
    bool ok = blob_reader_next(download->request->reader, &piece, err);
    request_excuse_silence(download->request);
    download->unsent = download->packed ? piece.packed : piece.plain;
    return ok;
}

/* libmicrohttpd asks for no more than the length that the answer declared. */
static ssize_t read_download(void *context, uint64_t position, char *out, size_t room)
{
    (void)position;
    Download *download = context;
    Error err;
    if (download->unsent.size || next_piece(download, &err))
        return answer_hand_over(&download->unsent, out, room);
    log_failure("download failed", &err, json_pack("{ss}", "request_id", download->request->id));
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

/* The first piece is read before any header goes out, so most damage gets a problem document. */
static bool open_download(Download *download, const Blob *blob, uint64_t start, Error *err)
{
    Request *request = download->request;
    if (!blob_reader_open(request->server->store.blobs, blob, start, &request->reader, err)
        || !next_piece(download, err))
        return false;
    size_t skipped = start % BLOB_PIECE_BYTES;
    download->unsent = (Bytes){download->unsent.data + skipped, download->unsent.size - skipped};
    return true;
}

static void describe(Request *request, const char *tag)
{
    answer_header(request, "ETag", tag);
    answer_header(request, "Accept-Ranges", "bytes");
    answer_header(request, "Vary", "Accept-Encoding");
    answer_header(request, "Cache-Control", "private, no-cache");
    answer_header(request, "Content-Disposition", "attachment"); /* the URL ends in its name */
}

static bool send_blob(Request *request, const Artifact *artifact, Error *err)
{
    Arena *arena = request->arena;
    const Blob *blob = &artifact->blob;
    const char *tag = arena_printf(arena, "\"%s\"", blob->hash.hex);
    const char *if_range = request_header(request, "If-Range");
    Range range = range_parse(
        !if_range || text_equal(if_range, tag) ? request_header(request, "Range") : NULL,
        blob->size);
    Download *download = NEW(arena, Download, 1);
    *download = (Download){
        request, range.kind == RANGE_WHOLE
                     && accepts_coding(request_header(request, "Accept-Encoding"), "zstd")};
    if (download->packed)
        tag = arena_printf(arena, "\"%s-zstd\"", blob->hash.hex);

    if (etag_is_listed(request_header(request, "If-None-Match"), tag)) {
        describe(request, tag);
        return answer_empty(request, MHD_HTTP_NOT_MODIFIED);
    }
    if (range.kind == RANGE_UNSATISFIABLE) {
        answer_header(request, "Content-Range",
                      arena_printf(arena, "bytes */%" PRIu64, blob->size));
        return error_set(err, ERROR_USAGE, "invalid_range", "the artifact has %" PRIu64 " bytes",
                         blob->size);
    }
    if (!open_download(download, blob, range.start, err))
        return false;
    describe(request, tag);
    if (download->packed)
        answer_header(request, "Content-Encoding", "zstd");
    if (range.kind == RANGE_PART)
        answer_header(request, "Content-Range",
                      arena_printf(arena, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, range.start,
                                   range.start + range.size - 1, blob->size));
    return answer_with(
        request, range.kind == RANGE_PART ? MHD_HTTP_PARTIAL_CONTENT : MHD_HTTP_OK,
        "application/octet-stream",
        MHD_create_response_from_callback(download->packed ? MHD_SIZE_UNKNOWN : range.size,
                                          BLOCK_BYTES, read_download, download, NULL));
}

bool get_artifact(Request *request, Error *err)
{
    const char *name = request->captures[1];
    bool wants_signature = text_ends_any_case(name, SIGNATURE_SUFFIX);
    if (wants_signature)
        name = arena_text(request->arena, name, strlen(name) - strlen(SIGNATURE_SUFFIX));
    Build build;
    Artifact artifact;
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool found = request_find_build(request, tx, request->captures[0], &build)
                 && artifacts_find(tx, build.id, name, &artifact);
    if (!request_commit_found(tx, found, "artifact", err))
        return false;
    if (wants_signature)
        return signing_make_up(request->arena, &request->server->store, build.id, &artifact, err)
               && answer_bytes(request, MHD_HTTP_OK, "text/plain; charset=utf-8",
                               bytes_of_text(artifact.signature));
    return send_blob(request, &artifact, err);
}
