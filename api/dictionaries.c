#include "api/dictionaries.h"

#include "api/negotiation.h"
#include "api/routes.h"
#include "base/file.h"
#include "base/text.h"
#include "storage/holdings.h"

#include <unistd.h>

enum { READER_BYTES = 3 * BLOB_PIECE_BYTES };

static bool unknown(const Blob *blob, Error *err)
{
    return error_set(err, ERROR_USAGE, "unknown_dictionary",
                     "there is no blob %s to serve as the dictionary; send the file whole",
                     blob->hash.hex);
}

bool dictionary_find(const Request *request, const uint8_t sha256[DIFFERENCE_HASH_BYTES], Blob *out,
                     Error *err)
{
    Party party;
    if (!request_party(request, &party, err))
        return false;
    sodium_bin2hex(out->hash.hex, sizeof out->hash.hex, sha256, DIFFERENCE_HASH_BYTES);
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool found =
        (token_allows(&request->token, SCOPE_BUILD)
         && holdings_find(tx, party, files_reach(request, party), out))
        || (token_allows(&request->token, SCOPE_READ) && artifacts_find_blob(tx, party, out));
    return catalog_commit(tx, err)
           && ((found && out->size <= DIFFERENCE_MOST_FILE_BYTES) || unknown(out, err));
}

static bool load(const Request *request, Arena *arena, const Blob *blob, Bytes *out, Error *err)
{
    Buffer whole = {arena, arena_take(arena, blob->size + 1, 1), .capacity = blob->size + 1};
    bool ok = blobs_load(request->server->store.blobs, blob, &whole, err);
    *out = buffer_bytes(&whole);
    return ok;
}

bool dictionary_load(const Request *request, Arena *arena, const Blob *blob, Bytes *out, Error *err)
{
    return load(request, arena, blob, out, err)
           || (text_equal(err->code, "blob_damaged") && unknown(blob, err));
}

/* A stashed difference is followed by its hash, which also shows that it was written whole. */
static bool find_stashed(Request *request, const char *name, StoredDifference *out)
{
    uint64_t size;
    if (!stash_find(request->server->stash, request->token.party, name, &out->descriptor, &size))
        return false;
    char hex[HASH_DIGITS + 1] = "";
    out->size = size - HASH_DIGITS;
    if (size > HASH_DIGITS && pread(out->descriptor, hex, HASH_DIGITS, (off_t)out->size) > 0
        && hash_parse(hex, &out->hash))
        return true;
    close(out->descriptor);
    return false;
}

static bool stash(Request *request, const char *name, Bytes difference, StoredDifference *out)
{
    Server *server = request->server;
    *out = (StoredDifference){.size = difference.size, .hash = hash_of(difference)};
    if (!server_has_room(server, difference.size)
        || !stash_add(server->stash, request->token.party, name, &out->descriptor, &(Error){0}))
        return false;
    if (file_write_all(out->descriptor, difference)
        && file_write_all(out->descriptor, bytes_of_text(out->hash.hex))) {
        stash_trim(server->stash);
        return true;
    }
    stash_remove(server->stash, request->token.party, name);
    close(out->descriptor);
    return false;
}

static bool make(Request *request, const char *name, Dictionary *dictionary, const Blob *earlier,
                 const Blob *blob, StoredDifference *out)
{
    uint64_t memory = difference_memory(earlier->size, blob->size) + READER_BYTES;
    if (!holder_take(&request->holder, RESOURCE_WORK_BYTES, (int64_t)memory))
        return false;
    Arena arena = {0};
    Error unused; /* if it is the artifact's fault, sending it whole will tell */
    Bytes file, difference;
    bool ok = load(request, &arena, earlier, &dictionary->bytes, &unused)
              && load(request, &arena, blob, &file, &unused)
              && difference_make(&arena, dictionary, file, &difference)
              && stash(request, name, difference, out);
    arena_destroy(&arena);
    holder_give_back(&request->holder, RESOURCE_WORK_BYTES);
    return ok;
}

bool dictionary_subtract(Request *request, const Blob *blob, StoredDifference *out)
{
    Dictionary dictionary;
    Blob earlier;
    /* A link opens one build, and must not tell what else its maker has. */
    if (request_parameter(request, "link") || blob->size > DIFFERENCE_MOST_FILE_BYTES
        || !accepts_coding(request_header_list(request, "Accept-Encoding"), "dcz")
        || !byte_sequence_parse(request_header(request, "Available-Dictionary"), dictionary.sha256,
                                sizeof dictionary.sha256)
        || !dictionary_find(request, dictionary.sha256, &earlier, &(Error){0}))
        return false;
    const char *name =
        arena_printf(request->arena, "difference %s %s", earlier.hash.hex, blob->hash.hex);
    if (!find_stashed(request, name, out) && !make(request, name, &dictionary, &earlier, blob, out))
        return false;
    /* The answer keeps it on the disk, though the stash may let it go. */
    if (holder_take(&request->holder, RESOURCE_SPOOL_BYTES, (int64_t)out->size))
        return true;
    close(out->descriptor);
    return false;
}
