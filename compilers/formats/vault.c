#include "compilers/formats/vault.h"

#include "base/text.h"

#include <stdlib.h>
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

static uint32_t crc_of(Bytes data)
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
        VaultEntry entry;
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
    return crc_of(entry->data) == entry->crc;
}

Bytes vault_write(Arena *arena, Vault *vault)
{
    vault_sort(vault);
    Buffer directory = {.arena = arena};
    uint64_t blob_size = 0;
    for (size_t i = 0; i < vault->count; i++) {
        const VaultEntry *entry = &vault->items[i];
        buffer_u16(&directory, (uint16_t)strlen(entry->key));
        buffer_text(&directory, entry->key);
        buffer_u32(&directory, crc_of(entry->data));
        buffer_u64(&directory, blob_size);
        buffer_u64(&directory, entry->data.size);
        blob_size += entry->data.size;
    }

    /* Sized at once: a buffer that grew by doubling would hold a large vault three times over. */
    size_t size = HEADER_BYTES + directory.size + blob_size;
    Buffer out = {.arena = arena, .data = arena_take(arena, size, 1), .capacity = size};
    buffer_text(&out, "KVLT");
    buffer_u32(&out, VERSION);
    buffer_u32(&out, 0);
    buffer_u32(&out, (uint32_t)vault->count);
    buffer_u32(&out, (uint32_t)directory.size);
    buffer_u64(&out, HEADER_BYTES + directory.size);
    buffer_u64(&out, blob_size);
    buffer_u32(&out, 0);
    buffer_append(&out, directory.data, directory.size);
    for (size_t i = 0; i < vault->count; i++)
        buffer_append(&out, vault->items[i].data.data, vault->items[i].data.size);
    return buffer_bytes(&out);
}
