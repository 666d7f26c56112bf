/* Runs of bytes: borrowed, growing, and read or written as little-endian records. */
#pragma once
#include "base/arena.h"

#include <string.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

static inline Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

bool bytes_equal(Bytes a, Bytes b);
bool bytes_start_with(Bytes bytes, const char *prefix);

/* Without the UTF-8 byte order mark that Windows editors put first. */
Bytes bytes_after_mark(Bytes text);

/* FNV-1a, 64 bits. For tables and fingerprints, not for trust. */
uint64_t bytes_hash(Bytes bytes);

/* Start one as `Buffer buffer = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    uint8_t *data;
    size_t size, capacity;
} Buffer;

/* Appends `size` uninitialised bytes. The pointer lasts until the next append. */
uint8_t *buffer_extend(Buffer *buffer, size_t size);
void buffer_append(Buffer *buffer, const void *data, size_t size);
void buffer_text(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* `buffer_append` in the shape that jansson's `json_dump_callback` asks for. */
int buffer_take_json(const char *text, size_t size, void *buffer);
void buffer_zeros(Buffer *buffer, size_t count);
void buffer_u8(Buffer *buffer, uint8_t value);
void buffer_u16(Buffer *buffer, uint16_t value);
void buffer_u32(Buffer *buffer, uint32_t value);
void buffer_u64(Buffer *buffer, uint64_t value);
/* Negative zero is written as zero, so that equal values give equal bytes. */
void buffer_f32(Buffer *buffer, double value);
/* A u32 length, then the text without its NUL. */
void buffer_counted_text(Buffer *buffer, const char *text);
void buffer_patch_u32(Buffer *buffer, size_t offset, uint32_t value);
Bytes buffer_bytes(const Buffer *buffer);
/* The contents as a C string. */
const char *buffer_string(Buffer *buffer);

/* Reading past the end gives zeros and sets `overrun`, so a parser checks once, at its end. */
typedef struct {
    Bytes bytes;
    size_t offset;
    bool overrun;
} Reader;

/* Empty after an overrun. */
Bytes reader_bytes(Reader *reader, size_t size);
size_t reader_left(const Reader *reader);
uint8_t reader_u8(Reader *reader);
uint16_t reader_u16(Reader *reader);
uint32_t reader_u32(Reader *reader);
uint64_t reader_u64(Reader *reader);
float reader_f32(Reader *reader);
const char *reader_counted_text(Reader *reader, Arena *arena);
/* A u32 count of records that take at least `least_size` bytes each. A count that the rest of
 * the input cannot hold is an overrun, so the result is safe to allocate for. */
uint32_t reader_count(Reader *reader, size_t least_size);
