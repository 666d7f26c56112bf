/* `kiln as PROGRAM`: stands in for another compiler in a script or an editor's profile. It turns
 * that program's command line into one of our stage commands. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/session.h"
#include "compilers/input/dialects/stand_ins.h"
#include "compilers/input/dialects/tool_flags.h"

#include <unistd.h>

/* As in those programs, .map or .bsp is replaced, and any other name gets the extension added. */
static const char *with_extension(Arena *arena, const char *path, const char *extension)
{
    return text_ends_any_case(path, ".map") || text_ends_any_case(path, ".bsp")
               ? text_with_extension(arena, path, extension)
               : arena_printf(arena, "%s%s", path, extension);
}

static const Command *stage_command(const char *name)
{
    return text_equal(name, CLEAVE_COMMAND.name)  ? &CLEAVE_COMMAND
           : text_equal(name, UMBRA_COMMAND.name) ? &UMBRA_COMMAND
                                                  : &RADIANCE_COMMAND;
}

/* As the rows of flags name it. */
static const char *flag_holder(const StandIn *stand_in)
{
    return stand_in->phase ? stand_in->phase : stand_in->program;
}

/* A game's folder may be named from its base folder's, or beside the other one. These programs
 * pass over a folder that is not there, and profiles rely on that. */
static void add_folder(ToolFlagList flags, const ToolFlag *flag, Arguments *out)
{
    Arena *arena = out->arena;
    const char *folder = flag->value;
    for (size_t i = 0; i < flags.count && !path_is_folder(folder); i++) {
        if (flags.items[i].row != flag->row || &flags.items[i] == flag)
            continue;
        folder = path_join(arena, flags.items[i].value, flag->value);
        if (!path_is_folder(folder))
            folder = arena_printf(arena, "%s/../%s", flags.items[i].value, flag->value);
    }
    if (path_is_folder(folder))
        LIST_PUSH(arena, &out->flags, (GivenFlag){&CONTENT_FLAG, folder});
    else
        fprintf(stderr, "kiln: warning: %s %s is not a folder\n", flag->name, flag->value);
}

/* They come last, so that a mod's files beat the game's. */
static void add_game_folders(const StandIn *stand_in, Arguments *out)
{
    for (size_t i = 0, count = out->flags.count; i < count && stand_in->game_folders; i++) {
        const char *names = stand_in->game_folders;
        for (RowName name;
             out->flags.items[i].flag == &CONTENT_FLAG && row_next_name(&names, &name);) {
            const char *folder =
                path_join(out->arena, out->flags.items[i].value, row_name_text(out->arena, name));
            if (path_is_folder(folder))
                LIST_PUSH(out->arena, &out->flags, (GivenFlag){&CONTENT_FLAG, folder});
        }
    }
}

/* Whoever types this command may name files, folders and threads, which `tool_flags` cannot. */
static bool pass_flags(const StandIn *stand_in, ToolFlagList flags, const char *earlier,
                       Arguments *out, Error *err)
{
    Buffer text = {.arena = out->arena};
    buffer_printf(&text, "%s%s%s", earlier, *earlier ? " " : "", flag_holder(stand_in));
    for (size_t i = 0; i < flags.count; i++) {
        const ToolFlag *flag = &flags.items[i];
        const char *means = flag->row->means ? flag->row->means : "";
        if (text_equal(means, MEANS_CONTENT))
            add_folder(flags, flag, out);
        else if (stand_in->reads_rad_files && names_fit("-lights", flag->name)
                 && path_is_file(flag->value))
            LIST_PUSH(out->arena, &out->flags, (GivenFlag){&RAD_FLAG, flag->value});
        else if (!text_equal(means, MEANS_THREADS))
            buffer_printf(&text, " %s \"%s\"", flag->name, flag->value ? flag->value : "");
        else if (!options_set(&out->options, option_named("threads"), flag->value, err))
            return false;
    }
    add_game_folders(stand_in, out);
    if (stand_in->phase) /* its name may be another game's program's */
        out->options.dialect = stand_in->dialect;
    return options_set(&out->options, option_named("tool_flags"), buffer_string(&text), err)
           && tool_flags_inherit(out->arena, &out->options, err);
}

static bool take_defaults(const StandIn *stand_in, Options *options, Error *err)
{
    for (const char *const *pair = stand_in->defaults; *pair; pair += 2)
        if (!options_given(options, pair[0])
            && !options_set(options, option_named(pair[0]), pair[1], err))
            return false;
    return true;
}

/* hlcsg and hlbsp are both Cleave. The first makes the whole level, and leaves its flags in a file
 * that starts so. The second has work only if its own flags ask for something. */
static const char KEPT_FLAGS_TAG[] = "kiln flags 1\n";

static bool keep_flags(Arena *arena, const char *path, const char *flags, Error *err)
{
    return file_write(path, bytes_of_text(arena_printf(arena, "%s%s", KEPT_FLAGS_TAG, flags)), err);
}

static bool read_kept_flags(Arena *arena, const char *path, const char **flags, Error *err)
{
    Bytes file;
    if (!file_read(arena, path, &file, err))
        return false;
    if (!bytes_start_with(file, KEPT_FLAGS_TAG))
        return error_set(err, ERROR_INPUT, "usage", "%s is damaged; run hlcsg again", path);
    *flags = arena_text(arena, (const char *)file.data, file.size) + strlen(KEPT_FLAGS_TAG);
    return true;
}

static bool changes_the_level(ToolFlagList flags)
{
    for (size_t i = 0; i < flags.count; i++)
        if (flags.items[i].row->support != SUPPORT_NO_EFFECT
            && !(flags.items[i].row->means && text_equal(flags.items[i].row->means, MEANS_THREADS)))
            return true;
    return false;
}

static bool check_mode(const StandIn *stand_in, const char *word, Error *err)
{
    return !stand_in->absent_modes || !names_fit(stand_in->absent_modes, word)
           || error_set(err, ERROR_USAGE, "usage",
                        "kiln does not have %s's mode %s; it stands in only for the phases that "
                        "compile a level",
                        stand_in->program, word);
}

static bool run_as(const Arguments *arguments, Error *err)
{
    Arena *arena = arguments->arena;
    const char *program = arguments->operands.items[0];
    const StandIn *stand_in = stand_in_named(text_file_name(program));
    if (!stand_in)
        return error_set(err, ERROR_USAGE, "usage", "kiln stands in for %s, not for \"%.60s\"",
                         stand_in_names(arena), program);
    TextList words = {arguments->operands.items + 1, arguments->operands.count - 1};
    stand_in = stand_in_take_phase(stand_in, arena, &words);
    const Command *command = stage_command(stand_in->stage);
    bool makes_level = command == &CLEAVE_COMMAND;

    /* The last word is a file even if it looks like a number. */
    words.count--;
    if (stand_in->takes_file_first && **words.items != '-') {
        const char **turned = NEW(arena, const char *, words.count + 1);
        for (size_t i = 0; i <= words.count; i++)
            turned[i] = words.items[(i + 1) % (words.count + 1)];
        words.items = turned;
    }
    ToolFlagList flags = {0};
    while (words.count && **words.items == '-')
        if (!check_mode(stand_in, *words.items, err)
            || !tool_flag_take(arena, stand_in->dialect, flag_holder(stand_in), &words, &flags,
                               err))
            return false;
    if (words.count > makes_level || *words.items[words.count] == '-')
        return error_set(err, ERROR_USAGE, "usage", "usage: %s FLAGS %s", stand_in->program,
                         makes_level ? "MAP [BSP]" : "BSP");

    Arguments translated = {arena, command, .options = options_defaults()};
    const char *path = *words.items;
    LIST_PUSH(arena, &translated.operands,
              makes_level && path_is_file(path) && project_is_map(path)
                  ? path
                  : with_extension(arena, path, makes_level ? ".map" : ".bsp"));
    if (words.count)
        LIST_PUSH(arena, &translated.flags,
                  (GivenFlag){&LEVEL_FLAG, with_extension(arena, words.items[1], ".bsp")});
    const char *tools = path_folder(arena, program);
    if (stand_in->reads_rad_files && *tools && path_is_file(path_join(arena, tools, "lights.rad")))
        LIST_PUSH(arena, &translated.flags, (GivenFlag){&CONTENT_FLAG, tools});
    const char *kept = text_with_extension(arena, translated.operands.items[0], ".kflags"),
               *earlier = "";
    if (stand_in->takes_flags && path_is_file(kept)) {
        if (!changes_the_level(flags))
            return true;
        if (!read_kept_flags(arena, kept, &earlier, err))
            return false;
    }
    if (stand_in->leaves_flags)
        unlink(kept);
    return pass_flags(stand_in, flags, earlier, &translated, err)
           && take_defaults(stand_in, &translated.options, err) && command->run(&translated, err)
           && (!stand_in->leaves_flags
               || keep_flags(arena, kept, translated.options.tool_flags, err));
}

const Command AS_COMMAND = {
    .name = "as",
    .usage = "qbsp|vis|light|hlcsg|hlbsp|hlvis|hlrad|q3map2 FLAGS FILE",
    .summary = "Stand in for another compiler, with its own flags.",
    .run = run_as,
    .least_operands = 2,
    .most_operands = SIZE_MAX,
    .has_foreign_flags = true,
};
