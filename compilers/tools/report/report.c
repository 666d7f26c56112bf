#include "compilers/tools/report/report.h"

#include "base/text.h"
#include "compilers/tools/inspect/limits.h"
#include "compilers/tools/inspect/needs.h"
#include "compilers/tools/report/game.h"
#include "contract/assets.h"

enum { MOST_WARNINGS = 20 }; /* of one kind */

typedef struct {
    Task *task;
    Arena *arena;
    EntityList entities;
    Content *content;
    Game game;
    bool tries_each_sound_type;
} Reporter;

static json_t *not_in_game(Reporter *reporter, const json_t *names)
{
    json_t *missing = json_array();
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *name = json_array_get(names, i);
        if (json_is_string(name)
            && !game_has_asset(reporter->arena, &reporter->game, json_string_value(name)))
            json_array_append(missing, name);
    }
    return missing;
}

static json_t *missing_assets(Reporter *reporter, NeedList needs, const char *kind)
{
    json_t *missing = json_array();
    for (size_t i = 0; i < needs.count; i++) {
        const Need *need = &needs.items[i];
        if (!need->path && text_equal(need->kind, kind)
            && !game_has_asset(reporter->arena, &reporter->game, need->name))
            json_array_append_new(missing, event_string(need->name));
    }
    return missing;
}

static json_t *unknown_classes(Reporter *reporter)
{
    json_t *unknown = json_object();
    for (size_t i = 1; reporter->game.classes && i < reporter->entities.count; i++) {
        const char *name = entity_class(&reporter->entities.items[i]);
        if (!game_has_class(reporter->arena, &reporter->game, name))
            json_object_set_new(unknown, text_as_utf8(reporter->arena, name), json_true());
    }
    return event_array_of_set(unknown);
}

static void warn_of_each(Reporter *reporter, const json_t *names, const char *code,
                         const char *problem)
{
    size_t count = json_array_size(names);
    for (size_t i = 0; i < count && i < MOST_WARNINGS; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        Diagnostic warning = {.severity = SEVERITY_WARNING,
                              .code = code,
                              .message = arena_printf(reporter->arena, "%.200s %s", name, problem),
                              .repeats = i + 1 == MOST_WARNINGS ? (uint32_t)(count - i - 1) : 0};
        job_diagnose(&reporter->task->job, &warning);
    }
}

static void add_needs(Reporter *reporter, json_t *report)
{
    NeedList needs = needs_of_entities(reporter->arena, reporter->content, &reporter->entities,
                                       reporter->tries_each_sound_type);
    json_t *of_cleave = task_input_json(reporter->task, "missing"), *names;
    json_t *missing = json_pack("{so so so so}", "materials",
                                not_in_game(reporter, json_object_get(of_cleave, "materials")),
                                "wads", not_in_game(reporter, json_object_get(of_cleave, "wads")),
                                ASSET_MODELS.name, missing_assets(reporter, needs, "model"),
                                ASSET_SOUNDS.name, missing_assets(reporter, needs, "sound"));
    json_decref(of_cleave);

    /* Without the game's list, most of these would be its own stock files. */
    const char *kind;
    json_object_foreach(missing, kind, names) if (reporter->game.assets) warn_of_each(
        reporter, names, "missing_asset", "is neither in the content nor in base-assets.txt");
    json_t *unknown = unknown_classes(reporter);
    warn_of_each(reporter, unknown, "unknown_class", "is a class that the game's FGD lacks");
    json_object_set_new(report, "missing", missing);
    json_object_set_new(report, "unknown_classes", unknown);
}

bool report_task(Task *task, Error *err)
{
    Reporter reporter = {.task = task, .arena = task->job.arena};
    Bytes level = task_input(task, "level");
    Compiled compiled;
    EntityList authored = {0};
    if (!task_input_entities(task, "entities", &reporter.entities, err)
        || (task_input(task, "authored").size
            && !task_input_entities(task, "authored", &authored, err))
        || (level.size && !compiled_read(reporter.arena, level, &compiled, err)))
        return false;
    reporter.tries_each_sound_type = level.size && compiled.file.format->has_surfaces;
    json_t *report =
        json_pack("{si so so so}", "version", 1, "counts",
                  level.size ? compiled_counts(&compiled) : entity_counts(&reporter.entities),
                  "limits", level.size ? limits_document(reporter.arena, &compiled) : json_array(),
                  "classes", class_counts(&reporter.entities));
    /* Quake 3's levels keep none of their lights. */
    json_t *counts = json_object_get(report, "counts"), *in_source = entity_counts(&authored);
    json_t *lights = json_object_get(in_source, "lights");
    if (json_integer_value(lights) > json_integer_value(json_object_get(counts, "lights")))
        json_object_set(counts, "lights", lights);
    json_decref(in_source);
    if (level.size)
        json_object_set_new(report, "format",
                            json_string(text_lower(reporter.arena, compiled.file.format->name)));

    json_t *recipes = task_input_json(task, "recipes");
    if (json_array_size(recipes))
        json_object_set(report, "recipes", recipes);
    json_decref(recipes);

    reporter.content = task_open_content(task);
    reporter.game = game_of_task(task);
    add_needs(&reporter, report);
    game_close(&reporter.game);
    content_close(reporter.content);
    task_output_json(task, "report", report);
    return true;
}
