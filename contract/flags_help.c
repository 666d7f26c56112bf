/* Help, from the same tables as the parser. The man pages and shell completions are made from this
 * text: they rely on a command's or a flag's line starting with two spaces. */
#include "contract/flags.h"

#include <string.h>

enum { NAME_COLUMNS = 26, LINE_COLUMNS = 100 };

static void print_row(FILE *out, const char *name, const char *help)
{
    const size_t room = LINE_COLUMNS - NAME_COLUMNS - 4;
    do {
        size_t length = strlen(help);
        while (length > room || (help[length] && help[length] != ' ' && length > 1))
            length--;
        fprintf(out, "  %-*s  %.*s\n", NAME_COLUMNS, name, (int)length, help);
        help += length + (help[length] == ' ');
        name = "";
    } while (*help);
}

static void print_flag(FILE *out, Arena *arena, const Flag *flag)
{
    const char *letter = flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "";
    print_row(out,
              arena_printf(arena, "%s--%s %s", letter, flag->name, flag->value ? flag->value : ""),
              flag->help);
}

static const char *describe(Arena *arena, const Option *option)
{
    const char *help = option->help;
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        help = arena_printf(arena, "%s%s %s%s", help, i ? "," : " One of", option->choices[i],
                            option->choices[i + 1] ? "" : ".");
    if (!option->initial)
        return help;
    if (option->type == OPTION_CHOICE)
        return arena_printf(arena, "%s Default: %s.", help, option->initial);
    return arena_printf(arena, "%s From %.0f to %.0f; default: %s.", help, option->least,
                        option->most, option->initial);
}

static void print_option(FILE *out, Arena *arena, const Command *command, const Option *option)
{
    static const char *const VALUES[] = {[OPTION_SWITCH] = NULL,
                                         [OPTION_INTEGER] = "N",
                                         [OPTION_NUMBER] = "NUMBER",
                                         [OPTION_CHOICE] = "NAME",
                                         [OPTION_TEXT] = "TEXT"};
    bool renamed = command->is_stage && option->stage_flag;
    char *name = arena_printf(arena, "%s", renamed ? option->stage_flag : option->name);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    print_flag(out, arena, &(Flag){name, 0, VALUES[option->type], describe(arena, option)});
}

static void print_command(FILE *out, const Program *program, const Command *command)
{
    fprintf(out, "Usage: %s %s %s\n\n%s\n\nOptions:\n", program->name, command->name,
            command->usage, command->summary);
    Arena arena = {0};
    for (const Flag *const *flag = command->flags; flag && *flag; flag++)
        print_flag(out, &arena, *flag);
    for (size_t i = 0; option_at(i); i++)
        if (flags_command_takes(command, option_at(i)))
            print_option(out, &arena, command, option_at(i));
    arena_destroy(&arena);
}

static void print_program(FILE *out, const Program *program)
{
    fprintf(out, "Usage: %s COMMAND [OPTIONS]\n\n%s\n\nCommands:\n", program->name,
            program->summary);
    for (const Command *const *command = program->commands; *command; command++)
        print_row(out, (*command)->name, (*command)->summary);
    fputs("\nOptions:\n", out);
}

void flags_print_help(FILE *out, const Program *program, const Command *command)
{
    if (command)
        print_command(out, program, command);
    else
        print_program(out, program);
    print_row(out, "--json", "Print JSON: events for a build or a stage, else one document.");
    print_row(out, "-h, --help", command ? "Print this help." : "Print this help, or a command's.");
    print_row(out, "-V, --version", "Print the version.");
}
