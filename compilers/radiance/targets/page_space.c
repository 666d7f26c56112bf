#include "compilers/radiance/targets/page_space.h"

#include <assert.h>
#include <string.h>

enum { MOST_WORDS = MOST_PAGE_SIDE / 64 };

PageSpace page_space_create(Arena *arena, uint32_t side)
{
    assert(side % 64 == 0 && side <= MOST_PAGE_SIDE);
    PageSpace page = {side, side * side, NEW(arena, uint64_t, (size_t)side * side / 64),
                      NEW(arena, uint16_t, side)};
    memset(page.is_free, 0xFF, (size_t)side * side / 8);
    for (uint32_t y = 0; y < side; y++)
        page.longest_run[y] = (uint16_t)side;
    return page;
}

/* Bit x stays set only if bit x + shift of `other` is, which may be the same row. */
static bool keep_shifted(uint64_t *bits, const uint64_t *other, uint32_t words, uint32_t shift)
{
    uint64_t any = 0;
    for (uint32_t i = 0, from = shift / 64; i < words; i++, from++) {
        uint64_t low = from < words ? other[from] : 0,
                 high = from + 1 < words ? other[from + 1] : 0;
        any |= bits[i] &= low >> shift % 64 | high << 1 << (63 - shift % 64);
    }
    return any;
}

/* Of the columns in `places`, keeps those from which the run is free in that row. */
static bool keep_places(const PageSpace *page, uint32_t y, TexelRun run, uint64_t *places)
{
    uint32_t words = page->side / 64, length = (uint32_t)(run.end - run.first);
    uint64_t starts[MOST_WORDS];
    for (uint32_t i = 0; i < words; i++)
        starts[i] = page->is_free[y * words + i];
    for (uint32_t known = 1; known < length; known *= 2)
        keep_shifted(starts, starts, words, 2 * known <= length ? known : length - known);
    return !length || keep_shifted(places, starts, words, run.first);
}

static bool rows_have_room(const PageSpace *page, const Silhouette *shape, uint32_t y)
{
    for (uint32_t row = 0; row < shape->size[1]; row++)
        if (page->longest_run[y + row] < shape->rows[row].end - shape->rows[row].first)
            return false;
    return true;
}

bool page_space_find(const PageSpace *page, const Silhouette *shape, PageCorner *out)
{
    for (uint32_t y = 0; y + shape->size[1] <= page->side && shape->area <= page->free_area; y++) {
        if (!rows_have_room(page, shape, y))
            continue;
        uint64_t places[MOST_WORDS];
        memset(places, 0xFF, sizeof places);
        uint32_t row = 0, word = 0;
        while (row < shape->size[1] && keep_places(page, y + row, shape->rows[row], places))
            row++;
        if (row < shape->size[1])
            continue;
        while (!places[word])
            word++;
        *out = (PageCorner){64 * word + (uint32_t)__builtin_ctzll(places[word]), y};
        if (out->x + shape->size[0] <= page->side)
            return true;
    }
    return false;
}

static uint16_t longest_run_in(const uint64_t *bits, uint32_t words)
{
    uint32_t longest = 0, start = 0;
    uint64_t carry = 0;
    for (uint32_t i = 0; i <= words; i++) {
        uint64_t word = i < words ? bits[i] : 0;
        for (uint64_t changes = word ^ (word << 1 | carry); changes; changes &= changes - 1) {
            uint32_t bit = (uint32_t)__builtin_ctzll(changes), x = 64 * i + bit;
            if (word >> bit & 1)
                start = x;
            else if (x - start > longest)
                longest = x - start;
        }
        carry = word >> 63;
    }
    return (uint16_t)longest;
}

void page_space_mark(PageSpace *page, const Silhouette *shape, PageCorner corner, bool is_free)
{
    size_t words = page->side / 64;
    for (uint32_t row = 0; row < shape->size[1]; row++) {
        uint64_t *bits = page->is_free + (corner.y + row) * words;
        for (uint32_t x = corner.x + shape->rows[row].first; x < corner.x + shape->rows[row].end;
             x++) {
            assert((bits[x / 64] >> x % 64 & 1) != is_free);
            bits[x / 64] ^= 1ULL << x % 64;
        }
        page->longest_run[corner.y + row] = longest_run_in(bits, (uint32_t)words);
    }
    page->free_area = is_free ? page->free_area + shape->area : page->free_area - shape->area;
}
