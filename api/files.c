/* Blobs, and lists of files that name them. */
#include "api/body.h"
#include "api/routes.h"
#include "storage/holdings.h"

#include <inttypes.h>

enum { MOST_LIST_BYTES = 16 << 20 };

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

bool files_read(Request *request, const json_t *list, Tree *out, Error *err)
{
    if (!check_list(request, "files", list, err))
        return false;
    *out = (Tree){0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        TreeFile file = {0};
        const char *hash;
        if (json_unpack(json_array_get(list, i), "{ss ss}", "path", &file.path, "sha256", &hash)
            || !hash_parse(hash, &file.blob.hash))
            return error_set(err, ERROR_USAGE, "invalid_body",
                             "files[%zu] needs a path, and a sha256 of 64 lower-case hex digits",
                             i);
        LIST_PUSH(request->arena, out, file);
    }
    tree_sort(out);
    return tree_check_paths(out, err);
}

/* A new array of the hashes that the caller does not hold, each once. */
static json_t *claim_all(const Request *request, Transaction *tx, Tree *files)
{
    json_t *missing = json_array(), *seen = json_object();
    for (size_t i = 0; i < files->count; i++) {
        Blob *blob = &files->items[i].blob;
        if (holdings_claim(tx, request->token.party, blob) || json_object_get(seen, blob->hash.hex))
            continue;
        json_object_set_new(seen, blob->hash.hex, json_true());
        json_array_append_new(missing, json_string(blob->hash.hex));
    }
    json_decref(seen);
    return missing;
}

bool files_claim(Request *request, Transaction *tx, Tree *files, Error *err)
{
    json_t *missing = claim_all(request, tx, files);
    size_t count = json_array_size(missing);
    if (count) {
        request->problem_members = json_pack("{so}", "missing", missing);
        return error_set(err, ERROR_USAGE, "missing_blobs", "%zu of the blobs must be sent first",
                         count);
    }
    json_decref(missing);
    /* One blob may stand under many paths, and each is written out for the tasks. */
    int64_t most = request->server->config->task_disk_bytes;
    return tree_bytes(files) <= (uint64_t)most
           || error_set(err, ERROR_LIMIT, "too_large",
                        "the files are over %" PRId64 " bytes in all", most);
}

bool find_missing_blobs(Request *request, Error *err)
{
    json_t *list;
    if (!body_json(request, err, "{so}", "sha256", &list)
        || !check_list(request, "sha256", list, err))
        return false;
    Tree files = {NEW(request->arena, TreeFile, json_array_size(list)), json_array_size(list)};
    for (size_t i = 0; i < files.count; i++)
        if (!hash_parse(json_string_value(json_array_get(list, i)), &files.items[i].blob.hash))
            return error_set(err, ERROR_USAGE, "invalid_body",
                             "sha256[%zu] must be 64 lower-case hex digits", i);
    Transaction *tx = request_begin(request, CATALOG_WRITE);
    return answer_committed(request, tx, MHD_HTTP_OK,
                            json_pack("{so}", "missing", claim_all(request, tx, &files)), err);
}

static bool admit_blob(Request *request, uint64_t bytes, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool admitted =
        admit_by_quota(request, tx, &(Demand){request->token.party, .bytes = bytes}, err);
    return catalog_commit(tx, err) && admitted;
}

bool prepare_blob(Request *request, Error *err)
{
    Hash hash;
    if (!hash_parse(request->captures[0], &hash))
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "a blob's name is its SHA-256, in 64 lower-case hex digits");
    uint64_t declared = body_declared_bytes(request);
    return body_expect(request, BODY_FILE, (uint64_t)request->server->config->max_upload_bytes, err)
           && admit_by_server(request, declared, err) && admit_blob(request, declared, err);
}

bool put_blob(Request *request, Error *err)
{
    const Blob *blob = &request->body->files.items[0].blob;
    if (strcmp(blob->hash.hex, request->captures[0]) != 0)
        return error_set(err, ERROR_USAGE, "hash_mismatch", "the body's SHA-256 is %s",
                         blob->hash.hex);
    if (!admit_blob(request, blob->size, err) || !body_store(request->body, err))
        return false;
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    /* Again, since others of the party's blobs may have been stored meanwhile. */
    if (!admit_by_quota(request, tx, &(Demand){request->token.party, .bytes = blob->size}, err)) {
        catalog_commit(tx, err);
        return false;
    }
    holdings_add(tx, request->token.party, blob);
    return answer_committed(
        request, tx, MHD_HTTP_CREATED,
        json_pack("{ss sI}", "sha256", blob->hash.hex, "size", (json_int_t)blob->size), err);
}
