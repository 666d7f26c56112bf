#include "base/folder.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/session.h"
#include "compilers/input/source/convert.h"
#include "compilers/input/source/recipes.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "FILE",
                                 "The .kmap to write, or for a recipe a .glb."};

static bool convert(Session *session, Error *err)
{
    const char *output;
    if (!flags_require(session->arguments, &OUTPUT_FLAG, &output, err))
        return false;
    bool is_model = text_ends_any_case(output, ".glb");
    if (!is_model && !text_ends_any_case(output, ".kmap"))
        return error_set(err, ERROR_USAGE, "usage", "-o must name a .kmap or a .glb, not %s",
                         output);
    const char *resolved = path_resolve(session->arena, output);
    if (resolved && text_equal(resolved, path_resolve(session->arena, session->path)))
        return error_set(err, ERROR_USAGE, "usage", "-o must not name the input itself");
    SourceInput input = session_source(session);
    Bytes file;
    return (is_model ? recipes_export : convert_run)(&session->job, &input, &file, err)
           && session_write(session, output, file, err);
}

static bool run_convert(const Arguments *arguments, Error *err)
{
    return session_run(arguments, convert, err);
}

const Command CONVERT_COMMAND = {
    .name = "convert",
    .usage = "INPUT -o NAME.kmap|NAME.glb",
    .summary = "Write any source as a .kmap, or a recipe as a model.",
    .run = run_convert,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&OUTPUT_FLAG, &CONTENT_FLAG, &DRY_RUN_FLAG),
    .read_by = READ_BY_CONVERT,
};
