#include "storage/postgres_link.h"

#include "storage/clock.h"
#include "storage/outage.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>

enum { LOOK_AGAIN_MS = 50 };

/* Each side probes a silent connection. By default it would take two hours to miss a machine that
 * is gone, and all that while the server would keep its locks and its place. */
#define KEEPALIVE_IDLE_S "30"
#define KEEPALIVE_INTERVAL_S "5"
#define KEEPALIVE_COUNT "6"

static const char SERVER_KEEPALIVE[] =
    "SELECT set_config('tcp_keepalives_idle', '" KEEPALIVE_IDLE_S "', false),"
    " set_config('tcp_keepalives_interval', '" KEEPALIVE_INTERVAL_S "', false),"
    " set_config('tcp_keepalives_count', '" KEEPALIVE_COUNT "', false),"
    " set_config('tcp_user_timeout', '60s', false)";

static bool has_sound_ports(const PQconninfoOption *options)
{
    for (; options->keyword; options++)
        if (text_equal(options->keyword, "port") && options->val)
            return !options->val[strspn(options->val, "0123456789,")];
    return true;
}

bool link_check_url(const char *url, Error *err)
{
    if (!text_starts_any_case(url, "postgres://") && !text_starts_any_case(url, "postgresql://"))
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "database must look like postgres://USER:PASSWORD@HOST:PORT/NAME");
    const char *rest = strstr(url, "://") + strlen("://");
    rest += strcspn(rest, "@/");
    /* libpq's own message quotes the URL. */
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool ok = options && has_sound_ports(options) && !(*rest && strchr(rest + 1, '@'));
    PQconninfoFree(options);
    return ok
           || error_set(err, ERROR_USAGE, "invalid_setting",
                        "database is not a valid URL: check its port and the names of its "
                        "parameters, and in a password write @ / %% as %%40 %%2F %%25");
}

static bool fail(const char *code, const char *cause, Error *err)
{
    return error_set(err, ERROR_SERVER, code, "the database: %.*s", (int)strcspn(cause, "\n"),
                     cause);
}

/* Connecting leaves a line for each address that it tried, and indented advice between them. */
bool link_lost(const PGconn *link, Error *err)
{
    Arena arena = {0};
    Buffer causes = {.arena = &arena};
    char *rest = arena_printf(&arena, "%s", PQerrorMessage(link));
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line && *line != '\t')
            buffer_printf(&causes, "%s%s", causes.size ? "; " : "", line);
    fail(OUTAGE_OF_DATABASE, buffer_string(&causes), err);
    arena_destroy(&arena);
    return false;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

static PGconn *connect_to(const char *url, int64_t timeout_ms)
{
    char seconds[24];
    snprintf(seconds, sizeof seconds, "%" PRId64, timeout_ms / SECOND_MS);
    const struct {
        const char *name, *value;
    } settings[] = {{"connect_timeout", seconds},
                    {"keepalives_idle", KEEPALIVE_IDLE_S},
                    {"keepalives_interval", KEEPALIVE_INTERVAL_S},
                    {"keepalives_count", KEEPALIVE_COUNT},
                    {"target_session_attrs", "read-write"},
                    {"fallback_application_name", "kilnd"},
                    {"dbname", url}, /* overrides what stands before it */
                    {"client_encoding", "UTF8"}};
    const char *names[COUNT_OF(settings) + 1] = {0}, *values[COUNT_OF(settings) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        names[i] = settings[i].name;
        values[i] = settings[i].value;
    }
    return PQconnectdbParams(names, values, true);
}

bool link_open(const char *url, int64_t timeout_ms, PGconn **out, Error *err)
{
    PGconn *link = connect_to(url, timeout_ms);
    PQsetNoticeProcessor(link, ignore_notice, NULL);
    bool is_open = PQstatus(link) == CONNECTION_OK && PQsetnonblocking(link, true) == 0
                   && PQenterPipelineMode(link);
    if (!(is_open ? link_run(link, SERVER_KEEPALIVE, timeout_ms, err) : link_lost(link, err))) {
        PQfinish(link);
        return false;
    }
    *out = link;
    return true;
}

/* Reads while it writes, or both sides could wait for room. It also reads when the socket is quiet,
 * since libpq may have left the end of a long TLS record in OpenSSL's buffer. */
static bool await_result(PGconn *link, int64_t end_ms, Error *err)
{
    for (int unsent; (unsent = PQflush(link)) || PQisBusy(link);) {
        struct pollfd wait = {PQsocket(link), unsent ? POLLIN | POLLOUT : POLLIN};
        if (unsent < 0 || wait.fd < 0)
            return link_lost(link, err);
        if (poll(&wait, 1, LOOK_AGAIN_MS) == 0 && clock_steady_ms() > end_ms)
            return fail(OUTAGE_OF_DATABASE, "no answer within database_timeout", err);
        if (!PQconsumeInput(link))
            return link_lost(link, err);
    }
    return PQstatus(link) == CONNECTION_OK || link_lost(link, err);
}

/* By SQLSTATE: the connection, a transaction that stalled or met a standby, a deadlock, resources,
 * a lock, an operator, the server's system. libpq's own errors have none. */
static bool passes(const char *state)
{
    static const char *const STARTS[] = {"08", "25P03", "25006", "40", "53", "55P03", "57", "58"};
    for (size_t i = 0; state && i < COUNT_OF(STARTS); i++)
        if (text_starts_any_case(state, STARTS[i]))
            return true;
    return !state;
}

static bool check_result(const PGresult *result, Error *err)
{
    ExecStatusType status = PQresultStatus(result);
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK
           || fail(passes(PQresultErrorField(result, PG_DIAG_SQLSTATE)) ? OUTAGE_OF_DATABASE
                                                                        : "catalog",
                   PQresultErrorMessage(result), err);
}

bool link_exchange(PGconn *link, int64_t timeout_ms, PGresult **last, Error *err)
{
    int64_t end_ms = clock_steady_ms() + timeout_ms;
    PGresult *kept = NULL;
    bool ok = PQpipelineSync(link) || link_lost(link, err);
    while (ok && (ok = await_result(link, end_ms, err))) {
        PGresult *result = PQgetResult(link);
        if (!result)
            continue; /* between two statements */
        if (PQresultStatus(result) == PGRES_PIPELINE_SYNC) {
            PQclear(result);
            break;
        }
        PQclear(kept);
        kept = result;
        ok = check_result(result, err);
    }
    if (ok && last)
        *last = kept;
    else
        PQclear(kept);
    return ok;
}

bool link_run(PGconn *link, const char *statement, int64_t timeout_ms, Error *err)
{
    return (PQsendQueryParams(link, statement, 0, NULL, NULL, NULL, NULL, 0)
            || link_lost(link, err))
           && link_exchange(link, timeout_ms, NULL, err);
}

bool link_is_stale(const PGconn *link)
{
    return poll(&(struct pollfd){PQsocket(link), POLLIN}, 1, 0) != 0;
}
