#include "compilers/input/dialects/tool_flags.h"

#include "base/text.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/keys.h"

#include <ctype.h>

#define OBEYED(names, programs, value_type, option, stage_bits, what) \
    {ROW_FLAG, \
     names, \
     DIALECT, \
     SUPPORT_OBEYED, \
     what, \
     programs, \
     TYPE_##value_type, \
     .stages = (stage_bits), \
     .means = (option)},
#define UNSUPPORTED(names, programs, value_type, value, what) \
    {ROW_FLAG, names, DIALECT, SUPPORT_MISSING, what, programs, TYPE_##value_type, value},
#define REFUSED(names, programs, value_type, what) \
    {ROW_FLAG, names,    DIALECT,           SUPPORT_MISSING, \
     what,     programs, TYPE_##value_type, .is_refused = true},
#define NO_EFFECT(names, programs, why) \
    {ROW_FLAG, names, DIALECT, SUPPORT_NO_EFFECT, why, programs},
#define NO_EFFECT_OF_WORD(names, programs, why) \
    {ROW_FLAG, names, DIALECT, SUPPORT_NO_EFFECT, why, programs, TYPE_TEXT},
#define ALWAYS_ON(names, programs, why) \
    {ROW_FLAG, names,       DIALECT, SUPPORT_NO_EFFECT, why " A 0 after the flag is unsupported.", \
     programs, TYPE_SWITCH, "1"},

/* The corners of a box. */
enum { MOST_NUMBERS = 6 };

static const Row ROWS[] = {
#include "compilers/input/dialects/tool_flags.def"
};

const Row *tool_flag_row(size_t index)
{
    return index < COUNT_OF(ROWS) ? &ROWS[index] : NULL;
}

/* Such a key is there only to stand for its flag. */
static bool is_prefixed(const Row *key)
{
    return text_starts_any_case(key->names + 1, key->flag_of) && key->names[0] == '_';
}

const Row *tool_flag_of_key(Arena *arena, const Row *key)
{
    if (!key->flag_of)
        return NULL;
    Buffer names = {.arena = arena};
    const char *spellings = key->names;
    for (RowName name; row_next_name(&spellings, &name);) {
        size_t skipped = is_prefixed(key) ? strlen(key->flag_of) + 2 : 0;
        buffer_printf(&names, "%s-%.*s", names.size ? " " : "", (int)(name.length - skipped),
                      name.text + skipped);
    }
    Row *flag = arena_copy(arena, key, 1, sizeof *key);
    flag->kind = ROW_FLAG;
    flag->names = buffer_string(&names);
    flag->on = key->flag_of;
    if (is_prefixed(key)) {
        flag->means = key->names;
        return flag;
    }
    flag->dialects = IN_QUAKE;
    if (key->support == SUPPORT_OBEYED)
        flag->text = "As worldspawn's key of that name.";
    return flag;
}

static ToolFlagList flags_named(Arena *arena, Dialect dialect, const char *program,
                                const char *word)
{
    ToolFlagList found = {0};
    for (const Row *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++)
        if (row_is_in(row, dialect) && names_fit(row->names, word)
            && (!program || names_fit(row->on, program)))
            LIST_PUSH(arena, &found, (ToolFlag){row, word});
    const Row *key;
    for (size_t i = 0; (key = key_row(i)); i++) {
        bool is_named =
            key->flag_of
            && names_fit(key->names, is_prefixed(key)
                                         ? arena_printf(arena, "_%s_%s", key->flag_of, word + 1)
                                         : word + 1);
        const Row *row = is_named ? tool_flag_of_key(arena, key) : NULL;
        if (row && row_is_in(row, dialect) && (!program || names_fit(row->on, program)))
            LIST_PUSH(arena, &found, (ToolFlag){row, word});
    }
    /* Unless its program is named, a flag that is obeyed in one is not meant for the others. */
    size_t kept = 0;
    for (size_t i = 0; i < found.count && dialect == DIALECT_QUAKE3; i++)
        if (found.items[i].row->support == SUPPORT_OBEYED)
            found.items[kept++] = found.items[i];
    found.count = kept ? kept : found.count;
    return found;
}

static const char *take_word(TextList *words)
{
    words->count--;
    return *words->items++;
}

/* Takes up to `most` numbers, which may be several words or one. NULL if there is none. */
static const char *take_numbers(Arena *arena, TextList *words, int most)
{
    const char *taken = NULL;
    double numbers[MOST_NUMBERS];
    for (int count; words->count && (count = text_numbers(*words->items, numbers, most)) > 0;
         most -= count)
        taken =
            arena_printf(arena, "%s%s%s", taken ? taken : "", taken ? " " : "", take_word(words));
    return taken;
}

/* In ericw-tools a switch needs no value, and the counts of -bounce and -soft are optional. */
static bool needs_value(const ToolFlag *flag)
{
    ValueType type = flag->row->type;
    return type != TYPE_NONE && type != TYPE_SWITCH && type != TYPE_PRESENCE
           && type != TYPE_OVERRIDE && !names_fit("-bounce -soft", flag->name);
}

bool tool_flag_take(Arena *arena, Dialect dialect, const char *program, TextList *words,
                    ToolFlagList *out, Error *err)
{
    const char *word = take_word(words);
    word += text_starts_any_case(word, "--");
    ToolFlagList found =
        *word == '-' ? flags_named(arena, dialect, program, word) : (ToolFlagList){0};
    if (!found.count)
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "\"%.60s\" is no flag of %s; `kiln keys --dialect %s` lists them", word,
                         program ? program : "the dialect's compilers", dialect_name(dialect));
    ValueType type = found.items[0].row->type;
    bool is_word = type == TYPE_TEXT || type == TYPE_FILE || type == TYPE_TEXTURE;
    bool is_triple = type == TYPE_VECTOR || type == TYPE_COLOUR;
    const char *value = is_word ? (words->count ? take_word(words) : NULL)
                                : take_numbers(arena, words,
                                               is_triple              ? 3
                                               : type == TYPE_NUMBERS ? MOST_NUMBERS
                                                                      : 1);
    if (!value && needs_value(found.items))
        return error_set(err, ERROR_USAGE, "invalid_option", "the flag %s needs %s", word,
                         is_word ? "a value" : "a number");
    double numbers[3];
    if (is_triple && text_numbers(value, numbers, 3) != 3)
        return error_set(err, ERROR_USAGE, "invalid_option", "the flag %s needs three numbers",
                         word);
    for (size_t i = 0; i < found.count; i++) {
        if (found.items[i].row->is_refused)
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "kiln cannot obey %s, and would make something else without it", word);
        LIST_PUSH(arena, out, (ToolFlag){found.items[i].row, word, value});
    }
    return true;
}

/* Splits the text at spaces, except between double quotes. */
static bool split_words(Arena *arena, const char *text, TextList *out, Error *err)
{
    bool is_quoted = false;
    for (const char *at = text ? text : ""; *at; at += *at != '\0') {
        Buffer word = {.arena = arena};
        for (; *at && (is_quoted || !isspace((uint8_t)*at)); at++) {
            is_quoted ^= *at == '"';
            buffer_append(&word, at, *at != '"');
        }
        if (word.size)
            LIST_PUSH(arena, out, buffer_string(&word));
    }
    return !is_quoted
           || error_set(err, ERROR_USAGE, "invalid_option",
                        "a quote in tool_flags is never closed");
}

static bool is_program(Dialect dialect, const char *word)
{
    for (const Row *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++)
        if (row_is_in(row, dialect) && names_fit(row->on, word))
            return true;
    return false;
}

/* The plan needs the flags before any source is read, so it cannot go by the source's dialect. A
 * program's name tells, or a flag that chooses the target; then the options; and last Quake's,
 * whose compilers serve other games too. */
static Dialect dialect_of_flags(const Options *options, TextList words)
{
    Dialect usual = options->dialect != DIALECT_AUTO
                        ? (Dialect)options->dialect
                        : target_rules((Target)options->target)->dialect;
    bool has_flags = false;
    for (const Row *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++) {
        bool chooses_target = row->means && text_starts_any_case(row->means, "target=");
        for (size_t i = 0; i < words.count; i++)
            if ((names_fit(row->on, words.items[i]) && !is_program(usual, words.items[i]))
                || (chooses_target && names_fit(row->names, words.items[i])))
                return (Dialect)__builtin_ctz(row->dialects);
        has_flags |= row_is_in(row, usual);
    }
    return has_flags ? usual : DIALECT_QUAKE;
}

static bool read_flags(Arena *arena, const Options *options, ToolFlagList *out, Error *err)
{
    TextList words = {0};
    *out = (ToolFlagList){0};
    if (!split_words(arena, options->tool_flags, &words, err))
        return false;
    Dialect dialect = dialect_of_flags(options, words);
    for (const char *program = NULL; words.count;) {
        if (text_equal(*words.items, ";")) {
            take_word(&words);
            program = NULL;
        } else if (is_program(dialect, *words.items)) {
            program = take_word(&words);
        } else if (**words.items == '-' && is_program(dialect, *words.items + 1)
                   && !flags_named(arena, dialect, NULL, *words.items).count) {
            program = take_word(&words) + 1; /* as q3map2 names its phases */
        } else if (!tool_flag_take(arena, dialect, program, &words, out, err)) {
            return false;
        }
    }
    return true;
}

static bool is_off(const ToolFlag *flag)
{
    double number;
    return text_numbers(flag->value, &number, 1) == 1 && number == 0;
}

/* `means` is NAME=VALUE, or just the name of an option that the flag turns on or off. */
static bool set_option(Arena *arena, const ToolFlag *flag, Options *options, Error *err)
{
    const char *means = flag->row->means, *value = strchr(means, '=');
    const Option *option = option_named(arena_text(arena, means, strcspn(means, "=")));
    if (!value && option->type == OPTION_CHOICE)
        return options_set(options, option,
                           names_fit("oa", flag->value)        ? "openarena"
                           : names_fit("qfusion", flag->value) ? "warsow"
                                                               : text_lower(arena, flag->value),
                           err);
    if (!value)
        return options_set(options, option, is_off(flag) ? "false" : "true", err);
    value++;
    if (option == option_named("no_ambient") && options->no_ambient)
        value = arena_printf(arena, "%s,%s", options->no_ambient, value);
    return is_off(flag) || options_set(options, option, value, err);
}

bool tool_flags_inherit(Arena *arena, Options *options, Error *err)
{
    ToolFlagList flags;
    if (!read_flags(arena, options, &flags, err))
        return false;
    Options meant = options_defaults();
    for (size_t i = 0; i < flags.count; i++) {
        const char *means = flags.items[i].row->means;
        if (means && *means != '-' && *means != '_'
            && !set_option(arena, &flags.items[i], &meant, err))
            return false;
    }
    options_inherit(options, &meant);
    return true;
}

static ToolFlagList checked_flags(Arena *arena, const Options *options)
{
    ToolFlagList flags;
    Error unused;
    return read_flags(arena, options, &flags, &unused) ? flags : (ToolFlagList){0};
}

static bool is_key(const ToolFlag *flag)
{
    return flag->row->flag_of && flag->row->support == SUPPORT_OBEYED;
}

/* For ericw-tools, a radius of -1 is the one that it chooses itself. */
static const char *value_as_key(const ToolFlag *flag)
{
    return flag->value ? flag->value : names_fit("-soft", flag->name) ? "-1" : "1";
}

/* Whether they name q3map2's phase of light, or hold a flag of it. */
static bool describe_quake3_light(Arena *arena, const Options *options, ToolFlagList flags)
{
    TextList words = {0};
    Error unused;
    if (!split_words(arena, options->tool_flags, &words, &unused)
        || dialect_of_flags(options, words) != DIALECT_QUAKE3)
        return false;
    bool found = false;
    for (size_t i = 0; i < words.count; i++)
        found |= names_fit("light -light", words.items[i]);
    for (size_t i = 0; i < flags.count; i++)
        found |= text_equal(flags.items[i].row->on, "light");
    return found;
}

PairList tool_flags_over(Arena *arena, const Options *options, PairList world)
{
    ToolFlagList flags = checked_flags(arena, options);
    for (size_t i = 0; i < flags.count; i++) {
        const ToolFlag *flag = &flags.items[i];
        if (!is_key(flag))
            continue;
        const char *spellings = flag->row->means, *value = value_as_key(flag);
        PairList kept = {0};
        for (size_t k = 0; k < world.count; k++) {
            const char *key = world.items[k].key;
            if (spellings
                    ? !names_fit(spellings, key)
                    : !names_fit(flag->row->names, arena_printf(arena, "-%s", key + (*key == '_'))))
                LIST_PUSH(arena, &kept, world.items[k]);
            else if (flag->row->repeats)
                value = arena_printf(arena, "%s;%s", world.items[k].value, value);
        }
        pairs_set(arena, &kept,
                  spellings ? arena_text(arena, spellings, strcspn(spellings, " "))
                            : arena_printf(arena, "_%s", flag->name + 1),
                  value);
        world = kept;
    }
    if (!describe_quake3_light(arena, options, flags))
        return world;
    /* Then what they leave out says something too: these are q3map2's defaults, and not ours. */
    world = (PairList){arena_copy(arena, world.items, world.count, sizeof(Pair)), world.count,
                       world.count};
    if (!key_value((Keys){&world, DIALECT_QUAKE3}, KEY_SUPERSAMPLES))
        pairs_set(arena, &world, "_light_samples", "1");
    if (!key_value((Keys){&world, DIALECT_QUAKE3}, KEY_PATCH_SHADOWS))
        pairs_set(arena, &world, key_name(KEY_PATCH_SHADOWS), "0");
    return world;
}

void tool_flags_review(Job *job, Dialect of_source)
{
    ToolFlagList flags = checked_flags(job->arena, job->options);
    const TargetRules *target = target_rules((Target)job->options->target);
    for (size_t i = 0; i < flags.count; i++) {
        const ToolFlag *flag = &flags.items[i];
        /* Only in Quake's dialect are the other compilers' defaults ours too. */
        const Row *row = flag->row;
        if (row->means && text_equal(row->means, MEANS_CONTENT))
            job_warn(job, "unsupported", NULL, "Name the folder with --content, or upload it.",
                     "the flag %s adds no folder here", flag->name);
        else if (row->means && text_equal(row->means, MEANS_THREADS))
            job_diagnose(
                job,
                &(Diagnostic){
                    SEVERITY_NOTE, .code = "unused_option",
                    .message =
                        "the flag -threads has no effect here, since only --threads sets them"});
        else if (is_key(flag) && !row_is_in(row, of_source))
            job_warn(job, "unsupported", NULL, "Give the option `dialect` if the guess is wrong.",
                     "the flag %s is for %s, and this map's dialect is %s", flag->name,
                     row_is_in(row, DIALECT_QUAKE3)   ? "Quake 3's maps"
                     : !row_is_in(row, DIALECT_QUAKE) ? "Half-Life's maps"
                                                      : "Quake's lights",
                     dialect_name(of_source));
        else if (row->support == SUPPORT_NO_EFFECT && row->type == TYPE_SWITCH && row->usual
                 && is_off(flag))
            job_warn(job, "unsupported", NULL, row->text,
                     "other compilers honour the flag %s 0, and kiln does not", flag->name);
        else if (row_support(row, target) == SUPPORT_MISSING
                 && (!flag->value || row->dialects != IN_QUAKE
                     || row_is_asked_for(row, flag->value)))
            job_warn(job, "unsupported", NULL, row->text,
                     "other compilers honour the flag %s of %.*s, and kiln does not", flag->name,
                     (int)strcspn(row->on, " "), row->on);
    }
}
