/* Which blobs a party has sent, and the content sets that an owner makes of them. Knowing a hash
 * gives nobody a blob: only having sent it does.
 *
 * A holding is awaited from when a client sends its blob or is told of it, until a build or content
 * set takes it or HOLDING_AWAITED_MINUTES have passed. One that is neither awaited nor in use is
 * spare, and gives way when room is short. */
#pragma once
#include "storage/trees.h"

enum { HOLDING_AWAITED_MINUTES = 10 };

/* SQL, of a row `h` of the table. One subject's build keeps no other subject's holding. */
#define HOLDING_IS_UNUSED \
    " NOT EXISTS (SELECT 1 FROM tree_files f WHERE f.sha256 = h.sha256" \
    " AND (EXISTS (SELECT 1 FROM builds b WHERE b.source = f.tree AND b.owner = h.owner" \
    "   AND (h.subject = '' OR b.subject IN ('', h.subject)))" \
    "  OR EXISTS (SELECT 1 FROM builds WHERE content = f.tree AND owner = h.owner)" \
    "  OR EXISTS (SELECT 1 FROM content_sets WHERE tree = f.tree AND owner = h.owner)))"

void holdings_add(Transaction *tx, Party party, const Blob *blob);

/* The footprint of the blob if exactly this party holds it, and otherwise 0. */
uint64_t holdings_footprint(Transaction *tx, Party party, const char *sha256);

/* Whose holdings count, beside the party's own. */
typedef enum {
    HOLDINGS_OF_NO_OTHER,
    HOLDINGS_OF_ITS_OWNER, /* what the owner sent for no subject */
    HOLDINGS_OF_ALL,       /* of the owner and all its subjects */
} HoldingReach;

/* If the party holds `blob->hash`, fills in the size. */
bool holdings_find(Transaction *tx, Party party, HoldingReach reach, Blob *blob);

/* The same, and renews the holding. */
bool holdings_claim(Transaction *tx, Party party, HoldingReach reach, Blob *blob);

/* For a stored tree of claimed blobs that a build or content set now has: they are no longer
 * awaited. */
void holdings_use(Transaction *tx, Party party, HoldingReach reach, const char *tree);

/* Whether the party has any that are only awaited. */
bool holdings_are_awaited(Transaction *tx, Party party);

/* Of everybody. */
int64_t holdings_spare_bytes(Transaction *tx);

/* Drops the oldest spare ones, until they come to `bytes` or are many. Returns what they came to,
 * and adds them to `blobs`. A party without an owner stands for everybody. */
int64_t holdings_evict(Transaction *tx, Party party, int64_t bytes, HashList *blobs);

/* For a damaged blob: nobody holds it any more, so whoever needs it is asked to send it. */
void holdings_forget(Transaction *tx, const Hash *hash);

typedef struct {
    const char *name, *tree;
    int64_t file_count, updated_ms;
    int64_t bytes; /* what its list adds to the owner's storage */
} ContentSet;

typedef LIST(ContentSet) ContentSetList;

/* Stores the tree too, and returns its hash. */
const char *content_sets_put(Transaction *tx, const char *owner, const char *name,
                             const Tree *files);
bool content_sets_find(Transaction *tx, const char *owner, const char *name, ContentSet *out);
ContentSetList content_sets_list(Transaction *tx, const char *owner);
int64_t content_sets_count(Transaction *tx, const char *owner);
bool content_sets_delete(Transaction *tx, const char *owner, const char *name);
