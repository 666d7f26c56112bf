#include "storage/tokens.h"

#include "base/hash.h"
#include "base/text.h"
#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/sql.h"

#include <sodium.h>

static const char *const SCOPE_NAMES[] = {"read",     "build",   "manage", "tokens",
                                          "webhooks", "metrics", "admin"};

unsigned scope_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(SCOPE_NAMES); i++)
        if (text_equal(name, SCOPE_NAMES[i]))
            return 1U << i;
    return 0;
}

const char *scope_name(unsigned scope)
{
    return SCOPE_NAMES[__builtin_ctz(scope)];
}

bool token_allows(const Token *token, unsigned scopes)
{
    return (token->scopes & SCOPE_ADMIN) || (token->scopes & scopes) == scopes;
}

json_t *token_json(const Token *token, const char *secret)
{
    json_t *scopes = json_array();
    for (unsigned scope = 1; scope <= SCOPE_ADMIN; scope <<= 1)
        if (token->scopes & scope)
            json_array_append_new(scopes, json_string(scope_name(scope)));
    return json_pack("{ss ss* ss ss? so ss so so}", "id", token->id, "token", secret, "owner",
                     token->party.owner, "subject",
                     *token->party.subject ? token->party.subject : NULL, "scopes", scopes, "note",
                     token->note, "created", clock_json(token->created_ms), "expires",
                     clock_json(token->expires_ms));
}

json_t *tokens_json(TokenList tokens)
{
    json_t *list = json_array();
    for (size_t i = 0; i < tokens.count; i++)
        json_array_append_new(list, token_json(&tokens.items[i], NULL));
    return list;
}

const char *tokens_create(Transaction *tx, Token *token)
{
    Arena *arena = catalog_arena(tx);
    uint8_t random[24];
    randombytes_buf(random, sizeof random);
    const char *secret =
        arena_printf(arena, "kiln_%s", encode_hex(arena, (Bytes){random, sizeof random}));
    Hash hash = hash_of(bytes_of_text(secret)); /* too random to need a slow hash */
    token->id = random_id(arena);
    token->created_ms = clock_now_ms();
    sql_run(tx, "INSERT INTO tokens VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            WITH(TEXT(token->id), TEXT(hash.hex), TEXT(token->party.owner),
                 TEXT(token->party.subject), INTEGER(token->scopes), TEXT(token->note),
                 TEXT(token->parent), INTEGER(token->created_ms), INTEGER(token->expires_ms)));
    return secret;
}

#define SELECT_LIVE \
    "SELECT id, owner, subject, scopes, note, parent, created, expires FROM tokens" \
    " WHERE (expires = 0 OR expires > $1) AND "

static TokenList select_live(Transaction *tx, const char *statement, const char *argument)
{
    Rows rows = sql_rows(tx, statement, WITH(INTEGER(clock_now_ms()), TEXT(argument)));
    TokenList tokens = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const Value *row = rows.items[i];
        LIST_PUSH(catalog_arena(tx), &tokens,
                  (Token){.id = row[0].text,
                          .party = {row[1].text, row[2].text},
                          .scopes = (unsigned)row[3].integer,
                          .note = row[4].text,
                          .parent = row[5].text,
                          .created_ms = row[6].integer,
                          .expires_ms = row[7].integer});
    }
    return tokens;
}

static bool first_of(TokenList tokens, Token *out)
{
    if (tokens.count)
        *out = tokens.items[0];
    return tokens.count;
}

bool tokens_find(Transaction *tx, const char *id, Token *out)
{
    return first_of(select_live(tx, SELECT_LIVE "id = $2", id), out);
}

bool tokens_find_by_secret(Transaction *tx, const char *secret, Token *out)
{
    Hash hash = hash_of(bytes_of_text(secret));
    return first_of(select_live(tx, SELECT_LIVE "hash = $2", hash.hex), out);
}

TokenList tokens_list(Transaction *tx, const Token *asking)
{
    if (asking && !token_allows(asking, SCOPE_ADMIN))
        return select_live(tx, SELECT_LIVE "parent = $2 ORDER BY created, id", asking->id);
    return select_live(tx, SELECT_LIVE "id <> $2 ORDER BY created, id", asking ? asking->id : "");
}

int64_t tokens_count(Transaction *tx, const Token *asking)
{
    if (token_allows(asking, SCOPE_ADMIN))
        return sql_value(tx, "SELECT count(*) FROM tokens", WITH_NOTHING).integer;
    return sql_value(tx, "SELECT count(*) FROM tokens WHERE parent = $1", WITH(TEXT(asking->id)))
        .integer;
}

bool tokens_revoke(Transaction *tx, const char *id)
{
    return sql_count(tx, "DELETE FROM tokens WHERE id = $1", WITH(TEXT(id)));
}
