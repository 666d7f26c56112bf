/* Refuses what the server, the party's share of it, or the party's quota has no room for. */
#pragma once
#include "api/request.h"
#include "server/quota.h"

/* For a request that has shown a valid token. Opens its holder. */
bool admit_connection(Request *request, Error *err);

/* For `bytes` more of a JSON body or an answer on the disk. */
bool admit_spooled(Request *request, uint64_t bytes, Error *err);

bool admit_by_server(const Request *request, uint64_t bytes, Error *err);
bool admit_by_quota(Request *request, Transaction *tx, const Demand *demand, Error *err);

/* For after a transaction that has failed with `refusal`. If that was for want of storage, evicts
 * spare blobs, and returns whether it is worth trying again. */
bool admit_makes_room(Request *request, const Error *refusal);

/* An unfinished upload's part of its party's storage. It starts as all zeros. */
typedef struct {
    uint64_t bytes;
    uint64_t evicted_for_bytes; /* what it was when the cache last made room for it */
    bool is_measured;
    Party party;
    Room unused;
    int64_t credit_bytes; /* beyond that, for a repeated request */
} Reservation;

/* Lets the upload grow to `bytes`, and evicts the party's cache and spare blobs to make room. */
bool admit_upload(Request *request, Reservation *reservation, uint64_t bytes, Error *err);
