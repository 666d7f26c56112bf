#include "api/routes.h"

#include "api/body.h"
#include "api/page.h"
#include "base/text.h"

/* api/openapi.json describes the same, and a test holds the two together. */
static const Route ROUTES[] = {
    {"POST", "/v1/builds", SCOPE_BUILD, create_build,
     "name wait label subject supersede content_set", prepare_build, .takes_options = true},
    {"GET", "/v1/builds", SCOPE_READ, list_builds, "limit cursor state name subject label"},
    {"GET", "/v1/builds/*", SCOPE_READ, get_build, "wait"},
    {"DELETE", "/v1/builds/*", SCOPE_BUILD, delete_build},
    {"GET", "/v1/builds/*/events", SCOPE_READ, stream_events, "after link"},
    {"GET", "/v1/builds/*/artifacts/*", SCOPE_READ, get_artifact, "link"},
    {"POST", "/v1/builds/*/links", SCOPE_READ, create_link, "expires_in"},
    {"POST", "/v1/builds/*/cancel", SCOPE_BUILD, cancel_build},
    {"PUT", "/v1/builds/*/pin", SCOPE_MANAGE, pin_build},
    {"DELETE", "/v1/builds/*/pin", SCOPE_MANAGE, pin_build},

    {"POST", "/v1/blobs/missing", SCOPE_BUILD, find_missing_blobs, "subject", prepare_file_list},
    {"PUT", "/v1/blobs/*", SCOPE_BUILD, put_blob, "subject", prepare_blob},
    {"GET", "/v1/uploads/*", SCOPE_BUILD, get_upload, "subject"},
    {"GET", "/v1/content-sets", SCOPE_READ, list_content_sets},
    {"GET", "/v1/content-sets/*", SCOPE_READ, get_content_set},
    {"PUT", "/v1/content-sets/*", SCOPE_MANAGE, put_content_set, .prepare = prepare_file_list},
    {"DELETE", "/v1/content-sets/*", SCOPE_MANAGE, delete_content_set},

    {"POST", "/v1/tokens", SCOPE_TOKENS, create_token, .prepare = body_expect_small_json},
    {"GET", "/v1/tokens", SCOPE_TOKENS, list_tokens},
    {"DELETE", "/v1/tokens/*", SCOPE_TOKENS, delete_token},
    {"POST", "/v1/webhooks", SCOPE_WEBHOOKS, create_webhook, .prepare = body_expect_small_json},
    {"GET", "/v1/webhooks", SCOPE_WEBHOOKS, list_webhooks},
    {"DELETE", "/v1/webhooks/*", SCOPE_WEBHOOKS, delete_webhook},

    {"GET", "/metrics", SCOPE_METRICS, get_metrics},
    {"GET", "/v1/info", 0, get_info},
    {"GET", "/v1/keys", 0, get_keys},
    {"GET", "/v1/clients", 0, list_clients},
    {"GET", "/v1/clients/*", 0, get_client},
    {"GET", "/healthz", 0, get_health},
    {"GET", "/readyz", 0, get_readiness},
    {"GET", "/openapi.json", 0, get_openapi},
    {"GET", "/", 0, get_page},
    {"GET", "/web/*", 0, get_page_file},
};

static bool answer_options(Request *request, Error *err)
{
    (void)err;
    return answer_empty(request, MHD_HTTP_NO_CONTENT);
}

static const Route ANY_OPTIONS = {.handle = answer_options};

static bool path_matches(Request *request, const char *pattern)
{
    const char *at = request->path;
    for (size_t captured = 0; *pattern; pattern++) {
        size_t length = *pattern == '*' ? strcspn(at, "/") : *pattern == *at;
        if (!length)
            return false;
        if (*pattern == '*')
            request->captures[captured++] = arena_text(request->arena, at, length);
        at += length;
    }
    return !*at;
}

static bool is_served(const Request *request, const Route *route)
{
    return request->server->role != ROLE_WORKER || route->handle == get_health
           || route->handle == get_readiness || route->handle == get_metrics;
}

bool routes_match(Request *request, Error *err)
{
    const char *method = text_equal(request->method, "HEAD") ? "GET" : request->method;
    const char *pattern = NULL; /* the first that fits decides, whatever its method */
    Buffer allowed = {.arena = request->arena};
    for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        if (!is_served(request, route))
            continue;
        if (pattern ? !text_equal(pattern, route->pattern) : !path_matches(request, route->pattern))
            continue;
        pattern = route->pattern;
        if (text_equal(route->method, method)) {
            request->route = route;
            return true;
        }
        buffer_printf(&allowed, text_equal(route->method, "GET") ? "%s, HEAD, " : "%s, ",
                      route->method);
    }
    if (!pattern)
        return error_set(err, ERROR_USAGE, "not_found",
                         "there is no such route; see /openapi.json");
    buffer_text(&allowed, "OPTIONS");
    const char *methods = buffer_string(&allowed);
    answer_header(request, "Allow", methods);
    request->route = &ANY_OPTIONS;
    return text_equal(method, "OPTIONS")
           || error_set(err, ERROR_USAGE, "method_not_allowed", "this route takes %s", methods);
}
