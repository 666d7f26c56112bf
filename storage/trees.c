#include "storage/trees.h"

#include "base/text.h"
#include "contract/graph.h"
#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/objects.h"
#include "storage/sql.h"

#include <limits.h>
#include <stdlib.h>

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const TreeFile *)a)->path, ((const TreeFile *)b)->path);
}

void tree_sort(Tree *tree)
{
    if (tree->count)
        qsort(tree->items, tree->count, sizeof *tree->items, compare_paths);
}

const TreeFile *tree_find(const Tree *tree, const char *path)
{
    return tree->count ? bsearch(&(TreeFile){.path = path}, tree->items, tree->count,
                                 sizeof *tree->items, compare_paths)
                       : NULL;
}

/* What is wrong with a path of the tree; NULL if nothing is. */
static const char *fault_of(const Tree *tree, const char *path)
{
    if (strlen(path) > NAME_MOST_PATH_BYTES)
        return "is too long";
    if (!is_utf8(path))
        return "is not UTF-8";
    if (!name_is_safe_path(path))
        return "must be relative, with no \".\", \"..\", backslash or control character";
    for (const char *part = path;; part++) {
        size_t length = strcspn(part, "/");
        if (length > NAME_MAX)
            return "has a part of more than 255 bytes";
        part += length;
        if (!*part)
            return NULL;
        char folder[NAME_MOST_PATH_BYTES + 1];
        snprintf(folder, sizeof folder, "%.*s", (int)(part - path), path);
        if (tree_find(tree, folder))
            return "lies below another file";
    }
}

bool tree_check_paths(const Tree *tree, Error *err)
{
    for (size_t i = 0; i < tree->count; i++) {
        const char *path = tree->items[i].path;
        bool repeats = i > 0 && text_equal(path, tree->items[i - 1].path);
        const char *fault = repeats ? "is given twice" : fault_of(tree, path);
        if (fault)
            return error_set(err, ERROR_INPUT, "invalid_path", "the path \"%.200s\" %s", path,
                             fault);
    }
    return true;
}

Hash tree_hash(const Tree *tree)
{
    Hasher hasher = {0};
    for (size_t i = 0; i < tree->count; i++) {
        const TreeFile *file = &tree->items[i];
        hasher_add(&hasher, bytes_of_text(file->blob.hash.hex));
        hasher_add(&hasher, (Bytes){(const uint8_t *)file->path, strlen(file->path) + 1});
    }
    return hasher_finish(&hasher);
}

uint64_t tree_bytes(const Tree *tree)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < tree->count; i++)
        bytes += tree->items[i].blob.size;
    return bytes;
}

uint64_t tree_footprint(const Tree *tree)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < tree->count; i++)
        bytes += blob_footprint(tree->items[i].blob.size);
    return bytes;
}

uint64_t tree_listing_bytes(const Tree *tree)
{
    enum { ROW_BYTES = 256 }; /* its two hashes, in the table and in an index */
    uint64_t bytes = 0;
    for (size_t i = 0; i < tree->count; i++)
        bytes += strlen(tree->items[i].path) + ROW_BYTES;
    return bytes;
}

/* A touch always changes the time, since that is how a collector that has decided to remove the
 * tree learns of its new use. */
#define TOUCH "touched = CASE WHEN trees.touched = $2 THEN $2 + 1 ELSE $2 END"

const char *trees_store(Transaction *tx, const Tree *tree)
{
    const char *hash = arena_text(catalog_arena(tx), tree_hash(tree).hex, HASH_DIGITS);
    Bindings touch = WITH(TEXT(hash), INTEGER(clock_now_ms()));
    /* The empty tree needs no row, for which every failed task would queue. */
    if (!tree->count || sql_count(tx, "UPDATE trees SET " TOUCH " WHERE hash = $1", touch))
        return hash;
    sql_run(tx, "INSERT INTO trees VALUES ($1, $2) ON CONFLICT (hash) DO UPDATE SET " TOUCH, touch);
    for (const TreeFile *file = tree->items; file < tree->items + tree->count; file++)
        sql_run(tx, "INSERT INTO tree_files VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
                WITH(TEXT(hash), TEXT(file->path), TEXT(file->blob.hash.hex),
                     INTEGER(file->blob.size)));
    objects_require_tree(tx, hash, tree->count);
    return hash;
}

Tree trees_load(Transaction *tx, const char *hash)
{
    if (!hash)
        return (Tree){0};
    Rows rows =
        sql_rows(tx, "SELECT path, sha256, size FROM tree_files WHERE tree = $1", WITH(TEXT(hash)));
    Tree tree = {0};
    for (size_t i = 0; i < rows.count; i++) {
        TreeFile file = {rows.items[i][0].text, {.size = (uint64_t)rows.items[i][2].integer}};
        hash_parse(rows.items[i][1].text, &file.blob.hash);
        LIST_PUSH(catalog_arena(tx), &tree, file);
    }
    tree_sort(&tree);
    return tree;
}
