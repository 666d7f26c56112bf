/* Failures that pass. Whatever meets one has lost nothing, and is worth trying again. */
#pragma once
#include "base/text.h"

#define OUTAGE_OF_DATABASE "database_unavailable"
#define OUTAGE_OF_STORE "store_unavailable"
#define OUTAGE_BY_COLLECTION "blob_collected" /* the blobs must be stored again */

static inline bool is_outage(const Error *error)
{
    return error->kind == ERROR_SERVER
           && (text_equal(error->code, OUTAGE_OF_DATABASE)
               || text_equal(error->code, OUTAGE_OF_STORE)
               || text_equal(error->code, OUTAGE_BY_COLLECTION));
}
