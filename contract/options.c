#include "contract/options.h"

#include "base/text.h"
#include "contract/event.h"
#include "contract/file_names.h"
#include "contract/games.h"
#include "contract/policy.h"

#include <math.h>

enum { MOST_NAME_BYTES = 180 };

#define TARGET_CHOICE(NAME, name) name,
static const char *const TARGETS[] = {EACH_TARGET(TARGET_CHOICE) NULL};
static const char *const QUALITIES[] = {"check", "fast", "normal", "final", NULL};
static const char *const GAMES[] = {"none",         "quake3", "openarena", "xonotic", "nexuiz",
                                    "unvanquished", "warsow", "warfork",   NULL};
static const char *const COLLISIONS[] = {"auto", "declared", "exact", NULL};
static const char *const DIALECTS[] = {"auto",   "kerosene", "quake", "goldsrc",
                                       "quake3", "source",   NULL};

bool options_check_map_name(const char *option, const char *name, Error *err)
{
    return (strlen(name) <= MOST_NAME_BYTES && name_is_artifact(name))
           || error_set(err, ERROR_USAGE, "invalid_option",
                        "\"%.60s\" cannot name the outputs: give `%s` a file name of at most %d "
                        "bytes, with no leading dot and none of / \\ : * ? \" < > |",
                        name, option, MOST_NAME_BYTES);
}

static bool check_version(const char *option, const char *version, Error *err)
{
    static const char LETTERS[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.+-";
    return (*version && strlen(version) <= 32 && !version[strspn(version, LETTERS)])
           || error_set(err, ERROR_USAGE, "invalid_option",
                        "`%s` must be up to 32 letters, digits, dots, plus signs and hyphens",
                        option);
}

static bool lists(const char *list, const char *word, size_t length)
{
    for (const char *at = list; *at; at += strspn(at, ", ")) {
        size_t own = strcspn(at, ", ");
        if (own == length && strncmp(at, word, length) == 0)
            return true;
        at += own;
    }
    return false;
}

static bool check_among(const char *known, const char *option, const char *list, Error *err)
{
    const char *at = list + strspn(list, ", ");
    do {
        size_t length = strcspn(at, ", ");
        if (!lists(known, at, length))
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "%s must be among %s; not \"%.60s\"", option, known, at);
        at += length + strspn(at + length, ", ");
    } while (*at);
    return true;
}

static bool check_parts(const char *option, const char *list, Error *err)
{
    return check_among("textures, sounds, models, maps, pack", option, list, err);
}

static bool check_sounds(const char *option, const char *list, Error *err)
{
    return check_among("water, sky, slime, lava", option, list, err);
}

unsigned options_muted_sounds(const Options *options)
{
    static const char *const SOUNDS[] = {"water", "sky", "slime", "lava"};
    unsigned muted = 0;
    for (size_t i = 0; options->no_ambient && i < COUNT_OF(SOUNDS); i++)
        muted |= (unsigned)lists(options->no_ambient, SOUNDS[i], strlen(SOUNDS[i])) << i;
    return muted;
}

bool options_want_part(const Options *options, const char *part)
{
    return !options->only || lists(options->only, part, strlen(part));
}

#define FIELD(field, kind) .name = #field, .type = (kind), .offset = offsetof(Options, field)

static const Option TABLE[] = {
    {FIELD(target, OPTION_CHOICE), .read_by = READ_BY_PLAN | READ_BY_CLEAVE, .choices = TARGETS,
     .initial = "kerosene", .help = "The engine to compile for."},
    {FIELD(game, OPTION_CHOICE),
     .read_by = READ_BY_PLAN | READ_BY_CLEAVE | READ_BY_RADIANCE | READ_BY_VAULT, .choices = GAMES,
     .initial = "none",
     .help = "A game on Quake 3's formats: sets the target, the light's defaults and the package's "
             "files."},
    {FIELD(quality, OPTION_CHOICE),
     .read_by =
         READ_BY_PLAN | READ_BY_CLEAVE | READ_BY_UMBRA | READ_BY_RESONANCE | READ_BY_RADIANCE,
     .choices = QUALITIES, .initial = "normal",
     .help = "Trades time for quality; check gives only leaks and diagnostics."},
    {FIELD(dialect, OPTION_CHOICE), .read_by = READ_BY_CLEAVE | READ_BY_CONVERT,
     .choices = DIALECTS, .initial = "auto",
     .help = "Whose rules the source's textures, classes and lights follow."},
    {FIELD(tool_flags, OPTION_TEXT), .read_by = READ_BY_PLAN | READ_BY_CLEAVE | READ_BY_IN_PLACE,
     .help = "The flags of the compilers that the map was written for: \"-bsp2 -extra4\"."},
    {FIELD(map_name, OPTION_TEXT), .read_by = READ_BY_PLAN | READ_BY_MERGE,
     .check = options_check_map_name, .help = "Names the outputs."},
    {FIELD(entry, OPTION_TEXT), .read_by = READ_BY_PLAN,
     .help = "Build just this one of a project's maps."},
    {FIELD(only, OPTION_TEXT), .read_by = READ_BY_PLAN, .check = check_parts,
     .help = "Just these parts of a project, with commas between: textures, sounds, models, maps, "
             "pack."},
    {FIELD(package_files, OPTION_TEXT), .read_by = READ_BY_VAULT, .not_from_upload = true,
     .help =
         "Further files for a .pk3, as patterns with commas between: \"maps/NAME.cfg,docs/*\"."},
    {FIELD(package_version, OPTION_TEXT), .read_by = READ_BY_PLAN | READ_BY_MERGE, .initial = "1",
     .check = check_version, .help = "The version in the name of Unvanquished's .dpk."},
    {FIELD(stages, OPTION_TEXT), .read_by = READ_BY_PLAN, .not_from_upload = true,
     .help = "Further stages to run on each level, such as one for bots, with commas between."},
    {FIELD(ship, OPTION_SWITCH), .read_by = READ_BY_PLAN,
     .help = "Also zip the game's folder, without the engine."},
    {FIELD(previews, OPTION_SWITCH), .read_by = READ_BY_PLAN,
     .help = "Also make a GLB and two pictures of each map, or of its leak."},
    {FIELD(exposure, OPTION_NUMBER), .read_by = READ_BY_PREVIEW, .initial = "1", .least = 0.01,
     .most = 100, .help = "Multiplies the light in previews. 1 is as the engine shows it."},
    {FIELD(model_units, OPTION_SWITCH), .read_by = READ_BY_PLAN | READ_BY_FORGE,
     .help = "A project's OBJ files are in world units, not metres."},
    {FIELD(merge, OPTION_SWITCH), .read_by = READ_BY_PLAN,
     .help = "Make one pack of several builds, whose artifacts each fill a folder."},
    {FIELD(threads, OPTION_INTEGER), .read_by = READ_BY_ANY, .most = 256, .initial = "0",
     .local_only = true, .help = "Threads to use; 0 means one for each core."},

    {FIELD(ignore_leaks, OPTION_SWITCH), .read_by = READ_BY_CLEAVE,
     .help = "Compile a leaking map, without filling its outside."},
    {FIELD(no_fill, OPTION_SWITCH), .read_by = READ_BY_CLEAVE,
     .help = "Keep the outside and unreachable rooms."},
    {FIELD(cordon, OPTION_TEXT), .read_by = READ_BY_CLEAVE,
     .help = "Compile only this box: \"x0 y0 z0 x1 y1 z1\"."},
    {FIELD(no_cordon, OPTION_SWITCH), .read_by = READ_BY_CLEAVE,
     .help = "Ignore the map's own cordon."},
    {FIELD(external_textures, OPTION_SWITCH), .read_by = READ_BY_CLEAVE,
     .help = "For goldsrc: leave textures in their WADs, which players then need."},
    {FIELD(lit_water, OPTION_SWITCH), .read_by = READ_BY_CLEAVE, .initial = "true",
     .help = "Light liquids, where the map's _litwater does not say."},

    {FIELD(collision, OPTION_CHOICE), .read_by = READ_BY_CLEAVE | READ_BY_CONVERT,
     .choices = COLLISIONS, .initial = "auto",
     .help = "Whether a recipe collides as it declares, or exactly as it is drawn."},
    {FIELD(model, OPTION_SWITCH), .read_by = READ_BY_PLAN,
     .help = "Also give a recipe's building as NAME.model.glb."},

    {FIELD(umbra_fast, OPTION_SWITCH), .read_by = READ_BY_UMBRA, .stage_flag = "fast",
     .help = "Stop after the rough visibility pass."},
    {FIELD(no_ambient, OPTION_TEXT), .read_by = READ_BY_UMBRA, .check = check_sounds,
     .help =
         "For Quake: these make no ambient sound, with commas between: water, sky, slime, lava."},

    {FIELD(resonance_fast, OPTION_SWITCH), .read_by = READ_BY_RESONANCE, .stage_flag = "fast",
     .help = "Probe acoustics with fewer rays."},
    {FIELD(resonance_extra, OPTION_SWITCH), .read_by = READ_BY_RESONANCE, .stage_flag = "extra",
     .help = "Probe acoustics with more rays."},
    {FIELD(rooms, OPTION_SWITCH), .read_by = READ_BY_RESONANCE,
     .help = "Print the table of acoustic rooms."},

    {FIELD(radiance_fast, OPTION_SWITCH), .read_by = READ_BY_RADIANCE, .stage_flag = "fast",
     .help = "Light with one sample and no bounce."},
    {FIELD(samples, OPTION_INTEGER), .read_by = READ_BY_RADIANCE, .least = 1, .most = 8,
     .initial = "2", .help = "Light samples along each side of a luxel."},
    {FIELD(bounces, OPTION_INTEGER), .read_by = READ_BY_RADIANCE, .most = 8, .initial = "1",
     .help = "Bounces of light."},
    {FIELD(soft, OPTION_SWITCH), .read_by = READ_BY_RADIANCE,
     .help = "Blur the edges of shadows over one more luxel."},
    {FIELD(dirt, OPTION_SWITCH), .read_by = READ_BY_RADIANCE,
     .help = "Darken corners, as worldspawn's _dirt does; false turns all dirt off."},
    {FIELD(exhaustive, OPTION_SWITCH), .read_by = READ_BY_RADIANCE,
     .help = "Light without any shortcut, as a reference. Many times as slow."},
    {FIELD(scale, OPTION_NUMBER), .read_by = READ_BY_RADIANCE, .most = 1000, .initial = "1",
     .help = "Multiplies all light."},
    {FIELD(ambient_scale, OPTION_NUMBER), .read_by = READ_BY_RADIANCE, .most = 1000, .initial = "1",
     .help = "Multiplies ambient light."},
    {FIELD(cubemap_size, OPTION_INTEGER), .read_by = READ_BY_RADIANCE, .least = 4, .most = 256,
     .initial = "32", .help = "Texels along a side of a cubemap probe."},

    {FIELD(fail_on, OPTION_TEXT), .read_by = READ_BY_GATE | READ_BY_MERGE,
     .check = policy_check_codes,
     .help = "Fail on these diagnostics: note, warning or codes, with commas between."},
    {FIELD(max_faces, OPTION_INTEGER), .read_by = READ_BY_GATE | READ_BY_MERGE, .most = INT32_MAX,
     .help = "Fail if the level has more faces."},
    {FIELD(max_lights, OPTION_INTEGER), .read_by = READ_BY_GATE | READ_BY_MERGE, .most = INT32_MAX,
     .help = "Fail if the level has more lights."},
    {FIELD(max_size, OPTION_INTEGER), .read_by = READ_BY_GATE | READ_BY_MERGE, .most = INT32_MAX,
     .help = "Fail if the compiled level has more bytes."},
    {FIELD(require, OPTION_TEXT), .read_by = READ_BY_GATE | READ_BY_MERGE,
     .check = policy_check_rules,
     .help = "Fail unless an entity matches each CLASS[:KEY[=VALUE]], with commas between."},
    {FIELD(forbid, OPTION_TEXT), .read_by = READ_BY_GATE | READ_BY_MERGE,
     .check = policy_check_rules,
     .help = "Fail if an entity matches any CLASS[:KEY[=VALUE]], with commas between."},
};
_Static_assert(COUNT_OF(TABLE) <= 64, "Options.given has one bit a row");

const Option *option_at(size_t index)
{
    return index < COUNT_OF(TABLE) ? &TABLE[index] : NULL;
}

const Option *option_named(const char *name)
{
    for (const Option *option = TABLE; option < TABLE + COUNT_OF(TABLE); option++) {
        size_t i = 0;
        while (name[i] && (name[i] == '-' ? '_' : name[i]) == option->name[i])
            i++;
        if (!name[i] && !option->name[i])
            return option;
    }
    return NULL;
}

static uint64_t bit_of(const Option *option)
{
    return (uint64_t)1 << (option - TABLE);
}

static bool set_switch(bool *field, const Option *option, const char *value, Error *err)
{
    bool on = !*value || text_equal(value, "true") || text_equal(value, "1");
    if (!on && !text_equal(value, "false") && !text_equal(value, "0"))
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "%s must be true or false, not \"%.60s\"", option->name, value);
    *field = on;
    return true;
}

static bool set_number(void *field, const Option *option, const char *value, Error *err)
{
    bool whole = option->type == OPTION_INTEGER;
    const char *end = value + strlen(value);
    double number = 0;
    if (text_scan_number(value, end, &number) != end || number < option->least
        || number > option->most || (whole && number != floor(number)))
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "%s must be a %snumber from %.0f to %.0f, not \"%.60s\"", option->name,
                         whole ? "whole " : "", option->least, option->most, value);
    if (whole)
        *(int *)field = (int)number;
    else
        *(double *)field = number;
    return true;
}

static bool set_choice(int *field, const Option *option, const char *value, Error *err)
{
    char known[200] = "";
    for (int i = 0; option->choices[i]; i++) {
        if (text_equal(value, option->choices[i])) {
            *field = i;
            return true;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", option->choices[i]);
    }
    return error_set(err, ERROR_USAGE, "invalid_option", "%s must be one of %s, not \"%.60s\"",
                     option->name, known, value);
}

static bool store(Options *options, const Option *option, const char *value, Error *err)
{
    void *field = (char *)options + option->offset;
    switch (option->type) {
    case OPTION_SWITCH:
        return set_switch(field, option, value, err);
    case OPTION_INTEGER:
    case OPTION_NUMBER:
        return set_number(field, option, value, err);
    case OPTION_CHOICE:
        return set_choice(field, option, value, err);
    case OPTION_TEXT:
        if (option->check && !option->check(option->name, value, err))
            return false;
        *(const char **)field = value;
    }
    return true;
}

Options options_defaults(void)
{
    Options options = {0};
    Error unused;
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        if (TABLE[i].initial)
            store(&options, &TABLE[i], TABLE[i].initial, &unused);
    return options;
}

bool options_set(Options *options, const Option *option, const char *value, Error *err)
{
    if (!store(options, option, value, err))
        return false;
    options->given |= bit_of(option);
    if (option->choices == GAMES && options->game != GAME_NONE
        && !options_given(options, "target")) {
        options->target = (int)game_rules((GameName)options->game)->target;
        options->given |= bit_of(option_named("target"));
    }
    return true;
}

bool options_given(const Options *options, const char *name)
{
    const Option *option = option_named(name);
    return option && (options->given & bit_of(option));
}

static const char *text_of_value(Arena *arena, const json_t *value)
{
    if (json_is_string(value))
        return arena_text(arena, json_string_value(value), json_string_length(value));
    if (json_is_number(value))
        return arena_printf(arena, "%.17g", json_number_value(value));
    return json_is_true(value) ? "true" : json_is_false(value) ? "false" : NULL;
}

bool options_from_json(Arena *arena, Options *options, const json_t *object, Error *err)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)object, name, value)
    {
        const Option *option = option_named(name);
        if (!option || option->local_only)
            return error_set(err, ERROR_USAGE, "unknown_option", "there is no option \"%.60s\"",
                             name);
        const char *text = text_of_value(arena, value);
        if (!text)
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "%s must be a string, a number, true or false", option->name);
        if (!options_set(options, option, text, err))
            return false;
    }
    return true;
}

static json_t *value_of(const Options *options, const Option *option)
{
    const void *field = (const char *)options + option->offset;
    switch (option->type) {
    case OPTION_SWITCH:
        return json_boolean(*(const bool *)field);
    case OPTION_INTEGER:
        return json_integer(*(const int *)field);
    case OPTION_NUMBER:
        return json_real(*(const double *)field);
    case OPTION_CHOICE:
        return json_string(option->choices[*(const int *)field]);
    default:
        return event_string(*(const char *const *)field);
    }
}

json_t *options_to_json(const Options *options, unsigned read_by)
{
    json_t *object = json_object();
    for (const Option *option = TABLE; option < TABLE + COUNT_OF(TABLE); option++)
        if ((options->given & bit_of(option)) && (option->read_by & read_by) && !option->local_only)
            json_object_set_new(object, option->name, value_of(options, option));
    return object;
}

void options_inherit(Options *options, const Options *weaker)
{
    static const size_t SIZES[] = {[OPTION_SWITCH] = sizeof(bool),
                                   [OPTION_INTEGER] = sizeof(int),
                                   [OPTION_NUMBER] = sizeof(double),
                                   [OPTION_CHOICE] = sizeof(int),
                                   [OPTION_TEXT] = sizeof(const char *)};
    for (const Option *option = TABLE; option < TABLE + COUNT_OF(TABLE); option++)
        if (weaker->given & ~options->given & bit_of(option))
            memcpy((char *)options + option->offset, (const char *)weaker + option->offset,
                   SIZES[option->type]);
    options->given |= weaker->given;
}
