#include "api/request.h"

#include "base/text.h"
#include "contract/options.h"
#include "server/names.h"
#include "storage/clock.h"
#include "storage/encoding.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

enum { MOST_PARAMETERS = 200 };

const char *request_header(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

typedef struct {
    const char *name;
    TextList values;
    Arena *arena;
} HeaderLines;

static enum MHD_Result take_line(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    (void)kind;
    HeaderLines *lines = context;
    if (text_equal_any_case(name, lines->name))
        LIST_PUSH(lines->arena, &lines->values, value ? value : "");
    return MHD_YES;
}

static TextList lines_of(const Request *request, const char *name)
{
    HeaderLines lines = {name, .arena = request->arena};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, take_line, &lines);
    return lines.values;
}

bool request_check_headers(const Request *request, Error *err)
{
    static const struct {
        const char *name;
        bool may_echo; /* the same line again means nothing more */
    } SINGLE[] = {{"Authorization", true},   {"Content-Encoding"},
                  {"Content-Length", true},  {"Content-Type", true},
                  {"Idempotency-Key", true}, {"If-Range", true},
                  {"Last-Event-ID", true},   {"Origin", true},
                  {"Range", true},           {"Transfer-Encoding"},
                  {"X-Request-Id", true},    {"Upload-Key", true},
                  {"Upload-Offset", true},   {"Available-Dictionary", true}};
    for (size_t i = 0; i < COUNT_OF(SINGLE); i++) {
        TextList lines = lines_of(request, SINGLE[i].name);
        for (size_t j = 1; j < lines.count; j++)
            if (!SINGLE[i].may_echo || !text_equal(lines.items[0], lines.items[j]))
                return error_set(err, ERROR_USAGE, "invalid_option",
                                 "the header %s takes one value, but is given twice",
                                 SINGLE[i].name);
    }
    return true;
}

const char *request_header_list(const Request *request, const char *name)
{
    TextList lines = lines_of(request, name);
    Buffer list = {.arena = request->arena};
    for (size_t i = 0; i < lines.count; i++)
        buffer_printf(&list, i ? ", %s" : "%s", lines.items[i]);
    return lines.count ? buffer_string(&list) : NULL;
}

const char *request_parameter(const Request *request, const char *name)
{
    for (size_t i = request->parameters.count; i-- > 0;)
        if (text_equal(request->parameters.items[i].name, name))
            return request->parameters.items[i].value;
    return NULL;
}

static bool route_takes(const Route *route, const char *name)
{
    for (const char *word = route->parameters; word && *word;) {
        size_t length = strcspn(word, " ");
        if (strlen(name) == length && strncmp(word, name, length) == 0)
            return true;
        word += length + (word[length] == ' ');
    }
    const Option *option = route->takes_options ? option_named(name) : NULL;
    return option && !option->local_only;
}

bool request_add_parameter(Request *request, Bytes name, Bytes value, Error *err)
{
    Parameter parameter = {arena_text(request->arena, (const char *)name.data, name.size),
                           arena_text(request->arena, (const char *)value.data, value.size)};
    if (strlen(parameter.name) != name.size || !route_takes(request->route, parameter.name))
        return error_set(err, ERROR_USAGE, "unknown_option", "there is no option \"%.60s\"",
                         parameter.name);
    if (strlen(parameter.value) != value.size || !is_utf8(parameter.value))
        return error_set(err, ERROR_USAGE, "invalid_option", "%s must be UTF-8 text",
                         parameter.name);
    const Option *option = request->route->takes_options ? option_named(parameter.name) : NULL;
    parameter.name = option ? option->name : parameter.name; /* which may be spelt with dashes */
    const char *earlier = request_parameter(request, parameter.name);
    if (earlier && !text_equal(earlier, parameter.value) && !text_equal(parameter.name, "label"))
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "%s takes one value, but is given as \"%.60s\" and as \"%.60s\"",
                         parameter.name, earlier, parameter.value);
    if (request->parameters.count == MOST_PARAMETERS)
        return error_set(err, ERROR_USAGE, "invalid_option", "there are more than %d parameters",
                         MOST_PARAMETERS);
    LIST_PUSH(request->arena, &request->parameters, parameter);
    return true;
}

bool request_integer(const char *name, const char *text, int64_t least, int64_t most, int64_t *out,
                     Error *err)
{
    if (!text)
        return true;
    errno = 0;
    int64_t number = strtoll(text, NULL, 10);
    if (!*text || text[strspn(text, "0123456789")] || errno || number < least || number > most)
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%.60s\"",
                         name, least, most, text);
    *out = number;
    return true;
}

bool request_phrase(const char *name, const char *text, const char **out, Error *err)
{
    if (text && !name_is_phrase(text))
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "%s must be 1 to %d characters of UTF-8, none of them a control character",
                         name, PHRASE_MOST_LETTERS);
    if (text)
        *out = text;
    return true;
}

bool request_labels(const Request *request, TextList *out, Error *err)
{
    *out = (TextList){0};
    for (size_t i = 0; i < request->parameters.count; i++) {
        const char *label = request->parameters.items[i].value, *colon = strchr(label, ':');
        if (!text_equal(request->parameters.items[i].name, "label"))
            continue;
        if (!colon || !name_is_plain(arena_text(request->arena, label, (size_t)(colon - label)))
            || !name_is_phrase(colon + 1) || out->count == BUILD_MOST_LABELS)
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "a label is KEY:VALUE, with letters, digits and _.- in its key, and "
                             "there may be %d; \"%.60s\" does not fit",
                             BUILD_MOST_LABELS, label);
        LIST_PUSH(request->arena, out, label);
    }
    return true;
}

bool request_party(const Request *request, Party *out, Error *err)
{
    const char *own = request->token.party.subject;
    *out = request->token.party;
    return request_phrase("subject", request_parameter(request, "subject"), &out->subject, err)
           && (!*own || text_equal(own, out->subject)
               || error_set(err, ERROR_USAGE, "forbidden", "the token is for another subject"));
}

Transaction *request_begin(const Request *request, CatalogMode mode)
{
    Transaction *tx = catalog_begin(request->server->store.catalog, mode, request->arena);
    if (mode != CATALOG_READ)
        catalog_lock(tx, "owner", request->token.party.owner);
    return tx;
}

bool party_sees(Party asking, Party whose)
{
    return text_equal(asking.owner, whose.owner)
           && (!*asking.subject || text_equal(asking.subject, whose.subject));
}

bool request_find_build(const Request *request, Transaction *tx, const char *id, Build *out)
{
    return builds_find(tx, id, out) && party_sees(request->token.party, out->party);
}

bool request_commit_found(Transaction *tx, bool found, const char *what, Error *err)
{
    return catalog_commit(tx, err)
           && (found || error_set(err, ERROR_USAGE, "not_found", "there is no such %s", what));
}

void request_excuse_silence(Request *request)
{
    /* libmicrohttpd restarts the clock only for a connection that had no timeout. */
    MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
                              (unsigned)(request->server->config->idle_timeout_ms / SECOND_MS));
}

Woken request_wait(Request *request, int64_t wait_ms)
{
    int client =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct pollfd waits[] = {{request->watch.descriptor, POLLIN},
                             {request->server->stopping, POLLIN},
                             {client, POLLRDHUP}};
    poll(waits, COUNT_OF(waits), (int)(wait_ms < DAY_MS ? wait_ms : DAY_MS));
    request_excuse_silence(request);
    watch_clear(&request->watch);
    if (waits[0].revents)
        return WOKEN_BY_CHANGE;
    return waits[1].revents || waits[2].revents ? WOKEN_FOR_GOOD : WOKEN_BY_TIME;
}
