#include "server/log.h"

#include "contract/event.h"
#include "storage/clock.h"
#include "storage/encoding.h"

void log_write(const char *level, const char *message, json_t *fields)
{
    json_t *line = json_pack("{so ss so}", "time", clock_json(clock_now_ms()), "level", level,
                             "message", event_string(message));
    json_object_update_new(line, fields);
    Arena arena = {0};
    fputs(arena_printf(&arena, "%s\n", encode_json_new(&arena, line)), stderr);
    arena_destroy(&arena);
}

void log_failure(const char *message, const Error *cause, json_t *fields)
{
    json_t *all = fields ? fields : json_object();
    json_object_set_new(all, "cause", event_string(cause->message));
    log_write("error", message, all);
}
