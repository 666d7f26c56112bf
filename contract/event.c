#include "contract/event.h"

#include "base/text.h"

#include <math.h>

json_t *event_string(const char *text)
{
    Arena arena = {0};
    json_t *string = json_string(text_as_utf8(&arena, text));
    arena_destroy(&arena);
    return string;
}

json_t *event_array_of_set(json_t *set)
{
    json_t *keys = json_array(), *value;
    const char *key;
    json_object_foreach(set, key, value) json_array_append_new(keys, json_string(key));
    json_decref(set);
    return keys;
}

json_t *event_log(const char *stage, const char *message)
{
    return json_pack("{ss ss* so}", "type", "log", "stage", stage, "message",
                     event_string(message));
}

json_t *event_progress(const char *stage, uint64_t done, uint64_t total)
{
    return json_pack("{ss ss* sI sI}", "type", "progress", "stage", stage, "done", (json_int_t)done,
                     "total", (json_int_t)total);
}

static void set_text(json_t *event, const char *key, const char *text)
{
    if (text && *text)
        json_object_set_new(event, key, event_string(text));
}

static void set_count(json_t *event, const char *key, uint32_t count)
{
    if (count)
        json_object_set_new(event, key, json_integer(count));
}

static void set_id(json_t *event, const char *key, const int64_t *id)
{
    if (id)
        json_object_set_new(event, key, json_integer(*id));
}

/* To a thousandth of a unit, which is finer than any editor draws. */
static json_t *point_of(const double *xyz)
{
    json_t *point = json_array();
    for (int axis = 0; axis < 3; axis++) {
        double rounded = round(xyz[axis] * 1000) / 1000;
        json_array_append_new(point, json_real(isfinite(rounded) ? rounded + 0.0 : 0));
    }
    return point;
}

json_t *event_diagnostic(const char *stage, const Diagnostic *diagnostic)
{
    static const char *const SEVERITIES[] = {"note", "warning", "error"};
    json_t *event = json_pack("{ss ss* ss ss}", "type", "diagnostic", "stage", stage, "severity",
                              SEVERITIES[diagnostic->severity], "code", diagnostic->code);
    set_text(event, "message", diagnostic->message);
    set_text(event, "hint", diagnostic->hint);
    set_text(event, "file", diagnostic->file);
    set_count(event, "line", diagnostic->line);
    set_count(event, "column", diagnostic->column);
    set_text(event, "excerpt", diagnostic->excerpt);
    set_id(event, "entity", diagnostic->entity);
    set_id(event, "brush", diagnostic->brush);
    set_count(event, "repeats", diagnostic->repeats);
    if (diagnostic->position)
        json_object_set_new(event, "position", point_of(diagnostic->position));
    if (diagnostic->path_length) {
        json_t *path = json_array();
        for (size_t i = 0; i < diagnostic->path_length; i++)
            json_array_append_new(path, point_of(diagnostic->path + 3 * i));
        json_object_set_new(event, "path", path);
    }
    return event;
}

json_t *event_of_error(const char *stage, const Error *err)
{
    return event_diagnostic(stage, &(Diagnostic){.severity = SEVERITY_ERROR,
                                                 .code = err->code,
                                                 .message = err->message,
                                                 .file = err->file,
                                                 .line = err->line,
                                                 .column = err->column});
}

void event_print_json(FILE *out, const json_t *event)
{
    json_dumpf(event, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    fputc('\n', out);
    fflush(out);
}
