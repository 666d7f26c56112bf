/* The daemon, from its start to its end. */
#include "api/api.h"
#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "contract/event.h"
#include "server/commands.h"
#include "server/courier.h"
#include "server/lease.h"
#include "server/log.h"
#include "server/retention.h"
#include "server/scheduler.h"
#include "storage/clock.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct {
    Server server;
    Api *api;
    Scheduler *scheduler;
    pthread_t helpers[3];
    size_t helper_count;
    int signals;
} Daemon;

static void *janitor_main(void *context)
{
    Server *server = context;
    int64_t interval_ms = server->config->gc_interval_ms;
    /* The first round comes early, or a daemon that is restarted often would never have one. */
    for (int64_t wait_ms = interval_ms < MINUTE_MS ? interval_ms : MINUTE_MS;
         interval_ms && !server_stops_within(server, wait_ms); wait_ms = interval_ms) {
        stash_trim(server->stash);
        Collected collected;
        Error err;
        if (retention_collect(&server->store, server->config, &collected, &err))
            log_write("info", "collected garbage", collected_json(&collected));
        else
            log_failure("cannot collect garbage", &err, NULL);
    }
    return NULL;
}

static bool start_helper(Daemon *daemon, void *(*body)(void *), Error *err)
{
    errno = pthread_create(&daemon->helpers[daemon->helper_count], NULL, body, &daemon->server);
    daemon->helper_count += !errno;
    return !errno || error_from_errno(err, "cannot start a thread");
}

/* Blocked before any thread or child exists, so that all inherit it. */
static bool catch_signals(Daemon *daemon, Error *err)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    daemon->signals = signalfd(-1, &signals, SFD_CLOEXEC);
    return daemon->signals >= 0 || error_from_errno(err, "cannot catch signals");
}

static void allow_many_files(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static const char *shell_word(Arena *arena, const char *text)
{
    if (!strpbrk(text, " \t\n'\"\\$`&|;<>()*?[]{}#~!"))
        return text;
    Buffer quoted = {.arena = arena};
    for (const char *at = text; *at; at++)
        buffer_printf(&quoted, *at == '\'' ? "'\\''" : "%c", *at);
    return arena_printf(arena, "'%s'", buffer_string(&quoted));
}

static void greet(const Arguments *arguments, const Daemon *daemon)
{
    const Store *store = &daemon->server.store;
    const char *url = api_url(daemon->api);
    json_t *layers = json_array();
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        if (sandbox_uses(daemon->server.compiler.sandbox, layer))
            json_array_append_new(layers, json_string(sandbox_layer_name(layer)));
    json_t *facts = json_pack("{ss ss ss so sI so}", "version", KILN_VERSION, "url", url, "node",
                              daemon->server.node, "data", event_string(store->folder), "jobs",
                              (json_int_t)daemon->server.config->jobs, "sandbox", layers);
    if (arguments->json)
        event_print_json(stdout, facts);
    else if (daemon->server.role == ROLE_WORKER)
        printf("kilnd works, and answers probes on %s\n", url);
    else if (!file_exists(store->admin_token))
        printf("kilnd listens on %s\n", url);
    else
        printf("kilnd listens on %s\nTo build a map:\n"
               "  kilnctl build MAP -o out --server %s --token-file %s --pubkey %s\n",
               url, url, shell_word(arguments->arena, store->admin_token),
               shell_word(arguments->arena, store->public_key));
    fflush(stdout);
    log_write("info", "listening", facts);
}

static bool await_signal(const Daemon *daemon, Error *err)
{
    struct pollfd waits[] = {{daemon->signals, POLLIN},
                             {sandbox_lifeline(daemon->server.compiler.sandbox), POLLIN}};
    while (poll(waits, COUNT_OF(waits), -1) < 0)
        continue;
    if (waits[1].revents)
        return error_set(err, ERROR_SERVER, "no_sandbox", "the sandbox's launcher has died");
    struct signalfd_siginfo signal;
    return read(daemon->signals, &signal, sizeof signal) > 0
           || error_from_errno(err, "cannot read a signal");
}

/* A second signal cuts it short. */
static void drain(Daemon *daemon)
{
    log_write("info", "draining", NULL);
    atomic_store(&daemon->server.draining, true);
    lease_renew(&daemon->server, &(Error){0});
    struct pollfd waits[] = {{daemon->signals, POLLIN},
                             {scheduler_drain(daemon->scheduler), POLLIN}};
    int64_t timeout_ms = daemon->server.config->drain_timeout_ms;
    poll(waits, COUNT_OF(waits), (int)(timeout_ms < DAY_MS ? timeout_ms : DAY_MS));
}

static void stop(Daemon *daemon)
{
    server_stop(&daemon->server);
    scheduler_join(daemon->scheduler);
    api_stop(daemon->api);
    for (size_t i = 0; i < daemon->helper_count; i++)
        pthread_join(daemon->helpers[i], NULL);
    lease_give_up(&daemon->server);
    server_close(&daemon->server);
    close(daemon->signals);
}

static bool run(const Arguments *arguments, const Config *config, Role role, Error *err)
{
    Arena *arena = arguments->arena;
    Daemon daemon = {0};
    if (!catch_signals(&daemon, err))
        return false;
    allow_many_files();
    bool ok = server_open(arena, config, role, &daemon.server, err)
              && lease_take(arena, &daemon.server, err) && start_helper(&daemon, lease_main, err)
              && api_start(arena, &daemon.server, &daemon.api, err)
              && scheduler_start(arena, &daemon.server, &daemon.scheduler, err)
              && (role == ROLE_WORKER
                  || (start_helper(&daemon, courier_main, err)
                      && start_helper(&daemon, janitor_main, err)));
    if (ok)
        greet(arguments, &daemon);
    ok = ok && await_signal(&daemon, err);
    if (ok)
        drain(&daemon);
    stop(&daemon);
    return ok;
}

bool command_serve(const Arguments *arguments, Error *err)
{
    Config config;
    if (!command_config(arguments, &config, err))
        return false;
    Role role = text_equal(config.role, "api") ? ROLE_API : ROLE_ALL;
    return (role == ROLE_ALL || (config.database && config.blobs)
            || error_set(err, ERROR_USAGE, "invalid_setting",
                         "the role api needs database and blobs, which its workers share"))
           && run(arguments, &config, role, err);
}

bool command_worker(const Arguments *arguments, Error *err)
{
    SettingValue defaults[] = {{setting_named("listen"), "127.0.0.1:0"},
                               {setting_named("data"), "kilnd-worker"},
                               {setting_named("database_connections"), "4"}};
    Config config;
    return command_config_over(arguments, (SettingValues){defaults, COUNT_OF(defaults)}, &config,
                               err)
           && command_needs_cluster(arguments, &config, err)
           && run(arguments, &config, ROLE_WORKER, err);
}
