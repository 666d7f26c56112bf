#include "server/lifecycle.h"

#include "base/text.h"
#include "contract/event.h"
#include "server/documents.h"
#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/nodes.h"
#include "storage/task_cache.h"
#include "storage/usage.h"
#include "storage/webhooks.h"

enum { MOST_INTERRUPTIONS = 3 };

const char *lifecycle_end_topic(Arena *arena, const char *build)
{
    return arena_printf(arena, "end %s", build);
}

/* Takes over `members`. */
static void announce(Transaction *tx, const char *build, const char *type, json_t *members)
{
    json_t *event = json_pack("{ss}", "type", type);
    json_object_update_new(event, members);
    events_append(tx, build, event);
}

static void announce_stage(Transaction *tx, const Task *task)
{
    if (task->position != POSITION_SEAL)
        announce(tx, task->build, "stage", document_of_stage(task));
}

static void announce_state(Transaction *tx, const Build *build, const char *reason)
{
    json_t *failure = text_equal(build->state, "failed") ? decode_json(build->failure) : NULL;
    announce(
        tx, build->id, "state",
        json_pack("{ss so* ss*}", "state", build->state, "failure", failure, "reason", reason));
}

/* One of the tasks around the plan's. Takes over `spec`. */
static void add_own_task(Transaction *tx, const Build *build, int64_t position, const char *stage,
                         json_t *spec)
{
    Task task = {.build = build->id,
                 .position = position,
                 .id = stage,
                 .stage = stage,
                 .spec = encode_json_new(catalog_arena(tx), spec),
                 .quick = true};
    tasks_insert(tx, &task, (IndexList){0});
}

static void add_unpack(Transaction *tx, const Build *build)
{
    add_own_task(tx, build, POSITION_UNPACK, "unpack",
                 json_pack("{s{ss} s[s]}", "parameters", "name", build->name, "inputs", "upload"));
}

static void add_plan(Transaction *tx, const Build *build)
{
    add_own_task(tx, build, POSITION_PLAN, "plan",
                 json_pack("{so s{ss} s[s] s[{ss}]}", "options", decode_json(build->options),
                           "parameters", "name", build->name, "inputs", "source/", "outputs",
                           "name", "plan.json"));
}

static void add_graph(Transaction *tx, Build *build, const Graph *graph)
{
    Arena *arena = catalog_arena(tx);
    const json_t *specs = json_object_get(graph->document, "tasks");
    build->options = encode_json(arena, graph->options);
    for (size_t i = 0; i < graph->tasks.count; i++) {
        const GraphTask *planned = &graph->tasks.items[i];
        IndexList needs = {0};
        for (size_t j = 0; j < planned->needs.count; j++)
            LIST_PUSH(arena, &needs, POSITION_GRAPH + planned->needs.items[j]);
        Task task = {.build = build->id,
                     .position = POSITION_GRAPH + (int64_t)i,
                     .id = planned->id,
                     .stage = planned->stage,
                     .spec = encode_json(arena, json_array_get(specs, i)),
                     .quick = build->quick};
        tasks_insert(tx, &task, needs);
    }
}

static void tell_node(Transaction *tx, const Task *task)
{
    if (task->node)
        catalog_announce(tx, nodes_topic(catalog_arena(tx), task->node));
}

static void stop_tasks(Transaction *tx, const Build *build)
{
    TaskList tasks = tasks_of_build(tx, build->id);
    for (size_t i = 0; i < tasks.count; i++) {
        Task *task = &tasks.items[i];
        bool running = text_equal(task->status, "running");
        if (!running && !text_equal(task->status, "waiting") && !text_equal(task->status, "ready"))
            continue;
        task->status = running ? "cancelled" : "skipped";
        tasks_update(tx, task);
        if (running) {
            announce_stage(tx, task);
            tell_node(tx, task);
        }
    }
}

static void queue_webhooks(Transaction *tx, const Build *build)
{
    WebhookList webhooks = webhooks_list(tx, build->party.owner);
    if (!webhooks.count)
        return;
    const char *body = encode_json_new(catalog_arena(tx),
                                       json_pack("{ss+ so so}", "type", "build.", build->state,
                                                 "timestamp", clock_json(build->ended_ms), "data",
                                                 document_of_build(tx, build, DETAIL_ARTIFACTS)));
    for (size_t i = 0; i < webhooks.count; i++)
        deliveries_add(tx, &webhooks.items[i], body);
}

static void end_build(Transaction *tx, Build *build, const char *state, const char *reason)
{
    build->state = state;
    build->ended_ms = clock_now_ms();
    builds_update(tx, build);
    announce_state(tx, build, reason);
    queue_webhooks(tx, build);
    catalog_announce(tx, lifecycle_end_topic(catalog_arena(tx), build->id));
    catalog_announce(tx, TOPIC_QUEUE); /* its owner may start another */
}

void lifecycle_cancel(Transaction *tx, Build *build, const char *reason)
{
    if (build->ended_ms)
        return;
    stop_tasks(tx, build);
    end_build(tx, build, "cancelled", reason);
}

void lifecycle_submit(Transaction *tx, Build *build, TextList labels)
{
    BuildList older = builds_superseded_by(tx, build->party, build->supersede);
    for (size_t i = 0; i < older.count; i++)
        lifecycle_cancel(tx, &older.items[i], "superseded");

    build->id = random_id(catalog_arena(tx));
    build->state = "queued";
    build->created_ms = clock_now_ms();
    builds_insert(tx, build, labels);
    usage_record(tx, build->party, 1, 0);
    announce_state(tx, build, NULL);
    if (build->upload)
        add_unpack(tx, build);
    else
        add_plan(tx, build);
    tasks_promote(tx, build->id);
    builds_find(tx, build->id, build);
}

Claim lifecycle_claim(Transaction *tx, const ClaimRequest *request, Task *out)
{
    Claim claim = claims_take(tx, request, out);
    if (claim == CLAIM_FIRST_TASK)
        announce_state(tx, &(Build){.id = out->build, .state = "running"}, NULL);
    return claim;
}

/* The build comes first: finding it locks it, and then the task cannot change. */
static bool find_claimed(Transaction *tx, const Task *task, Task *stored, Build *build)
{
    return builds_find(tx, task->build, build)
           && tasks_find(tx, task->build, task->position, stored)
           && text_equal(stored->status, "running") && stored->claims == task->claims
           && text_equal(stored->node ? stored->node : "", task->node ? task->node : "");
}

bool lifecycle_still_claimed(Transaction *tx, const Task *task, Build *out)
{
    return find_claimed(tx, task, &(Task){0}, out);
}

bool lifecycle_report(Transaction *tx, const Task *task, Build *out)
{
    Task stored;
    if (!find_claimed(tx, task, &stored, out) || stored.reports == task->reports)
        return false;
    tasks_update(tx, task);
    return true;
}

void lifecycle_start_task(Transaction *tx, const Task *task)
{
    announce_stage(tx, task);
}

void lifecycle_release(Transaction *tx, Task *task)
{
    task->status = "ready";
    tasks_update(tx, task);
    catalog_announce(tx, TOPIC_QUEUE);
}

void outcome_fail(Outcome *outcome, const char *stage, const Error *cause)
{
    outcome->failure = *cause;
    json_array_append_new(outcome->diagnostics, event_of_error(stage, cause));
}

uint64_t outcome_kept_bytes(const Outcome *outcome, const Task *task)
{
    bool is_source = task->position == POSITION_UNPACK && !outcome->failure.kind;
    uint64_t bytes = is_source ? tree_footprint(&outcome->outputs) : 0;
    for (size_t i = 0; i < outcome->artifacts.count; i++)
        bytes += blob_footprint(outcome->artifacts.items[i].blob.size);
    return bytes;
}

static void publish(Transaction *tx, const Build *build, const Outcome *outcome)
{
    for (size_t i = outcome->announced; i < json_array_size(outcome->diagnostics); i++)
        events_append(tx, build->id, json_incref(json_array_get(outcome->diagnostics, i)));
    for (size_t i = 0; i < outcome->artifacts.count; i++) {
        const Artifact *artifact = &outcome->artifacts.items[i];
        artifacts_insert(tx, build->id, artifact);
        announce(tx, build->id, "artifact", document_of_artifact(build->id, artifact));
    }
}

static void record(Transaction *tx, Build *build, Task *task, const Outcome *outcome)
{
    Arena *arena = catalog_arena(tx);
    TaskResult result = {trees_store(tx, &outcome->outputs),
                         encode_json(arena, outcome->diagnostics)};
    if (outcome->failure.kind)
        result.failure =
            encode_json_new(arena, document_of_failure(task->stage, &outcome->failure));
    if (outcome->cache_key)
        task_cache_add(tx, build->party, outcome->cache_key, &result,
                       tree_footprint(&outcome->outputs));
    task->status = result.failure ? "failed" : "succeeded";
    task->outputs = result.outputs;
    task->diagnostics = result.diagnostics;
    tasks_update(tx, task);
    announce_stage(tx, task);
    build->bytes += (int64_t)outcome_kept_bytes(outcome, task);
    build->cpu_ms += task->cpu_ms;
    if (!build->failure)
        build->failure = result.failure;
}

void lifecycle_finish(Transaction *tx, Build *build, Task *task, const Outcome *outcome)
{
    publish(tx, build, outcome);
    record(tx, build, task, outcome);
    if (task->position == POSITION_SEAL) {
        end_build(tx, build, build->failure ? "failed" : "succeeded", NULL);
        return;
    }
    if (build->failure) {
        stop_tasks(tx, build);
    } else if (task->position == POSITION_UNPACK) {
        build->source = task->outputs;
        add_plan(tx, build);
    } else if (task->position == POSITION_PLAN) {
        add_graph(tx, build, &outcome->plan);
    }
    if (!tasks_remain(tx, build->id))
        add_own_task(tx, build, POSITION_SEAL, "seal", json_object());
    tasks_promote(tx, build->id);
    builds_update(tx, build);
}

static void fail_as_interrupted(Transaction *tx, Build *build, Task *task, const char *why)
{
    Error cause;
    error_set(&cause, ERROR_SERVER, "interrupted", "%s", why);
    Outcome outcome = {.diagnostics = json_array()};
    outcome_fail(&outcome, task->stage, &cause);
    lifecycle_finish(tx, build, task, &outcome);
    json_decref(outcome.diagnostics);
}

void lifecycle_interrupt(Transaction *tx, Task *task)
{
    Build build;
    if (!lifecycle_still_claimed(tx, task, &build))
        return;
    tell_node(tx, task);
    if (++task->interruptions < MOST_INTERRUPTIONS)
        lifecycle_release(tx, task);
    else
        fail_as_interrupted(tx, &build, task,
                            arena_printf(catalog_arena(tx),
                                         "the service died %d times while %s ran",
                                         MOST_INTERRUPTIONS, task->stage));
}

/* The first of a build's own and planned tasks that has not ended; NULL if only the seal is left.
 */
static Task *first_unfinished(TaskList tasks)
{
    for (Task *task = tasks.items; task && task < tasks.items + tasks.count; task++)
        if (task->position != POSITION_SEAL
            && (text_equal(task->status, "ready") || text_equal(task->status, "running")))
            return task;
    return NULL;
}

static void plan_again(Transaction *tx, Build *build)
{
    Task plan;
    if (!tasks_find(tx, build->id, POSITION_PLAN, &plan))
        return;
    stop_tasks(tx, build);
    tasks_delete_planned(tx, build->id);
    build->failure = NULL;
    lifecycle_release(tx, &(Task){build->id, POSITION_PLAN, .claims = plan.claims});
}

void lifecycle_adopt(Transaction *tx, const char *id, const Compiler *compiler)
{
    Build build;
    if (!builds_find(tx, id, &build) || build.ended_ms || nodes_have(tx, build.compiler))
        return;
    if (build.compiler) {
        Task *next = first_unfinished(tasks_of_build(tx, id));
        if (!next)
            return;
        if (artifacts_list(tx, id).count) {
            fail_as_interrupted(tx, &build, next, "the compiler was replaced while the build ran");
            return;
        }
        plan_again(tx, &build);
    }
    build.compiler = compiler->identity;
    build.compiler_version = compiler->version;
    builds_update(tx, &build);
    catalog_announce(tx, TOPIC_QUEUE);
}
