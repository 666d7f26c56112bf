#include "compilers/pipeline/build/plan.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/pipeline/build/plan_assets.h"
#include "compilers/pipeline/build/plan_map.h"
#include "compilers/pipeline/build/plan_programs.h"
#include "compilers/pipeline/vault/names.h"
#include "compilers/tools/report/gate.h"
#include "contract/file_names.h"
#include "contract/games.h"
#include "contract/graph.h"
#include "contract/project.h"

static bool packs_a_vault(const Planner *planner)
{
    return planner->target->package == PACKAGE_VAULT;
}

static bool makes_levels(const Planner *planner)
{
    const SourceLayout *layout = &planner->layout;
    for (size_t i = 0; i < layout->maps.count; i++)
        if (layout->maps.items[i].options.quality == QUALITY_CHECK
            || project_is_compiled(layout->maps.items[i].path))
            return false;
    return layout->options.quality != QUALITY_CHECK;
}

static void plan_each_map(Planner *planner, bool after_package)
{
    for (size_t i = 0; i < planner->layout.maps.count; i++) {
        planner->map = &planner->layout.maps.items[i];
        plan_map(planner, after_package);
    }
    planner->map = NULL;
}

static void reads_each_level(Planner *planner)
{
    for (size_t i = 0; i < planner->layout.maps.count; i++)
        plan_reads_level(planner, &planner->layout.maps.items[i]);
}

/* Without a map, no gate runs but the one here and the package's. */
static void plan_summary(Planner *planner, bool skips_maps)
{
    const Options *options = &planner->layout.options;
    planner_begin(planner, "summary", "report");
    bool packs = makes_levels(planner) && options_want_part(options, "pack");
    if (!planner->layout.maps.count && (skips_maps || !packs))
        json_object_set_new(planner->parameters, "skips_levels", json_true());
    for (size_t i = 0; !planner->layout.maps.count && i < planner->findings.count; i++)
        planner_reads_unscoped(planner, planner->findings.items[i]);
    json_t *maps = json_object();
    for (size_t i = 0; i < planner->layout.maps.count; i++) {
        const PlannedMap *map = &planner->layout.maps.items[i];
        const char *report = planner_scoped(planner, map, "report");
        json_object_set_new(maps, map->name, json_string(report));
        planner_reads(planner, NAMES(report));
    }
    json_object_set_new(planner->parameters, "maps", maps);
    if (packs_a_vault(planner))
        planner_reads(planner, NAMES("inventory"));
    planner_writes(planner, NAMES("report"));
}

/* The files of the project that nothing is made of. Notices go into a shipped game. */
static TextList unused_files(Planner *planner)
{
    const SourceLayout *layout = &planner->layout;
    TextList used = paths_sorted(planner->compiled), unused = {0};
    for (size_t i = 0, k = 0; i < layout->files.count; i++) {
        const char *path = layout->files.items[i];
        while (k < used.count && strcmp(used.items[k], path) < 0)
            k++;
        if ((k == used.count || !text_equal(used.items[k], path))
            && !(layout->options.ship && project_is_notice(layout->home, path)))
            LIST_PUSH(planner->arena, &unused, path);
    }
    return unused;
}

static void plan_vault(Planner *planner, TextList bundles)
{
    bool is_whole = options_want_part(&planner->layout.options, "pack");
    if (!is_whole && !bundles.count)
        return;
    planner_begin(planner, "vault", "vault");
    reads_each_level(planner);
    for (size_t i = 0; i < bundles.count; i++)
        planner_reads(planner, NAMES(bundles.items[i]));
    if (planner->layout.is_project) {
        planner_reads(planner, NAMES("report")); /* so that no vault comes of a build that fails */
        planner_parameter(planner, "root", planner->layout.root);
        planner_parameter_list(planner, "unused", unused_files(planner));
    }
    planner_serves(planner, "vault", planner_artifact(planner, is_whole ? ".vault" : ".part.vault"),
                   false);
}

static void plan_ship(Planner *planner)
{
    const SourceLayout *layout = &planner->layout;
    planner_begin(planner, "ship", "ship");
    planner_parameter(planner, "name", layout->name);
    planner_parameter(planner, "folder", layout->home);
    if (layout->project_file) {
        planner_parameter(planner, "project", layout->project_file);
        planner_reads_source(planner, layout->project_file);
    }
    for (size_t i = 0; i < layout->files.count; i++)
        if (project_is_notice(layout->home, layout->files.items[i]))
            planner_reads_source(planner, layout->files.items[i]);
    if (layout->maps.count)
        planner_parameter(planner, "start", layout->maps.items[0].slug);
    planner_reads(planner, NAMES("vault"));
    planner_serves(planner, "game", planner_artifact(planner, ".zip"), false);
}

static const char *dpk_name(const Planner *planner, const char *prefix, const char *name)
{
    return arena_printf(planner->arena, "%s%s_%s.dpk", prefix, game_dpk_name(planner->arena, name),
                        planner->layout.options.package_version);
}

static const char *package_name(Planner *planner, bool is_pk3)
{
    const SourceLayout *layout = &planner->layout;
    if (!game_rules((GameName)layout->maps.items->options.game)->has_dpk)
        return planner_artifact(planner, is_pk3 ? ".pk3" : ".zip");
    return dpk_name(planner, "map-",
                    layout->maps.count == 1 ? text_file_name(layout->maps.items->slug)
                                            : vault_slug(planner->arena, layout->name));
}

/* A lone Quake or Half-Life level is complete without one. */
static void plan_package(Planner *planner)
{
    bool is_pk3 = planner->target->package == PACKAGE_PK3, is_project = planner->layout.is_project;
    if ((!is_pk3 && !is_project) || !planner->layout.maps.count)
        return;
    planner_begin(planner, "package", "package");
    planner_parameter(planner, "file", package_name(planner, is_pk3));
    json_object_set_new(planner->parameters, "is_project", json_boolean(is_project));
    json_object_set_new(planner->parameters, "with_wads",
                        json_boolean(planner->layout.options.external_textures));
    planner_parameter_list(planner, "unused", unused_files(planner));
    planner_reads_source(planner, "");
    planner_reads_other_content(planner);
    reads_each_level(planner);
    plan_reads_programs(planner);
    if (is_project)
        planner_reads(planner, NAMES("report"));
    planner_serves(planner, "package", package_name(planner, is_pk3), false);
}

static void plan_packing(Planner *planner, TextList bundles)
{
    const Options *options = &planner->layout.options;
    if (packs_a_vault(planner))
        plan_vault(planner, bundles);
    else if (options_want_part(options, "pack"))
        plan_package(planner);
    if (packs_a_vault(planner) && options->ship)
        plan_ship(planner);
}

static bool plan_build(Planner *planner, Error *err)
{
    const Options *options = &planner->layout.options;
    TextList bundles = {0};
    if (!planner->layout.is_project && options->only)
        return error_set(err, ERROR_INPUT, "invalid_option",
                         "`only` picks parts of a project, and this is a lone map");
    if (options->ship && (!packs_a_vault(planner) || !options_want_part(options, "pack")))
        return error_set(err, ERROR_INPUT, "invalid_option",
                         "`ship` needs the target kerosene, and `pack` among `only`");
    for (size_t i = 0; i < planner->layout.maps.count; i++)
        for (size_t k = 0; k < planner->layout.maps.items[i].files.count; k++)
            LIST_PUSH(planner->arena, &planner->compiled,
                      planner->layout.maps.items[i].files.items[k]);
    bool skips_maps = planner->layout.maps.count && !options_want_part(options, "maps");
    if (skips_maps)
        planner->layout.maps.count = 0;
    if (planner->layout.is_project && packs_a_vault(planner)
        && !plan_assets(planner, &bundles, err))
        return false;
    plan_each_map(planner, false);
    if (planner->layout.is_project)
        plan_summary(planner, skips_maps);
    if (makes_levels(planner) && !plan_programs(planner, err))
        return false;
    if (makes_levels(planner))
        plan_packing(planner, bundles);
    plan_each_map(planner, true);
    return true;
}

static void plan_merge(Planner *planner)
{
    planner_begin(planner, "merge", "report");
    planner_reads_source(planner, "");
    planner_writes(planner, NAMES("report"));
    const char *extension = planner->layout.merged_extension;
    planner_serves(planner, "package",
                   text_equal(extension, ".dpk")
                       ? dpk_name(planner, "", vault_slug(planner->arena, planner->layout.name))
                       : planner_artifact(planner, extension),
                   false);
}

static bool has_recipe(const SourceLayout *layout)
{
    for (size_t i = 0; i < layout->maps.count; i++)
        if (recipe_name_fits(layout->maps.items[i].path))
            return true;
    return false;
}

/* Why an option that the request gave can change nothing, or NULL if it can. */
static const char *why_unused(const Planner *planner, const Option *option)
{
    const SourceLayout *layout = &planner->layout;
    const Options *options = &layout->options;
    if (text_equal(option->name, "external_textures") && !planner->target->may_leave_textures_out)
        return "only the target goldsrc can leave textures in WADs";
    if ((text_equal(option->name, "package_files")
         || (text_equal(option->name, "game") && options->game != GAME_NONE))
        && planner->target->package != PACKAGE_PK3)
        return "only the targets quake3 and qfusion make a .pk3";
    if (text_equal(option->name, "model") && !has_recipe(layout))
        return "no recipe is built";
    if (text_equal(option->name, "model_units") && !(layout->is_project && packs_a_vault(planner)))
        return "only a Kerosene project has models to compile";
    if (text_equal(option->name, "stages") && !makes_levels(planner))
        return "no level is compiled";
    if (text_equal(option->name, "ship") && options->quality == QUALITY_CHECK)
        return "quality check makes no package";
    bool is_the_plans = (option->read_by & READ_BY_PLAN)
                        && (!options->merge || (option->read_by & READ_BY_MERGE)
                            || text_equal(option->name, "merge"));
    return is_the_plans || (option->read_by & planner->read_by) ? NULL
                                                                : "no stage of this build reads it";
}

static void note_unused_options(const Planner *planner)
{
    Job job = planner->plan->job;
    const Option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        const char *reason = options_given(job.options, option->name) && !option->local_only
                                 ? why_unused(planner, option)
                                 : NULL;
        if (reason)
            job_diagnose(&job, &(Diagnostic){SEVERITY_NOTE, .code = "unused_option",
                                             .message = arena_printf(job.arena,
                                                                     "`%s` has no effect, since %s",
                                                                     option->name, reason)});
    }
}

json_t *plan_document(const Task *task, Error *err)
{
    Planner planner = {task->job.arena, task};
    if (!layout_of_source(task, &planner.layout, err))
        return NULL;
    const Options *options = &planner.layout.options;
    planner.target = target_rules((Target)options->target);
    planner.tasks = json_array();
    planner.written = json_object();
    if (options->merge)
        plan_merge(&planner);
    bool ok = options->merge || plan_build(&planner, err);
    json_decref(planner.written);
    if (!ok) {
        json_decref(planner.tasks);
        return NULL;
    }
    note_unused_options(&planner);
    return json_pack("{si ss so so}", "version", GRAPH_VERSION, "name", planner.layout.name,
                     "options", options_to_json(options, READ_BY_ANY), "tasks", planner.tasks);
}

static bool plan_task(Task *task, Error *err)
{
    json_t *document = plan_document(task, err);
    if (document)
        task_output_json(task, "plan.json", document);
    return document != NULL;
}

const Stage PLAN_STAGE = {"plan", plan_task, READ_BY_ANY};
