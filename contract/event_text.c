/* Events as people read them. */
#include "base/text.h"
#include "contract/event.h"

static const char *text_of(const json_t *event, const char *key)
{
    const char *text = json_string_value(json_object_get(event, key));
    return text ? text : "";
}

static long long number_of(const json_t *event, const char *key)
{
    return json_integer_value(json_object_get(event, key));
}

/* Users' text could otherwise move the cursor or retitle the terminal. */
static void print_plain(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool wide_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        at += wide_control;
        fputc(*at == '\t' ? ' ' : wide_control || *at < ' ' || *at == 0x7F ? '?' : *at, out);
    }
    fputs(after, out);
}

static void print_excerpt(FILE *out, const char *excerpt, long long column)
{
    print_plain(out, "    | ", excerpt, "\n");
    if (column < 1 || (size_t)column > strlen(excerpt) + 1)
        return;
    fputs("    | ", out);
    for (long long i = 0; i < column - 1; i++)
        if ((excerpt[i] & 0xC0) != 0x80)
            fputc(' ', out);
    fputs("^\n", out);
}

static void print_whereabouts(FILE *out, const json_t *event)
{
    static const char *const IDS[] = {"entity", "brush"};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(IDS); i++) {
        if (json_object_get(event, IDS[i])) {
            fprintf(out, "%s%s %lld", any ? ", " : "    ", IDS[i], number_of(event, IDS[i]));
            any = true;
        }
    }
    double x, y, z;
    if (json_unpack(json_object_get(event, "position"), "[FFF]", &x, &y, &z) == 0)
        fprintf(out, "%sat (%.9g %.9g %.9g)\n", any ? ", " : "    ", x, y, z);
    else if (any)
        fputc('\n', out);
}

static void print_diagnostic(FILE *out, const json_t *event)
{
    const char *file = text_of(event, "file");
    print_plain(out, "",
                *file                      ? file
                : *text_of(event, "stage") ? text_of(event, "stage")
                                           : "kiln",
                ":");
    if (number_of(event, "line"))
        fprintf(out, "%lld:", number_of(event, "line"));
    if (number_of(event, "column"))
        fprintf(out, "%lld:", number_of(event, "column"));
    print_plain(out, " ", text_of(event, "severity"), ":");
    print_plain(out, " ", text_of(event, "message"), "");
    print_plain(out, " [", text_of(event, "code"), "]\n");
    if (*text_of(event, "excerpt"))
        print_excerpt(out, text_of(event, "excerpt"), number_of(event, "column"));
    print_whereabouts(out, event);
    if (*text_of(event, "hint"))
        print_plain(out, "    hint: ", text_of(event, "hint"), "\n");
}

static void print_stage(FILE *out, const json_t *event)
{
    print_plain(out, "", text_of(event, *text_of(event, "task") ? "task" : "stage"), ": ");
    print_plain(out, "", text_of(event, "status"), "");
    if (json_is_true(json_object_get(event, "cached")))
        fputs(" (cached)", out);
    else if (json_object_get(event, "wall_ms"))
        fprintf(out, " in %lld ms", number_of(event, "wall_ms"));
    fputc('\n', out);
}

void event_print_text(FILE *out, const json_t *event)
{
    const char *type = text_of(event, "type");
    if (text_equal(type, "diagnostic")) {
        print_diagnostic(out, event);
    } else if (text_equal(type, "stage")) {
        print_stage(out, event);
    } else if (text_equal(type, "log")) {
        print_plain(out, "", text_of(event, "stage"), ": ");
        print_plain(out, "", text_of(event, "message"), "\n");
    } else if (text_equal(type, "state")) {
        print_plain(out, "build ", text_of(event, "state"), "\n");
    } else if (text_equal(type, "artifact")) {
        print_plain(out, "artifact ", text_of(event, "name"), "");
        fprintf(out, ", %lld bytes\n", number_of(event, "size"));
    }
    fflush(out);
}
