/* A whole build in one process: the graph and tasks that the service runs, with one pool of
 * threads, and each task's memory freed when it ends. */
#pragma once
#include "compilers/pipeline/task/task.h"

typedef struct {
    Job job;            /* options are the request's; `stage` is not used */
    const char *name;   /* of the input, as an upload would be called */
    const char *input;  /* as the user gave it */
    Places places;      /* with `upload`, `source` is an empty folder to unpack it in */
    const char *output; /* the folder for artifacts and report.json; NULL writes nothing */
    const char *cache;  /* the folder through which a project's files pass; NULL for a lone map */
} Build;

/* Sends the events that the service would, and keeps to contract/outputs.h's rules for the folder.
 */
bool build_run(const Build *build, Error *err);
