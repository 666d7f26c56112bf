#include "contract/search.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "contract/file_names.h"
#include "contract/key_scan.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* A lone map or its WAD may lie in a home folder, whose whole tree would take minutes. */
enum { MOST_UNNAMED_FOLDERS = 2000 };

#define BAD_LINK "is a link to something that is hidden, missing or outside the build's folders"

/* A file or folder. */
typedef struct Item Item;
typedef LIST(Item *) ItemList;

struct Item {
    const char *name;
    Located place;
    FileType type;      /* IS_LINK only for a link that may not be followed */
    const char *target; /* of a link that may */
    bool is_unnamed;    /* a root that the user did not choose */
    bool is_in_bounds;  /* and so is all below it */
    bool is_listed;
    int fault;           /* the errno of a listing that failed */
    LIST(Item) children; /* sorted by name, in any case */
    ItemList tree;       /* itself and all folders below, the shallowest first, once needed */
    ItemList packages;   /* of a root: see packages_in */
    bool has_packages_listed;
};

struct FileSearch {
    Arena *arena;
    SearchPaths paths;
    Item *roots;
    Item above[SEARCH_MOST_LEVELS_UP]; /* the first folder's parent, and so on */
    LIST(Item) wad_folders;
    TextList resolved; /* the folders without links, once a link has been met */
    RefusalList refusals;
    IndexTable refused;
};

static void refuse(FileSearch *search, const char *code, const char *local, const char *reason)
{
    uint64_t key = bytes_hash(bytes_of_text(local));
    if (index_table_get(&search->refused, key, &(uint32_t){0}))
        return;
    index_table_add(&search->refused, key, 0);
    LIST_PUSH(search->arena, &search->refusals,
              (Refusal){code, local, arena_printf(search->arena, "%.300s %s", local, reason)});
}

static void refuse_link(FileSearch *search, const char *local)
{
    refuse(search, "linked_file", local, BAD_LINK);
}

static bool has_hidden_part(const char *path)
{
    return *path == '.' || strstr(path, "/.");
}

/* Beyond the folders that both lie in, so that a mapper may work below ~/.q3a. */
static bool is_hidden_from(Arena *arena, const char *folder, const char *path)
{
    while (!path_below(folder, path))
        folder = *folder == '/' && !folder[1] ? "" : path_folder(arena, folder);
    return has_hidden_part(path_below(folder, path));
}

/* Where the path really leads, if that is within reach. */
static const char *reach(FileSearch *search, const char *local)
{
    const TextList *folders = &search->paths.folders;
    for (size_t i = search->resolved.count; i < folders->count; i++)
        LIST_PUSH(search->arena, &search->resolved, path_resolve(search->arena, folders->items[i]));
    const char *target = path_resolve(search->arena, local);
    for (size_t i = 0; target && i < search->resolved.count; i++) {
        const char *folder = search->resolved.items[i];
        const char *rest = folder ? path_below(folder, target) : NULL;
        if (rest && !has_hidden_part(rest))
            return target;
    }
    return NULL;
}

bool search_check_reach(FileSearch *search, const char *local, Error *err)
{
    return reach(search, local)
           || error_set(err, ERROR_INPUT, "linked_file", "%.300s " BAD_LINK, local);
}

static bool holds_a_source(Arena *arena, const char *local)
{
    if (recipe_name_is_log(local) || recipe_name_is_library(local))
        return true;
    return key_scan_finds_map(arena, local) || recipe_file_looks_right(local);
}

bool search_is_plain_link(Arena *arena, const char *local)
{
    if (!path_is_link(local))
        return true;
    const char *target = path_resolve(arena, local), *extension = strrchr(local, '.'),
               *folder = path_resolve(arena, path_folder(arena, local));
    return target && folder && extension && text_ends_any_case(target, extension)
           && !is_hidden_from(arena, folder, target)
           && (project_is_compiled(target)
               || (project_is_map(target) && holds_a_source(arena, target)));
}

static int compare_any_case(const char *a, const char *b, size_t most)
{
    for (; most; most--, a++, b++) {
        int left = (unsigned char)(*a >= 'A' && *a <= 'Z' ? *a + 'a' - 'A' : *a),
            right = (unsigned char)(*b >= 'A' && *b <= 'Z' ? *b + 'a' - 'A' : *b);
        if (left != right || !left)
            return left - right;
    }
    return 0;
}

static int compare_items(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    int order = compare_any_case(a->name, b->name, SIZE_MAX);
    return order ? order : strcmp(a->name, b->name);
}

typedef enum { OUT_OF_BOUNDS, ON_THE_WAY, IN_BOUNDS } Bound;

static Bound bound_of(const FileSearch *search, const char *local)
{
    const TextList *bounds = &search->paths.bounds;
    Bound found = search->paths.is_bounded ? OUT_OF_BOUNDS : IN_BOUNDS;
    for (size_t i = 0; found != IN_BOUNDS && i < bounds->count; i++) {
        if (path_below(bounds->items[i], local))
            found = IN_BOUNDS;
        else if (path_below(local, bounds->items[i]))
            found = ON_THE_WAY;
    }
    return found;
}

static void list_folder(FileSearch *search, Item *folder)
{
    Arena *arena = search->arena;
    FolderEntries entries;
    if (folder->is_listed)
        return;
    folder->is_listed = true;
    folder->is_in_bounds |= bound_of(search, folder->place.local) == IN_BOUNDS;
    if (!folder_entries(arena, folder->place.local, &entries))
        folder->fault = errno;
    LIST_RESERVE(arena, &folder->children, entries.count);
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = entries.items[i].name;
        Item child = {name,
                      {path_join(arena, folder->place.path, name),
                       path_join(arena, folder->place.local, name)},
                      entries.items[i].type};
        child.is_in_bounds = folder->is_in_bounds;
        if (!child.is_in_bounds && bound_of(search, child.place.local) == OUT_OF_BOUNDS)
            continue;
        child.target = child.type == IS_LINK ? reach(search, child.place.local) : NULL;
        if (child.target)
            child.type = path_is_folder(child.target) ? IS_FOLDER : IS_FILE;
        if (child.type != IS_SPECIAL)
            LIST_PUSH(arena, &folder->children, child);
    }
    if (folder->children.count)
        qsort(folder->children.items, folder->children.count, sizeof(Item), compare_items);
}

typedef struct {
    Item *next, *end;
} Matches;

/* The children that are called the `length` bytes at `name`. Several may differ only in case. */
static Matches children_named(FileSearch *search, Item *folder, const char *name, size_t length)
{
    list_folder(search, folder);
    Item *items = folder->children.items;
    size_t low = 0, count = folder->children.count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_any_case(items[middle].name, name, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    size_t end = low;
    for (; end < count && !compare_any_case(items[end].name, name, length)
           && !items[end].name[length];
         end++)
        if (items[end].type == IS_LINK)
            refuse_link(search, items[end].place.local);
    return end > low ? (Matches){items + low, items + end} : (Matches){0};
}

/* `path` is tidy. */
static Located find_file(FileSearch *search, Item *folder, const char *path)
{
    size_t length = strcspn(path, "/");
    Located found = {0};
    for (Matches same = children_named(search, folder, path, length);
         !found.local && same.next != same.end; same.next++) {
        if (path[length] && same.next->type == IS_FOLDER)
            found = find_file(search, same.next, path + length + 1);
        else if (!path[length] && same.next->type == IS_FILE)
            found = same.next->place;
    }
    return found;
}

/* A link may lead to a folder above itself, or two to each other's. */
static bool closes_circle(FileSearch *search, const Item *link)
{
    for (const char *path = link->place.path, *local = link->place.local; *path;) {
        path = path_folder(search->arena, path);
        local = path_folder(search->arena, local);
        const char *passed = path_resolve(search->arena, local);
        if (passed && path_below(link->target, passed))
            return true;
    }
    return false;
}

/* Links to links multiply the paths to a folder, so only so many of them are followed. */
static ItemList tree_of(FileSearch *search, Item *top)
{
    enum { MOST_LINKED_FOLDERS = 1000 };
    ItemList *tree = &top->tree;
    if (tree->count)
        return *tree;
    LIST_PUSH(search->arena, tree, top);
    for (size_t next = 0, linked = 0; next < tree->count; next++) {
        Item *folder = tree->items[next];
        list_folder(search, folder);
        for (size_t i = 0; i < folder->children.count; i++) {
            Item *child = &folder->children.items[i];
            if (child->type != IS_FOLDER || (top->is_unnamed && tree->count == MOST_UNNAMED_FOLDERS)
                || (child->target && closes_circle(search, child)))
                continue;
            if (child->target && ++linked > MOST_LINKED_FOLDERS)
                refuse(search, "linked_file", child->place.local, "is one link too many");
            else
                LIST_PUSH(search->arena, tree, child);
        }
    }
    return *tree;
}

static Located find_shallowest(FileSearch *search, Item *top, const char *path)
{
    /* Asked first, because most files lie at the top, and the tree may be large. */
    Located found = find_file(search, top, path);
    ItemList tree = found.local ? (ItemList){0} : tree_of(search, top);
    for (size_t i = 1; !found.local && i < tree.count; i++)
        found = find_file(search, tree.items[i], path);
    return found;
}

static bool is_unpacked_package(const Item *item)
{
    return item->type == IS_FOLDER
           && (text_ends_any_case(item->name, ".pk3dir")
               || text_ends_any_case(item->name, ".dpkdir"));
}

/* Those directly in the folder. A later name comes first, as in the engines. */
static ItemList packages_in(FileSearch *search, Item *folder)
{
    list_folder(search, folder);
    for (size_t i = folder->children.count; !folder->has_packages_listed && i--;)
        if (is_unpacked_package(&folder->children.items[i]))
            LIST_PUSH(search->arena, &folder->packages, &folder->children.items[i]);
    folder->has_packages_listed = true;
    return folder->packages;
}

const char *search_path_in_package(const char *path)
{
    size_t top = strcspn(path, "/"), ending = strlen(".pk3dir");
    bool is_in_one = path[top] && top >= ending
                     && (text_starts_any_case(path + top - ending, ".pk3dir")
                         || text_starts_any_case(path + top - ending, ".dpkdir"));
    return is_in_one ? path + top + 1 : NULL;
}

Located search_file(FileSearch *search, const char *path)
{
    const char *tidy = path_tidy_relative(search->arena, path);
    Located found = {0};
    for (size_t i = 0; !found.local && i < search->paths.folders.count; i++)
        found = find_file(search, &search->roots[i], tidy);
    for (size_t i = 0; !found.local && i < search->paths.folders.count; i++) {
        ItemList packages = packages_in(search, &search->roots[i]);
        for (size_t k = 0; !found.local && k < packages.count; k++)
            found = find_file(search, packages.items[k], tidy);
    }
    return found;
}

static bool holds_a_wad(const char *local)
{
    char mark[4] = "";
    FILE *file = fopen(local, "rb");
    bool is_read = file && fread(mark, 1, sizeof mark, file) == sizeof mark;
    if (file)
        fclose(file);
    return is_read && (!memcmp(mark, "WAD2", sizeof mark) || !memcmp(mark, "WAD3", sizeof mark));
}

Located search_by_name(FileSearch *search, const char *name)
{
    Located found = {0};
    for (size_t i = 0; !found.local && i < search->paths.folders.count; i++)
        found = find_shallowest(search, &search->roots[i], name);
    for (size_t i = 0; !found.local && i < search->wad_folders.count; i++) {
        found = find_shallowest(search, &search->wad_folders.items[i], name);
        if (found.local && text_ends_any_case(name, ".wad") && !holds_a_wad(found.local))
            found = (Located){0};
    }
    return found;
}

Located search_wad(FileSearch *search, const char *named)
{
    Located found = search_file(search, named);
    found = found.local ? found : search_by_name(search, text_file_name(named));
    /* A damaged WAD should be called that, but `wad "diary.txt"` must get nothing. */
    return !found.local || text_ends_any_case(named, ".wad") || holds_a_wad(found.local)
               ? found
               : (Located){0};
}

Located search_picture(FileSearch *search, const char *texture, const char *extension)
{
    const char *path = path_tidy_relative(
        search->arena, arena_printf(search->arena, "%s%s%s", *texture == '*' ? "#" : "",
                                    texture + (*texture == '*'), extension));
    Located found = {0};
    for (size_t i = 0; !found.local && i < search->paths.folders.count; i++)
        for (Matches same =
                 children_named(search, &search->roots[i], "textures", strlen("textures"));
             !found.local && same.next != same.end; same.next++)
            if (same.next->type == IS_FOLDER)
                found = find_shallowest(search, same.next, path);
    return found.local ? found : search_file(search, path);
}

/* The folder that so many `..` lead to from a lone map's. */
static Item *folder_above(FileSearch *search, size_t levels)
{
    assert(levels > 0 && search->paths.lone_map);
    Item *folder = &search->above[levels - 1];
    if (!folder->place.local) {
        const Item *below = levels > 1 ? folder_above(search, levels - 1) : &search->roots[0];
        *folder = (Item){.place = {path_join(search->arena, below->place.path, ".."),
                                   path_folder(search->arena, below->place.local)},
                         .type = IS_FOLDER,
                         .is_in_bounds = true};
    }
    return folder;
}

Located search_source(FileSearch *search, const char *path)
{
    size_t levels = 0;
    for (path = path_tidy_relative(search->arena, path); path_below("..", path); levels++)
        path = path_below("..", path);
    if (levels && (!search->paths.lone_map || levels > SEARCH_MOST_LEVELS_UP))
        return (Located){0};
    Located found =
        levels ? find_file(search, folder_above(search, levels), path) : search_file(search, path);
    /* A damaged map among the build's own should get its syntax error. Many files are JSON. */
    bool has_name = !levels && project_is_map(path) && !text_ends_any_case(path, ".json");
    if (!found.local || has_name || holds_a_source(search->arena, found.local))
        return found;
    refuse(search, "private_file", found.local, "is named as a prefab, but holds no map or recipe");
    return (Located){0};
}

TextList search_source_paths(Arena *arena, const char *folder, const char *name)
{
    TextList paths = {0};
    for (folder = path_tidy_relative(arena, folder);; folder = path_folder(arena, folder)) {
        const char *path = path_tidy_relative(arena, path_join(arena, folder, name));
        if (!paths.count || !path_below("..", path) || path_below("..", folder))
            LIST_PUSH(arena, &paths, path);
        if (!*folder || text_equal(text_file_name(folder), ".."))
            return paths;
    }
}

static void add_files(FileSearch *search, Item *folder, bool strictly, LocatedList *files)
{
    list_folder(search, folder);
    if (strictly && folder->fault && folder->name)
        refuse(search, "unreadable_file", folder->place.local,
               arena_printf(search->arena, "cannot be read: %s", strerror(folder->fault)));
    for (size_t i = 0; i < folder->children.count; i++) {
        const Item *child = &folder->children.items[i];
        if (child->type == IS_FILE)
            LIST_PUSH(search->arena, files, child->place);
        else if (child->type == IS_LINK && strictly)
            refuse_link(search, child->place.local);
    }
}

/* The folder's own, and then those of its unpacked packages. */
static ItemList folders_named(FileSearch *search, size_t folder, const char *subfolder)
{
    assert(folder < search->paths.folders.count && !strchr(subfolder, '/'));
    Item *root = &search->roots[folder];
    ItemList found = {0}, packages = *subfolder ? packages_in(search, root) : (ItemList){0};
    for (size_t i = 0; i <= packages.count; i++) {
        Item *top = i ? packages.items[i - 1] : root;
        for (Matches same = *subfolder ? children_named(search, top, subfolder, strlen(subfolder))
                                       : (Matches){root, root + 1};
             same.next != same.end; same.next++)
            if (same.next->type == IS_FOLDER)
                LIST_PUSH(search->arena, &found, same.next);
    }
    return found;
}

LocatedList search_list(FileSearch *search, size_t folder, const char *subfolder)
{
    LocatedList files = {0};
    ItemList folders = folders_named(search, folder, subfolder);
    for (size_t i = 0; i < folders.count; i++)
        add_files(search, folders.items[i], false, &files);
    return files;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const Located *)a)->path, ((const Located *)b)->path);
}

LocatedList search_list_deep(FileSearch *search, size_t folder, const char *subfolder)
{
    LocatedList files = {0};
    ItemList folders = folders_named(search, folder, subfolder);
    for (size_t k = 0; k < folders.count; k++) {
        ItemList tree = tree_of(search, folders.items[k]);
        for (size_t i = 0; i < tree.count; i++)
            add_files(search, tree.items[i], true, &files);
    }
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, by_path);
    return files;
}

RefusalList search_refusals(const FileSearch *search)
{
    return search->refusals;
}

bool search_refused_none(const FileSearch *search, Error *err)
{
    const Refusal *first = search->refusals.items;
    return !search->refusals.count
           || error_set(err, ERROR_INPUT, first->code, "%s", first->message);
}

bool search_whole_folder(Arena *arena, const char *folder, TextList *out, Error *err)
{
    SearchPaths paths = {0};
    LIST_PUSH(arena, &paths.folders, folder);
    FileSearch *search = search_open(arena, paths);
    LocatedList files = search_list_deep(search, 0, "");
    *out = (TextList){0};
    for (size_t i = 0; i < files.count; i++)
        LIST_PUSH(arena, out, files.items[i].path);
    return search_refused_none(search, err);
}

TextList search_split_wads(Arena *arena, const char *list)
{
    TextList wads = {0};
    for (const char *at = list; at && *at; at += *at == ';') {
        size_t length = strcspn(at, ";");
        const char *path = text_trimmed(arena, arena_text(arena, at, length));
        if (*path)
            LIST_PUSH(arena, &wads, path);
        at += length;
    }
    return wads;
}

/* Editors write a WAD's path whole, or from the map's folder. */
static void add_wad_folder(FileSearch *search, const char *map, const char *named)
{
    Arena *arena = search->arena;
    const char *local = path_tidy(
        arena, path_is_absolute(named) ? named : path_join(arena, path_folder(arena, map), named));
    const char *folder =
        local && path_is_file(local) ? path_resolve(arena, path_folder(arena, local)) : NULL;
    if (!folder)
        return;
    /* Within the folders it is found by name, unless a very large tree hides it. */
    if (!reach(search, folder)) {
        if (path_below(search->paths.folders.items[0], local) && !has_hidden_part(named)) {
            refuse_link(search, path_folder(arena, local));
            return;
        }
        if (is_hidden_from(arena, search->paths.folders.items[0], folder)) {
            refuse(search, "private_file", local, "is named as a WAD, but lies in a hidden folder");
            return;
        }
    }
    if (!path_is_link(local) && holds_a_wad(local))
        LIST_PUSH(arena, &search->wad_folders,
                  (Item){.place = {"", folder},
                         .type = IS_FOLDER,
                         .is_unnamed = true,
                         .is_in_bounds = true});
    else if (path_is_link(local) && !reach(search, local))
        refuse_link(search, local);
}

static void add_wad_folders(FileSearch *search)
{
    Arena *arena = search->arena;
    const char *map = path_join(arena, search->paths.folders.items[0], search->paths.lone_map);
    KeySearch keys[] = {{.key = "wad"}, {.key = "_wad"}};
    key_scan_opening(arena, map, keys, COUNT_OF(keys));
    for (const KeySearch *key = keys; key < keys + COUNT_OF(keys); key++) {
        for (size_t i = 0; i < key->values.count; i++) {
            TextList wads = search_split_wads(arena, key->values.items[i]);
            for (size_t k = 0; k < wads.count; k++)
                add_wad_folder(search, map, wads.items[k]);
        }
    }
}

FileSearch *search_open(Arena *arena, SearchPaths paths)
{
    FileSearch *search = NEW(arena, FileSearch, 1);
    *search =
        (FileSearch){arena, paths, NEW(arena, Item, paths.folders.count), .refused.arena = arena};
    for (size_t i = 0; i < paths.folders.count; i++)
        search->roots[i] = (Item){.place = {"", paths.folders.items[i]},
                                  .type = IS_FOLDER,
                                  .is_unnamed = !i && paths.lone_map};
    /* A task that may not read the map has no business with what the map names. */
    if (paths.lone_map
        && bound_of(search, path_join(arena, paths.folders.items[0], paths.lone_map)) != IN_BOUNDS)
        search->paths.lone_map = NULL;
    if (search->paths.lone_map && project_is_map(paths.lone_map))
        add_wad_folders(search);
    return search;
}
