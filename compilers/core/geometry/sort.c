#include "compilers/core/geometry/sort.h"

#include <string.h>

enum { MOST_FOR_INSERTION = 48, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void sort_by_insertion(uint64_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t at = i;
        for (; at && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int shift)
{
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i] >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
}

/* A radix sort, which passes over the digits that all keys share. */
void sort_keys(Arena *scratch, uint64_t *keys, size_t count)
{
    if (count <= MOST_FOR_INSERTION) {
        sort_by_insertion(keys, count);
        return;
    }
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= keys[i] ^ keys[0];
    ArenaMark mark = arena_mark(scratch);
    uint64_t *from = keys, *to = arena_take(scratch, count, sizeof *to);
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (!((varying >> shift) % DIGITS))
            continue;
        sort_by_digit(from, to, count, shift);
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != keys)
        memcpy(keys, from, count * sizeof *keys);
    arena_rewind(scratch, mark);
}
