/* Refusals as RFC 9457 documents. docs/api.md explains each code. */
#include "api/request.h"
#include "base/text.h"
#include "contract/codes.h"
#include "contract/event.h"
#include "server/log.h"
#include "storage/outage.h"

#include <inttypes.h>

enum { DEFAULT_RETRY_AFTER_S = 5 };

static unsigned status_of(const char *name)
{
    const Code *code = code_named(name);
    return code && code->http_status ? code->http_status : MHD_HTTP_INTERNAL_SERVER_ERROR;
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
    json_object_update_new(problem, request->problem_members);
    request->problem_members = NULL;
    answer_json(request, status, problem);
}
