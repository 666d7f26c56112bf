#include "compilers/pipeline/build/plan_programs.h"

#include "base/file.h"
#include "base/text.h"
#include "contract/further_stage.h"
#include "contract/policy.h"

#include <inttypes.h>

static TextList chosen_names(const Planner *planner)
{
    return policy_items(planner->arena, planner->layout.options.stages);
}

/* Old tools take all after a name's first dot for its extension, so this has none. */
static const char *stem_of(Planner *planner, const PlannedMap *map, const FurtherStage *stage)
{
    return arena_printf(planner->arena, "%s-%s", map->scope ? map->scope : "level", stage->name);
}

static const char *output_of(Planner *planner, const PlannedMap *map, const FurtherStage *stage)
{
    return arena_printf(planner->arena, "%s.%s", stem_of(planner, map, stage), stage->extension);
}

static void plan_program(Planner *planner, const PlannedMap *map, const FurtherStage *stage,
                         const char *digest)
{
    planner_begin(planner, FURTHER_STAGE_TASK, stem_of(planner, map, stage));
    planner_parameter(planner, "stage", stage->name);
    planner_parameter(planner, "digest", digest); /* for the cache's key */
    planner_parameter(planner, "stem", stem_of(planner, map, stage));
    planner_parameter(planner, "ending", planner->target->level_extension);
    planner_parameter(planner, "level", planner_scoped(planner, map, "level"));
    /* The verdict only so as to wait for it. */
    for (const char *const *name = NAMES("level", "verdict"); *name; name++)
        if (planner_has_written(planner, map, *name))
            planner_reads_unscoped(planner, planner_scoped(planner, map, *name));
    planner_serves(planner, output_of(planner, map, stage),
                   arena_printf(planner->arena, "%s.%s", map->name, stage->extension), false);
}

static bool refuse_name(const Planner *planner, const char *name, Error *err)
{
    TextList definitions = planner->plan->places->stages;
    Buffer known = {.arena = planner->arena};
    for (size_t i = 0; i < definitions.count; i++)
        buffer_printf(&known, "%s%.*s", i ? ", " : "", (int)strcspn(definitions.items[i], "."),
                      definitions.items[i]);
    return error_set(err, ERROR_INPUT, "invalid_option",
                     "`stages` names \"%.60s\", and the stages here are: %s", name,
                     known.size ? buffer_string(&known) : "none");
}

bool plan_programs(Planner *planner, Error *err)
{
    Arena *arena = planner->arena;
    TextList names = chosen_names(planner), extensions = {0};
    for (size_t i = 0; i < names.count; i++) {
        FurtherStage stage;
        Bytes program;
        const char *definition =
            further_stage_find(arena, planner->plan->places->stages, names.items[i], &stage);
        if (!definition)
            return refuse_name(planner, names.items[i], err);
        for (size_t k = 0; k < extensions.count; k++)
            if (text_equal(extensions.items[k], stage.extension))
                return error_set(err, ERROR_INPUT, "invalid_option",
                                 "two of `stages` would both write the .%s", stage.extension);
        LIST_PUSH(arena, &extensions, stage.extension);
        if (!file_read(arena, stage.words.items[0], &program, err))
            return false;
        const char *digest = arena_printf(arena, "%016" PRIx64 "%016" PRIx64, bytes_hash(program),
                                          bytes_hash(bytes_of_text(definition)));
        for (size_t k = 0; k < planner->layout.maps.count; k++)
            plan_program(planner, &planner->layout.maps.items[k], &stage, digest);
    }
    return true;
}

void plan_reads_programs(Planner *planner)
{
    TextList names = chosen_names(planner);
    for (size_t i = 0; i < planner->layout.maps.count && names.count; i++) {
        json_t *further = json_object();
        for (size_t k = 0; k < names.count; k++) {
            FurtherStage stage;
            further_stage_find(planner->arena, planner->plan->places->stages, names.items[k],
                               &stage);
            const char *output = output_of(planner, &planner->layout.maps.items[i], &stage);
            planner_reads_unscoped(planner, output);
            json_object_set_new(further, stage.extension, json_string(output));
        }
        json_object_set_new(json_array_get(json_object_get(planner->parameters, "levels"), i),
                            "further", further);
    }
}
