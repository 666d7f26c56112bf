/* Refusals as RFC 9457 documents. docs/api.md explains each code. */
#include "api/request.h"
#include "base/event.h"
#include "base/text.h"
#include "server/log.h"
#include "storage/outage.h"

#include <inttypes.h>

enum { DEFAULT_RETRY_AFTER_S = 5 };

static const struct {
    const char *code;
    unsigned status;
} STATUSES[] = {
    {"empty_upload", 400},
    {"unknown_option", 400},
    {"invalid_option", 400},
    {"invalid_body", 400},
    {"invalid_path", 400},
    {"hash_mismatch", 400},
    {"unauthorized", 401},
    {"forbidden", 403},
    {"not_found", 404},
    {"method_not_allowed", 405},
    {"missing_blobs", 409},
    {"too_many_webhooks", 409},
    {"not_mergeable", 409},
    {"too_large", 413},
    {"unsupported_encoding", 415},
    {"invalid_range", 416},
    {"idempotency_mismatch", 422},
    {"address_not_allowed", 422},
    {"quota_rate", 429},
    {"quota_queued", 429},
    {"quota_cpu", 429},
    {"quota_storage", 429},
    {"too_many_requests", 429},
    {"draining", 503},
    {"disk_full", 503},
    {OUTAGE_OF_DATABASE, 503},
    {OUTAGE_OF_STORE, 503},
    {OUTAGE_BY_COLLECTION, 503},
};

static unsigned status_of(const char *code)
{
    for (size_t i = 0; i < COUNT_OF(STATUSES); i++)
        if (text_equal(STATUSES[i].code, code))
            return STATUSES[i].status;
    return MHD_HTTP_INTERNAL_SERVER_ERROR;
}

void answer_problem(Request *request, const Error *cause)
{
    Error shown = *cause;
    unsigned status = status_of(cause->code);
    /* The cause may name the server's paths and hosts, so only the log gets it. */
    bool disk_is_full = text_equal(cause->code, "disk_full");
    if (status == MHD_HTTP_INTERNAL_SERVER_ERROR || is_outage(cause) || disk_is_full)
        log_failure("request failed", cause, json_pack("{ss}", "request_id", request->id));
    if (status == MHD_HTTP_INTERNAL_SERVER_ERROR)
        error_set(&shown, ERROR_SERVER, "internal", "the service failed; its log has the cause");
    if (is_outage(cause))
        error_set(&shown, ERROR_SERVER, cause->code,
                  "the service cannot use its storage just now; try again");
    if (disk_is_full)
        error_set(&shown, ERROR_SERVER, cause->code, "the service is short of disk space");
    if (status == MHD_HTTP_UNAUTHORIZED)
        answer_header(request, "WWW-Authenticate", "Bearer");
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        answer_header(request, "Retry-After",
                      arena_printf(request->arena, "%" PRId64,
                                   request->retry_after_s > 0 ? request->retry_after_s
                                                              : DEFAULT_RETRY_AFTER_S));
    json_t *problem =
        json_pack("{ss ss si ss so ss}", "type", "about:blank", "title",
                  MHD_get_reason_phrase_for(status), "status", status, "code", shown.code, "detail",
                  event_string(shown.message), "request_id", request->id);
    json_object_update(problem, request->problem_members);
    answer_json(request, status, problem);
}
