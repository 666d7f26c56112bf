#include "server/lease.h"

#include "base/file.h"
#include "base/folder.h"
#include "server/lifecycle.h"
#include "server/log.h"
#include "storage/clock.h"
#include "storage/disk.h"
#include "storage/encoding.h"
#include "storage/nodes.h"

enum { RENEWALS_PER_LEASE = 4 };

bool lease_renew(Server *server, Error *err)
{
    Arena arena = {0};
    Node node = {server->node, server->compiler.identity, server->shared,
                 server->role == ROLE_API ? 0 : server->config->jobs,
                 atomic_load(&server->draining)};
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_WRITE, &arena);
    nodes_renew(tx, &node, server->config->lease_ms);
    bool ok = catalog_commit(tx, err);
    if (ok) {
        /* Only now, or two nodes that start to drain could each leave their work to the other. */
        tx = catalog_begin(server->store.catalog, CATALOG_READ, &arena);
        Census census = nodes_count(tx, &node);
        if ((ok = catalog_commit(tx, err))) {
            atomic_store(&server->census.workers, census.workers);
            atomic_store(&server->census.jobs, census.jobs);
            atomic_store(&server->census.heirs, census.heirs);
        }
    }
    arena_destroy(&arena);
    return ok;
}

static bool expire_nodes(Arena *arena, Server *server, Error *err)
{
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_WRITE, arena);
    int64_t count = nodes_expire(tx);
    if (!catalog_commit(tx, err))
        return false;
    if (count)
        log_write("warning", "leases ran out", json_pack("{sI}", "nodes", (json_int_t)count));
    return true;
}

/* One transaction for each build, since two nodes that locked several could wait for each other. */
static bool take_up_leftovers(Arena *arena, Server *server, Error *err)
{
    Catalog *catalog = server->store.catalog;
    Transaction *tx = catalog_begin(catalog, CATALOG_READ, arena);
    TaskList tasks = tasks_abandoned(tx);
    TextList builds = builds_stranded(tx);
    bool ok = catalog_commit(tx, err);
    for (size_t i = 0; ok && i < tasks.count; i++) {
        tx = catalog_begin(catalog, CATALOG_DURABLE, arena);
        lifecycle_interrupt(tx, &tasks.items[i]);
        ok = catalog_commit(tx, err);
    }
    for (size_t i = 0; ok && i < builds.count; i++) {
        tx = catalog_begin(catalog, CATALOG_WRITE, arena);
        lifecycle_adopt(tx, builds.items[i], &server->compiler);
        ok = catalog_commit(tx, err);
    }
    return ok;
}

bool lease_take(Arena *arena, Server *server, Error *err)
{
    const char *path = path_join(arena, server->store.folder, "node.id");
    Bytes last = {0};
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_WRITE, arena);
    if (!server->config->database)
        nodes_give_up(tx, NULL);
    else if (file_read(arena, path, &last, &(Error){0}))
        nodes_give_up(tx, arena_printf(arena, "%.*s", (int)last.size, (const char *)last.data));
    if (!catalog_commit(tx, err))
        return false;
    server->node = random_id(arena);
    return (!server->config->database || disk_write(path, bytes_of_text(server->node), 0600, err))
           && lease_renew(server, err)
           && (server->role == ROLE_WORKER || take_up_leftovers(arena, server, err));
}

void *lease_main(void *context)
{
    Server *server = context;
    int64_t lease_ms = server->config->lease_ms;
    /* While the database is away nobody can renew. So others' leases count only once we have been
     * renewing our own on time for a whole one. */
    int64_t steady_since_ms = clock_steady_ms(), renewed_ms = steady_since_ms;
    for (bool ok = true; !server_stops_within(server, lease_ms / RENEWALS_PER_LEASE);) {
        Arena arena = {0};
        Error err;
        bool was_ok = ok;
        if (server->role != ROLE_WORKER) /* first, since renewing may wait behind them */
            catalog_end_stalled(server->store.catalog, &arena, &(Error){0});
        ok = lease_renew(server, &err);
        int64_t now_ms = clock_steady_ms();
        if (!ok || !was_ok || now_ms - renewed_ms > lease_ms * 3 / 4)
            steady_since_ms = now_ms;
        renewed_ms = now_ms;
        if (ok && server->role != ROLE_WORKER)
            ok = (now_ms - steady_since_ms < lease_ms || expire_nodes(&arena, server, &err))
                 && take_up_leftovers(&arena, server, &err);
        if (ok) /* in case a notification was lost */
            watchers_wake(catalog_watchers(server->store.catalog),
                          nodes_topic(&arena, server->node));
        else if (was_ok)
            log_failure("cannot renew the lease", &err, NULL);
        arena_destroy(&arena);
    }
    return NULL;
}

void lease_give_up(Server *server)
{
    if (!server->node)
        return;
    Arena arena = {0};
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_WRITE, &arena);
    nodes_give_up(tx, server->node);
    catalog_commit(tx, &(Error){0});
    arena_destroy(&arena);
}
