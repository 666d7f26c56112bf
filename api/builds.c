/* Looking at builds, and changing those that exist. */
#include "api/routes.h"
#include "base/text.h"
#include "server/documents.h"
#include "server/lifecycle.h"
#include "server/reclaim.h"
#include "storage/clock.h"
#include "storage/outage.h"

#include <inttypes.h>

enum {
    LONGEST_WAIT_S = 3600,
    DEFAULT_PAGE = 50,
    LARGEST_PAGE = 200,
    DOCUMENT_GROWTH = 12,     /* of the tasks' text, as rows, as JSON values and as text again */
    SUMMARY_BYTES = 16 << 10, /* to make one, with its options and labels */
};

bool read_wait(const Request *request, int64_t *seconds, Error *err)
{
    *seconds = 0;
    return request_integer("wait", request_parameter(request, "wait"), 0, LONGEST_WAIT_S, seconds,
                           err);
}

static bool await_end(Request *request, const char *id, int64_t wait_s, Error *err)
{
    if (!watch_open(catalog_watchers(request->server->store.catalog),
                    lifecycle_end_topic(request->arena, id), &request->watch, err))
        return false;
    int64_t end_ms = clock_steady_ms() + wait_s * SECOND_MS;
    for (ArenaMark mark = arena_mark(request->arena);; arena_rewind(request->arena, mark)) {
        Build build;
        Transaction *tx = request_begin(request, CATALOG_READ);
        bool unfinished = request_find_build(request, tx, id, &build) && !build.ended_ms;
        bool answered = catalog_commit(tx, err);
        if (!answered && !is_outage(err))
            return false;
        int64_t left_ms = end_ms - clock_steady_ms();
        if ((answered && !unfinished) || left_ms <= 0
            || request_wait(request, answered ? left_ms : SECOND_MS) == WOKEN_FOR_GOOD)
            return true;
    }
}

static bool answer_as_it_stands(Request *request, const char *id, unsigned ended,
                                unsigned unfinished, Error *err)
{
    Build build;
    Transaction *tx = request_begin(request, CATALOG_READ);
    if (request_find_build(request, tx, id, &build))
        tx = answer_await_memory(request, tx, DOCUMENT_GROWTH * tasks_text_bytes(tx, id));
    if (!request_find_build(request, tx, id, &build)) /* again, since it may have waited */
        return request_commit_found(tx, false, "build", err);
    json_t *document = document_of_build(tx, &build, DETAIL_FULL);
    if (catalog_commit(tx, err))
        return answer_packed_json(request, build.ended_ms ? ended : unfinished, document);
    json_decref(document);
    return false;
}

static bool commit_with_build(Request *request, Transaction *tx, bool found, Error *err)
{
    return request_commit_found(tx, found, "build", err)
           && answer_as_it_stands(request, request->captures[0], MHD_HTTP_OK, MHD_HTTP_OK, err);
}

bool answer_build(Request *request, const char *id, unsigned unfinished, Error *err)
{
    int64_t wait_s;
    if (!read_wait(request, &wait_s, err)
        || (wait_s && !(await_end(request, id, wait_s, err) && auth_check_again(request, err))))
        return false;
    return answer_as_it_stands(request, id, wait_s ? MHD_HTTP_OK : unfinished, unfinished, err);
}

bool get_build(Request *request, Error *err)
{
    return answer_build(request, request->captures[0], MHD_HTTP_OK, err);
}

static bool check_state(const char *state, Error *err)
{
    static const char *const STATES[] = {"queued", "running", "succeeded", "failed", "cancelled"};
    for (size_t i = 0; i < COUNT_OF(STATES); i++)
        if (!state || text_equal(state, STATES[i]))
            return true;
    return error_set(err, ERROR_USAGE, "invalid_option",
                     "state must be queued, running, succeeded, failed or cancelled");
}

static bool read_filter(const Request *request, BuildFilter *filter, Error *err)
{
    *filter = (BuildFilter){.state = request_parameter(request, "state"),
                            .name = request_parameter(request, "name"),
                            .before_number = INT64_MAX,
                            .limit = DEFAULT_PAGE};
    return request_party(request, &filter->party, err) && check_state(filter->state, err)
           && request_labels(request, &filter->labels, err)
           && request_integer("limit", request_parameter(request, "limit"), 1, LARGEST_PAGE,
                              &filter->limit, err)
           && request_integer("cursor", request_parameter(request, "cursor"), 0, INT64_MAX,
                              &filter->before_number, err);
}

bool list_builds(Request *request, Error *err)
{
    BuildFilter filter;
    if (!read_filter(request, &filter, err))
        return false;
    size_t page = (size_t)filter.limit++; /* one more tells whether there is a next page */
    holder_await_work(&request->holder, filter.limit * SUMMARY_BYTES);
    Transaction *tx = request_begin(request, CATALOG_READ);
    BuildList builds = builds_list(tx, &filter);
    json_t *list = json_array();
    for (size_t i = 0; i < builds.count && i < page; i++)
        json_array_append_new(list, document_of_build(tx, &builds.items[i], DETAIL_SUMMARY));
    json_t *next =
        builds.count > page ? json_sprintf("%" PRId64, builds.items[page - 1].number) : json_null();
    return answer_committed(request, tx, MHD_HTTP_OK,
                            json_pack("{so so}", "builds", list, "next", next), err);
}

bool cancel_build(Request *request, Error *err)
{
    Build build;
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    bool found = request_find_build(request, tx, request->captures[0], &build);
    if (found)
        lifecycle_cancel(tx, &build, "requested");
    return commit_with_build(request, tx, found, err);
}

bool pin_build(Request *request, Error *err)
{
    Build build;
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    bool found = request_find_build(request, tx, request->captures[0], &build);
    if (found) {
        build.pinned = text_equal(request->method, "PUT");
        builds_update(tx, &build);
    }
    return commit_with_build(request, tx, found, err);
}

bool delete_build(Request *request, Error *err)
{
    Build build;
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    bool found = request_find_build(request, tx, request->captures[0], &build);
    /* Or a subject could take away what its owner has pinned. */
    bool allowed = !found || !build.pinned || token_allows(&request->token, SCOPE_MANAGE);
    Remains remains = {0};
    if (found && allowed) {
        lifecycle_cancel(tx, &build, "requested");
        collect_build(tx, &build, &remains);
    }
    if (!request_commit_found(tx, found, "build", err))
        return false;
    reclaim_remains(request->server, &remains);
    return allowed ? answer_empty(request, MHD_HTTP_NO_CONTENT)
                   : error_set(err, ERROR_USAGE, "forbidden",
                               "deleting a pinned build takes the scope manage");
}
