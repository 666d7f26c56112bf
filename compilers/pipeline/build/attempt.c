#include "compilers/pipeline/build/attempt.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/pipeline/build/stopwatch.h"
#include "compilers/pipeline/stages/stages.h"

static void take_event(void *context, const json_t *event)
{
    Attempt *attempt = context;
    if (attempt->cache && !attempt->is_cached && json_object_get(event, "severity"))
        json_array_append_new(attempt->entry.diagnostics, json_deep_copy(event));
    if (attempt->job.sink)
        attempt->job.sink(attempt->job.sink_context, event);
    else
        json_array_append_new(attempt->events, json_deep_copy(event));
}

static TaskFiles inputs_of(Attempt *attempt)
{
    TaskFiles inputs = {0};
    for (size_t i = 0; i < attempt->planned->inputs.count; i++) {
        const char *name = path_below("work", attempt->planned->inputs.items[i]);
        for (size_t k = 0; name && k < attempt->files->count; k++)
            if (text_equal(attempt->files->items[k].name, name))
                LIST_PUSH(&attempt->arena, &inputs, attempt->files->items[k]);
    }
    return inputs;
}

static bool run(Attempt *attempt, Error *err)
{
    const GraphTask *planned = attempt->planned;
    Options options = options_defaults();
    options.threads = attempt->job.options->threads;
    TextList writes = {0};
    for (size_t i = 0; i < planned->outputs.count; i++)
        LIST_PUSH(&attempt->arena, &writes, planned->outputs.items[i].name);
    Task task = {
        {planned->stage, &options, &attempt->arena, attempt->job.pool, take_event, attempt},
        planned->parameters,
        attempt->places,
        inputs_of(attempt),
        .reads = &planned->inputs,
        .writes = &writes,
        .out = attempt->entry.folder};
    bool ok = options_from_json(&attempt->arena, &options, planned->options, err)
              && stage_run(stage_named(planned->stage), &task, err);
    attempt->outputs = task.outputs;
    if (!ok || !attempt->cache)
        return ok;
    if (!cache_store(&attempt->arena, &attempt->entry, &task.outputs, err))
        return false;
    /* From here on it is as if it had been found there, and what it made can leave memory. */
    arena_destroy(&attempt->arena);
    attempt->outputs = (TaskFiles){0};
    return true;
}

static void list_stored(Attempt *attempt)
{
    const char *name,
        *folder = path_join(&attempt->arena, attempt->cache->folder, attempt->entry.key.hex);
    json_t *digest;
    json_object_foreach(attempt->entry.digests, name, digest)
        LIST_PUSH(&attempt->arena, &attempt->outputs,
                  (TaskFile){name, .path = path_join(&attempt->arena, folder, name)});
}

void attempt_run(Attempt *attempt)
{
    Stopwatch watch = stopwatch_start();
    attempt->arena = arena_like(attempt->job.arena);
    attempt->events = json_array();
    attempt->ok =
        (!attempt->cache
         || cache_find(attempt->cache, &attempt->arena, attempt->planned, attempt->digests,
                       &attempt->entry, &attempt->is_cached, &attempt->err))
        && (attempt->is_cached || run(attempt, &attempt->err));
    for (size_t i = 0; attempt->is_cached && i < json_array_size(attempt->entry.diagnostics); i++)
        take_event(attempt, json_array_get(attempt->entry.diagnostics, i));
    if (attempt->ok && attempt->cache)
        list_stored(attempt);
    attempt->wall_ms = stopwatch_start().start_ms - watch.start_ms;
}
