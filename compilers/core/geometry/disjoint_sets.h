/* Union-find. Each member names a parent, until the root of its set names itself. Callers join two
 * sets by making one root the other's parent, since which root stays often decides an order. */
#pragma once
#include "base/arena.h"

/* The parents of `count` sets of one member each. */
static inline uint32_t *sets_create(Arena *arena, size_t count)
{
    uint32_t *parents = arena_take(arena, count, sizeof *parents);
    for (size_t i = 0; i < count; i++)
        parents[i] = (uint32_t)i;
    return parents;
}

/* It shortens the path as it goes, so two threads must not share `parents`. */
static inline uint32_t sets_root(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}
