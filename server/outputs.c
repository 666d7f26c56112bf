/* A task's outputs are opened only after its child is gone, never through a link, and only if they
 * are regular files. */
#include "base/text.h"
#include "server/log.h"
#include "server/reclaim.h"
#include "server/signing.h"
#include "server/work.h"
#include "storage/disk.h"
#include "storage/encoding.h"
#include "storage/task_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Work *work;
    BlobBatch *batch;
    uint64_t bytes;   /* the footprint of all that is wanted */
    Error misconduct; /* the task's, as against our own faults */
} Harvest;

static const json_t *declared_output(const Work *work, const char *name)
{
    const json_t *outputs = json_object_get(work->spec, "outputs");
    for (size_t i = 0; i < json_array_size(outputs); i++)
        if (strcmp(member_text(json_array_get(outputs, i), "name"), name) == 0)
            return json_array_get(outputs, i);
    return NULL;
}

static bool is_optional(const json_t *output)
{
    return json_is_true(json_object_get(output, "optional"));
}

static bool is_wanted(const Work *work, const DiskEntry *entry)
{
    bool failed = work->outcome.failure.kind;
    if (work->task.position == POSITION_UNPACK)
        return !failed && !S_ISDIR(entry->mode);
    const json_t *output = declared_output(work, entry->path);
    return output && (!failed || is_optional(output));
}

static bool measure_entry(void *context, const DiskEntry *entry, Error *err)
{
    (void)err;
    Harvest *harvest = context;
    if (is_wanted(harvest->work, entry))
        harvest->bytes += blob_footprint(entry->size);
    return true;
}

static bool store_entry(void *context, const DiskEntry *entry, Error *err)
{
    Harvest *harvest = context;
    Work *work = harvest->work;
    if (!is_wanted(work, entry))
        return true;
    if (!S_ISREG(entry->mode))
        return error_set(&harvest->misconduct, ERROR_SERVER, "invalid_output",
                         "%s wrote %.200s, which is not a regular file", work->task.stage,
                         entry->path);
    if ((int64_t)work->outcome.outputs.count == work->server->config->max_files
        && work->task.position == POSITION_UNPACK)
        return error_set(&harvest->misconduct, ERROR_LIMIT, "file_limit",
                         "the archive holds more than %zu files", work->outcome.outputs.count);
    int descriptor =
        openat(entry->folder, entry->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return error_from_errno(err, "cannot open the output %s", entry->path);
    TreeFile file = {.path = arena_printf(work->arena, "%s", entry->path)};
    reclaim_disk(work->server, entry->size); /* without room, writing may still succeed */
    bool ok = blob_batch_add_file(harvest->batch, descriptor, &file.blob, err);
    close(descriptor);
    LIST_PUSH(work->arena, &work->outcome.outputs, file);
    return ok;
}

static bool check_complete(const Work *work, Error *misconduct)
{
    const json_t *outputs = json_object_get(work->spec, "outputs");
    for (size_t i = 0; !work->outcome.failure.kind && i < json_array_size(outputs); i++) {
        const json_t *output = json_array_get(outputs, i);
        const char *name = member_text(output, "name");
        if (!is_optional(output) && !tree_find(&work->outcome.outputs, name))
            return error_set(misconduct, ERROR_SERVER, "invalid_output", "%s did not write %s",
                             work->task.stage, name);
    }
    return tree_check_paths(&work->outcome.outputs, misconduct);
}

/* They may have taken hours to make. */
static bool commit_outputs(Harvest *harvest, Error *err)
{
    Outcome *outcome = &harvest->work->outcome;
    outcome->pin = pins_hold(harvest->work->server->store.blobs, &outcome->outputs);
    while (!blob_batch_commit(harvest->batch, err))
        if (!work_outlasts(harvest->work, err))
            return false;
    return true;
}

bool outputs_store(Work *work, const char *folder, Error *err)
{
    Harvest harvest = {work, blob_batch_create(work->server->store.blobs)};
    bool ok = disk_walk(folder, measure_entry, &harvest, err)
              && room_for_outputs(work, harvest.bytes, &harvest.misconduct, err)
              && !harvest.misconduct.kind && disk_walk(folder, store_entry, &harvest, err);
    tree_sort(&work->outcome.outputs);
    ok = ok && check_complete(work, &harvest.misconduct) && commit_outputs(&harvest, err);
    blob_batch_destroy(harvest.batch);
    if (!harvest.misconduct.kind)
        return ok;
    work->outcome.outputs.count = 0;
    outcome_fail(&work->outcome, work->task.stage, &harvest.misconduct);
    return true;
}

static bool read_plan(Work *work, Error *err)
{
    const Blob *blob = &work->outcome.outputs.items[0].blob;
    Buffer text = {.arena = work->arena};
    if (blob->size <= GRAPH_MOST_BYTES && !blobs_load(work->server->store.blobs, blob, &text, err))
        return false;
    Error misconduct;
    if (!graph_parse(work->arena, buffer_bytes(&text), &work->outcome.plan, &misconduct))
        outcome_fail(&work->outcome, work->task.stage, &misconduct);
    return true;
}

static bool interpret(Work *work, Error *err)
{
    if (work->task.position == POSITION_PLAN && !work->outcome.failure.kind)
        return read_plan(work, err);
    const Store *store = &work->server->store;
    for (size_t i = 0; i < work->outcome.outputs.count; i++) {
        const TreeFile *file = &work->outcome.outputs.items[i];
        Artifact artifact = {member_text(declared_output(work, file->path), "artifact"),
                             file->blob};
        if (!artifact.name)
            continue;
        if (work->server->role != ROLE_WORKER
            && !signing_sign(work->arena, store->blobs, store->signing_key, work->build.id,
                             &artifact, err))
            return false;
        LIST_PUSH(work->arena, &work->outcome.artifacts, artifact);
    }
    return true;
}

static bool pass_over(void *context, Bytes piece, Error *err)
{
    (void)context, (void)piece, (void)err;
    return true;
}

/* Once a later task has come to rest on a damaged output, it is too late to make that again. Those
 * that are about to be signed are read then. */
static bool check_cached(Work *work, Error *err)
{
    Blobs *blobs = work->server->store.blobs;
    const Tree *outputs = &work->outcome.outputs;
    work->outcome.pin = pins_hold(blobs, outputs);
    Blob *unread = NEW(work->arena, Blob, outputs->count);
    size_t count = 0;
    for (const TreeFile *file = outputs->items; file && file < outputs->items + outputs->count;
         file++)
        if (work->server->role == ROLE_WORKER
            || !member_text(declared_output(work, file->path), "artifact"))
            unread[count++] = file->blob;
    bool ok = true;
    for (size_t i = 0, ahead = 0; ok && i < count; i++, ahead--)
        ok = (ahead || blobs_prefetch(blobs, unread + i, count - i, &ahead, err))
             && blobs_read(blobs, &unread[i], pass_over, NULL, err);
    return ok;
}

/* The task goes back to the queue and runs, and storing its outputs mends the blob. */
static bool make_again(Work *work, Error *err)
{
    log_failure("a cached result is made again", err,
                json_pack("{ss ss}", "build", work->task.build, "task", work->task.id));
    Transaction *tx = catalog_begin(work->server->store.catalog, CATALOG_WRITE, work->arena);
    task_cache_drop(tx, work->build.party.owner, work->cache_key.hex);
    work->task.cached = false;
    work->hands_back = catalog_commit(tx, err);
    return work->hands_back;
}

bool outputs_interpret(Work *work, Error *err)
{
    if (!work->task.cached)
        return interpret(work, err);
    return (check_cached(work, err) && interpret(work, err))
           || (text_equal(err->code, "blob_damaged") && make_again(work, err));
}
