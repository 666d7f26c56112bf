#include "storage/s3_transfer.h"

#include "base/hash.h"
#include "base/version.h"
#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/outage.h"
#include "storage/s3_signature.h"

#include <errno.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <openssl/md5.h>
#include <unistd.h>

enum { MOST_TEXT_BYTES = 8 << 20 };

static uint64_t body_size(const S3Request *request)
{
    return request->upload ? request->upload->size : request->body.size;
}

static size_t give_body(char *out, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    const S3Request *request = transfer->request;
    uint64_t left = body_size(request) - transfer->sent;
    ssize_t given = (ssize_t)(left < size * count ? left : size * count);
    if (request->upload)
        given = pread(request->upload->descriptor, out, (size_t)given,
                      (off_t)(request->upload->offset + transfer->sent));
    else if (given)
        memcpy(out, request->body.data + transfer->sent, (size_t)given);
    if (given < 0) {
        transfer->local_fault = errno;
        return CURL_READFUNC_ABORT;
    }
    transfer->sent += (uint64_t)given;
    return (size_t)given;
}

/* libcurl starts over by itself when a connection that it kept turns out to be closed. */
static int rewind_body(void *context, curl_off_t offset, int origin)
{
    (void)origin;
    ((Transfer *)context)->sent = (uint64_t)offset;
    return CURL_SEEKFUNC_OK;
}

static long status_of(const Transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* libcurl takes a connection that closes amid the headers for an answer without a body. */
static size_t take_header(char *line, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    transfer->head_ended |= (*line == '\r' || *line == '\n') && status_of(transfer) >= 200;
    return size * count;
}

static size_t take_answer(char *data, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    S3Request *request = transfer->request;
    const S3Span *span = request->download;
    size *= count;
    if (!span || status_of(transfer) / 100 != 2) {
        buffer_append(&transfer->text, data, size);
        return transfer->text.size <= MOST_TEXT_BYTES ? size : 0;
    }
    if (request->downloaded + size > span->size)
        return 0;
    errno = ENOSPC; /* of a short write */
    if (pwrite(span->descriptor, data, size, (off_t)(span->offset + request->downloaded))
        != (ssize_t)size) {
        transfer->local_fault = errno;
        return 0;
    }
    request->downloaded += size;
    return size;
}

/* libcurl's own limit is on speed, and the white space that keeps a long answer alive is too slow
 * for even its lowest. */
static int is_silent(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                     curl_off_t sent)
{
    (void)to_get, (void)to_send;
    Transfer *transfer = context;
    if (got + sent != transfer->moved)
        transfer->moved_at_ms = clock_steady_ms();
    transfer->moved = got + sent;
    return clock_steady_ms() - transfer->moved_at_ms > transfer->target->setup.timeout_ms;
}

static void add_header(Transfer *transfer, const char *name, const char *value)
{
    transfer->headers =
        curl_slist_append(transfer->headers, arena_printf(transfer->arena, "%s: %s", name, value));
}

/* The signature needs the SHA-256, but not every store compares it with the body. Without the MD5,
 * SeaweedFS keeps a damaged body, and takes a PUT that is cut after its headers for an empty
 * object, which replaces the sound one. */
static bool add_digests(Transfer *transfer, Hash *sha256, Error *err)
{
    Hasher hasher = {0};
    EVP_MD_CTX *md5 = EVP_MD_CTX_new();
    bool ok = md5 && EVP_DigestInit_ex(md5, EVP_md5(), NULL);
    uint8_t chunk[64 << 10], digest[MD5_DIGEST_LENGTH];
    for (size_t size; ok && (size = give_body((char *)chunk, 1, sizeof chunk, transfer))
                      && !transfer->local_fault;) {
        hasher_add(&hasher, (Bytes){chunk, size});
        ok = EVP_DigestUpdate(md5, chunk, size);
    }
    ok = ok && EVP_DigestFinal_ex(md5, digest, NULL);
    EVP_MD_CTX_free(md5);
    transfer->sent = 0;
    *sha256 = hasher_finish(&hasher);
    if (ok && text_equal(transfer->request->method, "PUT"))
        add_header(transfer, "Content-MD5",
                   encode_base64(transfer->arena, (Bytes){digest, sizeof digest}));
    return ok
           || error_set(err, ERROR_SERVER, "system", "OpenSSL gives no MD5, which a bucket needs");
}

/* Gives it its URL, and the signature of exactly that. */
static void address(Transfer *transfer, const Hash *body_sha256)
{
    Arena *arena = transfer->arena;
    const S3Request *request = transfer->request;
    const S3Target *target = transfer->target;
    const char *url =
        arena_printf(arena, "%s/%s%s", target->bucket_url, request->key ? target->prefix : "",
                     request->key ? request->key : "");
    const char *host = strstr(url, "://") + strlen("://"), *path = strchr(host, '/');
    TextList lines =
        s3_sign(arena, &target->setup,
                &(S3Signed){request->method, arena_text(arena, host, (size_t)(path - host)), path,
                            request->query ? request->query : "", body_sha256->hex, time(NULL)});
    for (size_t i = 0; i < lines.count; i++)
        transfer->headers = curl_slist_append(transfer->headers, lines.items[i]);
    curl_easy_setopt(transfer->handle, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(transfer->handle, CURLOPT_URL,
                     request->query ? arena_printf(arena, "%s?%s", url, request->query) : url);
}

static void describe(Transfer *transfer)
{
    CURL *handle = transfer->handle;
    const S3Request *request = transfer->request;
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    if (text_equal(request->method, "PUT") || text_equal(request->method, "POST")) {
        curl_easy_setopt(handle, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(handle, CURLOPT_INFILESIZE_LARGE, (curl_off_t)body_size(request));
        curl_easy_setopt(handle, CURLOPT_EXPECT_100_TIMEOUT_MS, 0L); /* spares a round trip */
    }
    const S3Span *span = request->download;
    if (span)
        curl_easy_setopt(handle, CURLOPT_RANGE,
                         arena_printf(transfer->arena, "%" PRIu64 "-%" PRIu64, span->offset,
                                      span->offset + span->size - 1));
}

bool transfer_start(Transfer *transfer, Error *err)
{
    CURL *handle = curl_easy_init();
    if (!handle)
        return error_from_errno(err, "cannot start a request to the store");
    *transfer = (Transfer){transfer->target, transfer->request, transfer->arena, handle,
                           .text.arena = transfer->arena};
    transfer->request->downloaded = 0;
    Hash sha256;
    if (!add_digests(transfer, &sha256, err))
        return false;
    address(transfer, &sha256);
    describe(transfer);
    transfer->moved_at_ms = clock_steady_ms();
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)transfer->target->setup.timeout_ms);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* or giving up waits for the resolver */
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, is_silent);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(handle, CURLOPT_READFUNCTION, give_body);
    curl_easy_setopt(handle, CURLOPT_READDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_SEEKFUNCTION, rewind_body);
    curl_easy_setopt(handle, CURLOPT_SEEKDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_answer);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "kilnd/" KILN_VERSION);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    return true;
}

static const char *hint_for(long status, const char *code)
{
    if (text_equal(code, "ExpiredToken") || text_equal(code, "InvalidToken"))
        return ": start again with a new AWS_SESSION_TOKEN";
    if (text_equal(code, "AccessDenied"))
        return ": check what the keys may do";
    if (status == 403)
        return ": check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and the clock";
    if (status == 404 && !text_equal(code, "NoSuchUpload"))
        return ": check the bucket's name";
    if (status / 100 == 3 || text_equal(code, "AuthorizationHeaderMalformed"))
        return ": check s3_region and s3_endpoint";
    return "";
}

static bool is_harm_on_the_way(const char *code)
{
    return text_equal(code, "RequestTimeout") || text_equal(code, "IncompleteBody")
           || text_equal(code, "BadDigest") || text_equal(code, "XAmzContentSHA256Mismatch");
}

/* Only the answer's code is shown: the rest of it may quote the request, with its token. */
static Verdict judge_refusal(const Transfer *transfer, long status, const char *code, Error *err)
{
    error_set(err, ERROR_SERVER, OUTAGE_OF_STORE, "the store at %s answered %s with %ld %.60s%s",
              transfer->target->bucket_url, transfer->request->method, status, code,
              hint_for(status, code));
    return status >= 500 || status == 200 || status == 429 || status == 408
                   || is_harm_on_the_way(code)
               ? TRANSFER_WORTH_REPEATING
               : TRANSFER_FAILED;
}

Verdict transfer_judge(Transfer *transfer, CURLcode result, Error *err)
{
    S3Request *request = transfer->request;
    if ((errno = transfer->local_fault)) {
        error_from_errno(err, "cannot move a blob between the disk and the store");
        return TRANSFER_FAILED;
    }
    if (result == CURLE_ABORTED_BY_CALLBACK || result == CURLE_OPERATION_TIMEDOUT) {
        error_set(err, ERROR_SERVER, OUTAGE_OF_STORE,
                  "the store at %s: no answer within s3_timeout", transfer->target->bucket_url);
        return TRANSFER_TIMED_OUT;
    }
    if (result != CURLE_OK || !transfer->head_ended) {
        error_set(err, ERROR_SERVER, OUTAGE_OF_STORE, "the store at %s: %s",
                  transfer->target->bucket_url,
                  curl_easy_strerror(result ? result : CURLE_PARTIAL_FILE));
        return TRANSFER_WORTH_REPEATING;
    }
    long status = status_of(transfer);
    request->text = buffer_bytes(&transfer->text);
    /* Completing an upload may fail after the status 200 has been sent. */
    const char *code = s3_element(transfer->arena, request->text, "Code");
    request->missing = status == 404 && code && text_equal(code, "NoSuchKey");
    bool is_past_end = status == 416 && request->download;
    if (!request->missing && !is_past_end && (code || status / 100 != 2))
        return judge_refusal(transfer, status, code ? code : "", err);
    struct curl_header *etag;
    if (curl_easy_header(transfer->handle, "ETag", 0, CURLH_HEADER, -1, &etag) == CURLHE_OK)
        request->etag = arena_printf(transfer->arena, "%s", etag->value);
    return TRANSFER_DONE;
}

void transfer_close(Transfer *transfer)
{
    curl_easy_cleanup(transfer->handle);
    curl_slist_free_all(transfer->headers);
    transfer->handle = NULL;
    transfer->headers = NULL;
}
