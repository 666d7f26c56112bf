#include "clients/c/library/copies.h"

#include "base/folder.h"
#include "base/text.h"
#include "clients/c/system/system.h"

#include <sodium.h>
#include <stdlib.h>

#define FOLDER "copies-1"

enum {
    HEX_DIGITS = SHA256_HEX_SIZE - 1,
    MOST_KEPT_BYTES = 512 << 20,
    LEAST_REMEMBERED_BYTES = 256 << 10
};

const char *cache_path(KilnClient *client, const char *folder, const char *label)
{
    return client->cache ? arena_printf(&client->arena, "%s/%s/%.32s", client->cache, folder,
                                        digest_of_bytes(bytes_of_text(label)).sha256)
                         : NULL;
}

const char *cache_hash(KilnClient *client, const char *path)
{
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (!file)
        return NULL;
    char *hex = NEW(&client->arena, char, SHA256_HEX_SIZE);
    bool ok = fread(hex, 1, HEX_DIGITS, file) == HEX_DIGITS;
    fclose(file);
    return ok ? hex : NULL;
}

/* Not flushed to the disk, since a reader checks what it finds. */
void cache_write(KilnClient *client, const char *path, const char *sha256, Bytes bytes)
{
    Arena *arena = &client->arena;
    if (!path || !disk_make_folders(arena, path_folder(arena, path), &(Error){0}))
        return;
    const char *draft = disk_draft_path(arena, path);
    FILE *file = system_create_private(draft);
    if (!file)
        return;
    bool ok = fputs(sha256, file) >= 0
              && (!bytes.size || fwrite(bytes.data, 1, bytes.size, file) == bytes.size);
    if (fclose(file) != 0 || !ok || !system_replace(draft, path))
        remove(draft);
}

/* It follows the hash in a record, and fits no other hash and no other version of the file. */
static Digest seal_of(Arena *arena, const char *sha256, const char *version)
{
    return digest_of_bytes(
        bytes_of_text(arena_printf(arena, "%.*s %s", HEX_DIGITS, sha256, version)));
}

bool cache_digest_of_source(KilnClient *client, const char *path, Digest *out)
{
    Arena *arena = &client->arena;
    uint64_t size = system_file_size(path);
    const char *version = size >= LEAST_REMEMBERED_BYTES ? system_file_version(arena, path) : NULL;
    const char *whole = version ? path_resolve(arena, path) : NULL;
    const char *record = whole ? cache_path(client, "hashes-1", whole) : NULL;
    Bytes kept;
    if (record && disk_read(arena, record, &kept, &(Error){0}) && kept.size > HEX_DIGITS
        && text_equal((const char *)kept.data + HEX_DIGITS,
                      seal_of(arena, (const char *)kept.data, version).sha256)) {
        *out = (Digest){.size = size};
        memcpy(out->sha256, kept.data, HEX_DIGITS);
        return true;
    }
    if (!digest_of_source(path, out, &client->err))
        return false;
    if (record) {
        Digest seal = seal_of(arena, out->sha256, version);
        cache_write(client, record, out->sha256, bytes_of_text(seal.sha256));
    }
    return true;
}

static const char *copy_path(KilnClient *client, const char *label)
{
    return cache_path(client, FOLDER, label);
}

const char *copies_hash(KilnClient *client, const char *label)
{
    return cache_hash(client, copy_path(client, label));
}

static bool load(Arena *arena, const char *path, size_t skipped, Dictionary *out)
{
    uint64_t size = path ? system_file_size(path) : 0;
    FILE *file =
        size > skipped && size - skipped <= DIFFERENCE_MOST_FILE_BYTES ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    uint8_t *data = arena_take(arena, (size_t)size, 1);
    bool ok = fread(data, 1, (size_t)size, file) == size;
    fclose(file);
    out->bytes = (Bytes){data + skipped, (size_t)size - skipped};
    return ok && crypto_hash_sha256(out->sha256, out->bytes.data, out->bytes.size) == 0;
}

bool dictionary_of_file(Arena *arena, const char *path, Dictionary *out)
{
    return load(arena, path, 0, out);
}

bool dictionary_has_hash(const Dictionary *dictionary, const char *sha256)
{
    char hex[SHA256_HEX_SIZE];
    sodium_bin2hex(hex, sizeof hex, dictionary->sha256, sizeof dictionary->sha256);
    return sha256 && text_equal(hex, sha256);
}

bool copies_load(KilnClient *client, Arena *arena, const char *label, Dictionary *out)
{
    const char *path = copy_path(client, label);
    if (load(arena, path, HEX_DIGITS, out) && dictionary_has_hash(out, cache_hash(client, path)))
        return true;
    copies_forget(client, label); /* or it would pass for a good one, and never be renewed */
    return false;
}

void copies_forget(KilnClient *client, const char *label)
{
    if (client->cache)
        remove(copy_path(client, label));
}

void copies_keep(KilnClient *client, const char *label, const char *path, const Digest *digest)
{
    const char *kept = copies_hash(client, label);
    if (!client->cache || (kept && text_equal(kept, digest->sha256)))
        return;
    Arena scratch = {0};
    Dictionary file;
    if (dictionary_of_file(&scratch, path, &file) && dictionary_has_hash(&file, digest->sha256))
        cache_write(client, copy_path(client, label), digest->sha256, file.bytes);
    arena_destroy(&scratch);
}

typedef struct {
    const char *path;
    uint64_t stamp;
} Aged;

static int newest_first(const void *a, const void *b)
{
    uint64_t first = ((const Aged *)a)->stamp, second = ((const Aged *)b)->stamp;
    return (first < second) - (first > second);
}

void copies_trim(KilnClient *client)
{
    if (!client->cache)
        return;
    Arena *arena = &client->arena;
    const char *folder = path_join(arena, client->cache, FOLDER);
    TextList names = folder_names(arena, folder);
    Aged *copies = NEW(arena, Aged, names.count);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        copies[i] = (Aged){path, system_file_stamp(path)};
    }
    qsort(copies, names.count, sizeof *copies, newest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; i < names.count; i++)
        if ((bytes += system_file_size(copies[i].path)) > MOST_KEPT_BYTES)
            remove(copies[i].path);
}
