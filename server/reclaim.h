/* Gives space back at once, where garbage collection would take hours: so that what lies on the
 * disk is what the quotas count, and the cache and spare blobs yield before anybody is refused.
 *
 * Call none of these with a transaction open. Their failures are only logged, since the next
 * collection removes what they leave. */
#pragma once
#include "server/server.h"
#include "storage/pins.h"
#include "storage/usage.h"

/* After the commit that forgot them. */
void reclaim_remains(const Server *server, const Remains *remains);

/* Releases a task's pin, and removes the blobs that the catalog has not taken. Takes NULL. */
void reclaim_pinned(const Server *server, BlobPin *pin);

/* Evicts the party's cache until it fits into `room`. */
void reclaim_cache(const Server *server, Party party, Room room);

/* Evicts spare blobs until the party has the room that is `wanted`, and returns whether it has. If
 * so, `left` is what remains beside that. */
bool reclaim_holdings(const Server *server, Party party, StorageQuota quota, Room wanted,
                      Room *left);

/* Evicts whatever can be made or sent again until `bytes` more leave the floor of free space.
 * Returns whether they do. */
bool reclaim_disk(const Server *server, uint64_t bytes);
