#include "base/folder.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/session.h"
#include "compilers/cli/watch.h"
#include "compilers/pipeline/build/build.h"
#include "compilers/pipeline/build/cache.h"
#include "compilers/pipeline/build/layout.h"
#include "compilers/pipeline/build/scratch.h"
#include "compilers/pipeline/build/settings.h"
#include "contract/further_stage.h"
#include "contract/outputs.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "DIR", "The folder for the results."};

static const Flag NO_CACHE_FLAG = {
    "no-cache", 0, NULL, "Run every task of a project, and keep no result for next time."};

static const Flag STAGE_FLAG = {"stage", 0, "NAME.EXT=/PROGRAM:WORD",
                                "Define a further stage, for --stages to choose. May be repeated."};

static const Flag WATCH_FLAG = {"watch", 0, NULL, "Build again whenever a source is saved."};

static const Flag CLEAN_FLAG = {
    "clean", 0, NULL,
    "Build nothing, and remove the map's outputs; for a project, all outputs and its cache."};

static bool place_map(const Arguments *arguments, Places *places, Options *options, Error *err)
{
    const char *input = arguments->operands.items[0];
    Neighbourhood near;
    if (!project_neighbourhood(arguments->arena, input, flags_values(arguments, &CONTENT_FLAG),
                               &near, err)
        || !project_check_entry(arguments->arena, options->entry, input, err))
        return false;
    *places = places_of_lone_map(&near, input);
    return options_set(options, option_named("entry"), near.path, err);
}

/* Each folder of a merge's input is one of the builds to merge. */
static bool check_merge(const Arguments *arguments, const Build *build, Error *err)
{
    Arena *arena = arguments->arena;
    const char *output = build->output ? path_resolve(arena, build->output) : NULL,
               *input = path_resolve(arena, build->input);
    return !arguments->options.merge || !output || !input
           || !text_equal(path_folder(arena, output), input)
           || error_set(err, ERROR_USAGE, "would_overwrite",
                        "%.300s is one of the builds to merge; give another folder with -o",
                        build->output);
}

static bool refuse_missing(const char *input, Error *err)
{
    return error_set(err, ERROR_INPUT, "unreadable_file", "there is no file or folder %s", input);
}

static bool place_input(const Arguments *arguments, Build *build, Options *options, Error *err)
{
    const char *input = arguments->operands.items[0];
    if (*input && path_is_folder(input)) {
        build->name = "project";
        build->places = (Places){.source = input, .shown_source = input};
    } else if (project_is_lone(input)) {
        return place_map(arguments, &build->places, options, err);
    } else if (path_is_file(input)) {
        build->places = (Places){.upload = input, .shown_source = ""};
    } else {
        return refuse_missing(input, err);
    }
    return project_resolve_content(arguments->arena, flags_values(arguments, &CONTENT_FLAG),
                                   &build->places.content, err)
           && (!build->places.upload
               || project_check_input(arguments->arena, input, build->places.content, err))
           && check_merge(arguments, build, err);
}

/* Where an archive is unpacked, and where a project's files pass from task to task. */
static bool place_folders(const Arguments *arguments, Build *build, Scratch *scratch, Error *err)
{
    Arena *arena = arguments->arena;
    if (project_is_lone(build->name))
        return true;
    if (build->output && !flags_value(arguments, &NO_CACHE_FLAG))
        build->cache = cache_claim(arena, arguments->operands.items[0]);
    if ((build->places.upload || !build->cache) && !scratch_open(arena, scratch, err))
        return false;
    /* Hidden, so that it is no part of an archive's files. */
    build->cache = build->cache ? build->cache : path_join(arena, scratch->path, ".cache");
    if (build->places.upload)
        build->places.source = scratch->path;
    return true;
}

static bool place_stages(const Arguments *arguments, Places *places, Scratch *scratch, Error *err)
{
    places->stages = flags_values(arguments, &STAGE_FLAG);
    for (size_t i = 0; i < places->stages.count; i++)
        if (!further_stage_parse(arguments->arena, places->stages.items[i], &(FurtherStage){0}))
            return error_set(err, ERROR_USAGE, "usage",
                             "--stage \"%.100s\" is not " FURTHER_STAGE_FORM,
                             places->stages.items[i]);
    if (places->stages.count && !scratch->path && !scratch_open(arguments->arena, scratch, err))
        return false;
    places->scratch = scratch->path ? path_resolve(arguments->arena, scratch->path) : NULL;
    return true;
}

static bool build_once(const Arguments *arguments, Error *err)
{
    Options options = arguments->options;
    Build build = {.name = arguments->operands.items[0], .input = arguments->operands.items[0]};
    bool dry = flags_value(arguments, &DRY_RUN_FLAG) != NULL;
    if ((!dry && !flags_require_folder(arguments, &OUTPUT_FLAG, &build.output, err))
        || !place_input(arguments, &build, &options, err))
        return false;
    Scratch scratch = {0};
    if (!place_folders(arguments, &build, &scratch, err)
        || !place_stages(arguments, &build.places, &scratch, err)) {
        scratch_close(&scratch);
        return false;
    }

    Console console = console_open(arguments->json, flags_value(arguments, &VERBOSE_FLAG) != NULL);
    Pool *pool = pool_create(arguments->arena, (unsigned)options.threads);
    build.job = (Job){NULL, &options, arguments->arena, pool, console_event, &console};
    bool ok = build_run(&build, err);
    pool_destroy(pool);
    scratch_close(&scratch);
    return ok;
}

/* Of a lone map, as its build would. */
static bool name_outputs(const Arguments *arguments, const char **name, Error *err)
{
    Arena *arena = arguments->arena;
    const char *input = arguments->operands.items[0];
    Options options = arguments->options;
    Neighbourhood near;
    if (!project_neighbourhood(arena, input, flags_values(arguments, &CONTENT_FLAG), &near, err)
        || !settings_inherit(arena, search_open(arena, project_search_paths(arena, &near)),
                             near.home, near.shown_home, path_folder(arena, near.path), &options,
                             err))
        return false;
    *name = layout_safe_name(arena, options.map_name
                                        ? options.map_name
                                        : text_with_extension(arena, text_file_name(input), ""));
    return true;
}

static bool clean(const Arguments *arguments, Error *err)
{
    Arena *arena = arguments->arena;
    const char *folder, *input = arguments->operands.items[0];
    if (flags_value(arguments, &WATCH_FLAG) || flags_value(arguments, &DRY_RUN_FLAG))
        return error_set(err, ERROR_USAGE, "usage", "--clean takes neither --watch nor --dry-run");
    if (!flags_require_folder(arguments, &OUTPUT_FLAG, &folder, err))
        return false;
    if (!path_is_folder(input) && !path_is_file(input))
        return refuse_missing(input, err);
    bool is_lone = !path_is_folder(input) && project_is_lone(input);
    const char *map = NULL;
    if (is_lone && !name_outputs(arguments, &map, err))
        return false;
    TextList removed;
    if (!outputs_clean(arena, folder, input, map, &removed, err))
        return false;
    const char *cache = is_lone ? NULL : cache_claim(arena, input);
    if (cache)
        cache_close(&(Cache){arena, cache}, true);
    json_t *names = json_array();
    for (size_t i = 0; i < removed.count; i++)
        json_array_append_new(names, event_string(removed.items[i]));
    console_document(arguments->json, json_pack("{so}", "removed", names));
    return true;
}

static bool run_build(const Arguments *arguments, Error *err)
{
    if (flags_value(arguments, &CLEAN_FLAG))
        return clean(arguments, err);
    if (!flags_value(arguments, &WATCH_FLAG))
        return build_once(arguments, err);
    Watched watched = {arguments->operands.items[0], flags_value(arguments, &OUTPUT_FLAG),
                       flags_values(arguments, &CONTENT_FLAG)};
    return watch_and_build(arguments, watched, build_once, err);
}

const Command BUILD_COMMAND = {
    .name = "build",
    .usage = "INPUT -o DIR [OPTIONS]",
    .summary =
        "Run every stage on a map, a project folder or an archive; or report on a compiled level.",
    .run = run_build,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&OUTPUT_FLAG, &CONTENT_FLAG, &STAGE_FLAG, &NO_CACHE_FLAG, &WATCH_FLAG,
                   &CLEAN_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_ANY,
};
