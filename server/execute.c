#include "base/file.h"
#include "base/text.h"
#include "contract/event.h"
#include "contract/further_stage.h"
#include "server/log.h"
#include "server/relay.h"
#include "server/work.h"
#include "storage/encoding.h"
#include "storage/usage.h"

#include <unistd.h>

enum { RECORD_EVERY_CPU_MS = 200 };

typedef struct {
    Work *work;
    SandboxOrder order;
    TextList checkouts; /* to release */
    Relay relay;
    Error misconduct;  /* the child's, on its standard output */
    Error store_fault; /* ours, in storing its events */
} Execution;

static bool link_share(Execution *execution, const Share *share, Error *err)
{
    Arena *arena = execution->work->arena;
    const char *name;
    if (!checkouts_acquire(execution->work->server->checkouts, share->tree, &name, err))
        return false;
    snprintf(execution->order.shares[execution->checkouts.count], SANDBOX_WORD_BYTES, "%s", name);
    LIST_PUSH(arena, &execution->checkouts, name);
    /* Relative, since the child may not be able to pass through the data folder. */
    return symlink(arena_printf(arena, "../../%s", name),
                   arena_printf(arena, "%s/in/%s", execution->work->folder, share->name))
               == 0
           || error_from_errno(err, "cannot link a task's %s", share->name);
}

static bool furnish(Execution *execution, Error *err)
{
    Work *work = execution->work;
    Server *server = work->server;
    snprintf(execution->order.words[2], SANDBOX_WORD_BYTES, "%s", work->task.stage);
    snprintf(execution->order.words[4], SANDBOX_WORD_BYTES, "%d", (int)server->config->threads);
    bool ok = compiler_prepare(work->arena, server->config, &server->compiler, &execution->order,
                               &work->folder, err)
              && file_write(arena_printf(work->arena, "%s/task.json", work->folder),
                            bytes_of_text(work->task_json), err)
              && checkout_write(server->store.blobs, &work->files,
                                arena_printf(work->arena, "%s/in", work->folder), err);
    if (ok && server->config->stages.count)
        ok = file_write(arena_printf(work->arena, "%s/" FURTHER_STAGE_FILE, work->folder),
                        bytes_of_text(server->compiler.stages), err)
             && (!text_equal(work->task.stage, FURTHER_STAGE_TASK)
                 || compiler_check_stages(work->arena, server->config, &server->compiler, err));
    for (size_t i = 0; ok && i < work->shares.count; i++)
        ok = link_share(execution, &work->shares.items[i], err);
    return ok;
}

static bool is_type(const json_t *event, const char *type)
{
    return text_equal(member_text(event, "type"), type);
}

/* All that one read brought goes in one transaction, and progress that the next event outdates is
 * left out. So a child that outruns the catalog gets bigger batches, not a longer wait. */
static bool store_batch(Work *work, const json_t *events, Error *err)
{
    Arena arena = {0};
    Build build;
    Transaction *tx = catalog_begin(work->server->store.catalog, CATALOG_WRITE, &arena);
    size_t count = lifecycle_report(tx, &work->task, &build) ? json_array_size(events) : 0;
    for (size_t i = 0; i < count; i++) {
        json_t *event = json_array_get(events, i);
        if (!is_type(event, "progress") || i + 1 == count
            || !is_type(json_array_get(events, i + 1), "progress"))
            events_append(tx, build.id, json_incref(event));
    }
    bool ok = catalog_commit(tx, err);
    arena_destroy(&arena);
    return ok;
}

static bool store_events(Work *work, const json_t *events, Error *err)
{
    for (size_t i = 0; i < json_array_size(events); i++)
        if (is_type(json_array_get(events, i), "diagnostic"))
            json_array_append(work->outcome.diagnostics, json_array_get(events, i));
    work->task.reports++;
    for (Error cause; !store_batch(work, events, &cause);)
        if (!work_outlasts(work, &cause)) {
            *err = cause;
            return false;
        }
    work->outcome.announced = json_array_size(work->outcome.diagnostics);
    return true;
}

static bool take_output(void *context, const uint8_t *data, size_t size)
{
    Execution *execution = context;
    json_t *events = json_array();
    bool valid = relay_feed(&execution->relay, (Bytes){data, size}, events, &execution->misconduct);
    bool stored =
        !json_array_size(events) || store_events(execution->work, events, &execution->store_fault);
    json_decref(events);
    return valid && stored;
}

/* While the catalog is away the task runs on, and its time is recorded later. */
static bool take_progress(void *context, const SandboxUse *use)
{
    Work *work = ((Execution *)context)->work;
    int64_t new_ms = use->cpu_ms - work->recorded_cpu_ms;
    if ((!work->cpu_quota.owner_ms && !work->cpu_quota.subject_ms)
        || new_ms < RECORD_EVERY_CPU_MS * (use->cores ? use->cores : 1))
        return true;
    Arena arena = {0};
    Transaction *tx = catalog_begin(work->server->store.catalog, CATALOG_WRITE, &arena);
    usage_record(tx, work->build.party, 0, new_ms);
    cpu_quota_check(tx, &work->cpu_quota, &work->overrun);
    if (catalog_commit(tx, &(Error){0}))
        work->recorded_cpu_ms = use->cpu_ms;
    arena_destroy(&arena);
    return !work->overrun.kind;
}

static Error error_of_build_time(const Work *work)
{
    Error error;
    error_set(&error, ERROR_LIMIT, "time_limit",
              "in %s, the build went over the %g seconds that quality %s may take; "
              "ask for less work, or for quality normal",
              work->task.stage, (double)work->build_time.most_ms / 1000, work->build_time.quality);
    return error;
}

static Error error_of_breach(const char *stage, Breach breach, const SandboxLimits *limits)
{
    const double mebibyte = 1 << 20;
    const struct {
        const char *code, *what;
        double amount;
    } breaches[] = {
        [BREACH_TIME] = {"time_limit", "seconds", (double)limits->wall_ms / 1000},
        [BREACH_CPU] = {"cpu_limit", "seconds of CPU time", (double)limits->cpu_ms / 1000},
        [BREACH_MEMORY] = {"memory_limit", "MiB of memory",
                           (double)limits->memory_bytes / mebibyte},
        [BREACH_DISK] = {"disk_limit", "MiB of disk", (double)limits->disk_bytes / mebibyte},
        [BREACH_THREADS] = {"thread_limit", "threads", (double)limits->threads}};
    Error error;
    if (breach == BREACH_HOST_MEMORY)
        error_set(&error, ERROR_LIMIT, "memory_limit",
                  "%s needed more memory than the service's machine had left", stage);
    else
        error_set(&error, ERROR_LIMIT, breaches[breach].code, "%s went over the limit of %g %s",
                  stage, breaches[breach].amount, breaches[breach].what);
    return error;
}

/* The first error that the task reported names its failure. */
static void fail_as_told(Work *work, int exit_code)
{
    ErrorKind kind = exit_code == ERROR_USAGE ? ERROR_INPUT : (ErrorKind)exit_code;
    for (size_t i = 0; i < json_array_size(work->outcome.diagnostics); i++) {
        const json_t *diagnostic = json_array_get(work->outcome.diagnostics, i);
        if (text_equal(member_text(diagnostic, "severity"), "error")) {
            error_set(&work->outcome.failure, kind, member_text(diagnostic, "code"), "%s",
                      member_text(diagnostic, "message"));
            return;
        }
    }
    Error cause;
    if (text_equal(work->task.stage, FURTHER_STAGE_TASK))
        error_set(&cause, ERROR_INPUT, "stage_failed",
                  "the program of the task %s ended with the code %d", work->task.id, exit_code);
    else
        error_set(&cause, kind, "stage_failed", "%s failed without saying why", work->task.stage);
    outcome_fail(&work->outcome, work->task.stage, &cause);
}

static Error error_of_crash(const Work *work, const SandboxExit *exit)
{
    Error error;
    error_set(&error, ERROR_SERVER, "stage_crashed", "%s crashed (%s %d)", work->task.stage,
              exit->signal ? "signal" : "exit code", exit->signal ? exit->signal : exit->exit_code);
    log_failure("task crashed", &error,
                json_pack("{ss ss so}", "build", work->task.build, "task", work->task.id, "stderr",
                          event_string(exit->errors)));
    return error;
}

/* Returns whether the task ended of its own accord, so that its outputs count. */
static bool judge(Execution *execution, const SandboxExit *exit)
{
    Work *work = execution->work;
    Error fault = execution->misconduct;
    if (!fault.kind)
        fault = work->overrun;
    if (!fault.kind && exit->breach == BREACH_TIME
        && execution->order.limits.wall_ms < work->server->config->task_time_ms)
        fault = error_of_build_time(work);
    if (!fault.kind && exit->breach)
        fault = error_of_breach(work->task.stage, exit->breach, &execution->order.limits);
    if (!fault.kind && (exit->signal || exit->exit_code > ERROR_SERVER))
        fault = error_of_crash(work, exit);
    if (fault.kind)
        outcome_fail(&work->outcome, work->task.stage, &fault);
    else if (exit->exit_code)
        fail_as_told(work, exit->exit_code);
    return !fault.kind;
}

static bool run(Execution *execution, Error *err)
{
    Work *work = execution->work;
    SandboxObserver observer = {
        take_output, execution, {work->stop, work->server->stopping}, take_progress, work->control};
    SandboxLimits *limits = &execution->order.limits;
    if (work->build_time.quality && work->build_time.left_ms < limits->wall_ms)
        limits->wall_ms = work->build_time.left_ms;
    SandboxExit exit;
    if (!sandbox_run(work->server->compiler.sandbox, &execution->order, &observer, &exit, err))
        return false;
    work->task.wall_ms = exit.wall_ms;
    work->task.cpu_ms = exit.cpu_ms;
    work->task.peak_rss_kb = exit.peak_rss_kb;
    if (execution->store_fault.kind) {
        *err = execution->store_fault;
        return false;
    }
    if (exit.stopped && !execution->misconduct.kind && !work->overrun.kind) {
        work->hands_back = true; /* unless the task is no longer ours */
        return true;
    }
    return !judge(execution, &exit)
           || outputs_store(work, arena_printf(work->arena, "%s/out", work->folder), err);
}

bool execute_task(Work *work, Error *err)
{
    if (!work->overrun.kind && work->build_time.quality && work->build_time.left_ms <= 0)
        work->overrun = error_of_build_time(work);
    if (work->overrun.kind) {
        outcome_fail(&work->outcome, work->task.stage, &work->overrun);
        return true;
    }
    Execution execution = {.work = work,
                           .order.words = {"kiln", "task", "", "--threads"},
                           .relay = {.stage = work->task.stage,
                                     .bytes_left = (uint64_t)work->server->config->task_log_bytes,
                                     .line.arena = work->arena}};
    bool ok = furnish(&execution, err) && run(&execution, err);
    for (size_t i = 0; i < execution.checkouts.count; i++)
        checkouts_release(work->server->checkouts, execution.checkouts.items[i]);
    return ok;
}
