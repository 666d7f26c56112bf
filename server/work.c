#include "server/work.h"

#include "server/log.h"
#include "server/reclaim.h"
#include "storage/clock.h"
#include "storage/disk.h"
#include "storage/encoding.h"
#include "storage/outage.h"
#include "storage/task_cache.h"
#include "storage/usage.h"

#include <poll.h>

enum { OUTAGE_WAIT_MS = 500, MOST_LEASES_WITHOUT_STORE = 20 };

typedef enum { COURSE_DROP, COURSE_DEFER, COURSE_REPLAY, COURSE_RUN, COURSE_SEAL } Course;

static Transaction *begin(Work *work, CatalogMode mode)
{
    return catalog_begin(work->server->store.catalog, mode, work->arena);
}

static void log_fault(const Work *work, const char *message, const Error *cause)
{
    log_failure(message, cause,
                json_pack("{ss ss}", "build", work->task.build, "task", work->task.id));
}

/* The store may be away for this node alone, whose lease then keeps the task from all others. */
static bool has_waited_enough(const Work *work, const Error *cause)
{
    int64_t waited_ms = clock_steady_ms() - work->store_away_since_ms;
    return text_equal(cause->code, OUTAGE_OF_STORE) && waited_ms > work->task.wall_ms
           && waited_ms > MOST_LEASES_WITHOUT_STORE * work->server->config->lease_ms;
}

bool work_outlasts(Work *work, const Error *cause)
{
    if (!is_outage(cause))
        return false;
    if (!work->met_outage)
        log_fault(work, "a task waits", cause);
    work->met_outage = true;
    if (!work->store_away_since_ms && text_equal(cause->code, OUTAGE_OF_STORE))
        work->store_away_since_ms = clock_steady_ms();
    struct pollfd stops[] = {{work->stop, POLLIN}, {work->server->stopping, POLLIN}};
    return poll(stops, COUNT_OF(stops), OUTAGE_WAIT_MS) == 0 && !has_waited_enough(work, cause);
}

static void replay(Transaction *tx, Work *work, const TaskResult *result)
{
    Outcome *outcome = &work->outcome;
    work->task.cached = true;
    outcome->outputs = trees_load(tx, result->outputs);
    json_decref(outcome->diagnostics);
    outcome->diagnostics = decode_json(result->diagnostics);
    json_t *failure = decode_json(result->failure);
    if (result->failure) /* only the input's failures are cached */
        error_set(&outcome->failure, ERROR_INPUT, member_text(failure, "code"), "%s",
                  member_text(failure, "message"));
    json_decref(failure);
}

static bool has_quality(const json_t *options, const char *quality)
{
    const char *own = member_text(options, "quality");
    return own && text_equal(own, quality);
}

/* The plan has read the upload, so it can bring a build under a limit but not out of one. It
 * replaces the build's options, and those of the request remain in the task `plan`. */
static BuildTime build_time_of(Transaction *tx, const Work *work)
{
    const Config *config = work->server->config;
    Task plan = {0};
    if (work->task.position >= POSITION_GRAPH)
        tasks_find(tx, work->build.id, POSITION_PLAN, &plan);
    json_t *plan_spec = decode_json(plan.spec), *options = decode_json(work->build.options);
    const BuildTime limits[] = {{"check", config->check_time_ms}, {"fast", config->fast_time_ms}};
    BuildTime time = {0};
    for (const BuildTime *limit = limits; limit < limits + COUNT_OF(limits); limit++)
        if ((has_quality(options, limit->quality)
             || has_quality(json_object_get(plan_spec, "options"), limit->quality))
            && (!time.quality || limit->most_ms < time.most_ms))
            time = *limit;
    json_decref(plan_spec);
    json_decref(options);
    if (time.quality)
        time.left_ms = time.most_ms - tasks_wall_ms(tx, work->build.id);
    return time;
}

/* Only a task that is to run locks its build, which its siblings then wait for. A result from the
 * cache is dropped at the end if the task is no longer ours. */
static Course decide(Transaction *tx, Work *work)
{
    if (!builds_peek(tx, work->task.build, &work->build))
        return COURSE_DROP;
    if (work->task.position == POSITION_SEAL)
        return COURSE_SEAL;
    inputs_resolve(tx, work);
    /* Another compiler may have adopted the build since the claim. */
    bool is_our_compiler = text_equal(work->build.compiler, work->server->compiler.identity);
    TaskResult cached;
    if (is_our_compiler
        && task_cache_find(tx, work->build.party.owner, work->cache_key.hex, &cached)) {
        replay(tx, work, &cached);
        return COURSE_REPLAY;
    }
    if (!lifecycle_still_claimed(tx, &work->task, &work->build))
        return COURSE_DROP;
    bool may_run = work->task.quick || work->task.is_long;
    if (may_run && is_our_compiler) {
        work->build_time = build_time_of(tx, work);
        work->cpu_quota = cpu_quota_of(tx, &work->build);
        cpu_quota_check(tx, &work->cpu_quota, &work->overrun);
        lifecycle_start_task(tx, &work->task);
        return COURSE_RUN;
    }
    work->task.deferred = !may_run;
    lifecycle_release(tx, &work->task);
    return COURSE_DEFER;
}

static bool prepare(Work *work, Course *course, Error *err)
{
    Transaction *tx = begin(work, CATALOG_WRITE);
    *course = decide(tx, work);
    return catalog_commit(tx, err);
}

static bool perform(Work *work, Course course, Error *err)
{
    if (course == COURSE_SEAL)
        return seal_build(work, err);
    metrics_add(&work->server->metrics,
                course == COURSE_RUN ? METRIC_CACHE_MISSES : METRIC_CACHE_HITS, 1);
    if ((course == COURSE_RUN && !execute_task(work, err))
        || (!work->hands_back && !outputs_interpret(work, err)))
        return false;
    ErrorKind kind = work->outcome.failure.kind;
    if (course == COURSE_RUN && (kind == ERROR_NONE || kind == ERROR_INPUT))
        work->outcome.cache_key = work->cache_key.hex;
    if (!work->hands_back)
        room_make(work);
    return true;
}

/* The cause may name the server's paths, so only the log gets it. */
static void fail_by_our_fault(Work *work, const Error *cause)
{
    log_fault(work, "task failed", cause);
    Error shown;
    error_set(&shown, ERROR_SERVER, "internal",
              "the service could not carry out %s; its log has the cause", work->task.stage);
    if (text_equal(cause->code, "disk_full"))
        error_set(&shown, ERROR_SERVER, cause->code, "the service ran short of disk space in %s",
                  work->task.stage);
    work->outcome.outputs.count = work->outcome.artifacts.count = 0;
    work->outcome.cache_key = NULL;
    outcome_fail(&work->outcome, work->task.stage, &shown);
}

/* It may be repeated, and its commit may have happened though it failed: so it changes the work
 * only on success, and counts the time of a task that is no longer ours only at the first try. */
static bool conclude(Work *work, bool is_first_try, Error *err)
{
    const Outcome *outcome = &work->outcome;
    Task task = work->task;
    Build build = work->build;
    bool is_promise = outcome->artifacts.count || task.position == POSITION_SEAL;
    Transaction *tx = begin(work, is_promise ? CATALOG_DURABLE : CATALOG_WRITE);
    room_judge(tx, work);
    bool our_fault = outcome->failure.kind == ERROR_SERVER;
    bool is_ours = lifecycle_still_claimed(tx, &task, &build);
    if (is_ours && (work->hands_back || (our_fault && server_stops_within(work->server, 0)))) {
        lifecycle_release(tx, &task);
    } else if (is_ours) {
        lifecycle_finish(tx, &build, &task, outcome);
        if (our_fault) /* a damaged blob must not fail the next build too */
            task_cache_forget(tx, build.party.owner, build.id, work->cache_key.hex);
    }
    if (task.cpu_ms > work->recorded_cpu_ms && (is_ours || is_first_try)) /* even if cancelled */
        usage_record(tx, work->build.party, 0, task.cpu_ms - work->recorded_cpu_ms);
    if (!catalog_commit(tx, err))
        return false;
    work->task = task;
    work->build = build;
    return true;
}

static void count(const Work *work)
{
    static const Metric BY_FAILURE[] = {[ERROR_NONE] = METRIC_TASKS_SUCCEEDED,
                                        [ERROR_INPUT] = METRIC_TASKS_FAILED_INPUT,
                                        [ERROR_USAGE] = METRIC_TASKS_FAILED_INPUT,
                                        [ERROR_LIMIT] = METRIC_TASKS_FAILED_LIMIT,
                                        [ERROR_SERVER] = METRIC_TASKS_FAILED_SERVER};
    Metrics *metrics = &work->server->metrics;
    metrics_add(metrics, METRIC_TASK_CPU_MS, work->task.cpu_ms);
    metrics_add(metrics, METRIC_TASK_WALL_MS, work->task.wall_ms);
    if (work->task.position == POSITION_SEAL && work->build.ended_ms)
        log_write("info", "build ended",
                  json_pack("{ss ss ss sI}", "build", work->build.id, "owner",
                            work->build.party.owner, "state", work->build.state, "cpu_ms",
                            (json_int_t)work->build.cpu_ms));
    else if (work->task.diagnostics) /* it has ended, and was neither cancelled nor handed back */
        metrics_add(metrics, BY_FAILURE[work->outcome.failure.kind], 1);
}

static void attempt(Work *work)
{
    Course course = COURSE_DROP;
    Error err;
    bool ok = prepare(work, &course, &err);
    if (ok && (course == COURSE_DROP || course == COURSE_DEFER))
        return;
    if (!ok || !perform(work, course, &err)) {
        work->hands_back = is_outage(&err);
        if (work->hands_back)
            work_outlasts(work, &err);
        else
            fail_by_our_fault(work, &err);
    }
    /* Until its end is recorded the build hangs, so outlast a catalog that cannot be written. */
    for (bool is_first_try = true; !conclude(work, is_first_try, &err); is_first_try = false) {
        if (is_first_try)
            log_fault(work, "cannot record the end of a task; trying on", &err);
        work->hands_back |= text_equal(err.code, OUTAGE_BY_COLLECTION);
        if (server_stops_within(work->server, OUTAGE_WAIT_MS))
            return;
    }
    count(work);
}

void work_on(Server *server, Task task, int stop, SandboxControl *control)
{
    /* An attempt that was handed back has left its figures, which were counted then. */
    task.wall_ms = task.cpu_ms = task.peak_rss_kb = 0;
    Arena arena = {0};
    Work work = {.arena = &arena,
                 .server = server,
                 .task = task,
                 .stop = stop,
                 .control = control,
                 .spec = decode_json(task.spec),
                 .outcome.diagnostics = json_array()};
    attempt(&work);
    reclaim_pinned(server, work.outcome.pin);
    if (work.task.position == POSITION_SEAL && work.build.ended_ms)
        room_fit_cache(&work);
    if (work.folder) /* only now, so that the next task does not wait for it */
        disk_remove(work.folder);
    graph_close(&work.outcome.plan);
    json_decref(work.outcome.diagnostics);
    json_decref(work.spec);
    arena_destroy(&arena);
}
