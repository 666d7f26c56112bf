#include "compilers/content/content.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/pk3.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file or folder. Paths are matched against listings, never handed to the system as a map
 * spells them, which is what keeps a look-up inside the folders. */
typedef struct Item Item;
struct Item {
    const char *name, *path; /* a root has no name, and may be a link */
    bool is_folder;
    bool loaded;         /* a folder has been listed, or a file mapped */
    LIST(Item) children; /* sorted by name, in any case */
    Bytes bytes;
};

struct Content {
    Arena arena;
    LIST(Item) roots;
    Vault first;
    LIST(Vault) vaults;
    LIST(Pk3) packages;
    TextList package_paths;
    bool vaults_opened, packages_opened;
    LIST(Bytes) mappings;
};

Content *content_open(Arena *arena, const char *const *folders, size_t count)
{
    Content *content = NEW(arena, Content, 1);
    content->arena = arena_like(arena);
    for (size_t i = 0; i < count; i++) {
        const char *path = arena_printf(&content->arena, "%s", folders[i]);
        bool is_package = text_ends_any_case(path, ".pk3") && path_is_file(path);
        LIST_PUSH(&content->arena, &content->roots, (Item){.path = path, .is_folder = !is_package});
    }
    return content;
}

void content_put_first(Content *content, Bytes vault)
{
    Error ignored;
    if (!vault_open(&content->arena, vault, &content->first, &ignored))
        content->first.count = 0;
}

void content_close(Content *content)
{
    for (size_t i = 0; i < content->mappings.count; i++)
        munmap((void *)content->mappings.items[i].data, content->mappings.items[i].size);
    arena_destroy(&content->arena);
    *content = (Content){0};
}

static int compare_items(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    int order = strcasecmp(a->name, b->name);
    return order ? order : strcmp(a->name, b->name);
}

static unsigned char type_of(DIR *listing, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type == DT_UNKNOWN
        && fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        return IFTODT(status.st_mode);
    return entry->d_type;
}

static void list_folder(Content *content, Item *folder)
{
    if (folder->loaded || !folder->is_folder)
        return;
    DIR *listing = opendir(folder->path);
    folder->loaded = true;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        unsigned char type = type_of(listing, entry);
        if ((type != DT_DIR && type != DT_REG) || text_equal(entry->d_name, ".")
            || text_equal(entry->d_name, ".."))
            continue;
        const char *path = arena_printf(&content->arena, "%s/%s", folder->path, entry->d_name);
        Item child = {path + strlen(folder->path) + 1, path, type == DT_DIR};
        LIST_PUSH(&content->arena, &folder->children, child);
    }
    closedir(listing);
    if (folder->children.count)
        qsort(folder->children.items, folder->children.count, sizeof(Item), compare_items);
}

/* Mapped, not read: a map lists many megabytes of WADs to use a few textures. */
static bool map_file(Content *content, Item *file, Bytes *out)
{
    int descriptor =
        file->loaded ? -1 : open(file->path, O_RDONLY | O_CLOEXEC | (file->name ? O_NOFOLLOW : 0));
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0) {
        size_t size = (size_t)status.st_size;
        const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
        file->loaded = data != MAP_FAILED;
        file->bytes = (Bytes){data, size};
        if (file->loaded && size)
            LIST_PUSH(&content->arena, &content->mappings, file->bytes);
    }
    if (descriptor >= 0)
        close(descriptor);
    if (file->loaded)
        *out = file->bytes;
    return file->loaded;
}

/* The first child whose name does not sort before the `length` bytes at `name`. */
static size_t first_child_from(const Item *folder, const char *name, size_t length)
{
    size_t low = 0, high = folder->children.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strncasecmp(folder->children.items[middle].name, name, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Folders whose names differ only in case count as one. */
static Item *find_file(Content *content, Item *folder, const char *key)
{
    list_folder(content, folder);
    size_t length = strcspn(key, "/");
    for (size_t i = first_child_from(folder, key, length); i < folder->children.count; i++) {
        Item *child = &folder->children.items[i];
        if (strncasecmp(child->name, key, length) != 0 || child->name[length])
            break;
        if (child->is_folder != (key[length] == '/'))
            continue;
        Item *found = child->is_folder ? find_file(content, child, key + length + 1) : child;
        if (found)
            return found;
    }
    return NULL;
}

static Item *find_shallowest(Content *content, Item *root, const char *name)
{
    LIST(Item *) queue = {0};
    LIST_PUSH(&content->arena, &queue, root);
    for (size_t next = 0; next < queue.count; next++) {
        Item *folder = queue.items[next];
        Item *found = find_file(content, folder, name);
        if (found)
            return found;
        for (size_t i = 0; i < folder->children.count; i++) {
            Item *child = &folder->children.items[i];
            if (child->is_folder && child->name[0] != '.')
                LIST_PUSH(&content->arena, &queue, child);
        }
    }
    return NULL;
}

/* As in the engine, an archive that does not open holds nothing. */
static void open_vaults(Content *content)
{
    for (size_t r = 0; !content->vaults_opened && r < content->roots.count; r++) {
        Item *root = &content->roots.items[r];
        list_folder(content, root);
        for (size_t i = 0; i < root->children.count; i++) {
            Item *child = &root->children.items[i];
            Bytes file;
            Vault vault;
            Error ignored;
            if (!child->is_folder && text_ends_any_case(child->name, ".vault")
                && map_file(content, child, &file)
                && vault_open(&content->arena, file, &vault, &ignored))
                LIST_PUSH(&content->arena, &content->vaults, vault);
        }
    }
    content->vaults_opened = true;
}

static void open_package(Content *content, Item *item)
{
    Bytes file;
    Pk3 package;
    Error ignored;
    if (item->is_folder || !text_ends_any_case(item->path, ".pk3")
        || !map_file(content, item, &file) || !pk3_open(&content->arena, file, &package, &ignored))
        return;
    LIST_PUSH(&content->arena, &content->packages, package);
    LIST_PUSH(&content->arena, &content->package_paths, item->path);
}

static void open_packages(Content *content)
{
    for (size_t r = 0; !content->packages_opened && r < content->roots.count; r++) {
        Item *root = &content->roots.items[r];
        list_folder(content, root);
        open_package(content, root);
        for (size_t i = root->children.count; i--;)
            open_package(content, &root->children.items[i]);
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

bool content_has_package(Content *content, const char *path)
{
    open_packages(content);
    for (size_t i = 0; i < content->package_paths.count; i++)
        if (text_equal(content->package_paths.items[i], path))
            return true;
    return false;
}

static Item *find_loose(Content *content, const char *key)
{
    Item *found = NULL;
    for (size_t i = 0; !found && i < content->roots.count; i++)
        found = find_file(content, &content->roots.items[i], key);
    return found;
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

bool content_read_into(Content *content, Arena *arena, const char *path, Bytes *out)
{
    const char *key = vault_key(&content->arena, path);
    if (!key)
        return false;
    if (read_packed(vault_find(&content->first, key), out))
        return true;
    Item *file = find_loose(content, key);
    if (file)
        return map_file(content, file, out);
    if (read_packed(find_packed(content, key), out))
        return true;
    const Pk3 *package = find_package(content, key);
    Error ignored;
    return package && pk3_read(arena, package, pk3_find(package, key), out, &ignored);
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
    const Item *file = key ? find_loose(content, key) : NULL;
    if (!key || file)
        return file ? file->path : NULL;
    if (find_packed(content, key))
        return "a vault";
    const Pk3 *package = find_package(content, key);
    return package ? content->package_paths.items[package - content->packages.items] : NULL;
}

bool content_has(Content *content, const char *path)
{
    return content_place(content, path) != NULL;
}

bool content_read_by_name(Content *content, const char *path, Bytes *out)
{
    const char *name = text_file_name(path);
    for (size_t i = 0; i < content->roots.count; i++) {
        Item *file = find_shallowest(content, &content->roots.items[i], name);
        if (file)
            return map_file(content, file, out);
    }
    return read_packed(find_packed_by_name(content, name), out);
}

bool content_read_below(Content *content, const char *folder, const char *name, Bytes *out)
{
    for (Item *root = content->roots.items; root < content->roots.items + content->roots.count;
         root++) {
        list_folder(content, root);
        for (size_t i = 0; i < root->children.count; i++) {
            Item *child = &root->children.items[i];
            Item *file = text_equal_any_case(child->name, folder)
                             ? find_shallowest(content, child, name)
                             : NULL;
            if (file)
                return map_file(content, file, out);
        }
    }
    return false;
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

static void list_loose(Content *content, Item *root, const char *name, Listing *listing)
{
    list_folder(content, root);
    for (size_t i = 0; i < root->children.count; i++) {
        Item *folder = &root->children.items[i];
        if (!folder->is_folder || !text_equal_any_case(folder->name, name))
            continue;
        list_folder(content, folder);
        for (size_t k = 0; k < folder->children.count; k++) {
            const Item *file = &folder->children.items[k];
            if (!file->is_folder && file->name[0] != '.')
                list_if_wanted(listing,
                               vault_key(&content->arena, file->path + strlen(root->path) + 1));
        }
    }
}

TextList content_list(Content *content, const char *folder, const char *extension)
{
    Listing listing = {arena_printf(&content->arena, "%s/", folder), extension, {&content->arena}};
    for (size_t i = 0; i < content->roots.count; i++)
        list_loose(content, &content->roots.items[i], folder, &listing);
    open_packages(content);
    for (size_t i = 0; i < content->packages.count; i++)
        for (size_t k = 0; k < content->packages.items[i].entries.count; k++)
            list_if_wanted(&listing, content->packages.items[i].entries.items[k].key);
    return listing.keys;
}
