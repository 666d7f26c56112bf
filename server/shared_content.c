#include "server/shared_content.h"

#include "base/folder.h"
#include "storage/disk.h"
#include "storage/holdings.h"

#include <fcntl.h>
#include <unistd.h>

/* Kept as the content set of an owner that no token can have, so that it is never collected. */
#define NO_OWNER ""
#define SET_NAME "shared"

static bool import_file(Blobs *blobs, BlobBatch *batch, const char *path, Blob *out, Error *err)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_from_errno(err, "cannot read %s", path);
    bool ok = disk_hash(file, &out->hash, &out->size, err);
    if (ok && !blobs_refresh(blobs, &out->hash))
        ok = lseek(file, 0, SEEK_SET) == 0 && blob_batch_add_file(batch, file, out, err);
    close(file);
    return ok;
}

static bool import_folder(Arena *arena, Blobs *blobs, const char *folder, Tree *tree, Error *err)
{
    if (!path_is_folder(folder) || access(folder, R_OK | X_OK) != 0)
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "content must be a folder that kilnd can read, and %s is not", folder);
    TextList paths = folder_files(arena, folder);
    for (size_t i = 0; i < paths.count; i++)
        LIST_PUSH(arena, tree, (TreeFile){.path = paths.items[i]});
    tree_sort(tree);

    BlobBatch *batch = blob_batch_create(blobs);
    bool ok = tree_check_paths(tree, err) || error_locate(err, folder, 0, 0);
    for (size_t i = 0; ok && i < tree->count; i++)
        ok = import_file(blobs, batch, path_join(arena, folder, tree->items[i].path),
                         &tree->items[i].blob, err);
    ok = ok && blob_batch_commit(batch, err);
    blob_batch_destroy(batch);
    return ok;
}

bool shared_content_import(Arena *arena, const Store *store, const char *folder, const char **tree,
                           Error *err)
{
    Tree files = {0};
    if (folder && !import_folder(arena, store->blobs, folder, &files, err))
        return false;
    Transaction *tx = catalog_begin(store->catalog, CATALOG_WRITE, arena);
    const char *hash = content_sets_put(tx, NO_OWNER, SET_NAME, &files);
    *tree = files.count ? hash : NULL;
    return catalog_commit(tx, err);
}
