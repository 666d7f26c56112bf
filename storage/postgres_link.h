/* One connection to PostgreSQL, on which no call waits longer than it is told.
 *
 * It is in libpq's pipeline mode: statements queue up, and link_exchange sends them and reads all
 * their answers in one round trip. After any failure the link must be closed, which also rolls its
 * transaction back. */
#pragma once
#include "base/error.h"

#include <libpq-fe.h>

/* Fails as ERROR_USAGE on a URL that libpq would refuse, or would misread so that a part of the
 * password could show in an error. */
bool link_check_url(const char *url, Error *err);

bool link_open(const char *url, int64_t timeout_ms, PGconn **out, Error *err);

/* `last` may be NULL, or gets the last statement's result, which the caller clears. */
bool link_exchange(PGconn *link, int64_t timeout_ms, PGresult **last, Error *err);

/* Queues a statement without parameters, and exchanges. */
bool link_run(PGconn *link, const char *statement, int64_t timeout_ms, Error *err);

/* Fills in the outage that libpq tells of, and returns false. */
bool link_lost(const PGconn *link, Error *err);

/* Whether the server has spoken on an idle link, which it does only to end it. */
bool link_is_stale(const PGconn *link);
