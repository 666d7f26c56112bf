#include "compilers/radiance/bake/face_light.h"

#include "base/index_table.h"
#include "compilers/radiance/bake/ambient_occlusion.h"
#include "compilers/radiance/bake/filters.h"
#include "compilers/radiance/bake/layout.h"
#include "compilers/radiance/bake/points.h"

static Vec3 brighter(Vec3 a, Vec3 b)
{
    return to_vec3(vec3f_max(to_vec3f(a), to_vec3f(b)));
}

static Vec3 light_of_style(StyleLightList lights, uint8_t style)
{
    Vec3 light = {0};
    for (size_t i = 0; i < lights.count; i++)
        light = lights.items[i].style == style ? brighter(light, lights.items[i].light) : light;
    return light;
}

static StyleLightList glows_of(const Bake *bake, uint32_t face)
{
    return bake->lighting.glows ? bake->lighting.glows[face] : (StyleLightList){0};
}

/* Random values on a lattice, blended between its points. */
static Vec3 mottled(Vec3 minlight, Vec3 point)
{
    static const double SPACING = 16, HIGHEST = 48;
    double rise = 0;
    for (int corner = 0; corner < 8; corner++) {
        Vec3 knot;
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            knot.at[axis] = floor(point.at[axis] / SPACING) + (corner >> axis & 1);
            weight *= 1 - fabs(point.at[axis] / SPACING - knot.at[axis]);
        }
        rise += weight * HIGHEST * (double)(index_key(cell_key(knot, 1), 0) >> 48) / UINT16_MAX;
    }
    double peak = colour_brightest(minlight);
    return peak > 0 ? vec3_scale(minlight, 1 + rise / peak) : minlight;
}

static Vec3 minlight_of(const Bake *bake, uint32_t face)
{
    const Material *material =
        &bake->level->materials.items[bake->occluders.surfaces.items[face].mapping->material];
    Vec3 least = face_rules_minlight(bake->lightmaps[face].rules, material->name);
    return bake->settings.storage.holds_emission ? brighter(least, material->emission) : least;
}

Vec3 light_received(const Settings *settings, const Vec3 of_role[ROLE_COUNT], double occlusion)
{
    bool bounce_takes_ao = settings->ao_everywhere || settings->dialect->ao_dims_bounce;
    return vec3_along(of_role[ROLE_DIRECT], of_role[ROLE_INDIRECT],
                      bounce_takes_ao ? ao_factor(settings->ao, occlusion) : 1);
}

Vec3f light_shown(const Settings *settings, const Vec3 of_role[ROLE_COUNT], Vec3 minlight,
                  double occlusion)
{
    Vec3 sum = light_received(settings, of_role, occlusion);
    double unoccluded = settings->ao_on_minlight ? ao_factor(settings->ao, occlusion) : 1;
    Vec3f least = to_vec3f(vec3_scale(minlight, unoccluded));
    if (settings->adds_minlight)
        least = vec3f_add(least, to_vec3f(sum));
    least = vec3f_max(least, to_vec3f(of_role[ROLE_MINLIGHT]));
    return vec3f_add(vec3f_max(to_vec3f(sum), least), to_vec3f(of_role[ROLE_ADDITIVE]));
}

static void sum_tile(const Bake *bake, const Tile *tile, uint8_t style, const Vec3f *direct,
                     const Vec3f *indirect, Vec3f *colours)
{
    const Lightmap *lightmap = &bake->lightmaps[tile->face];
    Vec3 minlight = style ? (Vec3){0} : minlight_of(bake, tile->face);
    Vec3 glow = light_of_style(glows_of(bake, tile->face), style);
    EACH_SLOT (slot, tile->placed) {
        size_t luxel = tile_luxel(tile, lightmap, slot);
        BatchLane where = lane_of_luxel(bake, tile, lightmap->first + luxel);
        Vec3 of_role[ROLE_COUNT];
        lane_light(where, style, of_role);
        if (direct)
            of_role[ROLE_DIRECT] = to_vec3(direct[luxel]);
        if (indirect)
            of_role[ROLE_INDIRECT] = to_vec3(indirect[luxel]);
        Vec3 least = lightmap->rules->is_mottled
                         ? mottled(minlight, lanes_get(&where.batch->positions, where.lane))
                         : minlight;
        if (bake->lighting.glows && bake->settings.dialect->glow_adds)
            of_role[ROLE_DIRECT] = vec3_add(of_role[ROLE_DIRECT], glow);
        else if (bake->lighting.glows)
            least = brighter(least, glow);
        colours[luxel] =
            light_shown(&bake->settings, of_role, least, where.batch->occlusion[where.lane]);
    }
}

/* Luxels that are not placed get `unplaced`. */
static Vec3f *sum_face(Arena *scratch, const Bake *bake, const Lightmap *lightmap, uint8_t style,
                       Vec3 unplaced)
{
    Vec3f *colours = arena_take(scratch, lightmap_size(lightmap), sizeof *colours);
    for (size_t i = 0; i < lightmap_size(lightmap); i++)
        colours[i] = to_vec3f(unplaced);
    const Vec3f *direct = averaged_light(scratch, bake, lightmap, style);
    const Vec3f *indirect = denoised_light(scratch, bake, lightmap, style);
    for (uint32_t i = 0; i < lightmap->tiles.count; i++)
        sum_tile(bake, &bake->tiles.items[lightmap->tiles.first + i], style, direct, indirect,
                 colours);
    return colours;
}

static Vec3 mean_of_model(Arena *scratch, const Bake *bake, Range faces, uint8_t style)
{
    size_t count = 0;
    Vec3 sum = {0}, minlight = {0};
    for (uint32_t face = faces.first; face < faces.first + faces.count; face++) {
        const Lightmap *lightmap = &bake->lightmaps[face];
        const Vec3f *colours = sum_face(scratch, bake, lightmap, style, (Vec3){0});
        for (size_t i = 0; i < lightmap_size(lightmap); i++)
            sum = vec3_add(sum, to_vec3(colours[i]));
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
            BatchLane where =
                lane_of_luxel(bake, tile, lightmap->first + tile_luxel(tile, lightmap, slot));
            for (const LightSum *light_sum = where.batch->light_sums; light_sum;
                 light_sum = light_sum->next)
                has_style[light_sum->style] |= light_sum->lanes >> where.lane & 1;
        }
    }
}

/* False if the point is buried, or in the model's own shadow. */
static bool add_light_at_centre(Tracer *tracer, uint32_t model, StyleLightList *means)
{
    const Bake *bake = tracer->bake;
    const Model *own = &bake->level->models.items[model];
    Vec3 centre = vec3_add(box_centre(own->bounds), vec3(0.02, 0.01, 0.01));
    uint32_t leaf;
    if (occluders_bury(&bake->occluders, tracer->scratch, model, &centre, 1, &leaf))
        return false;
    Vec3 sums[NO_STYLE] = {0};
    bool has_style[NO_STYLE] = {true};
    IncidentList incidents = points_grazing(tracer, &centre, 1);
    for (const IncidentLight *incident = incidents.items;
         incident < incidents.items + incidents.count; incident++) {
        sums[incident->style] = vec3_add(sums[incident->style], incident->light);
        has_style[incident->style] = true;
    }
    sums[0] = to_vec3(
        vec3f_max(to_vec3f(sums[0]), to_vec3f(bake->lightmaps[own->faces.first].rules->minlight)));
    for (unsigned style = 0; style < NO_STYLE; style++)
        if (has_style[style])
            LIST_PUSH(tracer->temporary, means, (StyleLight){(uint8_t)style, sums[style]});
    return true;
}

/* What is buried of a door shows once the door moves. Quake's mappers are used to its having the
 * light of the door's centre. Otherwise it takes the mean of what is in the open, or else the
 * door's minimum light. */
static void find_model_means(void *context, size_t index, Tracer *tracer)
{
    const Bake *bake = tracer->bake;
    Range faces = bake->level->models.items[index + 1].faces;
    if (!selection_has_any(context, faces))
        return;
    if (bake->settings.dialect->buried_takes_centre_light
        && add_light_at_centre(tracer, (uint32_t)index + 1, &bake->model_means[index + 1]))
        return;
    bool has_style[NO_STYLE] = {true};
    for (uint32_t face = faces.first; face < faces.first + faces.count; face++)
        mark_styles(bake, face, has_style);
    for (unsigned style = 0; style < NO_STYLE; style++)
        if (has_style[style])
            LIST_PUSH(tracer->temporary, &bake->model_means[index + 1],
                      (StyleLight){(uint8_t)style,
                                   mean_of_model(tracer->scratch, bake, faces, (uint8_t)style)});
}

bool face_light_prepare(Arena *arena, Bake *bake, const Selection *selection)
{
    size_t models = bake->level->models.count;
    bake->model_means = NEW(arena, StyleLightList, models);
    return bake_each(bake, models - 1, find_model_means, (void *)selection);
}

static void grade(const FaceRules *rules, Vec3f *colours, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Vec3 colour = brighter(to_vec3(colours[i]), (Vec3){0});
        colour = rules->most_light > 0 ? colour_limited(colour, rules->most_light) : colour;
        double peak = colour_brightest(colour);
        colours[i] = to_vec3f(vec3_mix(vec3(peak, peak, peak), colour, rules->colourfulness));
    }
}

static Layer layer_of(Arena *scratch, const Bake *bake, uint32_t face, uint8_t style,
                      const Vec3 *interior)
{
    const Lightmap *lightmap = &bake->lightmaps[face];
    /* A face that is buried all over may still show in a crack. */
    Vec3f least = vec3f_max(to_vec3f(minlight_of(bake, face)), to_vec3f(bake->lighting.ambient));
    Vec3f *colours = sum_face(scratch, bake, lightmap, style, style ? (Vec3){0} : to_vec3(least));
    const FaceRules *rules = lightmap->rules;
    fill_gaps(scratch, bake, lightmap, rules->centre_light == CENTRE_LIGHTS_NONE ? NULL : interior,
              colours);
    for (size_t i = 0;
         interior && rules->centre_light == CENTRE_LIGHTS_ALL && i < lightmap_size(lightmap); i++)
        colours[i] = vec3f_max(colours[i], to_vec3f(*interior));
    if (rules->most_light > 0 || rules->colourfulness != 1)
        grade(rules, colours, lightmap_size(lightmap));
    return (Layer){style, colours};
}

LayerList face_light(Arena *scratch, const Bake *bake, uint32_t face)
{
    LayerList layers = {0};
    bool has_style[NO_STYLE] = {true};
    mark_styles(bake, face, has_style);
    const Lightmap *lightmap = &bake->lightmaps[face];
    uint32_t model = bake->occluders.surfaces.items[face].model;
    StyleLightList means = bake->model_means[model];
    bool takes_means = means.count
                       && (lightmap->rules->centre_light == CENTRE_LIGHTS_ALL
                           || placed_count(bake, lightmap) < lightmap_size(lightmap));
    for (size_t i = 0; takes_means && i < means.count; i++)
        has_style[means.items[i].style] = true;
    StyleLightList glows = glows_of(bake, face);
    for (size_t i = 0; i < glows.count; i++)
        has_style[glows.items[i].style] = true;
    for (unsigned style = 0; style < NO_STYLE; style++) {
        if (!has_style[style])
            continue;
        Vec3 interior = light_of_style(means, (uint8_t)style);
        LIST_PUSH(scratch, &layers,
                  layer_of(scratch, bake, face, (uint8_t)style, model ? &interior : NULL));
    }
    return layers;
}

/* The sum of its light, or 0 if none of that would be stored as a byte of 1. */
static double brightness_of(const Bake *bake, const Vec3f *colours, size_t count)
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
