#include "compilers/preview/shown_light.h"

#include "compilers/formats/kbsp.h"
#include "compilers/formats/quake_bsp.h"
#include "compilers/radiance/keys.h"
#include "compilers/radiance/switches.h"

static void show_kbsp(Bytes lighting, const Level *level, ShownFace *faces)
{
    uint64_t samples = lighting.size / LIGHT_SAMPLE_BYTES;
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        uint64_t size = (uint64_t)face->lightmap_size[0] * face->lightmap_size[1];
        if (face->lightmap_offset < 0 || !size || size > samples
            || (uint64_t)face->lightmap_offset > samples - size)
            continue;
        luxel_grid_of(level, face, &faces[i].grid);
        faces[i].samples = lighting.data + (size_t)face->lightmap_offset * LIGHT_SAMPLE_BYTES;
    }
}

typedef struct {
    const uint8_t *samples;
    size_t sample_bytes;
    bool starts_off[NO_STYLE];
} Layers;

/* A switchable shadow starts in place, so the light that it holds back starts off. */
static void find_styles_off(const EntityList *entities, Layers *layers)
{
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        bool is_off = entity_is_light(entity)
                      && (key_integer(&entity->pairs, "_spawnflags", 0) & LIGHT_STARTS_OFF);
        double style = pairs_number(&entity->pairs, is_off ? "style" : SHADOW_STYLE_KEY, 0);
        if (style >= FIRST_SWITCH_STYLE && style < NO_STYLE)
            layers->starts_off[(size_t)style] = true;
    }
}

static const uint8_t *sum_layers(Arena *arena, const Layers *layers, const Face *face)
{
    size_t count = (size_t)face->lightmap_size[0] * face->lightmap_size[1];
    size_t step = layers->sample_bytes / 3;
    uint8_t *sums = arena_take(arena, count, LIGHT_SAMPLE_BYTES);
    for (size_t i = 0; i < count; i++) {
        Vec3 sum = {0};
        for (size_t layer = 0; layer < MOST_STYLES && face->styles[layer] != NO_STYLE; layer++) {
            size_t at = (size_t)face->lightmap_offset + layer * count + i;
            const uint8_t *red = layers->samples + at * layers->sample_bytes;
            if (!layers->starts_off[face->styles[layer]])
                sum = vec3_add(sum, vec3(red[0], red[step], red[2 * step]));
        }
        light_sample_encode(sum, sums + i * LIGHT_SAMPLE_BYTES);
    }
    return sums;
}

static void show_quake(Arena *arena, const LevelFile *file, Bytes lit, const Level *level,
                       const EntityList *entities, ShownFace *faces)
{
    Bytes lighting = file->lumps[QUAKE_LIGHTING];
    Bytes colours = format_has_lit(file->format) ? lit_samples(lit, lighting.size) : lighting;
    Layers layers = {colours.size ? colours.data : lighting.data, colours.size ? 3 : 1};
    find_styles_off(entities, &layers);
    for (size_t i = 0; lighting.size && i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        if (face->lightmap_offset == NO_LIGHTMAP) {
            faces[i].is_black =
                !(level->mappings.items[face->mapping].flags & (SURFACE_NOLIGHT | SURFACE_WARP));
            continue;
        }
        luxel_grid_on_lattice(level, face, &faces[i].grid);
        faces[i].samples = sum_layers(arena, &layers, face);
    }
}

ShownLight shown_light_of(Arena *arena, const LevelFile *file, Bytes lit, const Level *level,
                          const EntityList *entities)
{
    ShownFace *faces = NEW(arena, ShownFace, level->faces.count);
    if (file->format == FORMAT_KBSP) {
        show_kbsp(file->lumps[LUMP_LIGHTING], level, faces);
        return (ShownLight){faces, FULL_LIGHT, 1};
    }
    show_quake(arena, file, lit, level, entities, faces);
    return file->format == FORMAT_BSP30 ? (ShownLight){faces, GOLDSRC_NEUTRAL_BYTE, GOLDSRC_GAMMA}
                                        : (ShownLight){faces, QUAKE_NEUTRAL_BYTE, DISPLAY_GAMMA};
}

Vec3 shown_light_at(const ShownLight *light, uint32_t face, Vec3 point)
{
    const ShownFace *shown = &light->faces[face];
    if (!shown->samples)
        return vec3_scale(WHITE, !shown->is_black);
    Vec3 colour =
        vec3_scale(lightmap_filtered(&shown->grid, shown->samples, point), 1 / light->neutral);
    for (int channel = 0; channel < 3 && light->gamma != 1; channel++)
        colour.at[channel] = powf((float)colour.at[channel], (float)light->gamma);
    return colour;
}
