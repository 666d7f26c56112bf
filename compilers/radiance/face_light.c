#include "compilers/radiance/face_light.h"

#include "compilers/model/target.h"
#include "compilers/radiance/denoise.h"
#include "compilers/radiance/dirt.h"
#include "compilers/radiance/points.h"

/* A flood outward from the placed luxels, one ring at a time. */
typedef struct {
    uint32_t width, height;
    const Vec3 *deep;
    Packed *colours;
    uint32_t *rings; /* 1 for a placed luxel, 0 for one not reached yet */
    uint32_t *queue;
    size_t queued;
} Flood;

static void flood_visit(Flood *flood, uint32_t luxel)
{
    uint32_t column = luxel % flood->width, row = luxel / flood->width, ring = flood->rings[luxel];
    Vec3 sum = {0};
    double weights = 0;
    for (uint32_t y = row ? row - 1 : 0; y <= row + 1 && y < flood->height; y++) {
        for (uint32_t x = column ? column - 1 : 0; x <= column + 1 && x < flood->width; x++) {
            uint32_t other = y * flood->width + x;
            if (!flood->rings[other]) {
                flood->rings[other] = ring + 1;
                flood->queue[flood->queued++] = other;
            } else if (flood->rings[other] < ring) {
                double weight = x == column || y == row ? 4 : 1;
                sum = vec3_along(sum, unpacked(flood->colours[other]), weight);
                weights += weight;
            }
        }
    }
    if (weights == 0)
        return;
    Vec3 mean = vec3_scale(sum, 1 / weights);
    flood->colours[luxel] = packed(flood->deep && ring > 2 ? *flood->deep : mean);
}

static size_t placed_count(const Bake *bake, const Lightmap *lightmap)
{
    size_t count = 0;
    for (uint32_t i = 0; i < lightmap->tiles.count; i++)
        count += (size_t)__builtin_popcountll(bake->tiles.items[lightmap->tiles.first + i].placed);
    return count;
}

void fill_gaps(Arena *scratch, const Bake *bake, const Lightmap *lightmap, const Vec3 *deep,
               Packed *colours)
{
    size_t count = lightmap_size(lightmap);
    if (placed_count(bake, lightmap) == count)
        return;
    Flood flood = {lightmap->grid.width,
                   lightmap->grid.height,
                   deep,
                   colours,
                   NEW(scratch, uint32_t, count),
                   arena_take(scratch, count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        EACH_SLOT (slot, tile->placed) {
            size_t luxel = tile_luxel(tile, lightmap, slot);
            flood.rings[luxel] = 1;
            flood.queue[flood.queued++] = (uint32_t)luxel;
        }
    }
    for (size_t i = 0; deep && !flood.queued && i < count; i++)
        colours[i] = packed(*deep);
    for (size_t next = 0; next < flood.queued; next++)
        flood_visit(&flood, flood.queue[next]);
}

static Vec3 minlight_of(const Bake *bake, uint32_t face)
{
    const Material *material =
        &bake->level->materials.items[bake->occluders.surfaces.items[face].mapping->material];
    Vec3 least = face_rules_minlight(bake->lightmaps[face].rules, material->name);
    /* Quake's and Half-Life's engines know nothing of glow, so it goes into the face's own light.
     */
    bool is_quake = target_of_format(bake->settings.storage.format)->family == FAMILY_QUAKE;
    return is_quake ? unpacked(packed_larger(packed(least), packed(material->emission))) : least;
}

Packed light_shown(const Settings *settings, const Vec3 of_role[ROLE_COUNT], Vec3 minlight,
                   double occlusion)
{
    bool bounce_takes_dirt = settings->dirt_everywhere || settings->dialect == DIALECT_QUAKE;
    double clean = dirt_factor(settings->dirt, occlusion);
    Vec3 sum =
        vec3_along(of_role[ROLE_STEADY], of_role[ROLE_INDIRECT], bounce_takes_dirt ? clean : 1);
    Packed least = packed(vec3_scale(minlight, settings->dirt_on_minlight ? clean : 1));
    least = packed_larger(least, packed(of_role[ROLE_FLOOR]));
    return packed_sum(packed_larger(packed(sum), least), packed(of_role[ROLE_LATE]));
}

static void sum_tile(const Bake *bake, const Tile *tile, uint8_t style, const Packed *indirect,
                     Packed *colours)
{
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    Vec3 minlight = style ? (Vec3){0} : minlight_of(bake, tile->face);
    EACH_SLOT (slot, tile->placed) {
        size_t luxel = tile_luxel(tile, lightmap, slot);
        Seat seat = seat_of(bake, tile, lightmap->first + luxel);
        Vec3 of_role[ROLE_COUNT];
        seat_light(seat, style, of_role);
        if (indirect)
            of_role[ROLE_INDIRECT] = unpacked(indirect[luxel]);
        colours[luxel] =
            light_shown(&bake->settings, of_role, minlight, seat.bundle->occlusion[seat.lane]);
    }
}

/* Luxels that are not placed get `unplaced`. */
static Packed *sum_face(Arena *scratch, const Bake *bake, const Lightmap *lightmap, uint8_t style,
                        Vec3 unplaced)
{
    Packed *colours = arena_take(scratch, lightmap_size(lightmap), sizeof *colours);
    for (size_t i = 0; i < lightmap_size(lightmap); i++)
        colours[i] = packed(unplaced);
    const Packed *indirect = denoised_light(scratch, bake, lightmap, style);
    for (uint32_t i = 0; i < lightmap->tiles.count; i++)
        sum_tile(bake, &bake->tiles.items[lightmap->tiles.first + i], style, indirect, colours);
    return colours;
}

static Vec3 mean_of_model(Arena *scratch, const Bake *bake, Range faces, uint8_t style)
{
    size_t count = 0;
    Vec3 sum = {0}, minlight = {0};
    for (uint32_t face = faces.first; face < faces.first + faces.count; face++) {
        const Lightmap *lightmap = &bake->lightmaps[face];
        const Packed *colours = sum_face(scratch, bake, lightmap, style, (Vec3){0});
        for (size_t i = 0; i < lightmap_size(lightmap); i++)
            sum = vec3_add(sum, unpacked(colours[i]));
        count += placed_count(bake, lightmap);
        minlight = lightmap->rules->minlight;
    }
    return count ? vec3_scale(sum, 1 / (double)count) : minlight;
}

static void mark_styles(const Bake *bake, uint32_t face, bool has_style[NO_STYLE])
{
    const Lightmap *lightmap = &bake->lightmaps[face];
    for (uint32_t i = 0; i < lightmap->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[lightmap->tiles.first + i];
        EACH_SLOT (slot, tile->placed) {
            Seat seat = seat_of(bake, tile, lightmap->first + tile_luxel(tile, lightmap, slot));
            for (const Term *term = seat.bundle->terms; term; term = term->next)
                has_style[term->style] |= term->lanes >> seat.lane & 1;
        }
    }
}

/* False if the point is buried, or in the model's own shadow. */
static bool add_light_at_centre(Tracer *tracer, uint32_t model, StyleMeanList *means)
{
    const Bake *bake = tracer->bake;
    const Model *own = &bake->level->models.items[model];
    Vec3 centre = vec3_add(box_centre(own->bounds), vec3(0.02, 0.01, 0.01));
    uint32_t leaf;
    if (occluders_bury(&bake->occluders, tracer->scratch, model, &centre, 1, &leaf))
        return false;
    Vec3 sums[NO_STYLE] = {0};
    bool has_style[NO_STYLE] = {true};
    ArrivalList arrivals = points_grazing(tracer, &centre, 1);
    for (const Arrival *arrival = arrivals.items; arrival < arrivals.items + arrivals.count;
         arrival++) {
        sums[arrival->style] = vec3_add(sums[arrival->style], arrival->light);
        has_style[arrival->style] = true;
    }
    sums[0] = unpacked(
        packed_larger(packed(sums[0]), packed(bake->lightmaps[own->faces.first].rules->minlight)));
    for (unsigned style = 0; style < NO_STYLE; style++)
        if (has_style[style])
            LIST_PUSH(tracer->results, means, (StyleMean){(uint8_t)style, sums[style]});
    return true;
}

/* What is buried of a door shows once the door moves. Quake's mappers are used to its having the
 * light of the door's centre. Otherwise it takes the mean of what is in the open, or else the
 * door's minimum light. */
static void find_model_means(void *context, size_t index, Tracer *tracer)
{
    Bake *bake = context;
    Range faces = bake->level->models.items[index + 1].faces;
    if (faces.count && bake->settings.dialect == DIALECT_QUAKE
        && add_light_at_centre(tracer, (uint32_t)index + 1, &bake->model_means[index + 1]))
        return;
    bool has_style[NO_STYLE] = {true};
    for (uint32_t face = faces.first; face < faces.first + faces.count; face++)
        mark_styles(bake, face, has_style);
    for (unsigned style = 0; style < NO_STYLE; style++)
        if (has_style[style])
            LIST_PUSH(tracer->results, &bake->model_means[index + 1],
                      (StyleMean){(uint8_t)style,
                                  mean_of_model(tracer->scratch, bake, faces, (uint8_t)style)});
}

void face_light_prepare(Bake *bake)
{
    size_t models = bake->level->models.count;
    bake->model_means = NEW(bake->job->arena, StyleMeanList, models);
    bake_each(bake, models - 1, find_model_means, bake);
}

static Layer layer_of(Arena *scratch, const Bake *bake, uint32_t face, uint8_t style,
                      const Vec3 *deep)
{
    const Lightmap *lightmap = &bake->lightmaps[face];
    /* A face that is buried all over may still show in a crack. */
    Packed least = packed_larger(packed(minlight_of(bake, face)), packed(bake->lighting.ambient));
    Packed *colours = sum_face(scratch, bake, lightmap, style, style ? (Vec3){0} : unpacked(least));
    fill_gaps(scratch, bake, lightmap, deep, colours);
    return (Layer){style, colours};
}

LayerList face_light(Arena *scratch, const Bake *bake, uint32_t face)
{
    LayerList layers = {0};
    bool has_style[NO_STYLE] = {true};
    mark_styles(bake, face, has_style);
    const Lightmap *lightmap = &bake->lightmaps[face];
    uint32_t model = bake->occluders.surfaces.items[face].model;
    StyleMeanList means = bake->model_means[model];
    for (size_t i = 0; i < means.count && placed_count(bake, lightmap) < lightmap_size(lightmap);
         i++)
        has_style[means.items[i].style] = true;
    for (unsigned style = 0; style < NO_STYLE; style++) {
        if (!has_style[style])
            continue;
        Vec3 deep = {0};
        for (size_t i = 0; i < means.count; i++)
            deep = means.items[i].style == style ? means.items[i].light : deep;
        LIST_PUSH(scratch, &layers,
                  layer_of(scratch, bake, face, (uint8_t)style, model ? &deep : NULL));
    }
    return layers;
}

/* The sum of its light, or 0 if none of that would be stored as a byte of 1. */
static double brightness_of(const Bake *bake, const Packed *colours, size_t count)
{
    double sum = 0, peak = 0;
    for (size_t i = 0; i < count; i++) {
        double mean = (colours[i].x + colours[i].y + colours[i].z) / 3.0;
        sum += larger(mean, 0);
        peak = larger(peak, mean);
    }
    return settings_bytes(&bake->settings, vec3(peak, peak, peak)).x >= 1 ? sum : 0;
}

void layers_keep_brightest(const Bake *bake, uint32_t face, LayerList *layers, size_t most)
{
    double brightness[NO_STYLE];
    size_t kept = 0;
    for (size_t i = 0; i < layers->count; i++) {
        Layer layer = layers->items[i];
        double own = brightness_of(bake, layer.colours, lightmap_size(&bake->lightmaps[face]));
        if (!(own > 0))
            continue;
        size_t at = kept++;
        for (; at && brightness[at - 1] < own; at--) {
            brightness[at] = brightness[at - 1];
            layers->items[at] = layers->items[at - 1];
        }
        brightness[at] = own;
        layers->items[at] = layer;
    }
    layers->count = kept < most ? kept : most;
}
