#include "compilers/tools/report/gate.h"

#include "base/text.h"
#include "compilers/input/dialects/classes.h"
#include "compilers/tools/inspect/compiled.h"
#include "contract/codes.h"
#include "contract/policy.h"

#include <fnmatch.h>

/* What is known of one level. */
typedef struct {
    const char *name; /* "the level", or its path in a package */
    EntityList entities;
    EntityList authored; /* empty if it came without its source */
    const TargetRules *target;
    const json_t *counts; /* as in the report */
    bool is_model;
} Facts;

bool gate_is_wanted(const Options *options)
{
    json_t *given = options_to_json(options, READ_BY_GATE);
    bool wanted = json_object_size(given) > 0;
    json_decref(given);
    return wanted;
}

Gate gate_open(Task *task)
{
    return (Gate){task};
}

bool gate_passed(const Gate *gate, Error *err)
{
    if (!gate->broken)
        return true;
    error_set(err, ERROR_INPUT, "policy_diagnostic", "the build breaks %zu rules", gate->broken);
    err->reported = true;
    return false;
}

static void fail(Gate *gate, Diagnostic diagnostic)
{
    diagnostic.severity = SEVERITY_ERROR;
    job_diagnose(&gate->task->job, &diagnostic);
    gate->broken++;
}

static void cannot_judge(Gate *gate, const char *rule, const char *reason, const char *hint)
{
    Job *job = &gate->task->job;
    Diagnostic diagnostic = {
        SEVERITY_WARNING, .code = "policy_unchecked",
        .message = arena_printf(job->arena, "%.200s was not checked, since %s", rule, reason),
        .hint = hint};
    if (json_is_true(json_object_get(gate->task->parameters, "must_judge")))
        fail(gate, diagnostic);
    else
        job_diagnose(job, &diagnostic);
}

static void cannot_judge_at_check(Gate *gate, const char *rule)
{
    cannot_judge(gate, rule, "quality check makes no level",
                 "Build at quality fast or above, or take `quality` out of kiln.json.");
}

static void cannot_judge_compiled(Gate *gate, const Facts *facts, const char *rule)
{
    cannot_judge(gate, rule,
                 arena_printf(gate->task->job.arena,
                              "%.200s came compiled, and only its source would tell", facts->name),
                 "Send its source, or leave it out.");
}

void gate_check_finding(Gate *gate, const char *stage, const char *code, const char *severity)
{
    Job *job = &gate->task->job;
    if (policy_fails_on(job->arena, job->options->fail_on, code, severity))
        fail(gate,
             (Diagnostic){.code = "policy_diagnostic",
                          .message = arena_printf(job->arena, "fail_on refuses the %s \"%s\" of %s",
                                                  severity, code, stage)});
}

void gate_check_findings(Gate *gate)
{
    const Task *task = gate->task;
    for (size_t i = 0; i < task->inputs.count; i++) {
        const char *file = task->inputs.items[i].name, *code;
        if (!text_ends_any_case(file, ".findings"))
            continue;
        const char *stage = text_with_extension(task->job.arena, file, "");
        json_t *findings = task_input_json(task, file), *codes = json_object_get(findings, "codes"),
               *severity;
        if (!json_is_object(codes))
            cannot_judge(gate, "fail_on", arena_printf(task->job.arena, "%s is damaged", file),
                         NULL);
        json_object_foreach(codes, code, severity)
        {
            if (json_is_string(severity))
                gate_check_finding(gate, stage, code, json_string_value(severity));
        }
        json_decref(findings);
    }
}

/* Whether `fail_on` names anything but those words, which stand between spaces, and the codes of
 * the task `report` if that has run. */
static bool fails_on_other_than(const Gate *gate, const char *words, bool has_report)
{
    Arena *arena = gate->task->job.arena;
    TextList fail_on = policy_items(arena, gate->task->job.options->fail_on);
    for (size_t i = 0; i < fail_on.count; i++) {
        const Code *code = code_named(fail_on.items[i]);
        if (!strstr(words, arena_printf(arena, " %s ", fail_on.items[i]))
            && !(has_report && code && code->origin == CODE_OF_REPORT))
            return true;
    }
    return false;
}

static void check_budget(Gate *gate, const Facts *facts, const char *option, int most,
                         const char *what)
{
    Job *job = &gate->task->job;
    if (!options_given(job->options, option))
        return;
    const json_t *count = json_object_get(facts->counts, what);
    if (!count)
        cannot_judge_at_check(gate, option);
    else if (json_integer_value(count) > most)
        fail(gate, (Diagnostic){.code = "policy_budget",
                                .message = arena_printf(
                                    job->arena, "%.200s has %lld %s, and %s is %d", facts->name,
                                    json_integer_value(count), what, option, most)});
}

static bool fits(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

/* Quake's engines drop the spaces after a key, and all of it past their buffer. */
static bool fits_key(const char *pattern, const char *key)
{
    char word[CLASSIC_WORD_BYTES];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(key, " "), key);
    return fits(pattern, key) || (strchr(key, ' ') && fits(pattern, word));
}

static bool has_pair(const PairList *pairs, const char *key, const char *value)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (fits_key(key, pairs->items[i].key) && (!value || fits(value, pairs->items[i].value)))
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

static uint32_t count_matches(EntityList entities, const PolicyRule *rule, const Entity **first)
{
    uint32_t count = 0;
    for (size_t i = 0; i < entities.count; i++)
        if (matches(rule, &entities.items[i]) && !count++)
            *first = &entities.items[i];
    return count;
}

static bool singles_out_any(const char *pattern, const char *const *classes)
{
    for (const char *const *name = classes; name && *name; name++)
        if ((fits(pattern, *name) && !text_equal(pattern, "*"))
            || (text_equal(*name, "light") && text_starts_any_case(pattern, *name)))
            return true;
    return false;
}

/* Whether the pattern singles out a class that the level would not have kept. */
static bool names_used_up_class(const Facts *facts, const char *pattern)
{
    return singles_out_any(pattern, classes_used_up())
           || singles_out_any(pattern, facts->target->dropped_classes);
}

/* What a level would keep must be in it, so that no cordon can cut it away. */
static void check_required(Gate *gate, const Facts *facts, PolicyRule rule)
{
    const Entity *first = NULL;
    if (count_matches(facts->entities, &rule, &first)
        || (count_matches(facts->authored, &rule, &first)
            && (first == facts->authored.items || names_used_up_class(facts, entity_class(first)))))
        return;
    fail(gate, (Diagnostic){.code = "policy_required",
                            .message = arena_printf(gate->task->job.arena,
                                                    "no entity of %.200s matches the required %s",
                                                    facts->name, rule.text)});
}

static void check_forbidden(Gate *gate, const Facts *facts, PolicyRule rule)
{
    Arena *arena = gate->task->job.arena;
    const Entity *first = NULL;
    uint32_t count = count_matches(facts->entities, &rule, &first);
    count = count ? count : count_matches(facts->authored, &rule, &first);
    if (!first) {
        if (!facts->authored.count && names_used_up_class(facts, rule.class_name))
            cannot_judge_compiled(gate, facts, arena_printf(arena, "forbid=%s", rule.text));
        return;
    }
    double origin[3];
    bool placed = text_numbers(pairs_get(&first->pairs, "origin"), origin, 3) == 3;
    fail(gate,
         (Diagnostic){.code = "policy_forbidden",
                      .message = arena_printf(arena, "%.100s in %.200s matches the forbidden %s",
                                              entity_class(first), facts->name, rule.text),
                      .position = placed ? origin : NULL,
                      .repeats = count - 1});
}

static void check_entities(Gate *gate, const Facts *facts, const char *list,
                           void (*check)(Gate *, const Facts *, PolicyRule))
{
    Arena *arena = gate->task->job.arena;
    TextList texts = policy_items(arena, list);
    for (size_t i = 0; i < texts.count; i++)
        check(gate, facts, policy_rule(arena, texts.items[i]));
}

static void check_level(Gate *gate, const Facts *facts)
{
    const Options *options = gate->task->job.options;
    check_entities(gate, facts, facts->is_model ? NULL : options->require, check_required);
    check_entities(gate, facts, options->forbid, check_forbidden);
    check_budget(gate, facts, "max_faces", options->max_faces, "faces");
    if (options_given(options, "max_lights") && !facts->authored.count
        && names_used_up_class(facts, "light"))
        cannot_judge_compiled(gate, facts, "max_lights");
    check_budget(gate, facts, "max_lights", options->max_lights, "lights");
    check_budget(gate, facts, "max_size", options->max_size, "bytes");
}

void gate_check_compiled(Gate *gate, Arena *scratch, const char *name, Bytes file, bool is_level)
{
    Compiled compiled;
    Error cause;
    if (!compiled_read(scratch, file, &compiled, &cause)) {
        cannot_judge(gate, name, arena_printf(scratch, "it cannot be read: %s", cause.message),
                     "Send its source, or leave it out.");
        return;
    }
    json_t *counts = compiled_counts(&compiled);
    Facts facts = {name, compiled.entities, .target = compiled.target, .counts = counts,
                   .is_model = !is_level};
    check_level(gate, &facts);
    if (is_level && fails_on_other_than(gate, " error left_out ", false))
        cannot_judge_compiled(gate, &facts, "fail_on");
    json_decref(counts);
}

void gate_check_no_level(Gate *gate)
{
    check_entities(gate, &(Facts){"the package, which holds no level,"},
                   gate->task->job.options->require, check_required);
}

void gate_skip_levels(Gate *gate)
{
    json_t *given = options_to_json(gate->task->job.options, READ_BY_GATE), *value;
    const char *option;
    json_object_foreach(given, option, value)
    {
        cannot_judge(gate, option, "this build makes no level",
                     "Send a map, and let neither `only` nor `quality` leave it out.");
    }
    json_decref(given);
}

bool gate_task(Task *task, Error *err)
{
    Gate gate = gate_open(task);
    LevelFile file;
    Facts facts = {"the level"};
    if (!level_file_open(task_input(task, "entities"), &file, err)
        || !task_input_entities(task, "entities", &facts.entities, err)
        || (task_input(task, "authored").size
            && !task_input_entities(task, "authored", &facts.authored, err)))
        return false;
    json_t *report = task_input_json(task, "report");
    facts.target = target_of_format(file.format);
    facts.counts = json_object_get(report, "counts");
    check_level(&gate, &facts);
    gate_check_findings(&gate);
    if (!facts.authored.count && fails_on_other_than(&gate, " error ", true))
        cannot_judge_compiled(&gate, &facts, "fail_on");
    /* Whoever asks for a check knows that it makes no level. */
    if (!json_object_get(facts.counts, "faces") && !gate.broken
        && json_is_true(json_object_get(task->parameters, "must_judge")))
        cannot_judge_at_check(&gate, "the level");
    json_decref(report);
    if (!gate_passed(&gate, err))
        return false;
    task_output(task, "verdict", bytes_of_text("passed\n"));
    return true;
}
