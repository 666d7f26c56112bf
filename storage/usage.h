/* What a party has used, for quotas. An owner's figures include its subjects'. Deleting a build
 * gives back its storage, but neither its start nor its CPU time. */
#pragma once
#include "storage/catalog.h"

void usage_record(Transaction *tx, Party party, int64_t builds, int64_t cpu_ms);

typedef struct {
    int64_t builds, cpu_ms;
    int64_t first_ms; /* when the earliest of it was used */
} Usage;

/* To the second, and for at most a day back. */
Usage usage_since(Transaction *tx, Party party, int64_t since_ms);

int64_t usage_queued_builds(Transaction *tx, Party party);

bool usage_has_builds(Transaction *tx, Party party);

/* The most that a party's owner and its subject may store. 0 is no limit. */
typedef struct {
    int64_t owner_bytes, subject_bytes;
} StorageQuota;

/* What those leave. */
typedef struct {
    int64_t owner_bytes, subject_bytes;
} Room;

#define ROOM_WITHOUT_LIMIT (INT64_MAX / 2)

/* Beside all that the party stores but its cache; below 0 if it is over its quota. No subject takes
 * more of its owner's room than its own quota, however it came to store more. */
Room usage_room(Transaction *tx, Party party, StorageQuota quota);
