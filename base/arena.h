/* Memory that belongs to a lifetime and is released in one call.
 *
 * Allocation never returns NULL. When the system has no memory left, the arena calls the
 * `exhausted` handler that main chose, which must not return; without one it aborts. An arena
 * serves one thread at a time. */
#pragma once
#include "base/error.h"

typedef struct ArenaBlock ArenaBlock;
typedef void ArenaExhausted(size_t wanted_bytes);

/* All zeros is an empty arena, ready for use. */
typedef struct {
    ArenaBlock *block;
    ArenaBlock *spare; /* kept by arena_rewind, so that a loop does not go back to malloc */
    size_t used;       /* of `block` */
    ArenaExhausted *exhausted;
} Arena;

typedef struct {
    ArenaBlock *block;
    size_t used;
} ArenaMark;

/* An empty arena that fails the way `parent` does. */
Arena arena_like(const Arena *parent);
void arena_destroy(Arena *arena);

/* Says that about this much will be taken soon and all be written, so that huge pages are worth
 * having: faulting small ones in takes as long as parsing a map into them. */
void arena_expect(Arena *arena, size_t bytes);

/* Uninitialised and aligned to 16 bytes. */
void *arena_take(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_zeroed(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *source, size_t count, size_t size)
    __attribute__((returns_nonnull));

char *arena_text(Arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));

/* Rewinding releases everything taken since the mark. */
ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);

/* `count` zeroed items. */
#define NEW(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))

/* A growing array in an arena. All zeros is empty. A push may move `items`. */
#define LIST(Type) \
    struct { \
        Type *items; \
        size_t count, capacity; \
    }

#define LIST_RESERVE(arena, list, extra) \
    ((list)->count + (extra) > (list)->capacity \
         ? (void)((list)->items = arena_grow(arena, (list)->items, (list)->count + (extra), \
                                             &(list)->capacity, sizeof *(list)->items)) \
         : (void)0)

/* The value is variadic so that a compound literal's commas pass. It must not read `list`. */
#define LIST_PUSH(arena, list, ...) \
    (LIST_RESERVE(arena, list, 1), (void)((list)->items[(list)->count++] = (__VA_ARGS__)))

typedef LIST(uint32_t) IndexList;
typedef LIST(const char *) TextList;

/* For the list macros: room for `needed` items, with the old ones kept. */
void *arena_grow(Arena *arena, void *items, size_t needed, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
