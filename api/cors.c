#include "api/routes.h"
#include "base/text.h"

static bool is_allowed(const TextList *origins, const char *origin)
{
    for (size_t i = 0; origin && i < origins->count; i++)
        if (text_equal(origins->items[i], "*") || text_equal_any_case(origins->items[i], origin))
            return true;
    return false;
}

/* No cookie is ever read, so credentials are never allowed. */
void cors_add_headers(Request *request)
{
    const TextList *origins = &request->server->config->cors_origins;
    const char *origin = request_header(request, "Origin");
    if (origins->count)
        answer_header(request, "Vary", "Origin");
    if (!is_allowed(origins, origin))
        return;
    answer_header(request, "Access-Control-Allow-Origin", origin);
    if (!text_equal(request->method, "OPTIONS")) {
        answer_header(
            request, "Access-Control-Expose-Headers",
            "Location, ETag, Retry-After, Content-Range, Content-Disposition, X-Request-Id");
        return;
    }
    answer_header(request, "Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, DELETE");
    answer_header(
        request, "Access-Control-Allow-Headers",
        "Authorization, Content-Type, Content-Encoding, Idempotency-Key, Last-Event-ID, Prefer, "
        "Range, If-Range, If-None-Match, Cache-Control, X-Request-Id, Upload-Key, Upload-Offset");
    answer_header(request, "Access-Control-Max-Age", "7200");
}
