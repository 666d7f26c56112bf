/* A task as a row, for the files of this folder. */
#pragma once
#include "storage/sql.h"
#include "storage/tasks.h"

#define TASK_COLUMNS \
    "build, position, id, stage, spec, status, quick, deferred, claims, interruptions, outputs," \
    " diagnostics, cached, wall_ms, cpu_ms, peak_rss_kb, node, reports"

Task task_of_row(const Value *row);
