#include "base/text.h"
#include "server/documents.h"
#include "server/signing.h"
#include "server/work.h"

enum { MOST_REPORT_BYTES = 4 << 20 };

/* The output of the task `report`, if the build got that far. */
static const TreeFile *find_report(Transaction *tx, TaskList tasks)
{
    for (size_t i = 0; i < tasks.count; i++) {
        if (!text_equal(tasks.items[i].id, "report"))
            continue;
        Tree outputs = trees_load(tx, tasks.items[i].outputs);
        const TreeFile *file = tree_find(&outputs, "report");
        if (file && file->blob.size <= MOST_REPORT_BYTES)
            return file;
    }
    return NULL;
}

static bool add_artifact(Work *work, BlobBatch *batch, const char *name, Bytes data, Error *err)
{
    Artifact artifact = {.name = name};
    bool ok = blob_batch_write(batch, data, err) && blob_batch_end(batch, &artifact.blob, err);
    LIST_PUSH(work->arena, &work->outcome.artifacts, artifact);
    return ok;
}

static bool add_report(Work *work, BlobBatch *batch, Error *err)
{
    const Store *store = &work->server->store;
    Transaction *tx = catalog_begin(store->catalog, CATALOG_READ, work->arena);
    TaskList tasks = tasks_of_build(tx, work->build.id);
    const TreeFile *report = find_report(tx, tasks);
    Buffer counts = {.arena = work->arena};
    if (!catalog_commit(tx, err)
        || (report && !blobs_load(store->blobs, &report->blob, &counts, err)))
        return false;
    json_t *diagnostics = document_of_diagnostics(tasks);
    Bytes text = graph_report(work->arena, buffer_bytes(&counts), diagnostics);
    json_decref(diagnostics);
    return add_artifact(work, batch, "report.json", text, err);
}

static bool add_manifest(Work *work, BlobBatch *batch, Error *err)
{
    Transaction *tx = catalog_begin(work->server->store.catalog, CATALOG_READ, work->arena);
    json_t *statement = document_of_provenance(tx, &work->build, &work->outcome.artifacts.items[0]);
    bool ok =
        catalog_commit(tx, err)
        && add_artifact(work, batch, "manifest.json", graph_json_text(work->arena, statement), err);
    json_decref(statement);
    return ok;
}

static bool sign_what_workers_left(Work *work, Error *err)
{
    const Store *store = &work->server->store;
    Transaction *tx = catalog_begin(store->catalog, CATALOG_READ, work->arena);
    ArtifactList artifacts = artifacts_list(tx, work->build.id);
    bool ok = catalog_commit(tx, err);
    for (size_t i = 0; ok && i < artifacts.count; i++)
        ok = signing_make_up(work->arena, store, work->build.id, &artifacts.items[i], err);
    return ok;
}

static bool commit_artifacts(Work *work, BlobBatch *batch, Error *err)
{
    Tree files = {0};
    for (size_t i = 0; i < work->outcome.artifacts.count; i++)
        LIST_PUSH(work->arena, &files, (TreeFile){.blob = work->outcome.artifacts.items[i].blob});
    work->outcome.pin = pins_hold(work->server->store.blobs, &files);
    return blob_batch_commit(batch, err);
}

bool seal_build(Work *work, Error *err)
{
    const Store *store = &work->server->store;
    BlobBatch *batch = blob_batch_create(store->blobs);
    bool ok = sign_what_workers_left(work, err) && add_report(work, batch, err)
              && add_manifest(work, batch, err) && commit_artifacts(work, batch, err);
    blob_batch_destroy(batch);
    for (size_t i = 0; ok && i < work->outcome.artifacts.count; i++)
        ok = signing_sign(work->arena, store->blobs, store->signing_key, work->build.id,
                          &work->outcome.artifacts.items[i], err);
    return ok;
}
