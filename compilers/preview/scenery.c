#include "compilers/preview/scenery.h"

/* The share of what lies behind that shows through water and glass, and through how many sheets. */
static const double SEE_THROUGH = 0.45;
enum { MOST_SHEETS = 4 };

/* Kerosene draws nothing darker than this share of full light. */
static const double LEAST_LIGHT = 0.06;

static const Vec3 SKY = {{0.30, 0.45, 0.75}};

static bool is_drawn(const Level *level, const Surface *surface)
{
    return !(surface->mapping->flags & (SURFACE_NODRAW | SURFACE_TRIGGER))
           && !(surface->model
                && ((surface->contents & CONTENTS_TRIGGER)
                    || has_trigger_texture(level, surface->mapping)));
}

bool scenery_create(Job *job, Scenery *scenery, Error *err)
{
    Arena *arena = job->arena;
    scenery->surfaces = level_surfaces(arena, job->pool, scenery->level, 0);
    for (int byte = 0; byte < 256; byte++)
        scenery->linear_of_byte[byte] = srgb_to_linear(byte / 255.0);

    RayPolygon *polygons = NEW(arena, RayPolygon, scenery->surfaces.count);
    for (size_t i = 0; i < scenery->surfaces.count; i++)
        if (is_drawn(scenery->level, &scenery->surfaces.items[i]))
            polygons[i] = (RayPolygon){scenery->surfaces.items[i].winding, .filtered = true};
    return ray_scene_create(arena, polygons, scenery->surfaces.count, &scenery->scene, err);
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

static Vec3 colour_at(const Scenery *scenery, const Surface *surface, Vec3 point)
{
    if (surface->mapping->flags & SURFACE_SKY)
        return SKY;
    Vec3 light = shown_light_at(&scenery->light, (uint32_t)surface->face, point);
    /* Full light is mid grey and no light is bright enough to be white, so that a fault shows in
     * sunlight too. */
    if (!scenery->textures)
        return vec3_scale(light, 1 / (1 + larger(larger(light.x, light.y), light.z)));
    if (!scenery->is_kerosene)
        return colour_product(albedo_at(scenery, surface->mapping, point), light);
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
