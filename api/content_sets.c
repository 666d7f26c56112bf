/* The routes of content sets. */
#include "api/body.h"
#include "api/routes.h"
#include "server/names.h"
#include "storage/clock.h"
#include "storage/holdings.h"

static json_t *document_of_set(const ContentSet *set)
{
    return json_pack("{ss sI so}", "name", set->name, "file_count", (json_int_t)set->file_count,
                     "updated", clock_json(set->updated_ms));
}

bool list_content_sets(Request *request, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_READ);
    tx = answer_await_memory(
        request, tx, ANSWER_ITEM_BYTES * content_sets_count(tx, request->token.party.owner));
    ContentSetList sets = content_sets_list(tx, request->token.party.owner);
    json_t *list = json_array();
    for (size_t i = 0; i < sets.count; i++)
        json_array_append_new(list, document_of_set(&sets.items[i]));
    return answer_committed(request, tx, MHD_HTTP_OK, json_pack("{so}", "content_sets", list), err);
}

static bool commit_with_set(Request *request, Transaction *tx, Error *err)
{
    ContentSet set;
    if (!content_sets_find(tx, request->token.party.owner, request->captures[0], &set))
        return request_commit_found(tx, false, "content set", err);
    Tree tree = trees_load(tx, set.tree);
    json_t *document = document_of_set(&set), *files = json_array();
    for (size_t i = 0; i < tree.count; i++) {
        const TreeFile *file = &tree.items[i];
        json_array_append_new(files,
                              json_pack("{ss ss sI}", "path", file->path, "sha256",
                                        file->blob.hash.hex, "size", (json_int_t)file->blob.size));
    }
    json_object_set_new(document, "files", files);
    return answer_committed(request, tx, MHD_HTTP_OK, document, err);
}

bool get_content_set(Request *request, Error *err)
{
    enum { LISTING_GROWTH = 4 }; /* its rows, its document and its text */
    ContentSet set = {0};
    Transaction *tx = request_begin(request, CATALOG_READ);
    content_sets_find(tx, request->token.party.owner, request->captures[0], &set);
    return commit_with_set(request, answer_await_memory(request, tx, LISTING_GROWTH * set.bytes),
                           err);
}

static bool store_set(Request *request, const char *name, Tree *files, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    Party owner = request->token.party;
    ContentSet old = {0};
    content_sets_find(tx, owner.owner, name, &old);
    int64_t growth = (int64_t)tree_listing_bytes(files) - old.bytes;
    if (!files_claim(request, tx, owner, files, err)
        || (growth > 0
            && !admit_by_quota(request, tx, &(Demand){owner, .bytes = (uint64_t)growth}, err))) {
        catalog_commit(tx, err);
        return false;
    }
    files_use(request, tx, owner, content_sets_put(tx, owner.owner, name, files));
    collect_tree(tx, old.tree, &(Remains){0}); /* its blobs are still held */
    return commit_with_set(request, tx, err);
}

bool put_content_set(Request *request, Error *err)
{
    const char *name = request->captures[0];
    if (!name_is_plain(name))
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "a content set's name is up to 64 letters, digits and _.-");
    json_t *list;
    Tree files;
    if (!body_json(request, err, "{so}", "files", &list) || !files_read(request, list, &files, err))
        return false;
    while (!store_set(request, name, &files, err))
        if (!admit_makes_room(request, err))
            return false;
    return true;
}

bool delete_content_set(Request *request, Error *err)
{
    const char *owner = request->token.party.owner, *name = request->captures[0];
    ContentSet set = {0};
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    bool found = content_sets_find(tx, owner, name, &set) && content_sets_delete(tx, owner, name);
    collect_tree(tx, set.tree, &(Remains){0});
    return request_commit_found(tx, found, "content set", err)
           && answer_empty(request, MHD_HTTP_NO_CONTENT);
}
