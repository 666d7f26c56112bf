#include "server/store.h"

#include "base/file.h"
#include "base/folder.h"
#include "server/signing.h"
#include "storage/disk.h"
#include "storage/public_keys.h"
#include "storage/tokens.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool locate(Arena *arena, const char *folder, Store *out, Error *err)
{
    char real[PATH_MAX];
    if (!realpath(folder, real))
        return error_from_errno(err, "cannot open the data folder %s", folder);
    *out = (Store){.folder = arena_printf(arena, "%s", real),
                   .catalog_path = path_join(arena, real, "catalog.db"),
                   .signing_key = path_join(arena, real, "kilnd.key"),
                   .public_key = path_join(arena, real, "kilnd.pub"),
                   .link_key = path_join(arena, real, "link.key"),
                   .admin_token = path_join(arena, real, "admin.token"),
                   .scratch = path_join(arena, real, "kilnd.scratch"),
                   .lock = -1};
    return true;
}

static bool make_private_folder(Arena *arena, const char *folder, Error *err)
{
    return file_make_folders(dirname(arena_printf(arena, "%s", folder)), err)
           && disk_make_folder(folder, 0700, err);
}

bool store_lock(Arena *arena, const char *folder, Store *out, Error *err)
{
    *out = (Store){.lock = -1};
    if (!make_private_folder(arena, folder, err) || !locate(arena, folder, out, err))
        return false;
    out->lock = open(out->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (out->lock >= 0 && flock(out->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(err, ERROR_SERVER, "data_in_use", "another kilnd is using %s",
                         out->folder);
    return error_from_errno(err, "cannot lock %s", out->folder);
}

static bool open_parts(Arena *arena, Store *store, Error *err)
{
    return catalog_open(store->catalog_path, &store->catalog, err)
           && blobs_open(path_join(arena, store->folder, "blobs"), &store->blobs, err);
}

static bool make_admin_token(Arena *arena, Store *store, Error *err)
{
    Token token = {.party = {"admin", ""}, .scopes = SCOPE_ADMIN, .note = "admin.token"};
    Transaction *tx = catalog_begin(store->catalog, CATALOG_DURABLE, arena);
    const char *line = arena_printf(arena, "%s\n", tokens_create(tx, &token));
    return catalog_commit(tx, err)
           && disk_write(store->admin_token, bytes_of_text(line), 0600, err);
}

static bool make_link_key(const Store *store, Error *err)
{
    uint8_t key[crypto_auth_KEYBYTES];
    crypto_auth_keygen(key);
    return disk_write(store->link_key, (Bytes){key, sizeof key}, 0600, err);
}

bool store_start(Arena *arena, Store *store, Error *err)
{
    if (!open_parts(arena, store, err))
        return false;
    blobs_drop_drafts(store->blobs);
    Transaction *tx = catalog_begin(store->catalog, CATALOG_READ, arena);
    bool is_new = public_keys_list(tx).count == 0;
    if (!catalog_commit(tx, err))
        return false;
    /* The key comes last, so that a first start that was cut short starts over. One that is there
     * already is kept: users trust it, whatever became of the catalog. */
    if (is_new
        && !(make_admin_token(arena, store, err)
             && (file_exists(store->signing_key)
                 || signing_key_rotate(arena, store->catalog, store->signing_key, err))))
        return false;
    return (file_exists(store->link_key) || make_link_key(store, err))
           && signing_key_publish(arena, store->catalog, store->signing_key, store->public_key,
                                  err);
}

bool store_visit(Arena *arena, const char *folder, Store *out, Error *err)
{
    *out = (Store){.lock = -1};
    struct stat status;
    if (stat(path_join(arena, folder, "catalog.db"), &status) != 0)
        return error_set(err, ERROR_USAGE, "no_data",
                         "cannot find a catalog in %s (%s): give "
                         "--data or --config, or start kilnd there first",
                         folder, strerror(errno));
    /* Otherwise root would leave files there that the daemon's own user cannot read. */
    if (geteuid() == 0 && (setgid(status.st_gid) != 0 || setuid(status.st_uid) != 0))
        return error_from_errno(err, "cannot become the owner of %s", folder);
    return locate(arena, folder, out, err) && open_parts(arena, out, err);
}

void store_close(Store *store)
{
    blobs_close(store->blobs);
    catalog_close(store->catalog);
    if (store->lock >= 0)
        close(store->lock);
    *store = (Store){.lock = -1};
}
