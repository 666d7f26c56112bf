#include "compilers/pipeline/build/plan_map.h"

#include "base/text.h"
#include "compilers/assets/asset.h"
#include "compilers/pipeline/stages/map_stages.h"
#include "contract/file_names.h"
#include "contract/project.h"

static bool has_inventory(const Planner *planner)
{
    return planner->layout.is_project && planner->target->package == PACKAGE_VAULT;
}

static void reads_all_content(Planner *planner)
{
    planner_reads_source(planner, "");
    planner_reads_other_content(planner);
}

void plan_reads_map(Planner *planner)
{
    planner_parameter(planner, "map", planner->map->path);
    for (size_t i = 0; i < planner->map->files.count; i++)
        planner_reads_source(planner, planner->map->files.items[i]);
    planner_reads_other_content(planner);
}

/* A classic source takes its textures from files that the inventory leaves alone, and so does a
 * .kmap that was converted from one. */
static bool needs_only_its_inventory(const Planner *planner)
{
    static const char *const OTHERS[] = {".wad", ".lmp", ".rad",   ".shader",
                                         ".pk3", ".dpk", ".vault", NULL};
    for (size_t i = 0; i < planner->layout.files.count; i++)
        if (asset_is_source(planner->layout.files.items[i], "", OTHERS))
            return false;
    return has_inventory(planner)
           && (text_ends_any_case(planner->map->path, ".kmap")
               || recipe_name_fits(planner->map->path));
}

static void plan_content(Planner *planner, ContentUse use)
{
    if (use == READS_NO_CONTENT)
        return;
    if (use == READS_LIST_OF_CONTENT && has_inventory(planner)) {
        planner_reads_unscoped(planner, "listing");
        planner_reads_game(planner);
    } else if (use == READS_OWN_CONTENT && needs_only_its_inventory(planner)) {
        plan_reads_map(planner);
    } else {
        reads_all_content(planner);
    }
    if (use != READS_LIST_OF_CONTENT)
        planner_parameter(planner, "map", planner->map->path);
    if (use == READS_OWN_CONTENT && has_inventory(planner))
        planner_reads(planner, NAMES("content"));
}

static void plan_stage(Planner *planner, const Stage *stage, const MapBuild *build)
{
    planner_begin(planner, stage->name, stage->name);
    plan_content(planner, stage->content);
    for (const char *const *input = stage->inputs; input && *input; input++)
        if (planner_has_written(planner, planner->map, *input))
            planner_reads(planner, NAMES(*input));
    for (size_t i = 0; stage->judges_findings && i < planner->findings.count; i++)
        planner_reads_unscoped(planner, planner->findings.items[i]);
    if (stage->follows_package && has_inventory(planner)
        && planner_has_written(planner, NULL, "vault"))
        planner_reads_unscoped(planner, "vault");
    for (const StageOutput *output = stage->outputs; output->name; output++) {
        if (!stage_output_is_made(output, build))
            continue;
        bool is_served = output->is_served && output->is_served(build);
        const char *ending = stage_output_ending(output, build->target);
        planner_serves(planner, output->name,
                       !is_served ? NULL
                       : ending   ? planner_artifact(planner, ending)
                                  : output->artifact,
                       output->is_optional);
    }
    if (stage->has_findings)
        planner_writes_findings(planner);
}

void plan_map(Planner *planner, bool after_package)
{
    const PlannedMap *map = planner->map;
    MapBuild build = {planner->target, &map->options, project_is_compiled(map->path),
                      recipe_name_fits(map->path), planner->layout.is_project};
    size_t shared_findings = planner->findings.count;
    for (const Stage *const *stage = MAP_STAGES; *stage; stage++)
        if ((*stage)->follows_package == after_package
            && (!(*stage)->when || (*stage)->when(&build)))
            plan_stage(planner, *stage, &build);
    planner->findings.count = shared_findings;
}

void plan_reads_level(Planner *planner, const PlannedMap *map)
{
    /* The verdict only so as to wait for it. */
    for (const char *const *name = NAMES("level", "walkmap", "colours", "verdict"); *name; name++)
        if (planner_has_written(planner, map, *name))
            planner_reads_unscoped(planner, planner_scoped(planner, map, *name));
    json_t *levels = json_object_get(planner->parameters, "levels");
    if (!levels)
        json_object_set_new(planner->parameters, "levels", levels = json_array());
    const char *stem = text_with_extension(planner->arena, text_file_name(map->path), "");
    json_array_append_new(levels, json_pack("{ss ss ss}", "slug", map->slug, "stem",
                                            text_as_utf8(planner->arena, stem), "prefix",
                                            planner_scoped(planner, map, "")));
}
