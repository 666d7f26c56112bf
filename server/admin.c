/* The operator's commands on a service's catalog and blobs. All are safe beside a live daemon. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "contract/console.h"
#include "server/commands.h"
#include "server/names.h"
#include "server/retention.h"
#include "server/signing.h"
#include "server/store.h"
#include "storage/clock.h"
#include "storage/tokens.h"

typedef struct {
    const Arguments *arguments;
    Arena *arena;
    Config config;
    Store store;
} Visit;

static bool visit(const Arguments *arguments, bool (*act)(Visit *visit, Error *err), Error *err)
{
    Visit state = {.arguments = arguments, .arena = arguments->arena};
    if (!command_config(arguments, &state.config, err))
        return false;
    bool ok = store_visit(state.arena, &state.config, &state.store, err) && act(&state, err);
    store_close(&state.store);
    return ok;
}

/* Takes over `document`, which the transaction made. */
static bool commit_and_print(const Visit *visit, Transaction *tx, json_t *document, Error *err)
{
    bool ok = catalog_commit(tx, err);
    if (ok)
        console_document(visit->arguments->json, document);
    else
        json_decref(document);
    return ok;
}

static const char *flag_or(const Visit *visit, const Flag *flag, const char *otherwise)
{
    const char *value = flags_value(visit->arguments, flag);
    return value ? value : otherwise;
}

static bool read_token_flags(const Visit *visit, Token *token, Error *err)
{
    *token = (Token){.party.subject = flag_or(visit, &FLAG_SUBJECT, ""),
                     .note = flag_or(visit, &FLAG_NOTE, "")};
    char *rest = arena_printf(visit->arena, "%s", flag_or(visit, &FLAG_SCOPES, "read,build"));
    for (const char *name; (name = strsep(&rest, ", ")); token->scopes |= scope_named(name))
        if (*name && !scope_named(name))
            return error_set(err, ERROR_USAGE, "usage", "there is no scope \"%.60s\"", name);
    int64_t lifetime_ms;
    if (!config_parse_number(SETTING_DURATION, flag_or(visit, &FLAG_EXPIRES, "0"), &lifetime_ms))
        return error_set(err, ERROR_USAGE, "usage", "--expires must be a time such as 12h or 90d");
    token->expires_ms = lifetime_ms ? clock_now_ms() + lifetime_ms : 0;
    return flags_require(visit->arguments, &FLAG_OWNER, &token->party.owner, err)
           && name_check_token(token, err);
}

static bool create_token(Visit *visit, Error *err)
{
    Token token;
    if (!read_token_flags(visit, &token, err))
        return false;
    Transaction *tx = catalog_begin(visit->store.catalog, CATALOG_DURABLE, visit->arena);
    const char *secret = tokens_create(tx, &token);
    if (visit->arguments->json)
        return commit_and_print(visit, tx, token_json(&token, secret), err);
    return catalog_commit(tx, err) && puts(secret) >= 0;
}

static bool list_tokens(Visit *visit, Error *err)
{
    Transaction *tx = catalog_begin(visit->store.catalog, CATALOG_READ, visit->arena);
    return commit_and_print(visit, tx, tokens_json(tokens_list(tx, NULL)), err);
}

static bool revoke_token(Visit *visit, Error *err)
{
    const char *id = visit->arguments->operands.items[1];
    Transaction *tx = catalog_begin(visit->store.catalog, CATALOG_DURABLE, visit->arena);
    bool found = tokens_revoke(tx, id);
    return catalog_commit(tx, err)
           && (found || error_set(err, ERROR_INPUT, "not_found", "there is no token %.60s", id));
}

static bool is_action(const Arguments *arguments, const char *name, size_t operand_count)
{
    return text_equal(arguments->operands.items[0], name)
           && arguments->operands.count == operand_count;
}

static bool misused(const Arguments *arguments, Error *err)
{
    return error_set(err, ERROR_USAGE, "usage", "usage: kilnd %s %s", arguments->command->name,
                     arguments->command->usage);
}

bool command_token(const Arguments *arguments, Error *err)
{
    if (is_action(arguments, "create", 1))
        return visit(arguments, create_token, err);
    if (is_action(arguments, "list", 1))
        return visit(arguments, list_tokens, err);
    if (is_action(arguments, "revoke", 2))
        return visit(arguments, revoke_token, err);
    return misused(arguments, err);
}

static bool list_keys(Visit *visit, Error *err)
{
    Transaction *tx = catalog_begin(visit->store.catalog, CATALOG_READ, visit->arena);
    return commit_and_print(visit, tx, signing_keys_json(tx, visit->store.signing_key), err);
}

static bool rotate_key(Visit *visit, Error *err)
{
    const Store *store = &visit->store;
    return signing_key_rotate(visit->arena, store->catalog, store->signing_key, err)
           && (!path_is_folder(store->folder)
               || signing_key_publish(visit->arena, store->catalog, store->signing_key,
                                      store->public_key, err))
           && list_keys(visit, err);
}

static bool create_key(const Arguments *arguments, Error *err)
{
    const char *path = arguments->operands.items[1];
    if (file_exists(path))
        return error_set(err, ERROR_USAGE, "usage", "%s exists already", path);
    PublicKey key;
    if (!signing_key_create(arguments->arena, path, &key, err))
        return false;
    console_document(arguments->json,
                     json_pack("{ss ss}", "id", key.id, "public_key", key.public_key));
    return true;
}

bool command_key(const Arguments *arguments, Error *err)
{
    if (is_action(arguments, "list", 1))
        return visit(arguments, list_keys, err);
    if (is_action(arguments, "rotate", 1))
        return visit(arguments, rotate_key, err);
    if (is_action(arguments, "create", 2))
        return create_key(arguments, err);
    return misused(arguments, err);
}

static bool collect(Visit *visit, Error *err)
{
    SettingValues daemons;
    Collected collected;
    if (!retention_recall(visit->arena, &visit->store, &daemons, err)
        || !command_config_over(visit->arguments, daemons, &visit->config, err)
        || !store_visit_blobs(visit->arena, &visit->config, &visit->store, err)
        || !retention_collect(&visit->store, &visit->config, &collected, err))
        return false;
    console_document(visit->arguments->json, collected_json(&collected));
    return true;
}

bool command_gc(const Arguments *arguments, Error *err)
{
    return visit(arguments, collect, err);
}

static bool back_up(Visit *visit, Error *err)
{
    const char *target = visit->arguments->operands.items[0];
    CopiedBlobs copied;
    if (!store_visit_blobs(visit->arena, &visit->config, &visit->store, err)
        || !store_backup(visit->arena, &visit->store, target, &copied, err))
        return false;
    json_t *summary = json_pack("{so}", "backup", event_string(target));
    json_object_update_new(summary, copied_json(&copied));
    console_document(visit->arguments->json, summary);
    return true;
}

bool command_backup(const Arguments *arguments, Error *err)
{
    return visit(arguments, back_up, err);
}
