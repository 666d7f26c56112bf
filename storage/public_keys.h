/* The public half of every signing key that the service has had. None is ever dropped, so that old
 * artifacts stay verifiable. */
#pragma once
#include "storage/catalog.h"

typedef struct {
    const char *id, *public_key; /* both as minisign writes them */
    int64_t created_ms;
} PublicKey;

typedef LIST(PublicKey) PublicKeyList;

/* Does nothing if it is known. */
void public_keys_add(Transaction *tx, const PublicKey *key);

/* Newest first. */
PublicKeyList public_keys_list(Transaction *tx);
