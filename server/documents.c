#include "server/documents.h"

#include "base/text.h"
#include "base/version.h"
#include "contract/event.h"
#include "server/lifecycle.h"
#include "storage/clock.h"
#include "storage/encoding.h"

#include <curl/curl.h>

json_t *document_of_artifact(const char *build, const Artifact *artifact)
{
    char *escaped = curl_easy_escape(NULL, artifact->name, 0);
    json_t *document = json_pack("{ss sI ss so}", "name", artifact->name, "size",
                                 (json_int_t)artifact->blob.size, "sha256", artifact->blob.hash.hex,
                                 "url", json_sprintf("/v1/builds/%s/artifacts/%s", build, escaped));
    curl_free(escaped);
    if (artifact->signature)
        json_object_set_new(document, "signature", json_string(artifact->signature));
    return document;
}

json_t *document_of_stage(const Task *task)
{
    bool pending = text_equal(task->status, "waiting") || text_equal(task->status, "ready");
    json_t *stage = json_pack("{ss ss ss}", "stage", task->stage, "task", task->id, "status",
                              pending ? "pending" : task->status);
    if (task->diagnostics)
        json_object_update_new(stage, json_pack("{sb sI sI sI}", "cached", task->cached, "wall_ms",
                                                (json_int_t)task->wall_ms, "cpu_ms",
                                                (json_int_t)task->cpu_ms, "peak_rss_kb",
                                                (json_int_t)task->peak_rss_kb));
    return stage;
}

json_t *document_of_diagnostics(TaskList tasks)
{
    json_t *all = json_array();
    for (size_t i = 0; i < tasks.count; i++) {
        json_t *own = decode_json(tasks.items[i].diagnostics);
        json_array_extend(all, own);
        json_decref(own);
    }
    return all;
}

static void add_tasks(Transaction *tx, const Build *build, json_t *document)
{
    TaskList tasks = tasks_of_build(tx, build->id);
    json_t *stages = json_array();
    for (size_t i = 0; i < tasks.count; i++)
        if (tasks.items[i].position != POSITION_SEAL)
            json_array_append_new(stages, document_of_stage(&tasks.items[i]));
    json_object_set_new(document, "stages", stages);
    json_object_set_new(document, "diagnostics", document_of_diagnostics(tasks));
}

static void add_artifacts(Transaction *tx, const Build *build, json_t *document)
{
    ArtifactList artifacts = artifacts_list(tx, build->id);
    json_t *list = json_array();
    for (size_t i = 0; i < artifacts.count; i++)
        json_array_append_new(list, document_of_artifact(build->id, &artifacts.items[i]));
    json_object_set_new(document, "artifacts", list);
}

json_t *document_of_build(Transaction *tx, const Build *build, Detail detail)
{
    json_t *position = text_equal(build->state, "queued")
                           ? json_integer(builds_queue_position(tx, build))
                           : json_null();
    const char *failure = text_equal(build->state, "failed") ? build->failure : NULL;
    json_t *document = json_pack(
        "{ss ss ss ss ss? so sb so so so so sI so so}", "id", build->id, "state", build->state,
        "name", build->name, "owner", build->party.owner, "subject",
        *build->party.subject ? build->party.subject : NULL, "labels", decode_json(build->labels),
        "pinned", build->pinned, "queue_position", position, "created",
        clock_json(build->created_ms), "started", clock_json(build->started_ms), "ended",
        clock_json(build->ended_ms), "cpu_ms", (json_int_t)build->cpu_ms, "options",
        decode_json(build->options), "failure", decode_json(failure));
    if (detail >= DETAIL_FULL)
        add_tasks(tx, build, document);
    if (detail >= DETAIL_ARTIFACTS)
        add_artifacts(tx, build, document);
    return document;
}

json_t *document_of_failure(const char *stage, const Error *cause)
{
    const char *kind = cause->kind == ERROR_SERVER  ? "server"
                       : cause->kind == ERROR_LIMIT ? "limit"
                                                    : "input";
    /* A stage that crashes or breaks its contract will do so again. */
    bool retryable =
        cause->kind == ERROR_SERVER
        && (text_equal(cause->code, "internal") || text_equal(cause->code, "interrupted")
            || text_equal(cause->code, "disk_full"));
    return json_pack("{ss ss ss so sb}", "kind", kind, "code", cause->code, "stage", stage,
                     "message", event_string(cause->message), "retryable", retryable);
}

static json_t *resource(const char *prefix, const char *name, const char *sha256)
{
    return json_pack("{ss+ s{ss}}", "name", prefix, name, "digest", "sha256", sha256);
}

static void add_files(Transaction *tx, json_t *resources, const char *prefix, const char *hash)
{
    Tree tree = trees_load(tx, hash);
    for (size_t i = 0; i < tree.count; i++)
        json_array_append_new(resources,
                              resource(prefix, tree.items[i].path, tree.items[i].blob.hash.hex));
}

/* Content can be thousands of files that the build never opened, so it stands as its tree. */
static json_t *inputs_of(Transaction *tx, const Build *build)
{
    json_t *inputs = json_array();
    add_files(tx, inputs, "", build->upload);
    add_files(tx, inputs, "source/", build->source);
    if (build->content)
        json_array_append_new(inputs, resource("", "content/", build->content));
    if (build->shared)
        json_array_append_new(inputs, resource("", "shared/", build->shared));
    /* See Compiler's `identity`. */
    char *rest = build->compiler ? strdup(build->compiler) : NULL, *whole = rest;
    json_array_append_new(inputs, resource("", "kiln", strsep(&rest, ",")));
    for (const char *name; (name = strsep(&rest, "="));)
        json_array_append_new(inputs, resource("stages/", name, strsep(&rest, ",")));
    free(whole);
    return inputs;
}

json_t *document_of_provenance(Transaction *tx, const Build *build, const Artifact *last)
{
    ArtifactList artifacts = artifacts_list(tx, build->id);
    json_t *subjects = json_array();
    for (size_t i = 0; i <= artifacts.count; i++) {
        const Artifact *artifact = i < artifacts.count ? &artifacts.items[i] : last;
        json_array_append_new(subjects, resource("", artifact->name, artifact->blob.hash.hex));
    }
    json_t *definition =
        json_pack("{ss s{ss so} so}", "buildType", "urn:kilnd:build:v1", "externalParameters",
                  "name", build->name, "options", decode_json(build->options),
                  "resolvedDependencies", inputs_of(tx, build));
    json_t *details =
        json_pack("{s{ss s{ss ss}} s{ss so so} s[{ss s{ss}}]}", "builder", "id", "urn:kilnd",
                  "version", "kilnd", KILN_VERSION, "kiln", build->compiler_version, "metadata",
                  "invocationId", build->id, "startedOn", clock_json(build->started_ms),
                  "finishedOn", clock_json(clock_now_ms()), "byproducts", "name", "state",
                  "annotations", "state", build->failure ? "failed" : "succeeded");
    return json_pack("{ss so ss s{so so}}", "_type", "https://in-toto.io/Statement/v1", "subject",
                     subjects, "predicateType", "https://slsa.dev/provenance/v1", "predicate",
                     "buildDefinition", definition, "runDetails", details);
}
