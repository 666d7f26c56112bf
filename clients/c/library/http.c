#include "clients/c/library/http.h"

#include "base/text.h"
#include "base/version.h"
#include "clients/c/library/compressor.h"
#include "clients/c/system/system.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <zstd.h>

enum {
    CONNECT_TIMEOUT_MS = 15000,
    SILENCE_TIMEOUT_MS = 60000, /* well over the time between a stream's heartbeats */
    GIVE_UP_MS = 60000,
    FIRST_PAUSE_MS = 25,
    LONGEST_PAUSE_MS = 4000,
    TRIES_BEFORE_FIRST_CONTACT = 3, /* a wrong address should not cost a minute */
    MOST_ANSWER_BYTES = 16 << 20,
    STEP_BYTES = 32 << 10,
    MOST_WINDOW_LOG = 23, /* 8 MiB, as RFC 9659 sets for HTTP */
};

typedef struct {
    KilnClient *client;
    const Request *request;
    Compressor *body;
    AnswerHead *head;
    ZSTD_DCtx *unpacker; /* if the answer is in zstd */
    Buffer problem;      /* the answer, if it is a refusal */
    bool given_up;       /* by us, with the client's error set */
    bool has_head;       /* the answer's headers have come to their end */
    bool was_cut;        /* during an upload */
    curl_off_t moved;
    int64_t moved_at_ms;
    char cause[CURL_ERROR_SIZE];
} Transfer;

static long status_of(const KilnClient *client)
{
    long status = 0;
    curl_easy_getinfo(client->connection, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* NULL if the line is another header. */
static const char *header_value(Arena *arena, Bytes line, const char *name)
{
    const char *text = arena_text(arena, (const char *)line.data, line.size);
    return text_starts_any_case(text, name) ? text_trimmed(arena, text + strlen(name)) : NULL;
}

/* We undo zstd ourselves, since libcurl knows no differences, and may be built without zstd. */
static void note_header(Transfer *transfer, Bytes line)
{
    Arena scratch = {0};
    AnswerHead *head = transfer->head;
    const char *coding = header_value(&scratch, line, "Content-Encoding:");
    const char *length = header_value(&scratch, line, "Content-Length:");
    const char *tag = header_value(&scratch, line, "ETag:");
    head->is_difference |= coding && text_equal_any_case(coding, "dcz");
    if (coding && text_equal_any_case(coding, "zstd") && !transfer->unpacker) {
        if (!(transfer->unpacker = ZSTD_createDCtx()))
            abort(); /* no memory: as an arena does */
        ZSTD_DCtx_setParameter(transfer->unpacker, ZSTD_d_windowLogMax, MOST_WINDOW_LOG);
    }
    if (length)
        head->length = strtoull(length, NULL, 10);
    if (tag)
        snprintf(head->tag, sizeof head->tag, "%s", tag);
    arena_destroy(&scratch);
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    transfer->head->status = status_of(transfer->client);
    transfer->has_head |= (*line == '\r' || *line == '\n') && transfer->head->status >= 200;
    note_header(transfer, (Bytes){(const uint8_t *)line, size * count});
    return size * count;
}

static bool take_plain(Transfer *transfer, Bytes data)
{
    if (transfer->head->status / 100 == 2)
        return transfer->request->receive(transfer->request->context, data);
    if (transfer->problem.size < MOST_ANSWER_BYTES)
        buffer_append(&transfer->problem, data.data, data.size);
    return true;
}

static bool take_packed(Transfer *transfer, Bytes data)
{
    uint8_t plain[STEP_BYTES];
    ZSTD_inBuffer in = {data.data, data.size, 0};
    for (ZSTD_outBuffer out = {plain, sizeof plain, 0}; in.pos < in.size || out.pos == out.size;) {
        out.pos = 0;
        if (ZSTD_isError(ZSTD_decompressStream(transfer->unpacker, &out, &in)))
            return client_bad_answer(transfer->client, "damaged zstd");
        if (out.pos && !take_plain(transfer, (Bytes){plain, out.pos}))
            return false;
    }
    return true;
}

static size_t on_data(char *data, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    Bytes bytes = {(const uint8_t *)data, size * count};
    transfer->given_up = !(transfer->unpacker ? take_packed : take_plain)(transfer, bytes);
    return transfer->given_up ? 0 : bytes.size;
}

static size_t on_room(char *room, size_t size, size_t count, void *context)
{
    Transfer *transfer = context;
    size_t filled = 0;
    transfer->given_up =
        !compressor_read(transfer->body, room, size * count, &filled, &transfer->client->err);
    client_progress(transfer->client, compressor_taken(transfer->body));
    return transfer->given_up ? CURL_READFUNC_ABORT : filled;
}

static int on_tick(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                   curl_off_t sent)
{
    (void)to_get, (void)to_send;
    Transfer *transfer = context;
    if (got + sent != transfer->moved)
        transfer->moved_at_ms = system_now_ms();
    transfer->moved = got + sent;
    transfer->given_up |= client_is_interrupted(transfer->client);
    return transfer->given_up || system_now_ms() - transfer->moved_at_ms > SILENCE_TIMEOUT_MS;
}

/* If a connection that was used before breaks, libcurl sends the request again on a new one. An
 * upload must instead go on from where the server now is, so it gets no second socket. */
static int on_socket(void *context, curl_socket_t socket, curlsocktype purpose)
{
    (void)socket, (void)purpose;
    Transfer *transfer = context;
    long sent = 0;
    curl_easy_getinfo(transfer->client->connection, CURLINFO_REQUEST_SIZE, &sent);
    transfer->was_cut |= sent && (transfer->request->file || transfer->request->difference.size);
    return transfer->was_cut ? CURL_SOCKOPT_ERROR : CURL_SOCKOPT_OK;
}

static const char *accepted_codings(const Request *request)
{
    if (request->takes_difference)
        return request->is_live ? "Accept-Encoding: dcz" : "Accept-Encoding: dcz, zstd";
    return request->from || request->is_live ? NULL : "Accept-Encoding: zstd";
}

static struct curl_slist *headers_of(KilnClient *client, const Request *request)
{
    struct curl_slist *headers = NULL;
    if (client->token)
        headers = curl_slist_append(
            headers, arena_printf(&client->arena, "Authorization: Bearer %s", client->token));
    const char *own[] = {request->json ? "Content-Type: application/json" : NULL,
                         request->file ? "Content-Encoding: zstd" : NULL,
                         request->difference.size ? "Content-Encoding: dcz" : NULL,
                         request->difference.size ? "Content-Type: application/octet-stream" : NULL,
                         request->is_short ? "Expect:" : NULL,
                         accepted_codings(request)};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        headers = own[i] ? curl_slist_append(headers, own[i]) : headers;
    for (size_t i = 0; i < REQUEST_MOST_HEADERS; i++)
        headers = request->headers[i] ? curl_slist_append(headers, request->headers[i]) : headers;
    return headers;
}

static void set_trust(CURL *curl, const KilnClient *client)
{
    /* The libcurl of a self-contained client was built for no system in particular. */
    const curl_version_info_data *built = curl_version_info(CURLVERSION_NOW);
    const char *file = client->ca_file;
    if (!file && !built->cainfo && !built->capath)
        file = system_certificates();
    if (file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    /* Or Windows would refuse a certificate that names no revocation list, as private ones do. */
    curl_easy_setopt(curl, CURLOPT_SSL_OPTIONS, (long)CURLSSLOPT_REVOKE_BEST_EFFORT);
}

static void set_connection(CURL *curl, const KilnClient *client, Transfer *transfer)
{
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "libkilnclient/" KILN_VERSION);
#if LIBCURL_VERSION_NUM >= 0x075500
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS, CURLPROTO_HTTP | CURLPROTO_HTTPS);
#endif
    set_trust(curl, client);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L); /* the handlers are the host program's */
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->cause);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, on_socket);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_tick);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
}

static void set_request(CURL *curl, const Request *request, Transfer *transfer)
{
    if (request->file) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, on_room);
        curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
    } else if (request->difference.size) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE,
                         (curl_off_t)(request->difference.size - request->sent_before));
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->difference.data + request->sent_before);
    } else if (request->method) {
        char *text = request->json ? json_dumps(request->json, JSON_COMPACT) : NULL;
        curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, text ? text : "");
        free(text);
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    if (request->from)
        curl_easy_setopt(curl, CURLOPT_RESUME_FROM_LARGE, (curl_off_t)request->from);
}

static ErrorKind fault_of(long status, const char *code)
{
    if (status == 413 || status == 429)
        return ERROR_LIMIT;
    if (text_equal(code, "empty_upload") || text_equal(code, "invalid_path"))
        return ERROR_INPUT;
    return status / 100 == 4 && *code ? ERROR_USAGE : ERROR_SERVER;
}

static Attempt judge_refusal(Transfer *transfer, long status, RetryState *retries)
{
    KilnClient *client = transfer->client;
    json_t *problem = json_loads(buffer_string(&transfer->problem), 0, NULL);
    const char *code = member_text(problem, "code");
    ErrorKind kind = fault_of(status, code);
    char *elsewhere = NULL;
    curl_easy_getinfo(client->connection, CURLINFO_REDIRECT_URL, &elsewhere);
    if (*code)
        error_set(&client->err, kind, code, "%s", member_text(problem, "detail"));
    else if (elsewhere)
        error_set(&client->err, kind, "bad_answer", "%s redirects to %s; give the server there",
                  client->server, elsewhere);
    else
        error_set(&client->err, kind, "bad_answer", "%s answered %ld", client->server, status);
    json_decref(problem);

    curl_off_t seconds = 0;
    curl_easy_getinfo(client->connection, CURLINFO_RETRY_AFTER, &seconds);
    retries->asked_wait_ms = (seconds < GIVE_UP_MS ? seconds : GIVE_UP_MS) * 1000;
    bool may_pass = status == 408 || status == 429 || (status >= 502 && status <= 504);
    return may_pass ? ATTEMPT_BROKEN : ATTEMPT_FAILED;
}

/* The TLS libraries have only riddles for the commonest cause. */
static const char *cause_of(const Transfer *transfer, CURLcode result)
{
    if (result == CURLE_SEND_ERROR || result == CURLE_RECV_ERROR)
        return "the connection broke";
    if (result == CURLE_GOT_NOTHING && text_starts_any_case(transfer->client->server, "http:"))
        return "the connection closed without an answer (a server with TLS needs https://)";
    return *transfer->cause ? transfer->cause : curl_easy_strerror(result);
}

static Attempt judge(Transfer *transfer, CURLcode result, RetryState *retries)
{
    KilnClient *client = transfer->client;
    long status = status_of(client);
    client->has_connected |=
        result != CURLE_COULDNT_CONNECT && result != CURLE_COULDNT_RESOLVE_HOST;
    retries->asked_wait_ms = 0;
    if (transfer->given_up)
        return ATTEMPT_FAILED;
    if (transfer->was_cut)
        result = CURLE_SEND_ERROR;
    /* libcurl takes a connection that closes among the headers for an answer without a body. */
    if (!transfer->has_head && (result == CURLE_OK || result == CURLE_RANGE_ERROR))
        result = CURLE_PARTIAL_FILE;
    if (result == CURLE_OK && status / 100 == 2)
        return ATTEMPT_DONE;
    if (status >= 300 && (result == CURLE_OK || result == CURLE_RANGE_ERROR))
        return judge_refusal(transfer, status, retries);
    if (result == CURLE_RANGE_ERROR)
        return ATTEMPT_WHOLE_ONLY;
    bool is_usage = result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL
                    || result == CURLE_SSL_CACERT_BADFILE;
    bool is_untrusted = result == CURLE_PEER_FAILED_VERIFICATION;
    error_set(&client->err, is_usage ? ERROR_USAGE : ERROR_SERVER, "network", "%s: %s%s",
              client->server, cause_of(transfer, result),
              is_untrusted ? " (a private certificate needs --ca-file)" : "");
    return is_usage || is_untrusted ? ATTEMPT_FAILED : ATTEMPT_BROKEN;
}

static bool get_ready(KilnClient *client)
{
    if (client->token && client->token[strcspn(client->token, " \r\n")])
        return error_set(&client->err, ERROR_USAGE, "unauthorized", "a token is one word");
    if (!client->connection)
        client->connection = curl_easy_init();
    return client->connection
           || error_set(&client->err, ERROR_SERVER, "system", "libcurl does not start");
}

Attempt http_attempt(KilnClient *client, const Request *request, RetryState *retries)
{
    AnswerHead unwanted;
    AnswerHead *head = request->head ? request->head : &unwanted;
    *head = (AnswerHead){0};
    Transfer transfer = {.client = client,
                         .head = head,
                         .request = request,
                         .problem = {.arena = &client->arena},
                         .moved_at_ms = system_now_ms()};
    if (!get_ready(client)
        || (request->file
            && !compressor_open(request->file, request->sent_before, &transfer.body, &client->err)))
        return ATTEMPT_FAILED;
    CURL *curl = client->connection;
    struct curl_slist *headers = headers_of(client, request);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_URL,
                     arena_printf(&client->arena, "%s%s", client->server, request->path));
    set_connection(curl, client, &transfer);
    set_request(curl, request, &transfer);

    Attempt attempt = judge(&transfer, curl_easy_perform(curl), retries);

    curl_easy_reset(curl); /* forgets the options, and keeps the connection */
    curl_slist_free_all(headers);
    compressor_close(transfer.body);
    ZSTD_freeDCtx(transfer.unpacker);
    return attempt;
}

bool http_pause(KilnClient *client, RetryState *retries)
{
    int64_t now_ms = system_now_ms();
    retries->since_ms = retries->count ? retries->since_ms : now_ms;
    int64_t pause_ms = retries->count < 8 ? FIRST_PAUSE_MS << retries->count : LONGEST_PAUSE_MS;
    pause_ms = pause_ms > retries->asked_wait_ms ? pause_ms : retries->asked_wait_ms;
    retries->count++;
    if (now_ms + pause_ms - retries->since_ms > GIVE_UP_MS
        || (!client->has_connected && retries->count >= TRIES_BEFORE_FIRST_CONTACT))
        return false;
    if (client->has_connected)
        client_log(client, "retry", "%s", client->err.message);
    while (!client_is_interrupted(client) && system_now_ms() < now_ms + pause_ms)
        system_sleep_ms(FIRST_PAUSE_MS);
    return !client->interrupted;
}

typedef struct {
    KilnClient *client;
    Buffer text;
} Answer;

static bool collect(void *context, Bytes data)
{
    Answer *answer = context;
    buffer_append(&answer->text, data.data, data.size);
    return answer->text.size <= MOST_ANSWER_BYTES
           || client_bad_answer(answer->client, "an endless answer");
}

Attempt http_attempt_text(KilnClient *client, const Request *request, RetryState *retries,
                          Bytes *out)
{
    Answer answer = {client, {.arena = &client->arena}};
    Request collecting = *request;
    collecting.receive = collect;
    collecting.context = &answer;
    Attempt attempt = http_attempt(client, &collecting, retries);
    *out = (Bytes){(const uint8_t *)buffer_string(&answer.text), answer.text.size};
    return attempt;
}

bool http_text(KilnClient *client, const Request *request, Bytes *out)
{
    RetryState retries = {0};
    Attempt attempt;
    do
        attempt = http_attempt_text(client, request, &retries, out);
    while (attempt == ATTEMPT_BROKEN && http_pause(client, &retries));
    return attempt == ATTEMPT_DONE;
}

bool http_json(KilnClient *client, const Request *request, json_t **out)
{
    Bytes text;
    *out = NULL;
    if (!http_text(client, request, &text))
        return false;
    *out = json_loadb((const char *)text.data, text.size, 0, NULL);
    return *out || client_bad_answer(client, "something that is not JSON");
}

const char *http_escape(Arena *arena, const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    const char *copy = arena_printf(arena, "%s", escaped ? escaped : "");
    curl_free(escaped);
    return copy;
}

void http_close(KilnClient *client)
{
    curl_easy_cleanup(client->connection);
}
