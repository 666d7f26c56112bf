/* A .kbsp: one layer of linear light on stretched grids, and cubemap probes. */
#include "compilers/formats/kbsp.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/targets/kerosene_probes.h"
#include "compilers/radiance/targets/kerosene_seams.h"
#include "compilers/radiance/targets/target.h"

static void encode_face(void *context, size_t face, Tracer *tracer)
{
    uint8_t *samples = context;
    const Bake *bake = tracer->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    const Vec3f *colours = face_light(tracer->scratch, bake, (uint32_t)face).items[0].colours;
    for (size_t i = 0; i < lightmap_size(lightmap); i++)
        light_sample_encode(settings_tone(&bake->settings, to_vec3(colours[i])),
                            samples + (lightmap->first + i) * LIGHT_SAMPLE_BYTES);
}

static bool encode(Bake *bake, Encoding *encoding, Error *err)
{
    Arena *arena = bake->job->arena;
    const Level *level = bake->level;
    uint8_t *samples = arena_take(arena, bake->luxel_count, LIGHT_SAMPLE_BYTES);
    bake_each(bake, level->faces.count, encode_face, samples);
    seams_mend(bake, samples);
    for (size_t i = 0; i < level->faces.count; i++) {
        const Lightmap *lightmap = &bake->lightmaps[i];
        level->faces.items[i].lightmap_offset =
            lightmap_size(lightmap) ? (int32_t)lightmap->first : NO_LIGHTMAP;
    }
    Bytes *lumps = encoding->file.lumps;
    lumps[LUMP_FACES] = kbsp_faces_with_lightmaps(arena, lumps[LUMP_FACES], level);
    lumps[LUMP_LIGHTING] = (Bytes){samples, bake->luxel_count * LIGHT_SAMPLE_BYTES};
    return probes_render(bake, encoding->entities, lumps[LUMP_LIGHTING], &lumps[LUMP_CUBEMAPS],
                         err);
}

/* Its engine filters linear light, which shows the steps of a sharp shadow against black. */
const LightTarget KEROSENE_LIGHT_TARGET = {
    .blur = 1.25, .grid_of = luxel_grid_of, .encode = encode};
