/* Quake's and Half-Life's formats: up to four layers of bytes on the lattice of the texture.
 * Quake's may also have the BSPX lumps that worldspawn asks for. */
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/targets/goldsrc_luxels.h"
#include "compilers/radiance/targets/quake_grid.h"
#include "compilers/radiance/targets/quake_luxels.h"
#include "compilers/radiance/targets/target.h"

typedef struct {
    uint8_t styles[MOST_STYLES];
    bool is_coloured, is_crowded;
    bool needs_offset;         /* even if it is black, or its engine takes it for unlit */
    KeptBytes colours;         /* three bytes a sample, layer after layer */
    KeptBytes hdr, directions; /* of the same samples, where those are asked for */
    size_t first;              /* sample in the lump */
    size_t decoupled;          /* how many samples come before those of the plain lightmap */
} FaceBytes;

/* Which forms of the light are stored. */
typedef struct {
    bool lit, hdr_lit, colour, hdr, directions, plain_copy;
} Forms;

typedef struct {
    FaceBytes *faces;
    Forms forms;
    const LuxelGrid *plain_grids; /* NULL unless the lightmaps are decoupled from the textures */
    Box grid_hints;
    PointGrid grid; /* without points if there is none */
} QuakeLight;

typedef struct {
    const Selection *selection;
    const QuakeLight *light;
    uint8_t *colours, *greys, *hdr, *directions; /* the whole level's; any may be NULL */
} Lumps;

static bool stays_unlit(const Bake *bake)
{
    return bake->lighting.is_dark && bake->settings.dialect->dark_is_fullbright;
}

/* Today's engines draw a liquid without a lightmap at full brightness, and a wall black. */
static bool needs_a_layer(const Bake *bake, size_t face)
{
    return (bake->occluders.surfaces.items[face].mapping->flags & SURFACE_WARP)
           && !stays_unlit(bake);
}

/* The luxels of each layer in turn, and after decoupled ones those of the plain lightmap, for the
 * engines that know no BSPX. */
static const Vec3f *samples_of(Tracer *tracer, const QuakeLight *light, size_t face,
                               LayerList layers, size_t *count)
{
    const LuxelGrid *own = &tracer->bake->lightmaps[face].grid;
    const LuxelGrid *plain =
        light->plain_grids && light->forms.plain_copy ? &light->plain_grids[face] : NULL;
    size_t size = (size_t)own->width * own->height,
           plain_size = plain ? (size_t)plain->width * plain->height : 0;
    *count = layers.count * (size + plain_size);
    Vec3f *samples = arena_take(tracer->scratch, *count, sizeof *samples);
    for (size_t i = 0; i < layers.count; i++) {
        const Vec3f *layer = layers.items[i].colours;
        memcpy(samples + i * size, layer, size * sizeof *samples);
        if (plain)
            memcpy(samples + layers.count * size + i * plain_size,
                   luxels_resample(tracer->scratch, layer, own, plain),
                   plain_size * sizeof *samples);
    }
    return samples;
}

static void encode_directions(Tracer *tracer, const QuakeLight *light, size_t face,
                              LayerList layers)
{
    size_t count;
    const Vec3f *sums =
        samples_of(tracer, light, face, luxels_directions(tracer, (uint32_t)face, layers), &count);
    uint8_t *bytes = kept_bytes_resize(tracer->kept, &light->faces[face].directions, 3 * count);
    for (size_t i = 0; i < count; i++)
        luxels_encode_direction(&tracer->bake->occluders.surfaces.items[face], to_vec3(sums[i]),
                                bytes + 3 * i);
}

static void encode_goldsrc_face(Tracer *tracer, size_t face, FaceBytes *out)
{
    StoredLayers layers = goldsrc_layers(tracer, (uint32_t)face);
    memcpy(out->styles, layers.styles, sizeof out->styles);
    out->is_crowded = layers.is_crowded;
    out->needs_offset = true;
    uint8_t *bytes = kept_bytes_resize(tracer->kept, &out->colours, layers.colours.size);
    if (layers.colours.size)
        memcpy(bytes, layers.colours.data, layers.colours.size);
}

static void encode_face(void *context, size_t face, Tracer *tracer)
{
    const Bake *bake = tracer->bake;
    const Lumps *lumps = context;
    if (!lumps->selection->faces[face])
        return;
    FaceBytes *out = &lumps->light->faces[face];
    out->is_coloured = false;
    memset(out->styles, NO_STYLE, sizeof out->styles);
    size_t count = lightmap_size(&bake->lightmaps[face]);
    if (!count)
        return;
    if (bake->settings.storage.is_square_root) {
        encode_goldsrc_face(tracer, face, out);
        return;
    }
    LayerList layers = face_light(tracer->scratch, bake, (uint32_t)face);
    layers_keep_brightest(bake, (uint32_t)face, &layers, MOST_STYLES + 1);
    out->is_crowded = layers.count > MOST_STYLES;
    layers.count = layers.count ? layers.count - out->is_crowded : needs_a_layer(bake, face);

    for (size_t layer = 0; layer < layers.count; layer++)
        out->styles[layer] = layers.items[layer].style;
    const Forms *forms = &lumps->light->forms;
    out->decoupled = lumps->light->plain_grids ? layers.count * count : 0;
    const Vec3f *samples = samples_of(tracer, lumps->light, face, layers, &count);
    uint8_t *bytes = kept_bytes_resize(tracer->kept, &out->colours, count * 3);
    kept_bytes_resize(tracer->kept, &out->hdr,
                      forms->hdr || forms->hdr_lit ? count * HDR_SAMPLE_BYTES : 0);
    for (size_t i = 0; i < count; i++, bytes += 3) {
        Vec3 light = settings_bytes(&bake->settings, to_vec3(samples[i]));
        colour_to_bytes(light, bytes);
        out->is_coloured |= bytes[0] != bytes[1] || bytes[0] != bytes[2];
        if (out->hdr.size)
            hdr_sample_encode(light, out->hdr.data + i * HDR_SAMPLE_BYTES);
    }
    if (forms->directions)
        encode_directions(tracer, lumps->light, face, layers);
}

static void store_face(void *context, size_t face, Tracer *tracer)
{
    (void)tracer;
    const Lumps *lumps = context;
    const FaceBytes *from = &lumps->light->faces[face];
    if (lumps->colours && from->colours.size)
        memcpy(lumps->colours + 3 * from->first, from->colours.data, from->colours.size);
    if (from->hdr.size)
        memcpy(lumps->hdr + HDR_SAMPLE_BYTES * from->first, from->hdr.data, from->hdr.size);
    if (from->directions.size)
        memcpy(lumps->directions + 3 * from->first, from->directions.data, from->directions.size);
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
        size_t offset = (faces[i].first + faces[i].decoupled) * file->format->sample_bytes;
        memcpy(out.data + at, faces[i].styles, MOST_STYLES);
        buffer_patch_u32(&out, at + MOST_STYLES,
                         faces[i].colours.size > 3 * faces[i].decoupled || faces[i].needs_offset
                             ? (uint32_t)offset
                             : (uint32_t)NO_LIGHTMAP);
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

static bool read_quake(Arena *arena, const LevelFile *file, Bytes surfaces, EntityList *entities,
                       Level *out, void **source, Error *err)
{
    if (!placed_level_read(arena, file, surfaces, entities, out, err))
        return false;
    QuakeLight *light = *source = NEW(arena, QuakeLight, 1);
    light->plain_grids = luxels_decouple(arena, entities, out);
    light->grid_hints = quake_grid_hints(out->dialect, entities);
    return true;
}

/* As in ericw-tools, most of these keys count whatever their value. */
static Forms forms_of(Keys world)
{
    bool only_bspx = key_value(world, KEY_BSPX_ONLY),
         both = only_bspx || key_value(world, KEY_BSPX),
         no_plain = only_bspx || key_is_on(world, KEY_NO_PLAIN_LIGHT);
    return (Forms){.lit = key_value(world, KEY_LIT),
                   .hdr_lit = key_value(world, KEY_HDR_LIT),
                   .colour = both || no_plain || key_value(world, KEY_BSPX_COLOUR),
                   .hdr = key_value(world, KEY_BSPX_HDR),
                   .directions = both || key_value(world, KEY_BSPX_DIRECTIONS),
                   .plain_copy = !no_plain};
}

/* Half-Life's engine reads no BSPX, and its target gives no `source`. */
static void *open_faces(const Bake *bake, void *source)
{
    QuakeLight *light = source ? source : NEW(bake->job->arena, QuakeLight, 1);
    light->faces = NEW(bake->job->arena, FaceBytes, bake->level->faces.count);
    if (source)
        light->forms = forms_of(bake->settings.world);
    if (source && key_is_on(bake->settings.world, KEY_LIGHT_GRID))
        light->grid = quake_grid_open(bake, light->grid_hints);
    return light;
}

static Bytes decoupled_lump(Arena *arena, const Bake *bake, const FaceBytes *faces)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < bake->level->faces.count; i++)
        decoupled_write(&out, &bake->lightmaps[i].grid,
                        bake->level->models.items[bake->occluders.surfaces.items[i].model].origin,
                        faces[i].colours.size ? (int32_t)faces[i].first : NO_LIGHTMAP);
    return buffer_bytes(&out);
}

/* Those of the old light go, and `samples` counts the new lighting lump's. */
static void replace_extensions(const Bake *bake, const Lumps *lumps, size_t samples,
                               Encoding *encoding)
{
    Arena *arena = encoding->arena;
    LevelFile *file = &encoding->file;
    const QuakeLight *light = lumps->light;
    Bytes hdr = {lumps->hdr, samples * HDR_SAMPLE_BYTES};
    file->extension_count = 0;
    if (light->forms.colour)
        level_file_add_extension(file, BSPX_COLOUR, (Bytes){lumps->colours, 3 * samples});
    if (light->forms.directions)
        level_file_add_extension(file, BSPX_DIRECTION, (Bytes){lumps->directions, 3 * samples});
    if (light->forms.hdr)
        level_file_add_extension(file, BSPX_HDR, hdr);
    if (light->plain_grids)
        level_file_add_extension(file, BSPX_DECOUPLED, decoupled_lump(arena, bake, light->faces));
    if (light->grid.points)
        level_file_add_extension(file, BSPX_GRID, grid_octree_write(arena, &light->grid));
    if (light->forms.hdr_lit)
        encoding->lit = hdr_lit_of(arena, hdr);
    else if (!light->forms.lit && (light->forms.colour || light->forms.hdr))
        encoding->lit = (Bytes){0};
}

/* In style 0, which is the first layer of a face that has it. */
static void copy_light(Arena *arena, const Bake *bake, const EntityList *entities,
                       const Lumps *lumps)
{
    NamedEntities named = named_entities_of(arena, entities, NAMES_IN_ANY_CASE);
    for (size_t i = 0; i < entities->count; i++) {
        Keys keys = keys_in(bake->level->dialect, &entities->items[i]);
        const char *name = key_text(keys, KEY_COPY_LIGHT);
        const Entity *other = entity_named(&named, name);
        Vec3 origin = key_vector(keys, KEY_ORIGIN);
        StoredLuxel from, to;
        if (!name)
            continue;
        if (!other || !goldsrc_luxel_below(bake, key_vector(keys_of(other), KEY_ORIGIN), &from)
            || !goldsrc_luxel_below(bake, origin, &to) || lumps->light->faces[to.face].styles[0]) {
            job_warn(bake->job, "bad_light_value", origin.at,
                     "Put both over a lit floor of the world.",
                     "no light can be copied here from below the entity \"%.60s\"", name);
            continue;
        }
        const FaceBytes *source = &lumps->light->faces[from.face];
        uint8_t *bytes = lumps->colours + 3 * (lumps->light->faces[to.face].first + to.luxel);
        for (size_t channel = 0; channel < 3; channel++)
            bytes[channel] = source->styles[0] ? 0 : source->colours.data[3 * from.luxel + channel];
    }
}

static bool encode(Bake *bake, void *state, Encoding *encoding, Error *err)
{
    (void)err;
    Arena *arena = encoding->arena;
    size_t face_count = bake->level->faces.count, samples = 0;
    const QuakeLight *light = state;
    Lumps lumps = {encoding->selection, light};
    if (!bake_each(bake, face_count, encode_face, &lumps)
        || (light->grid.points && !quake_grid_light(bake, &light->grid, encoding->selection)))
        return false;
    warn_of_crowded_faces(bake, light->faces);
    bool is_coloured = false;
    for (size_t i = 0; i < face_count; i++) {
        light->faces[i].first = samples;
        samples += light->faces[i].colours.size / 3;
        is_coloured |= light->faces[i].is_coloured;
    }
    /* Engines draw a level whose lump is empty at full brightness. */
    samples += !samples && !stays_unlit(bake);
    if (samples && bake->settings.storage.is_square_root)
        samples += (size_t)MOST_STYLES * GOLDSRC_MOST_FACE_SAMPLES;

    LevelFile *file = &encoding->file;
    size_t sample_bytes = file->format->sample_bytes;
    uint8_t *lighting = NEW(arena, uint8_t, samples * sample_bytes);
    *(sample_bytes == 3 ? &lumps.colours : &lumps.greys) = lighting;
    const Forms *forms = &light->forms;
    if (lumps.greys && (is_coloured || forms->lit || forms->colour))
        lumps.colours = lit_create(arena, samples, &encoding->lit);
    lumps.hdr = NEW(arena, uint8_t, forms->hdr || forms->hdr_lit ? samples * HDR_SAMPLE_BYTES : 0);
    lumps.directions = NEW(arena, uint8_t, forms->directions ? samples * 3 : 0);
    if (!bake_each(bake, face_count, store_face, &lumps))
        return false;
    if (bake->settings.storage.is_square_root)
        copy_light(arena, bake, encoding->entities, &lumps);
    file->lumps[QUAKE_LIGHTING] = (Bytes){lighting, samples * sample_bytes};
    file->lumps[QUAKE_FACES] = faces_with_light(arena, file, light->faces);
    replace_extensions(bake, &lumps, samples, encoding);
    return true;
}

const LightTarget QUAKE_LIGHT_TARGET = {
    .storage = {.has_layers = true, .may_be_unlit = true, .holds_emission = true},
    .luxels = {luxel_grid_on_lattice, .skips_unlisted_faces = true},
    .read = read_quake,
    .open = open_faces,
    .encode = encode,
};

const LightTarget GOLDSRC_LIGHT_TARGET = {
    .storage = {.has_layers = true,
                .is_square_root = true,
                .may_be_unlit = true,
                .holds_emission = true},
    .luxels = {goldsrc_grid_of},
    .open = open_faces,
    .encode = encode,
};
