#include "server/relay.h"

#include "base/text.h"
#include "storage/encoding.h"

enum { MOST_LINE_BYTES = 1 << 20 };

static bool is_text(const json_t *value)
{
    return json_is_string(value);
}

static bool is_integer(const json_t *value)
{
    return json_is_integer(value);
}

static bool is_count(const json_t *value)
{
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool is_severity(const json_t *value)
{
    const char *text = json_string_value(value);
    return text
           && (text_equal(text, "note") || text_equal(text, "warning")
               || text_equal(text, "error"));
}

static bool is_code(const json_t *value)
{
    size_t length = json_string_length(value);
    return length && length < sizeof((Error *)NULL)->code
           && strspn(json_string_value(value), "abcdefghijklmnopqrstuvwxyz0123456789_") == length;
}

static bool is_point(const json_t *value)
{
    double x, y, z;
    return json_unpack((json_t *)value, "[FFF!]", &x, &y, &z) == 0;
}

static bool is_path(const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_point(json_array_get(value, i)))
            return false;
    return json_is_array(value);
}

static const struct {
    const char *type, *name;
    bool (*fits)(const json_t *value);
    bool required;
} MEMBERS[] = {
    {"log", "message", is_text, true},     {"progress", "done", is_count, true},
    {"progress", "total", is_count, true}, {"diagnostic", "severity", is_severity, true},
    {"diagnostic", "code", is_code, true}, {"diagnostic", "message", is_text, true},
    {"diagnostic", "hint", is_text},       {"diagnostic", "file", is_text},
    {"diagnostic", "line", is_count},      {"diagnostic", "column", is_count},
    {"diagnostic", "excerpt", is_text},    {"diagnostic", "entity", is_integer},
    {"diagnostic", "brush", is_integer},   {"diagnostic", "repeats", is_count},
    {"diagnostic", "position", is_point},  {"diagnostic", "path", is_path},
};

static bool copy_members(const json_t *sent, const char *type, json_t *event)
{
    bool known_type = false;
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++) {
        if (!text_equal(MEMBERS[i].type, type))
            continue;
        known_type = true;
        json_t *value = json_object_get(sent, MEMBERS[i].name);
        if (value ? !MEMBERS[i].fits(value) : MEMBERS[i].required)
            return false;
        if (value)
            json_object_set(event, MEMBERS[i].name, value);
    }
    return known_type;
}

static bool end_line(Relay *relay, json_t *events, Error *err)
{
    json_t *sent = json_loadb((const char *)relay->line.data, relay->line.size, 0, NULL);
    const char *type = member_text(sent, "type");
    json_t *event = json_pack("{ss? ss}", "type", type, "stage", relay->stage);
    bool ok = type && copy_members(sent, type, event);
    if (ok)
        json_array_append(events, event);
    json_decref(event);
    json_decref(sent);
    relay->line.size = 0;
    return ok
           || error_set(err, ERROR_SERVER, "invalid_event",
                        "%s printed a line that is no log, progress or diagnostic event",
                        relay->stage);
}

bool relay_feed(Relay *relay, Bytes data, json_t *events, Error *err)
{
    while (data.size) {
        const uint8_t *newline = memchr(data.data, '\n', data.size);
        size_t size = newline ? (size_t)(newline - data.data) + 1 : data.size;
        if (size > relay->bytes_left || relay->line.size + size > MOST_LINE_BYTES)
            return error_set(err, ERROR_LIMIT, "log_limit", "%s printed more than a task may",
                             relay->stage);
        relay->bytes_left -= size;
        buffer_append(&relay->line, data.data, size);
        if (newline && !end_line(relay, events, err))
            return false;
        data = (Bytes){data.data + size, data.size - size};
    }
    return true;
}
