/* A .kbsp: one layer of linear light on stretched grids, and cubemap probes. */
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/targets/kerosene_probes.h"
#include "compilers/radiance/targets/kerosene_seams.h"
#include "compilers/radiance/targets/target.h"

typedef struct {
    uint8_t *baked, *mended;    /* the lump before its seams are mended, and after */
    const Selection *selection; /* of the running encode */
} Samples;

static void *open_samples(const Bake *bake, void *source)
{
    (void)source;
    Arena *arena = bake->job->arena;
    Samples *samples = NEW(arena, Samples, 1);
    samples->baked = arena_take(arena, bake->luxel_count, LIGHT_SAMPLE_BYTES);
    samples->mended = arena_take(arena, bake->luxel_count, LIGHT_SAMPLE_BYTES);
    return samples;
}

static void encode_face(void *context, size_t face, Tracer *tracer)
{
    const Samples *samples = context;
    if (!samples->selection->faces[face])
        return;
    const Bake *bake = tracer->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    const Vec3f *colours = face_light(tracer->scratch, bake, (uint32_t)face).items[0].colours;
    size_t first = lightmap->first * LIGHT_SAMPLE_BYTES;
    for (size_t i = 0; i < lightmap_size(lightmap); i++)
        light_sample_encode(settings_tone(&bake->settings, to_vec3(colours[i])),
                            samples->baked + first + i * LIGHT_SAMPLE_BYTES);
    memcpy(samples->mended + first, samples->baked + first,
           lightmap_size(lightmap) * LIGHT_SAMPLE_BYTES);
}

static bool encode(Bake *bake, void *state, Encoding *encoding, Error *err)
{
    Arena *arena = encoding->arena;
    const Level *level = bake->level;
    Samples *samples = state;
    samples->selection = encoding->selection;
    if (!bake_each(bake, level->faces.count, encode_face, samples)
        || !seams_mend(bake, encoding->selection, samples->baked, samples->mended))
        return false;
    for (size_t i = 0; i < level->faces.count; i++) {
        const Lightmap *lightmap = &bake->lightmaps[i];
        level->faces.items[i].lightmap_offset =
            lightmap_size(lightmap) ? (int32_t)lightmap->first : NO_LIGHTMAP;
    }
    Bytes *lumps = encoding->file.lumps;
    lumps[LUMP_FACES] = kbsp_faces_with_lightmaps(arena, lumps[LUMP_FACES], level);
    lumps[LUMP_LIGHTING] = (Bytes){samples->mended, bake->luxel_count * LIGHT_SAMPLE_BYTES};
    return probes_render(arena, bake, encoding->entities, lumps[LUMP_LIGHTING],
                         &lumps[LUMP_CUBEMAPS], err);
}

/* Its engine filters linear light, which shows the steps of a sharp shadow against black. */
const LightTarget KEROSENE_LIGHT_TARGET = {
    .storage = {.blur = 1.75},
    .luxels = {luxel_grid_of},
    .open = open_samples,
    .encode = encode,
};
