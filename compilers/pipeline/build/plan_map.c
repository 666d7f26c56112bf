#include "compilers/pipeline/build/plan_map.h"

#include "base/project.h"
#include "base/recipe_files.h"
#include "base/text.h"
#include "compilers/assets/asset.h"
#include "compilers/formats/lightmap.h"
#include "compilers/tools/report/gate.h"

static bool has_inventory(const Planner *planner)
{
    return planner->survey.is_project && planner->target->package == PACKAGE_VAULT;
}

static void begin(Planner *planner, const char *stage)
{
    planner_begin(planner, stage, stage);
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
    static const char *const OTHERS[] = {".wad", ".lmp", ".rad", ".shader", ".pk3", ".vault", NULL};
    for (size_t i = 0; i < planner->survey.files.count; i++)
        if (asset_is_source(planner->survey.files.items[i], "", OTHERS))
            return false;
    return has_inventory(planner)
           && (text_ends_any_case(planner->map->path, ".kmap")
               || recipe_name_fits(planner->map->path));
}

static void plan_leak_previews(Planner *planner)
{
    json_object_set_new(planner->parameters, "previews", json_true());
    planner_serves(planner, "leak_model", ".leak.glb", true);
    planner_serves(planner, "leak_view", ".leak.png", true);
    planner_serves(planner, "leak_overview", ".leak.overview.png", true);
}

static void plan_cleave(Planner *planner, bool whole)
{
    begin(planner, "cleave");
    planner_parameter(planner, "map", planner->map->path);
    if (needs_only_its_inventory(planner))
        plan_reads_map(planner);
    else
        reads_all_content(planner);
    if (has_inventory(planner))
        planner_reads(planner, NAMES("content"));
    planner_writes(planner, NAMES("entities", "authored", "missing", "recipes"));
    planner_serves(planner, "leak", planner->target->leak_extensions[0], true);
    if (planner->target->leak_extensions[1])
        planner_serves(planner, "leak_line", planner->target->leak_extensions[1], true);
    if (planner->map->options.previews)
        plan_leak_previews(planner);
    planner_writes_findings(planner);
    if (whole && planner->target->has_walkmap) {
        planner_writes(planner, NAMES("geometry", "portals", "surfaces", "lights", "overrides"));
        planner_serves(planner, "walkmap", ".kwalk", false);
    } else if (whole) {
        planner_writes(planner, NAMES("geometry", "surfaces", "lights"));
        planner_serves(planner, "portals", planner->target->format->portals->extension, false);
    }
}

static void plan_later_stages(Planner *planner)
{
    begin(planner, "umbra");
    planner_reads(planner, NAMES("geometry", "portals"));
    planner_writes(planner, NAMES("visibility"));
    planner_writes_findings(planner);

    if (planner->target->format->has_acoustics) {
        begin(planner, "resonance");
        planner_reads(planner, NAMES("geometry", "portals", "surfaces", "overrides"));
        planner_writes(planner, NAMES("acoustics"));
        planner_writes_findings(planner);
    }

    begin(planner, "radiance");
    planner_reads(planner, NAMES("geometry", "surfaces", "visibility", "lights"));
    planner_writes(planner, NAMES("lighting"));
    if (planner->target->format->has_lit)
        planner_serves(planner, "lit", ".lit", true);
    if (planner->target->format->has_lit
        && (planner->survey.is_project || planner->map->options.previews))
        planner_writes(planner, NAMES("colours"));
    planner_writes_findings(planner);

    begin(planner, "link");
    planner_reads(planner, NAMES("geometry", "entities", "visibility", "lighting"));
    if (planner->target->format->has_acoustics)
        planner_reads(planner, NAMES("acoustics"));
    planner_serves(planner, "level", planner->target->level_extension, false);
}

/* A compiled level is only described. */
static void plan_load_and_audit(Planner *planner)
{
    begin(planner, "load");
    planner_parameter(planner, "map", planner->map->path);
    reads_all_content(planner);
    planner_writes(planner, NAMES("level", "entities", "missing"));

    begin(planner, "audit");
    planner_reads(planner, NAMES("level"));
    json_array_append_new(planner->outputs,
                          json_pack("{ss ss}", "name", "audit", "artifact", "audit.json"));
}

static void plan_report(Planner *planner, bool has_level)
{
    begin(planner, "report");
    if (has_inventory(planner)) {
        planner_reads_unscoped(planner, "listing");
        planner_reads_game(planner);
    } else {
        reads_all_content(planner);
    }
    planner_reads(planner,
                  has_level ? NAMES("entities", "missing", "level") : NAMES("entities", "missing"));
    if (!project_is_compiled(planner->map->path))
        planner_reads(planner, NAMES("recipes", "authored"));
    planner_writes(planner, NAMES("report"));
    planner_writes_findings(planner);
}

static void plan_gate(Planner *planner)
{
    begin(planner, "gate");
    planner_reads(planner, NAMES("entities", "report"));
    if (!project_is_compiled(planner->map->path))
        planner_reads(planner, NAMES("authored"));
    for (size_t i = 0; i < planner->findings.count; i++)
        planner_reads_unscoped(planner, planner->findings.items[i]);
    planner_writes(planner, NAMES("verdict"));
}

static void plan_model(Planner *planner)
{
    begin(planner, "model");
    planner_parameter(planner, "map", planner->map->path);
    reads_all_content(planner);
    planner_reads(planner, NAMES("recipes")); /* so that a bad recipe is told of once, by Cleave */
    planner_serves(planner, "building", ".model.glb", false);
}

void plan_map(Planner *planner)
{
    const SurveyedMap *map = planner->map;
    size_t shared_findings = planner->findings.count;
    bool is_compiled = project_is_compiled(map->path),
         whole = map->options.quality != QUALITY_CHECK;
    if (is_compiled)
        plan_load_and_audit(planner);
    else
        plan_cleave(planner, whole);
    if (map->options.model && recipe_name_fits(map->path))
        plan_model(planner);
    if (whole && !is_compiled)
        plan_later_stages(planner);
    plan_report(planner, whole || is_compiled);
    if (gate_is_wanted(&map->options))
        plan_gate(planner);
    planner->findings.count = shared_findings;
}

void plan_previews(Planner *planner, bool has_vault)
{
    bool is_compiled = project_is_compiled(planner->map->path);
    if (!planner->map->options.previews
        || (planner->map->options.quality == QUALITY_CHECK && !is_compiled))
        return;
    begin(planner, "preview");
    planner_parameter(planner, "map", planner->map->path);
    reads_all_content(planner);
    planner_reads(planner, is_compiled ? NAMES("level") : NAMES("level", "surfaces", "portals"));
    if (!is_compiled && planner->target->has_walkmap)
        planner_reads(planner, NAMES("walkmap"));
    if (!is_compiled && planner->target->format->has_lit)
        planner_reads(planner, NAMES("colours"));
    if (has_vault)
        planner_reads_unscoped(planner, "vault");
    planner_serves(planner, "model", ".glb", false);
    planner_serves(planner, "view", ".png", false);
    planner_serves(planner, "overview", ".overview.png", false);
}

void plan_reads_level(Planner *planner, const SurveyedMap *map)
{
    planner_reads_unscoped(planner, planner_scoped(planner, map, "level"));
    if (planner->target->has_walkmap)
        planner_reads_unscoped(planner, planner_scoped(planner, map, "walkmap"));
    if (planner->target->format->has_lit)
        planner_reads_unscoped(planner, planner_scoped(planner, map, "colours"));
    if (gate_is_wanted(&map->options)) /* only so as to wait for it */
        planner_reads_unscoped(planner, planner_scoped(planner, map, "verdict"));
    json_t *levels = json_object_get(planner->parameters, "levels");
    if (!levels)
        json_object_set_new(planner->parameters, "levels", levels = json_array());
    json_array_append_new(levels, json_pack("{ss ss}", "slug", map->slug, "prefix",
                                            planner_scoped(planner, map, "")));
}
