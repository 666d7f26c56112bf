#include "api/api.h"

#include "api/exchange.h"
#include "api/lobby.h"
#include "api/tls.h"
#include "base/file.h"
#include "contract/event.h"
#include "server/log.h"
#include "storage/clock.h"

#include <malloc.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

enum {
    CONNECTION_BYTES = 32 << 10, /* bounds the headers, and sizes reads and writes */
    STACK_BYTES = 1 << 20,
    CLOSING_CONNECTIONS = 256, /* that the lobby has dismissed, and whose threads have yet to end */
    GOODBYE_MS = 3000,
    MAPPED_FROM_BYTES = 2 << 20,
};

struct Api {
    Server *server;
    struct MHD_Daemon *daemon;
    const char *url;
    Lobby *lobby;
    Tls tls;
};

static int listen_at(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
        on = 1;
    if (listener >= 0
        && (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0
            || bind(listener, address->ai_addr, address->ai_addrlen) != 0
            || listen(listener, SOMAXCONN) != 0)) {
        close(listener);
        return -1;
    }
    return listener;
}

/* HOST:PORT, with an IPv6 address in brackets. */
static bool open_listener(Arena *arena, const char *setting, int *listener, Error *err)
{
    char *host = arena_printf(arena, "%s", setting), *port = strrchr(host, ':');
    int64_t number;
    if (!port || port == host || !config_parse_number(SETTING_COUNT, port + 1, &number)
        || number > UINT16_MAX)
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "listen must be HOST:PORT, such as 127.0.0.1:8640, not \"%.100s\"",
                         setting);
    *port++ = '\0';
    host += *host == '[';
    host[strcspn(host, "]")] = '\0';
    struct addrinfo *addresses;
    int status =
        getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status)
        return error_set(err, ERROR_USAGE, "invalid_setting", "cannot listen on %s: %s", setting,
                         gai_strerror(status));
    *listener = listen_at(addresses);
    bool ok = *listener >= 0 || error_from_errno(err, "cannot listen on %s", setting);
    freeaddrinfo(addresses);
    return ok;
}

static const char *url_of(Arena *arena, const Config *config, int listener)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char port[NI_MAXSERV] = "";
    getsockname(listener, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    return arena_printf(arena, "%s://%.*s:%s", config->tls_key ? "https" : "http",
                        (int)(strrchr(config->listen, ':') - config->listen), config->listen, port);
}

static void log_library_message(void *context, const char *format, va_list values)
{
    (void)context;
    char text[512];
    vsnprintf(text, sizeof text, format, values);
    text[strcspn(text, "\n")] = '\0';
    log_write("warning", "http", json_pack("{so}", "cause", event_string(text)));
}

static bool read_pem(Arena *arena, const char *path, struct MHD_OptionItem *option, Error *err)
{
    Bytes bytes;
    if (!file_read(arena, path, &bytes, err))
        return false;
    option->ptr_value = arena_text(arena, (const char *)bytes.data, bytes.size);
    return true;
}

static void notice_connection(void *context, struct MHD_Connection *connection, void **place,
                              enum MHD_ConnectionNotificationCode change)
{
    Api *api = context;
    if (change == MHD_CONNECTION_NOTIFY_STARTED)
        tls_prepare(&api->tls, connection);
    lobby_notice(api->lobby, connection, place, change);
}

bool api_start(Arena *arena, Server *server, Api **out, Error *err)
{
    const Config *config = server->config;
    /* Left to itself, glibc raises this as large buffers are freed, and then keeps them in each of
     * its arenas: many times what the ledger has granted. */
    mallopt(M_MMAP_THRESHOLD, MAPPED_FROM_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * MAPPED_FROM_BYTES);
    struct MHD_OptionItem no_tls[] = {{MHD_OPTION_END}};
    struct MHD_OptionItem tls[] = {
        {MHD_OPTION_HTTPS_MEM_CERT},
        {MHD_OPTION_HTTPS_MEM_KEY},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END}};
    int listener = -1;
    if ((config->tls_key
         && !(read_pem(arena, config->tls_certificate, &tls[0], err)
              && read_pem(arena, config->tls_key, &tls[1], err)))
        || !open_listener(arena, config->listen, &listener, err))
        return false;

    struct MHD_OptionItem common[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener},
        {MHD_OPTION_CONNECTION_LIMIT, config->max_connections + CLOSING_CONNECTIONS},
        {MHD_OPTION_CONNECTION_TIMEOUT, config->idle_timeout_ms / SECOND_MS},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES},
        {MHD_OPTION_END}};
    Api *api = NEW(arena, Api, 1);
    *api = (Api){.server = server,
                 .url = url_of(arena, config, listener),
                 .lobby = lobby_create(arena, config->max_connections)};
    tls_init(&api->tls);
    api->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC
            | MHD_USE_ERROR_LOG | (config->tls_key ? MHD_USE_TLS : 0),
        0, NULL, NULL, exchange_continue, server, MHD_OPTION_EXTERNAL_LOGGER, log_library_message,
        NULL, MHD_OPTION_NOTIFY_COMPLETED, exchange_end, server, MHD_OPTION_NOTIFY_CONNECTION,
        notice_connection, api, MHD_OPTION_ARRAY, common, MHD_OPTION_ARRAY,
        config->tls_key ? tls : no_tls, MHD_OPTION_END);
    if (!api->daemon)
        return error_set(err, ERROR_SERVER, "system", "cannot start the HTTP server%s",
                         config->tls_key ? ": are tls_certificate and tls_key a pair, in PEM?"
                                         : "");
    *out = api;
    return true;
}

const char *api_url(const Api *api)
{
    return api->url;
}

void api_stop(Api *api)
{
    if (!api)
        return;
    const _Atomic int64_t *open = &api->server->metrics.values[METRIC_OPEN_REQUESTS];
    for (int64_t end_ms = clock_steady_ms() + GOODBYE_MS; *open && clock_steady_ms() < end_ms;)
        poll(NULL, 0, 10);
    MHD_stop_daemon(api->daemon);
}
