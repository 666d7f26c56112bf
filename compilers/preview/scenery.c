#include "compilers/preview/scenery.h"

/* The share of what lies behind that shows through water and glass, and through how many sheets. */
static const double SEE_THROUGH = 0.45;
enum { MOST_SHEETS = 4 };

/* The engine draws nothing darker than this share of full light. */
static const double LEAST_LIGHT = 0.06;

static const Vec3 SKY = {{0.30, 0.45, 0.75}};

static void find_grids(Arena *arena, Scenery *scenery)
{
    const Level *level = scenery->level;
    scenery->grids = NEW(arena, LuxelGrid, level->faces.count);
    uint64_t samples = scenery->lighting.size / LIGHT_SAMPLE_BYTES;
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        uint64_t size = (uint64_t)face->lightmap_size[0] * face->lightmap_size[1];
        if (face->lightmap_offset >= 0 && size && size <= samples
            && (uint64_t)face->lightmap_offset <= samples - size)
            luxel_grid_of(level, face, &scenery->grids[i]);
    }
}

static bool is_drawn(const Surface *surface)
{
    return !(surface->mapping->flags & (SURFACE_NODRAW | SURFACE_TRIGGER))
           && !(surface->model && (surface->contents & CONTENTS_TRIGGER));
}

bool scenery_create(Job *job, const Level *level, Bytes lighting, MaterialLibrary *materials,
                    Scenery *out, Error *err)
{
    Arena *arena = job->arena;
    *out = (Scenery){level, lighting, !materials, level_surfaces(arena, job->pool, level, 0)};
    find_grids(arena, out);
    out->textures = NEW(arena, Image, level->materials.count);
    for (size_t i = 0; materials && i < level->materials.count; i++)
        materials_image(materials, arena, level->materials.items[i].name, &out->textures[i]);
    for (int byte = 0; byte < 256; byte++)
        out->linear_of_byte[byte] = srgb_to_linear(byte / 255.0);

    RayPolygon *polygons = NEW(arena, RayPolygon, out->surfaces.count);
    for (size_t i = 0; i < out->surfaces.count; i++)
        if (is_drawn(&out->surfaces.items[i]))
            polygons[i] = (RayPolygon){out->surfaces.items[i].winding, .filtered = true};
    return ray_scene_create(arena, polygons, out->surfaces.count, &out->scene, err);
}

void scenery_destroy(Scenery *scenery)
{
    ray_scene_destroy(scenery->scene);
}

typedef struct {
    const Scenery *scenery;
    Vec3 eye;
} Onlooker;

/* Backs are not drawn, so a camera outside the level looks into it. */
static bool shows(const void *context, uint32_t polygon, Vec3 point)
{
    const Onlooker *onlooker = context;
    const Surface *surface = &onlooker->scenery->surfaces.items[polygon];
    return plane_height(surface->plane, onlooker->eye) > 0
           && !surface_has_hole_at(onlooker->scenery->level, surface, point);
}

static Vec3 albedo_at(const Scenery *scenery, const Mapping *mapping, Vec3 point)
{
    const Material *material = &scenery->level->materials.items[mapping->material];
    Image image = scenery->textures[mapping->material];
    if (!image.texels)
        return material->reflectivity;
    /* The texture may have been resized since the level was compiled. */
    double u = projection_at(mapping->texture[0], point) * image.width / larger(material->width, 1);
    double v =
        projection_at(mapping->texture[1], point) * image.height / larger(material->height, 1);
    Texel texel = image.texels[texel_index(image.width, image.height, u, v)];
    const double *linear = scenery->linear_of_byte;
    return vec3(linear[texel.red], linear[texel.green], linear[texel.blue]);
}

/* With 1 for full light, which a face without a lightmap has. */
static Vec3 light_at(const Scenery *scenery, const Surface *surface, Vec3 point)
{
    const LuxelGrid *grid = &scenery->grids[surface->face];
    if (!grid->width)
        return vec3(1, 1, 1);
    size_t first = (size_t)scenery->level->faces.items[surface->face].lightmap_offset;
    const uint8_t *samples = scenery->lighting.data + first * LIGHT_SAMPLE_BYTES;
    return vec3_scale(lightmap_filtered(grid, samples, point), 1.0 / FULL_LIGHT);
}

static Vec3 colour_at(const Scenery *scenery, const Surface *surface, Vec3 point)
{
    if (surface->mapping->flags & SURFACE_SKY)
        return SKY;
    Vec3 light = light_at(scenery, surface, point);
    /* Full light is mid grey and no light is bright enough to be white, so that a fault shows in
     * sunlight too. */
    if (scenery->light_only)
        return vec3_scale(light, 1 / (1 + larger(larger(light.x, light.y), light.z)));
    for (int channel = 0; channel < 3; channel++)
        light.at[channel] = larger(light.at[channel], LEAST_LIGHT);
    Vec3 glow = scenery->level->materials.items[surface->mapping->material].emission;
    return vec3_along(colour_product(albedo_at(scenery, surface->mapping, point), light), glow,
                      1.0 / FULL_LIGHT);
}

static bool is_see_through(const Level *level, const Surface *surface)
{
    /* Quake's liquids are opaque. */
    if (surface->mapping->flags & SURFACE_WARP)
        return level->dialect != DIALECT_QUAKE;
    return level->materials.items[surface->mapping->material].translucent;
}

void scenery_look(const Scenery *scenery, Vec3 eye, const Vec3 *directions, uint32_t count,
                  Vec3 *colours)
{
    Onlooker onlooker = {scenery, eye};
    RayRule rule = {shows, &onlooker};
    uint32_t going[RAY_BATCH];
    double travelled[RAY_BATCH] = {0}, weight = 1;
    for (uint32_t i = 0; i < count; i++) {
        going[i] = i;
        colours[i] = (Vec3){0};
    }
    for (int sheet = 0; count && sheet < MOST_SHEETS; sheet++) {
        RayBatch batch;
        RayHit hits[RAY_BATCH];
        batch.count = 0;
        for (uint32_t k = 0; k < count; k++)
            ray_batch_add(&batch, vec3_along(eye, directions[going[k]], travelled[going[k]]),
                          directions[going[k]], RAY_ENDLESS);
        rays_first_hits(scenery->scene, &batch, &rule, hits);
        count = 0;
        for (uint32_t k = 0; k < batch.count; k++) {
            if (hits[k].polygon == NO_POLYGON)
                continue;
            uint32_t i = going[k];
            const Surface *surface = &scenery->surfaces.items[hits[k].polygon];
            Vec3 point = vec3_along(eye, directions[i], travelled[i] + hits[k].distance);
            bool goes_on = is_see_through(scenery->level, surface);
            colours[i] = vec3_along(colours[i], colour_at(scenery, surface, point),
                                    weight * (goes_on ? 1 - SEE_THROUGH : 1));
            travelled[i] += hits[k].distance + 0.05;
            going[count] = i;
            count += goes_on;
        }
        weight *= SEE_THROUGH;
    }
}
