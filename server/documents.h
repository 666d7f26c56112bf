/* The JSON that the service makes of a build. docs/api.md describes each. All are new references.
 */
#pragma once
#include "storage/builds.h"
#include "storage/tasks.h"

typedef enum {
    DETAIL_SUMMARY,
    DETAIL_ARTIFACTS, /* and its artifacts */
    DETAIL_FULL,      /* and its stages and diagnostics */
} Detail;

json_t *document_of_build(Transaction *tx, const Build *build, Detail detail);
json_t *document_of_stage(const Task *task);
json_t *document_of_artifact(const char *build, const Artifact *artifact);

/* Those of the tasks that have ended. */
json_t *document_of_diagnostics(TaskList tasks);

json_t *document_of_failure(const char *stage, const Error *cause);

/* The in-toto statement of a build whose tasks have ended. `last` is not in the catalog yet. */
json_t *document_of_provenance(Transaction *tx, const Build *build, const Artifact *last);
