#include "clients/c/library/disk.h"

#include "base/folder.h"
#include "base/text.h"
#include "clients/c/system/system.h"

#include <errno.h>
#include <sodium.h>

enum { CHUNK_BYTES = 64 << 10 };

static bool unreadable(const char *path, Error *err)
{
    return error_set(err, ERROR_INPUT, "unreadable_file", "cannot read %s: %s", path,
                     strerror(errno));
}

static bool each_chunk_of(FILE *file, bool (*take)(void *, Bytes), void *context)
{
    uint8_t chunk[CHUNK_BYTES];
    bool ok = true;
    while (ok && !feof(file))
        ok = take(context, (Bytes){chunk, fread(chunk, 1, sizeof chunk, file)}) && !ferror(file);
    return ok;
}

static bool each_chunk(const char *path, bool (*take)(void *, Bytes), void *context, Error *err)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return unreadable(path, err);
    bool ok = each_chunk_of(file, take, context) || unreadable(path, err);
    fclose(file);
    return ok;
}

static bool keep_chunk(void *context, Bytes chunk)
{
    Buffer *text = context;
    buffer_append(text, chunk.data, chunk.size);
    if (text->size > DISK_MOST_TEXT_BYTES)
        errno = EFBIG;
    return text->size <= DISK_MOST_TEXT_BYTES;
}

bool disk_read(Arena *arena, const char *path, Bytes *out, Error *err)
{
    Buffer text = {.arena = arena};
    bool ok = each_chunk(path, keep_chunk, &text, err);
    *out = (Bytes){(const uint8_t *)buffer_string(&text), text.size};
    return ok;
}

bool disk_read_input(Arena *arena, Bytes *out, Error *err)
{
    Buffer text = {.arena = arena};
    bool ok = each_chunk_of(stdin, keep_chunk, &text) || unreadable("standard input", err);
    *out = (Bytes){(const uint8_t *)buffer_string(&text), text.size};
    return ok;
}

const char *disk_draft_path(Arena *arena, const char *path)
{
    return arena_printf(arena, "%s.%08x.draft", path, (unsigned)randombytes_random());
}

bool disk_write(Arena *arena, const char *path, Bytes data, bool is_private, Error *err)
{
    const char *draft = disk_draft_path(arena, path);
    FILE *file = is_private ? system_create_private(draft) : fopen(draft, "wb");
    if (!file)
        return error_from_errno(err, "cannot write %s", path);
    bool ok = fwrite(data.data, 1, data.size, file) == data.size;
    ok = system_close_durably(file) && ok && system_replace(draft, path);
    if (!ok) {
        error_from_errno(err, "cannot write %s", path); /* first: cleanup may change errno */
        remove(draft);
    }
    return ok;
}

bool disk_make_folders(Arena *arena, const char *path, Error *err)
{
    const char *parent = path_folder(arena, path);
    if (!path_is_folder(parent) && !text_equal(parent, path)
        && !disk_make_folders(arena, parent, err))
        return false;
    return system_make_folder(path) || error_from_errno(err, "cannot make the folder %s", path);
}

typedef struct {
    crypto_generichash_state blake2b;
    crypto_hash_sha256_state sha256;
    uint64_t size;
    bool is_unsigned;
} Hasher;

static void start_hashing(Hasher *hasher)
{
    crypto_generichash_init(&hasher->blake2b, NULL, 0, BLAKE2B_BYTES);
    crypto_hash_sha256_init(&hasher->sha256);
    hasher->size = 0;
    hasher->is_unsigned = false;
}

static bool hash_chunk(void *context, Bytes chunk)
{
    Hasher *hasher = context;
    if (!hasher->is_unsigned)
        crypto_generichash_update(&hasher->blake2b, chunk.data, chunk.size);
    crypto_hash_sha256_update(&hasher->sha256, chunk.data, chunk.size);
    hasher->size += chunk.size;
    return true;
}

static Digest finish_hashing(Hasher *hasher)
{
    Digest digest = {.size = hasher->size};
    uint8_t sha256[crypto_hash_sha256_BYTES];
    crypto_generichash_final(&hasher->blake2b, digest.blake2b, sizeof digest.blake2b);
    crypto_hash_sha256_final(&hasher->sha256, sha256);
    sodium_bin2hex(digest.sha256, sizeof digest.sha256, sha256, sizeof sha256);
    return digest;
}

Digest digest_of_bytes(Bytes bytes)
{
    Hasher hasher;
    start_hashing(&hasher);
    hash_chunk(&hasher, bytes);
    return finish_hashing(&hasher);
}

static bool hash_file(const char *path, bool is_unsigned, Digest *out, Error *err)
{
    Hasher hasher;
    start_hashing(&hasher);
    hasher.is_unsigned = is_unsigned;
    bool ok = each_chunk(path, hash_chunk, &hasher, err);
    *out = finish_hashing(&hasher);
    return ok;
}

bool digest_of_file(const char *path, Digest *out, Error *err)
{
    return hash_file(path, false, out, err);
}

bool digest_of_source(const char *path, Digest *out, Error *err)
{
    return hash_file(path, true, out, err);
}

bool disk_holds(const char *path, const char *sha256, Digest *digest)
{
    return digest_of_file(path, digest, &(Error){0}) && text_equal(digest->sha256, sha256);
}

typedef struct {
    Hasher hasher;
    FILE *file;
} Copier;

/* A failed write shows when the file is closed. */
static bool copy_chunk(void *context, Bytes chunk)
{
    Copier *copier = context;
    fwrite(chunk.data, 1, chunk.size, copier->file);
    return hash_chunk(&copier->hasher, chunk);
}

bool disk_copy(const char *from, const char *to, Digest *digest, Error *err)
{
    Copier copier = {.file = fopen(to, "wb")};
    if (!copier.file)
        return error_from_errno(err, "cannot write %s", to);
    start_hashing(&copier.hasher);
    bool ok = each_chunk(from, copy_chunk, &copier, err);
    *digest = finish_hashing(&copier.hasher);
    return (system_close_durably(copier.file) || error_from_errno(err, "cannot write %s", to))
           && ok;
}
