#include "compilers/formats/kerosene/kres.h"

#include <stdlib.h>

enum {
    CONTAINER_VERSION = 1,
    KIND_VERSION = 1,
    HEADER_BYTES = 32,
    BLOCK_ENTRY_BYTES = 12,
    ALIGNMENT = 16
};

static bool find_block(Bytes file, const char *kind, const char *tag, Bytes *out, Error *err)
{
    Reader reader = {.bytes = file};
    bool is_container = bytes_start_with(reader_bytes(&reader, 4), "KRES");
    uint32_t version = reader_u32(&reader);
    bool is_kind = bytes_start_with(reader_bytes(&reader, 4), kind);
    uint32_t kind_version = reader_u32(&reader);
    reader_u64(&reader); /* the source's hash */
    uint32_t block_count = reader_count(&reader, BLOCK_ENTRY_BYTES);
    reader_u32(&reader);
    if (!is_container || !is_kind)
        return error_set(err, ERROR_INPUT, "corrupt_resource", "it is not a %s resource", kind);
    if (version != CONTAINER_VERSION || kind_version > KIND_VERSION)
        return error_set(err, ERROR_INPUT, "corrupt_resource", "its version, %u.%u, is unknown",
                         version, kind_version);

    for (uint32_t i = 0; i < block_count; i++) {
        bool is_wanted = bytes_start_with(reader_bytes(&reader, 4), tag);
        uint64_t offset = reader_u32(&reader), size = reader_u32(&reader);
        if (is_wanted && !reader.overrun && offset + size <= file.size) {
            *out = (Bytes){file.data + offset, size};
            return true;
        }
    }
    return error_set(err, ERROR_INPUT, "corrupt_resource", "its data is missing or cut short");
}

bool kres_payload(Bytes file, const char *kind, Bytes *out, Error *err)
{
    return find_block(file, kind, "DATA", out, err);
}

TextList kres_references(Arena *arena, Bytes file, const char *kind)
{
    Reader reader = {0};
    TextList paths = {0};
    Error absent;
    if (find_block(file, kind, "REFS", &reader.bytes, &absent))
        for (uint32_t left = reader_count(&reader, sizeof(uint32_t)); left; left--)
            LIST_PUSH(arena, &paths, reader_counted_text(&reader, arena));
    return reader.overrun ? (TextList){0} : paths;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static Bytes references_block(Arena *arena, TextList paths)
{
    const char **sorted = arena_copy(arena, (const void *)paths.items, paths.count, sizeof *sorted);
    qsort((void *)sorted, paths.count, sizeof *sorted, compare_texts);
    Buffer block = {.arena = arena};
    uint32_t count = 0;
    buffer_u32(&block, 0);
    for (size_t i = 0; i < paths.count; i++) {
        if (i && strcmp(sorted[i - 1], sorted[i]) == 0)
            continue;
        buffer_counted_text(&block, sorted[i]);
        buffer_patch_u32(&block, 0, ++count);
    }
    return buffer_bytes(&block);
}

static Bytes editing_block(Arena *arena, const Kres *resource, uint64_t hash)
{
    Buffer block = {.arena = arena};
    buffer_counted_text(&block, resource->compiler);
    buffer_u32(&block, 0); /* arguments */
    buffer_u32(&block, 1); /* inputs */
    buffer_counted_text(&block, resource->source_name);
    buffer_u64(&block, hash);
    return buffer_bytes(&block);
}

typedef struct {
    const char *tag;
    Bytes data;
    size_t offset;
} KresBlock;

Bytes kres_create(Arena *arena, const Kres *resource, size_t payload_bytes, uint8_t **payload)
{
    uint64_t hash = resource->source.size ? bytes_hash(resource->source) : 0;
    KresBlock blocks[3] = {{"DATA", {NULL, payload_bytes}}};
    size_t count = 1;
    if (resource->lists_references)
        blocks[count++] = (KresBlock){"REFS", references_block(arena, resource->references)};
    blocks[count++] = (KresBlock){"EDIT", editing_block(arena, resource, hash)};
    size_t size = HEADER_BYTES + count * BLOCK_ENTRY_BYTES;
    for (size_t i = 0; i < count; i++) {
        blocks[i].offset = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        size = blocks[i].offset + blocks[i].data.size;
    }

    Buffer out = {arena, arena_take(arena, size, 1), .capacity = size};
    buffer_text(&out, "KRES");
    buffer_u32(&out, CONTAINER_VERSION);
    buffer_text(&out, resource->kind);
    buffer_u32(&out, KIND_VERSION);
    buffer_u64(&out, hash);
    buffer_u64(&out, count);
    for (size_t i = 0; i < count; i++) {
        buffer_text(&out, blocks[i].tag);
        buffer_u32(&out, (uint32_t)blocks[i].offset);
        buffer_u32(&out, (uint32_t)blocks[i].data.size);
    }
    buffer_zeros(&out, blocks[0].offset - out.size);
    *payload = buffer_extend(&out, payload_bytes);
    for (size_t i = 1; i < count; i++) {
        buffer_zeros(&out, blocks[i].offset - out.size);
        buffer_append(&out, blocks[i].data.data, blocks[i].data.size);
    }
    return buffer_bytes(&out);
}

Bytes kres_write(Arena *arena, const Kres *resource, Bytes payload)
{
    uint8_t *room;
    Bytes file = kres_create(arena, resource, payload.size, &room);
    memcpy(room, payload.data, payload.size);
    return file;
}
