/* The CPU quotas of builds that were accepted; quota.h only judges whether to accept one.
 *
 * A task does not start while its party is over a quota. While it runs, it adds its time to the
 * party's usage in small steps and checks again, so that all of a party's tasks count together, on
 * whichever nodes they run. Workers are given no quotas, and find them in the catalog. */
#pragma once
#include "server/config.h"
#include "storage/builds.h"

/* For a node that serves the API, at its start. */
bool cpu_quota_publish(Arena *arena, Catalog *catalog, const Config *config, Error *err);

typedef struct {
    Party party;
    int64_t owner_ms, subject_ms; /* an hour; 0 is no limit */
} CpuQuota;

CpuQuota cpu_quota_of(Transaction *tx, const Build *build);

/* Fails as ERROR_LIMIT "quota_cpu" if the subject or its owner has used up its time. */
bool cpu_quota_check(Transaction *tx, const CpuQuota *quota, Error *err);
