#include "compilers/formats/quake/args_file.h"

#include "base/text.h"

static bool read_line(const char *line, Buffer *flags)
{
    static const char *const PROGRAMS[] = {"hlcsg", "hlbsp", "hlvis", "hlrad"};
    static const char BLANKS[] = " \t";
    if (!*line || *line == '#')
        return true;
    if (text_starts_any_case(line, "export "))
        line += strlen("export ");
    line += strspn(line, BLANKS);
    size_t program = 0;
    while (program < COUNT_OF(PROGRAMS)
           && !text_starts_any_case(line, arena_printf(flags->arena, "%s_args", PROGRAMS[program])))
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
    buffer_printf(flags, "%s %.*s ", PROGRAMS[program], (int)(end - value - is_quoted),
                  value + is_quoted);
    return !*rest || *rest == '#';
}

bool args_file_read(const SourceText *source, Buffer *flags, Error *err)
{
    Arena *arena = flags->arena;
    const char *text = arena_text(arena, (const char *)source->bytes.data, source->bytes.size);
    for (size_t at = 0, length; at < source->bytes.size; at += length + 1) {
        length = strcspn(text + at, "\r\n");
        if (!read_line(text_trimmed(arena, arena_text(arena, text + at, length)), flags))
            return source_text_error(source, at, err,
                                     "expected a line such as hlrad_args=\"-extra\", for hlcsg, "
                                     "hlbsp, hlvis or hlrad");
    }
    return true;
}
