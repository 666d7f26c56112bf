/* HTTP requests, through libmicrohttpd and every route, to a new service that runs no task. */
#include "api/exchange.h"
#include "base/file.h"
#include "server/server.h"
#include "storage/tokens.h"
#include "tests/fuzz/fuzz.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#define TOKEN_MARK "$TOKEN"
#define OUR_FAULT "\"code\":\"internal\""

/* So that all of it fits into the socket before the server reads. */
enum { MOST_INPUT_BYTES = 16 << 10 };

static Bytes with_token(Trial *trial, Catalog *catalog)
{
    Transaction *tx = catalog_begin(catalog, CATALOG_WRITE, trial->arena);
    const char *secret =
        tokens_create(tx, &(Token){.party = {"admin", ""}, .scopes = SCOPE_ADMIN, .note = ""});
    if (!catalog_commit(tx, &trial->err))
        abort();
    Buffer text = {.arena = trial->arena};
    for (size_t at = 0; at < trial->input.size && text.size < MOST_INPUT_BYTES;) {
        Bytes rest = {trial->input.data + at, trial->input.size - at};
        bool is_mark = bytes_start_with(rest, TOKEN_MARK);
        buffer_append(&text, is_mark ? secret : (const char *)rest.data,
                      is_mark ? strlen(secret) : 1);
        at += is_mark ? strlen(TOKEN_MARK) : 1;
    }
    return buffer_bytes(&text);
}

/* The client has hung up its half by then, which ends every wait. */
static Bytes converse(Arena *arena, Server *server, Bytes requests)
{
    int ends[2];
    struct sockaddr_in6 client = {AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, exchange_continue, server,
                         MHD_OPTION_NOTIFY_COMPLETED, exchange_end, server, MHD_OPTION_END);
    if (!daemon || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0
        || !file_write_all(ends[0], requests) || shutdown(ends[0], SHUT_WR) != 0
        || MHD_add_connection(daemon, ends[1], (struct sockaddr *)&client, sizeof client)
               != MHD_YES)
        abort();
    Buffer answers = {.arena = arena};
    char piece[4096];
    for (ssize_t got; (got = read(ends[0], piece, sizeof piece)) != 0;)
        if (got > 0)
            buffer_append(&answers, piece, (size_t)got);
        else
            MHD_run(daemon);
    MHD_stop_daemon(daemon);
    close(ends[0]);
    return buffer_bytes(&answers);
}

static void serve_from(Trial *trial, const char *folder)
{
    Arena *arena = trial->arena;
    Config config;
    SettingValue data = {setting_named("data"), folder};
    Server server = {&config, .node = "node", .compiler = {.version = "0", .limits = "{}"},
                     .stopping = -1};
    if (!config_load(arena, (SettingValues){0}, NULL, (SettingValues){&data, 1}, &config,
                     &trial->err)
        || !store_lock(arena, &config, &server.store, &trial->err)
        || !store_open(arena, &config, &server.store, &trial->err))
        abort();
    Bytes answers = converse(arena, &server, with_token(trial, server.store.catalog));
    if (server.metrics.values[METRIC_OPEN_REQUESTS]
        || (answers.size && memmem(answers.data, answers.size, OUR_FAULT, strlen(OUR_FAULT))))
        abort();
    store_close(&server.store);
}

void fuzz_request(Trial *trial)
{
    trial_with_folder(trial, serve_from);
}
