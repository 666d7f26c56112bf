#include "base/folder.h"
#include "base/text.h"
#include "clients/c/kilnctl/commands.h"
#include "clients/c/kilnctl/destination.h"
#include "clients/c/kilnctl/monitor.h"
#include "clients/c/library/gather.h"
#include "clients/c/system/system.h"

enum { WATCH_INTERVAL_MS = 100, CANCEL_TIMEOUT_MS = 5000 };

static const Flag CONTENT_FLAG = {"content", 0, "DIR",
                                  "A folder to find WADs and materials in. May be repeated."};
static const Flag WATCH_FLAG = {"watch", 0, NULL, "Build again whenever an input is saved."};
static const Flag EXPORT_FLAG = {"export", 0, "FILE",
                                 "An editor's export of the map, to send in its place."};
static const Flag MONITOR_FLAG = {"monitor", 0, "HOST:PORT",
                                  "Reports to Radiant's build monitor too, unless it is empty."};

/* These are the request's parameters of the same names. */
static const Flag LABEL_FLAG = {"label", 0, "KEY:VALUE", "Labels the build. May be repeated."};
static const Flag SUBJECT_FLAG = {"subject", 0, "NAME", "The owner's user that it is for."};
static const Flag CONTENT_SET_FLAG = {"content-set", 0, "NAME", "Content that the server keeps."};
static const Flag SUPERSEDE_FLAG = {"supersede", 0, "KEY",
                                    "Cancels builds with this key, instead of this map's last."};

typedef struct {
    Remote *remote;
    const char *input;
    Destination destination;
    TextList content, parameters, merged; /* each ends with NULL */
    bool watching;
    Monitor monitor;
} Order;

static void add_flag(Order *order, const Flag *flag, const char *name)
{
    Arena *arena = order->remote->arena;
    TextList values = flags_values(order->remote->arguments, flag);
    for (size_t i = 0; i < values.count; i++)
        LIST_PUSH(arena, &order->parameters, arena_printf(arena, "%s=%s", name, values.items[i]));
}

static const char *value_text(Arena *arena, const json_t *value)
{
    if (json_is_number(value))
        return arena_printf(arena, "%.17g", json_number_value(value));
    return json_is_string(value) ? json_string_value(value)
           : json_is_true(value) ? "true"
                                 : "false";
}

static void list_parameters(Order *order)
{
    Arena *arena = order->remote->arena;
    json_t *options = options_to_json(&order->remote->arguments->options, READ_BY_ANY), *value;
    const char *name;
    json_object_foreach(options, name, value) LIST_PUSH(
        arena, &order->parameters, arena_printf(arena, "%s=%s", name, value_text(arena, value)));
    json_decref(options);
    add_flag(order, &LABEL_FLAG, "label");
    add_flag(order, &SUBJECT_FLAG, "subject");
    add_flag(order, &CONTENT_SET_FLAG, "content_set");
    add_flag(order, &SUPERSEDE_FLAG, "supersede");
    LIST_PUSH(arena, &order->parameters, NULL);
}

static void print_event(void *context, const char *event_json)
{
    Order *order = context;
    remote_print_event(order->remote, event_json);
    json_t *event = order->monitor.connection ? json_loads(event_json, 0, NULL) : NULL;
    monitor_event(&order->monitor, event);
    json_decref(event);
}

static bool should_stop(void *context)
{
    const Order *order = context;
    return system_interrupted() || (order->watching && kiln_input_changed(order->remote->client));
}

static bool is_past(void *deadline_ms)
{
    return system_now_ms() > *(int64_t *)deadline_ms;
}

static void cancel(Remote *remote, const char *id)
{
    int64_t deadline_ms = system_now_ms() + CANCEL_TIMEOUT_MS;
    kiln_set_callbacks(remote->client, NULL, is_past, &deadline_ms);
    bool ok = kiln_cancel(remote->client, id) == KILN_OK;
    remote_say(remote, ok ? "cancelled the build" : "could not cancel the build");
}

static bool build_once(Order *order, Error *err)
{
    Remote *remote = order->remote;
    KilnClient *client = remote->client;
    char id[KILN_ID_SIZE];
    *remote->shown_error = '\0';
    kiln_set_callbacks(client, print_event, should_stop, order);
    KilnStatus status =
        order->remote->arguments->command == &MERGE_COMMAND
            ? kiln_merge(client, order->merged.items, order->parameters.items, id)
            : kiln_submit(client, order->input, order->content.items, order->parameters.items, id);
    if (status == KILN_OK) {
        remote_say(remote, arena_printf(remote->arena, "the build's id is %s", id));
        status = kiln_follow(client, id);
    }
    if (status == KILN_OK)
        status = destination_fill(remote, &order->destination, id);
    bool ok = remote_check(remote, status, err);
    if (status == KILN_INTERRUPTED && system_interrupted() && *id)
        cancel(remote, id);
    return ok;
}

static void await_save(Order *order)
{
    if (!should_stop(order))
        remote_say(order->remote, "waiting for a save");
    while (!should_stop(order))
        system_sleep_ms(WATCH_INTERVAL_MS);

    /* Editors save in steps, during which the file is short or absent. */
    uint64_t stamp;
    do {
        stamp = system_file_stamp(order->input);
        system_sleep_ms(WATCH_INTERVAL_MS);
    } while (!system_interrupted() && (!stamp || stamp != system_file_stamp(order->input)));
}

/* No save cures a wrong token or flag. A hash fails to match when a save lands in an upload. */
static bool is_hopeless(const Error *err)
{
    return (err->kind == ERROR_USAGE && !text_equal(err->code, "hash_mismatch"))
           || text_equal(err->code, "unreadable_file");
}

/* A save during a build ends the wait for it, and the next build supersedes it. */
static bool watch(Order *order, Error *err)
{
    while (!system_interrupted()) {
        bool failed = !build_once(order, err) && !text_equal(err->code, "interrupted");
        if (failed && is_hopeless(err))
            return false;
        if (failed && !err->reported)
            remote_say(order->remote, err->message);
        await_save(order);
    }
    return true;
}

/* While a region is set, Radiant passes the NAME.reg that it has written beside NAME.map. */
static void choose_input(Order *order)
{
    Remote *remote = order->remote;
    const char *given = remote->arguments->operands.items[0];
    const char *export = flags_value(remote->arguments, &EXPORT_FLAG);
    const char *map = text_with_extension(remote->arena, given, ".map");
    bool is_region = !export && text_ends_any_case(given, ".reg") && path_is_file(map);
    order->input = is_region ? map : input_with_extension(remote->arena, given);
    kiln_set_export(remote->client, is_region ? given : export);
}

static bool carry_out(Order *order, Error *err)
{
    if (!destination_read(order->remote, &order->destination, err)
        || !remote_trust(order->remote, err))
        return false;
    system_catch_interrupt();
    return order->watching ? watch(order, err) : build_once(order, err);
}

static bool build(Remote *remote, Error *err)
{
    const Arguments *arguments = remote->arguments;
    Order order = {.remote = remote,
                   .content = flags_values(arguments, &CONTENT_FLAG),
                   .watching = flags_value(arguments, &WATCH_FLAG) != NULL};
    LIST_PUSH(remote->arena, &order.content, NULL);
    for (size_t i = 0; i <= arguments->operands.count; i++)
        LIST_PUSH(remote->arena, &order.merged,
                  i < arguments->operands.count ? arguments->operands.items[i] : NULL);
    list_parameters(&order);
    choose_input(&order);
    const char *editor = flags_value(arguments, &MONITOR_FLAG);
    bool ok = (!editor || !*editor || monitor_open(&order.monitor, editor, err))
              && carry_out(&order, err);
    monitor_close(&order.monitor, ok ? NULL : err);
    return ok;
}

static bool run_build(const Arguments *arguments, Error *err)
{
    return remote_run(arguments, build, err);
}

const Command BUILD_COMMAND = {
    .name = "build",
    .usage = "INPUT [-o DIR] [--install GAME_DIR] [OPTIONS]",
    .summary = "Upload a map, folder or archive, follow its build, download and verify.",
    .run = run_build,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(DESTINATION_FLAGS, &CONTENT_FLAG, &WATCH_FLAG, &EXPORT_FLAG, &MONITOR_FLAG,
                   &LABEL_FLAG, &SUBJECT_FLAG, &CONTENT_SET_FLAG, &SUPERSEDE_FLAG, REMOTE_FLAGS),
    .read_by = READ_BY_ANY,
    .is_remote = true,
};

const Command MERGE_COMMAND = {
    .name = "merge",
    .usage = "ID... -o DIR [--map-name NAME]",
    .summary = "Make one signed pack of finished builds, download and verify it.",
    .run = run_build,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = FLAGS(DESTINATION_FLAGS, &LABEL_FLAG, &SUBJECT_FLAG, REMOTE_FLAGS),
    .read_by = READ_BY_MERGE,
    .is_remote = true,
};
