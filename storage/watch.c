#include "storage/watch.h"

#include "base/text.h"

#include <sys/eventfd.h>
#include <unistd.h>

bool watch_open(Watchers *watchers, const char *topic, Watch *watch, Error *err)
{
    int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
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
    eventfd_t count;
    eventfd_read(watch->descriptor, &count);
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

void watchers_wake(Watchers *watchers, const char *topic)
{
    pthread_mutex_lock(&watchers->mutex);
    for (Watch *watch = watchers->first; watch; watch = watch->next)
        if (!topic || text_equal(watch->topic, topic))
            eventfd_write(watch->descriptor, 1);
    pthread_mutex_unlock(&watchers->mutex);
}
