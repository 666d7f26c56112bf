#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

/* Under AddressSanitizer, all that has not been taken is out of bounds, as is a gap after each
 * piece. Otherwise it could see no overrun inside a block. */
#if defined(__SANITIZE_ADDRESS__) || defined(ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { GAP_BYTES = 0 };
#endif

enum { ALIGNMENT = 16, FIRST_BLOCK_BYTES = 16 << 10, LARGEST_GROWTH_BYTES = 1 << 20 };

struct ArenaBlock {
    ArenaBlock *previous;
    size_t size;
    alignas(ALIGNMENT) unsigned char data[];
};

static _Noreturn void give_up(const Arena *arena, size_t wanted_bytes)
{
    if (arena->exhausted)
        arena->exhausted(wanted_bytes);
    abort();
}

static size_t aligned_size(const Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        give_up(arena, SIZE_MAX);
    return (bytes + GAP_BYTES + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static void add_block(Arena *arena, size_t bytes)
{
    ArenaBlock *block = arena->spare;
    if (block && block->size >= bytes) {
        arena->spare = NULL;
    } else {
        size_t size = arena->block ? arena->block->size * 2 : FIRST_BLOCK_BYTES;
        size = size > LARGEST_GROWTH_BYTES ? LARGEST_GROWTH_BYTES : size;
        size = size < bytes ? bytes : size;
        block = malloc(sizeof *block + size);
        if (!block)
            give_up(arena, size);
        block->size = size;
    }
    ASAN_POISON_MEMORY_REGION(block->data, block->size);
    block->previous = arena->block;
    arena->block = block;
    arena->used = 0;
}

Arena arena_like(const Arena *parent)
{
    return (Arena){.exhausted = parent->exhausted};
}

void arena_destroy(Arena *arena)
{
    arena_rewind(arena, (ArenaMark){0});
    free(arena->spare);
    arena->spare = NULL;
}

void arena_expect(Arena *arena, size_t bytes)
{
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    if (bytes < HUGE_PAGE_BYTES)
        return;
    add_block(arena, aligned_size(arena, bytes, 1));
#ifdef __linux__
    /* Only the huge pages that lie wholly inside the block. */
    size_t lead = -(uintptr_t)arena->block->data % HUGE_PAGE_BYTES;
    madvise(arena->block->data + lead, (bytes - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
            MADV_HUGEPAGE);
#endif
}

void *arena_take(Arena *arena, size_t count, size_t size)
{
    size_t bytes = aligned_size(arena, count, size);
    if (!arena->block || bytes > arena->block->size - arena->used)
        add_block(arena, bytes);
    void *memory = arena->block->data + arena->used;
    arena->used += bytes;
    ASAN_UNPOISON_MEMORY_REGION(memory, count * size);
    return memory;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size)
{
    return memset(arena_take(arena, count, size), 0, count * size);
}

void *arena_copy(Arena *arena, const void *source, size_t count, size_t size)
{
    void *copy = arena_take(arena, count, size);
    return count && size ? memcpy(copy, source, count * size) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_take(arena, length + 1, 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_take(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

ArenaMark arena_mark(const Arena *arena)
{
    return (ArenaMark){arena->block, arena->used};
}

void arena_rewind(Arena *arena, ArenaMark mark)
{
    bool is_same_block = arena->block == mark.block;
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        arena->block = block->previous;
        if (arena->spare && arena->spare->size >= block->size) {
            free(block);
        } else {
            free(arena->spare);
            arena->spare = block;
        }
    }
    if (arena->block)
        ASAN_POISON_MEMORY_REGION(arena->block->data + mark.used,
                                  (is_same_block ? arena->used : arena->block->size) - mark.used);
    arena->used = mark.used;
}

void *arena_grow(Arena *arena, void *items, size_t needed, size_t *capacity, size_t size)
{
    size_t larger = *capacity ? *capacity * 2 : 8;
    larger = larger < needed ? needed : larger;
    void *moved = arena_take(arena, larger, size);
    if (*capacity)
        memcpy(moved, items, *capacity * size);
    *capacity = larger;
    return moved;
}
