/* Which blobs a party has sent, and the content sets that an owner makes of them. Knowing a hash
 * gives nobody a blob: only having sent it does. */
#pragma once
#include "storage/trees.h"

void holdings_add(Transaction *tx, Party party, const Blob *blob);

/* If the party holds `blob->hash`, fills in the size and renews the holding. */
bool holdings_claim(Transaction *tx, Party party, Blob *blob);

typedef struct {
    const char *name, *tree;
    int64_t file_count, updated_ms;
} ContentSet;

typedef LIST(ContentSet) ContentSetList;

void content_sets_put(Transaction *tx, const char *owner, const char *name, const char *tree);
bool content_sets_find(Transaction *tx, const char *owner, const char *name, ContentSet *out);
ContentSetList content_sets_list(Transaction *tx, const char *owner);
bool content_sets_delete(Transaction *tx, const char *owner, const char *name);
