#include "storage/watch.h"

#include "base/text.h"

#include <sys/timerfd.h>
#include <unistd.h>

bool watch_open(Watchers *watchers, const char *topic, Watch *watch, Error *err)
{
    int descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (descriptor < 0)
        return error_from_errno(err, "cannot watch for changes");
    pthread_mutex_lock(&watchers->mutex);
    *watch = (Watch){descriptor, topic, watchers, .next = watchers->first};
    if (watch->next)
        watch->next->previous = watch;
    watchers->first = watch;
    pthread_mutex_unlock(&watchers->mutex);
    return true;
}

void watch_clear(Watch *watch)
{
    uint64_t count;
    pthread_mutex_lock(&watch->watchers->mutex);
    if (read(watch->descriptor, &count, sizeof count) > 0)
        watch->is_due = false;
    pthread_mutex_unlock(&watch->watchers->mutex);
}

void watch_close(Watch *watch)
{
    Watchers *watchers = watch->watchers;
    if (!watchers)
        return;
    pthread_mutex_lock(&watchers->mutex);
    *(watch->previous ? &watch->previous->next : &watchers->first) = watch->next;
    if (watch->next)
        watch->next->previous = watch->previous;
    pthread_mutex_unlock(&watchers->mutex);
    close(watch->descriptor);
    watch->watchers = NULL;
}

/* One that is due keeps its time, or a busy topic would put it off for ever. */
static void wake_after(Watch *watch, int64_t delay_us)
{
    /* A nanosecond more, since zero stops a timer. */
    struct itimerspec timer = {.it_value = {delay_us / 1000000, delay_us % 1000000 * 1000 + 1}};
    if (!watch->is_due)
        timerfd_settime(watch->descriptor, 0, &timer, NULL);
    watch->is_due = true;
}

void watchers_wake(Watchers *watchers, const char *topic)
{
    int64_t rank = 0;
    pthread_mutex_lock(&watchers->mutex);
    for (Watch *watch = watchers->first; watch; watch = watch->next)
        if (!topic || text_equal(watch->topic, topic))
            wake_after(watch, rank++ * WATCH_GAP_US);
    pthread_mutex_unlock(&watchers->mutex);
}
