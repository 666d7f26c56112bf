#include "compilers/pipeline/stages/map_stages.h"

#include "base/text.h"
#include "compilers/cleave/cleave.h"
#include "compilers/input/dialects/compile_parameters.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/tool_flags.h"
#include "compilers/input/source/recipes.h"
#include "compilers/radiance/lights/texture_lights.h"
#include "compilers/radiance/radiance.h"
#include "compilers/radiance/switches.h"
#include "compilers/resonance/resonance.h"
#include "compilers/tools/inspect/res_file.h"
#include "compilers/tools/preview/preview_task.h"
#include "compilers/tools/report/gate.h"
#include "compilers/tools/report/level_tasks.h"
#include "compilers/tools/report/report.h"
#include "compilers/umbra/umbra.h"

#include <assert.h>

static bool always(const MapBuild *build)
{
    (void)build;
    return true;
}

static bool came_compiled(const MapBuild *build)
{
    return build->is_compiled;
}

static bool has_source(const MapBuild *build)
{
    return !build->is_compiled;
}

static bool makes_level(const MapBuild *build)
{
    return has_source(build) && build->options->quality != QUALITY_CHECK;
}

static bool makes_walkmap(const MapBuild *build)
{
    return makes_level(build) && build->target->has_walkmap;
}

static bool makes_acoustics(const MapBuild *build)
{
    return makes_level(build) && build->target->format->has_acoustics;
}

static bool makes_lit(const MapBuild *build)
{
    return build->target->format->has_lit;
}

static bool lists_resources(const MapBuild *build)
{
    return makes_level(build) && build->target->format->has_resource_list;
}

static bool passes_lit_on(const MapBuild *build)
{
    return build->target->format->has_surfaces
           || (makes_lit(build) && (build->is_in_project || build->options->previews));
}

static bool serves_portals(const MapBuild *build)
{
    return build->target->serves_portals;
}

static bool wants_previews(const MapBuild *build)
{
    return build->options->previews;
}

static bool has_level_to_draw(const MapBuild *build)
{
    return wants_previews(build) && (came_compiled(build) || makes_level(build));
}

static bool wants_model(const MapBuild *build)
{
    return build->options->model && build->is_recipe;
}

static bool wants_gate(const MapBuild *build)
{
    return gate_is_wanted(build->options);
}

static const char *level_ending(const TargetRules *target)
{
    return target->level_extension;
}

static const char *portals_ending(const TargetRules *target)
{
    return target->format->portals->extension;
}

static const char *leak_ending(const TargetRules *target)
{
    return target->leak_extensions[0];
}

static const char *second_leak_ending(const TargetRules *target)
{
    return target->leak_extensions[1];
}

/* Some engines load one beside any level that has Quake's lightmaps, so Cleave must remove it. */
static const char *lit_ending(const TargetRules *target)
{
    return target->format->embeds_textures ? ".lit" : NULL;
}

/* Each later stage gets a file of just the entities that it reads, so that an edit to any other
 * entity leaves its cache key as it was. */
static bool pick_lights(const Task *task, const EntityList *all, Dialect dialect, EntityList *out,
                        Error *err)
{
    Arena *arena = task->job.arena;
    Dialect usual = target_rules((Target)task->job.options->target)->dialect;
    Content *content = task_open_content(task);
    *out = radiance_select_entities(arena, all, dialect);
    if (out->count)
        out->items[0].pairs = tool_flags_over(arena, task->job.options, out->items[0].pairs);
    for (size_t i = 0; i < all->count; i++)
        compile_parameters_over(arena, dialect, &all->items[i], &out->items[0].pairs);
    Job job = task->job;
    const TaskFile *rad =
        task_file_named(task->inputs, "rad"); /* only a stage's command gives it */
    const GivenRad *given = rad ? &(GivenRad){rad->shown, rad->data} : NULL;
    bool ok =
        texture_lights_read(&job, content, task_parameter(task, "map"), given, usual, out, err)
        && content_read_all(content, err);
    content_close(content);
    return ok;
}

static bool pick_overrides(const Task *task, const EntityList *all, Dialect dialect,
                           EntityList *out, Error *err)
{
    (void)dialect, (void)err;
    *out = resonance_select_entities(task->job.arena, all);
    return true;
}

static json_t *array_of(TextList texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts.count; i++)
        json_array_append_new(array, event_string(texts.items[i]));
    return array;
}

static bool give_picked(Task *task, const char *name, const CleaveOutput *output, Error *err)
{
    EntityList picked;
    if (!task_wants(task, name))
        return true;
    if (!map_stage_output(name)->pick(task, &output->entities, output->dialect, &picked, err))
        return false;
    task_output_entities(task, name, &picked);
    return true;
}

static bool give_cleave_outputs(Task *task, Content *content, const CleaveOutput *output,
                                Error *err)
{
    task_output_entities(task, "entities", &output->entities);
    task_output_entities(task, "authored", &output->authored);
    task_output_json(task, "missing",
                     json_pack("{si so so}", "version", 1, "materials",
                               array_of(output->missing_materials), "wads",
                               array_of(output->missing_wads)));
    task_output(task, "recipes", output->recipes);
    task_output(task, "geometry", output->geometry);
    task_output(task, "portals", output->portals);
    task_output(task, "surfaces", output->surfaces);
    task_output(task, "absorption", output->absorption);
    task_output(task, "walkmap", output->walkmap);
    Bytes resources = task_wants(task, "resources")
                          ? res_file_write(&task->job, content, &output->entities)
                          : (Bytes){0};
    if (resources.size)
        task_output(task, "resources", resources);
    return give_picked(task, "lights", output, err) && give_picked(task, "overrides", output, err);
}

static bool cleave_task(Task *task, Error *err)
{
    CleaveInput input;
    if (!task_map_input(task, &input, err))
        return false;
    CleaveOutput output = {0};
    bool ok = cleave_run(&task->job, &input, &output, err)
              && give_cleave_outputs(task, input.content, &output, err);
    if (ok)
        tool_flags_review(
            &task->job, dialect_of_level(&output.entities,
                                         target_rules((Target)task->job.options->target)->dialect));
    ok = content_account(input.content, &task->job, err) && ok;
    if (output.leak.size) {
        task_output(task, "leak", output.leak);
        task_output(task, "leak_line", output.leak);
    }
    /* No task runs after one has failed, so it draws a leak itself. */
    if (output.leak.size && task_wants(task, "leak_model"))
        preview_task_of_leak(task, &input);
    content_close(input.content);
    return ok;
}

#define LEAK_PREVIEW(name, ending) \
    { \
        name, wants_previews, ending, .is_served = always, .is_optional = true \
    }

static const Stage CLEAVE = {
    "cleave",
    cleave_task,
    READ_BY_CLEAVE,
    .when = has_source,
    .content = READS_OWN_CONTENT,
    .outputs = OUTPUTS(
        {"geometry", makes_level}, {"entities", .is_part = true, .part = PART_ENTITIES},
        {"authored"}, {"missing"}, {"recipes"}, {"lights", makes_level, .pick = pick_lights},
        {"overrides", makes_acoustics, .pick = pick_overrides},
        {"absorption", makes_acoustics, .part_of = "surfaces"},
        {"surfaces", makes_level, ".ksurf", .lies_beside = true},
        {"portals", makes_level, .ending_for = portals_ending, .is_served = serves_portals,
         .lies_beside = true},
        {"walkmap", makes_walkmap, ".kwalk", .is_served = always, .lies_beside = true},
        {"resources", lists_resources, ".res", .is_served = always, .is_optional = true},
        {"leak", .ending_for = leak_ending, .is_served = always, .is_optional = true,
         .lies_beside = true},
        {"leak_line", .ending_for = second_leak_ending, .is_served = always, .is_optional = true,
         .lies_beside = true},
        LEAK_PREVIEW("leak_model", ".leak.glb"), LEAK_PREVIEW("leak_view", ".leak.png"),
        LEAK_PREVIEW("leak_overview", ".leak.overview.png")),
    .has_findings = true,
};

static bool model_task(Task *task, Error *err)
{
    SourceInput input;
    if (!task_map_input(task, &input, err))
        return false;
    Job quiet = task->job; /* Cleave has said all that there is to warn of */
    quiet.sink = NULL;
    Bytes model;
    bool ok = recipes_export(&quiet, &input, &model, err);
    if (ok)
        task_output(task, "building", model);
    err->reported = false;
    content_close(input.content);
    return ok;
}

static const Stage MODEL = {
    "model",
    model_task,
    .when = wants_model,
    .content = READS_CONTENT,
    .inputs = NAMES("recipes"), /* so that a bad recipe is told of once, by Cleave */
    .outputs = OUTPUTS({"building", .ending = ".model.glb", .is_served = always}),
};

static bool umbra_task(Task *task, Error *err)
{
    UmbraInput input = {.geometry = task_input(task, "geometry"),
                        .portals = task_input(task, "portals"),
                        .portals_name = task_input_name(task, "portals")};
    Bytes lumps;
    if (!umbra_run(&task->job, &input, &lumps, err))
        return false;
    task_output(task, "visibility", lumps);
    return true;
}

static const Stage UMBRA = {
    "umbra",
    umbra_task,
    READ_BY_UMBRA,
    .when = makes_level,
    .inputs = NAMES("geometry", "portals"),
    .outputs = OUTPUTS({"visibility", .is_part = true, .part = PART_VISIBILITY}),
    .has_findings = true,
};

static bool resonance_task(Task *task, Error *err)
{
    ResonanceInput input = {.geometry = task_input(task, "geometry"),
                            .portals = task_input(task, "portals"),
                            .portals_name = task_input_name(task, "portals"),
                            .surfaces = task_input(task, "absorption"),
                            .content = task_open_content(task)};
    Bytes lumps;
    bool ok = task_input_entities(task, "overrides", &input.entities, err)
              && resonance_run(&task->job, &input, &lumps, err)
              && content_account(input.content, &task->job, err);
    if (ok)
        task_output(task, "acoustics", lumps);
    content_close(input.content);
    return ok;
}

static const Stage RESONANCE = {
    "resonance",
    resonance_task,
    READ_BY_RESONANCE,
    .rays = true,
    .when = makes_acoustics,
    .inputs = NAMES("geometry", "portals", "absorption", "overrides"),
    .may_lack = NAMES("portals", "surfaces"),
    .outputs = OUTPUTS({"acoustics", .is_part = true, .part = PART_ACOUSTICS}),
    .has_findings = true,
};

static bool radiance_task(Task *task, Error *err)
{
    RadianceInput input = {.geometry = task_input(task, "geometry"),
                           .surfaces = task_input(task, "surfaces"),
                           .visibility = task_input(task, "visibility")};
    RadianceOutput output;
    if (!task_input_entities(task, "lights", &input.entities, err)
        || !radiance_run(&task->job, &input, &output, err))
        return false;
    task_output(task, "lighting", output.lighting);
    if (output.lit.size)
        task_output(task, "lit", output.lit);
    task_output(task, "colours", output.lit); /* for later tasks, which need it even if empty */
    return true;
}

static const Stage RADIANCE = {
    "radiance",
    radiance_task,
    READ_BY_RADIANCE,
    .rays = true,
    .when = makes_level,
    .inputs = NAMES("geometry", "surfaces", "visibility", "lights"),
    .may_lack = NAMES("surfaces"),
    .outputs = OUTPUTS({"lighting", .is_part = true, .part = PART_LIGHTING},
                       {"lit", makes_lit, .ending_for = lit_ending, .is_served = always,
                        .is_optional = true, .lies_beside = true},
                       {"colours", passes_lit_on}),
    .has_findings = true,
};

bool map_stages_link(Job *job, LevelFile *level, TaskFiles files, Error *err)
{
    Arena *arena = job->arena;
    LevelFile before = *level;
    bool has_light = false;
    for (const Stage *const *stage = MAP_STAGES; *stage; stage++) {
        for (const StageOutput *output = (*stage)->outputs; output->name; output++) {
            const TaskFile *file = output->is_part ? task_file_named(files, output->name) : NULL;
            if (file && !level_file_overlay_bytes(level, file->data, output->part, err))
                return false;
            has_light |= file && output->part == PART_LIGHTING;
        }
    }
    return (!has_light || switches_store(arena, level, err))
           && limits_check_finished(job, &before, level, err);
}

static bool link_task(Task *task, Error *err)
{
    LevelFile level;
    if (!level_file_open(task_input(task, "geometry"), &level, err)
        || !map_stages_link(&task->job, &level, task->inputs, err))
        return false;
    task_output(task, "level", level_file_write(task->job.arena, &level));
    return true;
}

static const Stage LINK = {
    "link",
    link_task,
    .when = makes_level,
    .inputs = NAMES("geometry", "entities", "visibility", "acoustics", "lighting"),
    .outputs = OUTPUTS({"level", .ending_for = level_ending, .is_served = always}),
    .has_findings = true,
};

static const Stage LOAD = {
    "load",
    load_task,
    .when = came_compiled,
    .content = READS_CONTENT,
    .outputs = OUTPUTS({"level"}, {"entities"}, {"missing"}),
};

static const Stage AUDIT = {
    "audit",
    audit_task,
    .when = came_compiled,
    .inputs = NAMES("level"),
    .outputs = OUTPUTS({"audit", .artifact = "audit.json", .is_served = always}),
};

static const Stage REPORT = {
    "report",
    report_task,
    READ_BY_REPORT,
    .content = READS_LIST_OF_CONTENT,
    .inputs = NAMES("entities", "authored", "missing", "recipes", "level"),
    .outputs = OUTPUTS({"report"}),
    .has_findings = true,
};

static const Stage GATE = {
    "gate",
    gate_task,
    READ_BY_GATE,
    .when = wants_gate,
    .inputs = NAMES("entities", "authored", "report"),
    .outputs = OUTPUTS({"verdict"}),
    .judges_findings = true,
};

static const Stage PREVIEW = {
    "preview",
    preview_task,
    READ_BY_PREVIEW,
    .when = has_level_to_draw,
    .content = READS_CONTENT,
    .inputs = NAMES("level", "surfaces", "portals", "walkmap", "colours"),
    .outputs = OUTPUTS({"model", .ending = ".glb", .is_served = always},
                       {"view", .ending = ".png", .is_served = always},
                       {"overview", .ending = ".overview.png", .is_served = always}),
    .follows_package = true,
};

const Stage *const MAP_STAGES[] = {&CLEAVE, &MODEL, &UMBRA,  &RESONANCE, &RADIANCE, &LINK,
                                   &LOAD,   &AUDIT, &REPORT, &GATE,      &PREVIEW,  NULL};

const StageOutput *map_stage_output(const char *name)
{
    for (const Stage *const *stage = MAP_STAGES; *stage; stage++)
        for (const StageOutput *output = (*stage)->outputs; output->name; output++)
            if (text_equal(output->name, name))
                return output;
    assert(!"a stage reads only what another writes");
    return NULL;
}
