/* A data folder that is a copy of a live service, whatever that keeps its catalog and blobs in. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "server/store.h"
#include "server/stores.h"
#include "storage/disk.h"
#include "storage/encoding.h"
#include "storage/objects.h"
#include "storage/remembered.h"

#include <fcntl.h>
#include <libgen.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool copy_keys(Arena *arena, const Store *store, const char *target, Error *err)
{
    const char *const paths[] = {store->signing_key, store->public_key, store->link_key,
                                 store->admin_token};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (file_exists(paths[i])
            && !disk_copy(paths[i],
                          path_join(arena, target, i ? text_file_name(paths[i]) : "kilnd.key"),
                          err))
            return false;
    return true;
}

/* A cluster keeps it in the database, and a data folder in a file. */
static void move_link_key(Transaction *tx, const char *target)
{
    uint8_t key[crypto_auth_KEYBYTES];
    const char *shared = remembered_find(tx, REMEMBERED_LINK_KEY);
    Error err;
    if (shared && decode_base64(shared, key, sizeof key)
        && !disk_write(path_join(catalog_arena(tx), target, "link.key"), (Bytes){key, sizeof key},
                       0600, &err))
        catalog_fail(tx, &err);
    remembered_put(tx, REMEMBERED_LINK_KEY, NULL);
}

/* Those that the copied catalog names. They lie beside it now, so it forgets their old store. */
static bool copy_named_blobs(Arena *arena, const Store *store, const char *target, CopiedBlobs *out,
                             Error *err)
{
    Store copy = {.lock = -1};
    bool ok = catalog_open(path_join(arena, target, "catalog.db"), &copy.catalog, err)
              && blobs_open(path_join(arena, target, "blobs"), &copy.blobs, err)
              && copy_blobs(arena, copy.catalog, store->blobs, copy.blobs, out, err);
    if (ok) {
        Transaction *tx = catalog_begin(copy.catalog, CATALOG_DURABLE, arena);
        remembered_put(tx, REMEMBERED_MARK, NULL);
        move_link_key(tx, target);
        objects_hold(tx, 0);
        ok = catalog_commit(tx, err);
    }
    store_close(&copy);
    return ok;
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

bool store_backup(Arena *arena, const Store *store, const char *target, CopiedBlobs *out,
                  Error *err)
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
              && copy_named_blobs(arena, store, draft, out, err)
              && publish_backup(draft, target, err);
    if (!ok)
        disk_remove(draft);
    return ok;
}
