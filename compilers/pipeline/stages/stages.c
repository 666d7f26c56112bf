#include "compilers/pipeline/stages/stages.h"

#include "base/text.h"
#include "compilers/pipeline/project/bundle.h"
#include "compilers/pipeline/project/inventory.h"
#include "compilers/pipeline/project/merge.h"
#include "compilers/pipeline/project/release.h"
#include "compilers/pipeline/project/scan.h"
#include "compilers/pipeline/project/unpack.h"
#include "compilers/pipeline/stages/map_stages.h"
#include "compilers/pipeline/stages/program.h"
#include "compilers/pipeline/vault/pack.h"
#include "compilers/pipeline/vault/package.h"
#include "contract/further_stage.h"

/* Those that are not of one map. The plan gives them their files. */
static const Stage STAGES[] = {
    {"unpack", unpack_task, 0},
    {"vault", vault_task, READ_BY_VAULT | READ_BY_GATE},
    {"package", package_task, READ_BY_GATE | READ_BY_VAULT},
    {"alchemy", bundle_task, 0, .side_by_side = true},
    {"timbre", bundle_task, 0, .side_by_side = true},
    {"forge", bundle_task, 0},
    {"copy", bundle_task, 0, .side_by_side = true},
    {"scan", scan_task, READ_BY_CONVERT},
    {"inventory", inventory_task, 0},
    {"summary", summary_task, READ_BY_GATE},
    {FURTHER_STAGE_TASK, program_task, 0, .side_by_side = true},
    {"ship", ship_task, 0},
    {"merge", merge_task, READ_BY_GATE},
};

const Stage *stage_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(STAGES); i++)
        if (text_equal(STAGES[i].name, name))
            return &STAGES[i];
    for (const Stage *const *stage = MAP_STAGES; *stage; stage++)
        if (text_equal((*stage)->name, name))
            return *stage;
    return NULL;
}

typedef struct {
    Job outer;
    json_t *findings;
} Listener;

static void note_finding(void *context, const json_t *event)
{
    Listener *listener = context;
    const char *code = json_string_value(json_object_get(event, "code"));
    const char *known = json_string_value(json_object_get(listener->findings, code));
    if (code && (!known || text_equal(known, "note")))
        json_object_set(listener->findings, code, json_object_get(event, "severity"));
    if (listener->outer.sink)
        listener->outer.sink(listener->outer.sink_context, event);
}

bool stage_run(const Stage *stage, Task *task, Error *err)
{
    Job *job = &task->job;
    Listener listener = {*job, json_object()};
    job->sink = note_finding;
    job->sink_context = &listener;

    MappedFiles mapped = {job->arena};
    bool ok = task_map_inputs(task, &mapped, err) && stage->run(task, err);
    if (ok && task->writes)
        task_output_json(task, arena_printf(job->arena, "%s.findings", job->stage),
                         json_pack("{si sO}", "version", 1, "codes", listener.findings));
    /* An output may borrow from an input. */
    if (task->out)
        ok = task_write_outputs(task, ok ? err : &(Error){0}) && ok;
    if (!ok && !err->reported) {
        json_t *event = event_of_error(job->stage, err);
        note_finding(&listener, event);
        json_decref(event);
        err->reported = true;
    }
    mapped_close(&mapped);
    json_decref(listener.findings);
    *job = listener.outer;
    return ok;
}
