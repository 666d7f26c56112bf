#include "api/ledger.h"

#include "base/text.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

enum {
    LOBBY_PARTS = 16, /* one such part of the connections is left to those without a token */
    WORK_BYTES = 128 << 20,
    TRANSFER_BYTES = 48 << 20,
};

static const int64_t SPOOL_BYTES = (int64_t)4 << 30;

/* The daemon's own, an owner's or a subject's. It includes those below it. */
typedef struct Account {
    int64_t held[RESOURCE_COUNT];
    size_t holders;
    struct Account *first_below, *next;
    char *name;
} Account;

typedef struct Waiter {
    Holder *holder;
    int64_t bytes;
    pthread_cond_t served;
    TAILQ_ENTRY(Waiter) link;
} Waiter;

struct Ledger {
    pthread_mutex_t mutex;
    int64_t totals[RESOURCE_COUNT];
    Account all;
    TAILQ_HEAD(, Waiter) waiters;
};

Ledger *ledger_create(Arena *arena, int64_t most_connections)
{
    Ledger *ledger = NEW(arena, Ledger, 1);
    pthread_mutex_init(&ledger->mutex, NULL);
    ledger->totals[RESOURCE_CONNECTIONS] = most_connections - most_connections / LOBBY_PARTS;
    ledger->totals[RESOURCE_WORK_BYTES] = WORK_BYTES;
    ledger->totals[RESOURCE_TRANSFER_BYTES] = TRANSFER_BYTES;
    ledger->totals[RESOURCE_SPOOL_BYTES] = SPOOL_BYTES;
    TAILQ_INIT(&ledger->waiters);
    return ledger;
}

/* The link that points to the account of that name, or to nothing. */
static Account **link_to(Account *above, const char *name)
{
    Account **link = &above->first_below;
    while (*link && !text_equal((*link)->name, name))
        link = &(*link)->next;
    return link;
}

static Account *join(Account *above, const char *name)
{
    Account **link = link_to(above, name);
    if (!*link && !((*link = calloc(1, sizeof **link)) && ((*link)->name = strdup(name))))
        abort(); /* no memory: as an arena does */
    (*link)->holders++;
    return *link;
}

static void leave(Account *above, Account *account)
{
    if (!account || --account->holders)
        return;
    *link_to(above, account->name) = account->next;
    free(account->name);
    free(account);
}

void holder_open(Holder *holder, Ledger *ledger, Party party)
{
    *holder = (Holder){ledger};
    if (!ledger)
        return;
    pthread_mutex_lock(&ledger->mutex);
    holder->owner = join(&ledger->all, party.owner);
    holder->subject = *party.subject ? join(holder->owner, party.subject) : NULL;
    pthread_mutex_unlock(&ledger->mutex);
}

/* This and the next three are called under the mutex. */
static void book(Holder *holder, Resource resource, int64_t change)
{
    holder->held[resource] += change;
    holder->ledger->all.held[resource] += change;
    holder->owner->held[resource] += change;
    if (holder->subject)
        holder->subject->held[resource] += change;
}

/* The most that an account may hold, when the one above it may hold `most`. */
static int64_t share_of(const Account *account, const Account *above, Resource resource,
                        int64_t most, int64_t quarters, int64_t wanted)
{
    int64_t held = account->held[resource], left = most - (above->held[resource] - held);
    int64_t share = (left * quarters + 3) / 4;
    return !held && share < wanted && wanted <= left ? wanted : share;
}

static bool take(Holder *holder, Resource resource, int64_t amount)
{
    const Ledger *ledger = holder->ledger;
    const Account *own = holder->subject ? holder->subject : holder->owner;
    int64_t most =
        share_of(holder->owner, &ledger->all, resource, ledger->totals[resource], 3, amount);
    if (holder->subject)
        most = share_of(holder->subject, holder->owner, resource, most, 2, amount);
    if (own->held[resource] + amount > most)
        return false;
    book(holder, resource, amount);
    return true;
}

/* Oldest first, but one that does not fit holds up nobody. */
static void serve_waiters(Ledger *ledger)
{
    for (Waiter *waiter = TAILQ_FIRST(&ledger->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (!take(waiter->holder, RESOURCE_WORK_BYTES, waiter->bytes))
            continue;
        TAILQ_REMOVE(&ledger->waiters, waiter, link);
        pthread_cond_signal(&waiter->served);
    }
}

bool holder_take(Holder *holder, Resource resource, int64_t amount)
{
    if (!holder->ledger)
        return true;
    pthread_mutex_lock(&holder->ledger->mutex);
    bool taken = take(holder, resource, amount);
    pthread_mutex_unlock(&holder->ledger->mutex);
    return taken;
}

void holder_await_work(Holder *holder, int64_t bytes)
{
    Ledger *ledger = holder->ledger;
    if (!ledger)
        return;
    assert(bytes > 0 && !holder->held[RESOURCE_WORK_BYTES]);
    Waiter waiter = {holder, bytes < WORK_BYTES ? bytes : WORK_BYTES, PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&ledger->mutex);
    if (!take(holder, RESOURCE_WORK_BYTES, waiter.bytes))
        TAILQ_INSERT_TAIL(&ledger->waiters, &waiter, link);
    while (!holder->held[RESOURCE_WORK_BYTES])
        pthread_cond_wait(&waiter.served, &ledger->mutex);
    pthread_mutex_unlock(&ledger->mutex);
    pthread_cond_destroy(&waiter.served);
}

void holder_give_back(Holder *holder, Resource resource)
{
    if (!holder->held[resource])
        return;
    pthread_mutex_lock(&holder->ledger->mutex);
    book(holder, resource, -holder->held[resource]);
    if (resource == RESOURCE_WORK_BYTES)
        serve_waiters(holder->ledger);
    pthread_mutex_unlock(&holder->ledger->mutex);
}

bool holder_reserve_upload(Holder *holder, int64_t bytes, Room room, Room *left)
{
    *left = room;
    if (!holder->ledger)
        return true;
    pthread_mutex_lock(&holder->ledger->mutex);
    int64_t more = bytes - holder->held[RESOURCE_UPLOAD_BYTES];
    left->owner_bytes -= holder->owner->held[RESOURCE_UPLOAD_BYTES] + more;
    if (holder->subject)
        left->subject_bytes -= holder->subject->held[RESOURCE_UPLOAD_BYTES] + more;
    bool fits = left->owner_bytes >= 0 && left->subject_bytes >= 0;
    if (fits)
        book(holder, RESOURCE_UPLOAD_BYTES, more);
    pthread_mutex_unlock(&holder->ledger->mutex);
    return fits;
}

void holder_close(Holder *holder)
{
    Ledger *ledger = holder->ledger;
    if (!ledger)
        return;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        holder_give_back(holder, resource);
    pthread_mutex_lock(&ledger->mutex);
    leave(holder->owner, holder->subject);
    leave(&ledger->all, holder->owner);
    pthread_mutex_unlock(&ledger->mutex);
    *holder = (Holder){0};
}
