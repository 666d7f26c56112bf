#include "compilers/formats/quake/lightmap_pages.h"

#include "base/text.h"

enum { SIDE = 128, MOST_NAMED = 8 };

typedef struct {
    uint8_t heights[SIDE];
    uint8_t refused[SIDE]; /* for each width, the least height that found no room; or 0 */
} Page;

/* As the engine does it: at the lowest place, leftmost on a tie, and never in the last column. */
static bool page_takes(Page *page, uint32_t width, uint32_t height)
{
    if (page->refused[width] && page->refused[width] <= height)
        return false;
    uint32_t lowest = SIDE, left = 0;
    for (uint32_t x = 0; x < SIDE - width; x++) {
        uint32_t top = 0, i = 0;
        for (; i < width && page->heights[x + i] < lowest; i++)
            top = page->heights[x + i] > top ? page->heights[x + i] : top;
        if (i < width) {
            x += i;
            continue;
        }
        lowest = top;
        left = x;
    }
    if (lowest + height > SIDE) {
        page->refused[width] = (uint8_t)height;
        return false;
    }
    memset(page->heights + left, (int)(lowest + height), width);
    return true;
}

static uint32_t material_of(const Level *level, const Face *face)
{
    return level->mappings.items[face->mapping].material;
}

static bool is_packed(const Level *level, const Face *face)
{
    const Mapping *mapping = &level->mappings.items[face->mapping];
    const char *name = level->materials.items[mapping->material].name;
    return !(mapping->flags & (SURFACE_NOLIGHT | SURFACE_SKY | SURFACE_WARP))
           && face->lightmap_size[0] && face->lightmap_size[1] && face->lightmap_size[0] < SIDE
           && face->lightmap_size[1] < SIDE && !text_starts_any_case(name, "water")
           && !text_starts_any_case(name, "laser");
}

/* `is_coarse` has a flag for each material, or is NULL. */
static size_t count_pages(Arena *arena, const Level *level, const bool *is_coarse)
{
    Arena scratch = arena_like(arena);
    LIST(Page) pages = {0};
    for (size_t i = 0; i < level->faces.count && pages.count < MOST_COUNTED_PAGES; i++) {
        const Face *face = &level->faces.items[i];
        if (!is_packed(level, face))
            continue;
        uint32_t size[2];
        for (int axis = 0; axis < 2; axis++)
            size[axis] = is_coarse && is_coarse[material_of(level, face)]
                             ? (face->lightmap_size[axis] + 3) / 2
                             : face->lightmap_size[axis];
        for (size_t at = 0;; at++) {
            if (at == pages.count)
                LIST_PUSH(&scratch, &pages, (Page){{0}});
            if (page_takes(&pages.items[at], size[0], size[1]))
                break;
        }
    }
    arena_destroy(&scratch);
    return pages.count;
}

size_t lightmap_pages_count(Arena *arena, const Level *level)
{
    return count_pages(arena, level, NULL);
}

const char *lightmap_pages_advice(Arena *arena, const Level *level, size_t most)
{
    size_t *samples = NEW(arena, size_t, level->materials.count);
    for (const Face *face = level->faces.items; face < level->faces.items + level->faces.count;
         face++)
        if (is_packed(level, face))
            samples[material_of(level, face)] +=
                (size_t)face->lightmap_size[0] * face->lightmap_size[1];
    bool *is_coarse = NEW(arena, bool, level->materials.count);
    Buffer names = {.arena = arena};
    for (int named = 0; named < MOST_NAMED; named++) {
        size_t largest = 0;
        for (size_t i = 1; i < level->materials.count; i++)
            largest = samples[i] > samples[largest] ? i : largest;
        if (!samples[largest])
            break;
        samples[largest] = 0;
        is_coarse[largest] = true;
        buffer_printf(&names, "%s%s", named ? ", " : "", level->materials.items[largest].name);
        size_t pages = count_pages(arena, level, is_coarse);
        if (pages <= most)
            return arena_printf(arena,
                                "Light follows the texture's scale. With twice the scale on the "
                                "faces of %s, about %zu pages would do.",
                                buffer_string(&names), pages);
    }
    return NULL;
}
