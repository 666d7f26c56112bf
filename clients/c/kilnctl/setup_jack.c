/* J.A.C.K. keeps the configurations of its Run Map dialog in VDKRunCfg.ini, in the INI format of
 * Qt 4: sections [Config0], [Config1] and so on, each with a Title and a list of Commands. The file
 * lies beside the program, or in Documents/JACK if the program's folder cannot be written. */
#include "base/folder.h"
#include "base/text.h"
#include "clients/c/kilnctl/setup.h"
#include "clients/c/system/system.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>

#define FILE_NAME "VDKRunCfg.ini"

enum { TYPE_COMPILER = 1, FLAG_ENABLED = 1, ESCAPE_LETTERS = 6 };

static const char *find_file(const Setup *setup)
{
    Arena *arena = setup->arena;
    if (setup->editor)
        return path_join(arena, setup->editor, FILE_NAME);
    const char *home = system_home_folder();
    const char *const places[] = {
        ".",
        home ? path_join(arena, home, "Documents/JACK") : ".",
        home ? path_join(arena, home, ".steam/steam/steamapps/common/JACK") : ".",
        "C:/Program Files/J.A.C.K.",
        "C:/Program Files (x86)/J.A.C.K.",
        "C:/Program Files (x86)/Steam/steamapps/common/JACK"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (path_is_file(path_join(arena, places[i], FILE_NAME)))
            return path_join(arena, places[i], FILE_NAME);
    return NULL;
}

/* Qt escapes as JSON does, but writes \x for \u, and reads hex digits for as long as they come. So
 * a digit that follows such an escape is escaped too. */
static const char *ini_value(Arena *arena, const char *text)
{
    json_t *value = json_string(text);
    char *json = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    bool needs_quotes = strpbrk(text, ";,=") != NULL, follows_escape = false;
    Buffer out = {.arena = arena};
    for (const char *at = json; at && *at;) {
        bool is_escape = at[0] == '\\' && at[1] == 'u';
        int length = is_escape ? ESCAPE_LETTERS : *at == '\\' ? 2 : 1;
        follows_escape = is_escape || (follows_escape && isxdigit((unsigned char)*at));
        if (follows_escape)
            buffer_printf(&out, "\\x%lx",
                          is_escape ? strtoul(arena_text(arena, at + 2, 4), NULL, 16)
                                    : (unsigned long)*at);
        else if (*at != '"' || needs_quotes)
            buffer_append(&out, at, (size_t)length);
        at += length;
    }
    free(json);
    json_decref(value);
    return buffer_string(&out);
}

/* The variables stand without quotes, as in the editor's own configurations. */
static const char *section_body(const Setup *setup, const EditorGame *game, int profile)
{
    Arena *arena = setup->arena;
    const char *arguments = arena_printf(arena, "build $path/$file %s",
                                         setup_flags(setup, game, profile, "$bspdir/.."));
    return arena_printf(arena,
                        "Title=%s\nCommands\\size=1\nCommands\\1\\Type=%d\nCommands\\1\\Flags=%d\n"
                        "Commands\\1\\Prog=%s\nCommands\\1\\Args=%s\n\n",
                        setup_title(setup, game, profile), TYPE_COMPILER, FLAG_ENABLED,
                        ini_value(arena, setup->program), ini_value(arena, arguments));
}

/* Each with its line's end. */
static TextList lines_of(Arena *arena, const char *text)
{
    TextList lines = {0};
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] == '\n';
        LIST_PUSH(arena, &lines, arena_text(arena, text, length));
    }
    return lines;
}

/* The count of lines if there is none. */
static size_t line_that_is(Arena *arena, TextList lines, const char *wanted)
{
    size_t i = 0;
    for (; i < lines.count; i++) {
        const char *line = (const char *)bytes_after_mark(bytes_of_text(lines.items[i])).data;
        if (text_equal_any_case(text_trimmed(arena, line), wanted))
            break;
    }
    return i;
}

static const char *free_heading(Arena *arena, TextList lines)
{
    for (int number = 0;; number++) {
        const char *heading = arena_printf(arena, "[Config%d]", number);
        if (line_that_is(arena, lines, heading) == lines.count)
            return heading;
    }
}

static bool is_heading(const char *line)
{
    return *bytes_after_mark(bytes_of_text(line)).data == '[';
}

static const char *with_section(Arena *arena, const char *text, const char *title, const char *body)
{
    TextList lines = lines_of(arena, text);
    size_t start = line_that_is(arena, lines, arena_printf(arena, "Title=%s", title)), end = start;
    bool is_new = start == lines.count;
    while (!is_new && start > 0 && !is_heading(lines.items[start - 1]))
        start--;
    while (end < lines.count && !is_heading(lines.items[end]))
        end++;
    if (is_new)
        body = arena_printf(arena, "%s%s\n%s", !*text || text_ends_any_case(text, "\n") ? "" : "\n",
                            free_heading(arena, lines), body);
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < start; i++)
        buffer_text(&out, lines.items[i]);
    const char *line_end = strstr(text, "\r\n") ? "\r\n" : "\n";
    for (; *body; body++)
        buffer_text(&out, *body == '\n' ? line_end : (char[]){*body, '\0'});
    for (size_t i = end; i < lines.count; i++)
        buffer_text(&out, lines.items[i]);
    return buffer_string(&out);
}

bool setup_jack(Setup *setup, Error *err)
{
    const char *path = find_file(setup), *text;
    if (!path || !path_is_file(path))
        return error_set(err, ERROR_USAGE, "usage",
                         "cannot find " FILE_NAME "; start J.A.C.K. once, and give the folder that "
                         "holds that file with --editor");
    if (!setup_read(setup, path, &text, err))
        return false;
    for (size_t i = 0; i < setup->games.count; i++)
        for (int profile = 0; profile < SETUP_PROFILES; profile++)
            text =
                with_section(setup->arena, text, setup_title(setup, setup->games.items[i], profile),
                             section_body(setup, setup->games.items[i], profile));
    return setup_write(setup, path, bytes_of_text(text), err);
}
