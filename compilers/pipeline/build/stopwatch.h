/* Times a stage that runs in this process. */
#pragma once
#include "compilers/core/timing.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    json_int_t start_ms;
} Stopwatch;

static inline Stopwatch stopwatch_start(void)
{
    return (Stopwatch){(json_int_t)timing_now_ms()};
}

/* A new `stage` event that tells of the task's end. */
static inline json_t *stage_event(const char *stage, const char *task, bool ok, bool cached,
                                  json_int_t wall_ms)
{
    return json_pack("{ss ss ss ss sb sI}", "type", "stage", "stage", stage, "task", task, "status",
                     ok ? "succeeded" : "failed", "cached", cached, "wall_ms", wall_ms);
}

static inline json_t *stopwatch_event(Stopwatch watch, const char *stage, const char *task, bool ok)
{
    return stage_event(stage, task, ok, false, stopwatch_start().start_ms - watch.start_ms);
}
