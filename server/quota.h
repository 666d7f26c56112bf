/* Whether a party may ask for more. A subject must be within its own quota and its owner's. */
#pragma once
#include "server/config.h"
#include "storage/builds.h"

typedef struct {
    Party party;
    bool build;       /* one more build */
    int64_t replaced; /* queued builds that it would supersede */
    uint64_t bytes;   /* to store */
} Demand;

/* Fails as ERROR_LIMIT with a code that starts with "quota_", and says when to try again. */
bool quota_check(Transaction *tx, const Config *config, const Demand *demand,
                 int64_t *retry_after_s, Error *err);

StorageQuota quota_of_storage(const Config *config, const char *owner);

/* The part of quota_check that asks whether `bytes` more fit. The cache never stands in the way,
 * since reclaim_cache evicts it. Spare blobs do, so try reclaim_holdings before giving up. */
bool quota_check_storage(Transaction *tx, Party party, StorageQuota quota, uint64_t bytes,
                         Error *err);

/* Gives a new build the numbers of running builds below which it may start, and its storage. */
void quota_assign_slots(const Config *config, bool exempt, Build *build);
