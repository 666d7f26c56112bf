/* A build's results against its party's storage quota.
 *
 * They are judged before they are written if they are large, and again when the task's end is
 * recorded, where the build starts to keep them. The report and the manifest are exempt,
 * since a build cannot end without them. */
#include "server/quota.h"
#include "server/reclaim.h"
#include "server/work.h"
#include "storage/outage.h"

/* More tasks than can end at once. What is less than one such part of a quota or of its room is not
 * worth a count or a lock. */
enum { NEGLIGIBLE_PARTS = 256 };

static bool is_large(uint64_t bytes, int64_t most_bytes)
{
    return most_bytes && (int64_t)bytes > most_bytes / NEGLIGIBLE_PARTS;
}

/* Nothing of it is kept, and the task's pin discards what was written. */
static void refuse(Work *work, const Error *refusal)
{
    work->outcome.outputs.count = work->outcome.artifacts.count = 0;
    work->outcome.cache_key = NULL;
    outcome_fail(&work->outcome, work->task.stage, refusal);
}

static bool make_room(const Work *work, uint64_t bytes, Room *left)
{
    const Build *build = &work->build;
    return reclaim_holdings(work->server, build->party, build->storage,
                            (Room){(int64_t)bytes, (int64_t)bytes}, left);
}

static bool check(Transaction *tx, const Work *work, uint64_t bytes, Error *refusal)
{
    return quota_check_storage(tx, work->build.party, work->build.storage, bytes, refusal);
}

bool room_for_outputs(Work *work, uint64_t bytes, Error *refusal, Error *err)
{
    const Build *build = &work->build;
    if (!is_large(bytes, build->storage.owner_bytes)
        && !(*build->party.subject && is_large(bytes, build->storage.subject_bytes)))
        return true;
    Room left;
    if (make_room(work, bytes, &left)) {
        reclaim_cache(work->server, build->party, left);
        return true;
    }
    Transaction *tx = catalog_begin(work->server->store.catalog, CATALOG_READ, work->arena);
    check(tx, work, bytes, refusal);
    /* The outputs may have taken hours to make, so an outage leaves them to the second look. */
    return catalog_commit(tx, err) || is_outage(err);
}

/* A first task counts though it keeps nothing: builds that were accepted earlier may have filled
 * the storage while this one was queued. */
static bool is_judged(const Work *work)
{
    const Build *build = &work->build;
    bool is_first = work->task.position == (build->upload ? POSITION_UNPACK : POSITION_PLAN);
    return (build->storage.owner_bytes || build->storage.subject_bytes)
           && ((is_first && !work->outcome.failure.kind)
               || outcome_kept_bytes(&work->outcome, &work->task));
}

void room_make(Work *work)
{
    uint64_t bytes = outcome_kept_bytes(&work->outcome, &work->task);
    Room left;
    work->is_short_of_room =
        is_judged(work)
        && (!make_room(work, bytes, &left) || is_large(bytes, left.owner_bytes + 1)
            || is_large(bytes, left.subject_bytes + 1));
}

void room_judge(Transaction *tx, Work *work)
{
    if (!work->is_short_of_room || work->hands_back)
        return;
    catalog_lock(tx, "storage", work->build.party.owner);
    Error refusal;
    if (check(tx, work, outcome_kept_bytes(&work->outcome, &work->task), &refusal))
        return;
    refuse(work, &refusal);
    work->is_short_of_room = false;
}

void room_fit_cache(const Work *work)
{
    Room left = {0};
    if (make_room(work, 0, &left) || left.owner_bytes || left.subject_bytes)
        reclaim_cache(work->server, work->build.party, left);
}
