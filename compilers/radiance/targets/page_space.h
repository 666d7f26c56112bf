/* The free texels of a lightmap page. A chart takes only those that its faces show, so that slanted
 * charts nest, and small ones fill the corners that large ones leave. */
#pragma once
#include "base/arena.h"

enum { MOST_PAGE_SIDE = 512 };

/* Columns of one row, from `first` up to `end`. Empty if they are equal. */
typedef struct {
    uint16_t first, end;
} TexelRun;

typedef struct {
    uint32_t size[2], area;
    TexelRun *rows;
} Silhouette;

typedef struct {
    uint32_t x, y;
} PageCorner;

typedef struct {
    uint32_t side, free_area;
    uint64_t *is_free;     /* a bit a texel */
    uint16_t *longest_run; /* of each row */
} PageSpace;

/* `side` is a multiple of 64. */
PageSpace page_space_create(Arena *arena, uint32_t side);

/* The first place that it fits, by rows. */
bool page_space_find(const PageSpace *page, const Silhouette *shape, PageCorner *out);

/* Takes those texels, or gives them back. */
void page_space_mark(PageSpace *page, const Silhouette *shape, PageCorner corner, bool is_free);
