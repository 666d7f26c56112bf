#include "compilers/input/content/content.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/archive/pk3.h"
#include "compilers/formats/mapped.h"
#include "contract/paks.h"

struct Content {
    Arena arena;
    SearchPaths paths;
    FileSearch *search;
    Vault first;
    LIST(Vault) vaults;
    LIST(Pk3) packages;
    TextList package_paths;
    PakEntries paks;
    bool vaults_opened, packages_opened, paks_listed;
    MappedFiles mapped;
    LIST(Bytes) files;
    IndexTable file_index; /* by the hash of the local path */
    size_t refusals_told;
    Error fault; /* of the first read that failed */
};

Content *content_open_paths(Arena *arena, SearchPaths paths)
{
    Content *content = NEW(arena, Content, 1);
    *content = (Content){arena_like(arena),
                         {{0}, paths.lone_map, paths.is_bounded, paths.bounds},
                         .mapped.arena = &content->arena,
                         .file_index.arena = &content->arena};
    for (size_t i = 0; i < paths.folders.count; i++)
        LIST_PUSH(&content->arena, &content->paths.folders,
                  arena_printf(&content->arena, "%s", paths.folders.items[i]));
    content->search = search_open(&content->arena, content->paths);
    return content;
}

Content *content_open(Arena *arena, const char *const *folders, size_t count)
{
    return content_open_paths(arena, (SearchPaths){{(const char **)folders, count}});
}

void content_put_first(Content *content, Bytes vault)
{
    Error ignored;
    if (!vault_open(&content->arena, vault, &content->first, &ignored))
        content->first.count = 0;
}

void content_close(Content *content)
{
    mapped_close(&content->mapped);
    arena_destroy(&content->arena);
    *content = (Content){0};
}

bool content_account(Content *content, Job *job, Error *err)
{
    for (RefusalList all = search_refusals(content->search); content->refusals_told < all.count;) {
        const Refusal *refusal = &all.items[content->refusals_told++];
        job_warn(job, refusal->code, NULL, REFUSAL_HINT, "%s", refusal->message);
    }
    for (size_t i = 0; i < content->paks.faults.count; i++)
        job_warn(job, "bad_archive", NULL, "Copy it again, or move it away.",
                 "%.200s %s, so its files are left out", content->paks.faults.items[i].path,
                 content->paks.faults.items[i].what);
    content->paks.faults.count = 0;
    return content_read_all(content, err);
}

bool content_read_all(const Content *content, Error *err)
{
    if (content->fault.kind)
        *err = content->fault;
    return !content->fault.kind;
}

/* Mapped, not read: a map lists many megabytes of WADs to use a few textures. */
static bool map_file(Content *content, const char *local, Bytes *out)
{
    uint64_t key = bytes_hash(bytes_of_text(local));
    uint32_t index;
    Error fault;
    if (index_table_get(&content->file_index, key, &index)) {
        *out = content->files.items[index];
        return true;
    }
    if (!mapped_open(&content->mapped, local, out, &fault)) {
        content->fault = content->fault.kind ? content->fault : fault;
        return false;
    }
    index_table_add(&content->file_index, key, (uint32_t)content->files.count);
    LIST_PUSH(&content->arena, &content->files, *out);
    return true;
}

/* As in the engine, an archive that does not open holds nothing. */
static void open_vaults(Content *content)
{
    for (size_t r = 0; !content->vaults_opened && r < content->paths.folders.count; r++) {
        LocatedList files = search_list(content->search, r, "");
        for (size_t i = 0; i < files.count; i++) {
            Bytes file;
            Vault vault;
            if (text_ends_any_case(files.items[i].path, ".vault")
                && map_file(content, files.items[i].local, &file)
                && vault_open(&content->arena, file, &vault, &(Error){0}))
                LIST_PUSH(&content->arena, &content->vaults, vault);
        }
    }
    content->vaults_opened = true;
}

static void open_package(Content *content, const char *local)
{
    Bytes file;
    Pk3 package;
    if (!(text_ends_any_case(local, ".pk3") || text_ends_any_case(local, ".dpk"))
        || !path_is_file(local) || !map_file(content, local, &file)
        || !pk3_open(&content->arena, file, &package, &(Error){0}))
        return;
    LIST_PUSH(&content->arena, &content->packages, package);
    LIST_PUSH(&content->arena, &content->package_paths, local);
}

static void open_packages(Content *content)
{
    for (size_t r = 0; !content->packages_opened && r < content->paths.folders.count; r++) {
        LocatedList files = search_list(content->search, r, "");
        open_package(content, content->paths.folders.items[r]);
        for (size_t i = files.count; i--;)
            open_package(content, files.items[i].local);
    }
    content->packages_opened = true;
}

static const Pk3 *find_package(Content *content, const char *key)
{
    open_packages(content);
    for (size_t i = 0; i < content->packages.count; i++)
        if (pk3_find(&content->packages.items[i], key))
            return &content->packages.items[i];
    return NULL;
}

bool content_has_package(Content *content, const char *path, const char *key)
{
    open_packages(content);
    for (size_t i = 0; i < content->package_paths.count; i++)
        if (text_equal(content->package_paths.items[i], path))
            return !key || pk3_find(&content->packages.items[i], key);
    return false;
}

static const VaultEntry *find_packed(Content *content, const char *key)
{
    open_vaults(content);
    const VaultEntry *found = NULL;
    for (size_t i = 0; !found && i < content->vaults.count; i++)
        found = vault_find(&content->vaults.items[i], key);
    return found;
}

static const VaultEntry *find_packed_by_name(Content *content, const char *name)
{
    open_vaults(content);
    for (size_t v = 0; v < content->vaults.count; v++) {
        const Vault *vault = &content->vaults.items[v];
        for (size_t i = 0; i < vault->count; i++)
            if (text_equal_any_case(text_file_name(vault->items[i].key), name))
                return &vault->items[i];
    }
    return NULL;
}

static bool read_packed(const VaultEntry *entry, Bytes *out)
{
    if (!entry || !vault_entry_is_intact(entry))
        return false;
    *out = entry->data;
    return true;
}

static bool read_from_archives(Content *content, Arena *arena, const char *key, Bytes *out)
{
    if (!key || read_packed(find_packed(content, key), out))
        return key != NULL;
    const Pk3 *package = find_package(content, key);
    return package && pk3_read(arena, package, pk3_find(package, key), out, &(Error){0});
}

/* `loose` is what the search found for `path`. */
static bool read_found(Content *content, Arena *arena, const char *path, Located loose, Bytes *out)
{
    const char *key = vault_key(&content->arena, path);
    if (key && read_packed(vault_find(&content->first, key), out))
        return true;
    return loose.local ? map_file(content, loose.local, out)
                       : read_from_archives(content, arena, key, out);
}

bool content_read_into(Content *content, Arena *arena, const char *path, Bytes *out)
{
    return read_found(content, arena, path, search_file(content->search, path), out);
}

bool content_read(Content *content, const char *path, Bytes *out)
{
    return content_read_into(content, &content->arena, path, out);
}

const char *content_place(Content *content, const char *path)
{
    const char *key = vault_key(&content->arena, path);
    if (key && vault_find(&content->first, key))
        return "the project";
    const char *local = search_file(content->search, path).local;
    if (!key || local)
        return local;
    if (find_packed(content, key))
        return "a vault";
    const Pk3 *package = find_package(content, key);
    return package ? content->package_paths.items[package - content->packages.items] : NULL;
}

const char *content_loose_file(Content *content, const char *path)
{
    Located found = search_file(content->search, path);
    return found.local && !search_path_in_package(found.path) ? found.local : NULL;
}

bool content_has(Content *content, const char *path)
{
    return content_place(content, path) != NULL;
}

static bool read_from_paks(Content *content, const char *name, Bytes *out)
{
    if (!content->paks_listed)
        content->paks = paks_list(&content->arena, content->search, content->paths.folders.count);
    content->paks_listed = true;
    const PakEntry *entry = paks_find_by_name(content->paks, name);
    Reader reader = {0};
    if (!entry || !map_file(content, entry->archive.local, &reader.bytes))
        return false;
    reader_bytes(&reader, entry->offset);
    *out = reader_bytes(&reader, entry->size);
    if (reader.overrun && !content->fault.kind)
        error_set(&content->fault, ERROR_INPUT, "bad_archive",
                  "%.200s is cut short before the end of %s", entry->archive.path, entry->path);
    return !reader.overrun;
}

static bool read_packed_by_name(Content *content, const char *name, Bytes *out)
{
    return read_packed(find_packed_by_name(content, name), out)
           || read_from_paks(content, name, out);
}

bool content_read_by_name(Content *content, const char *name, Bytes *out)
{
    const char *local = search_by_name(content->search, name).local;
    return local ? map_file(content, local, out) : read_packed_by_name(content, name, out);
}

bool content_read_wad(Content *content, const char *named, Bytes *out)
{
    return read_found(content, &content->arena, named, search_wad(content->search, named), out)
           || read_packed_by_name(content, text_file_name(named), out);
}

bool content_read_picture(Content *content, const char *texture, const char *extension, Bytes *out)
{
    return read_found(content, &content->arena,
                      arena_printf(&content->arena, "%s%s", texture, extension),
                      search_picture(content->search, texture, extension), out);
}

bool content_read_source(Content *content, const char *path, Bytes *out)
{
    return read_found(content, &content->arena, path, search_source(content->search, path), out);
}

typedef struct {
    const char *prefix, *extension;
    IndexTable seen;
    TextList keys;
} Listing;

static void list_if_wanted(Listing *listing, const char *key)
{
    if (!key || !text_starts_any_case(key, listing->prefix)
        || strchr(key + strlen(listing->prefix), '/')
        || !text_ends_any_case(key, listing->extension))
        return;
    uint64_t hash = bytes_hash(bytes_of_text(key));
    IndexSearch search = index_table_search(&listing->seen, hash);
    for (uint32_t index; index_search_next(&search, &index);)
        if (text_equal(listing->keys.items[index], key))
            return;
    index_table_add(&listing->seen, hash, (uint32_t)listing->keys.count);
    LIST_PUSH(listing->seen.arena, &listing->keys, key);
}

TextList content_list(Content *content, const char *folder, const char *extension)
{
    Listing listing = {arena_printf(&content->arena, "%s/", folder), extension, {&content->arena}};
    TextList unpacked = {0};
    for (size_t i = 0; i < content->paths.folders.count; i++) {
        LocatedList files = search_list(content->search, i, folder);
        for (size_t k = 0; k < files.count; k++)
            if (search_path_in_package(files.items[k].path))
                LIST_PUSH(&content->arena, &unpacked, search_path_in_package(files.items[k].path));
            else
                list_if_wanted(&listing, vault_key(&content->arena, files.items[k].path));
    }
    for (size_t i = 0; i < unpacked.count; i++)
        list_if_wanted(&listing, vault_key(&content->arena, unpacked.items[i]));
    open_packages(content);
    for (size_t i = 0; i < content->packages.count; i++)
        for (size_t k = 0; k < content->packages.items[i].entries.count; k++)
            list_if_wanted(&listing, content->packages.items[i].entries.items[k].key);
    return listing.keys;
}
