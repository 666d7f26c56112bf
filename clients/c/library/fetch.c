#include "clients/c/library/fetch.h"

#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/copies.h"
#include "clients/c/library/http.h"
#include "clients/c/system/system.h"

#include <sodium.h>

enum {
    PARTIAL_CONTENT = 206,
    /* zstd gives nothing until a block of 128 kB is whole, which a bad link may never let through.
     */
    TRIES_IN_ZSTD = 2,
};

typedef struct {
    KilnClient *client;
    const Fetch *fetch;
    FILE *file;
    uint64_t size;
    RetryState retries;

    const Dictionary *earlier; /* NULL once the file must come whole */
    AnswerHead head;
    bool has_data;             /* of this attempt */
    Buffer difference;         /* as far as it has come */
    char tag[ANSWER_TAG_SIZE]; /* by which its rest is asked for */
    uint64_t difference_bytes; /* in all; 0 if the server did not say */
} Part;

static bool write_plain(Part *part, Bytes data)
{
    if (data.size > part->fetch->size - part->size)
        return client_bad_answer(part->client, "more of an artifact than it listed");
    part->size += data.size;
    client_progress(part->client, part->size);
    return fwrite(data.data, 1, data.size, part->file) == data.size
           || error_from_errno(&part->client->err, "cannot write %s", part->fetch->part);
}

static bool keep_difference(Part *part, Bytes data)
{
    if (!part->has_data && part->head.status != PARTIAL_CONTENT) {
        part->difference.size = 0;
        part->difference_bytes = part->head.length;
        memcpy(part->tag, part->head.tag, sizeof part->tag);
    }
    buffer_append(&part->difference, data.data, data.size);
    if (part->difference.size < part->difference_bytes)
        client_progress(part->client,
                        part->fetch->size * part->difference.size / part->difference_bytes);
    return part->difference.size <= DIFFERENCE_MOST_BYTES
           || client_bad_answer(part->client, "an endless difference");
}

static bool receive(void *context, Bytes data)
{
    Part *part = context;
    /* A difference that starts over is no progress, or we might try for ever. */
    if (!part->head.is_difference || part->head.status == PARTIAL_CONTENT)
        part->retries = (RetryState){0};
    bool ok = part->head.is_difference && part->earlier ? keep_difference(part, data)
                                                        : write_plain(part, data);
    part->has_data = true;
    return ok;
}

static void offer_dictionary(const Part *part, Request *request)
{
    Arena *arena = &part->client->arena;
    char text[sodium_base64_ENCODED_LEN(DIFFERENCE_HASH_BYTES, sodium_base64_VARIANT_ORIGINAL)];
    sodium_bin2base64(text, sizeof text, part->earlier->sha256, DIFFERENCE_HASH_BYTES,
                      sodium_base64_VARIANT_ORIGINAL);
    request->takes_difference = true;
    request->headers[0] = arena_printf(arena, "Available-Dictionary: :%s:", text);
    if (!part->difference.size || !*part->tag)
        return;
    request->headers[1] = arena_printf(arena, "Range: bytes=%zu-", part->difference.size);
    request->headers[2] = arena_printf(arena, "If-Range: %s", part->tag);
}

/* A difference that does not fit leaves the part empty, which fails the check of its hash. */
static bool write_difference(Part *part)
{
    Bytes plain;
    return !difference_apply(part->difference.arena, part->earlier, buffer_bytes(&part->difference),
                             (size_t)part->fetch->size, &plain)
           || write_plain(part, plain);
}

static Attempt ask(Part *part)
{
    Request request = {.path = part->fetch->route,
                       .from = part->size,
                       .is_live = part->retries.count >= TRIES_IN_ZSTD,
                       .head = &part->head,
                       .receive = receive,
                       .context = part};
    if (part->size)
        part->earlier = NULL;
    if (part->earlier && dictionary_has_hash(part->earlier, part->fetch->sha256))
        return write_plain(part, part->earlier->bytes) ? ATTEMPT_DONE : ATTEMPT_FAILED;
    if (part->earlier)
        offer_dictionary(part, &request);
    part->has_data = false;
    Attempt attempt = http_attempt(part->client, &request, &part->retries);
    if (attempt == ATTEMPT_DONE && part->head.is_difference && part->earlier)
        return write_difference(part) ? ATTEMPT_DONE : ATTEMPT_FAILED;
    return attempt;
}

static Attempt extend(Part *part)
{
    part->file = fopen(part->fetch->part, part->size ? "ab" : "wb");
    Attempt attempt = part->file ? ask(part) : ATTEMPT_FAILED;
    if (part->file && system_close_durably(part->file))
        return attempt;
    error_from_errno(&part->client->err, "cannot write %s", part->fetch->part);
    return ATTEMPT_FAILED;
}

static bool complete(Part *part)
{
    for (;;) {
        Attempt attempt = extend(part);
        if (attempt == ATTEMPT_WHOLE_ONLY)
            part->size = 0;
        else if (attempt != ATTEMPT_BROKEN)
            return attempt == ATTEMPT_DONE;
        else if (part->size == part->fetch->size)
            return true;
        else if (!http_pause(part->client, &part->retries))
            return false;
    }
}

bool fetch_file(KilnClient *client, const Fetch *fetch, const Dictionary *earlier, Digest *digest)
{
    if (path_is_link(fetch->part)) /* a stranger's, who can foresee the name */
        remove(fetch->part);
    if (disk_holds(fetch->part, fetch->sha256, digest))
        return true;
    Arena scratch = {0};
    Part part = {client, fetch, .size = digest->size < fetch->size ? digest->size : 0,
                 .earlier = fetch->size <= DIFFERENCE_MOST_FILE_BYTES ? earlier : NULL,
                 .difference.arena = &scratch};
    bool resumed = part.size > 0, ok = complete(&part);
    arena_destroy(&scratch);
    if (!ok || disk_holds(fetch->part, fetch->sha256, digest)
        || (!resumed && !part.difference.size))
        return ok;
    /* What an earlier run left was damaged, or the difference was. */
    return complete(&(Part){client, fetch}) && digest_of_file(fetch->part, digest, &client->err);
}
