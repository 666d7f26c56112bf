#include "server/commands.h"

#include "base/text.h"

#include <stdlib.h>

const Flag FLAG_CONFIG = {"config", 0, "FILE", "The config file; also KILND_CONFIG."};
const Flag FLAG_OWNER = {"owner", 0, "NAME", "Whose builds the new token sees."};
const Flag FLAG_SUBJECT = {"subject", 0, "NAME", "Narrows it to one of the owner's users."};
const Flag FLAG_SCOPES = {"scopes", 0, "LIST",
                          "Of read, build, manage, tokens, webhooks, metrics and admin. "
                          "Default: read,build."};
const Flag FLAG_EXPIRES = {"expires", 0, "TIME", "Such as 12h or 90d. Default: never."};
const Flag FLAG_NOTE = {"note", 0, "TEXT", "What it is for."};

static const char *flag_name(Arena *arena, const Setting *setting)
{
    char *name = arena_printf(arena, "%s", setting->name);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    return name;
}

const Flag *const *command_setting_flags(Arena *arena)
{
    static const char *const VALUES[] = {[SETTING_TEXT] = "TEXT",
                                         [SETTING_LIST] = "LIST",
                                         [SETTING_COUNT] = "N",
                                         [SETTING_SIZE] = "SIZE",
                                         [SETTING_DURATION] = "TIME"};
    LIST(const Flag *) flags = {0};
    LIST_PUSH(arena, &flags, &FLAG_CONFIG);
    const Setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++) {
        Flag *flag = NEW(arena, Flag, 1);
        *flag = (Flag){flag_name(arena, setting), 0, VALUES[setting->type], setting->help};
        if (setting->initial)
            flag->help = arena_printf(arena, "%s Default: %s.", setting->help, setting->initial);
        LIST_PUSH(arena, &flags, flag);
    }
    LIST_PUSH(arena, &flags, NULL);
    return flags.items;
}

bool command_config(const Arguments *arguments, Config *out, Error *err)
{
    return command_config_over(arguments, (SettingValues){0}, out, err);
}

bool command_config_over(const Arguments *arguments, SettingValues defaults, Config *out,
                         Error *err)
{
    SettingValues values = {0};
    const Setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++) {
        const char *name = flag_name(arguments->arena, setting), *value = NULL;
        for (size_t j = 0; j < arguments->flags.count; j++) {
            const GivenFlag *given = &arguments->flags.items[j];
            if (text_equal(given->flag->name, name))
                value = value && setting->type == SETTING_LIST
                            ? arena_printf(arguments->arena, "%s %s", value, given->value)
                            : given->value;
        }
        if (value)
            LIST_PUSH(arguments->arena, &values, (SettingValue){setting, value});
    }
    const char *file = flags_value(arguments, &FLAG_CONFIG);
    file = file ? file : getenv("KILND_CONFIG");
    return config_load(arguments->arena, defaults, file && *file ? file : NULL, values, out, err);
}

bool command_needs_cluster(const Arguments *arguments, const Config *config, Error *err)
{
    return (config->database && config->blobs)
           || error_set(err, ERROR_USAGE, "usage",
                        "kilnd %s needs --database postgres://... and --blobs s3://...",
                        arguments->command->name);
}
