#include "storage/postgres_listener.h"

#include "base/text.h"
#include "storage/postgres_link.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define WORKERS_CHANNEL "kilnd_work"
#define OTHERS_CHANNEL "kilnd_builds"

enum { RECONNECT_MS = 250, QUIET_MS = 5000 };

void listener_notify(Transaction *tx, const char *sender)
{
    Buffer topics = {.arena = tx->arena};
    for (size_t i = 0; i < tx->topics.count; i++)
        buffer_printf(&topics, "%s%s", i ? "," : "", tx->topics.items[i]);
    if (topics.size)
        sql_run(tx,
                "SELECT pg_notify(CASE WHEN topic LIKE '" TOPIC_FOR_WORKERS "%'"
                " THEN '" WORKERS_CHANNEL "' ELSE '" OTHERS_CHANNEL "' END, $1 || ' ' || topic)"
                " FROM unnest(string_to_array($2, ',')) topic",
                WITH(TEXT(sender), TEXT(buffer_string(&topics))));
}

static void pass_on(const Listener *listener, PGconn *link)
{
    for (PGnotify *notification; (notification = PQnotifies(link)); PQfreemem(notification)) {
        char *topic = notification->extra;
        if (!text_equal(strsep(&topic, " "), listener->sender) && topic)
            watchers_wake(listener->watchers, topic);
    }
}

/* Returns when the link is lost or the listener stops. A quiet link is asked if it lives. */
static void hear(const Listener *listener, PGconn *link)
{
    Error unused;
    for (bool alive = true; alive;) {
        pass_on(listener, link);
        struct pollfd waits[] = {{PQsocket(link), POLLIN}, {listener->stop, POLLIN}};
        if (poll(waits, COUNT_OF(waits), QUIET_MS) == 0)
            alive = link_run(link, "SELECT 1", listener->setup->timeout_ms, &unused);
        else
            alive = !waits[1].revents && PQconsumeInput(link);
    }
}

/* It reports no failure, since every transaction meets the same one. */
static void *listen_until_stopped(void *context)
{
    const Listener *listener = context;
    int64_t timeout_ms = listener->setup->timeout_ms;
    do {
        PGconn *link = NULL;
        Error unused;
        if (link_open(listener->setup->url, timeout_ms, &link, &unused)
            && link_run(link, "LISTEN " WORKERS_CHANNEL, timeout_ms, &unused)
            && (listener->as_worker
                || link_run(link, "LISTEN " OTHERS_CHANNEL, timeout_ms, &unused))) {
            watchers_wake(listener->watchers, NULL);
            hear(listener, link);
        }
        PQfinish(link);
    } while (poll(&(struct pollfd){listener->stop, POLLIN}, 1, RECONNECT_MS) <= 0);
    return NULL;
}

bool listener_start(Listener *listener, Error *err)
{
    listener->stop = eventfd(0, EFD_CLOEXEC);
    listener->started =
        listener->stop >= 0
        && !(errno = pthread_create(&listener->thread, NULL, listen_until_stopped, listener));
    if (listener->started)
        return true;
    error_from_errno(err, "cannot listen to the database");
    if (listener->stop >= 0)
        close(listener->stop);
    return false;
}

void listener_stop(Listener *listener)
{
    if (!listener->started)
        return;
    eventfd_write(listener->stop, 1);
    pthread_join(listener->thread, NULL);
    close(listener->stop);
}
