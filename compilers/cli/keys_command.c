#include "base/file.h"
#include "compilers/cli/commands.h"
#include "compilers/input/dialects/reference.h"
#include "contract/console.h"

static const Flag DIALECT_FLAG = {"dialect", 0, "D", "Print only this dialect's table."};

static bool run_keys(const Arguments *arguments, Error *err)
{
    const char *name = flags_value(arguments, &DIALECT_FLAG);
    Options options = options_defaults();
    if (name && !options_set(&options, option_named("dialect"), name, err))
        return false;
    Dialect dialect = (Dialect)options.dialect;
    if (!arguments->json)
        return file_write_all(fileno(stdout), reference_page(arguments->arena, dialect))
               || error_from_errno(err, "cannot print the tables");
    console_document(true, reference_document(arguments->arena, dialect));
    return true;
}

const Command KEYS_COMMAND = {
    .name = "keys",
    .usage = "[--dialect D]",
    .summary = "Print the keys, classes, textures and shader keywords that a source may use.",
    .run = run_keys,
    .flags = FLAGS(&DIALECT_FLAG),
};
