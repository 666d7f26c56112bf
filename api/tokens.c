/* The routes of tokens. */
#include "api/body.h"
#include "api/routes.h"
#include "base/text.h"
#include "server/names.h"
#include "storage/clock.h"

#include <math.h>

enum { DEFAULT_LIFETIME_S = 3600, LONGEST_LIFETIME_S = 10 * 365 * 86400 };

static bool read_scopes(const json_t *list, unsigned *scopes, Error *err)
{
    *scopes = list ? 0 : SCOPE_READ | SCOPE_BUILD;
    for (size_t i = 0; i < json_array_size(list); i++) {
        unsigned scope = scope_named(json_string_value(json_array_get(list, i)));
        if (!scope)
            return error_set(err, ERROR_USAGE, "invalid_body", "scopes[%zu] is no scope", i);
        *scopes |= scope;
    }
    return true;
}

static bool read_token(Request *request, Token *token, Error *err)
{
    const Token *parent = &request->token;
    *token = (Token){.party.owner = parent->party.owner, .note = "", .parent = parent->id};
    json_t *scopes = NULL;
    double lifetime_s = DEFAULT_LIFETIME_S;
    if (!body_json(request, err, "{s?o s?s s?s s?s s?F}", "scopes", &scopes, "owner",
                   &token->party.owner, "subject", &token->party.subject, "note", &token->note,
                   "expires_in", &lifetime_s)
        || !read_scopes(scopes, &token->scopes, err))
        return false;
    /* Taken as "no subject", a back end's empty user name would get all of the owner's builds. */
    if (token->party.subject && !*token->party.subject)
        return error_set(err, ERROR_USAGE, "invalid_body", "subject must not be empty");
    if (!token->party.subject)
        token->party.subject = "";
    if (lifetime_s < 1 || lifetime_s > LONGEST_LIFETIME_S || lifetime_s != floor(lifetime_s))
        return error_set(err, ERROR_USAGE, "invalid_body",
                         "expires_in must be a whole number of seconds from 1 to %d",
                         LONGEST_LIFETIME_S);
    token->expires_ms = clock_now_ms() + (int64_t)lifetime_s * SECOND_MS;
    if (parent->expires_ms && parent->expires_ms < token->expires_ms)
        token->expires_ms = parent->expires_ms;
    return name_check_token(token, err);
}

static bool check_narrower(const Token *parent, const Token *token, Error *err)
{
    return token_allows(parent, SCOPE_ADMIN)
           || (token_allows(parent, token->scopes) && !(token->scopes & SCOPE_TOKENS)
               && text_equal(parent->party.owner, token->party.owner))
           || error_set(
               err, ERROR_USAGE, "forbidden",
               "only an admin may mint for another owner, or grant the scope tokens or one "
               "that the minting token lacks");
}

bool create_token(Request *request, Error *err)
{
    Token token;
    if (!read_token(request, &token, err) || !check_narrower(&request->token, &token, err))
        return false;
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    const char *secret = tokens_create(tx, &token);
    return answer_committed(request, tx, MHD_HTTP_CREATED, token_json(&token, secret), err);
}

bool list_tokens(Request *request, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_READ);
    tx = answer_await_memory(request, tx, ANSWER_ITEM_BYTES * tokens_count(tx, &request->token));
    TokenList tokens = tokens_list(tx, &request->token);
    return answer_committed(request, tx, MHD_HTTP_OK,
                            json_pack("{so}", "tokens", tokens_json(tokens)), err);
}

static bool governs(const Token *asking, const Token *token)
{
    return token_allows(asking, SCOPE_ADMIN) || text_equal(asking->id, token->id)
           || (token->parent && text_equal(asking->id, token->parent));
}

bool delete_token(Request *request, Error *err)
{
    Token token;
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    bool found = tokens_find(tx, request->captures[0], &token) && governs(&request->token, &token)
                 && tokens_revoke(tx, token.id);
    return request_commit_found(tx, found, "token", err)
           && answer_empty(request, MHD_HTTP_NO_CONTENT);
}
