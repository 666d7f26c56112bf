/* Wake-ups by topic, so that nobody polls the catalog. Open a watch first and look second: then no
 * change falls between the two. */
#pragma once
#include "base/error.h"

#include <pthread.h>

/* Those who watch one topic wake this far apart. A thousand threads that woke at once would hold up
 * every other request, and the compilers, until the last had looked. */
enum { WATCH_GAP_US = 500 };

typedef struct Watch Watch;

typedef struct {
    pthread_mutex_t mutex;
    Watch *first;
} Watchers;

struct Watch {
    int descriptor; /* readable from a wake-up until watch_clear */
    const char *topic;
    Watchers *watchers; /* NULL unless open */
    Watch *previous, *next;
    bool is_due; /* woken and not cleared, though its turn may be still to come */
};

/* The watch must not move, and borrows `topic`, until it is closed. */
bool watch_open(Watchers *watchers, const char *topic, Watch *watch, Error *err);
void watch_clear(Watch *watch);

/* Takes one that is all zeros, too. */
void watch_close(Watch *watch);

/* NULL wakes all. So a wake-up is a reason to look, and never news in itself. */
void watchers_wake(Watchers *watchers, const char *topic);
