#include "compilers/core/job.h"

#include "compilers/core/timing.h"

#include <stdarg.h>

enum { PROGRESS_INTERVAL_MS = 100 };

static void send_event(Job *job, json_t *event)
{
    if (job->sink && event)
        job->sink(job->sink_context, event);
    json_decref(event);
}

void job_log(Job *job, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    send_event(job, event_log(job->stage, message));
}

void job_progress(Job *job, uint64_t done, uint64_t total)
{
    send_event(job, event_progress(job->stage, done, total));
}

void job_diagnose(Job *job, const Diagnostic *diagnostic)
{
    send_event(job, event_diagnostic(job->stage, diagnostic));
}

void job_warn(Job *job, const char *code, const double *position, const char *hint,
              const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    job_diagnose(job, &(Diagnostic){.severity = SEVERITY_WARNING,
                                    .code = code,
                                    .message = message,
                                    .hint = hint,
                                    .position = position});
}

typedef struct {
    Job *job;
    WorkItem *item;
    void *context;
    uint64_t first, total;
    double next_report_ms;
} Watched;

static void run_watched(void *context, size_t index, Worker *worker)
{
    Watched *watched = context;
    watched->item(watched->context, index, worker);
    /* Worker 0 is the thread that owns the job. */
    if (worker->index == 0 && timing_now_ms() >= watched->next_report_ms) {
        job_progress(watched->job, watched->first + index, watched->total);
        watched->next_report_ms = timing_now_ms() + PROGRESS_INTERVAL_MS;
    }
}

void job_parallel_for(Job *job, size_t count, WorkItem *item, void *context, uint64_t first,
                      uint64_t total)
{
    Watched watched = {job, item, context, first, total, timing_now_ms() + PROGRESS_INTERVAL_MS};
    parallel_for(job->pool, count, run_watched, &watched);
}
