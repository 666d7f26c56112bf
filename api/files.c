/* Blobs, and lists of files that name them. */
#include "api/body.h"
#include "api/routes.h"
#include "storage/holdings.h"

#include <inttypes.h>

enum { MOST_LIST_BYTES = 16 << 20 };

static const uint64_t SIZE_NOT_GIVEN = INT64_MAX;

bool prepare_file_list(Request *request, Error *err)
{
    return body_expect(request, BODY_JSON, MOST_LIST_BYTES, err);
}

static bool check_list(const Request *request, const char *name, const json_t *list, Error *err)
{
    int64_t most = request->server->config->max_files;
    if (!json_is_array(list))
        return error_set(err, ERROR_USAGE, "invalid_body", "%s must be an array", name);
    return (int64_t)json_array_size(list) <= most
           || error_set(err, ERROR_LIMIT, "too_large", "%s has more than %" PRId64 " items", name,
                        most);
}

/* A content set is listed with sizes, so a list that is sent back may have them. */
static bool read_file(const json_t *item, size_t index, TreeFile *out, Error *err)
{
    const char *hash;
    json_int_t size = (json_int_t)SIZE_NOT_GIVEN;
    json_error_t cause;
    if (json_unpack_ex((json_t *)item, &cause, JSON_STRICT, "{ss ss s?I}", "path", &out->path,
                       "sha256", &hash, "size", &size))
        return error_set(err, ERROR_USAGE, "invalid_body",
                         "files[%zu] must have a path and a sha256: %s", index, cause.text);
    out->blob.size = (uint64_t)size;
    return hash_parse(hash, &out->blob.hash)
           || error_set(err, ERROR_USAGE, "invalid_body",
                        "files[%zu] needs a sha256 of 64 lower-case hex digits", index);
}

bool files_read(Request *request, const json_t *list, Tree *out, Error *err)
{
    if (!check_list(request, "files", list, err))
        return false;
    *out = (Tree){NEW(request->arena, TreeFile, json_array_size(list)), json_array_size(list)};
    for (size_t i = 0; i < out->count; i++)
        if (!read_file(json_array_get(list, i), i, &out->items[i], err))
            return false;
    tree_sort(out);
    return tree_check_paths(out, err);
}

/* An owner that acts for a subject lends it what the owner itself has sent, but nothing of another
 * subject's: the subject gets to read what is built. */
static HoldingReach reach_of(const Request *request)
{
    return *request->token.party.subject ? HOLDINGS_OF_NO_OTHER : HOLDINGS_OF_ITS_OWNER;
}

/* A new array of the hashes that the party does not hold, each once. */
static json_t *claim_all(Transaction *tx, Party party, HoldingReach reach, Tree *files)
{
    json_t *missing = json_array(), *seen = json_object();
    for (size_t i = 0; i < files->count; i++) {
        Blob *blob = &files->items[i].blob;
        if (holdings_claim(tx, party, reach, blob) || json_object_get(seen, blob->hash.hex))
            continue;
        json_object_set_new(seen, blob->hash.hex, json_true());
        json_array_append_new(missing, json_string(blob->hash.hex));
    }
    json_decref(seen);
    return missing;
}

static bool check_sizes(const TreeFile *given, const Tree *files, Error *err)
{
    for (size_t i = 0; i < files->count; i++)
        if (given[i].blob.size != SIZE_NOT_GIVEN && given[i].blob.size != files->items[i].blob.size)
            return error_set(err, ERROR_USAGE, "invalid_body",
                             "the size of \"%.200s\" is %" PRIu64 ", not the one given",
                             given[i].path, files->items[i].blob.size);
    return true;
}

HoldingReach files_reach(const Request *request, Party party)
{
    return *party.subject ? reach_of(request) : HOLDINGS_OF_ALL;
}

bool files_claim(Request *request, Transaction *tx, Party party, Tree *files, Error *err)
{
    const TreeFile *given = arena_copy(request->arena, files->items, files->count, sizeof *given);
    json_t *missing = claim_all(tx, party, files_reach(request, party), files);
    size_t count = json_array_size(missing);
    if (count) {
        request->problem_members = json_pack("{so}", "missing", missing);
        return error_set(err, ERROR_USAGE, "missing_blobs", "%zu of the blobs must be sent first",
                         count);
    }
    json_decref(missing);
    if (!check_sizes(given, files, err))
        return false;
    /* One blob may stand under many paths, and each is written out for the tasks. */
    int64_t most = request->server->config->task_disk_bytes;
    return tree_bytes(files) <= (uint64_t)most
           || error_set(err, ERROR_LIMIT, "too_large",
                        "the files are over %" PRId64 " bytes in all", most);
}

void files_use(const Request *request, Transaction *tx, Party party, const char *tree)
{
    holdings_use(tx, party, files_reach(request, party), tree);
}

/* An owner that names no subject may build for any next, so no subject's blob counts as there. */
bool find_missing_blobs(Request *request, Error *err)
{
    json_t *list;
    Party party;
    if (!request_party(request, &party, err) || !body_json(request, err, "{so}", "sha256", &list)
        || !check_list(request, "sha256", list, err))
        return false;
    Tree files = {NEW(request->arena, TreeFile, json_array_size(list)), json_array_size(list)};
    for (size_t i = 0; i < files.count; i++)
        if (!hash_parse(json_string_value(json_array_get(list, i)), &files.items[i].blob.hash))
            return error_set(err, ERROR_USAGE, "invalid_body",
                             "sha256[%zu] must be 64 lower-case hex digits", i);
    Transaction *tx = request_begin(request, CATALOG_WRITE);
    return answer_committed(
        request, tx, MHD_HTTP_OK,
        json_pack("{so}", "missing", claim_all(tx, party, reach_of(request), &files)), err);
}

bool prepare_blob(Request *request, Error *err)
{
    Hash hash;
    if (!hash_parse(request->captures[0], &hash))
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "a blob's name is its SHA-256, in 64 lower-case hex digits");
    return request_party(request, &(Party){0}, err)
           && body_expect(request, BODY_FILE, (uint64_t)request->server->config->max_upload_bytes,
                          err);
}

bool put_blob(Request *request, Error *err)
{
    Body *body = request->body;
    const Blob *blob = &body->files.items[0].blob;
    if (strcmp(blob->hash.hex, request->captures[0]) != 0)
        return error_set(err, ERROR_USAGE, "hash_mismatch", "the body's SHA-256 is %s",
                         blob->hash.hex);
    Demand demand = {.bytes = blob_footprint(blob->size)};
    if (!request_party(request, &demand.party, err)
        || !admit_upload(request, &body->reservation, demand.bytes, err) || !body_store(body, err))
        return false;
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    /* Again, since others of the party's blobs may have been stored meanwhile. */
    while (!holdings_footprint(tx, demand.party, blob->hash.hex)
           && !admit_by_quota(request, tx, &demand, err)) {
        if (!catalog_commit(tx, err) || !admit_makes_room(request, err))
            return false;
        tx = request_begin(request, CATALOG_DURABLE);
    }
    holdings_add(tx, demand.party, blob);
    return answer_committed(
        request, tx, MHD_HTTP_CREATED,
        json_pack("{ss sI}", "sha256", blob->hash.hex, "size", (json_int_t)blob->size), err);
}
