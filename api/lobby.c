#include "api/lobby.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

typedef enum { GUEST_WAITS, GUEST_ADMITTED, GUEST_GONE } GuestState;

typedef struct Guest {
    Lobby *lobby;
    int socket; /* libmicrohttpd closes it only after telling us */
    GuestState state;
    TAILQ_ENTRY(Guest) link;
} Guest;

struct Lobby {
    pthread_mutex_t mutex;
    Ledger *ledger;
    int64_t free_places;
    TAILQ_HEAD(, Guest) waiting;
};

Lobby *lobby_create(Arena *arena, int64_t most_connections)
{
    Lobby *lobby = NEW(arena, Lobby, 1);
    pthread_mutex_init(&lobby->mutex, NULL);
    lobby->ledger = ledger_create(arena, most_connections);
    lobby->free_places = most_connections;
    TAILQ_INIT(&lobby->waiting);
    return lobby;
}

/* Under the mutex. One that is gone stays so. */
static void move(Guest *guest, GuestState state)
{
    Lobby *lobby = guest->lobby;
    if (guest->state == state || guest->state == GUEST_GONE)
        return;
    if (guest->state == GUEST_WAITS)
        TAILQ_REMOVE(&lobby->waiting, guest, link);
    if (state == GUEST_WAITS)
        TAILQ_INSERT_TAIL(&lobby->waiting, guest, link);
    lobby->free_places += state == GUEST_GONE;
    guest->state = state;
}

static void move_safely(Guest *guest, GuestState state)
{
    if (!guest)
        return;
    pthread_mutex_lock(&guest->lobby->mutex);
    move(guest, state);
    pthread_mutex_unlock(&guest->lobby->mutex);
}

/* NULL without memory, and then the connection is closed. */
static Guest *let_in(Lobby *lobby, int socket)
{
    Guest *guest = malloc(sizeof *guest);
    if (!guest) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *guest = (Guest){lobby, socket, GUEST_WAITS};
    pthread_mutex_lock(&lobby->mutex);
    TAILQ_INSERT_TAIL(&lobby->waiting, guest, link);
    if (--lobby->free_places < 0) {
        Guest *longest = TAILQ_FIRST(&lobby->waiting);
        shutdown(longest->socket, SHUT_RDWR);
        move(longest, GUEST_GONE);
    }
    pthread_mutex_unlock(&lobby->mutex);
    return guest;
}

void lobby_notice(void *context, struct MHD_Connection *connection, void **place,
                  enum MHD_ConnectionNotificationCode change)
{
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *place = let_in(
            context,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
        return;
    }
    move_safely(*place, GUEST_GONE);
    free(*place);
    *place = NULL;
}

static Guest *guest_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

Ledger *lobby_ledger(struct MHD_Connection *connection)
{
    const Guest *guest = guest_of(connection);
    return guest ? guest->lobby->ledger : NULL;
}

void lobby_admit(struct MHD_Connection *connection)
{
    move_safely(guest_of(connection), GUEST_ADMITTED);
}

void lobby_take_back(struct MHD_Connection *connection)
{
    move_safely(guest_of(connection), GUEST_WAITS);
}
