#include "compilers/pipeline/build/map_tasks.h"

#include "base/file.h"
#include "base/folder.h"
#include "compilers/cleave/cleave.h"
#include "compilers/core/model/target.h"
#include "compilers/formats/level_file.h"
#include "compilers/input/source/recipes.h"
#include "compilers/radiance/radiance.h"
#include "compilers/radiance/switches.h"
#include "compilers/radiance/texture_lights.h"
#include "compilers/resonance/resonance.h"
#include "compilers/tools/preview/preview_task.h"
#include "compilers/umbra/umbra.h"

static json_t *array_of(TextList texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts.count; i++)
        json_array_append_new(array, event_string(texts.items[i]));
    return array;
}

/* Each later stage gets a file of just the entities that it reads, so that an edit to any other
 * entity leaves its cache key as it was. */
static bool give_cleave_outputs(Task *task, const CleaveInput *input, const CleaveOutput *output,
                                Error *err)
{
    task_output_entities(task, "entities", &output->entities);
    task_output_entities(task, "authored", &output->authored);
    task_output_json(task, "missing",
                     json_pack("{si so so}", "version", 1, "materials",
                               array_of(output->missing_materials), "wads",
                               array_of(output->missing_wads)));
    task_output(task, "recipes", output->recipes);
    if (task->job.options->quality == QUALITY_CHECK)
        return true;
    task_output(task, "geometry", output->geometry);
    task_output(task, "portals", output->portals);
    task_output(task, "surfaces", output->surfaces);
    task_output(task, "walkmap", output->walkmap);
    EntityList lights = radiance_select_entities(task->job.arena, &output->entities);
    Dialect usual = target_rules((Target)task->job.options->target)->dialect;
    if (!texture_lights_read(task->job.arena, input->content, input->name, usual, &lights, err))
        return false;
    EntityList overrides = resonance_select_entities(task->job.arena, &output->entities);
    task_output_entities(task, "lights", &lights);
    task_output_entities(task, "overrides", &overrides);
    return true;
}

bool cleave_task(Task *task, Error *err)
{
    CleaveInput input;
    if (!task_map_input(task, &input, err))
        return false;
    CleaveOutput output = {0};
    bool ok = cleave_run(&task->job, &input, &output, err);
    if (output.leak.size)
        task_output(task, "leak", output.leak);
    if (output.leak.size && target_rules((Target)task->job.options->target)->leak_extensions[1])
        task_output(task, "leak_line", output.leak);
    ok = ok && give_cleave_outputs(task, &input, &output, err);
    ok = content_account(input.content, &task->job, err) && ok;
    if (output.leak.size && json_is_true(json_object_get(task->parameters, "previews")))
        preview_task_of_leak(task, &input);
    content_close(input.content);
    return ok;
}

bool model_task(Task *task, Error *err)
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

bool umbra_task(Task *task, Error *err)
{
    UmbraInput input = {.geometry = task_input(task, "geometry"),
                        .portals = task_input(task, "portals"),
                        .portals_name = "portals"};
    Bytes lumps;
    if (!umbra_run(&task->job, &input, &lumps, err))
        return false;
    task_output(task, "visibility", lumps);
    return true;
}

bool resonance_task(Task *task, Error *err)
{
    ResonanceInput input = {.geometry = task_input(task, "geometry"),
                            .portals = task_input(task, "portals"),
                            .portals_name = "portals",
                            .surfaces = task_input(task, "surfaces")};
    Bytes lumps;
    if (!task_input_entities(task, "overrides", &input.entities, err)
        || !resonance_run(&task->job, &input, &lumps, err))
        return false;
    task_output(task, "acoustics", lumps);
    return true;
}

bool radiance_task(Task *task, Error *err)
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
    task_output(task, "colours",
                output.lit); /* the same for a package, which needs it even if empty */
    return true;
}

bool link_task(Task *task, Error *err)
{
    static const char *const INPUTS[] = {[PART_ENTITIES] = "entities",
                                         [PART_VISIBILITY] = "visibility",
                                         [PART_ACOUSTICS] = "acoustics",
                                         [PART_LIGHTING] = "lighting"};
    LevelFile level;
    if (!level_file_open(task_input(task, "geometry"), &level, err))
        return false;
    for (LevelPart part = 0; part < COUNT_OF(INPUTS); part++) {
        Bytes layer = task_input(task, INPUTS[part]);
        bool is_due = part != PART_ACOUSTICS || level.format->has_acoustics;
        if (is_due && !level_file_overlay_bytes(&level, layer, part, err))
            return false;
    }
    if (!switches_store(task->job.arena, &level, err))
        return false;
    task_output(task, "level", level_file_write(task->job.arena, &level));
    return true;
}
