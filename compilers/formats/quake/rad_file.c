#include "compilers/formats/quake/rad_file.h"

#include "base/text.h"

static bool read_line(Arena *arena, char *line, PairList *pairs)
{
    char *comment = strstr(line, "//");
    if (comment)
        *comment = '\0';
    line = text_trimmed(arena, line);
    if (!*line)
        return true;
    size_t length = strcspn(line, " \t");
    double numbers[4];
    /* A no-break space, as web pages give, would make the first number a part of the name. */
    bool is_misspelt = strchr(line, ',') || strstr(line, "\xC2\xA0");
    int count = is_misspelt ? -1 : text_numbers(line + length, numbers, 4);
    if (count != 1 && count < 3)
        return false;
    size_t quotes = length > 2 && line[0] == '"' && line[length - 1] == '"';
    LIST_PUSH(arena, pairs,
              (Pair){arena_text(arena, line + quotes, length - 2 * quotes),
                     text_trimmed(arena, line + length)});
    return true;
}

IndexList rad_file_read(Arena *arena, const SourceText *source, PairList *pairs)
{
    IndexList bad_lines = {0};
    const char *text = arena_text(arena, (const char *)source->bytes.data, source->bytes.size);
    for (size_t at = 0, length; at < source->bytes.size; at += length + 1) {
        length = strcspn(text + at, "\r\n");
        if (!read_line(arena, arena_text(arena, text + at, length), pairs))
            LIST_PUSH(arena, &bad_lines, (uint32_t)at);
    }
    return bad_lines;
}
