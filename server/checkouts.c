#include "server/checkouts.h"

#include "base/file.h"
#include "base/text.h"
#include "storage/disk.h"
#include "storage/encoding.h"
#include "storage/holdings.h"
#include "storage/objects.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_IDLE = 64 };

typedef struct Checkout {
    Hash tree;
    char name[32]; /* random, so that a task cannot look for another's */
    uint64_t bytes;
    int users;
    bool written;
    struct Checkout *next; /* used less recently */
} Checkout;

struct Checkouts {
    Catalog *catalog;
    Blobs *blobs;
    const char *folder;
    uint64_t idle_bytes;
    pthread_mutex_t mutex;
    pthread_cond_t settled; /* a checkout was written, or given up */
    Checkout *first;
};

static bool write_piece(void *descriptor, Bytes piece, Error *err)
{
    return file_write_all(*(int *)descriptor, piece)
           || error_from_errno(err, "cannot write a task's input");
}

static bool write_file(Blobs *blobs, const TreeFile *file, const char *folder, Error *err)
{
    char path[PATH_MAX], parent[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file->path);
    memcpy(parent, path, strlen(path) + 1);
    if (!file_exists(dirname(parent)) && !file_make_folders(parent, err))
        return false;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
    if (descriptor < 0)
        return error_from_errno(err, "cannot create %s", path);
    bool ok = blobs_read(blobs, &file->blob, write_piece, &descriptor, err);
    close(descriptor);
    return ok;
}

/* On failure, `last` is the file that it had come to, or NULL. */
static bool write_files(Blobs *blobs, const Tree *tree, const char *folder, const TreeFile **last,
                        Error *err)
{
    Arena arena = {0};
    Blob *wanted = NEW(&arena, Blob, tree->count);
    for (size_t i = 0; i < tree->count; i++)
        wanted[i] = tree->items[i].blob;
    bool ok = disk_make_folder(folder, 0755, err);
    for (size_t i = 0, ahead = 0; ok && i < tree->count; i++, ahead--)
        ok = (ahead || blobs_prefetch(blobs, wanted + i, tree->count - i, &ahead, err))
             && write_file(blobs, *last = &tree->items[i], folder, err);
    arena_destroy(&arena);
    return ok;
}

bool checkout_write(Blobs *blobs, const Tree *tree, const char *folder, Error *err)
{
    return write_files(blobs, tree, folder, &(const TreeFile *){0}, err);
}

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort(); /* no memory: as an arena does */
    return memory;
}

Checkouts *checkouts_create(Catalog *catalog, Blobs *blobs, const char *folder, uint64_t idle_bytes)
{
    Checkouts *checkouts = allocate(sizeof *checkouts);
    *checkouts = (Checkouts){
        catalog, blobs, folder, idle_bytes, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    return checkouts;
}

static void discard_all(const Checkouts *checkouts, Checkout *first)
{
    for (Checkout *next; first; first = next) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", checkouts->folder, first->name);
        disk_remove(path);
        next = first->next;
        free(first);
    }
}

void checkouts_destroy(Checkouts *checkouts)
{
    if (checkouts)
        discard_all(checkouts, checkouts->first);
    free(checkouts);
}

/* The link that points to the tree's checkout, or to nothing. */
static Checkout **link_to(Checkouts *checkouts, const char *tree)
{
    Checkout **link = &checkouts->first;
    while (*link && !text_equal((*link)->tree.hex, tree))
        link = &(*link)->next;
    return link;
}

/* Puts the tree's checkout first, with one more user. One that is not written is ours to write. */
static Checkout *take(Checkouts *checkouts, const char *tree)
{
    pthread_mutex_lock(&checkouts->mutex);
    Checkout **link;
    while (*(link = link_to(checkouts, tree)) && !(*link)->written)
        pthread_cond_wait(&checkouts->settled, &checkouts->mutex);
    Checkout *checkout = *link;
    if (checkout) {
        *link = checkout->next;
    } else {
        checkout = allocate(sizeof *checkout);
        hash_parse(tree, &checkout->tree);
    }
    checkout->users++;
    checkout->next = checkouts->first;
    checkouts->first = checkout;
    pthread_mutex_unlock(&checkouts->mutex);
    return checkout;
}

static bool write_checkout(Checkouts *checkouts, Checkout *checkout, Error *err)
{
    Arena arena = {0};
    snprintf(checkout->name, sizeof checkout->name, "tree-%s", random_id(&arena));
    Transaction *tx = catalog_begin(checkouts->catalog, CATALOG_READ, &arena);
    Tree tree = trees_load(tx, checkout->tree.hex);
    const char *folder = arena_printf(&arena, "%s/%s", checkouts->folder, checkout->name);
    const TreeFile *last = NULL;
    /* Its build may have been deleted just now. An empty folder must not stand for it later. */
    bool ok = catalog_commit(tx, err)
              && (text_equal(tree_hash(&tree).hex, checkout->tree.hex) || objects_collected(err))
              && write_files(checkouts->blobs, &tree, folder, &last, err);
    if (!ok && last && text_equal(err->code, "blob_damaged")) {
        tx = catalog_begin(checkouts->catalog, CATALOG_WRITE, &arena);
        holdings_forget(tx, &last->blob.hash);
        catalog_commit(tx, &(Error){0});
    }
    checkout->bytes = tree_bytes(&tree);
    arena_destroy(&arena);
    return ok;
}

bool checkouts_acquire(Checkouts *checkouts, const char *tree, const char **name, Error *err)
{
    Checkout *checkout = take(checkouts, tree);
    bool ok = checkout->written || write_checkout(checkouts, checkout, err);
    pthread_mutex_lock(&checkouts->mutex);
    if (!ok) {
        *link_to(checkouts, tree) = checkout->next;
        checkout->next = NULL;
    } else if (!checkout->written) {
        checkout->written = true;
    }
    pthread_cond_broadcast(&checkouts->settled);
    pthread_mutex_unlock(&checkouts->mutex);
    if (ok)
        *name = checkout->name;
    else
        discard_all(checkouts, checkout);
    return ok;
}

static void move_out(Checkout **link, Checkout **others)
{
    Checkout *checkout = *link;
    *link = checkout->next;
    checkout->next = *others;
    *others = checkout;
}

void checkouts_release(Checkouts *checkouts, const char *name)
{
    Checkout *evicted = NULL;
    uint64_t idle_bytes = 0, idle_count = 0;
    pthread_mutex_lock(&checkouts->mutex);
    for (Checkout **link = &checkouts->first, *checkout; (checkout = *link);) {
        checkout->users -= checkout->name == name;
        idle_bytes += checkout->users ? 0 : checkout->bytes;
        idle_count += !checkout->users;
        if (checkout->users || (idle_bytes <= checkouts->idle_bytes && idle_count <= MOST_IDLE))
            link = &checkout->next;
        else
            move_out(link, &evicted);
    }
    pthread_mutex_unlock(&checkouts->mutex);
    discard_all(checkouts, evicted);
}

void checkouts_drop_idle(Checkouts *checkouts, const char *tree)
{
    if (!checkouts)
        return;
    Checkout *dropped = NULL;
    pthread_mutex_lock(&checkouts->mutex);
    for (Checkout **link = &checkouts->first, *checkout; (checkout = *link);) {
        if (checkout->users || (tree && !text_equal(checkout->tree.hex, tree)))
            link = &checkout->next;
        else
            move_out(link, &dropped);
    }
    pthread_mutex_unlock(&checkouts->mutex);
    discard_all(checkouts, dropped);
}
