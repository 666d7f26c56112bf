#include "clients/c/library/client.h"

#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/http.h"
#include "clients/c/system/system.h"
#include "contract/games.h"

#include <sodium.h>
#include <stdarg.h>
#include <stdlib.h>

KilnClient *kiln_open(const char *server, const char *token)
{
    if (sodium_init() < 0)
        abort();
    Arena lasting = {0};
    KilnClient *client = NEW(&lasting, KilnClient, 1);
    size_t length = strlen(server);
    while (length && server[length - 1] == '/')
        length--;
    client->server = arena_text(&lasting, server, length);
    client->token = token ? text_trimmed(&lasting, token) : NULL;
    const char *cache = system_cache_folder(&lasting);
    client->cache = cache ? path_join(&lasting, cache, "kiln") : NULL;
    client->lasting = lasting;
    return client;
}

void kiln_close(KilnClient *client)
{
    if (!client)
        return;
    http_close(client);
    json_decref(client->followed);
    arena_destroy(&client->arena);
    arena_destroy(&client->upload);
    Arena lasting = client->lasting; /* a copy, since the client lies in it */
    arena_destroy(&lasting);
}

void kiln_set_callbacks(KilnClient *client, KilnListener *listener, KilnInterrupter *interrupter,
                        void *context)
{
    client->listener = listener;
    client->interrupter = interrupter;
    client->context = context;
}

void kiln_set_ca_file(KilnClient *client, const char *path)
{
    client->ca_file = path ? arena_printf(&client->lasting, "%s", path) : NULL;
}

void kiln_set_cache_folder(KilnClient *client, const char *path)
{
    client->cache = path ? arena_printf(&client->lasting, "%s", path) : NULL;
}

void kiln_set_export(KilnClient *client, const char *path)
{
    client->export = path ? arena_printf(&client->lasting, "%s", path) : NULL;
}

void kiln_set_artifacts(KilnClient *client, const char *const *names)
{
    client->wanted = (TextList){0};
    for (; names && *names; names++)
        LIST_PUSH(&client->lasting, &client->wanted, arena_printf(&client->lasting, "%s", *names));
}

bool pattern_fits(Arena *arena, const char *pattern, const char *name)
{
    return text_equal(pattern, name) || game_file_fits(arena, pattern, "NAME", name);
}

bool client_wants(KilnClient *client, const char *name)
{
    for (size_t i = 0; i < client->wanted.count; i++)
        if (pattern_fits(&client->arena, client->wanted.items[i], name))
            return true;
    return !client->wanted.count;
}

KilnStatus kiln_trust(KilnClient *client, const char *public_keys)
{
    client_begin(client);
    return client_end(client, key_ring_add(&client->lasting, &client->keys, public_keys)
                                  || error_set(&client->err, ERROR_USAGE, "invalid_key",
                                               "the public key is not in minisign's format"));
}

KilnStatus kiln_cancel(KilnClient *client, const char *id)
{
    client_begin(client);
    Request request = {.method = "POST", .path = client_build_path(client, id, "/cancel")};
    return client_end(client, http_text(client, &request, &(Bytes){0}));
}

KilnStatus kiln_get(KilnClient *client, const char *path, const char **json)
{
    client_begin(client);
    Bytes answer = bytes_of_text("");
    bool ok = *path == '/' ? http_text(client, &(Request){.path = path}, &answer)
                           : error_set(&client->err, ERROR_USAGE, "usage", "a path starts with /");
    *json = (const char *)answer.data;
    return client_end(client, ok);
}

const char *kiln_error_code(const KilnClient *client)
{
    return client->err.code;
}

const char *kiln_error_message(const KilnClient *client)
{
    return client->err.message;
}

void client_begin(KilnClient *client)
{
    arena_destroy(&client->arena);
    client->err = (Error){0};
    client->interrupted = false;
}

KilnStatus client_end(KilnClient *client, bool ok)
{
    if (ok)
        client->err = (Error){0};
    return ok ? KILN_OK : client->interrupted ? KILN_INTERRUPTED : (KilnStatus)client->err.kind;
}

bool client_is_interrupted(KilnClient *client)
{
    client->interrupted |= client->interrupter && client->interrupter(client->context);
    if (client->interrupted)
        error_set(&client->err, ERROR_SERVER, "interrupted", "interrupted");
    return client->interrupted;
}

void client_tell(KilnClient *client, const json_t *event)
{
    char *text =
        client->listener ? json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(15)) : NULL;
    if (text)
        client->listener(client->context, text);
    free(text);
}

void client_progress(KilnClient *client, uint64_t bytes)
{
    Meter *meter = &client->meter;
    uint64_t done = meter->done + bytes, percent = meter->total ? 100 * done / meter->total : 0;
    if (percent == meter->told_percent)
        return;
    meter->told_percent = percent;
    json_t *event = event_progress(meter->stage, done, meter->total);
    client_tell(client, event);
    json_decref(event);
}

void client_diagnose(KilnClient *client, const char *stage, const Diagnostic *diagnostic)
{
    json_t *event = event_diagnostic(stage, diagnostic);
    client_tell(client, event);
    json_decref(event);
}

void client_log(KilnClient *client, const char *stage, const char *format, ...)
{
    char message[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    json_t *event = event_log(stage, message);
    client_tell(client, event);
    json_decref(event);
}

const char *client_build_path(KilnClient *client, const char *id, const char *rest)
{
    return arena_printf(&client->arena, "/v1/builds/%s%s", http_escape(&client->arena, id), rest);
}

bool client_bad_answer(KilnClient *client, const char *what)
{
    return error_set(&client->err, ERROR_SERVER, "bad_answer", "%s sent %s; is it a kilnd?",
                     client->server, what);
}

const char *member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
