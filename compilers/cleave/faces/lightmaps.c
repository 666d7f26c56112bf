#include "compilers/cleave/faces/lightmaps.h"

#include "compilers/formats/kerosene/kbsp.h"

enum {
    MOST_SAMPLES = 64,
    LEAST_SAMPLES = 2,
    /* Rounding both ends outward adds up to two samples. */
    MOST_SPAN = MOST_SAMPLES - 2,
    /* A face that needs more along an axis is longer than the atlas, and is coarsened anyway. */
    MOST_PARTS = 64,
    QUAKE_MOST_LUXELS = 16,
    /* A face that needs more has a broken texture scale, and is left for the limits to name. */
    QUAKE_MOST_PARTS = 512,
    UNLIT = SURFACE_SKY | SURFACE_NOLIGHT | SURFACE_NODRAW,
};

typedef struct {
    double low, high;
} Span;

static Span span_of(Projection projection, Winding winding)
{
    Span span = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < winding.count; i++) {
        double coordinate = projection_at(projection, winding.points[i]);
        span = (Span){smaller(span.low, coordinate), larger(span.high, coordinate)};
    }
    return span;
}

/* One luxel of slack lets each cut move to a whole luxel. */
static int parts_on_units(Span span)
{
    return span.high - span.low <= MOST_SPAN
               ? 1
               : (int)smaller(ceil((span.high - span.low) / (MOST_SPAN - 1)), MOST_PARTS);
}

/* Quake rounds both ends outward to whole luxels, and welding may yet move them by `slack`. */
static int parts_on_texels(Span span, double slack)
{
    double width = span.high - span.low, parts = ceil(width / (QUAKE_MOST_LUXELS - 1 - 2 * slack));
    bool fits = width <= QUAKE_MOST_LUXELS - 1
                && ceil(span.high + slack) - floor(span.low - slack) <= QUAKE_MOST_LUXELS;
    return fits || parts < 1 || parts > QUAKE_MOST_PARTS ? 1 : (int)parts;
}

static void cut_along(Arena *arena, LevelFormat format, const Mapping *mapping, int row,
                      Winding winding, WindingList *out)
{
    if (row == 2) {
        LIST_PUSH(arena, out, winding);
        return;
    }
    Projection projection = mapping->lightmap[row];
    Span span = span_of(projection, winding);
    double length = vec3_length(projection.axis);
    int parts =
        format->embeds_textures ? parts_on_texels(span, 0.1 * length) : parts_on_units(span);
    for (int part = 1; part < parts && winding.count; part++) {
        double at = span.low + (span.high - span.low) * part / parts;
        at = format->embeds_textures ? at : round(at);
        Winding before;
        Plane plane = {vec3_unit(projection.axis), (at - projection.offset) / length};
        if (winding_split(arena, winding, plane, 0.01, &winding, &before) != SIDE_ON
            && before.count)
            cut_along(arena, format, mapping, row + 1, before, out);
    }
    if (winding.count)
        cut_along(arena, format, mapping, row + 1, winding, out);
}

void lightmaps_cut_to_size(Arena *arena, LevelFormat format, const Mapping *mapping,
                           Winding winding, WindingList *out)
{
    cut_along(arena, format, mapping, mapping->flags & UNLIT ? 2 : 0, winding, out);
}

static void measure_face(Arena *scratch, const Level *level, Face *face)
{
    const Mapping *mapping = &level->mappings.items[face->mapping];
    ArenaMark mark = arena_mark(scratch);
    Winding winding = level_face_winding(scratch, level, face);
    for (int row = 0; row < 2 && !(mapping->flags & UNLIT); row++) {
        Span span = span_of(mapping->lightmap[row], winding);
        face->lightmap_mins[row] = (int32_t)floor(span.low);
        face->lightmap_size[row] =
            (uint32_t)clamp(ceil(span.high) - floor(span.low) + 1, LEAST_SAMPLES, MOST_SAMPLES);
    }
    face->lightmap_offset = NO_LIGHTMAP;
    arena_rewind(scratch, mark);
}

static uint32_t capped(uint32_t size, uint32_t cap)
{
    return size < cap ? size : cap;
}

/* Packs as the engine does: tallest first, on shelves, with a texel around each. */
static bool fits_atlas(const Level *level, IndexList faces, uint32_t cap)
{
    uint32_t x = KBSP_ATLAS_SIDE, top = 1, shelf = 0;
    for (uint32_t height = cap; height >= LEAST_SAMPLES; height--) {
        for (size_t i = 0; i < faces.count; i++) {
            const uint32_t *size = level->faces.items[faces.items[i]].lightmap_size;
            if (capped(size[1], cap) != height)
                continue;
            if (x + capped(size[0], cap) + 1 > KBSP_ATLAS_SIDE) {
                x = 1;
                top += shelf;
                shelf = height + 1;
            }
            x += capped(size[0], cap) + 1;
            if (top + shelf > KBSP_ATLAS_SIDE)
                return false;
        }
    }
    return true;
}

static size_t texels_of(const Level *level, IndexList faces)
{
    size_t texels = 0;
    for (size_t i = 0; i < faces.count; i++) {
        const uint32_t *size = level->faces.items[faces.items[i]].lightmap_size;
        texels += (size_t)(size[0] + 1) * (size[1] + 1);
    }
    return texels;
}

static void fit_section(Level *level, uint32_t section, IndexList faces, Findings *findings)
{
    size_t texels = texels_of(level, faces), coarsened = 0;
    uint32_t cap = MOST_SAMPLES;
    /* Shelves of falling height waste under a tenth. */
    if (texels < KBSP_ATLAS_SIDE * KBSP_ATLAS_SIDE / 4 * 3)
        return;
    while (cap >= LEAST_SAMPLES && !fits_atlas(level, faces, cap))
        cap--;
    const char *name = level->sections.items[section].name;
    if (cap < LEAST_SAMPLES) {
        findings_add(findings, TOPIC_MAP_LIMIT, (Where){place_nowhere()},
                     "the section \"%.60s\" has %zu lit faces, too many for the engine's lightmap "
                     "atlas of %d by %d",
                     name, faces.count, KBSP_ATLAS_SIDE, KBSP_ATLAS_SIDE);
        return;
    }
    for (size_t i = 0; i < faces.count; i++) {
        uint32_t *size = level->faces.items[faces.items[i]].lightmap_size;
        coarsened += size[0] > cap || size[1] > cap;
        size[0] = capped(size[0], cap);
        size[1] = capped(size[1], cap);
    }
    if (coarsened)
        findings_add(findings, TOPIC_LIGHTMAPS_COARSENED, (Where){place_nowhere()},
                     "the section \"%.60s\" needs %zu lightmap texels and the engine's atlas has "
                     "%d, so its %zu "
                     "largest faces get at most %u samples a side",
                     name, texels, KBSP_ATLAS_SIDE * KBSP_ATLAS_SIDE, coarsened, cap);
}

void lightmaps_measure(Arena *arena, Level *level, Findings *findings)
{
    Arena scratch = arena_like(arena);
    IndexList *lit = NEW(&scratch, IndexList, level->sections.count);
    for (uint32_t i = 0; i < level->faces.count; i++) {
        Face *face = &level->faces.items[i];
        measure_face(&scratch, level, face);
        if (face->lightmap_size[0])
            LIST_PUSH(&scratch, &lit[face->section], i);
    }
    for (uint32_t section = 0; section < level->sections.count; section++)
        fit_section(level, section, lit[section], findings);
    arena_destroy(&scratch);
}
