#include "api/exchange.h"

#include "api/body.h"
#include "api/lobby.h"
#include "api/routes.h"
#include "base/text.h"
#include "contract/event.h"
#include "server/log.h"
#include "server/names.h"
#include "storage/clock.h"
#include "storage/encoding.h"

#include <malloc.h>
#include <netdb.h>

/* A client that is still sending may not read our refusal if we close. So we hear it out, up to
 * this much. */
enum { MOST_DISCARDED_BYTES = 64 << 20 };

enum { LONG_ANSWER_WORK_BYTES = 1 << 20 };

/* All who show no token count as one owner, whose name no token can have. */
static const Party STRANGERS = {"", ""};

typedef struct {
    Arena arena;
    Arena handler_arena; /* ends once the answer is made, which a slow client may take hours over */
    Request request;
    int64_t started_ms;
    Error refusal;
    uint64_t discarded_bytes;
    char client[INET6_ADDRSTRLEN];
} Exchange;

static Exchange *create_exchange(Server *server, struct MHD_Connection *connection,
                                 const char *method, const char *path)
{
    Arena arena = {0};
    Exchange *exchange = NEW(&arena, Exchange, 1);
    *exchange = (Exchange){.arena = arena, .started_ms = clock_steady_ms()};
    Request *request = &exchange->request;
    *request = (Request){.arena = &exchange->arena, .server = server, .connection = connection};
    request->unsent = (Spool){server->store.blobs, {.arena = &exchange->arena}};
    request->method = arena_printf(request->arena, "%s", method);
    request->path = arena_printf(request->arena, "%s", path);
    const char *given_id = request_header(request, "X-Request-Id"); /* a proxy's, usually */
    request->id = given_id && name_is_plain(given_id) ? arena_printf(request->arena, "%s", given_id)
                                                      : random_id(request->arena);
    getnameinfo(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr,
        sizeof(struct sockaddr_in6), exchange->client, sizeof exchange->client, NULL, 0,
        NI_NUMERICHOST);
    metrics_add(&server->metrics, METRIC_OPEN_REQUESTS, 1);
    return exchange;
}

static enum MHD_Result take_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    Exchange *exchange = context;
    Error fault;
    if ((name_size || value_size) && !exchange->refusal.kind
        && !request_add_parameter(&exchange->request, (Bytes){(const uint8_t *)name, name_size},
                                  (Bytes){(const uint8_t *)(value ? value : ""), value_size},
                                  &fault))
        exchange->refusal = fault;
    return MHD_YES;
}

/* libmicrohttpd would read such a body until the client closes, or ignore its length. */
static bool check_framing(const Request *request, Error *err)
{
    const char *coding = request_header(request, "Transfer-Encoding");
    return !coding
           || (text_equal_any_case(coding, "chunked") && !request_header(request, "Content-Length"))
           || error_set(err, ERROR_USAGE, "invalid_body",
                        "a body has either a Content-Length or the Transfer-Encoding chunked");
}

static bool has_body(const Request *request)
{
    return body_declared_bytes(request) || request_header(request, "Transfer-Encoding");
}

/* A wrong token is told before a wrong parameter. The probes and the page ignore their query, to
 * which monitors and caches add their own. */
static void examine_head(Exchange *exchange)
{
    Request *request = &exchange->request;
    Error *refusal = &exchange->refusal;
    if (!routes_match(request, refusal))
        return;
    const Route *route = request->route;
    if (route->scope || (route->pattern && text_starts_any_case(route->pattern, "/v1/")))
        MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, take_parameter,
                                    exchange);
    if (!route->scope) {
        holder_open(&request->holder, lobby_ledger(request->connection), STRANGERS);
        return;
    }
    if (!auth_check(request, refusal) || refusal->kind || !admit_connection(request, refusal))
        return;
    lobby_admit(request->connection);
    if (route->prepare)
        route->prepare(request, refusal);
    else if (has_body(request))
        body_expect_small_json(request, refusal);
}

/* While we hear out one that is refused, it holds nothing and may lose its place to a newcomer. */
static void dismiss(Request *request)
{
    body_close(request);
    holder_close(&request->holder);
    lobby_take_back(request->connection);
}

static bool take_data(Exchange *exchange, Bytes data)
{
    Request *request = &exchange->request;
    metrics_add(&request->server->metrics, METRIC_RECEIVED_BYTES, (int64_t)data.size);
    if (!request->body)
        exchange->discarded_bytes += data.size;
    else if (!body_feed(request->body, data, &exchange->refusal))
        dismiss(request);
    return exchange->discarded_bytes <= MOST_DISCARDED_BYTES;
}

static enum MHD_Result send_answer(Exchange *exchange, bool refused)
{
    Request *request = &exchange->request;
    if (refused && request->body)
        body_unstore(request->body, &exchange->refusal);
    if (refused) /* first, since it may be as long as the body, whose memory is still granted */
        answer_problem(request, &exchange->refusal);
    body_close(request);
    if (!request->response)
        return MHD_NO; /* no memory */
    cors_add_headers(request);
    answer_header(request, "X-Request-Id", request->id);
    answer_header(request, "X-Content-Type-Options", "nosniff");
    for (size_t i = 0; i < request->answer_headers.count; i++)
        MHD_add_response_header(request->response, request->answer_headers.items[i].name,
                                request->answer_headers.items[i].value);
    if (!MHD_get_response_header(request->response, "Cache-Control"))
        MHD_add_response_header(request->response, "Cache-Control", "no-store");
    enum MHD_Result queued =
        MHD_queue_response(request->connection, request->status, request->response);
    MHD_destroy_response(request->response);
    if (!request->is_streamed) {
        watch_close(&request->watch); /* its topic is in the arena */
        arena_destroy(&exchange->handler_arena);
    }
    if (request->holder.held[RESOURCE_WORK_BYTES] > LONG_ANSWER_WORK_BYTES)
        malloc_trim(0); /* as after a long body */
    holder_give_back(&request->holder, RESOURCE_WORK_BYTES);
    return queued;
}

/* Some clients send {} where there is nothing to say. */
static bool check_no_body(Request *request, Error *err)
{
    if (body_json(request, err, "{}")) {
        body_close(request);
        return true;
    }
    Error cause = *err;
    return error_set(err, cause.kind, cause.code,
                     "this route takes no body, and its parameters go in the query; %.300s",
                     cause.message);
}

static bool finish_body(Request *request, Error *err)
{
    bool ok = auth_check_again(request, err) && body_finish(request->body, err);
    request_excuse_silence(request);
    return ok && (request->route->prepare || check_no_body(request, err));
}

static bool handle(Exchange *exchange)
{
    Request *request = &exchange->request;
    Error *refusal = &exchange->refusal;
    request->arena = &exchange->handler_arena;
    return !refusal->kind && (!request->body || finish_body(request, refusal))
           && request->route->handle(request, refusal);
}

enum MHD_Result exchange_continue(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data,
                                  size_t *size, void **state)
{
    (void)version;
    Exchange *exchange = *state;
    if (!exchange) {
        exchange = *state = create_exchange(server, connection, method, path);
        if (!request_check_headers(&exchange->request, &exchange->refusal)
            || !check_framing(&exchange->request, &exchange->refusal))
            return send_answer(exchange, true);
        examine_head(exchange);
        if (exchange->refusal.kind)
            dismiss(&exchange->request);
        bool spare_the_body = request_header(&exchange->request, "Expect")
                              || body_declared_bytes(&exchange->request) > MOST_DISCARDED_BYTES;
        return exchange->refusal.kind && spare_the_body ? send_answer(exchange, true) : MHD_YES;
    }
    Bytes piece = {(const uint8_t *)data, *size};
    *size = 0;
    if (piece.size)
        return take_data(exchange, piece) ? MHD_YES : MHD_NO;
    return send_answer(exchange, !handle(exchange));
}

/* Without the query, which may hold a link. A status of 0 means that the client left first. */
static void log_exchange(const Exchange *exchange)
{
    const Request *request = &exchange->request;
    const char *code = request->status >= 400 ? exchange->refusal.code : NULL;
    log_write("info", "request",
              json_pack("{ss so so si ss* sI ss ss* ss*}", "request_id", request->id, "method",
                        event_string(request->method), "path", event_string(request->path),
                        "status", request->status, "code", code, "duration_ms",
                        (json_int_t)(clock_steady_ms() - exchange->started_ms), "client",
                        exchange->client, "owner", request->token.party.owner, "token",
                        request->token.id));
}

void exchange_end(void *server, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode reason)
{
    (void)reason;
    lobby_take_back(connection);
    Exchange *exchange = *state;
    if (!exchange)
        return;
    Request *request = &exchange->request;
    Metrics *metrics = &((Server *)server)->metrics;
    log_exchange(exchange);
    if (request->status)
        metrics_add(metrics, METRIC_REQUESTS_2XX + request->status / 100 - 2, 1);
    body_close(request);
    watch_close(&request->watch);
    blob_reader_close(request->reader);
    ZSTD_freeCCtx(request->packer);
    spool_close(&request->unsent);
    holder_close(&request->holder);
    json_decref(request->problem_members);
    arena_destroy(&exchange->handler_arena);
    Arena arena = exchange->arena;
    arena_destroy(&arena);
    *state = NULL;
    metrics_add(metrics, METRIC_OPEN_REQUESTS, -1);
}
