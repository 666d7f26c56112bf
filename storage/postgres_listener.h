/* Carries announcements between processes, by LISTEN and NOTIFY. A notification is its sender's id,
 * a space and a topic. */
#pragma once
#include "storage/engine.h"

/* Sends the transaction's topics. `sender` is any word that no other process uses. */
void listener_notify(Transaction *tx, const char *sender);

typedef struct {
    const DatabaseSetup *setup;
    const char *sender; /* whose notifications are passed over */
    Watchers *watchers;
    bool as_worker;

    bool started;
    int stop;
    pthread_t thread;
} Listener;

/* Fill in the first four. Its thread connects again whenever it must. */
bool listener_start(Listener *listener, Error *err);

/* Takes one that is all zeros, too. */
void listener_stop(Listener *listener);
