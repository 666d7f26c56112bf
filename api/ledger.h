/* What the open requests of each party hold of this daemon, so that none can take it all.
 *
 * Of each resource an owner may hold three quarters of what other owners leave, and a subject half
 * of what its owner's other subjects leave of that. So one that is alone gets most of the daemon,
 * and a newcomer always finds some. Tokens count for nothing: only whose they are. */
#pragma once
#include "storage/usage.h"

typedef enum {
    RESOURCE_CONNECTIONS,
    RESOURCE_WORK_BYTES,     /* memory that is never held while a client is waited for */
    RESOURCE_TRANSFER_BYTES, /* memory that is, which only makes a transfer quicker */
    RESOURCE_SPOOL_BYTES,    /* disk, for JSON bodies and for answers that find no memory */
    RESOURCE_UPLOAD_BYTES,   /* disk, for unfinished uploads, which storage quotas bound instead */
    RESOURCE_COUNT,
} Resource;

typedef struct Ledger Ledger; /* may be used from any thread */

Ledger *ledger_create(Arena *arena, int64_t most_connections);

/* One request's part. One that was never opened has no limits. */
typedef struct {
    Ledger *ledger;
    struct Account *owner, *subject; /* the second may be NULL */
    int64_t held[RESOURCE_COUNT];
} Holder;

void holder_open(Holder *holder, Ledger *ledger, Party party);
void holder_close(Holder *holder);

/* False if the party's share has no room. A party that holds none of it may take more than its
 * share, as long as that is there. */
bool holder_take(Holder *holder, Resource resource, int64_t amount);

/* Waits for RESOURCE_WORK_BYTES, of which it must hold none. */
void holder_await_work(Holder *holder, int64_t bytes);

/* Gives back all that it holds of one resource. */
void holder_give_back(Holder *holder, Resource resource);

/* Makes its upload count as `bytes`, if the party's unfinished uploads then fit into `room`.
 * `left` is what they leave of that. */
bool holder_reserve_upload(Holder *holder, int64_t bytes, Room room, Room *left);
