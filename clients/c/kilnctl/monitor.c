/* The stream is one XML document, cut into packets: a length of 32 bits, and text with its NUL. */
#include "clients/c/kilnctl/monitor.h"

#include "base/text.h"
#include "clients/c/library/client.h"
#include "clients/c/system/system.h"

#include <curl/curl.h>

enum { PACKET_LETTERS = 1000, TIMEOUT_MS = 5000, PAUSE_MS = 10 };

/* The editor stops listening after the first error. */
typedef enum { LEVEL_PLAIN = 1, LEVEL_WARNING, LEVEL_ERROR } Level;

const char *xml_text(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    for (const char *at = text_as_utf8(arena, text); *at; at++) {
        const char *entity = *at == '&'   ? "&amp;"
                             : *at == '<' ? "&lt;"
                             : *at == '>' ? "&gt;"
                                          : NULL;
        if (entity)
            buffer_text(&out, entity);
        else
            buffer_u8(&out, (unsigned char)*at < ' ' ? ' ' : (uint8_t)*at);
    }
    return buffer_string(&out);
}

static void hang_up(Monitor *monitor)
{
    curl_easy_cleanup(monitor->connection);
    monitor->connection = NULL;
}

/* An editor that has gone is no reason to stop the build. */
static void send_bytes(Monitor *monitor, Bytes data)
{
    for (int64_t deadline_ms = system_now_ms() + TIMEOUT_MS; monitor->connection && data.size;) {
        size_t sent = 0;
        CURLcode result = curl_easy_send(monitor->connection, data.data, data.size, &sent);
        data = (Bytes){data.data + sent, data.size - sent};
        if (result == CURLE_AGAIN && system_now_ms() < deadline_ms)
            system_sleep_ms(PAUSE_MS);
        else if (result != CURLE_OK)
            hang_up(monitor);
    }
}

static void send_text(Monitor *monitor, Arena *arena, const char *text)
{
    for (size_t left = strlen(text), length; left; left -= length, text += length) {
        length = left < PACKET_LETTERS ? left : PACKET_LETTERS;
        Buffer packet = {.arena = arena};
        buffer_u32(&packet, (uint32_t)length + 1);
        buffer_append(&packet, text, length);
        buffer_u8(&packet, 0);
        send_bytes(monitor, buffer_bytes(&packet));
    }
}

static void send_message(Monitor *monitor, Arena *arena, Level level, const char *text,
                         const json_t *path)
{
    Buffer xml = {.arena = arena};
    buffer_printf(&xml, "<message level=\"%d\">%s\n%s", level, xml_text(arena, text),
                  path ? "<polyline>" : "");
    for (size_t i = 0; i < json_array_size(path); i++) {
        const json_t *point = json_array_get(path, i);
        buffer_printf(&xml, "<point>%g %g %g</point>", json_number_value(json_array_get(point, 0)),
                      json_number_value(json_array_get(point, 1)),
                      json_number_value(json_array_get(point, 2)));
    }
    buffer_printf(&xml, "%s</message>", path ? "</polyline>" : "");
    send_text(monitor, arena, buffer_string(&xml));
}

bool monitor_open(Monitor *monitor, const char *address, Error *err)
{
    Arena arena = {0};
    CURL *curl = monitor->connection = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, arena_printf(&arena, "http://%s", address));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, (long)TIMEOUT_MS);
    CURLcode result = curl_easy_perform(curl);
    if (result != CURLE_OK)
        hang_up(monitor);
    send_text(monitor, &arena, "<?xml version=\"1.0\"?><q3map_feedback version=\"1\">");
    arena_destroy(&arena);
    return result == CURLE_OK
           || error_set(err, ERROR_SERVER, "network", "cannot reach the editor at %.100s: %s",
                        address, curl_easy_strerror(result));
}

void monitor_event(Monitor *monitor, const json_t *event)
{
    const char *message = member_text(event, "message"), *severity = member_text(event, "severity");
    if (!monitor->connection || !*message)
        return;
    Arena arena = {0};
    json_int_t line = json_integer_value(json_object_get(event, "line"));
    const char *place =
        line ? arena_printf(&arena, "%s:%lld", member_text(event, "file"), (long long)line)
             : member_text(event, "stage");
    const char *text = *severity
                           ? arena_printf(&arena, "%s: %s: %s [%s] %s", place, severity, message,
                                          member_text(event, "code"), member_text(event, "hint"))
                           : arena_printf(&arena, "%s: %s", place, message);
    send_message(monitor, &arena, *severity ? LEVEL_WARNING : LEVEL_PLAIN, text,
                 json_object_get(event, "path"));
    arena_destroy(&arena);
}

void monitor_close(Monitor *monitor, const Error *failure)
{
    Arena arena = {0};
    if (failure)
        send_message(monitor, &arena, LEVEL_ERROR, failure->message, NULL);
    send_text(monitor, &arena, "</q3map_feedback>");
    hang_up(monitor);
    arena_destroy(&arena);
}
