#include "compilers/pipeline/project/usage.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/input/content/builtin.h"
#include "compilers/tools/report/game.h"
#include "contract/assets.h"
#include "contract/project.h"

enum { MOST_LISTED = 2000, MOST_REFERRERS = 20, MOST_WARNINGS = 50 };

typedef struct {
    Task *task;
    Arena *arena;
    json_t *assets;
    json_t *by_short_name, *referrers; /* to arrays: of keys, and of origins */
    json_t *used;                      /* a set of keys */
    LIST(const json_t *) reached;
} Usage;

static const char *member(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static void append_at(json_t *lists, const char *key, const char *item)
{
    if (!json_object_get(lists, key))
        json_object_set_new(lists, key, json_array());
    json_array_append_new(json_object_get(lists, key), json_string(item));
}

static void note_referrer(Usage *usage, const json_t *references)
{
    const json_t *keys = json_object_get(references, "requires");
    for (size_t i = 0; i < json_array_size(keys) && member(references, "origin"); i++)
        append_at(usage->referrers, json_string_value(json_array_get(keys, i)),
                  member(references, "origin"));
}

static void reach_each(Usage *usage, const json_t *keys)
{
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *key = json_string_value(json_array_get(keys, i));
        if (json_object_get(usage->used, key))
            continue;
        json_object_set_new(usage->used, key, json_true());
        LIST_PUSH(usage->arena, &usage->reached, json_object_get(usage->assets, key));
    }
}

static void spread(Usage *usage)
{
    for (size_t next = 0; next < usage->reached.count; next++) {
        const json_t *words = json_object_get(usage->reached.items[next], "words");
        reach_each(usage, json_object_get(usage->reached.items[next], "requires"));
        for (size_t i = 0; i < json_array_size(words); i++)
            reach_each(usage, json_object_get(usage->by_short_name,
                                              json_string_value(json_array_get(words, i))));
    }
}

/* The engine opens scripts, fonts and footsteps by itself, and what replaces its own files. */
static bool is_always_used(Arena *arena, const char *key)
{
    static const char *const NAMED_BY_OTHERS[] = {".ktex", ".kmat_c", ".kmdl", ".kaud"};
    for (size_t i = 0; i < COUNT_OF(NAMED_BY_OTHERS); i++)
        if (text_ends_any_case(key, NAMED_BY_OTHERS[i]))
            return path_below("sound/footstep", key)
                   || builtin_is_in_engine(asset_short_name(arena, key));
    return true;
}

static json_t *referrers_of(const Usage *usage, const char *key)
{
    json_t *list = json_object_get(usage->referrers, key);
    list = list ? json_copy(list) : json_array();
    while (json_array_size(list) > MOST_REFERRERS)
        json_array_remove(list, json_array_size(list) - 1);
    return list;
}

static json_t *find_unused(Usage *usage)
{
    json_t *unused = json_array(), *references;
    const char *key;
    json_object_foreach(usage->assets, key,
                        references) if (!json_object_get(usage->used, key)
                                        && member(references, "origin")
                                        && !is_always_used(usage->arena, key)
                                        && json_array_size(unused) < MOST_LISTED)
        json_array_append_new(unused, json_pack("{ss ss so}", "path", key, "source",
                                                member(references, "origin"), "needed_by",
                                                referrers_of(usage, key)));
    return unused;
}

static bool is_elsewhere(Arena *arena, Content *content, const Game *game, const char *key)
{
    const char *name = asset_short_name(arena, key);
    const char *plain =
        text_with_extension(arena, key, text_ends_any_case(key, ".kaud") ? ".wav" : ".kmat");
    return builtin_is_in_engine(name) || path_below("tools", name)
           || game_has_asset(arena, game, key) || content_has(content, key)
           || (!text_ends_any_case(key, ".ktex") && content_has(content, plain));
}

static void warn_of_missing(Usage *usage, const char *key, const char *origin)
{
    const char *root = task_parameter(usage->task, "root");
    job_diagnose(
        &usage->task->job,
        &(Diagnostic){.severity = SEVERITY_WARNING,
                      .code = "missing_asset",
                      .message =
                          arena_printf(usage->arena, "this needs %.200s, which nothing gives", key),
                      .hint = "Add its source to the project, or mend the name.",
                      .file = task_shown_path(usage->task, path_join(usage->arena, root, origin))});
}

static json_t *find_missing(Usage *usage)
{
    Content *content = task_open_content(usage->task);
    Game game = game_of_task(usage->task);
    json_t *missing = json_array(), *origins;
    const char *key;
    size_t warnings = 0;
    json_object_foreach(usage->referrers, key, origins)
    {
        if (json_object_get(usage->assets, key) || json_array_size(missing) == MOST_LISTED
            || is_elsewhere(usage->arena, content, &game, key))
            continue;
        json_array_append_new(
            missing, json_pack("{ss so}", "path", key, "needed_by", referrers_of(usage, key)));
        const char *first = json_string_value(json_array_get(origins, 0));
        if (!project_is_map(first) && warnings++ < MOST_WARNINGS)
            warn_of_missing(usage, key, first);
    }
    game_close(&game);
    content_close(content);
    return missing;
}

json_t *usage_report(Task *task, json_t *assets, const json_t *maps)
{
    Usage usage = {task, task->job.arena, assets, json_object(), json_object(), json_object()};
    json_t *references;
    const char *key;
    json_object_foreach(assets, key, references)
    {
        append_at(usage.by_short_name, asset_short_name(usage.arena, key), key);
        note_referrer(&usage, references);
        if (is_always_used(usage.arena, key))
            LIST_PUSH(usage.arena, &usage.reached, references);
    }
    for (size_t i = 0; i < json_array_size(maps); i++) {
        note_referrer(&usage, json_array_get(maps, i));
        LIST_PUSH(usage.arena, &usage.reached, json_array_get(maps, i));
    }
    spread(&usage);
    json_t *missing = find_missing(&usage);
    json_t *report = json_pack("{sI so so}", "count", (json_int_t)json_object_size(assets),
                               "missing", missing, "unused", find_unused(&usage));
    json_decref(usage.by_short_name);
    json_decref(usage.referrers);
    json_decref(usage.used);
    return report;
}
