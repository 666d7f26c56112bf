#include "compilers/tools/preview/draft.h"

#include "base/text.h"

typedef struct {
    Job *outer;
    Vec3 *gap;
} Listener;

static void listen(void *context, const json_t *event)
{
    Listener *listener = context;
    const char *severity = json_string_value(json_object_get(event, "severity"));
    Vec3 at;
    if (severity && text_equal(severity, "error") && listener->outer->sink)
        listener->outer->sink(listener->outer->sink_context, event);
    if (!listener->gap && json_object_get(event, "path")
        && json_unpack(json_object_get(event, "position"), "[FFF]", &at.x, &at.y, &at.z) == 0)
        listener->gap = arena_copy(listener->outer->arena, &at, 1, sizeof at);
}

bool draft_of_source(Job *job, const CleaveInput *source, PreviewInput *out, Error *err)
{
    Options options = *job->options;
    options.ignore_leaks = true;
    options.quality = QUALITY_FAST;
    /* The outside of a leaking map stays, and may well pass the smaller format's limits. */
    const TargetRules *roomier = target_rules((Target)options.target)->roomier;
    if (roomier && !options_set(&options, option_named("target"), roomier->name, err))
        return false;
    Listener listener = {job};
    Job quiet = {job->stage, &options, job->arena, job->pool, listen, &listener};
    CleaveOutput made;
    LevelFile file;
    if (!cleave_run(&quiet, source, &made, err) || !level_file_open(made.geometry, &file, err))
        return false;
    level_file_store_entities(job->arena, &file, &made.entities);
    *out = (PreviewInput){level_file_write(job->arena, &file),
                          source->content,
                          .surfaces = made.surfaces,
                          .leak = made.leak,
                          .beside = {made.portals, made.walkmap},
                          .gap = listener.gap};
    return true;
}
