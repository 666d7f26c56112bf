#include "contract/cache_key.h"

#include "contract/graph.h"

void cache_key_add(Buffer *key, const char *name, const char *digest)
{
    buffer_counted_text(key, name);
    buffer_counted_text(key, digest);
}

Buffer cache_key_begin(Arena *arena, Toolchain toolchain, const char *stage, const json_t *task)
{
    Buffer key = {.arena = arena};
    cache_key_add(&key, "compiler", toolchain.compiler);
    cache_key_add(&key, "libraries", toolchain.libraries);
    cache_key_add(&key, "rays", json_is_true(json_object_get(task, "rays")) ? toolchain.rays : "");
    /* An entry that lacks an optional output must not serve a task that needs it. */
    const json_t *outputs = json_object_get(task, "outputs");
    for (size_t i = 0; i < json_array_size(outputs); i++)
        buffer_u8(&key, json_is_true(json_object_get(json_array_get(outputs, i), "optional")));
    json_t *description = graph_task_json(stage, task);
    json_dump_callback(description, buffer_take_json, &key, JSON_COMPACT);
    json_decref(description);
    return key;
}
