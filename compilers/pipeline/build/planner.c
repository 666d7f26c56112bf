#include "compilers/pipeline/build/planner.h"

#include "base/text.h"
#include "compilers/pipeline/stages/stages.h"
#include "compilers/tools/report/game.h"
#include "compilers/tools/report/gate.h"
#include "contract/project.h"

const char *planner_scoped(Planner *planner, const PlannedMap *map, const char *name)
{
    return map && map->scope ? arena_printf(planner->arena, "%s.%s", map->scope, name) : name;
}

static const Options *options_of(const Planner *planner)
{
    return planner->map ? &planner->map->options : &planner->layout.options;
}

void planner_begin(Planner *planner, const char *stage, const char *id)
{
    const Stage *known = stage_named(stage);
    planner->stage = stage;
    planner->parameters = json_object();
    planner->inputs = json_array();
    planner->outputs = json_array();
    json_t *task = json_pack(
        "{ss ss so so so so}", "id", planner_scoped(planner, planner->map, id), "stage", stage,
        "options", options_to_json(options_of(planner), known->read_by), "parameters",
        planner->parameters, "inputs", planner->inputs, "outputs", planner->outputs);
    planner->read_by |= known->read_by;
    /* An upload's kiln.json must not be able to talk its way past the rules of whoever sent it. */
    const Options *request = planner->plan->job.options;
    if ((known->read_by & READ_BY_GATE) && gate_is_wanted(request)
        && request->quality != QUALITY_CHECK)
        json_object_set_new(planner->parameters, "must_judge", json_true());
    if (known->rays)
        json_object_set_new(task, "rays", json_true());
    if (planner->map && planner->map->scope)
        planner_parameter(planner, "scope", planner->map->scope);
    json_array_append_new(planner->tasks, task);
}

/* Unchecked, because a path on the user's own disk may be any bytes. An upload's are UTF-8. */
void planner_parameter(Planner *planner, const char *name, const char *value)
{
    json_object_set_new(planner->parameters, name, json_string_nocheck(value));
}

void planner_parameter_list(Planner *planner, const char *name, TextList values)
{
    json_t *array = json_array();
    for (size_t i = 0; i < values.count; i++)
        json_array_append_new(array, json_string_nocheck(values.items[i]));
    json_object_set_new(planner->parameters, name, array);
}

static void add_input(Planner *planner, const char *folder, const char *path)
{
    json_array_append_new(planner->inputs,
                          json_string_nocheck(arena_printf(planner->arena, "%s/%s", folder, path)));
}

void planner_reads_unscoped(Planner *planner, const char *name)
{
    add_input(planner, "work", name);
}

void planner_reads(Planner *planner, const char *const *names)
{
    for (; *names; names++)
        add_input(planner, "work", planner_scoped(planner, planner->map, *names));
}

void planner_reads_source(Planner *planner, const char *path)
{
    add_input(planner, "source", path);
}

void planner_reads_other_content(Planner *planner)
{
    planner_parameter(planner, "root", planner->layout.root);
    add_input(planner, "source", PROJECT_SENT_CONTENT "/");
    add_input(planner, "content", "");
    add_input(planner, "shared", "");
}

void planner_reads_game(Planner *planner)
{
    planner_reads_other_content(planner);
    for (size_t i = 0; i < planner->layout.files.count; i++)
        if (game_is_described_by(planner->layout.files.items[i])
            || text_ends_any_case(planner->layout.files.items[i], ".vault"))
            planner_reads_source(planner, planner->layout.files.items[i]);
}

void planner_serves(Planner *planner, const char *name, const char *artifact, bool optional)
{
    const char *scoped = planner_scoped(planner, planner->map, name);
    json_array_append_new(planner->outputs,
                          artifact ? json_pack("{ss ss sb}", "name", scoped, "artifact", artifact,
                                               "optional", optional)
                                   : json_pack("{ss}", "name", scoped));
    if (!optional)
        json_object_set_new(planner->written, scoped, json_true());
}

void planner_writes(Planner *planner, const char *const *names)
{
    for (; *names; names++)
        planner_serves(planner, *names, NULL, false);
}

const char *planner_artifact(Planner *planner, const char *ending)
{
    return arena_printf(planner->arena, "%s%s",
                        planner->map ? planner->map->name : planner->layout.name, ending);
}

bool planner_has_written(Planner *planner, const PlannedMap *map, const char *name)
{
    return json_object_get(planner->written, planner_scoped(planner, map, name)) != NULL;
}

void planner_writes_findings(Planner *planner)
{
    if (!options_of(planner)->fail_on)
        return;
    const char *name = arena_printf(planner->arena, "%s.findings", planner->stage);
    planner_writes(planner, NAMES(name));
    LIST_PUSH(planner->arena, &planner->findings, planner_scoped(planner, planner->map, name));
}
