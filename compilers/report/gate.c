#include "compilers/report/gate.h"

#include "base/policy.h"
#include "base/text.h"

#include <fnmatch.h>

typedef struct {
    Task *task;
    Arena *arena;
    EntityList entities;
    size_t broken;
} Gate;

bool gate_is_wanted(const Options *options)
{
    json_t *given = options_to_json(options, READ_BY_GATE);
    bool wanted = json_object_size(given) > 0;
    json_decref(given);
    return wanted;
}

static void fail(Gate *gate, Diagnostic diagnostic)
{
    diagnostic.severity = SEVERITY_ERROR;
    job_diagnose(&gate->task->job, &diagnostic);
    gate->broken++;
}

static bool is_fatal(TextList fail_on, const char *code, const char *severity)
{
    for (size_t i = 0; i < fail_on.count; i++) {
        const char *name = fail_on.items[i];
        if (text_equal(name, code) || text_equal(name, severity) || text_equal(name, "note"))
            return true;
    }
    return false;
}

static void check_findings(Gate *gate, const char *file)
{
    TextList fail_on = policy_items(gate->arena, gate->task->job.options->fail_on);
    json_t *findings = task_input_json(gate->task, file), *severity;
    const char *code, *stage = text_with_extension(gate->arena, file, "");
    json_object_foreach(json_object_get(findings, "codes"), code, severity)
    {
        const char *level = json_string_value(severity);
        if (!level || !is_fatal(fail_on, code, level))
            continue;
        const char *message =
            arena_printf(gate->arena, "fail_on refuses the %s \"%s\" of %s", level, code, stage);
        fail(gate, (Diagnostic){.code = "policy_diagnostic", .message = message});
    }
    json_decref(findings);
}

static void check_budget(Gate *gate, const json_t *counts, const char *option, int most,
                         const char *what)
{
    Job *job = &gate->task->job;
    if (!options_given(job->options, option))
        return;
    const json_t *count = json_object_get(counts, what);
    if (!count)
        job_warn(job, "policy_unchecked", NULL, "Build at quality fast or above.",
                 "%s was not checked, since quality check makes no level", option);
    else if (json_integer_value(count) > most)
        fail(gate, (Diagnostic){.code = "policy_budget",
                                .message =
                                    arena_printf(gate->arena, "the level has %lld %s, and %s is %d",
                                                 json_integer_value(count), what, option, most)});
}

static bool fits(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

static bool has_pair(const PairList *pairs, const char *key, const char *value)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (fits(key, pairs->items[i].key) && (!value || fits(value, pairs->items[i].value)))
            return true;
    return false;
}

/* Every value of a repeated key counts, so that a second `classname` hides nothing. */
static bool matches(const PolicyRule *rule, const Entity *entity)
{
    return has_pair(&entity->pairs, "classname", rule->class_name)
           && (!rule->key || has_pair(&entity->pairs, rule->key, rule->value)
               || has_pair(&entity->connections, rule->key, rule->value));
}

static uint32_t count_matches(const Gate *gate, const PolicyRule *rule, const Entity **first)
{
    uint32_t count = 0;
    for (size_t i = 0; i < gate->entities.count; i++)
        if (matches(rule, &gate->entities.items[i]) && !count++)
            *first = &gate->entities.items[i];
    return count;
}

static void check_required(Gate *gate, PolicyRule rule)
{
    const Entity *first;
    if (!count_matches(gate, &rule, &first))
        fail(gate, (Diagnostic){.code = "policy_required",
                                .message = arena_printf(
                                    gate->arena, "no entity matches the required %s", rule.text)});
}

static void check_forbidden(Gate *gate, PolicyRule rule)
{
    const Entity *first = NULL;
    uint32_t count = count_matches(gate, &rule, &first);
    if (!first)
        return;
    double origin[3];
    bool placed = text_numbers(pairs_get(&first->pairs, "origin"), origin, 3) == 3;
    fail(gate, (Diagnostic){.code = "policy_forbidden",
                            .message = arena_printf(gate->arena, "%s matches the forbidden %s",
                                                    entity_class(first), rule.text),
                            .position = placed ? origin : NULL,
                            .repeats = count - 1});
}

static void check_entities(Gate *gate, const char *list, void (*check)(Gate *, PolicyRule))
{
    TextList texts = policy_items(gate->arena, list);
    for (size_t i = 0; i < texts.count; i++)
        check(gate, policy_rule(gate->arena, texts.items[i]));
}

bool gate_task(Task *task, Error *err)
{
    const Options *options = task->job.options;
    Gate gate = {.task = task, .arena = task->job.arena};
    if (!task_input_entities(task, "entities", &gate.entities, err))
        return false;
    check_entities(&gate, options->require, check_required);
    check_entities(&gate, options->forbid, check_forbidden);

    json_t *report = task_input_json(task, "report");
    const json_t *counts = json_object_get(report, "counts");
    check_budget(&gate, counts, "max_faces", options->max_faces, "faces");
    check_budget(&gate, counts, "max_lights", options->max_lights, "lights");
    check_budget(&gate, counts, "max_size", options->max_size, "bytes");
    json_decref(report);

    for (size_t i = 0; i < task->inputs.count; i++)
        if (text_ends_any_case(task->inputs.items[i].name, ".findings"))
            check_findings(&gate, task->inputs.items[i].name);

    if (gate.broken) {
        error_set(err, ERROR_INPUT, "policy_diagnostic", "the level breaks %zu rules", gate.broken);
        err->reported = true;
        return false;
    }
    task_output(task, "verdict", bytes_of_text("passed\n"));
    return true;
}
