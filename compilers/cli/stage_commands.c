/* The four stages as commands. Each runs its stage's task, with the files that a build passes from
 * task to task kept in the level and beside it. Cleave writes the level, and the others rewrite it.
 */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/session.h"
#include "compilers/formats/archive/vault.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/tool_flags.h"
#include "compilers/pipeline/stages/map_stages.h"
#include "compilers/pipeline/stages/stages.h"

const Flag LEVEL_FLAG = {"output", 'o', "FILE",
                         "The level to write; the other files go beside it."};
const Flag RAD_FLAG = {"rad", 0, "FILE", "A further file of Half-Life's texture lights."};
static const Flag PORTALS_FLAG = {"portals", 0, "FILE",
                                  "The portal file, if not the one beside the level."};

typedef struct {
    Session *session;
    const Stage *stage;
    MapBuild build;
    const char *path; /* of the level */
    LevelFile level;
    Task task;
} Run;

static bool may_lack(const Stage *stage, const char *input)
{
    for (const char *const *name = stage->may_lack; name && *name; name++)
        if (text_equal(*name, input))
            return true;
    return false;
}

static const char *path_beside(const Run *run, const StageOutput *file)
{
    return text_with_extension(run->session->arena, run->path,
                               stage_output_ending(file, run->build.target));
}

static bool read_beside(Run *run, const StageOutput *file, TaskFile *out, Error *err)
{
    const char *given = text_equal(file->name, PORTALS_FLAG.name)
                            ? flags_value(run->session->arguments, &PORTALS_FLAG)
                            : NULL;
    out->shown = given ? given : path_beside(run, file);
    return (!given && may_lack(run->stage, file->name) && !file_exists(out->shown))
           || file_read(run->session->arena, out->shown, &out->data, err);
}

static bool read_picked(Run *run, const StageOutput *file, TaskFile *out, Error *err)
{
    Arena *arena = run->session->arena;
    EntityList all, picked;
    if (!level_file_read_entities(arena, &run->level, &all, err)
        || !file->pick(&run->task, &all, DIALECT_AUTO, &picked, err))
        return false;
    LevelFile alone = {run->level.format};
    level_file_store_entities(arena, &alone, &picked);
    out->data = level_file_write(arena, &alone);
    return true;
}

/* The level itself is the geometry, with every earlier part in it already. */
static bool gather_inputs(Run *run, Error *err)
{
    TaskFile rad = {RAD_FLAG.name, .shown = flags_value(run->session->arguments, &RAD_FLAG)};
    if (rad.shown) {
        if (!file_read(run->session->arena, rad.shown, &rad.data, err))
            return false;
        LIST_PUSH(run->session->arena, &run->task.inputs, rad);
    }
    for (const char *const *name = run->stage->inputs; name && *name; name++) {
        const StageOutput *file = map_stage_output(*name);
        file = file->part_of ? map_stage_output(file->part_of) : file;
        bool is_level = !file->is_part && !file->lies_beside && !file->pick;
        TaskFile input = {*name, is_level ? run->session->bytes : (Bytes){0}};
        if ((file->lies_beside && !read_beside(run, file, &input, err))
            || (file->pick && !read_picked(run, file, &input, err)))
            return false;
        LIST_PUSH(run->session->arena, &run->task.inputs, input);
    }
    return true;
}

/* A file that the run has not made is removed, since it would pass for this compile's. */
static bool replace_beside(Run *run, const StageOutput *file, Error *err)
{
    const TaskFile *made = task_file_named(run->task.outputs, file->name);
    if (made && made->data.size)
        return session_write(run->session, path_beside(run, file), made->data, err);
    session_remove(run->session, path_beside(run, file));
    return true;
}

/* A new level outdates the files of the stages after it too. */
static bool replace_side_files(Run *run, bool of_later_stages, Error *err)
{
    for (const Stage *const *stage = MAP_STAGES; *stage; stage++) {
        for (const StageOutput *file = (*stage)->outputs; file->name; file++) {
            bool is_due = *stage == run->stage
                              ? stage_output_is_made(file, &run->build)
                              : of_later_stages && stage_output_ending(file, run->build.target);
            if (file->lies_beside && is_due && !replace_beside(run, file, err))
                return false;
        }
    }
    return true;
}

/* Dæmon takes every page in the folder, so those that an earlier run had beyond these must go. */
static bool write_outside_pages(Run *run, Error *err)
{
    Session *session = run->session;
    Arena *arena = session->arena;
    const TaskFile *made = task_file_named(run->task.outputs, "colours");
    const char *folder = text_with_extension(arena, run->path, "");
    Vault pages;
    if (!made || flags_value(session->arguments, &DRY_RUN_FLAG)
        || !vault_open(arena, made->data, &pages, &(Error){0}))
        return true;
    bool ok = file_make_folders(folder, err);
    for (size_t i = 0; ok; i++) {
        const char *path = arena_printf(arena, "%s/" IBSP_OUTSIDE_PAGE ".tga", folder, (int)i);
        if (i < pages.count)
            ok = session_write(session, path, pages.items[i].data, err);
        else if (remove(path))
            break;
    }
    return ok;
}

static bool run_task(Run *run, Error *err)
{
    Session *session = run->session;
    const Neighbourhood *near = &session->neighbourhood;
    Places places = places_of_lone_map(near, session->path);
    TextList writes = {0};
    for (const StageOutput *file = run->stage->outputs; file->name; file++)
        if (stage_output_is_made(file, &run->build) && !file->pick && !file->part_of
            && (!file->is_served || file->lies_beside))
            LIST_PUSH(session->arena, &writes, file->name);
    json_t *parameters = json_pack("{so}", "map", json_string_nocheck(near->path));
    run->task = (Task){session->job, parameters, &places, .writes = &writes};
    bool ok = gather_inputs(run, err) && run->stage->run(&run->task, err);
    json_decref(parameters);
    run->task = (Task){.outputs = run->task.outputs};
    return ok;
}

static bool write_level(Run *run, Error *err)
{
    return map_stages_link(&run->session->job, &run->level, run->task.outputs, err)
           && session_write_level(run->session, run->path, &run->level, err);
}

static Run run_of(Session *session, const char *level)
{
    return (Run){session,
                 stage_named(session->arguments->command->name),
                 {target_rules((Target)session->options.target), &session->options},
                 level};
}

static bool make_level(Session *session, Error *err)
{
    if (!tool_flags_inherit(session->arena, &session->options, err))
        return false;
    Run run = run_of(session, flags_value(session->arguments, &LEVEL_FLAG));
    const char *extension = run.build.target->level_extension;
    run.path = run.path ? run.path : text_with_extension(session->arena, session->path, extension);
    if (project_is_map(run.path) || path_is_folder(run.path))
        return error_set(err, ERROR_USAGE, "usage", "-o must name the %s to write, not %s",
                         extension, run.path);
    bool ok = run_task(&run, err), is_whole = session->options.quality != QUALITY_CHECK;
    if (!ok && !task_file_named(run.task.outputs, "leak"))
        return false;
    if (!ok && is_whole)
        session_remove(session, run.path);
    if (!replace_side_files(&run, is_whole, err) || !ok)
        return false;
    return !is_whole
           || (level_file_open(task_file_named(run.task.outputs, "geometry")->data, &run.level, err)
               && write_level(&run, err));
}

static bool review_flags(Session *session, const LevelFile *level, Error *err)
{
    EntityList entities;
    if (!session->options.tool_flags)
        return true;
    if (!level_file_read_entities(session->arena, level, &entities, err))
        return false;
    tool_flags_review(&session->job,
                      dialect_of_level(&entities, target_of_format(level->format)->dialect));
    return true;
}

static bool rewrite_level(Session *session, Error *err)
{
    LevelFile level;
    if (!session_read_operand(session, err) || !level_file_open(session->bytes, &level, err)
        || !options_set(&session->options, option_named("target"),
                        target_of_format(level.format)->name, err)
        || !tool_flags_inherit(session->arena, &session->options, err)
        || !review_flags(session, &level, err))
        return false;
    Run run = run_of(session, session->path);
    run.level = level;
    return run_task(&run, err) && write_level(&run, err) && replace_side_files(&run, false, err)
           && write_outside_pages(&run, err);
}

static bool run_cleave(const Arguments *arguments, Error *err)
{
    return session_run(arguments, make_level, err);
}

static bool run_in_place(const Arguments *arguments, Error *err)
{
    if (arguments->options.resonance_fast && arguments->options.resonance_extra)
        return error_set(err, ERROR_USAGE, "usage", "give --fast or --extra, not both");
    return session_run(arguments, rewrite_level, err);
}

const Command CLEAVE_COMMAND = {
    .name = "cleave",
    .usage = "MAP [-o FILE]",
    .summary = "Compile a map's geometry, portals and walkmap.",
    .run = run_cleave,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&LEVEL_FLAG, &CONTENT_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_CLEAVE,
    .is_stage = true,
};

const Command UMBRA_COMMAND = {
    .name = "umbra",
    .usage = "BSP",
    .summary = "Add visibility to a level, in place.",
    .run = run_in_place,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&PORTALS_FLAG, &CONTENT_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_UMBRA | READ_BY_IN_PLACE,
    .is_stage = true,
};

const Command RESONANCE_COMMAND = {
    .name = "resonance",
    .usage = "BSP",
    .summary = "Add acoustics to a level, in place.",
    .run = run_in_place,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&PORTALS_FLAG, &CONTENT_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_RESONANCE,
    .is_stage = true,
};

const Command RADIANCE_COMMAND = {
    .name = "radiance",
    .usage = "BSP",
    .summary = "Add light and cubemaps to a level, in place.",
    .run = run_in_place,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&RAD_FLAG, &CONTENT_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_RADIANCE | READ_BY_IN_PLACE,
    .is_stage = true,
};
