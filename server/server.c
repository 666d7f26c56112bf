#include "server/server.h"

#include "base/file.h"
#include "server/cpu_quota.h"
#include "server/retention.h"
#include "server/shared_content.h"
#include "storage/disk.h"
#include "storage/encoding.h"

#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static bool load_link_key(Arena *arena, Server *server, Error *err)
{
    Bytes key;
    if (!file_read(arena, server->store.link_key, &key, err))
        return false;
    if (key.size != sizeof server->link_key)
        return error_set(err, ERROR_SERVER, "system", "%s is damaged: remove it to get a new one",
                         server->store.link_key);
    memcpy(server->link_key, key.data, key.size);
    if (!server->config->database)
        return true;
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_DURABLE, arena);
    const char *shared = store_link_key(tx, &server->store);
    return catalog_commit(tx, err)
           && ((shared && decode_base64(shared, server->link_key, sizeof server->link_key))
               || error_set(err, ERROR_SERVER, "system", "the database's link_key is damaged"));
}

static bool prepare_to_serve(Arena *arena, Server *server, Error *err)
{
    const Config *config = server->config;
    return clients_load(arena, config->clients, &server->clients, err)
           && store_start(arena, &server->store, err) && load_link_key(arena, server, err)
           && shared_content_import(arena, &server->store, config->content, &server->shared, err)
           && retention_remember(arena, &server->store, config, err)
           && cpu_quota_publish(arena, server->store.catalog, config, err);
}

/* The operator's content is checked out now and never released, so no build waits for it. */
static bool open_checkouts(Server *server, Error *err)
{
    server->checkouts =
        checkouts_create(server->store.catalog, server->store.blobs, server->compiler.folder,
                         (uint64_t)server->config->checkout_bytes);
    const char *name;
    return !server->shared || server->role == ROLE_API
           || checkouts_acquire(server->checkouts, server->shared, &name, err);
}

bool server_open(Arena *arena, const Config *config, Role role, Server *server, Error *err)
{
    *server = (Server){
        .config = config, .role = role, .store.lock = -1, .stopping = eventfd(0, EFD_CLOEXEC)};
    if (server->stopping < 0)
        return error_from_errno(err, "cannot start");
    /* The sandbox comes before the catalog and the keys, of which its launcher must hold nothing.
     */
    if (!store_lock(arena, config, &server->store, err)
        || !compiler_open(arena, config, server->store.scratch, &server->compiler, err)
        || !compiler_identify(arena, config, &server->compiler, err))
        return false;
    if (role != ROLE_API)
        sandbox_stock_up(server->compiler.sandbox);
    if (!store_open(arena, config, &server->store, err))
        return false;
    server->stash = stash_create(arena, server->store.blobs);
    return (role == ROLE_WORKER || prepare_to_serve(arena, server, err))
           && open_checkouts(server, err)
           && catalog_listen(server->store.catalog, role == ROLE_WORKER, err);
}

void server_close(Server *server)
{
    stash_empty(server->stash);
    checkouts_destroy(server->checkouts);
    sandbox_close(server->compiler.sandbox);
    if (server->compiler.folder)
        disk_remove(server->store.scratch);
    store_close(&server->store);
    if (server->stopping >= 0)
        close(server->stopping);
}

void server_stop(Server *server)
{
    eventfd_write(server->stopping, 1);
}

bool server_stops_within(const Server *server, int64_t wait_ms)
{
    struct pollfd stopping = {server->stopping, POLLIN};
    return poll(&stopping, 1, wait_ms < INT_MAX ? (int)wait_ms : INT_MAX) > 0;
}

bool server_has_room(const Server *server, uint64_t bytes)
{
    return disk_free_bytes(server->store.folder)
           >= (uint64_t)server->config->min_free_disk_bytes + bytes;
}
