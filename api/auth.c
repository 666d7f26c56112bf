/* Bearer tokens and signed links. A link is EXPIRES.TOKEN.MAC: seconds since 1970, the id of the
 * token that made it, and a MAC of those two and the build's id. */
#include "api/routes.h"
#include "base/text.h"
#include "storage/clock.h"
#include "storage/encoding.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_LINK_S = 600, LONGEST_LINK_S = 86400 };

static const char *make_link(const Request *request, int64_t expires_s, const char *token)
{
    Arena *arena = request->arena;
    const char *claims = arena_printf(arena, "%" PRId64 ".%s", expires_s, token);
    Bytes covered = bytes_of_text(arena_printf(arena, "%s/%s", claims, request->captures[0]));
    uint8_t mac[crypto_auth_BYTES];
    crypto_auth(mac, covered.data, covered.size, request->server->link_key);
    return arena_printf(arena, "%s.%s", claims, encode_hex(arena, (Bytes){mac, sizeof mac}));
}

/* The id of the token that a link stands in for; NULL if it is false or has expired. */
static const char *token_of_link(const Request *request, const char *link)
{
    char *rest;
    int64_t expires_s = strtoll(link, &rest, 10);
    if (*rest++ != '.' || expires_s <= clock_now_ms() / SECOND_MS)
        return NULL;
    const char *token = arena_text(request->arena, rest, strcspn(rest, "./"));
    const char *expected = make_link(request, expires_s, token);
    return strlen(link) == strlen(expected) && sodium_memcmp(link, expected, strlen(link)) == 0
               ? token
               : NULL;
}

bool auth_check(Request *request, Error *err)
{
    unsigned scope = request->route->scope;
    const char *header = request_header(request, "Authorization");
    const char *link = request_parameter(request, "link");
    bool has_bearer = header && text_starts_any_case(header, "Bearer ");
    if (!has_bearer && !link)
        return error_set(err, ERROR_USAGE, "unauthorized",
                         "this route needs the header \"Authorization: Bearer TOKEN\"");
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool link_holds = !link || tokens_find(tx, token_of_link(request, link), &request->token);
    bool found = link_holds
                 && (!has_bearer
                     || tokens_find_by_secret(tx, text_trimmed(request->arena, strchr(header, ' ')),
                                              &request->token));
    if (!catalog_commit(tx, err))
        return false;
    if (!found)
        return error_set(err, ERROR_USAGE, "unauthorized", "the %s is wrong, expired or revoked",
                         link_holds ? "token" : "link");
    return token_allows(&request->token, scope)
           || error_set(err, ERROR_USAGE, "forbidden", "the token lacks the scope %s",
                        scope_name(scope));
}

bool auth_check_again(Request *request, Error *err)
{
    Token token;
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool found = tokens_find(tx, request->token.id, &token);
    return catalog_commit(tx, err)
           && (found
               || error_set(err, ERROR_USAGE, "unauthorized",
                            "the token expired or was revoked during the request"));
}

bool create_link(Request *request, Error *err)
{
    int64_t lifetime_s = DEFAULT_LINK_S;
    if (!request_integer("expires_in", request_parameter(request, "expires_in"), 1, LONGEST_LINK_S,
                         &lifetime_s, err))
        return false;
    Build build;
    Transaction *tx = request_begin(request, CATALOG_READ);
    if (!request_commit_found(tx, request_find_build(request, tx, request->captures[0], &build),
                              "build", err))
        return false;
    int64_t expires_s = clock_now_ms() / SECOND_MS + 1 + lifetime_s;
    int64_t expires_ms = expires_s * SECOND_MS, token_ends_ms = request->token.expires_ms;
    const char *link = make_link(request, expires_s, request->token.id);
    return answer_json(
        request, MHD_HTTP_OK,
        json_pack(
            "{ss so so}", "link", link, "expires",
            clock_json(token_ends_ms && token_ends_ms < expires_ms ? token_ends_ms : expires_ms),
            "events_url", json_sprintf("/v1/builds/%s/events?link=%s", build.id, link)));
}
