#include "compilers/radiance/targets/kerosene_probes.h"

#include "base/text.h"
#include "compilers/formats/kerosene/cubemaps.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/input/dialects/keys.h"

/* Four times what the engine would use, at the largest size. */
enum { MOST_PROBE_TEXELS = 1 << 26 };

typedef struct {
    const Bake *bake;
    Bytes lighting;
    Cubemaps cubemaps;
    bool *buried;
} Probes;

static Vec3 light_seen(const Probes *probes, const RayPacket *packet, uint64_t lane)
{
    const Bake *bake = probes->bake;
    if (!(packet->stopped >> lane & 1) || occluders_hit_sky(&bake->occluders, packet, lane))
        return settings_tone(&bake->settings, bake->lighting.sky_in_probes);
    const Surface *surface = &bake->occluders.surfaces.items[packet->polygon[lane]];
    Vec3 way = lanes_get(&packet->delta, lane);
    if (surface->face == NO_FACE || !bake->lightmaps[surface->face].tiles.count
        || vec3_dot(surface->plane.normal, way) >= 0)
        return (Vec3){0};
    const Lightmap *lightmap = &bake->lightmaps[surface->face];
    Vec3 point = vec3_along(lanes_get(&packet->start, lane), way, packet->fraction[lane]);
    size_t luxel = lightmap->first + luxel_grid_nearest(&lightmap->grid, point);
    const Mapping *mapping = surface->mapping;
    const Material *material = &bake->level->materials.items[mapping->material];
    Vec3 light = light_sample_decode(probes->lighting.data + luxel * LIGHT_SAMPLE_BYTES);
    return vec3_along(colour_product(light, material->reflectivity), material->emission,
                      bake->settings.scale);
}

/* An item is one row of one face of one probe. */
static void render_row(void *context, size_t index, Tracer *tracer)
{
    (void)tracer;
    const Probes *probes = context;
    uint32_t size = probes->cubemaps.size, row = index % size, face = index / size % CUBE_FACES;
    size_t probe = index / size / CUBE_FACES;
    Vec3 origin = probes->cubemaps.origins.items[probe];
    for (uint32_t first = 0; first < size && !probes->buried[probe]; first += PACKET_LANES) {
        RayPacket packet = {.lanes = (uint32_t)first_slots(size - first) & ALL_LANES};
        lanes_fill(&packet.start, origin);
        EACH_SLOT (lane, packet.lanes)
            lanes_set(&packet.delta, lane,
                      vec3_scale(cubemap_direction(size, face, first + (uint32_t)lane, row),
                                 RAY_ENDLESS));
        occluders_first_hits(&probes->bake->occluders, FROM_WORLD, &packet, 1);
        EACH_SLOT (lane, packet.lanes)
            probes->cubemaps.texels[index * size + first + lane] =
                rgb9e5_encode(vec3_scale(light_seen(probes, &packet, lane), 1.0 / FULL_LIGHT));
    }
}

static void find_buried(Arena *arena, Probes *probes)
{
    Job *job = probes->bake->job;
    probes->buried = NEW(arena, bool, probes->cubemaps.origins.count);
    for (size_t i = 0; i < probes->cubemaps.origins.count; i++) {
        Vec3 origin = probes->cubemaps.origins.items[i];
        probes->buried[i] = vec3_length(origin) > RAY_ENDLESS
                            || (level_contents_at(probes->bake->level, origin) & MASK_LIGHT);
        if (probes->buried[i])
            job_warn(job, "probe_in_solid", origin.at, "Move it into the open.",
                     "an env_cubemap is inside solid, so it reflects only black");
    }
}

bool probes_render(Arena *arena, Bake *bake, const EntityList *entities, Bytes lighting,
                   Bytes *lump, Error *err)
{
    Job *job = bake->job;
    Probes probes = {bake, lighting, {.size = (uint32_t)job->options->cubemap_size}};
    Cubemaps *cubemaps = &probes.cubemaps;
    for (size_t i = 0; i < entities->count; i++) {
        Vec3 origin;
        if (text_equal(entity_class(&entities->items[i]), "env_cubemap")
            && key_read_vector(keys_of(&entities->items[i]), KEY_ORIGIN, &origin))
            LIST_PUSH(arena, &cubemaps->origins, origin);
    }
    size_t count = cubemaps->origins.count, rows = count * CUBE_FACES * cubemaps->size;
    if (rows * cubemaps->size > MOST_PROBE_TEXELS)
        return error_set(err, ERROR_LIMIT, "too_many_probes",
                         "%zu probes of size %u have %zu texels, and the limit is %d", count,
                         cubemaps->size, rows * cubemaps->size, MOST_PROBE_TEXELS);
    if (count > KBSP_MOST_PROBES)
        job_warn(job, "too_many_probes", NULL, "Remove some env_cubemap entities.",
                 "there are %zu probes, and the engine uses only the first %d", count,
                 KBSP_MOST_PROBES);

    find_buried(arena, &probes);
    cubemaps->texels = NEW(arena, uint32_t, rows * cubemaps->size);
    if (!bake_each(bake, rows, render_row, &probes))
        return false;
    *lump = cubemaps_write(arena, cubemaps);
    return true;
}
