#include "compilers/build/plan.h"

#include "base/graph.h"
#include "base/project.h"
#include "compilers/build/survey.h"
#include "compilers/formats/lightmap.h"
#include "compilers/model/target.h"
#include "compilers/report/gate.h"
#include "compilers/vault/pack.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Tasks are written one at a time: `begin` starts one, and the other calls add to it. */
typedef struct {
    Arena *arena;
    Survey survey;
    json_t *tasks;
    const char *stage;
    json_t *parameters, *inputs, *outputs;
    TextList findings;
    const TargetRules *target;
} Planner;

static void begin(Planner *planner, const char *name)
{
    const Stage *stage = stage_named(name);
    planner->stage = name;
    planner->parameters = json_object();
    planner->inputs = json_array();
    planner->outputs = json_array();
    json_t *task =
        json_pack("{ss ss so so so so}", "id", name, "stage", name, "options",
                  options_to_json(&planner->survey.options, stage->read_by), "parameters",
                  planner->parameters, "inputs", planner->inputs, "outputs", planner->outputs);
    if (stage->rays)
        json_object_set_new(task, "rays", json_true());
    json_array_append_new(planner->tasks, task);
}

/* Unchecked, because a path on the user's own disk may be any bytes. An upload's are UTF-8. */
static void parameter(Planner *planner, const char *name, const char *value)
{
    json_object_set_new(planner->parameters, name, json_string_nocheck(value));
}

static void reads(Planner *planner, const char *const *names)
{
    for (; *names; names++)
        json_array_append_new(planner->inputs, json_sprintf("work/%s", *names));
}

static void reads_content(Planner *planner)
{
    parameter(planner, "root", planner->survey.root);
    json_array_append_new(planner->inputs, json_string("source/"));
    json_array_append_new(planner->inputs, json_string("content/"));
    json_array_append_new(planner->inputs, json_string("shared/"));
}

static void writes(Planner *planner, const char *const *names)
{
    for (; *names; names++)
        json_array_append_new(planner->outputs, json_pack("{ss}", "name", *names));
}

static void serves(Planner *planner, const char *name, const char *extension, bool optional)
{
    json_array_append_new(planner->outputs,
                          json_pack("{ss ss+ sb}", "name", name, "artifact", planner->survey.name,
                                    extension, "optional", optional));
}

static void writes_findings(Planner *planner)
{
    if (!planner->survey.options.fail_on)
        return;
    const char *name = arena_printf(planner->arena, "%s.findings", planner->stage);
    json_object_set_new(planner->parameters, "findings", json_true());
    writes(planner, NAMES(name));
    LIST_PUSH(planner->arena, &planner->findings, name);
}

static bool is_kerosene(const Planner *planner)
{
    return planner->target->family == FAMILY_KEROSENE;
}

static void plan_cleave(Planner *planner, bool whole)
{
    begin(planner, "cleave");
    parameter(planner, "map", planner->survey.map);
    reads_content(planner);
    writes(planner, NAMES("entities", "missing"));
    serves(planner, "leak", planner->target->leak_extension, true);
    if (planner->target->family == FAMILY_QUAKE3) /* Radiant knows it by this name */
        serves(planner, "leak_line", ".lin", true);
    writes_findings(planner);
    if (whole && is_kerosene(planner)) {
        writes(planner, NAMES("geometry", "portals", "surfaces", "lights", "overrides"));
        serves(planner, "walkmap", ".kwalk", false);
    } else if (whole) {
        writes(planner, NAMES("geometry", "surfaces", "lights"));
        serves(planner, "portals", planner->target->portals_extension, false);
    }
}

static void plan_later_stages(Planner *planner)
{
    begin(planner, "umbra");
    reads(planner, NAMES("geometry", "portals"));
    writes(planner, NAMES("visibility"));
    writes_findings(planner);

    if (is_kerosene(planner)) {
        begin(planner, "resonance");
        reads(planner, NAMES("geometry", "portals", "surfaces", "overrides"));
        writes(planner, NAMES("acoustics"));
        writes_findings(planner);
    }

    begin(planner, "radiance");
    reads(planner, NAMES("geometry", "surfaces", "visibility", "lights"));
    writes(planner, NAMES("lighting"));
    if (format_has_lit(planner->target->format))
        serves(planner, "lit", ".lit", true);
    writes_findings(planner);

    begin(planner, "link");
    reads(planner, NAMES("geometry", "entities", "visibility", "lighting"));
    if (is_kerosene(planner))
        reads(planner, NAMES("acoustics"));
    serves(planner, "level", planner->target->level_extension, false);
}

/* A compiled level is only described. */
static void plan_load_and_audit(Planner *planner)
{
    begin(planner, "load");
    parameter(planner, "map", planner->survey.map);
    reads_content(planner);
    writes(planner, NAMES("level", "entities", "missing"));

    begin(planner, "audit");
    reads(planner, NAMES("level"));
    json_array_append_new(planner->outputs,
                          json_pack("{ss ss}", "name", "audit", "artifact", "audit.json"));
}

static void plan_report(Planner *planner, bool whole)
{
    begin(planner, "report");
    reads_content(planner);
    reads(planner, whole ? NAMES("entities", "missing", "level") : NAMES("entities", "missing"));
    writes(planner, NAMES("report"));
    writes_findings(planner);
}

static void plan_gate(Planner *planner)
{
    begin(planner, "gate");
    reads(planner, NAMES("entities", "report"));
    for (size_t i = 0; i < planner->findings.count; i++)
        reads(planner, NAMES(planner->findings.items[i]));
    writes(planner, NAMES("verdict"));
}

static void plan_vault(Planner *planner, bool gated)
{
    begin(planner, "vault");
    parameter(planner, "slug", vault_slug(planner->arena, planner->survey.name));
    /* The verdict is read only so that the vault waits for it. */
    reads(planner, gated ? NAMES("level", "walkmap", "verdict") : NAMES("level", "walkmap"));
    if (planner->survey.is_project) {
        parameter(planner, "root", planner->survey.root);
        json_array_append_new(planner->inputs, json_string("source/"));
    }
    serves(planner, "vault", ".vault", false);
}

static void plan_package(Planner *planner, bool gated)
{
    begin(planner, "package");
    parameter(planner, "name", planner->survey.name);
    parameter(planner, "slug", vault_slug(planner->arena, planner->survey.name));
    reads_content(planner);
    reads(planner, gated ? NAMES("level", "verdict") : NAMES("level"));
    serves(planner, "package", ".pk3", false);
}

json_t *plan_document(const Task *task, Error *err)
{
    Planner planner = {.arena = task->job.arena};
    if (!survey_source(task, &planner.survey, err))
        return NULL;
    const Options *options = &planner.survey.options;
    bool is_compiled = project_is_compiled(planner.survey.map);
    bool whole = !is_compiled && options->quality != QUALITY_CHECK, gated = gate_is_wanted(options);

    planner.target = target_rules((Target)options->target);
    planner.tasks = json_array();
    if (is_compiled)
        plan_load_and_audit(&planner);
    else
        plan_cleave(&planner, whole);
    if (whole)
        plan_later_stages(&planner);
    plan_report(&planner, whole || is_compiled);
    if (gated)
        plan_gate(&planner);
    if (whole && is_kerosene(&planner))
        plan_vault(&planner, gated);
    if (whole && planner.target->family == FAMILY_QUAKE3)
        plan_package(&planner, gated);
    return json_pack("{si ss so so}", "version", GRAPH_VERSION, "name", planner.survey.name,
                     "options", options_to_json(options, READ_BY_ANY), "tasks", planner.tasks);
}

bool plan_task(Task *task, Error *err)
{
    json_t *document = plan_document(task, err);
    if (document)
        task_output_json(task, "plan.json", document);
    return document != NULL;
}
