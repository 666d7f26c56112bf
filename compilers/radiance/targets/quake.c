/* Quake's and Half-Life's formats: up to four layers of bytes on the lattice of the texture. */
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/targets/target.h"

typedef struct {
    uint8_t styles[MOST_STYLES];
    bool is_coloured, is_crowded;
    KeptBytes colours; /* three bytes a sample, layer after layer */
    size_t first;      /* sample in the lump */
} FaceBytes;

typedef struct {
    const Selection *selection;
    FaceBytes *faces;
    uint8_t *colours, *greys; /* the whole level's; either may be NULL */
} Lumps;

/* Today's engines draw a liquid without a lightmap at full brightness, and a wall black. */
static bool needs_a_layer(const Bake *bake, size_t face)
{
    return bake->occluders.surfaces.items[face].mapping->flags & SURFACE_WARP;
}

static void encode_face(void *context, size_t face, Tracer *tracer)
{
    const Bake *bake = tracer->bake;
    const Lumps *lumps = context;
    if (!lumps->selection->faces[face])
        return;
    FaceBytes *out = &lumps->faces[face];
    out->is_coloured = false;
    memset(out->styles, NO_STYLE, sizeof out->styles);
    size_t count = lightmap_size(&bake->lightmaps[face]);
    if (!count)
        return;
    LayerList layers = face_light(tracer->scratch, bake, (uint32_t)face);
    layers_keep_brightest(bake, (uint32_t)face, &layers, MOST_STYLES + 1);
    out->is_crowded = layers.count > MOST_STYLES;
    layers.count = layers.count ? layers.count - out->is_crowded : needs_a_layer(bake, face);

    uint8_t *bytes = kept_bytes_resize(tracer->kept, &out->colours, layers.count * count * 3);
    for (size_t layer = 0; layer < layers.count; layer++) {
        out->styles[layer] = layers.items[layer].style;
        for (size_t i = 0; i < count; i++, bytes += 3) {
            Vec3 light = settings_bytes(&bake->settings, to_vec3(layers.items[layer].colours[i]));
            colour_to_bytes(light, bytes);
            out->is_coloured |= bytes[0] != bytes[1] || bytes[0] != bytes[2];
        }
    }
}

static void store_face(void *context, size_t face, Tracer *tracer)
{
    (void)tracer;
    const Lumps *lumps = context;
    const FaceBytes *from = &lumps->faces[face];
    if (lumps->colours && from->colours.size)
        memcpy(lumps->colours + 3 * from->first, from->colours.data, from->colours.size);
    for (size_t i = 0; lumps->greys && i < from->colours.size / 3; i++) {
        const uint8_t *colour = from->colours.data + 3 * i;
        lumps->greys[from->first + i] =
            (uint8_t)colour_brightest(vec3(colour[0], colour[1], colour[2]));
    }
}

static Bytes faces_with_light(Arena *arena, const LevelFile *file, const FaceBytes *faces)
{
    size_t record = quake_record_size(file->format, QUAKE_FACES);
    Buffer out = {.arena = arena};
    buffer_append(&out, file->lumps[QUAKE_FACES].data, file->lumps[QUAKE_FACES].size);
    for (size_t i = 0; i < out.size / record; i++) {
        size_t at = (i + 1) * record - QUAKE_FACE_LIGHT_BYTES;
        size_t offset = faces[i].first * file->format->sample_bytes;
        memcpy(out.data + at, faces[i].styles, MOST_STYLES);
        buffer_patch_u32(&out, at + MOST_STYLES,
                         faces[i].colours.size ? (uint32_t)offset : (uint32_t)NO_LIGHTMAP);
    }
    return buffer_bytes(&out);
}

static void warn_of_crowded_faces(const Bake *bake, const FaceBytes *faces)
{
    size_t count = 0;
    Vec3 first = {0};
    for (size_t i = 0; i < bake->level->faces.count; i++)
        if (faces[i].is_crowded && !count++)
            first = winding_centre(bake->occluders.surfaces.items[i].winding);
    if (count)
        job_warn(bake->job, "crowded_styles", first.at,
                 "Give the lights there fewer styles, or a shorter reach.",
                 "more than %d light styles reach %zu face%s, and the faintest are left out",
                 MOST_STYLES, count, count == 1 ? "" : "s");
}

static void *open_faces(const Bake *bake, void *source)
{
    (void)source;
    return NEW(bake->job->arena, FaceBytes, bake->level->faces.count);
}

static bool encode(Bake *bake, void *state, Encoding *encoding, Error *err)
{
    (void)err;
    Arena *arena = encoding->arena;
    size_t face_count = bake->level->faces.count, samples = 0;
    Lumps lumps = {encoding->selection, state};
    if (!bake_each(bake, face_count, encode_face, &lumps))
        return false;
    warn_of_crowded_faces(bake, lumps.faces);
    bool is_coloured = false;
    for (size_t i = 0; i < face_count; i++) {
        lumps.faces[i].first = samples;
        samples += lumps.faces[i].colours.size / 3;
        is_coloured |= lumps.faces[i].is_coloured;
    }
    /* Engines draw a level whose lump is empty at full brightness. */
    samples += !samples;

    LevelFile *file = &encoding->file;
    size_t sample_bytes = file->format->sample_bytes;
    uint8_t *lighting = NEW(arena, uint8_t, samples * sample_bytes);
    *(sample_bytes == 3 ? &lumps.colours : &lumps.greys) = lighting;
    if (lumps.greys && is_coloured)
        lumps.colours = lit_create(arena, samples, &encoding->lit);
    if (!bake_each(bake, face_count, store_face, &lumps))
        return false;
    file->lumps[QUAKE_LIGHTING] = (Bytes){lighting, samples * sample_bytes};
    file->lumps[QUAKE_FACES] = faces_with_light(arena, file, lumps.faces);
    return true;
}

const LightTarget QUAKE_LIGHT_TARGET = {
    .storage = {.has_layers = true, .holds_emission = true},
    .luxels = {luxel_grid_on_lattice, .skips_unlisted_faces = true},
    .open = open_faces,
    .encode = encode,
};

const LightTarget GOLDSRC_LIGHT_TARGET = {
    .storage = {.has_layers = true, .is_square_root = true, .holds_emission = true},
    .luxels = {luxel_grid_on_lattice, .skips_unlisted_faces = true},
    .open = open_faces,
    .encode = encode,
};
