/* POST /v1/builds. */
#include "api/body.h"
#include "api/routes.h"
#include "base/text.h"
#include "contract/project.h"
#include "server/lifecycle.h"
#include "server/log.h"
#include "storage/encoding.h"
#include "storage/holdings.h"

/* Of several files with no name of their own. It is no map's name, so they build as a project. */
#define PROJECT_NAME "project"
#define MERGE_NAME "pack"

typedef struct {
    Build build;
    TextList labels;
    const char *content_set;
    Tree files;
    const json_t *merged; /* the ids of the builds that it is made of, if it is */
    bool is_archive;
    bool is_stored; /* its files are blobs that were sent before */
    bool is_repeat; /* `build` is the one that the same request made before */
} Submission;

static bool read_options(const Request *request, Build *build, Error *err)
{
    Options options = options_defaults();
    for (size_t i = 0; i < request->parameters.count; i++) {
        const Parameter *parameter = &request->parameters.items[i];
        const Option *option = option_named(parameter->name);
        if (option && !options_set(&options, option, parameter->value, err))
            return false;
    }
    build->options = encode_json_new(request->arena, options_to_json(&options, READ_BY_ANY));
    build->quick = options.quality == QUALITY_CHECK;
    return true;
}

static bool read_labels(const Request *request, Submission *submission, Error *err)
{
    TextList given;
    if (!request_labels(request, &given, err))
        return false;
    json_t *labels = json_object(), *value;
    for (size_t i = 0; i < given.count; i++) {
        size_t length = strcspn(given.items[i], ":");
        const char *name = arena_text(request->arena, given.items[i], length);
        const char *text = given.items[i] + length + 1, *earlier = member_text(labels, name);
        if (earlier && !text_equal(earlier, text)) {
            json_decref(labels);
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "the label %s takes one value, but is given two", name);
        }
        json_object_set_new(labels, name, json_string(text));
    }
    const char *key;
    json_object_foreach(labels, key, value)
        LIST_PUSH(request->arena, &submission->labels,
                  arena_printf(request->arena, "%s:%s", key, json_string_value(value)));
    submission->build.labels = encode_json_new(request->arena, labels);
    return true;
}

static bool read_parameters(const Request *request, Submission *out, Error *err)
{
    *out = (Submission){.content_set = request_parameter(request, "content_set")};
    Build *build = &out->build;
    int64_t wait_s;
    return request_party(request, &build->party, err) && read_options(request, build, err)
           && read_labels(request, out, err) && read_wait(request, &wait_s, err)
           && request_phrase("name", request_parameter(request, "name"), &build->name, err)
           && request_phrase("supersede", request_parameter(request, "supersede"),
                             &build->supersede, err)
           && request_phrase("Idempotency-Key", request_header(request, "Idempotency-Key"),
                             &build->idempotency_key, err);
}

static bool admit(Request *request, Transaction *tx, const Build *build, uint64_t bytes, Error *err)
{
    Demand demand = {.party = build->party, .build = true, .bytes = bytes};
    BuildList older = builds_superseded_by(tx, build->party, build->supersede);
    for (size_t i = 0; i < older.count; i++)
        demand.replaced += !older.items[i].started_ms;
    return admit_by_quota(request, tx, &demand, err);
}

/* Refuses all that it can before the body is sent. */
bool prepare_build(Request *request, Error *err)
{
    Submission submission;
    if (!read_parameters(request, &submission, err))
        return false;
    const char *type = request_header(request, "Content-Type");
    bool is_form = type && text_starts_any_case(type, "multipart/form-data");
    bool is_upload = is_form || submission.build.name;
    uint64_t most_bytes = (uint64_t)request->server->config->max_upload_bytes;
    if (!(is_upload ? body_expect(request, is_form ? BODY_FORM : BODY_FILE, most_bytes, err)
                    : prepare_file_list(request, err) && admit_by_server(request, 0, err)))
        return false;
    if (submission.build.idempotency_key || is_form)
        return true; /* a repeat, or a field that supersedes, may yet fit the quota */
    bool admitted;
    do {
        Transaction *tx = request_begin(request, CATALOG_READ);
        admitted = admit(request, tx, &submission.build,
                         is_upload ? body_declared_bytes(request) : 0, err);
        if (!catalog_commit(tx, err))
            return false;
    } while (!admitted && admit_makes_room(request, err));
    return admitted;
}

static bool read_merged(Request *request, const json_t *ids, Submission *submission, Error *err)
{
    if (!merge_check_parameters(request, err))
        return false;
    Build *build = &submission->build;
    json_t *options = decode_json(build->options);
    json_object_set_new(options, "merge", json_true());
    build->options = encode_json_new(request->arena, options);
    build->name = build->name ? build->name : MERGE_NAME;
    build->quick = false;
    submission->merged = ids;
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool found = merge_gather(request, tx, build->party, ids, &submission->files, err);
    /* It keeps their packages after those builds are deleted. */
    build->bytes = (int64_t)tree_footprint(&submission->files);
    return catalog_commit(tx, err) && found;
}

static bool read_file_list(Request *request, Submission *submission, Error *err)
{
    json_t *list = NULL, *builds = NULL;
    const char *name = NULL;
    if (!body_json(request, err, "{s?o s?o s?s}", "files", &list, "builds", &builds, "name", &name)
        || (!list == !builds
            && !error_set(err, ERROR_USAGE, "invalid_body",
                          "it needs either `files` or `builds`"))) {
        Error cause = *err;
        return error_set(
            err, cause.kind, cause.code,
            "to upload a map or an archive, give its file name as ?name=. Without that, "
            "a list of files is expected, but %.300s",
            cause.message);
    }
    submission->is_stored = true;
    if (!request_phrase("name", name, &submission->build.name, err))
        return false;
    if (builds)
        return read_merged(request, builds, submission, err);
    if (!files_read(request, list, &submission->files, err))
        return false;
    submission->build.bytes = (int64_t)tree_listing_bytes(&submission->files);
    return true;
}

/* A lone file goes by its name: a map is the source, and anything else is to be unpacked. */
static bool read_upload(Request *request, Submission *submission, Error *err)
{
    Build *build = &submission->build;
    Tree *files = &submission->files;
    *files = request->body->files;
    if (files->count == 1) {
        if (!build->name
            && !request_phrase("the file's name", files->items[0].path, &build->name, err))
            return false;
        build->name = text_file_name(build->name);
        submission->is_archive = !project_is_lone(build->name);
        files->items[0].path = submission->is_archive ? "upload" : build->name;
    }
    tree_sort(files);
    build->bytes = (int64_t)tree_footprint(files);
    if (!tree_bytes(files))
        files->count = 0;
    return tree_check_paths(files, err);
}

static bool read_files(Request *request, Submission *submission, Error *err)
{
    const Body *body = request->body;
    bool is_list = body->kind == BODY_JSON;
    if (body->plain_bytes
        && !(is_list ? read_file_list(request, submission, err)
                     : read_upload(request, submission, err)))
        return false;
    const Tree *files = &submission->files;
    if (!files->count)
        return error_set(err, ERROR_USAGE, "empty_upload", "the upload is empty");
    if (!submission->build.name)
        submission->build.name = files->count == 1 && project_is_lone(files->items[0].path)
                                     ? text_file_name(files->items[0].path)
                                     : PROJECT_NAME;
    return *submission->build.name
           || error_set(err, ERROR_USAGE, "invalid_option", "name must end in a file's name");
}

static const char *fingerprint_of(Arena *arena, const Submission *submission)
{
    const Build *build = &submission->build;
    const char *parts = encode_json_new(
        arena, json_pack("[s s s s s? s?]", tree_hash(&submission->files).hex, build->name,
                         build->options, build->labels, build->supersede, submission->content_set));
    return arena_text(arena, hash_of(bytes_of_text(parts)).hex, HASH_DIGITS);
}

static bool find_content(Transaction *tx, Submission *submission, Error *err)
{
    ContentSet set = {0};
    if (submission->content_set
        && !content_sets_find(tx, submission->build.party.owner, submission->content_set, &set))
        return error_set(err, ERROR_USAGE, "not_found", "there is no content set \"%.64s\"",
                         submission->content_set);
    submission->build.content = set.tree;
    return true;
}

/* Looks for an earlier build with the request's Idempotency-Key. */
static bool find_earlier(Transaction *tx, Submission *submission, Error *err)
{
    Build *build = &submission->build;
    const char *fingerprint = build->fingerprint;
    submission->is_repeat = builds_find_by_key(tx, build->party, build->idempotency_key, build);
    return text_equal(build->fingerprint, fingerprint)
           || error_set(err, ERROR_USAGE, "idempotency_mismatch",
                        "this Idempotency-Key was used for a different request");
}

/* Merged builds are sought again, since one may have been deleted meanwhile. */
static bool claim(Request *request, Transaction *tx, Submission *submission, Error *err)
{
    return submission->merged
               ? merge_gather(request, tx, submission->build.party, submission->merged,
                              &submission->files, err)
               : files_claim(request, tx, submission->build.party, &submission->files, err);
}

static bool insert(Request *request, Transaction *tx, Submission *submission, Error *err)
{
    Build *build = &submission->build;
    /* Claimed first, so that room is not made for the build by evicting its own blobs. */
    if (!find_content(tx, submission, err)
        || (submission->is_stored && !claim(request, tx, submission, err))
        || !admit(request, tx, build, (uint64_t)build->bytes, err))
        return false;
    const char *tree = trees_store(tx, &submission->files);
    if (submission->is_stored && !submission->merged)
        files_use(request, tx, build->party, tree);
    build->upload = submission->is_archive ? tree : NULL;
    build->source = submission->is_archive ? NULL : tree;
    build->shared = request->server->shared;
    build->compiler = request->server->compiler.identity;
    build->compiler_version = request->server->compiler.version;
    quota_assign_slots(request->server->config, token_allows(&request->token, SCOPE_ADMIN), build);
    lifecycle_submit(tx, build, submission->labels);
    metrics_add(&request->server->metrics, METRIC_BUILDS_SUBMITTED, 1);
    return true;
}

/* A refused upload must not reach the store, where it would lie until the next collection. */
static bool store_upload(Request *request, Submission *submission, Error *err)
{
    const Build *build = &submission->build;
    Transaction *tx = request_begin(request, CATALOG_READ);
    bool admitted = find_earlier(tx, submission, err)
                    && (submission->is_repeat
                        || (find_content(tx, submission, err)
                            && admit(request, tx, build, (uint64_t)build->bytes, err)));
    return catalog_commit(tx, err) && admitted
           && (submission->is_repeat || body_store(request->body, err));
}

static bool enqueue(Request *request, Submission *submission, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    bool queued = find_earlier(tx, submission, err)
                  && (submission->is_repeat || insert(request, tx, submission, err));
    return catalog_commit(tx, err) && queued;
}

static bool accept_build(Request *request, const char **id, Error *err)
{
    Submission submission;
    if (!read_parameters(request, &submission, err) || !read_files(request, &submission, err))
        return false;
    submission.build.fingerprint = fingerprint_of(request->arena, &submission);
    while (!submission.is_stored && !store_upload(request, &submission, err))
        if (!admit_makes_room(request, err))
            return false;
    /* A repeat's upload is not stored, so it must stay a repeat even if its build is now deleted.
     */
    while (!submission.is_repeat && !enqueue(request, &submission, err))
        if (!admit_makes_room(request, err))
            return false;
    const Build *build = &submission.build;
    log_write("info", "build accepted",
              json_pack("{ss ss ss ss}", "build", build->id, "request_id", request->id, "owner",
                        build->party.owner, "name", build->name));
    *id = build->id;
    return true;
}

bool create_build(Request *request, Error *err)
{
    /* Neither the body nor its list of files need last through the wait. */
    Arena *lasting = request->arena;
    request->arena = &request->body->arena;
    const char *id = NULL;
    bool accepted = accept_build(request, &id, err);
    request->arena = lasting;
    if (!accepted)
        return false;
    id = arena_printf(lasting, "%s", id);
    body_close(request);
    answer_header(request, "Location", arena_printf(lasting, "/v1/builds/%s", id));
    return answer_build(request, id, MHD_HTTP_ACCEPTED, err);
}
