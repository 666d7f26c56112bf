#include "compilers/radiance/targets/goldsrc_luxels.h"

static uint32_t border_of(const Level *level)
{
    return level->dialect == DIALECT_GOLDSRC;
}

bool goldsrc_grid_of(const Level *level, const Face *face, LuxelGrid *out)
{
    bool spans = luxel_grid_on_lattice(level, face, out);
    if (!border_of(level) || !out->width || !out->height)
        return spans;
    out->origin = luxel_grid_point(out, -1, -1);
    out->width += 2;
    out->height += 2;
    for (int axis = 0; axis < 2; axis++)
        out->to_grid[axis].offset += 1;
    return spans;
}

static void drop_border(const LuxelGrid *grid, Vec3f *colours)
{
    size_t width = grid->width - 2;
    for (size_t y = 0; y + 2 < grid->height; y++)
        memmove(&colours[y * width], &colours[(y + 1) * grid->width + 1], width * sizeof *colours);
}

typedef struct {
    uint8_t style;
    uint8_t *bytes;
    unsigned peak;
} LayerBytes;

/* `steady` is style 0, or NULL if this is. */
static LayerBytes encode_layer(Tracer *tracer, Layer layer, size_t count, const Vec3f *steady,
                               const uint8_t *steady_bytes)
{
    LayerBytes out = {layer.style, NEW(tracer->scratch, uint8_t, 3 * count)};
    for (size_t i = 0; i < count; i++) {
        Vec3f light = layer.colours[i];
        if (steady && light.x <= 0 && light.y <= 0 && light.z <= 0)
            continue;
        light = steady ? vec3f_add(light, steady[i]) : light;
        uint8_t *bytes = &out.bytes[3 * i];
        colour_to_bytes(settings_bytes(&tracer->bake->settings, to_vec3(light)), bytes);
        for (size_t channel = 0; channel < 3; channel++) {
            uint8_t base = steady ? steady_bytes[3 * i + channel] : 0;
            bytes[channel] = bytes[channel] > base ? bytes[channel] - base : 0;
            out.peak = bytes[channel] > out.peak ? bytes[channel] : out.peak;
        }
    }
    return out;
}

StoredLayers goldsrc_layers(Tracer *tracer, uint32_t face)
{
    const Bake *bake = tracer->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    StoredLayers out = {{NO_STYLE, NO_STYLE, NO_STYLE, NO_STYLE}};
    if (lightmap->rules->has_no_layers)
        return out;
    uint32_t border = border_of(bake->level);
    size_t count =
        (size_t)(lightmap->grid.width - 2 * border) * (lightmap->grid.height - 2 * border);
    LayerList layers = face_light(tracer->scratch, bake, face);
    LayerBytes *encoded = NEW(tracer->scratch, LayerBytes, layers.count);
    for (size_t i = 0; i < layers.count; i++) {
        if (border)
            drop_border(&lightmap->grid, layers.items[i].colours);
        LayerBytes own = encode_layer(tracer, layers.items[i], count,
                                      i ? layers.items[0].colours : NULL, encoded[0].bytes);
        size_t at = i;
        for (; at > 1 && encoded[at - 1].peak < own.peak; at--)
            encoded[at] = encoded[at - 1];
        encoded[at] = own;
    }
    /* Every style bounces faintly into every corner, and nobody misses so little. */
    enum { LEAST_MISSED_BYTE = 8 };
    Buffer colours = {.arena = tracer->scratch};
    size_t kept = 0;
    for (size_t i = 0; i < layers.count; i++) {
        if (kept == MOST_STYLES) {
            out.is_crowded |= encoded[i].peak >= LEAST_MISSED_BYTE;
        } else if (encoded[i].peak) {
            out.styles[kept++] = encoded[i].style;
            buffer_append(&colours, encoded[i].bytes, 3 * count);
        }
    }
    out.colours = buffer_bytes(&colours);
    return out;
}

bool goldsrc_luxel_below(const Bake *bake, Vec3 point, StoredLuxel *out)
{
    static const double FURTHEST = 2048, PAST = 0.1;
    const Vec3 down = vec3(0, 0, -1);
    for (double left = FURTHEST; left > 0;) {
        RayHit hit = bvh_first_hit(&bake->occluders.bvh, point, down, left);
        if (hit.polygon == NO_POLYGON)
            return false;
        const Surface *surface = &bake->occluders.surfaces.items[hit.polygon];
        point = vec3_along(point, down, hit.distance + PAST);
        left -= hit.distance + PAST;
        if (surface->face == NO_FACE || surface->model || surface->plane.normal.z <= 0
            || !bake->lightmaps[surface->face].tiles.count)
            continue;
        LuxelGrid grid;
        luxel_grid_on_lattice(bake->level, &bake->level->faces.items[surface->face], &grid);
        /* The game rounds down, and does not filter. */
        Vec3 corner = vec3_along(point, vec3_add(grid.steps[0], grid.steps[1]), -0.5);
        *out = (StoredLuxel){(uint32_t)surface->face, luxel_grid_nearest(&grid, corner)};
        return true;
    }
    return false;
}
