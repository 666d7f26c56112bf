#include "compilers/report/gate.h"

#include "base/text.h"

#include <fnmatch.h>

/* CLASS[:KEY[=VALUE]], each part a shell pattern. */
typedef struct {
    const char *text;
    const char *class_name, *key, *value; /* the last two may be NULL */
} Rule;

typedef struct {
    Task *task;
    Arena *arena;
    EntityList entities;
    size_t broken;
} Gate;

static TextList split(Arena *arena, const char *list)
{
    TextList items = {0};
    for (const char *at = list; at && *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        const char *item = text_trimmed(arena, arena_text(arena, at, length));
        if (*item)
            LIST_PUSH(arena, &items, item);
        at += length;
    }
    return items;
}

static Rule rule_of(Arena *arena, const char *text)
{
    size_t class_length = strcspn(text, ":");
    Rule rule = {.text = text, .class_name = arena_text(arena, text, class_length)};
    if (text[class_length]) {
        const char *pair = text + class_length + 1;
        size_t key_length = strcspn(pair, "=");
        rule.key = arena_text(arena, pair, key_length);
        rule.value = pair[key_length] ? pair + key_length + 1 : NULL;
    }
    return rule;
}

bool gate_is_wanted(const Options *options)
{
    json_t *given = options_to_json(options, READ_BY_GATE);
    bool wanted = json_object_size(given) > 0;
    json_decref(given);
    return wanted;
}

static bool check_rules(Arena *arena, const char *option, const char *list, Error *err)
{
    TextList texts = split(arena, list);
    for (size_t i = 0; i < texts.count; i++) {
        Rule rule = rule_of(arena, texts.items[i]);
        if (!*rule.class_name || strpbrk(rule.class_name, " =;") || (rule.key && !*rule.key))
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "%s takes CLASS[:KEY[=VALUE]] with commas between, not \"%.100s\"",
                             option, rule.text);
    }
    return true;
}

bool gate_check_options(Arena *arena, const Options *options, Error *err)
{
    TextList names = split(arena, options->fail_on);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")]
            || text_equal(name, "warnings") || text_equal(name, "warn")
            || text_equal(name, "notes"))
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "fail_on takes note, warning or codes with commas between, not "
                             "\"%.100s\"",
                             name);
    }
    return check_rules(arena, "require", options->require, err)
           && check_rules(arena, "forbid", options->forbid, err);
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
    TextList fail_on = split(gate->arena, gate->task->job.options->fail_on);
    json_t *findings = task_input_json(gate->task, file), *severity;
    const char *code, *stage = text_with_extension(gate->arena, file, "");
    json_object_foreach(json_object_get(findings, "codes"), code,
                        severity) if (json_is_string(severity)
                                      && is_fatal(fail_on, code, json_string_value(severity)))
        fail(gate, (Diagnostic){.code = "policy_diagnostic",
                                .message =
                                    arena_printf(gate->arena, "fail_on refuses the %s \"%s\" of %s",
                                                 json_string_value(severity), code, stage)});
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
static bool matches(const Rule *rule, const Entity *entity)
{
    return has_pair(&entity->pairs, "classname", rule->class_name)
           && (!rule->key || has_pair(&entity->pairs, rule->key, rule->value)
               || has_pair(&entity->connections, rule->key, rule->value));
}

static uint32_t count_matches(const Gate *gate, const Rule *rule, const Entity **first)
{
    uint32_t count = 0;
    for (size_t i = 0; i < gate->entities.count; i++)
        if (matches(rule, &gate->entities.items[i]) && !count++)
            *first = &gate->entities.items[i];
    return count;
}

static void check_required(Gate *gate, Rule rule)
{
    const Entity *first;
    if (!count_matches(gate, &rule, &first))
        fail(gate, (Diagnostic){.code = "policy_required",
                                .message = arena_printf(
                                    gate->arena, "no entity matches the required %s", rule.text)});
}

static void check_forbidden(Gate *gate, Rule rule)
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

static void check_entities(Gate *gate, const char *list, void (*check)(Gate *, Rule))
{
    TextList texts = split(gate->arena, list);
    for (size_t i = 0; i < texts.count; i++)
        check(gate, rule_of(gate->arena, texts.items[i]));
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
        error_set(err, ERROR_INPUT, "policy", "the level breaks %zu rules", gate.broken);
        err->reported = true;
        return false;
    }
    task_output(task, "verdict", bytes_of_text("passed\n"));
    return true;
}
