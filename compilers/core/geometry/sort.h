/* Sorting where qsort's calls to a comparison would be most of the work. */
#pragma once
#include "base/arena.h"

/* Into rising order. Pack what to sort by into the high bits, and the item's index into the low. */
void sort_keys(Arena *scratch, uint64_t *keys, size_t count);
