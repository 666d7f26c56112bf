/* Bearer tokens. Only a hash of each secret is stored. */
#pragma once
#include "storage/catalog.h"

#include <jansson.h>

/* The catalog stores these bits. */
enum {
    SCOPE_READ = 1 << 0,
    SCOPE_BUILD = 1 << 1,
    SCOPE_MANAGE = 1 << 2,
    SCOPE_TOKENS = 1 << 3,
    SCOPE_WEBHOOKS = 1 << 4,
    SCOPE_METRICS = 1 << 5,
    SCOPE_ADMIN = 1 << 6,
    SCOPES_OF_SUBJECT = SCOPE_READ | SCOPE_BUILD,
};

/* 0 for a name that is unknown or NULL. */
unsigned scope_named(const char *name);
const char *scope_name(unsigned scope);

typedef struct {
    const char *id;
    Party party;
    unsigned scopes;
    const char *note;
    const char *parent;             /* the id of the token that minted it, or NULL */
    int64_t created_ms, expires_ms; /* 0: never expires */
} Token;

typedef LIST(Token) TokenList;

/* Whether it has all of `scopes`, as an admin always does. */
bool token_allows(const Token *token, unsigned scopes);

/* New references, as the API shows tokens. `secret` may be NULL. */
json_t *token_json(const Token *token, const char *secret);
json_t *tokens_json(TokenList tokens);

/* Fills in the id and the time of creation, and returns the secret. */
const char *tokens_create(Transaction *tx, Token *token);

/* Neither finds a token that has expired. */
bool tokens_find(Transaction *tx, const char *id, Token *out);
bool tokens_find_by_secret(Transaction *tx, const char *secret, Token *out);

/* The live tokens that `asking` governs: those that it minted, or for an admin all others. NULL is
 * the operator, who gets all. Oldest first. */
TokenList tokens_list(Transaction *tx, const Token *asking);

/* At least as many as that gives. */
int64_t tokens_count(Transaction *tx, const Token *asking);

/* Also revokes all that was minted from it. False if there is none. */
bool tokens_revoke(Transaction *tx, const char *id);
