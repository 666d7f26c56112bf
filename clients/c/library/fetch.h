/* Fetching one artifact into a file, which a later attempt or run carries on. */
#pragma once
#include "clients/c/library/client.h"
#include "contract/difference.h"

typedef struct {
    const char *route; /* its path on the server */
    const char *part;  /* the file to fill */
    const char *sha256;
    uint64_t size;
} Fetch;

/* With `earlier`, which may be NULL, it asks for the difference from that, and for the whole file
 * if that does not give the right hash. The caller must still check `digest`, which is the part's.
 */
bool fetch_file(KilnClient *client, const Fetch *fetch, const Dictionary *earlier, Digest *digest);
