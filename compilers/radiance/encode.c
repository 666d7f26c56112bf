#include "compilers/radiance/encode.h"

#include "compilers/radiance/direct.h"
#include "compilers/radiance/seams.h"

typedef struct {
    const Bake *bake;
    Vec3 *model_means;
    uint8_t *samples;
} Encoding;

static Vec3 total_light(const Bake *bake, size_t luxel)
{
    const Settings *settings = &bake->settings;
    const LuxelLight *light = &bake->light[luxel];
    bool takes_dirt = settings->dirt_everywhere || settings->dialect == DIALECT_QUAKE;
    double clean = takes_dirt ? dirt_factor(settings->dirt, light->occlusion) : 1;
    Vec3 sum = vec3_along(unpacked(light->steady), unpacked(light->indirect), clean);
    if (!bake->extra)
        return sum;
    const LuxelExtra *extra = &bake->extra[luxel];
    return vec3_add(unpacked(packed_larger(packed(sum), extra->floor)), unpacked(extra->late));
}

/* What is buried of a door shows once the door moves. The light at the door's centre would not do
 * for it: an edge faces away from every lamp, and a door that casts a shadow is dark inside. So it
 * takes the mean of what is in the open, or else the door's minimum light. */
static void find_model_mean(void *context, size_t index, Worker *worker)
{
    (void)worker;
    const Encoding *encoding = context;
    const Bake *bake = encoding->bake;
    size_t model = index + 1, count = 0;
    Range faces = bake->level->models.items[model].faces;
    Vec3 sum = {0}, minlight = {0};
    for (uint32_t face = faces.first; face < faces.first + faces.count; face++) {
        const Lightmap *lightmap = &bake->lightmaps[face];
        minlight = lightmap->rules->minlight;
        for (size_t i = lightmap->first; i < lightmap->first + lightmap_size(lightmap); i++) {
            if (bake->luxels[i].placed) {
                sum = vec3_add(sum, total_light(bake, i));
                count++;
            }
        }
    }
    encoding->model_means[model] = count ? vec3_scale(sum, 1 / (double)count) : minlight;
}

static void encode_face(void *context, size_t face, Worker *worker)
{
    const Encoding *encoding = context;
    const Bake *bake = encoding->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    size_t count = lightmap_size(lightmap);
    Packed *colours = arena_take(worker->scratch, count, sizeof *colours);
    for (size_t i = 0; i < count; i++)
        colours[i] =
            packed(bake->luxels[lightmap->first + i].placed ? total_light(bake, lightmap->first + i)
                                                            : lightmap->rules->minlight);
    uint32_t model = bake->occluders.surfaces.items[face].model;
    bake_fill_gaps(worker->scratch, bake, lightmap, model ? &encoding->model_means[model] : NULL,
                   colours);
    for (size_t i = 0; i < count; i++)
        light_sample_encode(settings_tone(&bake->settings, unpacked(colours[i])),
                            encoding->samples + (lightmap->first + i) * LIGHT_SAMPLE_BYTES);
}

Bytes encode_lighting(const Bake *bake)
{
    Arena *arena = bake->job->arena;
    size_t models = bake->level->models.count;
    Encoding encoding = {bake, NEW(arena, Vec3, models),
                         arena_take(arena, bake->luxel_count, LIGHT_SAMPLE_BYTES)};
    parallel_for(bake->job->pool, models - 1, find_model_mean, &encoding);
    parallel_for(bake->job->pool, bake->level->faces.count, encode_face, &encoding);
    seams_mend(bake, encoding.samples);
    return (Bytes){encoding.samples, bake->luxel_count * LIGHT_SAMPLE_BYTES};
}
