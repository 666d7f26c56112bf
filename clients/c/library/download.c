/* Fetching a build's artifacts. Each grows in a hidden file named after its hash, which a later
 * attempt or run carries on, and none takes its real name until all have passed their checks. */
#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/http.h"
#include "clients/c/library/manifest.h"
#include "clients/c/system/system.h"
#include "contract/outputs.h"
#include "contract/project.h"

enum { PART_HASH_DIGITS = 16 };

typedef struct {
    KilnClient *client;
    Arena *arena;
    const char *id, *folder;
    json_t *build;
    Manifest manifest;
} Download;

typedef struct {
    KilnClient *client;
    const char *path;
    FILE *file;
    uint64_t size, full_size;
    RetryState retries;
} Part;

static const char *artifact_path(Download *download, const char *name, const char *suffix)
{
    return client_build_path(download->client, download->id,
                             arena_printf(download->arena, "/artifacts/%s%s",
                                          http_escape(download->arena, name), suffix));
}

static bool fetch_text(Download *download, const char *name, const char *suffix, Bytes *out)
{
    return http_text(download->client, &(Request){.path = artifact_path(download, name, suffix)},
                     out);
}

static const char *part_path(Download *download, const Subject *subject)
{
    return arena_printf(download->arena, "%s/.%s.%.*s.part", download->folder, subject->name,
                        PART_HASH_DIGITS, subject->sha256);
}

static uint64_t listed_size(const Download *download, const char *name)
{
    const json_t *artifacts = json_object_get(download->build, "artifacts");
    for (size_t i = 0; i < json_array_size(artifacts); i++)
        if (text_equal(member_text(json_array_get(artifacts, i), "name"), name))
            return (uint64_t)json_integer_value(
                json_object_get(json_array_get(artifacts, i), "size"));
    return 0;
}

static bool append(void *context, Bytes data)
{
    Part *part = context;
    if (data.size > part->full_size - part->size)
        return client_bad_answer(part->client, "more of an artifact than it listed");
    part->size += data.size;
    part->retries = (RetryState){0};
    client_progress(part->client, part->size);
    return fwrite(data.data, 1, data.size, part->file) == data.size
           || error_from_errno(&part->client->err, "cannot write %s", part->path);
}

static Attempt extend_part(Download *download, const Subject *subject, Part *part)
{
    KilnClient *client = download->client;
    part->file = fopen(part->path, part->size ? "ab" : "wb");
    Request request = {.path = artifact_path(download, subject->name, ""),
                       .from = part->size,
                       .receive = append,
                       .context = part};
    Attempt attempt = part->file ? http_attempt(client, &request, &part->retries) : ATTEMPT_FAILED;
    if (part->file && system_close_durably(part->file))
        return attempt;
    error_from_errno(&client->err, "cannot write %s", part->path);
    return ATTEMPT_FAILED;
}

static bool complete_part(Download *download, const Subject *subject, Part *part)
{
    for (;;) {
        Attempt attempt = extend_part(download, subject, part);
        if (attempt == ATTEMPT_WHOLE_ONLY)
            part->size = 0;
        else if (attempt != ATTEMPT_BROKEN)
            return attempt == ATTEMPT_DONE;
        else if (part->size == part->full_size)
            return true;
        else if (!http_pause(download->client, &part->retries))
            return false;
    }
}

static bool holds(const char *path, const Subject *subject, Digest *digest)
{
    return digest_of_file(path, digest, &(Error){0}) && text_equal(digest->sha256, subject->sha256);
}

static bool fetch_part(Download *download, const Subject *subject, Digest *digest)
{
    Part part = {.client = download->client,
                 .path = part_path(download, subject),
                 .full_size = listed_size(download, subject->name)};
    if (path_is_link(part.path)) /* a stranger's, who can foresee the name */
        remove(part.path);
    if (holds(part.path, subject, digest))
        return true;
    part.size = digest->size < part.full_size ? digest->size : 0;
    bool resumed = part.size > 0;
    if (!complete_part(download, subject, &part))
        return false;
    if (holds(part.path, subject, digest) || !resumed)
        return true;
    /* What an earlier run left was damaged. */
    part.size = 0;
    return complete_part(download, subject, &part)
           && digest_of_file(part.path, digest, &download->client->err);
}

static bool fetch_subject(Download *download, const Subject *subject, Bytes *signature)
{
    Digest digest;
    bool is_there =
        holds(path_join(download->arena, download->folder, subject->name), subject, &digest);
    if (is_there)
        remove(part_path(download, subject));
    if ((!is_there && !fetch_part(download, subject, &digest))
        || !fetch_text(download, subject->name, SIGNATURE_SUFFIX, signature))
        return false;
    if (manifest_check(download->client, &download->manifest, subject, &digest,
                       (const char *)signature->data))
        return true;
    remove(part_path(download, subject));
    return false;
}

static bool fetch_subjects(Download *download, Bytes *signatures)
{
    const Manifest *manifest = &download->manifest;
    Meter *meter = &download->client->meter;
    *meter = (Meter){.stage = "download"};
    for (size_t i = 0; i < manifest->subjects.count; i++)
        meter->total += listed_size(download, manifest->subjects.items[i].name);
    for (size_t i = 0; i < manifest->subjects.count; i++) {
        if (!fetch_subject(download, &manifest->subjects.items[i], &signatures[i]))
            return false;
        meter->done += listed_size(download, manifest->subjects.items[i].name);
    }
    return true;
}

static bool write_beside(Download *download, const char *name, const char *suffix, Bytes data)
{
    return disk_write(download->arena,
                      arena_printf(download->arena, "%s/%s%s", download->folder, name, suffix),
                      data, false, &download->client->err);
}

static bool install(Download *download, const Subject *subject, Bytes signature)
{
    const char *part = part_path(download, subject);
    const char *path = path_join(download->arena, download->folder, subject->name);
    if (path_is_file(part) && !system_replace(part, path))
        return error_from_errno(&download->client->err, "cannot write %s", path);
    return write_beside(download, subject->name, SIGNATURE_SUFFIX, signature);
}

/* The file of that name is the build's input if it has the upload's hash, whoever sent it. */
static bool check_subject(Download *download, const char *name)
{
    const char *path = path_join(download->arena, download->folder, name);
    const char *upload = download->manifest.upload_sha256;
    Digest digest;
    bool is_input = upload && (text_ends_any_case(name, ".zip") || text_ends_any_case(name, ".pk3"))
                    && digest_of_file(path, &digest, &(Error){0})
                    && text_equal(digest.sha256, upload);
    return outputs_check(download->arena, download->folder, name,
                         is_input ? path : download->client->input, &download->client->err);
}

static bool check_folder(Download *download)
{
    for (size_t i = 0; i < download->manifest.subjects.count; i++)
        if (!check_subject(download, download->manifest.subjects.items[i].name))
            return false;
    return check_subject(download, MANIFEST_NAME);
}

/* What killed runs left of earlier versions of the files. Another map's run may be at work on its
 * report.json, so that is left alone. */
static void remove_old_parts(Download *download)
{
    Arena *arena = download->arena;
    TextList names = folder_hidden_names(arena, download->folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *with_hash = text_with_extension(arena, names.items[i] + 1, "");
        const char *name = text_with_extension(arena, with_hash, "");
        if (text_ends_any_case(names.items[i], ".part")
            && strlen(with_hash) == strlen(name) + 1 + PART_HASH_DIGITS
            && manifest_find(&download->manifest, name) && !text_equal(name, "report.json"))
            remove(path_join(arena, download->folder, names.items[i]));
    }
}

/* A check makes no file, so its maps are known by their sources' names. */
static TextList checked_maps(Download *download, const json_t *options)
{
    TextList names = {0}, sources = download->manifest.sources;
    if (!text_equal(member_text(options, "quality"), "check"))
        return names;
    if (*member_text(options, "map_name"))
        LIST_PUSH(download->arena, &names, member_text(options, "map_name"));
    for (size_t i = 0; !*member_text(options, "map_name") && i < sources.count; i++)
        if (project_is_map(sources.items[i]))
            LIST_PUSH(download->arena, &names,
                      text_with_extension(download->arena, text_file_name(sources.items[i]), ""));
    return names;
}

static bool settle(Download *download)
{
    Arena *arena = download->arena;
    const json_t *options = json_object_get(download->build, "options");
    OutputBuild done = {json_string_value(json_object_get(options, "target")),
                        .checked = checked_maps(download, options),
                        .succeeded =
                            text_equal(member_text(download->build, "state"), "succeeded")};
    for (size_t i = 0; i < download->manifest.subjects.count; i++) {
        const char *name = download->manifest.subjects.items[i].name;
        LIST_PUSH(arena, &done.written, name);
        LIST_PUSH(arena, &done.written, arena_printf(arena, "%s" SIGNATURE_SUFFIX, name));
    }
    OutputNews news;
    bool ok = outputs_settle(arena, download->folder, &done, &news, &download->client->err);
    for (size_t i = 0; i < news.removed.count; i++)
        client_log(download->client, "download", "removed the outdated %s", news.removed.items[i]);
    for (size_t i = 0; i < news.warnings.count; i++)
        client_diagnose(download->client, "download", &news.warnings.items[i]);
    return ok;
}

static bool fetch_all(Download *download)
{
    KilnClient *client = download->client;
    Manifest *manifest = &download->manifest;
    Bytes text, signature;
    if (!fetch_text(download, MANIFEST_NAME, "", &text)
        || !fetch_text(download, MANIFEST_NAME, SIGNATURE_SUFFIX, &signature)
        || !manifest_read(client, text, (const char *)signature.data, download->id, manifest)
        || !check_folder(download)
        || !disk_make_folders(download->arena, download->folder, &client->err)
        || !outputs_begin(download->arena, download->folder, &client->err))
        return false;

    Bytes *signatures = NEW(download->arena, Bytes, manifest->subjects.count);
    if (!fetch_subjects(download, signatures))
        return false;
    for (size_t i = 0; i < manifest->subjects.count; i++)
        if (!install(download, &manifest->subjects.items[i], signatures[i]))
            return false;
    remove_old_parts(download);
    if (!settle(download) || !write_beside(download, MANIFEST_NAME, "", text)
        || !write_beside(download, MANIFEST_NAME, SIGNATURE_SUFFIX, signature))
        return false;
    client_log(client, "download", "%zu verified files are in %s", manifest->subjects.count + 1,
               download->folder);
    return true;
}

static bool await_end(Download *download)
{
    Request request = {.path = client_build_path(download->client, download->id, "?wait=30")};
    while (http_json(download->client, &request, &download->build)) {
        const char *state = member_text(download->build, "state");
        if (text_equal(state, "cancelled"))
            return error_set(&download->client->err, ERROR_SERVER, "cancelled",
                             "the build was cancelled");
        if (!text_equal(state, "queued") && !text_equal(state, "running"))
            return true;
        json_decref(download->build);
    }
    return false;
}

static bool report_outcome(Download *download)
{
    if (text_equal(member_text(download->build, "state"), "succeeded"))
        return true;
    const json_t *failure = json_object_get(download->build, "failure");
    const char *kind = member_text(failure, "kind");
    return error_set(&download->client->err,
                     text_equal(kind, "input")   ? ERROR_INPUT
                     : text_equal(kind, "limit") ? ERROR_LIMIT
                                                 : ERROR_SERVER,
                     member_text(failure, "code"), "%s", member_text(failure, "message"));
}

KilnStatus kiln_download(KilnClient *client, const char *id, const char *folder)
{
    client_begin(client);
    Download download = {client, &client->arena, id, *folder ? folder : "."};
    bool ok = await_end(&download) && fetch_all(&download) && report_outcome(&download);
    json_decref(download.build);
    return client_end(client, ok);
}
