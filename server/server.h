/* What all parts of a running daemon share. Only the atomics change once it is open. */
#pragma once
#include "server/checkouts.h"
#include "server/clients.h"
#include "server/compiler.h"
#include "server/metrics.h"
#include "server/store.h"
#include "storage/stash.h"

#include <sodium.h>

typedef enum {
    ROLE_ALL,
    ROLE_API,    /* runs no compiler's task */
    ROLE_WORKER, /* has no key, and answers only probes and /metrics */
} Role;

typedef struct {
    const Config *config;
    Role role;
    const char *node; /* its id, once it has a lease */
    struct {
        _Atomic int64_t workers, jobs, heirs;
    } census; /* see storage/nodes.h */
    Store store;
    Compiler compiler;
    Checkouts *checkouts;
    Stash *stash;
    const char *shared; /* the tree of the operator's content, or NULL */
    ClientFiles clients;
    uint8_t link_key[crypto_auth_KEYBYTES];
    Metrics metrics;
    atomic_bool draining; /* takes no new builds */
    int stopping;         /* readable for good once every wait must end */
} Server;

/* Call it while the process has one thread. server_close is due even if it fails. */
bool server_open(Arena *arena, const Config *config, Role role, Server *server, Error *err);
void server_close(Server *server);

void server_stop(Server *server);

/* Returns true as soon as the server stops, and false when the time is up. */
bool server_stops_within(const Server *server, int64_t wait_ms);

/* Whether `bytes` more would still leave the floor of free space. */
bool server_has_room(const Server *server, uint64_t bytes);
