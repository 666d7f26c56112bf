/* The commands other than `build`. */
#include "clients/c/kilnctl/commands.h"

#include "base/text.h"
#include "clients/c/kilnctl/destination.h"
#include "clients/c/library/http.h"

static const Flag STATE_FLAG = {"state", 0, "NAME", "Only builds in this state."};
static const Flag LABEL_FLAG = {"label", 0, "KEY:VALUE", "Only builds with this label."};
static const Flag LIMIT_FLAG = {"limit", 0, "N", "At most this many, up to 200. Default: 50."};
static const Flag CURSOR_FLAG = {"cursor", 0, "TEXT", "Go on from the `next` of an earlier list."};

static const char *operand(const Remote *remote)
{
    return remote->arguments->operands.items[0];
}

static bool login(Remote *remote, Error *err)
{
    json_t *builds = NULL;
    const char *keys;
    bool ok = remote_get(remote, "/v1/builds?limit=1", &builds, err); /* tries the token */
    json_decref(builds);
    if (!ok || !remote_fresh_keys(remote, &keys, err)
        || !remote_check(remote, kiln_trust(remote->client, keys), err))
        return false;
    profile_set(&remote->profile, remote->server, "token", remote->token);
    profile_set(&remote->profile, remote->server, "keys", keys);
    if (remote->ca_file)
        profile_set(&remote->profile, remote->server, "ca_file", remote->ca_file);
    profile_set_server(&remote->profile, remote->server);
    if (!profile_save(&remote->profile, err))
        return false;
    remote_say(remote, arena_printf(remote->arena, "saved the token and key of %s in %s",
                                    remote->server, remote->profile.path));
    return true;
}

/* For people, a list keeps only these members of each build. */
static json_t *brief_list(json_t *answer)
{
    static const char *const COLUMNS[] = {"id", "state", "created", "name"};
    json_t *builds = json_object_get(answer, "builds");
    for (size_t i = 0; i < json_array_size(builds); i++) {
        json_t *row = json_object();
        for (size_t j = 0; j < COUNT_OF(COLUMNS); j++)
            json_object_set(row, COLUMNS[j],
                            json_object_get(json_array_get(builds, i), COLUMNS[j]));
        json_array_set_new(builds, i, row);
    }
    if (json_is_null(json_object_get(answer, "next")))
        json_object_del(answer, "next");
    return answer;
}

static bool list(Remote *remote, Error *err)
{
    const Arguments *arguments = remote->arguments;
    Buffer path = {.arena = remote->arena};
    const char *separator = "?";
    buffer_text(&path, "/v1/builds");
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const GivenFlag *given = &arguments->flags.items[i];
        if (given->flag != &STATE_FLAG && given->flag != &LABEL_FLAG && given->flag != &LIMIT_FLAG
            && given->flag != &CURSOR_FLAG)
            continue;
        buffer_printf(&path, "%s%s=%s", separator, given->flag->name,
                      http_escape(remote->arena, given->value));
        separator = "&";
    }
    json_t *answer;
    if (!remote_get(remote, buffer_string(&path), &answer, err))
        return false;
    console_document(arguments->json, arguments->json ? answer : brief_list(answer));
    return true;
}

static bool status(Remote *remote, Error *err)
{
    const char *path =
        arena_printf(remote->arena, "/v1/builds/%s", http_escape(remote->arena, operand(remote)));
    json_t *build;
    if (!remote_get(remote, path, &build, err))
        return false;
    console_document(remote->arguments->json, build);
    return true;
}

static bool logs(Remote *remote, Error *err)
{
    kiln_set_callbacks(remote->client, remote_print_event, NULL, remote);
    return remote_check(remote, kiln_follow(remote->client, operand(remote)), err);
}

static bool cancel(Remote *remote, Error *err)
{
    return remote_check(remote, kiln_cancel(remote->client, operand(remote)), err)
           && status(remote, err);
}

static bool get(Remote *remote, Error *err)
{
    Destination destination;
    kiln_set_callbacks(remote->client, remote_print_event, NULL, remote);
    return destination_read(remote, &destination, err) && remote_trust(remote, err)
           && remote_check(remote, destination_fill(remote, &destination, operand(remote)), err);
}

static bool verify(Remote *remote, Error *err)
{
    destination_name_artifacts(remote);
    if (!remote->arguments->json)
        kiln_set_callbacks(remote->client, remote_print_event, NULL, remote);
    if (!remote_trust(remote, err)
        || !remote_check(remote, kiln_verify(remote->client, operand(remote)), err))
        return false;
    console_document(remote->arguments->json, json_pack("{sb}", "verified", true));
    return true;
}

static bool run_login(const Arguments *arguments, Error *err)
{
    return remote_run(arguments, login, err);
}

const Command LOGIN_COMMAND = {
    .name = "login",
    .usage = "[--server URL] [--token-file FILE] [--pubkey FILE]",
    .summary = "Save a server, its token and its key for later commands.",
    .run = run_login,
    .flags = FLAGS(REMOTE_FLAGS),
};

static bool run_list(const Arguments *arguments, Error *err)
{
    return remote_run(arguments, list, err);
}

const Command LIST_COMMAND = {
    .name = "list",
    .usage = "[OPTIONS]",
    .summary = "List builds, newest first.",
    .run = run_list,
    .flags = FLAGS(&STATE_FLAG, &LABEL_FLAG, &LIMIT_FLAG, &CURSOR_FLAG, REMOTE_FLAGS),
};

static bool run_status(const Arguments *arguments, Error *err)
{
    return remote_run(arguments, status, err);
}

const Command STATUS_COMMAND = {
    .name = "status",
    .usage = "ID",
    .summary = "Describe a build.",
    .run = run_status,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(REMOTE_FLAGS),
};

static bool run_logs(const Arguments *arguments, Error *err)
{
    return remote_run(arguments, logs, err);
}

const Command LOGS_COMMAND = {
    .name = "logs",
    .usage = "ID",
    .summary = "Print a build's events, and follow it to its end.",
    .run = run_logs,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(REMOTE_FLAGS),
};

static bool run_cancel(const Arguments *arguments, Error *err)
{
    return remote_run(arguments, cancel, err);
}

const Command CANCEL_COMMAND = {
    .name = "cancel",
    .usage = "ID",
    .summary = "Cancel a build.",
    .run = run_cancel,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(REMOTE_FLAGS),
};

static bool run_get(const Arguments *arguments, Error *err)
{
    return remote_run(arguments, get, err);
}

const Command GET_COMMAND = {
    .name = "get",
    .usage = "ID -o DIR",
    .summary = "Download and verify a build's artifacts.",
    .run = run_get,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(DESTINATION_FLAGS, REMOTE_FLAGS),
};

static bool run_verify(const Arguments *arguments, Error *err)
{
    return remote_run(arguments, verify, err);
}

const Command VERIFY_COMMAND = {
    .name = "verify",
    .usage = "DIR",
    .summary = "Check the signatures of a downloaded folder.",
    .run = run_verify,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&ARTIFACT_FLAG, REMOTE_FLAGS),
};
