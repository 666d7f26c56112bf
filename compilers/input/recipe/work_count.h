/* How much work a recipe has cost. It is counted and not timed, so that a recipe passes or fails
 * its limit alike on every machine. */
#pragma once
#include <stdint.h>

typedef struct {
    uint64_t steps; /* one is a polygon held against a plane */
    uint64_t facets_made;
} WorkCount;
