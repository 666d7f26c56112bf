#include "server/store.h"

#include "base/file.h"
#include "base/folder.h"
#include "server/signing.h"
#include "server/stores.h"
#include "storage/disk.h"
#include "storage/encoding.h"
#include "storage/public_keys.h"
#include "storage/remembered.h"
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

/* The folder may be missing, where only a database is visited. */
static void locate(Arena *arena, const Config *config, Store *out)
{
    char absolute[PATH_MAX];
    const char *real = realpath(config->data, absolute) ? absolute : config->data;
    *out = (Store){.folder = arena_printf(arena, "%s", real),
                   .catalog_path = path_join(arena, real, "catalog.db"),
                   .signing_key = config->signing_key ? config->signing_key
                                                      : path_join(arena, real, "kilnd.key"),
                   .public_key = path_join(arena, real, "kilnd.pub"),
                   .link_key = path_join(arena, real, "link.key"),
                   .admin_token = path_join(arena, real, "admin.token"),
                   .scratch = path_join(arena, real, "kilnd.scratch"),
                   .lock = -1};
}

static bool make_private_folder(Arena *arena, const char *folder, Error *err)
{
    return file_make_folders(dirname(arena_printf(arena, "%s", folder)), err)
           && disk_make_folder(folder, 0700, err);
}

bool store_keep_out(Store *store, Error *err)
{
    store->lock = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock >= 0 && flock(store->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(err, ERROR_SERVER, "data_in_use", "another kilnd is using %s",
                         store->folder);
    return error_from_errno(err, "cannot lock %s", store->folder);
}

bool store_lock(Arena *arena, const Config *config, Store *out, Error *err)
{
    *out = (Store){.lock = -1};
    if (!make_private_folder(arena, config->data, err))
        return false;
    locate(arena, config, out);
    return store_keep_out(out, err) && catalog_check_remains(out->catalog_path, err);
}

static bool open_catalog(Arena *arena, const Config *config, Store *store, Error *err)
{
    if (!stores_open_catalog(config, store->catalog_path, &store->catalog, err))
        return false;
    Transaction *tx = catalog_begin(store->catalog, CATALOG_READ, arena);
    bool migrating = remembered_find(tx, REMEMBERED_MIGRATING);
    return catalog_commit(tx, err)
           && (!migrating
               || error_set(err, ERROR_USAGE, "wrong_store",
                            "`kilnd migrate` has not finished with this database: run it again"));
}

static bool open_blobs(Arena *arena, const Config *config, Store *store, const char *cache,
                       const char *if_new, Error *err)
{
    return stores_open_blobs(config, store->catalog, path_join(arena, store->folder, "blobs"),
                             cache, &store->blobs, err)
           && stores_pair(arena,
                          &(Pairing){store->catalog, store->blobs,
                                     !config->database && !config->blobs, if_new},
                          err);
}

bool store_open(Arena *arena, const Config *config, Store *store, Error *err)
{
    const char *if_new = config->database && file_exists(store->catalog_path)
                             ? "the database is new, but the data folder holds a catalog: move it "
                               "with `kilnd migrate`, or give another folder"
                             : NULL;
    if (!open_catalog(arena, config, store, err)
        || !open_blobs(arena, config, store, path_join(arena, store->scratch, "blobs"), if_new,
                       err))
        return false;
    disk_drop_drafts(store->folder);
    blobs_drop_drafts(store->blobs);
    return true;
}

static bool make_link_key(const Store *store, Error *err)
{
    uint8_t key[crypto_auth_KEYBYTES];
    crypto_auth_keygen(key);
    return disk_write(store->link_key, (Bytes){key, sizeof key}, 0600, err);
}

/* A key that is there already is kept: users trust it, whatever became of the catalog. */
static bool found_service(Transaction *tx, const Store *store, Error *err)
{
    Arena *arena = catalog_arena(tx);
    Token token = {.party = {"admin", ""}, .scopes = SCOPE_ADMIN, .note = "admin.token"};
    const char *line = arena_printf(arena, "%s\n", tokens_create(tx, &token));
    return disk_write(store->admin_token, bytes_of_text(line), 0600, err)
           && (file_exists(store->signing_key)
               || signing_key_create(arena, store->signing_key, &(PublicKey){0}, err))
           && signing_key_list(tx, store->signing_key, err);
}

/* In one transaction, so that of two first starts only one is the first, and one that was cut short
 * starts over. */
bool store_start(Arena *arena, Store *store, Error *err)
{
    Transaction *tx = catalog_begin(store->catalog, CATALOG_DURABLE, arena);
    catalog_be_patient(tx);
    catalog_lock(tx, "start", "");
    if (!public_keys_list(tx).count && !catalog_has_failed(tx) && !found_service(tx, store, err))
        catalog_fail(tx, err);
    return catalog_commit(tx, err) && (file_exists(store->link_key) || make_link_key(store, err))
           && signing_key_publish(arena, store->catalog, store->signing_key, store->public_key,
                                  err);
}

const char *store_link_key(Transaction *tx, const Store *store)
{
    catalog_lock(tx, "start", "");
    const char *shared = remembered_find(tx, REMEMBERED_LINK_KEY);
    Bytes own;
    if (shared || !file_read(catalog_arena(tx), store->link_key, &own, &(Error){0})
        || own.size != crypto_auth_KEYBYTES)
        return shared;
    shared = encode_base64(catalog_arena(tx), own);
    remembered_put(tx, REMEMBERED_LINK_KEY, shared);
    return shared;
}

bool store_visit(Arena *arena, const Config *config, Store *out, Error *err)
{
    locate(arena, config, out);
    struct stat status;
    bool found = stat(config->database ? out->folder : out->catalog_path, &status) == 0;
    if (!found && !config->database)
        return error_set(err, ERROR_USAGE, "no_data",
                         "cannot find a catalog in %s (%s): give "
                         "--data, --database or --config, or start kilnd there first",
                         config->data, strerror(errno));
    /* Otherwise root would leave files there that the daemon's own user cannot read. */
    if (found && geteuid() == 0 && (setgid(status.st_gid) != 0 || setuid(status.st_uid) != 0))
        return error_from_errno(err, "cannot become the owner of %s", config->data);
    return open_catalog(arena, config, out, err);
}

bool store_visit_blobs(Arena *arena, const Config *config, Store *store, Error *err)
{
    const char *temporary = getenv("TMPDIR");
    const char *cache = arena_printf(
        arena, "%s/kilnd-%s", temporary && *temporary ? temporary : "/tmp", random_id(arena));
    Config uncached = *config;
    uncached.blob_cache_bytes = 0;
    return open_blobs(arena, &uncached, store, cache,
                      "no kilnd has started with this database and these blobs", err);
}

void store_close(Store *store)
{
    blobs_close(store->blobs);
    catalog_close(store->catalog);
    if (store->lock >= 0)
        close(store->lock);
    *store = (Store){.lock = -1};
}
