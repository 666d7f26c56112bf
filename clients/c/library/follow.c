/* Reading a build's events, and taking the stream up again where it broke. */
#include "base/text.h"
#include "clients/c/library/http.h"

enum { MOST_LINE_BYTES = 4 << 20 };

typedef struct {
    KilnClient *client;
    Buffer line;
    json_int_t last_seq;
    bool ended;
    json_t *build; /* as far as its events have told */
    RetryState retries;
} Follower;

static void name_local_file(const KilnClient *client, json_t *event)
{
    const char *file = member_text(event, "file");
    const char *local = NULL;
    for (size_t i = 0; *file && i < client->files.count; i++) {
        Located sent = client->files.items[i];
        if ((local ? text_equal : text_equal_any_case)(sent.path, file))
            local = sent.local;
    }
    if (local)
        json_object_set_new(event, "file", event_string(local));
}

static bool is_last(const json_t *event)
{
    const char *state = member_text(event, "state");
    return text_equal(member_text(event, "type"), "state")
           && (text_equal(state, "succeeded") || text_equal(state, "failed")
               || text_equal(state, "cancelled"));
}

static bool take_line(Follower *follower)
{
    json_t *event = json_loadb((const char *)follower->line.data, follower->line.size, 0, NULL);
    json_int_t seq = json_integer_value(json_object_get(event, "seq"));
    bool is_manifest = follower->ended && text_equal(member_text(event, "type"), "manifest");
    if (is_manifest)
        json_object_set(follower->build, "manifest", json_object_get(event, "text"));
    if (seq > follower->last_seq) {
        follower->last_seq = seq;
        follower->ended |= is_last(event);
        if (is_last(event))
            json_object_update(follower->build, event);
        if (text_equal(member_text(event, "type"), "artifact"))
            json_array_append(json_object_get(follower->build, "artifacts"), event);
        name_local_file(follower->client, event);
        client_tell(follower->client, event);
    }
    json_decref(event);
    follower->line.size = 0;
    return seq > 0 || is_manifest || client_bad_answer(follower->client, "a line that is no event");
}

/* An empty line is a heartbeat. It too shows that the link works, so the retries start afresh. */
static bool receive(void *context, Bytes data)
{
    Follower *follower = context;
    for (size_t i = 0; i < data.size; i++) {
        if (data.data[i] != '\n')
            buffer_u8(&follower->line, data.data[i]);
        else if (follower->line.size && !take_line(follower))
            return false;
        else
            follower->retries = (RetryState){0};
    }
    return follower->line.size <= MOST_LINE_BYTES
           || client_bad_answer(follower->client, "an endless event");
}

static bool follow(Follower *follower, const char *id)
{
    KilnClient *client = follower->client;
    for (;;) {
        const char *rest = arena_printf(&client->arena, "/events?after=%lld", follower->last_seq);
        Request request = {.path = client_build_path(client, id, rest),
                           .headers = {"Prefer: compact"},
                           .is_live = true,
                           .receive = receive,
                           .context = follower};
        follower->line.size = 0;
        Attempt attempt = http_attempt(client, &request, &follower->retries);
        if (follower->ended)
            return true;
        /* A server that is being restarted closes its streams properly. */
        if (attempt == ATTEMPT_DONE)
            error_set(&client->err, ERROR_SERVER, "network", "the events ended before the build");
        if (attempt == ATTEMPT_FAILED || !http_pause(client, &follower->retries))
            return false;
    }
}

KilnStatus kiln_follow(KilnClient *client, const char *id)
{
    client_begin(client);
    Follower follower = {.client = client, .line = {.arena = &client->arena}};
    follower.build = json_pack("{so s[]}", "id", event_string(id), "artifacts");
    bool ok = follow(&follower, id);
    json_decref(client->followed);
    client->followed = ok ? json_incref(follower.build) : NULL;
    json_decref(follower.build);
    return client_end(client, ok);
}
