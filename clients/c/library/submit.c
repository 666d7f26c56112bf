/* Starting a build: hash the files, send those that the server lacks, then ask for the build. */
#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/copies.h"
#include "clients/c/library/install.h"
#include "clients/c/library/upload.h"
#include "clients/c/system/system.h"
#include "contract/policy.h"
#include "contract/project.h"

#include <sodium.h>

enum {
    MOST_UPLOAD_ROUNDS = 3,
    SHORT_DIFFERENCE_BYTES = 16 << 10, /* sent sooner than the server is asked if it needs it */
    LEAST_COPIED_BYTES = 16 << 10,     /* of a file that is no map */
    MOST_COPIED_BYTES = 128 << 20,     /* of all those together */
};

typedef struct {
    KilnClient *client;
    Arena *arena;
    const char *input;
    Buffer path; /* of the request, with its query so far */
    Digest *digests;
    const char *of_subject; /* the query of a blob's routes, so that its files are that subject's */
    bool goes_whole;        /* the server takes no differences */
} Submission;

static TextList list_of(Arena *arena, const char *const *texts)
{
    TextList list = {0};
    for (; texts && *texts; texts++)
        LIST_PUSH(arena, &list, *texts);
    return list;
}

static void add_parameter(Submission *submission, const char *name, const char *value)
{
    Arena *arena = submission->arena;
    buffer_printf(&submission->path, "%s%s=%s", submission->path.size ? "&" : "/v1/builds?",
                  http_escape(arena, name), http_escape(arena, text_as_utf8(arena, value)));
}

/* NULL if it is not among them. */
static const char *parameter_value(TextList parameters, const char *name)
{
    for (size_t i = 0; i < parameters.count; i++)
        if (!strncmp(parameters.items[i], name, strlen(name))
            && parameters.items[i][strlen(name)] == '=')
            return parameters.items[i] + strlen(name) + 1;
    return NULL;
}

/* Editors stop a tool with SIGKILL, which leaves its build running. The key is hashed so that the
 * server does not learn the path. */
static void add_supersede_key(Submission *submission, TextList given)
{
    Arena *arena = submission->arena;
    const char *place = path_resolve(arena, submission->input);
    const char *target = parameter_value(given, "target"), *game = parameter_value(given, "game");
    Digest digest = digest_of_bytes(
        bytes_of_text(arena_printf(arena, "%s:%s:%s:%s", system_host_name(arena),
                                   place ? place : "", target ? target : "", game ? game : "")));
    add_parameter(submission, "supersede", arena_printf(arena, "%.32s", digest.sha256));
}

static void add_parameters(Submission *submission, TextList given, bool is_map)
{
    bool supersedes = false;
    for (size_t i = 0; i < given.count; i++) {
        const char *text = given.items[i], *equals = strchr(text, '=');
        const char *name = arena_text(submission->arena, text, strcspn(text, "="));
        supersedes |= text_equal(name, "supersede");
        if (equals && text_equal(name, "subject"))
            submission->of_subject = arena_printf(
                submission->arena, "?subject=%s",
                http_escape(submission->arena, text_as_utf8(submission->arena, equals + 1)));
        if (!is_map || !text_equal(name, "entry"))
            add_parameter(submission, name, equals ? equals + 1 : "true");
    }
    if (!supersedes && submission->input)
        add_supersede_key(submission, given);
    const char *first = is_map ? submission->client->files.items[0].path : "";
    if (strchr(first, '/'))
        add_parameter(submission, "entry", first);
}

/* The server cannot know of them, so `fail_on` is judged here. */
static bool tell_refusals(KilnClient *client, RefusalList refusals, const char *fail_on)
{
    for (size_t i = 0; i < refusals.count; i++)
        client_diagnose(client, "upload",
                        &(Diagnostic){SEVERITY_WARNING, refusals.items[i].code,
                                      refusals.items[i].message, REFUSAL_HINT});
    for (size_t i = 0; i < refusals.count; i++)
        if (policy_fails_on(&client->arena, fail_on, refusals.items[i].code, "warning"))
            return error_set(&client->err, ERROR_INPUT, "policy_diagnostic",
                             "fail_on refuses the warning \"%s\"", refusals.items[i].code);
    return true;
}

/* The game's folder is often a content folder too. */
static void leave_out_installed(KilnClient *client)
{
    LocatedList *files = &client->files;
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (text_equal(files->items[i].local, client->input)
            || !install_left(client, files->items[i].local))
            files->items[kept++] = files->items[i];
    files->count = kept;
}

static bool gather(KilnClient *client, const char *input, TextList content, TextList parameters)
{
    const char *flags = parameter_value(parameters, "tool_flags");
    Arena *arena = &client->upload;
    arena_destroy(arena);
    client->files = (LocatedList){0};
    client->input = input = arena_printf(arena, "%s", input);
    RefusalList refusals = {0};
    bool ok = true;
    if (client->export && (path_is_folder(input) || !project_is_map(input)))
        ok = error_set(&client->err, ERROR_USAGE, "usage", "only a map can have an export");
    else if (*input && path_is_folder(input))
        ok = gather_project(arena, input, content, flags, &client->files, &refusals, &client->err);
    else if (project_is_map(input))
        ok = gather_map(arena, input, client->export ? client->export : input, content, flags,
                        &client->files, &refusals, &client->err);
    else if (!path_is_file(input))
        ok = error_set(&client->err, ERROR_INPUT, "unreadable_file",
                       "there is no file or folder %s", input);
    else if (content.count)
        ok = error_set(&client->err, ERROR_USAGE, "usage",
                       "an archive is sent as it is, so it must hold its own content");
    else if ((ok = project_check_input(arena, input, content, &client->err)))
        LIST_PUSH(arena, &client->files, (Located){text_file_name(input), input});
    ok = ok && tell_refusals(client, refusals, parameter_value(parameters, "fail_on"));
    leave_out_installed(client);

    client->stamps = NEW(arena, uint64_t, client->files.count);
    for (size_t i = 0; i < client->files.count; i++) {
        client->files.items[i].path = text_as_utf8(arena, client->files.items[i].path);
        client->stamps[i] = system_file_stamp(client->files.items[i].local);
    }
    return ok
           && (client->files.count
               || error_set(&client->err, ERROR_INPUT, "empty_upload", "%s holds no files", input));
}

static bool hash_files(Submission *submission)
{
    KilnClient *client = submission->client;
    submission->digests = NEW(submission->arena, Digest, client->files.count);
    for (size_t i = 0; i < client->files.count; i++)
        if (client_is_interrupted(client)
            || !cache_digest_of_source(client, client->files.items[i].local,
                                       &submission->digests[i]))
            return false;
    return true;
}

/* The count of files if none has that hash. */
static size_t file_with_hash(const Submission *submission, const json_t *hash)
{
    const char *sha256 = json_string_value(hash);
    size_t i = 0, count = submission->client->files.count;
    while (i < count && !(sha256 && text_equal(submission->digests[i].sha256, sha256)))
        i++;
    return i;
}

static const char *copy_label(const Submission *submission, size_t index)
{
    const char *path =
        path_resolve(submission->arena, submission->client->files.items[index].local);
    return arena_printf(submission->arena, "sent %s %s", submission->of_subject, path ? path : "");
}

static bool is_as_last_sent(const Submission *submission, size_t index)
{
    const char *sha256 = copies_hash(submission->client, copy_label(submission, index));
    return sha256 && text_equal(sha256, submission->digests[index].sha256);
}

/* From the file as it was last sent. Empty if there is none to make. */
static Bytes difference_of(const Submission *submission, size_t index, Arena *arena)
{
    KilnClient *client = submission->client;
    Dictionary earlier, file;
    Bytes difference;
    bool ok = !submission->goes_whole && !is_as_last_sent(submission, index)
              && copies_load(client, arena, copy_label(submission, index), &earlier)
              && dictionary_of_file(arena, client->files.items[index].local, &file)
              && difference_make(arena, &earlier, file.bytes, &difference);
    return ok ? difference : (Bytes){0};
}

static bool refuses_difference(Submission *submission)
{
    const char *code = submission->client->err.code;
    submission->goes_whole |= text_equal(code, "unsupported_encoding");
    return submission->goes_whole || text_equal(code, "unknown_dictionary")
           || text_equal(code, "hash_mismatch") || text_equal(code, "invalid_body");
}

static bool put_blob(Submission *submission, size_t index, Bytes difference)
{
    KilnClient *client = submission->client;
    const Located *file = &client->files.items[index];
    const Digest *digest = &submission->digests[index];
    client_log(client, "upload",
               difference.size ? "%s, a difference of %llu bytes" : "%s, %llu bytes",
               text_file_name(file->path),
               (unsigned long long)(difference.size ? difference.size : digest->size));
    Request request = {.method = "PUT",
                       .path = arena_printf(submission->arena, "/v1/blobs/%s%s", digest->sha256,
                                            submission->of_subject)};
    Upload upload = {file->local, digest, submission->of_subject, difference};
    return upload_send(client, &upload, &request, &(Bytes){0});
}

static bool send_blob(Submission *submission, size_t index)
{
    KilnClient *client = submission->client;
    Arena scratch = {0};
    Bytes difference = difference_of(submission, index, &scratch);
    bool ok = put_blob(submission, index, difference)
              || (difference.size && refuses_difference(submission)
                  && put_blob(submission, index, (Bytes){0}));
    arena_destroy(&scratch);
    client->meter.done += submission->digests[index].size;
    if (ok)
        client_progress(client, 0);
    return ok;
}

/* After most edits the server lacks only the map, and to ask it would cost a round trip. `*is_sent`
 * tells whether it is worth asking for the build at once. */
static bool send_edit(Submission *submission, bool *is_sent)
{
    Arena scratch = {0};
    Bytes difference = difference_of(submission, 0, &scratch);
    bool is_short = difference.size && difference.size <= SHORT_DIFFERENCE_BYTES;
    *is_sent = is_short ? put_blob(submission, 0, difference) : is_as_last_sent(submission, 0);
    arena_destroy(&scratch);
    if (*is_sent || !is_short)
        return true;
    if (!refuses_difference(submission))
        return false;
    copies_forget(submission->client, copy_label(submission, 0));
    return true;
}

static void keep_copies(const Submission *submission)
{
    KilnClient *client = submission->client;
    uint64_t bytes = 0;
    for (size_t i = 0; i < client->files.count; i++) {
        const char *local = client->files.items[i].local;
        uint64_t size = submission->digests[i].size;
        if (project_is_map(client->files.items[i].path)
            || (size >= LEAST_COPIED_BYTES && size <= DIFFERENCE_MOST_FILE_BYTES
                && (bytes += size) <= MOST_COPIED_BYTES))
            copies_keep(client, copy_label(submission, i), local, &submission->digests[i]);
    }
    copies_trim(client);
}

static bool send_blobs(Submission *submission, const json_t *hashes)
{
    KilnClient *client = submission->client;
    size_t *indices = NEW(submission->arena, size_t, json_array_size(hashes));
    client->meter = (Meter){.stage = "upload"};
    for (size_t i = 0; i < json_array_size(hashes); i++) {
        indices[i] = file_with_hash(submission, json_array_get(hashes, i));
        if (indices[i] == client->files.count)
            return client_bad_answer(client, "a hash that it was not asked about");
        client->meter.total += submission->digests[indices[i]].size;
    }
    for (size_t i = 0; i < json_array_size(hashes); i++)
        if (!send_blob(submission, indices[i]))
            return false;
    return true;
}

static bool send_missing(Submission *submission)
{
    KilnClient *client = submission->client;
    json_t *hashes = json_array(), *question = json_pack("{so}", "sha256", hashes), *answer;
    for (size_t i = 0; i < client->files.count; i++)
        json_array_append_new(hashes, json_string(submission->digests[i].sha256));
    Request request = {
        .method = "POST",
        .path = arena_printf(submission->arena, "/v1/blobs/missing%s", submission->of_subject),
        .json = question};
    bool ok = http_json(client, &request, &answer)
              && send_blobs(submission, json_object_get(answer, "missing"));
    json_decref(question);
    json_decref(answer);
    return ok;
}

/* A build that is named after a map is of that map alone, so a folder gets a closing word. */
static json_t *listing_of(const Submission *submission, bool is_map)
{
    const LocatedList *files = &submission->client->files;
    json_t *list = json_array();
    for (size_t i = 0; i < files->count; i++)
        json_array_append_new(list, json_pack("{ss ss}", "path", files->items[i].path, "sha256",
                                              submission->digests[i].sha256));
    const char *whole =
        is_map ? files->items[0].path : path_resolve(submission->arena, submission->input);
    const char *name = arena_printf(submission->arena, "%s%s", whole ? text_file_name(whole) : "",
                                    is_map ? "" : ".project");
    return json_pack("{so so}", "files", list, "name", event_string(name));
}

/* The key makes a repeated request answer the first one's build, should its answer be lost.
 * Without `json` the body is the input, an archive. */
static bool create(Submission *submission, const json_t *json, char id[KILN_ID_SIZE])
{
    uint8_t key[16];
    char hex[2 * sizeof key + 1];
    randombytes_buf(key, sizeof key);
    Request request = {.method = "POST", .json = json};
    request.path = submission->path.size ? buffer_string(&submission->path) : "/v1/builds";
    request.headers[0] = arena_printf(submission->arena, "Idempotency-Key: %s",
                                      sodium_bin2hex(hex, sizeof hex, key, sizeof key));
    Upload archive = {submission->input, submission->digests, submission->of_subject};
    Bytes answer;
    if (!(json ? http_text(submission->client, &request, &answer)
               : upload_send(submission->client, &archive, &request, &answer)))
        return false;
    json_t *build = json_loadb((const char *)answer.data, answer.size, 0, NULL);
    int length = snprintf(id, KILN_ID_SIZE, "%s", member_text(build, "id"));
    json_decref(build);
    return (length > 0 && length < KILN_ID_SIZE)
           || client_bad_answer(submission->client, "a build without an id");
}

static bool submit_files(Submission *submission, bool is_map, char id[KILN_ID_SIZE])
{
    bool is_sent = false;
    submission->client->meter = (Meter){.stage = "upload"};
    if (is_map && !send_edit(submission, &is_sent))
        return false;
    json_t *listing = listing_of(submission, is_map);
    bool ok = is_sent && create(submission, listing, id);
    /* A server that is short of room may evict a blob before the build is asked for. */
    for (int round = 0; !ok && round < MOST_UPLOAD_ROUNDS; round++) {
        if ((round || is_sent) && !text_equal(submission->client->err.code, "missing_blobs"))
            break;
        ok = send_missing(submission) && create(submission, listing, id);
    }
    json_decref(listing);
    if (ok)
        keep_copies(submission);
    return ok;
}

static bool submit(Submission *submission, TextList parameters, char id[KILN_ID_SIZE])
{
    bool is_folder = path_is_folder(submission->input);
    bool is_map = !is_folder && project_is_map(submission->input);
    if (is_map
        && !project_check_entry(submission->arena, parameter_value(parameters, "entry"),
                                submission->input, &submission->client->err))
        return false;
    add_parameters(submission, parameters, is_map);
    if (!hash_files(submission))
        return false;
    if (!is_folder && !is_map) {
        submission->client->meter = (Meter){.stage = "upload", .total = submission->digests->size};
        add_parameter(submission, "name", text_file_name(submission->input));
        return create(submission, NULL, id);
    }
    return submit_files(submission, is_map, id);
}

KilnStatus kiln_submit(KilnClient *client, const char *input, const char *const *content,
                       const char *const *parameters, char id[KILN_ID_SIZE])
{
    client_begin(client);
    Arena *arena = &client->arena;
    input = input_with_extension(arena, input);
    Submission submission = {client, arena, input, {.arena = arena}, .of_subject = ""};
    *id = '\0';
    TextList given = list_of(arena, parameters);
    return client_end(client, gather(client, input, list_of(arena, content), given)
                                  && submit(&submission, given, id));
}

KilnStatus kiln_merge(KilnClient *client, const char *const *builds, const char *const *parameters,
                      char id[KILN_ID_SIZE])
{
    client_begin(client);
    Submission submission = {client, &client->arena, .path.arena = &client->arena,
                             .of_subject = ""};
    json_t *ids = json_array(), *body = json_pack("{so}", "builds", ids);
    for (; *builds; builds++)
        json_array_append_new(ids, event_string(*builds));
    *id = '\0';
    add_parameters(&submission, list_of(&client->arena, parameters), false);
    bool ok = create(&submission, body, id);
    json_decref(body);
    return client_end(client, ok);
}

bool kiln_input_changed(const KilnClient *client)
{
    for (size_t i = 0; i < client->files.count; i++)
        if (system_file_stamp(client->files.items[i].local) != client->stamps[i])
            return true;
    return false;
}
