#include "contract/console.h"

#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>

enum { BAR_COLUMNS = 30, BAR_LINE_COLUMNS = 52, MOST_TABLE_COLUMNS = 24, SILENCE_SECONDS = 2 };

Console console_open(bool json, bool verbose)
{
    return (Console){.json = json,
                     .verbose = verbose,
                     .terminal = isatty(fileno(stdout)),
                     .last_line = time(NULL)};
}

static bool is_printable(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == 0x7F || (at[0] == 0xC2 && at[1] < 0xA0))
            return false;
    return true;
}

/* A value on one line. Text that could steer a terminal is shown escaped. */
static const char *cell_of(Arena *arena, const json_t *value)
{
    if (!value || json_is_null(value))
        return "-";
    if (json_is_string(value) && is_printable(json_string_value(value)))
        return json_string_value(value);
    if (json_is_real(value))
        return arena_printf(arena, "%.7g", json_real_value(value));
    size_t flags = JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7);
    size_t size = json_dumpb(value, NULL, 0, flags);
    char *text = NEW(arena, char, size + 1);
    json_dumpb(value, text, size, flags);
    return text;
}

void console_clear(Console *console)
{
    if (console->bar_shown)
        printf("\r%*s\r", BAR_LINE_COLUMNS, "");
    console->bar_shown = false;
    fflush(stdout);
}

static void print_progress(Console *console, const json_t *event)
{
    double done = json_number_value(json_object_get(event, "done"));
    double total = json_number_value(json_object_get(event, "total"));
    double share = done <= 0 ? 0 : done >= total ? 1 : done / total;
    Arena arena = {0};
    const char *stage = cell_of(&arena, json_object_get(event, "stage"));
    if (console->terminal) {
        printf("\r%-12.12s [", stage);
        for (int i = 0; i < BAR_COLUMNS; i++)
            putchar(i < share * BAR_COLUMNS ? '#' : '.');
        printf("] %3.0f%%", share * 100);
        console->bar_shown = true;
    } else if (console->verbose || time(NULL) - console->last_line >= SILENCE_SECONDS) {
        console->last_line = time(NULL);
        printf("%s: %.0f%%\n", stage, share * 100);
    }
    fflush(stdout);
    arena_destroy(&arena);
}

static bool says(const json_t *event, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(event, key));
    return value && text_equal(value, text);
}

void console_event(void *context, const json_t *event)
{
    Console *console = context;
    if (console->kept) {
        if (says(event, "type", "diagnostic"))
            json_array_append_new(console->kept, json_deep_copy(event));
    } else if (console->json) {
        event_print_json(stdout, event);
    } else if (says(event, "type", "progress")) {
        print_progress(console, event);
    } else if (console->verbose || !says(event, "status", "running")) {
        console_clear(console);
        console->last_line = time(NULL);
        event_print_text(says(event, "severity", "error") ? stderr : stdout, event);
    }
}

static const char *key_cell(const char *key)
{
    return is_printable(key) ? key : "?";
}

/* The first row's members name the columns. */
static void print_table(Arena *arena, const json_t *rows, int indent)
{
    const char *keys[MOST_TABLE_COLUMNS], *key;
    size_t columns = 0, lines = json_array_size(rows) + 1, widths[MOST_TABLE_COLUMNS] = {0};
    json_t *value;
    json_object_foreach(json_array_get(rows, 0), key, value) if (columns < MOST_TABLE_COLUMNS)
        keys[columns++] = key;

    const char **cells = arena_take(arena, lines * columns, sizeof *cells);
    for (size_t i = 0; i < lines * columns; i++) {
        size_t line = i / columns, column = i % columns;
        cells[i] =
            line ? cell_of(arena, json_object_get(json_array_get(rows, line - 1), keys[column]))
                 : key_cell(keys[column]);
        if (strlen(cells[i]) > widths[column])
            widths[column] = strlen(cells[i]);
    }
    for (size_t i = 0; i < lines * columns; i++) {
        bool first = i % columns == 0, last = i % columns == columns - 1;
        printf("%*s%-*s%s", first ? indent : 2, "", last ? 0 : (int)widths[i % columns], cells[i],
               last ? "\n" : "");
    }
}

static bool is_table(const json_t *value)
{
    return json_is_object(json_array_get(value, 0));
}

static void print_value(Arena *arena, json_t *value, int indent)
{
    if (is_table(value)) {
        print_table(arena, value, indent);
        return;
    }
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
    {
        bool nested = json_object_size(member) || is_table(member);
        printf("%*s%s:%s%s\n", indent, "", key_cell(key), nested ? "" : " ",
               nested ? "" : cell_of(arena, member));
        if (nested)
            print_value(arena, member, indent + 2);
    }
}

void console_document(bool json, json_t *document)
{
    Arena arena = {0};
    if (json)
        event_print_json(stdout, document);
    else
        print_value(&arena, document, 0);
    arena_destroy(&arena);
    json_decref(document);
}
