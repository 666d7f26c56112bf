#include "server/config.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "server/names.h"
#include "server/sandbox/host.h"
#include "storage/clock.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

enum { MOST_THREADS = 256, MOST_COUNT = 1000000 };

static const int64_t USUAL_TASK_MEMORY_BYTES = INT64_C(4) << 30;

bool config_parse_number(SettingType type, const char *text, int64_t *out)
{
    static const struct {
        SettingType type;
        const char *unit;
        int64_t factor;
    } UNITS[] = {{SETTING_COUNT, "", 1},
                 {SETTING_SIZE, "", 1},
                 {SETTING_SIZE, "k", 1 << 10},
                 {SETTING_SIZE, "m", 1 << 20},
                 {SETTING_SIZE, "g", 1 << 30},
                 {SETTING_SIZE, "t", INT64_C(1) << 40},
                 {SETTING_DURATION, "ms", 1},
                 {SETTING_DURATION, "s", SECOND_MS},
                 {SETTING_DURATION, "m", MINUTE_MS},
                 {SETTING_DURATION, "h", HOUR_MS},
                 {SETTING_DURATION, "d", DAY_MS}};
    if (!isdigit((unsigned char)*text))
        return false;
    char *unit;
    int64_t number = strtoll(text, &unit, 10);
    unit += strspn(unit, " ");
    /* Small enough that sums of settings and times cannot overflow. */
    int64_t most = type == SETTING_COUNT ? MOST_COUNT : INT64_C(1) << 56;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (UNITS[i].type == type
            && (text_equal_any_case(unit, UNITS[i].unit) || (!number && !*unit)))
            return !__builtin_mul_overflow(number, UNITS[i].factor, out) && *out <= most;
    return false;
}

static bool set_number(int64_t *field, const Setting *setting, const char *value, Error *err)
{
    static const char *const FORMS[] = {[SETTING_COUNT] = "a whole number up to a million",
                                        [SETTING_SIZE] = "a size such as 512M or 4G",
                                        [SETTING_DURATION] = "a time such as 30s, 10m, 2h or 7d"};
    static const char *const UNITS[] = {
        [SETTING_COUNT] = "", [SETTING_SIZE] = " bytes", [SETTING_DURATION] = "ms"};
    if (!config_parse_number(setting->type, value, field))
        return error_set(err, ERROR_USAGE, "invalid_setting", "%s must be %s, not \"%.60s\"",
                         setting->name, FORMS[setting->type], value);
    return *field >= setting->least
           || error_set(err, ERROR_USAGE, "invalid_setting", "%s must be at least %lld%s",
                        setting->name, (long long)setting->least, UNITS[setting->type]);
}

static bool set_list(Arena *arena, TextList *field, const Setting *setting, const char *value,
                     Error *err)
{
    *field = (TextList){0};
    char *rest = arena_printf(arena, "%s", value);
    for (char *item; (item = strsep(&rest, " \t,"));) {
        if (!*item)
            continue;
        if (!setting->check_item(item))
            return error_set(err, ERROR_USAGE, "invalid_setting", "in %s, \"%.100s\" is not %s",
                             setting->name, item, setting->item_form);
        LIST_PUSH(arena, field, item);
    }
    return true;
}

/* Empty text and an empty list stand for the default. */
static bool set(Arena *arena, Config *config, const Setting *setting, const char *value, Error *err)
{
    void *field = (char *)config + setting->offset;
    if (setting->type == SETTING_LIST)
        return set_list(arena, field, setting, value, err);
    if (setting->type != SETTING_TEXT)
        return set_number(field, setting, value, err);
    *(const char **)field = *value ? value : setting->initial;
    return true;
}

/* A line of the file that sets something. */
typedef struct {
    SettingValue assignment;
    const char *owner; /* of its section, or NULL */
    uint32_t line;
} Entry;

typedef LIST(Entry) EntryList;

static bool is_quota(const Setting *setting)
{
    return setting->offset - offsetof(Config, quotas) < sizeof(Quotas);
}

static bool parse_section(Arena *arena, char *text, Entry *entry, Error *err)
{
    size_t length = strlen(text);
    bool ok = text_starts_any_case(text, "[owner ") && text[length - 1] == ']';
    text[length - 1] = '\0';
    entry->owner = ok ? text_trimmed(arena, text + strlen("[owner ")) : "";
    return name_is_plain(entry->owner)
           || error_set(err, ERROR_USAGE, "invalid_setting", "a section looks like [owner NAME]");
}

static bool parse_assignment(Arena *arena, char *text, Entry *entry, Error *err)
{
    const char *name = text_trimmed(arena, strsep(&text, "="));
    if (!text || strchr(name, ':')) /* the = of a URL's query; its password must not be quoted */
        return error_set(err, ERROR_USAGE, "invalid_setting", "a line looks like NAME = VALUE");
    const Setting *setting = setting_named(name);
    if (!setting)
        return error_set(err, ERROR_USAGE, "unknown_setting", "there is no setting \"%.60s\"",
                         name);
    if (entry->owner && !is_quota(setting))
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "%s is no quota, so it must stand before the first [owner]", name);
    char *value = text_trimmed(arena, text);
    size_t length = strlen(value);
    if (length >= 2 && value[0] == '"' && value[length - 1] == '"')
        value = arena_text(arena, value + 1, length - 2);
    entry->assignment = (SettingValue){setting, value};
    return true;
}

/* A comment starts at a # that begins the line or follows white space, but not within the quotes
 * around a value. A no-break space, as copied from a web page, would pass for part of a value. */
static bool cut_comment(char *line, Error *err)
{
    char *equals = strchr(line, '=');
    const char *value = equals ? equals + 1 + strspn(equals + 1, " \t") : NULL;
    for (char *at = line; *at; at++) {
        char *closing = at == value && *at == '"' ? strchr(at + 1, '"') : NULL;
        if (closing) {
            at = closing;
        } else if (*at == '#' && (at == line || isspace((unsigned char)at[-1]))) {
            *at = '\0';
            break;
        } else if (text_starts_any_case(at, "\u00A0")) {
            return error_set(
                err, ERROR_USAGE, "invalid_setting",
                "the line holds a no-break space: type a plain one, or quote the value");
        }
    }
    return true;
}

/* Cuts off the next line, which ends with LF, CR LF or a lone CR. NULL after the last. */
static char *next_line(char **rest)
{
    char *end = *rest ? strpbrk(*rest, "\r\n") : NULL;
    bool is_pair = end && end[0] == '\r' && end[1] == '\n';
    char *line = strsep(rest, "\r\n");
    if (is_pair)
        ++*rest;
    return line;
}

/* An editor may show these as line ends, so a comment that holds one could hide a setting. */
static bool check_line_breaks(const char *line, Error *err)
{
    static const char *const BREAKS[] = {"\v", "\f", "\xC2\x85", "\u2028", "\u2029"};
    for (size_t i = 0; i < COUNT_OF(BREAKS); i++) {
        const char *at = strstr(line, BREAKS[i]);
        if (at && strpbrk(at, "=["))
            return error_set(err, ERROR_USAGE, "invalid_setting",
                             "a line must end with LF, CR LF or CR, not with another separator");
    }
    return true;
}

static bool is_same_value(const SettingValue *a, const SettingValue *b)
{
    int64_t first, second;
    SettingType type = a->setting->type;
    return text_equal(a->value, b->value)
           || (config_parse_number(type, a->value, &first)
               && config_parse_number(type, b->value, &second) && first == second);
}

/* A list that is given again grows, as it does by a repeated flag. Sections of one owner are one.
 */
static bool add_entry(Arena *arena, EntryList *entries, Entry entry, Error *err)
{
    SettingValue *assignment = &entry.assignment;
    for (size_t i = entries->count; i-- > 0;) {
        const Entry *earlier = &entries->items[i];
        if (earlier->assignment.setting != assignment->setting
            || !text_equal(earlier->owner ? earlier->owner : "", entry.owner ? entry.owner : ""))
            continue;
        if (assignment->setting->type == SETTING_LIST)
            assignment->value =
                arena_printf(arena, "%s %s", earlier->assignment.value, assignment->value);
        else if (!is_same_value(&earlier->assignment, assignment)) /* either may hold a password */
            return error_set(err, ERROR_USAGE, "invalid_setting",
                             "%s has another value on line %u; remove one of the two",
                             assignment->setting->name, earlier->line);
        break;
    }
    LIST_PUSH(arena, entries, entry);
    return true;
}

static bool read_entries(Arena *arena, const char *file, EntryList *entries, Error *err)
{
    Bytes bytes;
    if (!file_read(arena, file, &bytes, err)) {
        err->kind = ERROR_USAGE;
        return false;
    }
    bytes = bytes_after_mark(bytes);
    char *rest = arena_text(arena, (const char *)bytes.data, bytes.size);
    if (strlen(rest) != bytes.size)
        return error_set(err, ERROR_USAGE, "invalid_setting", "%s is not UTF-8 text", file);
    Entry entry = {0};
    for (char *line; (line = next_line(&rest));) {
        entry.line++;
        if (!check_line_breaks(line, err) || !cut_comment(line, err))
            return error_locate(err, file, entry.line, 0);
        char *text = text_trimmed(arena, line);
        if (!*text)
            continue;
        bool ok = *text == '[' ? parse_section(arena, text, &entry, err)
                               : parse_assignment(arena, text, &entry, err)
                                     && add_entry(arena, entries, entry, err);
        if (!ok)
            return error_locate(err, file, entry.line, 0);
    }
    return true;
}

static bool apply_environment(Arena *arena, Config *config, Error *err)
{
    const Setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++) {
        char *name = arena_printf(arena, "KILND_%s", setting->name);
        for (char *at = name; *at; at++)
            *at = (char)toupper(*at);
        const char *value = getenv(name);
        if (value && !set(arena, config, setting, value, err))
            return error_locate(err, name, 0, 0);
    }
    return true;
}

static OwnerQuotas *find_owner(const Config *config, const char *owner)
{
    for (size_t i = 0; i < config->owners.count; i++)
        if (text_equal(config->owners.items[i].owner, owner))
            return &config->owners.items[i];
    return NULL;
}

/* An owner's section changes the general quotas as they finally stand. */
static bool apply_entry(Arena *arena, Config *config, const Entry *entry, Error *err)
{
    const SettingValue *assignment = &entry->assignment;
    if (!entry->owner)
        return set(arena, config, assignment->setting, assignment->value, err);
    if (!find_owner(config, entry->owner))
        LIST_PUSH(arena, &config->owners, (OwnerQuotas){entry->owner, config->quotas});
    OwnerQuotas *owner = find_owner(config, entry->owner);
    Config theirs = {.quotas = owner->quotas};
    bool ok = set(arena, &theirs, assignment->setting, assignment->value, err);
    owner->quotas = theirs.quotas;
    return ok;
}

static bool apply_entries(Arena *arena, Config *config, EntryList entries, bool of_owners,
                          const char *file, Error *err)
{
    for (size_t i = 0; i < entries.count; i++) {
        const Entry *entry = &entries.items[i];
        if ((entry->owner != NULL) == of_owners && !apply_entry(arena, config, entry, err))
            return error_locate(err, file, entry->line, 0);
    }
    return true;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static bool fit_to_host(Arena *arena, Config *config, Error *err)
{
    int64_t cores = host_cores(), memory_bytes = host_memory_bytes();
    config->threads = clamp(config->threads ? config->threads : cores, 1, MOST_THREADS);
    bool is_task_memory_given = config->task_memory_bytes;
    if (!is_task_memory_given)
        config->task_memory_bytes = USUAL_TASK_MEMORY_BYTES;
    if (!config->jobs)
        config->jobs = clamp(memory_bytes / config->task_memory_bytes, 1, cores);
    /* The last eighth is left to the daemon and the kernel. */
    if (!config->all_tasks_memory_bytes)
        config->all_tasks_memory_bytes =
            config->task_memory_bytes > memory_bytes / 8 * 7 / (config->jobs + QUICK_JOBS)
                ? memory_bytes / 8 * 7
                : config->task_memory_bytes * (config->jobs + QUICK_JOBS);
    /* The oldest task never gives way, so it must leave room for other users' small ones. */
    if (!is_task_memory_given)
        config->task_memory_bytes =
            clamp(config->all_tasks_memory_bytes / 4 * 3, 1, USUAL_TASK_MEMORY_BYTES);
    if (!config->tls_certificate != !config->tls_key)
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "tls_certificate and tls_key must be given together");
    if (!text_equal(config->role, "all") && !text_equal(config->role, "api"))
        return error_set(err, ERROR_USAGE, "invalid_setting", "role must be all or api");
    config->database_timeout_ms = clamp(config->database_timeout_ms, 0, HOUR_MS);
    config->lease_ms = clamp(config->lease_ms, 0, DAY_MS);
    const char *self = path_resolve(arena, "/proc/self/exe");
    if (!self)
        return config->kiln || error_from_errno(err, "cannot find the folder that kilnd lies in");
    const char *folder = path_folder(arena, self);
    if (!config->kiln)
        config->kiln = path_join(arena, folder, "kiln");
    if (!config->clients)
        config->clients = path_resolve(arena, path_join(arena, folder, "../lib/kilnd/clients"));
    return true;
}

static bool apply_values(Arena *arena, Config *config, SettingValues values, Error *err)
{
    for (size_t i = 0; i < values.count; i++)
        if (!set(arena, config, values.items[i].setting, values.items[i].value, err))
            return false;
    return true;
}

bool config_load(Arena *arena, SettingValues defaults, const char *file, SettingValues flags,
                 Config *out, Error *err)
{
    *out = (Config){0};
    const Setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++)
        if (setting->initial)
            set(arena, out, setting, setting->initial, err);
    EntryList entries = {0};
    return apply_values(arena, out, defaults, err)
           && (!file || read_entries(arena, file, &entries, err))
           && apply_entries(arena, out, entries, false, file, err)
           && apply_environment(arena, out, err) && apply_values(arena, out, flags, err)
           && apply_entries(arena, out, entries, true, file, err) && fit_to_host(arena, out, err);
}

const Quotas *config_quotas(const Config *config, const char *owner)
{
    const OwnerQuotas *own = find_owner(config, owner);
    return own ? &own->quotas : &config->quotas;
}
