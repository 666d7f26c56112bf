/* A copy of a data folder that a daemon may be using. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "server/store.h"
#include "storage/disk.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool copy_keys(Arena *arena, const Store *store, const char *target, Error *err)
{
    const char *const paths[] = {store->signing_key, store->public_key, store->link_key,
                                 store->admin_token};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (file_exists(paths[i])
            && !disk_copy(paths[i], path_join(arena, target, text_file_name(paths[i])), err))
            return false;
    return true;
}

static bool publish_backup(const char *draft, const char *target, Error *err)
{
    int folder = open(draft, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok =
        (folder >= 0 && syncfs(folder) == 0 && rename(draft, target) == 0 && syncfs(folder) == 0)
        || error_from_errno(err, "cannot finish %s", target);
    if (folder >= 0)
        close(folder);
    return ok;
}

bool store_backup(Arena *arena, const Store *store, const char *target, Error *err)
{
    if (file_exists(target))
        return error_set(err, ERROR_USAGE, "backup_exists", "%s exists already", target);
    char *draft =
        arena_printf(arena, "%s/.kilnd-backup-XXXXXX", dirname(arena_printf(arena, "%s", target)));
    if (!mkdtemp(draft))
        return error_from_errno(err, "cannot write beside %s", target);
    /* Each step names only what the later ones will still find: keys before the catalog that lists
     * them, and the catalog before its blobs, with every sweep held off. */
    bool ok = blobs_hold(store->blobs, err) && copy_keys(arena, store, draft, err)
              && catalog_backup(store->catalog, path_join(arena, draft, "catalog.db"), err)
              && blobs_backup(store->blobs, path_join(arena, draft, "blobs"), err)
              && publish_backup(draft, target, err);
    if (!ok)
        disk_remove(draft);
    return ok;
}
