#include "compilers/formats/archive/vault.h"

#include "base/file.h"
#include "base/text.h"
#include "compilers/formats/mapped.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum { VERSION = 1, HEADER_BYTES = 40, RECORD_BYTES = 22 /* and its key */ };

const char *vault_key(Arena *arena, const char *path)
{
    if (strchr(path, ':'))
        return NULL;
    char *key = arena_take(arena, strlen(path) + 1, 1);
    size_t size = 0;
    for (const char *part = path; *part;) {
        size_t length = strcspn(part, "/\\");
        if (length == 2 && part[0] == '.' && part[1] == '.') {
            if (!size)
                return NULL;
            const char *slash = memrchr(key, '/', size);
            size = slash ? (size_t)(slash - key) : 0;
        } else if (length > 1 || (length == 1 && part[0] != '.')) {
            if (size)
                key[size++] = '/';
            memcpy(key + size, part, length);
            size += length;
        }
        part += length + (part[length] != '\0');
    }
    key[size] = '\0';
    return size && size <= UINT16_MAX ? text_lower(arena, key) : NULL;
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const VaultEntry *)a)->key, ((const VaultEntry *)b)->key);
}

void vault_sort(Vault *vault)
{
    if (vault->count)
        qsort(vault->items, vault->count, sizeof *vault->items, by_key);
}

uint32_t vault_crc(Bytes data)
{
    return (uint32_t)crc32_z(0, data.data, data.size);
}

static bool corrupt(Error *err, const char *problem)
{
    return error_set(err, ERROR_INPUT, "corrupt_vault", "not a valid vault: %s", problem);
}

static bool slice(Bytes whole, uint64_t offset, uint64_t size, Bytes *out)
{
    if (offset > whole.size || size > whole.size - offset)
        return false;
    *out = (Bytes){whole.data + offset, size};
    return true;
}

static bool read_entry(Arena *arena, Reader *directory, Bytes blob, VaultEntry *out, Error *err)
{
    Bytes path = reader_bytes(directory, reader_u16(directory));
    out->crc = reader_u32(directory);
    uint64_t offset = reader_u64(directory);
    uint64_t size = reader_u64(directory);
    if (directory->overrun)
        return corrupt(err, "a record runs past the directory");
    out->key = vault_key(arena, arena_text(arena, (const char *)path.data, path.size));
    if (!out->key || !bytes_equal(bytes_of_text(out->key), path))
        return corrupt(err, "a stored path is not a plain relative path in lower case");
    return slice(blob, offset, size, &out->data) || corrupt(err, "a file lies outside the data");
}

bool vault_open(Arena *arena, Bytes file, Vault *out, Error *err)
{
    *out = (Vault){0};
    if (file.size < HEADER_BYTES || !bytes_start_with(file, "KVLT"))
        return corrupt(err, "it does not start with a KVLT header");
    Reader header = {.bytes = file, .offset = 4};
    if (reader_u32(&header) != VERSION)
        return corrupt(err, "its version is not 1");
    reader_u32(&header); /* flags */
    uint32_t count = reader_u32(&header);
    uint32_t directory_size = reader_u32(&header);
    uint64_t blob_offset = reader_u64(&header);
    uint64_t blob_size = reader_u64(&header);

    Reader directory = {0};
    Bytes blob;
    if (!slice(file, HEADER_BYTES, directory_size, &directory.bytes)
        || !slice(file, blob_offset, blob_size, &blob))
        return corrupt(err, "it is cut short");
    if (count > directory_size / RECORD_BYTES)
        return corrupt(err, "its directory is too small for its count of files");
    for (uint32_t i = 0; i < count; i++) {
        VaultEntry entry = {0};
        if (!read_entry(arena, &directory, blob, &entry, err))
            return false;
        LIST_PUSH(arena, out, entry);
    }
    vault_sort(out);
    return true;
}

const VaultEntry *vault_find(const Vault *vault, const char *key)
{
    if (!vault->count)
        return NULL;
    return bsearch(&(VaultEntry){.key = key}, vault->items, vault->count, sizeof *vault->items,
                   by_key);
}

bool vault_entry_is_intact(const VaultEntry *entry)
{
    return vault_crc(entry->data) == entry->crc;
}

/* The header and directory. */
static Bytes write_head(Arena *arena, Vault *vault, uint64_t *blob_size)
{
    vault_sort(vault);
    Buffer directory = {.arena = arena}, out = {.arena = arena};
    *blob_size = 0;
    for (size_t i = 0; i < vault->count; i++) {
        const VaultEntry *entry = &vault->items[i];
        buffer_u16(&directory, (uint16_t)strlen(entry->key));
        buffer_text(&directory, entry->key);
        buffer_u32(&directory, entry->crc);
        buffer_u64(&directory, *blob_size);
        buffer_u64(&directory, entry->data.size);
        *blob_size += entry->data.size;
    }
    buffer_text(&out, "KVLT");
    buffer_u32(&out, VERSION);
    buffer_u32(&out, 0);
    buffer_u32(&out, (uint32_t)vault->count);
    buffer_u32(&out, (uint32_t)directory.size);
    buffer_u64(&out, HEADER_BYTES + directory.size);
    buffer_u64(&out, *blob_size);
    buffer_u32(&out, 0);
    buffer_append(&out, directory.data, directory.size);
    return buffer_bytes(&out);
}

Bytes vault_write(Arena *arena, Vault *vault)
{
    for (size_t i = 0; i < vault->count; i++)
        vault->items[i].crc = vault_crc(vault->items[i].data);
    uint64_t blob_size;
    Bytes head = write_head(arena, vault, &blob_size);
    /* Sized at once: a buffer that grew by doubling would hold a large vault three times over. */
    size_t size = head.size + blob_size;
    Buffer out = {.arena = arena, .data = arena_take(arena, size, 1), .capacity = size};
    buffer_append(&out, head.data, head.size);
    for (size_t i = 0; i < vault->count; i++)
        buffer_append(&out, vault->items[i].data.data, vault->items[i].data.size);
    return buffer_bytes(&out);
}

bool vault_write_file(Arena *arena, Vault *vault, const char *path, Error *err)
{
    uint64_t blob_size;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool ok = descriptor >= 0 && file_write_all(descriptor, write_head(arena, vault, &blob_size));
    for (size_t i = 0; ok && i < vault->count; i++)
        ok = mapped_pour(vault->items[i].data, vault->items[i].is_mapped, mapped_write_piece,
                         &descriptor);
    if (!ok)
        error_from_errno(err, "cannot write %s", path);
    return descriptor >= 0
           && (close(descriptor) == 0 || error_from_errno(err, "cannot write %s", path)) && ok;
}
