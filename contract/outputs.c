#include "contract/outputs.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "contract/file_names.h"
#include "contract/games.h"
#include "contract/graph.h"
#include "contract/options.h"

#define ENDINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PACKAGES ENDINGS(".vault", ".pk3", ".dpk", ".zip")
#define LEAK_FILES ENDINGS(".kleak", ".pts", ".lin", ".leak.glb", ".leak.png", ".leak.overview.png")

enum { VERSION = 1, CHUNK_BYTES = 64 << 10, HASHED_CHUNKS = 128 };

/* The first of them that the name has, or NULL. */
static const char *ending_of(const char *name, const char *const *endings)
{
    while (*endings && !text_ends_any_case(name, *endings))
        endings++;
    return *endings;
}

static const char *without(Arena *arena, const char *name, const char *ending)
{
    return ending ? arena_text(arena, name, strlen(name) - strlen(ending)) : name;
}

/* A signature shares the fate of its file. */
static const char *signed_name(Arena *arena, const char *name)
{
    return without(arena, name, ending_of(name, ENDINGS(".minisig")));
}

/* The name of the map or project that the file belongs to. */
static const char *stem_of(Arena *arena, const char *name)
{
    const char *ending = ending_of(name, LEAK_FILES);
    ending = ending ? ending : ending_of(name, ENDINGS(".overview.png", ".model.glb"));
    return ending ? without(arena, name, ending) : text_with_extension(arena, name, "");
}

static bool is_package_of(Arena *arena, const char *file, const char *name)
{
    return text_equal(stem_of(arena, file), name)
           || (text_ends_any_case(file, ".dpk")
               && text_starts_any_case(file,
                                       arena_printf(arena, "map-%s_", game_dpk_name(arena, name))));
}

/* Tells a changed file from ours, and need not withstand a forger. Of a very large file it takes
 * only the two ends, where a package has the checksums of all that it holds. */
static const char *fingerprint(Arena *arena, const char *path)
{
    FILE *file = path_is_link(path) || !path_is_file(path) ? NULL : fopen(path, "rb");
    if (!file)
        return "";
    uint8_t chunk[CHUNK_BYTES];
    uint64_t hash = 0;
    for (int count = 1; !feof(file) && !ferror(file); count++) {
        hash = index_key(hash, bytes_hash((Bytes){chunk, fread(chunk, 1, sizeof chunk, file)}));
        if (count == HASHED_CHUNKS)
            fseek(file, -(long)HASHED_CHUNKS * CHUNK_BYTES, SEEK_END);
    }
    fclose(file);
    return arena_printf(arena, "%016llx", (unsigned long long)hash);
}

static json_t *load(Arena *arena, const char *folder, const char *name)
{
    const char *path = path_join(arena, folder, name);
    return path_is_file(path) ? json_load_file(path, 0, NULL) : NULL;
}

static const char *member(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static bool is_as_recorded(Arena *arena, const char *folder, const char *name, const json_t *entry)
{
    return *member(entry, "fingerprint")
           && text_equal(member(entry, "fingerprint"),
                         fingerprint(arena, path_join(arena, folder, name)));
}

/* Our documents say what they are, so they are known without the record too. */
static bool is_our_document(Arena *arena, const char *folder, const char *name)
{
    json_t *document = load(arena, folder, name);
    const json_t *definition =
        json_object_get(json_object_get(document, "predicate"), "buildDefinition");
    bool is_ours = text_equal(name, "manifest.json")
                       ? text_starts_any_case(member(definition, "buildType"), "urn:kilnd:")
                   : text_equal(name, "audit.json")
                       ? json_is_array(json_object_get(document, "spawns"))
                             && json_is_boolean(json_object_get(document, "visibility"))
                       : json_is_integer(json_object_get(document, "version"))
                             && json_is_array(json_object_get(document, "diagnostics"));
    json_decref(document);
    return is_ours;
}

static bool may_be_output(const char *name)
{
    return ending_of(name, PACKAGES) || ending_of(name, LEAK_FILES) || project_is_compiled(name)
           || ending_of(name, ENDINGS(".kwalk", ".lit", ".prt", ".res", ".minisig"));
}

static bool has_record(Arena *arena, const char *folder)
{
    return path_is_file(path_join(arena, folder, OUTPUTS_RECORD));
}

/* A new reference. A record that is damaged, or of a later version, vouches for nothing. */
static json_t *recorded_files(Arena *arena, const char *folder)
{
    json_t *record = load(arena, folder, OUTPUTS_RECORD), *files = json_object_get(record, "files");
    bool is_known =
        json_integer_value(json_object_get(record, "version")) == VERSION && json_is_object(files);
    files = is_known ? json_incref(files) : json_object();
    json_decref(record);
    TextList names = !has_record(arena, folder) && is_our_document(arena, folder, "report.json")
                         ? folder_names(arena, folder)
                         : (TextList){0};
    for (size_t i = 0; i < names.count; i++)
        if (may_be_output(names.items[i]))
            json_object_set_new(files, names.items[i], json_object());
    return files;
}

static void add_documents(Arena *arena, const char *folder, json_t *files)
{
    for (const char *const *name = ENDINGS("report.json", "manifest.json", "audit.json"); *name;
         name++) {
        if (!is_our_document(arena, folder, *name))
            continue;
        json_object_set_new(files, *name, json_object());
        json_object_set_new(files, arena_printf(arena, "%s.minisig", *name), json_object());
    }
}

json_t *outputs_in(Arena *arena, const char *folder)
{
    json_t *files = recorded_files(arena, folder);
    add_documents(arena, folder, files);
    return files;
}

/* One that the user has added to is still the build's to replace. */
static bool is_our_package(Arena *arena, const char *folder, const char *name)
{
    json_t *files = recorded_files(arena, folder);
    bool is_ours = json_object_get(files, name) != NULL;
    json_decref(files);
    return is_ours;
}

/* A preview is also known by the overview that comes with it. One that has changed is the user's
 * now. */
static bool is_our_preview(Arena *arena, const char *folder, const char *name)
{
    json_t *files = recorded_files(arena, folder), *entry = json_object_get(files, name);
    const char *overview = arena_printf(arena, "%s.overview.png", stem_of(arena, name));
    bool is_ours = json_object_size(entry) ? is_as_recorded(arena, folder, name, entry)
                                           : path_is_file(path_join(arena, folder, overview));
    json_decref(files);
    return is_ours;
}

/* Mappers write such a list by hand, or add to ours. */
static bool is_our_resource_list(Arena *arena, const char *folder, const char *name)
{
    json_t *files = recorded_files(arena, folder), *entry = json_object_get(files, name);
    bool is_ours =
        entry && (!json_object_size(entry) || is_as_recorded(arena, folder, name, entry));
    json_decref(files);
    return is_ours;
}

bool outputs_check(Arena *arena, const char *folder, const char *name, const char *input,
                   Error *err)
{
    const char *path = path_join(arena, folder, name), *there = path_resolve(arena, path),
               *source = input ? path_resolve(arena, input) : NULL;
    if (!there)
        return true;
    if (source && text_equal(there, source))
        return error_set(err, ERROR_USAGE, "would_overwrite",
                         "the build's %.150s would replace its input; give another folder with -o, "
                         "or another name with --map-name",
                         path);
    bool is_preview = ending_of(name, ENDINGS(".png", ".glb"))
                      && text_equal(stem_of(arena, name), text_with_extension(arena, name, ""));
    bool may_replace = text_ends_any_case(name, ".json") ? is_our_document(arena, folder, name)
                       : text_ends_any_case(name, ".res")
                           ? is_our_resource_list(arena, folder, name)
                       : ending_of(name, ENDINGS(".zip", ".pk3", ".dpk"))
                           ? is_our_package(arena, folder, name)
                           : !is_preview || is_our_preview(arena, folder, name);
    return may_replace
           || error_set(err, ERROR_USAGE, "would_overwrite",
                        "%.300s was not written by a build, and this one would replace it; move "
                        "it, or give another folder with -o",
                        path);
}

static bool lists(TextList names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (text_equal(names.items[i], name))
            return true;
    return false;
}

typedef struct {
    Arena *arena;
    const OutputBuild *build;
    const char *target;
    TextList compiled; /* the maps of which the build has made a level, a leak file or portals */
    TextList classic;  /* those of which it has made a .bsp, the name that five targets share */
} Settler;

static Settler settler_of(Arena *arena, const OutputBuild *build)
{
    Settler settler = {arena, build,
                       build->target ? build->target : option_named("target")->initial};
    for (size_t i = 0; i < build->written.count; i++) {
        const char *name = build->written.items[i], *stem = stem_of(arena, name);
        bool is_leak = ending_of(name, LEAK_FILES) != NULL;
        if (project_is_compiled(name) || ending_of(name, ENDINGS(".prt", ".kwalk"))
            || (is_leak && !lists(build->checked, stem)))
            LIST_PUSH(arena, &settler.compiled, stem);
        if (text_ends_any_case(name, ".bsp"))
            LIST_PUSH(arena, &settler.classic, stem);
    }
    return settler;
}

static bool is_outdated(const Settler *settler, const char *name, const char *target)
{
    const OutputBuild *build = settler->build;
    const char *file = signed_name(settler->arena, name), *stem = stem_of(settler->arena, file);
    if (lists(build->written, file)) /* a signature of the bytes that were there before */
        return true;
    /* Another target's files stay, but for the companions of a level that is now replaced. */
    if (!text_equal(target, settler->target))
        return lists(settler->classic, stem) && ending_of(file, ENDINGS(".lit", ".pts", ".lin"));
    if (ending_of(file, PACKAGES) && settler->compiled.count && build->failed_package
        && is_package_of(settler->arena, file, build->failed_package))
        return true;
    return lists(settler->compiled, stem)
           || (build->succeeded && lists(build->checked, stem) && ending_of(file, LEAK_FILES));
}

static void warn_of_strays(const Settler *settler, const char *folder, OutputNews *out)
{
    static const char *const COMPANIONS[] = {".lit", ".lux", ".vis", ".aas"};
    Arena *arena = settler->arena;
    for (size_t i = 0; i < settler->classic.count; i++) {
        for (size_t k = 0; k < COUNT_OF(COMPANIONS); k++) {
            const char *stem = settler->classic.items[i];
            const char *name = arena_printf(arena, "%s%s", stem, COMPANIONS[k]);
            const char *path = path_join(arena, folder, name);
            if (lists(settler->build->written, name) || !path_is_file(path))
                continue;
            LIST_PUSH(
                arena, &out->warnings,
                (Diagnostic){
                    SEVERITY_WARNING, .code = "foreign_file", .file = path,
                    .message = arena_printf(
                        arena,
                        "%s was not made for the new %s.bsp, but a game will load it with that",
                        name, stem),
                    .hint = "Move it away, or make it anew."});
        }
    }
}

static bool save(Arena *arena, const char *folder, json_t *files, Error *err)
{
    const char *path = path_join(arena, folder, OUTPUTS_RECORD);
    json_t *record = json_pack("{si sO}", "version", VERSION, "files", files);
    remove(path); /* it may be a stranger's link */
    bool ok = json_dump_file(record, path, JSON_INDENT(1) | JSON_SORT_KEYS) == 0
              || error_from_errno(err, "cannot write %s", path);
    json_decref(record);
    return ok;
}

bool outputs_begin(Arena *arena, const char *folder, Error *err)
{
    TextList names = has_record(arena, folder) ? (TextList){0} : folder_names(arena, folder);
    bool is_due = false;
    for (size_t i = 0; i < names.count; i++)
        is_due |= may_be_output(names.items[i]);
    json_t *files = is_due ? recorded_files(arena, folder) : NULL;
    bool ok = !is_due || save(arena, folder, files, err);
    json_decref(files);
    return ok;
}

bool outputs_settle(Arena *arena, const char *folder, const OutputBuild *build, OutputNews *out,
                    Error *err)
{
    Settler settler = settler_of(arena, build);
    json_t *files = recorded_files(arena, folder), *entry;
    const char *name;
    void *next;
    *out = (OutputNews){0};
    json_object_foreach_safe(files, next, name, entry)
    {
        if (lists(build->written, name) || !name_is_artifact(signed_name(arena, name))
            || !is_outdated(&settler, name, member(entry, "target")))
            continue;
        if (is_as_recorded(arena, folder, name, entry)
            && remove(path_join(arena, folder, name)) == 0
            && text_equal(signed_name(arena, name), name))
            LIST_PUSH(arena, &out->removed, arena_printf(arena, "%s", name));
        json_object_del(files, name);
    }
    for (size_t i = 0; i < build->written.count; i++) {
        name = build->written.items[i];
        if (!text_ends_any_case(signed_name(arena, name), ".json")) /* no build removes those */
            json_object_set_new(files, name,
                                json_pack("{ss ss}", "target", settler.target, "fingerprint",
                                          fingerprint(arena, path_join(arena, folder, name))));
    }
    warn_of_strays(&settler, folder, out);
    bool ok =
        (!json_object_size(files) && !has_record(arena, folder)) || save(arena, folder, files, err);
    json_decref(files);
    return ok;
}

static void remove_output(Arena *arena, const char *folder, const char *name, const char *spared,
                          TextList *removed)
{
    const char *path = path_join(arena, folder, name), *whole = path_resolve(arena, path);
    if (whole && !(spared && text_equal(whole, spared)) && remove(path) == 0)
        LIST_PUSH(arena, removed, arena_printf(arena, "%s", name));
}

bool outputs_clean(Arena *arena, const char *folder, const char *input, const char *map,
                   TextList *removed, Error *err)
{
    json_t *files = recorded_files(arena, folder), *entry;
    const char *name, *spared = path_resolve(arena, input);
    void *next;
    *removed = (TextList){0};
    json_object_foreach_safe(files, next, name, entry)
    {
        const char *plain = signed_name(arena, name);
        bool is_there = name_is_artifact(plain) && path_is_file(path_join(arena, folder, name));
        if (is_there && map && !text_equal(stem_of(arena, plain), map))
            continue;
        if (is_there && is_as_recorded(arena, folder, name, entry))
            remove_output(arena, folder, name, spared, removed);
        json_object_del(files, name);
    }
    /* The documents do not say whose they are, so they go with the last map. */
    bool has_others = json_object_size(files) > 0;
    if (!has_others) {
        add_documents(arena, folder, files);
        json_object_foreach(files, name, entry) remove_output(arena, folder, name, spared, removed);
        remove(path_join(arena, folder, OUTPUTS_RECORD));
    }
    bool ok = !has_others || save(arena, folder, files, err);
    json_decref(files);
    *removed = paths_sorted(*removed);
    return ok;
}
