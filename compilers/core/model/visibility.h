/* Which clusters may see and hear which. The answer errs one way only: a hidden cluster may be
 * reported visible, but a visible one is never reported hidden. */
#pragma once
#include "base/error.h"

/* Each table is `cluster_count` rows of `row_words` words. No clusters means no data. */
typedef struct {
    uint32_t cluster_count;
    size_t row_words;
    uint64_t *visible, *audible;
    unsigned muted_sounds; /* as options_muted_sounds gives them, for formats with ambient sound */
} Visibility;

/* True without data, and for a cluster of -1. */
static inline bool visibility_sees(const Visibility *visibility, int32_t from, int32_t to)
{
    if (!visibility->cluster_count || from < 0 || to < 0)
        return true;
    return visibility->visible[(size_t)from * visibility->row_words + (size_t)to / 64] >> to % 64
           & 1;
}
