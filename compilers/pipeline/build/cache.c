#include "compilers/pipeline/build/cache.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/core/rays/identity.h"
#include "compilers/formats/mapped.h"
#include "compilers/pipeline/build/libraries.h"
#include "contract/cache_key.h"
#include "contract/project.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Written last, so an entry without it is one that was never finished. */
#define RECORD "entry.json"

enum { VERSION = 1, MOST_IDLE_SECONDS = 30 * 24 * 60 * 60 };

static Digest digest_of(const XXH3_state_t *state)
{
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    Digest digest;
    snprintf(digest.hex, sizeof digest.hex, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return digest;
}

static bool add_piece(void *state, Bytes piece)
{
    return XXH3_128bits_update(state, piece.data, piece.size) == XXH_OK;
}

static void add_text(XXH3_state_t *state, const char *text)
{
    add_piece(state, (Bytes){(const uint8_t *)text, strlen(text) + 1});
}

static Digest digest_of_file(Arena *arena, const char *path)
{
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    MappedFiles mapped = {arena};
    Bytes file;
    Error absent;
    if (!mapped_open(&mapped, path, &file, &absent))
        return (Digest){"absent"};
    mapped_pour(file, true, add_piece, &state);
    mapped_close(&mapped);
    return digest_of(&state);
}

static Digest digest_of_source(Arena *arena, FileSearch *search)
{
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    LocatedList files = search_list_deep(search, 0, "");
    for (size_t i = 0; i < files.count; i++) {
        add_text(&state, files.items[i].path);
        add_text(&state, digest_of_file(arena, files.items[i].local).hex);
    }
    return digest_of(&state);
}

/* A game's folder can hold gigabytes, so its files go by their sizes and dates. */
static Digest digest_of_content(Arena *arena, FileSearch *search, size_t folder_count)
{
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    for (size_t i = 1; i < folder_count; i++) {
        LocatedList files = search_list_deep(search, i, "");
        for (size_t k = 0; k < files.count; k++) {
            struct stat status = {0};
            stat(files.items[k].local, &status);
            add_text(&state, arena_printf(arena, "%s %jd %ju %jd %ld", files.items[k].local,
                                          (intmax_t)status.st_size, (uintmax_t)status.st_ino,
                                          (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
        }
    }
    return digest_of(&state);
}

bool cache_open(Arena *arena, const char *folder, const Places *places, Cache *out, Error *err)
{
    if (!file_make_folders(folder, err))
        return false;
    *out = (Cache){arena,
                   folder,
                   places,
                   digest_of_file(arena, "/proc/self/exe"),
                   .used = json_object(),
                   .libraries = json_object()};
    return true;
}

static void remove_entry(Arena *arena, const char *folder)
{
    unlink(path_join(arena, folder, RECORD));
    TextList names = folder_names(arena, folder);
    for (size_t i = 0; i < names.count; i++)
        unlink(path_join(arena, folder, names.items[i]));
    rmdir(folder);
}

static bool is_key(const char *name)
{
    return strlen(name) == sizeof(Digest) - 1 && !name[strspn(name, "0123456789abcdef")];
}

/* A descriptor that holds the lock, or -1. */
static int lock_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

static void remove_if_stale(Arena *arena, const char *folder)
{
    struct stat status;
    bool is_stale = stat(folder, &status) == 0 && time(NULL) - status.st_mtime > MOST_IDLE_SECONDS;
    int lock = is_stale ? lock_folder(folder) : -1;
    if (lock < 0)
        return;
    cache_close(&(Cache){arena, folder}, true);
    rmdir(folder);
    close(lock);
}

const char *cache_claim(Arena *arena, const char *input)
{
    const char *top = getenv("XDG_CACHE_HOME"), *home = getenv("HOME"),
               *whole = path_resolve(arena, input);
    top = top && *top ? top : home && *home ? path_join(arena, home, ".cache") : NULL;
    if (!top || !whole)
        return NULL;
    top = path_join(arena, top, "kiln");
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    add_text(&state, whole);
    const char *folder = path_join(arena, top, digest_of(&state).hex);
    Error unused;
    int lock = file_make_folders(folder, &unused) ? lock_folder(folder) : -1;
    if (lock < 0 || futimens(lock, NULL) != 0)
        return NULL;
    TextList others = folder_names(arena, top);
    for (size_t i = 0; i < others.count; i++)
        if (is_key(others.items[i]))
            remove_if_stale(arena, path_join(arena, top, others.items[i]));
    return folder;
}

void cache_close(Cache *cache, bool prune)
{
    TextList names = prune ? folder_names(cache->arena, cache->folder) : (TextList){0};
    for (size_t i = 0; i < names.count; i++)
        if (is_key(names.items[i]) && !json_object_get(cache->used, names.items[i]))
            remove_entry(cache->arena, path_join(cache->arena, cache->folder, names.items[i]));
    json_decref(cache->used);
    json_decref(cache->libraries);
}

/* Hashing them takes milliseconds, so stages that load none of their own share one answer. */
static const char *library_group(const GraphTask *task)
{
    return libraries_are_loaded_by(task->stage) ? task->stage : "";
}

static void note_libraries(Cache *cache, const char *group)
{
    if (!json_object_get(cache->libraries, group))
        json_object_set_new(cache->libraries, group,
                            json_string(libraries_identity(cache->arena, group)));
}

void cache_prepare(Cache *cache, const GraphTask *task)
{
    note_libraries(cache, ""); /* before any is loaded on demand */
    note_libraries(cache, library_group(task));
    if (task->rays && !*cache->rays.hex)
        snprintf(cache->rays.hex, sizeof cache->rays.hex, "%" PRIx64,
                 bytes_hash(bytes_of_text(rays_identity(cache->arena))));
    SearchPaths paths = places_search_paths(cache->arena, cache->places, "");
    for (size_t i = 0; i < task->inputs.count; i++) {
        const char *input = task->inputs.items[i];
        if (text_equal(input, "source/") && !*cache->source.hex)
            cache->source = digest_of_source(cache->arena, search_open(cache->arena, paths));
        if (text_equal(input, "content/") && !*cache->content.hex)
            cache->content = digest_of_content(cache->arena, search_open(cache->arena, paths),
                                               paths.folders.count);
    }
}

static Digest digest_of_input(const Cache *cache, Arena *arena, const char *input,
                              const json_t *digests)
{
    const char *work = path_below("work", input), *source = path_below("source", input);
    const char *written = work ? json_string_value(json_object_get(digests, work)) : NULL;
    Digest digest = {""};
    if (written)
        snprintf(digest.hex, sizeof digest.hex, "%s", written);
    else if (text_equal(input, "source/"))
        digest = cache->source;
    else if (text_equal(input, "content/"))
        digest = cache->content;
    else if (source)
        digest = digest_of_file(arena, path_join(arena, cache->places->source, source));
    return digest;
}

static Digest key_of(const Cache *cache, Arena *arena, const GraphTask *task, const json_t *digests)
{
    Toolchain toolchain = {
        cache->compiler.hex,
        json_string_value(json_object_get(cache->libraries, library_group(task))), cache->rays.hex};
    Buffer key = cache_key_begin(arena, toolchain, task->stage, task->document);
    cache_key_add(&key, "shown", cache->places->shown_source); /* diagnostics hold it */
    for (size_t i = 0; i < task->inputs.count; i++)
        cache_key_add(&key, task->inputs.items[i],
                      digest_of_input(cache, arena, task->inputs.items[i], digests).hex);
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    add_piece(&state, buffer_bytes(&key));
    return digest_of(&state);
}

/* Nothing is synced, so after a crash a file may be short, wrong or gone. */
static bool is_whole(Arena *arena, const char *folder, json_t *digests)
{
    const char *name;
    json_t *digest;
    json_object_foreach(digests, name, digest)
    {
        Digest found = digest_of_file(arena, path_join(arena, folder, name));
        if (!json_is_string(digest) || !text_equal(json_string_value(digest), found.hex))
            return false;
    }
    return true;
}

bool cache_find(const Cache *cache, Arena *arena, const GraphTask *task, const json_t *digests,
                CacheEntry *out, bool *hit, Error *err)
{
    *out = (CacheEntry){key_of(cache, arena, task, digests)};
    out->folder = path_join(arena, cache->folder, out->key.hex);
    json_t *record = json_load_file(path_join(arena, out->folder, RECORD), 0, NULL), *own,
           *diagnostics;
    int version = 0;
    *hit = json_unpack(record, "{si so so}", "version", &version, "digests", &own, "diagnostics",
                       &diagnostics)
               == 0
           && version == VERSION && is_whole(arena, out->folder, own);
    out->digests = *hit ? json_incref(own) : json_object();
    out->diagnostics = *hit ? json_incref(diagnostics) : json_array();
    json_decref(record);
    if (!*hit)
        remove_entry(arena, out->folder);
    return *hit || file_make_folders(out->folder, err);
}

bool cache_store(Arena *arena, CacheEntry *entry, const TaskFiles *outputs, Error *err)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const char *name = outputs->items[i].name, *path = path_join(arena, entry->folder, name);
        json_object_set_new(entry->digests, name, json_string(digest_of_file(arena, path).hex));
    }
    json_t *record = json_pack("{si sO sO}", "version", VERSION, "digests", entry->digests,
                               "diagnostics", entry->diagnostics);
    bool ok =
        file_write(path_join(arena, entry->folder, RECORD), graph_json_text(arena, record), err);
    json_decref(record);
    return ok;
}

void cache_finish(Cache *cache, CacheEntry *entry)
{
    json_object_set_new(cache->used, entry->key.hex, json_true());
    json_decref(entry->digests);
    json_decref(entry->diagnostics);
}
