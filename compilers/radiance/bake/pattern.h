/* Where in a luxel its samples lie. */
#pragma once
#include <stdint.h>

enum { MOST_SAMPLES = 256 };

/* Any run of 2, 4, 16 or 64 from the start is evenly spread, and has its mean at the centre. */
typedef struct {
    uint32_t count;
    uint32_t initial;                /* the first so many look for an edge of light */
    double offsets[MOST_SAMPLES][2]; /* in luxels */
} Pattern;

/* For `--samples side`. With no `blur` the samples fill the luxel's own square. Otherwise they thin
 * out toward that many luxels away, and the first four lie furthest out. */
Pattern pattern_of(uint32_t side, double blur);
