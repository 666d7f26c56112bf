/* What this process has counted since it started. Safe from any thread. */
#pragma once
#include "base/bytes.h"

#include <stdatomic.h>

typedef enum {
    METRIC_REQUESTS_2XX,
    METRIC_REQUESTS_3XX,
    METRIC_REQUESTS_4XX,
    METRIC_REQUESTS_5XX,
    METRIC_OPEN_REQUESTS,
    METRIC_RECEIVED_BYTES,
    METRIC_BUILDS_SUBMITTED,
    METRIC_TASKS_SUCCEEDED,
    METRIC_TASKS_FAILED_INPUT,
    METRIC_TASKS_FAILED_LIMIT,
    METRIC_TASKS_FAILED_SERVER,
    METRIC_TASKS_PAUSED,
    METRIC_TASKS_EVICTED,
    METRIC_CACHE_HITS,
    METRIC_CACHE_MISSES,
    METRIC_TASK_CPU_MS,
    METRIC_TASK_WALL_MS,
    METRIC_CLAIMS_TAKEN,
    METRIC_CLAIMS_IN_VAIN,
    METRIC_CLAIM_MS,
    METRIC_WEBHOOKS_DELIVERED,
    METRIC_WEBHOOKS_RETRIED,
    METRIC_WEBHOOKS_DROPPED,
    METRIC_COUNT,
} Metric;

typedef struct {
    _Atomic int64_t values[METRIC_COUNT];
} Metrics;

void metrics_add(Metrics *metrics, Metric metric, int64_t amount);
void metrics_set(Metrics *metrics, Metric metric, int64_t value);

/* Both append Prometheus's text format. */
void metrics_print(Metrics *metrics, Buffer *out);
void metrics_print_gauge(Buffer *out, const char *name, const char *help, int64_t value);
