/* Alchemy, Timbre and Forge on their own: on one file, or on a content folder. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/assets/alchemy/alchemy.h"
#include "compilers/assets/forge/forge.h"
#include "compilers/assets/timbre/timbre.h"
#include "compilers/cli/commands.h"
#include "compilers/formats/text/keyvalues.h"
#include "compilers/pipeline/project/compile_asset.h"
#include "compilers/pipeline/project/orders.h"
#include "contract/console.h"
#include "contract/search.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "DIR", "The folder for the results."};
static const Flag DEVELOPER_FLAG = {"dev-textures", 0, NULL,
                                    "Write the developer and tool textures."};

/* Each of these is the setting of its name, for a lone file. */
#define SETTING(name, value, help) (&(const Flag){name, 0, value, help})

static bool check_setting(const Arguments *arguments, const Pair *pair, Error *err)
{
    Error cause;
    if (arguments->command == &TIMBRE_COMMAND && !timbre_check_setting(pair, &cause))
        return error_set(err, ERROR_USAGE, "usage", "--%s", cause.message);
    if (text_equal(pair->key, "scale")
        && !(pairs_number(&(PairList){(Pair *)pair, 1, 1}, "scale", 0) > 0))
        return error_set(err, ERROR_USAGE, "usage",
                         "--scale must be a number above 0, not \"%.40s\"", pair->value);
    return !text_equal(pair->key, "material") || strchr(pair->value, '=')
           || error_set(err, ERROR_USAGE, "usage", "--material must be OLD=NEW, not \"%.40s\"",
                        pair->value);
}

static bool read_settings(const Arguments *arguments, const char **out, Error *err)
{
    Buffer text = {.arena = arguments->arena};
    for (size_t i = 0; i < arguments->flags.count; i++) {
        GivenFlag given = arguments->flags.items[i];
        Pair pair = {given.flag->name, given.flag->value ? given.value : "1"};
        if (given.flag == &OUTPUT_FLAG || given.flag == &DEVELOPER_FLAG)
            continue;
        if (!check_setting(arguments, &pair, err))
            return false;
        keyvalues_write_pair(&text, 0, pair.key, pair.value);
    }
    *out = buffer_string(&text);
    return true;
}

static void order_file(const Command *command, AssetScan *scan, const char *name,
                       const char *settings)
{
    bool is_material = text_ends_any_case(name, ".kmat");
    AssetClass class = command == &TIMBRE_COMMAND ? ASSET_SOUND
                       : is_material              ? ASSET_MATERIAL
                                                  : ASSET_TEXTURE;
    const char *extension = command == &TIMBRE_COMMAND ? ".kaud"
                            : is_material              ? ".kmat_c"
                                                       : ".ktex";
    if (command == &FORGE_COMMAND)
        forge_add_order(scan, name, text_with_extension(scan->arena, name, ".kmdl"), settings);
    else
        LIST_PUSH(scan->arena, &scan->orders,
                  asset_order(scan, class, name, text_with_extension(scan->arena, name, extension),
                              settings));
}

static bool find_orders(const Arguments *arguments, const char *source, AssetScan *scan, Error *err)
{
    const Command *command = arguments->command;
    const char *settings;
    if (!read_settings(arguments, &settings, err))
        return false;
    if (path_is_file(source)) {
        scan->root = path_folder(scan->arena, source);
        order_file(command, scan, text_file_name(source), settings);
        return true;
    }
    if (!path_is_folder(source))
        return error_set(err, ERROR_INPUT, "unreadable_file", "there is no file or folder %s",
                         source);
    if (*settings)
        return error_set(err, ERROR_USAGE, "usage",
                         "those flags are for one file; a folder has its own settings");
    scan->root = source;
    if (!search_whole_folder(scan->arena, source, &scan->files, err))
        return false;
    (command == &FORGE_COMMAND    ? forge_find_orders
     : command == &TIMBRE_COMMAND ? timbre_find_orders
                                  : alchemy_find_orders)(scan);
    orders_refuse_rivals(scan);
    return scan->orders.count || scan->problems.count
           || error_set(err, ERROR_INPUT, "nothing_to_pack",
                        "%s holds nothing for %s, which looks in %s", source, command->name,
                        command == &FORGE_COMMAND    ? "art/"
                        : command == &TIMBRE_COMMAND ? "sound/"
                                                     : "art/, textures/ and materials/");
}

/* Returns whether any is an error. */
static bool tell(const Arguments *arguments, const char *root, AssetProblems problems)
{
    Console console = console_open(arguments->json, false);
    for (size_t i = 0; i < problems.count; i++) {
        Diagnostic problem = problems.items[i];
        problem.file = path_join(arguments->arena, root, problem.file);
        json_t *event = event_diagnostic(arguments->command->name, &problem);
        console_event(&console, event);
        json_decref(event);
    }
    return asset_has_failed(&(AssetResult){.problems = problems});
}

static bool write_result(const Arguments *arguments, const char *path, Bytes data, Error *err)
{
    if (!file_make_folders(path_folder(arguments->arena, path), err)
        || !file_write(path, data, err))
        return false;
    Console console = console_open(arguments->json, false);
    json_t *event = json_pack("{ss so sI}", "type", "artifact", "name", event_string(path), "size",
                              (json_int_t)data.size);
    console_event(&console, event);
    json_decref(event);
    return true;
}

static bool compile_all(const Arguments *arguments, const AssetScan *scan, const char *folder,
                        Error *err)
{
    bool ok = true, any_bad = tell(arguments, scan->root, scan->problems);
    for (size_t i = 0; ok && i < scan->orders.count; i++) {
        Arena arena = arena_like(arguments->arena);
        AssetResult result = asset_compile(&arena, &arena, scan->root, &scan->orders.items[i]);
        *err = result.fault;
        bool is_bad = tell(arguments, scan->root, result.problems);
        any_bad |= is_bad;
        ok = !result.fault.kind
             && (is_bad
                 || write_result(arguments,
                                 path_join(arguments->arena, folder, scan->orders.items[i].output),
                                 result.data, err));
        arena_destroy(&arena);
    }
    if (ok && any_bad) {
        error_set(err, ERROR_INPUT, "bad_asset", "some assets are bad");
        err->reported = true;
    }
    return ok && !any_bad;
}

static bool run_compiler(const Arguments *arguments, Error *err)
{
    AssetScan scan = {arguments->arena, &arguments->options, ""};
    const char *folder;
    if (!flags_require_folder(arguments, &OUTPUT_FLAG, &folder, err))
        return false;
    if (flags_value(arguments, &DEVELOPER_FLAG))
        alchemy_add_developer_orders(&scan);
    else if (!arguments->operands.count)
        return error_set(err, ERROR_USAGE, "usage", "give a SOURCE, or --dev-textures");
    return (!arguments->operands.count
            || find_orders(arguments, arguments->operands.items[0], &scan, err))
           && compile_all(arguments, &scan, folder, err);
}

const Command ALCHEMY_COMMAND = {
    .name = "alchemy",
    .usage = "SOURCE -o DIR",
    .summary = "Compile a picture, a material, or all those of a content folder.",
    .run = run_compiler,
    .most_operands = 1,
    .flags = FLAGS(&OUTPUT_FLAG, &DEVELOPER_FLAG, SETTING("normal", NULL, "It is a normal map."),
                   SETTING("linear", NULL, "It holds data, not colours."),
                   SETTING("opaque", NULL, "Drop its alpha."),
                   SETTING("clamp", NULL, "It does not repeat."),
                   SETTING("point", NULL, "It is drawn without smoothing."),
                   SETTING("ui", NULL, "It is interface art: clamped, with no smaller levels.")),
};

const Command TIMBRE_COMMAND = {
    .name = "timbre",
    .usage = "SOURCE -o DIR",
    .summary = "Compile a sound, or all those of a content folder.",
    .run = run_compiler,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&OUTPUT_FLAG, SETTING("encoding", "NAME", "adpcm (the default) or pcm16."),
                   SETTING("gain", "G", "Multiplies every sample."),
                   SETTING("mono", NULL, "Average the two channels."),
                   SETTING("loopstart", "FRAME", "The loop's first frame."),
                   SETTING("loopend", "FRAME", "The frame after its last.")),
};

const Command FORGE_COMMAND = {
    .name = "forge",
    .usage = "SOURCE -o DIR",
    .summary = "Compile a model, or all those of a content folder.",
    .run = run_compiler,
    .least_operands = 1,
    .most_operands = 1,
    .flags =
        FLAGS(&OUTPUT_FLAG, SETTING("scale", "N", "Multiplies every length."),
              SETTING("scale-metres", NULL, "The OBJ is in metres, not in world units."),
              SETTING("z-up", NULL, "The OBJ has the engine's axes."),
              SETTING("recompute-normals", NULL, "Give each triangle its own flat normal."),
              SETTING("material", "OLD=NEW", "Rename a material; may be repeated."),
              SETTING("default-material", "NAME", "For faces that have none; dev/grid otherwise."),
              SETTING("once", "CLIP", "This clip does not loop; may be repeated.")),
    .read_by = READ_BY_FORGE,
};
