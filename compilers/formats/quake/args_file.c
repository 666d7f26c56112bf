#include "compilers/formats/quake/args_file.h"

#include "base/text.h"

static const char *const PROGRAMS[] = {"hlcsg", "hlbsp", "hlvis", "hlrad"};

/* As in a shell, an assignment replaces the program's earlier one in `values`. */
static bool read_line(Arena *arena, const char *line, const char **values)
{
    static const char BLANKS[] = " \t";
    if (!*line || *line == '#')
        return true;
    if (text_starts_any_case(line, "export "))
        line += strlen("export ");
    line += strspn(line, BLANKS);
    size_t program = 0;
    while (program < COUNT_OF(PROGRAMS)
           && !text_starts_any_case(line, arena_printf(arena, "%s_args", PROGRAMS[program])))
        program++;
    if (program == COUNT_OF(PROGRAMS))
        return false;
    const char *value = line + strlen(PROGRAMS[program]) + strlen("_args");
    value += strspn(value, BLANKS);
    if (*value++ != '=')
        return false;
    value += strspn(value, BLANKS);
    bool is_quoted = *value == '"' || *value == '\'';
    const char *end = is_quoted ? strchr(value + 1, *value) : value + strcspn(value, "#");
    if (!end)
        return false;
    const char *rest = end + is_quoted + strspn(end + is_quoted, " \t;");
    values[program] = arena_text(arena, value + is_quoted, (size_t)(end - value - is_quoted));
    return !*rest || *rest == '#';
}

bool args_file_read(const SourceText *source, Buffer *flags, Error *err)
{
    Arena *arena = flags->arena;
    const char *text = arena_text(arena, (const char *)source->bytes.data, source->bytes.size);
    const char *values[COUNT_OF(PROGRAMS)] = {0};
    for (size_t at = 0, length; at < source->bytes.size; at += length + 1) {
        length = strcspn(text + at, "\r\n");
        if (!read_line(arena, text_trimmed(arena, arena_text(arena, text + at, length)), values))
            return source_text_error(source, at, err,
                                     "expected a line such as hlrad_args=\"-extra\", for hlcsg, "
                                     "hlbsp, hlvis or hlrad");
    }
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++)
        if (values[i])
            buffer_printf(flags, "%s %s ", PROGRAMS[i], values[i]);
    return true;
}
