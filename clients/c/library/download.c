/* Fetching a build's artifacts. Each grows in a hidden file named after its hash, which a later
 * attempt or run carries on, and none takes its real name until all have passed their checks. */
#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/copies.h"
#include "clients/c/library/fetch.h"
#include "clients/c/library/http.h"
#include "clients/c/library/install.h"
#include "clients/c/library/manifest.h"
#include "clients/c/system/system.h"
#include "contract/outputs.h"
#include "contract/project.h"

enum { PART_HASH_DIGITS = 16 };

typedef struct {
    const Subject *subject;
    const char *path; /* where it lies, once it is verified */
    Bytes signature;
    Digest digest;
} Wanted;

typedef struct {
    KilnClient *client;
    Arena *arena;
    const char *id, *folder;
    bool is_kept;     /* or the folder only holds the parts, until they are installed */
    Install *install; /* NULL for none */
    json_t *build;
    Manifest manifest;
    LIST(Wanted) wanted;
} Download;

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

static const json_t *listed(const Download *download, const char *name, const char *member)
{
    const json_t *artifacts = json_object_get(download->build, "artifacts");
    for (size_t i = 0; i < json_array_size(artifacts); i++)
        if (text_equal(member_text(json_array_get(artifacts, i), "name"), name))
            return json_object_get(json_array_get(artifacts, i), member);
    return NULL;
}

static uint64_t listed_size(const Download *download, const char *name)
{
    return (uint64_t)json_integer_value(listed(download, name, "size"));
}

static bool fetch_signature(Download *download, const char *name, Bytes *out)
{
    const char *text = json_string_value(listed(download, name, "signature"));
    *out = bytes_of_text(text ? text : "");
    return text || fetch_text(download, name, SIGNATURE_SUFFIX, out);
}

/* It may have come with the events. Either way, its signature has yet to be checked. */
static bool fetch_manifest(Download *download, Bytes *out)
{
    *out = bytes_of_text(member_text(download->build, "manifest"));
    return out->size || fetch_text(download, MANIFEST_NAME, "", out);
}

static const char *copy_label(const Download *download, const char *name)
{
    const char *target = download->manifest.target;
    return arena_printf(download->arena, "fetched %s %s", target ? target : "", name);
}

/* A vault holds its level as it is, so the first one costs little once that has come. */
static const char *level_within(const Download *download, const char *name)
{
    const char *level = text_with_extension(download->arena, name, ".kbsp");
    for (size_t i = 0; text_ends_any_case(name, ".vault") && i < download->wanted.count; i++)
        if (text_equal(download->wanted.items[i].subject->name, level))
            return download->wanted.items[i].path;
    return NULL;
}

/* The likeliest first: the server knows a file that came from it, as one with a signature has. */
static bool find_earlier(Download *download, const char *name, Arena *arena, Dictionary *out)
{
    const char *there = download->is_kept ? path_join(arena, download->folder, name)
                                          : install_place(arena, download->install, name);
    bool is_signed = there && path_is_file(arena_printf(arena, "%s" SIGNATURE_SUFFIX, there));
    return (is_signed && dictionary_of_file(arena, there, out))
           || copies_load(download->client, arena, copy_label(download, name), out)
           || dictionary_of_file(arena, level_within(download, name), out)
           || dictionary_of_file(arena, there, out);
}

static bool fetch_bytes(Download *download, Wanted *wanted)
{
    const Subject *subject = wanted->subject;
    const char *path = path_join(download->arena, download->folder, subject->name);
    Fetch fetch = {artifact_path(download, subject->name, ""), part_path(download, subject),
                   subject->sha256, listed_size(download, subject->name)};
    if (disk_holds(path, subject->sha256, &wanted->digest)) {
        remove(fetch.part);
        wanted->path = path;
        return true;
    }
    Arena scratch = {0};
    Dictionary earlier;
    bool has_earlier = find_earlier(download, subject->name, &scratch, &earlier);
    bool ok = fetch_file(download->client, &fetch, has_earlier ? &earlier : NULL, &wanted->digest);
    arena_destroy(&scratch);
    wanted->path = fetch.part;
    return ok;
}

static bool fetch_subject(Download *download, Wanted *wanted)
{
    const Subject *subject = wanted->subject;
    if (!fetch_bytes(download, wanted)
        || !fetch_signature(download, subject->name, &wanted->signature))
        return false;
    if (manifest_check(download->client, &download->manifest, subject, &wanted->digest,
                       (const char *)wanted->signature.data))
        return true;
    remove(part_path(download, subject));
    return false;
}

static bool fetch_subjects(Download *download)
{
    Meter *meter = &download->client->meter;
    *meter = (Meter){.stage = "download"};
    for (size_t i = 0; i < download->wanted.count; i++)
        meter->total += listed_size(download, download->wanted.items[i].subject->name);
    for (size_t i = 0; i < download->wanted.count; i++) {
        if (!fetch_subject(download, &download->wanted.items[i]))
            return false;
        meter->done += listed_size(download, download->wanted.items[i].subject->name);
        client_progress(download->client, 0);
    }
    return true;
}

static bool has_succeeded(const Download *download)
{
    return text_equal(member_text(download->build, "state"), "succeeded");
}

/* A name may rightly fit nothing, as a `.lit` does in white light. But not all of them. */
static bool check_names(Download *download)
{
    KilnClient *client = download->client;
    const Manifest *manifest = &download->manifest;
    size_t unfit = 0;
    for (size_t i = 0; has_succeeded(download) && i < client->wanted.count; i++) {
        const char *pattern = client->wanted.items[i];
        bool fits = pattern_fits(download->arena, pattern, MANIFEST_NAME);
        for (size_t k = 0; k < manifest->subjects.count; k++)
            fits |= pattern_fits(download->arena, pattern, manifest->subjects.items[k].name);
        if (!fits)
            client_log(client, "download", "the build made no %s", pattern);
        unfit += !fits;
    }
    Buffer names = {.arena = download->arena};
    for (size_t k = 0; k < manifest->subjects.count; k++)
        buffer_printf(&names, k ? ", %s" : "%s", manifest->subjects.items[k].name);
    return !unfit || unfit < client->wanted.count
           || error_set(&client->err, ERROR_USAGE, "not_found",
                        "the build has no such artifact; it has %.400s", buffer_string(&names));
}

static bool choose_subjects(Download *download)
{
    for (size_t i = 0; i < download->manifest.subjects.count; i++) {
        const Subject *subject = &download->manifest.subjects.items[i];
        if ((download->is_kept && client_wants(download->client, subject->name))
            || (download->install && install_needs(download->install, subject->name)))
            LIST_PUSH(download->arena, &download->wanted, (Wanted){subject});
    }
    return !download->is_kept || check_names(download);
}

static bool write_beside(Download *download, const char *name, const char *suffix, Bytes data)
{
    return disk_write(download->arena,
                      arena_printf(download->arena, "%s/%s%s", download->folder, name, suffix),
                      data, false, &download->client->err);
}

static bool give_name(Download *download, Wanted *wanted)
{
    const char *part = part_path(download, wanted->subject);
    wanted->path = path_join(download->arena, download->folder, wanted->subject->name);
    if (path_is_file(part) && !system_replace(part, wanted->path))
        return error_from_errno(&download->client->err, "cannot write %s", wanted->path);
    return write_beside(download, wanted->subject->name, SIGNATURE_SUFFIX, wanted->signature);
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
    for (size_t i = 0; i < download->wanted.count; i++)
        if (!check_subject(download, download->wanted.items[i].subject->name))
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
static TextList checked_maps(Download *download)
{
    const char *map_name = download->manifest.map_name;
    TextList names = {0}, sources = download->manifest.sources;
    if (!download->manifest.is_check)
        return names;
    if (map_name)
        LIST_PUSH(download->arena, &names, map_name);
    for (size_t i = 0; !map_name && i < sources.count; i++)
        if (project_is_map(sources.items[i]))
            LIST_PUSH(download->arena, &names,
                      text_with_extension(download->arena, text_file_name(sources.items[i]), ""));
    return names;
}

static bool settle(Download *download)
{
    Arena *arena = download->arena;
    OutputBuild done = {download->manifest.target, .checked = checked_maps(download),
                        .succeeded = has_succeeded(download)};
    for (size_t i = 0; i < download->wanted.count; i++) {
        const char *name = download->wanted.items[i].subject->name;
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

static bool fill_folder(Download *download, Bytes manifest, Bytes signature)
{
    for (size_t i = 0; i < download->wanted.count; i++)
        if (!give_name(download, &download->wanted.items[i]))
            return false;
    remove_old_parts(download);
    if (!settle(download) || !write_beside(download, MANIFEST_NAME, "", manifest)
        || !write_beside(download, MANIFEST_NAME, SIGNATURE_SUFFIX, signature))
        return false;
    client_log(download->client, "download", "%zu verified files are in %s",
               download->wanted.count + 1, download->folder);
    return true;
}

static bool install(Download *download)
{
    FetchedList files = {0};
    for (size_t i = 0; i < download->wanted.count; i++) {
        const Wanted *wanted = &download->wanted.items[i];
        LIST_PUSH(download->arena, &files,
                  (Fetched){wanted->subject->name, wanted->subject->sha256, wanted->path});
    }
    for (size_t i = 0; has_succeeded(download) && i < download->manifest.subjects.count; i++)
        if (text_ends_any_case(download->manifest.subjects.items[i].name, ".zip"))
            client_log(
                download->client, "install",
                "%s is not installed; download and unpack it for the files beside the levels",
                download->manifest.subjects.items[i].name);
    return install_files(download->client, download->install, files);
}

static void keep_copies(Download *download)
{
    for (size_t i = 0; i < download->wanted.count; i++) {
        const Wanted *wanted = &download->wanted.items[i];
        copies_keep(download->client, copy_label(download, wanted->subject->name), wanted->path,
                    &wanted->digest);
    }
    copies_trim(download->client);
}

static bool fetch_all(Download *download)
{
    KilnClient *client = download->client;
    Bytes text, signature;
    if (download->install)
        download->install->succeeded = has_succeeded(download);
    if (!fetch_manifest(download, &text) || !fetch_signature(download, MANIFEST_NAME, &signature)
        || !manifest_read(client, text, (const char *)signature.data, download->id,
                          &download->manifest)
        || !choose_subjects(download) || !check_folder(download)
        || !disk_make_folders(download->arena, download->folder, &client->err)
        || !outputs_begin(download->arena, download->folder, &client->err)
        || !fetch_subjects(download)
        || (download->is_kept && !fill_folder(download, text, signature)))
        return false;
    bool ok = !download->install || install(download);
    keep_copies(download);
    if (!download->is_kept) {
        remove_old_parts(download);
        system_remove_folder(download->folder);
    }
    return ok;
}

/* Its events may have told all that we need, which saves a round trip. */
static bool describe_build(Download *download)
{
    json_t *followed = download->client->followed;
    const json_t *artifacts = json_object_get(followed, "artifacts");
    bool is_known = followed && text_equal(member_text(followed, "id"), download->id);
    for (size_t i = 0; i < json_array_size(artifacts); i++)
        is_known &= *member_text(json_array_get(artifacts, i), "signature") != '\0';
    download->build = is_known ? json_incref(followed) : NULL;
    Request request = {.path = client_build_path(download->client, download->id, "?wait=30")};
    return is_known || http_json(download->client, &request, &download->build);
}

static bool await_end(Download *download)
{
    while (describe_build(download)) {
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
    if (has_succeeded(download))
        return true;
    const json_t *failure = json_object_get(download->build, "failure");
    const char *kind = member_text(failure, "kind");
    return error_set(&download->client->err,
                     text_equal(kind, "input")   ? ERROR_INPUT
                     : text_equal(kind, "limit") ? ERROR_LIMIT
                                                 : ERROR_SERVER,
                     member_text(failure, "code"), "%s", member_text(failure, "message"));
}

static bool run(Download *download)
{
    bool ok = await_end(download) && fetch_all(download) && report_outcome(download);
    json_decref(download->build);
    return ok;
}

KilnStatus kiln_download(KilnClient *client, const char *id, const char *folder)
{
    client_begin(client);
    Download download = {client, &client->arena, id, *folder ? folder : ".", .is_kept = true};
    return client_end(client, run(&download));
}

/* In the cache, so that a run that is killed leaves nothing among the game's files. */
static const char *folder_for_parts(KilnClient *client, const Install *install)
{
    Arena *arena = &client->arena;
    const char *whole = path_resolve(arena, install->game);
    const char *label = arena_printf(arena, "%s\n%s", whole ? whole : install->game,
                                     install->map ? install->map : "");
    const char *folder = cache_path(client, "downloads-1", label);
    return folder && disk_make_folders(arena, path_folder(arena, folder), &(Error){0})
               ? folder
               : path_join(arena, install->game, ".kiln-download");
}

KilnStatus kiln_install(KilnClient *client, const char *id, const char *game, const char *folder)
{
    client_begin(client);
    bool is_map = client->input && project_is_map(client->input) && path_is_file(client->input);
    Install install = {*game ? game : ".", is_map ? client->input : NULL};
    Download download = {client, &client->arena, id, .is_kept = folder != NULL,
                         .install = &install};
    download.folder = !folder ? folder_for_parts(client, &install) : *folder ? folder : ".";
    return client_end(client, run(&download));
}
