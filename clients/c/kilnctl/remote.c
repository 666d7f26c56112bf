#include "clients/c/kilnctl/remote.h"

#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/client.h"

#include <stdlib.h>

#define DEFAULT_SERVER "http://127.0.0.1:8640"

const Flag SERVER_FLAG = {"server", 0, "URL", "Also KILN_SERVER. Default: " DEFAULT_SERVER "."};
const Flag TOKEN_FILE_FLAG = {
    "token-file", 0, "FILE",
    "Holds the token; - is standard input. KILN_TOKEN may hold the token itself."};
const Flag PUBKEY_FLAG = {"pubkey", 0, "FILE",
                          "The server's public key, as a file or as its text. Also KILN_PUBKEY. "
                          "Without one, the key is pinned on first use."};
const Flag CA_FILE_FLAG = {"ca-file", 0, "FILE",
                           "Certificates to check an https server by. Also KILN_CA_FILE."};

static const char *setting(const Remote *remote, const Flag *flag, const char *variable)
{
    const char *value = flag ? flags_value(remote->arguments, flag) : NULL;
    value = value ? value : getenv(variable);
    return value && *value ? value : NULL;
}

static bool read_text(Remote *remote, const char *path, const char **out, Error *err)
{
    Bytes text;
    if (!(text_equal(path, "-") ? disk_read_input(remote->arena, &text, err)
                                : disk_read(remote->arena, path, &text, err))) {
        err->kind = ERROR_USAGE;
        return false;
    }
    *out = text_trimmed(remote->arena, (const char *)bytes_after_mark(text).data);
    return true;
}

static bool choose_server_and_token(Remote *remote, Error *err)
{
    const char *server = setting(remote, &SERVER_FLAG, "KILN_SERVER");
    server = server ? server : profile_server(&remote->profile);
    char *plain = text_trimmed(remote->arena, server ? server : DEFAULT_SERVER);
    plain[strcspn(plain, "#")] = '\0'; /* of an address that was copied from the browser */
    for (size_t length = strlen(plain); length && plain[length - 1] == '/';)
        plain[--length] = '\0';
    remote->server = plain;
    /* libcurl would guess http, and so show the token to the whole network. */
    if (!strstr(plain, "://") && !profile_get(&remote->profile, plain, "token"))
        return error_set(
            err, ERROR_USAGE, "usage",
            "the server's address must start with https:// or http://, and \"%.200s\" does not",
            plain);

    const char *file = flags_value(remote->arguments, &TOKEN_FILE_FLAG);
    if (file)
        return read_text(remote, file, &remote->token, err)
               && (*remote->token
                   || error_set(err, ERROR_USAGE, "unauthorized", "%s holds no token",
                                text_equal(file, "-") ? "standard input" : file));
    const char *token = setting(remote, NULL, "KILN_TOKEN");
    remote->token = token ? token : profile_get(&remote->profile, plain, "token");
    return true;
}

/* Made absolute, since `login` saves it for use from any folder. */
static bool choose_ca_file(Remote *remote, Error *err)
{
    const char *file = setting(remote, &CA_FILE_FLAG, "KILN_CA_FILE");
    file = file ? file : profile_get(&remote->profile, remote->server, "ca_file");
    remote->ca_file = file ? path_resolve(remote->arena, file) : NULL;
    return !file || remote->ca_file
           || error_set(err, ERROR_USAGE, "unreadable_file", "there is no certificate file %s",
                        file);
}

bool remote_run(const Arguments *arguments, bool (*work)(Remote *, Error *), Error *err)
{
    Remote remote = {.arguments = arguments,
                     .arena = arguments->arena,
                     .console = console_open(arguments->json, false)};
    bool ok = profile_open(remote.arena, &remote.profile, err)
              && choose_server_and_token(&remote, err) && choose_ca_file(&remote, err);
    if (ok) {
        remote.client = kiln_open(remote.server, remote.token);
        kiln_set_ca_file(remote.client, remote.ca_file);
        ok = work(&remote, err);
    }
    console_clear(&remote.console);
    kiln_close(remote.client);
    profile_close(&remote.profile);
    return ok;
}

bool remote_check(const Remote *remote, KilnStatus status, Error *err)
{
    if (status == KILN_OK)
        return true;
    const char *code = kiln_error_code(remote->client);
    bool lacks_token = text_equal(code, "unauthorized") && !(remote->token && *remote->token);
    error_set(err, status == KILN_INTERRUPTED ? ERROR_SERVER : (ErrorKind)status, code, "%s",
              lacks_token ? "no token: give --token-file or KILN_TOKEN, or run kilnctl login"
                          : kiln_error_message(remote->client));
    err->reported = *code && text_equal(code, remote->shown_error);
    return false;
}

bool remote_get(Remote *remote, const char *path, json_t **out, Error *err)
{
    const char *text;
    if (!remote_check(remote, kiln_get(remote->client, path, &text), err))
        return false;
    *out = json_loads(text, 0, NULL);
    return *out || error_set(err, ERROR_SERVER, "bad_answer", "%s is no kilnd", remote->server);
}

bool remote_fresh_keys(Remote *remote, const char **out, Error *err)
{
    const char *given = setting(remote, &PUBKEY_FLAG, "KILN_PUBKEY");
    if (given) {
        *out = given;
        return key_ring_add(remote->arena, &(KeyRing){0}, given)
               || read_text(remote, given, out, err);
    }
    json_t *answer;
    if (!remote_get(remote, "/v1/keys", &answer, err))
        return false;
    const json_t *keys = json_object_get(answer, "keys");
    Buffer text = {.arena = remote->arena};
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const char *key = member_text(json_array_get(keys, i), "public_key");
        buffer_printf(&text, "%s\n", key);
        remote_say(remote, arena_printf(remote->arena,
                                        "pinning the key %s of %s; compare it with "
                                        "the operator's kilnd.pub",
                                        key, remote->server));
    }
    json_decref(answer);
    *out = buffer_string(&text);
    return true;
}

bool remote_trust(Remote *remote, Error *err)
{
    bool is_given = setting(remote, &PUBKEY_FLAG, "KILN_PUBKEY") != NULL;
    const char *keys = is_given ? NULL : profile_get(&remote->profile, remote->server, "keys");
    bool is_first_use = !is_given && !keys;
    if ((!keys && !remote_fresh_keys(remote, &keys, err))
        || !remote_check(remote, kiln_trust(remote->client, keys), err))
        return false;
    if (!is_first_use)
        return true;
    profile_set(&remote->profile, remote->server, "keys", keys);
    return profile_save(&remote->profile, err);
}

void remote_print_event(void *context, const char *event_json)
{
    Remote *remote = context;
    json_t *event = json_loads(event_json, 0, NULL);
    if (!*remote->shown_error && text_equal(member_text(event, "severity"), "error"))
        snprintf(remote->shown_error, sizeof remote->shown_error, "%s", member_text(event, "code"));
    console_event(&remote->console, event);
    json_decref(event);
}

void remote_say(Remote *remote, const char *message)
{
    json_t *event = event_log("kilnctl", message);
    console_event(&remote->console, event);
    json_decref(event);
}
