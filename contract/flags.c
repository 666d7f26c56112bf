#include "contract/flags.h"

#include "base/folder.h"
#include "base/text.h"
#include "base/version.h"
#include "contract/event.h"

typedef struct {
    Arguments *arguments;
    char **next, **end;
} Parser;

static const Option *find_option(const Command *command, const char *name)
{
    const Option *option;
    for (size_t i = 0; command->is_stage && (option = option_at(i)); i++)
        if (option->stage_flag && text_equal(option->stage_flag, name)
            && flags_command_takes(command, option))
            return option;
    option = option_named(name);
    return option && flags_command_takes(command, option) ? option : NULL;
}

static const Flag *find_flag(const Command *command, const char *word)
{
    for (const Flag *const *flag = command->flags; flag && *flag; flag++)
        if (word[1] == '-' ? text_equal(word + 2, (*flag)->name)
                           : word[1] == (*flag)->letter && !word[2])
            return *flag;
    return NULL;
}

/* `*value` is what followed `=`, if anything did. */
static bool take_value(Parser *parser, const char *word, const char **value, Error *err)
{
    if (!*value && parser->next == parser->end)
        return error_set(err, ERROR_USAGE, "usage", "%s needs a value", word);
    if (!*value)
        *value = *parser->next++;
    return true;
}

static bool read_option(Parser *parser, const Option *option, const char *word, const char *value,
                        Error *err)
{
    Options *options = &parser->arguments->options;
    if (option->type == OPTION_SWITCH)
        return options_set(options, option, value ? value : "true", err);
    /* Keeping just the last of `--forbid a --forbid b` would drop a rule in silence. */
    if (option->type == OPTION_TEXT && options_given(options, option->name))
        return error_set(err, ERROR_USAGE, "usage", "%s may be given only once", word);
    return take_value(parser, word, &value, err) && options_set(options, option, value, err);
}

static bool read_flag(Parser *parser, const char *whole, Error *err)
{
    Arguments *arguments = parser->arguments;
    size_t length = strcspn(whole, "=");
    const char *word = arena_text(arguments->arena, whole, length);
    const char *value = whole[length] ? whole + length + 1 : NULL;
    const Flag *flag = length > 1 ? find_flag(arguments->command, word) : NULL;
    if (!flag) {
        const Option *option = word[1] == '-' ? find_option(arguments->command, word + 2) : NULL;
        if (!option)
            return error_set(err, ERROR_USAGE, "unknown_option", "%s has no flag %.60s; see --help",
                             arguments->command->name, word);
        return read_option(parser, option, word, value, err);
    }
    if (!flag->value && value)
        return error_set(err, ERROR_USAGE, "usage", "%s takes no value", word);
    if (flag->value && !take_value(parser, word, &value, err))
        return false;
    LIST_PUSH(arguments->arena, &arguments->flags, (GivenFlag){flag, value ? value : ""});
    return true;
}

static bool parse(Parser *parser, const Program *program, Error *err)
{
    Arguments *arguments = parser->arguments;
    bool only_operands = arguments->command->has_foreign_flags;
    while (parser->next != parser->end) {
        const char *word = *parser->next++;
        if (only_operands || word[0] != '-' || !word[1])
            LIST_PUSH(arguments->arena, &arguments->operands, word);
        else if (text_equal(word, "--"))
            only_operands = true;
        else if (!text_equal(word, "--json") && !read_flag(parser, word, err))
            return false;
    }
    const Command *command = arguments->command;
    size_t count = arguments->operands.count;
    if (count < command->least_operands || count > command->most_operands)
        return error_set(err, ERROR_USAGE, "usage", "usage: %s %s %s", program->name, command->name,
                         command->usage);
    return true;
}

static bool is_given(int count, char **words, const char *name, const char *short_name)
{
    for (int i = 1; i < count && !text_equal(words[i], "--"); i++)
        if (text_equal(words[i], name) || (short_name && text_equal(words[i], short_name)))
            return true;
    return false;
}

bool flags_want_json(int count, char **words)
{
    return is_given(count, words, "--json", NULL);
}

static const Command *find_command(const Program *program, const char *name)
{
    for (const Command *const *command = program->commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

static int report(const Program *program, const Error *err, bool json)
{
    if (!err->reported) {
        json_t *event = event_of_error(program->name, err);
        if (json)
            event_print_json(stdout, event);
        else
            event_print_text(stderr, event);
        json_decref(event);
    }
    return (int)err->kind;
}

int flags_main(Arena *arena, const Program *program, int count, char **words)
{
    Arguments arguments = {
        .arena = arena, .options = options_defaults(), .json = flags_want_json(count, words)};
    int at = count > 2 && text_equal(words[1], "--json") ? 2 : 1;
    if (at >= count) {
        flags_print_help(stderr, program, NULL);
        return ERROR_USAGE;
    }
    bool help_command = text_equal(words[at], "help");
    arguments.command = find_command(program, words[at + (help_command && at + 1 < count)]);
    if (help_command || is_given(count, words, "--help", "-h")) {
        flags_print_help(stdout, program, arguments.command);
        return 0;
    }
    if (is_given(count, words, "--version", "-V")) {
        printf(arguments.json ? "{\"name\":\"%s\",\"version\":\"%s\"}\n" : "%s %s\n", program->name,
               KILN_VERSION);
        return 0;
    }

    Error err = {.kind = ERROR_SERVER};
    Parser parser = {&arguments, words + at + 1, words + count};
    if (!arguments.command && words[at][0] == '-')
        error_set(&err, ERROR_USAGE, "usage", "the command comes first: %s COMMAND %.60s ...",
                  program->name, words[at]);
    else if (!arguments.command)
        error_set(&err, ERROR_USAGE, "usage", "there is no command \"%.60s\"; see %s --help",
                  words[at], program->name);
    else if (parse(&parser, program, &err) && arguments.command->run(&arguments, &err))
        return 0;
    return report(program, &err, arguments.json);
}

TextList flags_values(const Arguments *arguments, const Flag *flag)
{
    TextList values = {0};
    for (size_t i = 0; i < arguments->flags.count; i++)
        if (arguments->flags.items[i].flag == flag)
            LIST_PUSH(arguments->arena, &values, arguments->flags.items[i].value);
    return values;
}

const char *flags_value(const Arguments *arguments, const Flag *flag)
{
    TextList values = flags_values(arguments, flag);
    return values.count ? values.items[values.count - 1] : NULL;
}

bool flags_require_folder(const Arguments *arguments, const Flag *flag, const char **value,
                          Error *err)
{
    return flags_require(arguments, flag, value, err)
           && (!path_is_file(*value)
               || error_set(err, ERROR_USAGE, "usage", "--%s must name a folder, and %s is a file",
                            flag->name, *value));
}

bool flags_require(const Arguments *arguments, const Flag *flag, const char **value, Error *err)
{
    *value = flags_value(arguments, flag);
    return (*value && **value)
           || error_set(err, ERROR_USAGE, "usage", "%s needs --%s %s", arguments->command->name,
                        flag->name, flag->value);
}
