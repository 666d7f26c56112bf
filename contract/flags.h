/* Command lines of the form `program COMMAND OPERANDS --flag VALUE`. A table of commands and the
 * options table drive both the parser and the help. Flags may stand anywhere after the command,
 * as `--flag VALUE`, `--flag=VALUE` or `-f VALUE`; `--` ends them. */
#pragma once
#include "contract/options.h"

#include <stdio.h>

typedef struct {
    const char *name;  /* without its dashes */
    char letter;       /* 0 for none */
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
} Flag;

typedef struct {
    const Flag *flag;
    const char *value;
} GivenFlag;

#define FLAGS(...) ((const Flag *const[]){__VA_ARGS__, NULL})

typedef struct Command Command;

/* Its text is borrowed from argv. */
typedef struct {
    Arena *arena;
    const Command *command;
    TextList operands;
    LIST(GivenFlag) flags;
    Options options;
    bool json;
} Arguments;

struct Command {
    const char *name, *usage, *summary;
    bool (*run)(const Arguments *arguments, Error *err);
    size_t least_operands, most_operands;
    const Flag *const *flags; /* made by FLAGS; may be NULL */
    unsigned read_by;         /* it takes the build options that any of these read */
    bool is_stage;            /* it takes them under their `stage_flag` too */
    bool has_foreign_flags;   /* another program's, so every word is an operand */
    bool is_remote;           /* it takes none that is local only */
};

typedef struct {
    const char *name, *summary;
    const Command *const *commands; /* ends with NULL */
} Program;

/* All of a program's main: parses, answers --help and --version, runs the command, and prints
 * its error unless that is `reported`. Returns the exit code. */
int flags_main(Arena *arena, const Program *program, int count, char **words);

bool flags_want_json(int count, char **words);

/* The last value given, "" for a switch, or NULL. */
const char *flags_value(const Arguments *arguments, const Flag *flag);
TextList flags_values(const Arguments *arguments, const Flag *flag);

/* Fails as ERROR_USAGE if the flag is absent or empty. */
bool flags_require(const Arguments *arguments, const Flag *flag, const char **value, Error *err);

static inline bool flags_command_takes(const Command *command, const Option *option)
{
    return (option->read_by & command->read_by) && !(option->local_only && command->is_remote);
}

/* The help of one command, or with NULL the list of them. */
void flags_print_help(FILE *out, const Program *program, const Command *command);

/* Fails too if the value names a file, which would otherwise show only once the work is done. */
bool flags_require_folder(const Arguments *arguments, const Flag *flag, const char **value,
                          Error *err);
