/* Which blobs a party has sent, and the content sets that an owner makes of them. Knowing a hash
 * gives nobody a blob: only having sent it does. */
#pragma once
#include "storage/trees.h"

void holdings_add(Transaction *tx, Party party, const Blob *blob);

/* Whose holdings count, beside the party's own. */
typedef enum {
    HOLDINGS_OF_NO_OTHER,
    HOLDINGS_OF_ITS_OWNER, /* what the owner sent for no subject */
    HOLDINGS_OF_ALL,       /* of the owner and all its subjects */
} HoldingReach;

/* If the party holds `blob->hash`, fills in the size and renews the holding. */
bool holdings_claim(Transaction *tx, Party party, HoldingReach reach, Blob *blob);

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
bool content_sets_delete(Transaction *tx, const char *owner, const char *name);
