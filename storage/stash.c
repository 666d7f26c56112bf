#include "storage/stash.h"

#include "storage/blobs_disk.h"
#include "storage/clock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILES = 256, MOST_FILES_OF_PARTY = 4, KEEP_MS = HOUR_MS };

static const uint64_t MOST_BYTES = (uint64_t)4 << 30;

typedef struct {
    Hash party, name;
    int descriptor;
    int64_t used_ms;
} Entry;

struct Stash {
    pthread_mutex_t mutex;
    Blobs *blobs;
    Entry entries[MOST_FILES]; /* the least lately used first */
    size_t count;
};

Stash *stash_create(Arena *arena, Blobs *blobs)
{
    Stash *stash = NEW(arena, Stash, 1);
    pthread_mutex_init(&stash->mutex, NULL);
    stash->blobs = blobs;
    return stash;
}

static Entry entry_of(Party party, const char *name)
{
    Hasher hasher = {0};
    hasher_add(&hasher, (Bytes){(const uint8_t *)party.owner, strlen(party.owner) + 1});
    hasher_add(&hasher, bytes_of_text(party.subject));
    return (Entry){hasher_finish(&hasher), hash_of(bytes_of_text(name)), -1, clock_steady_ms()};
}

static uint64_t size_of(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* This and the next three are called under the mutex. The caller gets the descriptor. */
static int take_at(Stash *stash, size_t index)
{
    int descriptor = stash->entries[index].descriptor;
    memmove(&stash->entries[index], &stash->entries[index + 1],
            (--stash->count - index) * sizeof(Entry));
    return descriptor;
}

/* -1 if there is none. */
static int take(Stash *stash, const Entry *wanted)
{
    for (size_t i = 0; i < stash->count; i++)
        if (hash_equal(&stash->entries[i].party, &wanted->party)
            && hash_equal(&stash->entries[i].name, &wanted->name))
            return take_at(stash, i);
    return -1;
}

static void remove_entry(Stash *stash, const Entry *entry)
{
    int descriptor = take(stash, entry);
    if (descriptor >= 0)
        close(descriptor);
}

static void make_place(Stash *stash, const Entry *entry)
{
    remove_entry(stash, entry);
    for (size_t i = stash->count, own = 0; i-- > 0;)
        if (hash_equal(&stash->entries[i].party, &entry->party) && ++own >= MOST_FILES_OF_PARTY)
            close(take_at(stash, i));
    if (stash->count == MOST_FILES)
        close(take_at(stash, 0));
}

bool stash_add(Stash *stash, Party party, const char *name, int *descriptor, Error *err)
{
    Arena arena = {0};
    const char *path;
    bool ok = blobs_create_draft(stash->blobs, &arena, &path, descriptor, err);
    if (ok)
        unlink(path);
    arena_destroy(&arena);
    Entry entry = entry_of(party, name);
    if (ok && (entry.descriptor = fcntl(*descriptor, F_DUPFD_CLOEXEC, 0)) >= 0) {
        pthread_mutex_lock(&stash->mutex);
        make_place(stash, &entry);
        stash->entries[stash->count++] = entry;
        pthread_mutex_unlock(&stash->mutex);
    }
    return ok;
}

bool stash_find(Stash *stash, Party party, const char *name, int *descriptor, uint64_t *size)
{
    Entry entry = entry_of(party, name);
    *descriptor = -1;
    pthread_mutex_lock(&stash->mutex);
    if ((entry.descriptor = take(stash, &entry)) >= 0) {
        stash->entries[stash->count++] = entry;
        *descriptor = fcntl(entry.descriptor, F_DUPFD_CLOEXEC, 0);
    }
    pthread_mutex_unlock(&stash->mutex);
    *size = *descriptor < 0 ? 0 : size_of(*descriptor);
    return *descriptor >= 0;
}

void stash_remove(Stash *stash, Party party, const char *name)
{
    Entry entry = entry_of(party, name);
    pthread_mutex_lock(&stash->mutex);
    remove_entry(stash, &entry);
    pthread_mutex_unlock(&stash->mutex);
}

void stash_trim(Stash *stash)
{
    int64_t oldest_ms = clock_steady_ms() - KEEP_MS;
    uint64_t bytes = 0;
    pthread_mutex_lock(&stash->mutex);
    for (size_t i = stash->count; i-- > 0;) {
        uint64_t size = size_of(stash->entries[i].descriptor);
        if (bytes + size > MOST_BYTES || stash->entries[i].used_ms < oldest_ms)
            close(take_at(stash, i));
        else
            bytes += size;
    }
    pthread_mutex_unlock(&stash->mutex);
}

uint64_t stash_bytes(Stash *stash)
{
    uint64_t bytes = 0;
    pthread_mutex_lock(&stash->mutex);
    for (size_t i = 0; i < stash->count; i++)
        bytes += size_of(stash->entries[i].descriptor);
    pthread_mutex_unlock(&stash->mutex);
    return bytes;
}

void stash_empty(Stash *stash)
{
    if (!stash)
        return;
    pthread_mutex_lock(&stash->mutex);
    while (stash->count)
        close(take_at(stash, stash->count - 1));
    pthread_mutex_unlock(&stash->mutex);
}
