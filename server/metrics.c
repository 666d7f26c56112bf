#include "server/metrics.h"

#include "base/text.h"

#include <inttypes.h>

/* A row without a name is another series of the family above it. */
static const struct {
    const char *labels, *name, *help;
} ROWS[METRIC_COUNT] = {
    {"{status=\"2xx\"}", "kilnd_http_requests_total", "Requests answered."},
    {"{status=\"3xx\"}"},
    {"{status=\"4xx\"}"},
    {"{status=\"5xx\"}"},
    {"", "kilnd_http_open_requests", "Requests in progress, event streams included."},
    {"", "kilnd_http_received_bytes_total", "Bytes of request bodies."},
    {"", "kilnd_builds_submitted_total", "Builds accepted."},
    {"{result=\"succeeded\"}", "kilnd_tasks_total", "Tasks ended, by result or kind of failure."},
    {"{result=\"input\"}"},
    {"{result=\"limit\"}"},
    {"{result=\"server\"}"},
    {"", "kilnd_tasks_paused", "Tasks that are paused while others run."},
    {"", "kilnd_tasks_evicted_total", "Tasks sent back to the queue for want of memory."},
    {"{result=\"hit\"}", "kilnd_cache_lookups_total", "Tasks looked up in the stage cache."},
    {"{result=\"miss\"}"},
    {"", "kilnd_task_cpu_seconds_total", "CPU time of tasks."},
    {"", "kilnd_task_wall_seconds_total", "Wall time of tasks."},
    {"{result=\"taken\"}", "kilnd_claims_total", "Times that the queue was asked for a task."},
    {"{result=\"none\"}"},
    {"", "kilnd_claim_seconds_total", "Wall time of the claims that took a task."},
    {"{result=\"delivered\"}", "kilnd_webhook_attempts_total", "Attempts at webhooks."},
    {"{result=\"retried\"}"},
    {"{result=\"dropped\"}"},
};

void metrics_add(Metrics *metrics, Metric metric, int64_t amount)
{
    atomic_fetch_add(&metrics->values[metric], amount);
}

void metrics_set(Metrics *metrics, Metric metric, int64_t value)
{
    atomic_store(&metrics->values[metric], value);
}

static void print_family(Buffer *out, const char *name, const char *help)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
                  text_ends_any_case(name, "_total") ? "counter" : "gauge");
}

void metrics_print(Metrics *metrics, Buffer *out)
{
    const char *name = "";
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (ROWS[metric].name) {
            name = ROWS[metric].name;
            print_family(out, name, ROWS[metric].help);
        }
        double scale = strstr(name, "_seconds") ? 1e-3 : 1;
        buffer_printf(out, "%s%s %.15g\n", name, ROWS[metric].labels,
                      (double)atomic_load(&metrics->values[metric]) * scale);
    }
}

void metrics_print_gauge(Buffer *out, const char *name, const char *help, int64_t value)
{
    print_family(out, name, help);
    buffer_printf(out, "%s %" PRId64 "\n", name, value);
}
