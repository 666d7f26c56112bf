#include "api/admission.h"

#include "api/lobby.h"
#include "api/routes.h"
#include "base/text.h"
#include "server/reclaim.h"
#include "storage/holdings.h"

enum {
    RETRY_BUSY_S = 1,
    EVICTION_STEPS = 256, /* of a quota: measuring the cache is not worth it for less */
};

static bool refuse_as_busy(Request *request, const char *what, Error *err)
{
    request->retry_after_s = RETRY_BUSY_S;
    return error_set(err, ERROR_LIMIT, "too_many_requests",
                     "the %s's open requests hold all of its share of the service's %s",
                     request->holder.subject ? "subject" : "owner", what);
}

/* The handler refuses a wrong `subject`. Until then the token's own party answers for it. */
static Party party_of(const Request *request)
{
    Party party;
    return request_party(request, &party, &(Error){0}) ? party : request->token.party;
}

bool admit_connection(Request *request, Error *err)
{
    holder_open(&request->holder, lobby_ledger(request->connection), party_of(request));
    return holder_take(&request->holder, RESOURCE_CONNECTIONS, 1)
           || refuse_as_busy(request, "connections", err);
}

bool admit_spooled(Request *request, uint64_t bytes, Error *err)
{
    return holder_take(&request->holder, RESOURCE_SPOOL_BYTES, (int64_t)bytes)
           || refuse_as_busy(request, "buffers", err);
}

bool admit_by_server(const Request *request, uint64_t bytes, Error *err)
{
    if (atomic_load(&request->server->draining))
        return error_set(err, ERROR_SERVER, "draining", "the service is shutting down");
    if (!blobs_check(request->server->store.blobs, false, err))
        return false;
    return reclaim_disk(request->server, bytes)
           || error_set(err, ERROR_SERVER, "disk_full", "the service is short of disk space");
}

bool admit_by_quota(Request *request, Transaction *tx, const Demand *demand, Error *err)
{
    request->demanded_bytes = demand->bytes;
    return token_allows(&request->token, SCOPE_ADMIN)
           || quota_check(tx, request->server->config, demand, &request->retry_after_s, err);
}

bool admit_makes_room(Request *request, const Error *refusal)
{
    Party party = party_of(request);
    int64_t bytes = (int64_t)request->demanded_bytes;
    if (!text_equal(refusal->code, "quota_storage")
        || !reclaim_holdings(request->server, party,
                             quota_of_storage(request->server->config, party.owner),
                             (Room){bytes, bytes}, &(Room){0}))
        return false;
    request->retry_after_s = 0;
    return true;
}

/* The first of two requests with one Idempotency-Key may have filled the quota itself, and a blob
 * that is put again takes no more room. */
static bool measure(const Request *request, Reservation *reservation, StorageQuota quota,
                    Error *err)
{
    Party party = reservation->party;
    const char *key = request_header(request, "Idempotency-Key");
    Build earlier = {0};
    Transaction *tx = request_begin(request, CATALOG_READ);
    Room room = usage_room(tx, party, quota);
    reservation->unused = (Room){room.owner_bytes > 0 ? room.owner_bytes : 0,
                                 room.subject_bytes > 0 ? room.subject_bytes : 0};
    if (key)
        builds_find_by_key(tx, party, key, &earlier);
    reservation->credit_bytes = request->route->handle == put_blob
                                    ? (int64_t)holdings_footprint(tx, party, request->captures[0])
                                    : earlier.bytes;
    reservation->is_measured = true;
    return catalog_commit(tx, err);
}

static bool reserve(Request *request, const Reservation *reservation, uint64_t bytes, Room *left)
{
    Room room = {reservation->unused.owner_bytes + reservation->credit_bytes,
                 reservation->unused.subject_bytes + reservation->credit_bytes};
    return holder_reserve_upload(&request->holder, (int64_t)bytes, room, left);
}

static bool refuse_upload(Request *request, const Reservation *reservation, uint64_t bytes,
                          Room left, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool fits_alone =
        admit_by_quota(request, tx, &(Demand){reservation->party, .bytes = bytes}, err);
    if (catalog_commit(tx, err) && fits_alone)
        error_set(err, ERROR_LIMIT, "quota_storage",
                  "the %s's other unfinished uploads fill its quota of storage",
                  left.subject_bytes < 0 ? "subject" : "owner");
    return false;
}

bool admit_upload(Request *request, Reservation *reservation, uint64_t bytes, Error *err)
{
    if (bytes <= reservation->bytes || token_allows(&request->token, SCOPE_ADMIN))
        return true;
    if (!reservation->is_measured)
        reservation->party = party_of(request);
    Party party = reservation->party;
    StorageQuota quota = quota_of_storage(request->server->config, party.owner);
    Room left;
    /* An old measure serves until it would refuse: the party may have deleted builds since. */
    for (bool fits = reservation->is_measured && reserve(request, reservation, bytes, &left);
         !fits;) {
        if (!measure(request, reservation, quota, err))
            return false;
        fits = reserve(request, reservation, bytes, &left);
        Room wanted = {reservation->unused.owner_bytes - left.owner_bytes,
                       reservation->unused.subject_bytes - left.subject_bytes};
        if (!fits && !reclaim_holdings(request->server, party, quota, wanted, &(Room){0}))
            return refuse_upload(request, reservation, bytes, left, err);
    }
    reservation->bytes = bytes;
    int64_t most_bytes =
        *party.subject && quota.subject_bytes ? quota.subject_bytes : quota.owner_bytes;
    if (most_bytes
        && bytes - reservation->evicted_for_bytes > (uint64_t)most_bytes / EVICTION_STEPS) {
        reclaim_cache(request->server, party, left);
        reservation->evicted_for_bytes = bytes;
    }
    return true;
}
