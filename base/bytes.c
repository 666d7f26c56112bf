#include "base/bytes.h"

#include <stdarg.h>
#include <stdio.h>

bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool bytes_start_with(Bytes bytes, const char *prefix)
{
    Bytes wanted = bytes_of_text(prefix);
    return bytes.size >= wanted.size && bytes_equal((Bytes){bytes.data, wanted.size}, wanted);
}

Bytes bytes_after_mark(Bytes text)
{
    return bytes_start_with(text, "\xEF\xBB\xBF") ? (Bytes){text.data + 3, text.size - 3} : text;
}

uint64_t bytes_hash(Bytes bytes)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ bytes.data[i]) * 0x100000001b3;
    return hash;
}

uint8_t *buffer_extend(Buffer *buffer, size_t size)
{
    if (!buffer->data || size > buffer->capacity - buffer->size)
        buffer->data =
            arena_grow(buffer->arena, buffer->data, buffer->size + size, &buffer->capacity, 1);
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void buffer_append(Buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), data, size);
}

void buffer_text(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf((char *)buffer_extend(buffer, size), size, format, arguments);
    va_end(arguments);
    buffer->size--;
}

int buffer_take_json(const char *text, size_t size, void *buffer)
{
    buffer_append(buffer, text, size);
    return 0;
}

void buffer_zeros(Buffer *buffer, size_t count)
{
    memset(buffer_extend(buffer, count), 0, count);
}

static void store(uint8_t *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

void buffer_u8(Buffer *buffer, uint8_t value)
{
    store(buffer_extend(buffer, 1), value, 1);
}

void buffer_u16(Buffer *buffer, uint16_t value)
{
    store(buffer_extend(buffer, 2), value, 2);
}

void buffer_u32(Buffer *buffer, uint32_t value)
{
    store(buffer_extend(buffer, 4), value, 4);
}

void buffer_u64(Buffer *buffer, uint64_t value)
{
    store(buffer_extend(buffer, 8), value, 8);
}

void buffer_f32(Buffer *buffer, double value)
{
    float narrow = (float)value + 0.0F;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    buffer_u32(buffer, bits);
}

void buffer_counted_text(Buffer *buffer, const char *text)
{
    buffer_u32(buffer, (uint32_t)strlen(text));
    buffer_text(buffer, text);
}

void buffer_patch_u32(Buffer *buffer, size_t offset, uint32_t value)
{
    store(buffer->data + offset, value, 4);
}

Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer->data, buffer->size};
}

const char *buffer_string(Buffer *buffer)
{
    buffer_u8(buffer, 0);
    buffer->size--;
    return (const char *)buffer->data;
}

size_t reader_left(const Reader *reader)
{
    return reader->offset < reader->bytes.size ? reader->bytes.size - reader->offset : 0;
}

Bytes reader_bytes(Reader *reader, size_t size)
{
    reader->overrun |= size > reader_left(reader);
    if (reader->overrun || size == 0)
        return (Bytes){0};
    reader->offset += size;
    return (Bytes){reader->bytes.data + reader->offset - size, size};
}

/* Written so that it compiles to one load. */
static inline uint64_t load(Reader *reader, size_t size)
{
    Bytes bytes = reader_bytes(reader, size);
    uint8_t at[8] = {0};
    if (bytes.size)
        memcpy(at, bytes.data, size);
    return at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24
           | (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48
           | (uint64_t)at[7] << 56;
}

uint8_t reader_u8(Reader *reader)
{
    return (uint8_t)load(reader, 1);
}

uint16_t reader_u16(Reader *reader)
{
    return (uint16_t)load(reader, 2);
}

uint32_t reader_u32(Reader *reader)
{
    return (uint32_t)load(reader, 4);
}

uint64_t reader_u64(Reader *reader)
{
    return load(reader, 8);
}

float reader_f32(Reader *reader)
{
    uint32_t bits = reader_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

const char *reader_counted_text(Reader *reader, Arena *arena)
{
    Bytes text = reader_bytes(reader, reader_u32(reader));
    return arena_text(arena, (const char *)text.data, text.size);
}

uint32_t reader_count(Reader *reader, size_t least_size)
{
    uint32_t count = reader_u32(reader);
    reader->overrun |= count > reader_left(reader) / least_size;
    return reader->overrun ? 0 : count;
}
