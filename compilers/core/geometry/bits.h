/* Bit sets, as plain arrays of words. */
#pragma once
#include "base/error.h"

/* The kernels need a set's length in words to be a multiple of this. */
enum { BITS_WORD_MULTIPLE = 4 };

/* The words that the kernels need for `count` bits. */
static inline size_t bits_words(size_t count)
{
    size_t group = (size_t)64 * BITS_WORD_MULTIPLE;
    return (count + group - 1) / group * BITS_WORD_MULTIPLE;
}

static inline bool bits_has(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> index % 64 & 1;
}

static inline void bits_add(uint64_t *bits, size_t index)
{
    bits[index / 64] |= (uint64_t)1 << index % 64;
}

static inline void bits_remove(uint64_t *bits, size_t index)
{
    bits[index / 64] &= ~((uint64_t)1 << index % 64);
}

/* These two are for a set that other threads change meanwhile. */
static inline uint64_t bits_shared_word(const uint64_t *bits, size_t word)
{
    return __atomic_load_n(&bits[word], __ATOMIC_RELAXED);
}

static inline void bits_add_shared(uint64_t *bits, size_t index)
{
    if (!(bits_shared_word(bits, index / 64) >> index % 64 & 1))
        __atomic_fetch_or(&bits[index / 64], (uint64_t)1 << index % 64, __ATOMIC_RELAXED);
}

static inline size_t bits_count(const uint64_t *bits, size_t words)
{
    size_t count = 0;
    for (size_t i = 0; i < words; i++)
        count += (size_t)__builtin_popcountll(bits[i]);
    return count;
}

/* The first bit that is set from `index` on, or `64 * words`. */
static inline size_t bits_next(const uint64_t *bits, size_t words, size_t index)
{
    for (size_t word = index / 64; word < words; word++) {
        uint64_t rest = word == index / 64 ? bits[word] >> index % 64 << index % 64 : bits[word];
        if (rest)
            return 64 * word + (size_t)__builtin_ctzll(rest);
    }
    return 64 * words;
}
