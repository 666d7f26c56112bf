#include "compilers/formats/ksurf.h"

#include "base/index_table.h"
#include "compilers/formats/records.h"
#include "compilers/formats/text/entity_text.h"

/* Version 1 ends before the props and slides. Version 2 ends before the skybox, and lacks what
 * HAS_SHADER_LIGHT announces. Version 3 ends before the whole sides. */
enum { VERSION = 4 };
enum { TRANSLUCENT = 1, MASKED = 2, HAS_MASK = 4, HAS_SHADER = 8, HAS_REFLECTIVITY = 16 };
enum {
    HAS_SHADER_LIGHT = 32,
    TWO_SIDED = 64,
    SPRITE = 128,
    KEEPS_FAINT_GLOW = 256,
    KEEPS_COLOURS = 512
};
enum {
    SUN_BYTES = 24,
    TRIANGLE_BYTES = 36,
    LEAST_SLIDE_BYTES = 16,
    CORNER_BYTES = 12,
    LEAST_SIDE_BYTES = 52,
    MOST_TEXTURE_SIDE = 1 << 16
};

static uint64_t with_point(uint64_t key, Vec3 point)
{
    for (int axis = 0; axis < 3; axis++)
        key = index_key(key, (uint64_t)(int64_t)((float)point.at[axis] * 16));
    return key;
}

/* Of what survives a trip through the level's file, and no later stage changes. */
static uint64_t fingerprint(const Level *level)
{
    uint64_t key = index_key(level->faces.count, level->materials.count);
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        key = index_key(key, level->mappings.items[face->mapping].material);
        for (uint32_t k = 0; k < face->corners.count; k++)
            key = with_point(key,
                             level->vertices.items[level->corners.items[face->corners.first + k]]);
    }
    for (size_t i = 0; i < level->drawings.vertices.count; i++)
        key = with_point(key, level->drawings.vertices.items[i].position);
    for (size_t i = 0; i < level->materials.count && !level->drawings.of_face; i++)
        key = index_key(index_key(key, level->materials.items[i].width),
                        level->materials.items[i].height);
    return key;
}

static size_t mask_size(const Material *material)
{
    return ((size_t)material->width * material->height + 7) / 8;
}

/* In the file's order. */
#define NUMBERS_OF(light) \
    { \
        &(light).glow, &(light).sky, &(light).sky_rings, &(light).piece_size, \
            &(light).splash_share, &(light).splash_distance, &(light).luxel_size, \
            &(light).lightmap_scale, &(light).vertex_scale, &(light).bounce_scale \
    }

static uint32_t shader_bits(const Material *material)
{
    return material->has_shader
           * (HAS_SHADER | HAS_SHADER_LIGHT | material->two_sided * TWO_SIDED
              | material->shape.is_sprite * SPRITE
              | material->light.keeps_faint_glow * KEEPS_FAINT_GLOW
              | material->light.keeps_colours * KEEPS_COLOURS);
}

static void write_material(Buffer *out, const Material *material, bool with_reflectivity)
{
    buffer_vec3(out, material->mean_colour);
    buffer_vec3(out, material->emission);
    for (int band = 0; band < BAND_COUNT; band++)
        buffer_f32(out, material->absorption[band]);
    buffer_u32(out, material->translucent * TRANSLUCENT | material->masked * MASKED
                        | (material->mask ? HAS_MASK : 0) | shader_bits(material)
                        | with_reflectivity * HAS_REFLECTIVITY);
    if (with_reflectivity)
        buffer_vec3(out, material->reflectivity);
    if (material->mask)
        buffer_append(out, material->mask, mask_size(material));
    if (!material->has_shader)
        return;
    buffer_u32(out, (uint32_t)material->suns.count);
    for (size_t i = 0; i < material->suns.count; i++) {
        Sun sun = material->suns.items[i];
        buffer_vec3(out, sun.strength);
        buffer_vec3(out, vec3(sun.yaw, sun.pitch, sun.spread));
    }
    const double *numbers[] = NUMBERS_OF(material->light);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        buffer_f32(out, *numbers[i]);
}

/* Quake 3's formats hold neither lights nor anything of an image. */
static void write_drawings(Buffer *out, const Level *level)
{
    for (size_t i = 0; i < level->materials.count; i++) {
        buffer_u32(out, level->materials.items[i].width);
        buffer_u32(out, level->materials.items[i].height);
        buffer_vec3(out, level->materials.items[i].reflectivity);
    }
    buffer_counted_text(out,
                        (const char *)entity_text_write(out->arena, &level->drawings.lights).data);
}

static void write_group(Buffer *out, const Group *group)
{
    buffer_u32(out, group->kind);
    buffer_u32(out, (uint32_t)group->keys.count);
    for (size_t i = 0; i < group->keys.count; i++) {
        buffer_counted_text(out, group->keys.items[i].key);
        buffer_counted_text(out, group->keys.items[i].value);
    }
}

static void write_props_and_slides(Buffer *out, const Level *level)
{
    buffer_u32(out, (uint32_t)(level->prop_corners.count / 3));
    for (size_t i = 0; i < level->prop_corners.count; i++)
        buffer_vec3(out, level->prop_corners.items[i]);
    buffer_u32(out, (uint32_t)level->slides.count);
    for (size_t i = 0; i < level->slides.count; i++) {
        const Slide *slide = &level->slides.items[i];
        buffer_counted_text(out, slide->name);
        buffer_u32(out, slide->width);
        buffer_u32(out, slide->height);
        buffer_append(out, slide->texels, (size_t)4 * slide->width * slide->height);
    }
}

static void write_whole_sides(Buffer *out, WholeSideList sides)
{
    buffer_u32(out, (uint32_t)sides.count);
    for (size_t i = 0; i < sides.count; i++) {
        const WholeSide *side = &sides.items[i];
        buffer_u32(out, side->material);
        buffer_u32(out, side->model);
        buffer_u32(out, side->entity);
        buffer_u32(out, side->winding.count);
        for (uint32_t k = 0; k < side->winding.count; k++)
            buffer_vec3(out, side->winding.points[k]);
    }
}

Bytes ksurf_write(Arena *arena, const Level *level)
{
    Buffer out = {.arena = arena};
    buffer_text(&out, "KSRF");
    buffer_u32(&out, VERSION);
    buffer_u64(&out, fingerprint(level));
    buffer_u32(&out, level->dialect);
    if (level->drawings.of_face)
        write_drawings(&out, level);
    for (size_t i = 0; i < level->materials.count; i++)
        write_material(&out, &level->materials.items[i], level->keeps_reflectivity);
    buffer_u32(&out, (uint32_t)level->groups.count);
    for (size_t i = 0; i < level->groups.count; i++)
        write_group(&out, &level->groups.items[i]);
    for (size_t i = 0; i < level->faces.count; i++) {
        buffer_u32(&out, level->faces.items[i].group);
        buffer_u32(&out, level->faces.items[i].smoothing_groups);
    }
    write_props_and_slides(&out, level);
    buffer_u32(&out, (uint32_t)level->drawings.skybox_originals.count);
    for (size_t i = 0; i < level->drawings.skybox_originals.count; i++)
        buffer_u32(&out, level->drawings.skybox_originals.items[i]);
    write_whole_sides(&out, level->drawings.whole_sides);
    return buffer_bytes(&out);
}

static void read_material(Arena *arena, Reader *reader, Material *material)
{
    material->mean_colour = reader_vec3(reader);
    material->emission = reader_vec3(reader);
    for (int band = 0; band < BAND_COUNT; band++)
        material->absorption[band] = clamp(reader_finite(reader), 0, 0.98);
    uint32_t flags = reader_u32(reader);
    material->translucent = flags & TRANSLUCENT;
    material->masked = flags & MASKED;
    if (flags & HAS_REFLECTIVITY)
        material->reflectivity = reader_vec3(reader);
    material->mask = flags & HAS_MASK ? reader_bytes(reader, mask_size(material)).data : NULL;
    material->has_shader = flags & HAS_SHADER;
    for (uint32_t left = material->has_shader ? reader_count(reader, SUN_BYTES) : 0; left; left--) {
        Vec3 strength = reader_vec3(reader), way = reader_vec3(reader);
        LIST_PUSH(arena, &material->suns, (Sun){strength, way.x, way.y, way.z});
    }
    material->two_sided = flags & TWO_SIDED;
    material->shape.is_sprite = flags & SPRITE;
    material->light = shader_light_plain();
    material->light.glow =
        larger(larger(material->emission.x, material->emission.y), material->emission.z)
        / SHADER_GLOW_SCALE;
    material->light.keeps_faint_glow = flags & KEEPS_FAINT_GLOW;
    material->light.keeps_colours = flags & KEEPS_COLOURS;
    double *numbers[] = NUMBERS_OF(material->light);
    for (size_t i = 0; i < COUNT_OF(numbers) && (flags & HAS_SHADER_LIGHT); i++)
        *numbers[i] = reader_finite(reader);
}

static void read_drawings(Arena *arena, Reader *reader, Level *level)
{
    for (size_t i = 0; i < level->materials.count; i++) {
        Material *material = &level->materials.items[i];
        material->width = (uint32_t)clamp(reader_u32(reader), 1, MOST_TEXTURE_SIDE);
        material->height = (uint32_t)clamp(reader_u32(reader), 1, MOST_TEXTURE_SIDE);
        material->reflectivity = reader_vec3(reader);
    }
    Error problem;
    Bytes text = bytes_of_text(reader_counted_text(reader, arena));
    reader->overrun |= !entity_text_read(arena, text, &level->drawings.lights, &problem);
}

static Group read_group(Arena *arena, Reader *reader)
{
    Group group = {(GroupKind)reader_u32(reader)};
    reader->overrun |= group.kind > GROUP_MODEL;
    for (uint32_t left = reader_count(reader, 8); left; left--) {
        const char *key = reader_counted_text(reader, arena);
        LIST_PUSH(arena, &group.keys, (Pair){key, reader_counted_text(reader, arena)});
    }
    return group;
}

static void read_body(Arena *arena, Reader *reader, Level *level)
{
    level->dialect = (Dialect)reader_u32(reader);
    if (level->drawings.of_face)
        read_drawings(arena, reader, level);
    for (size_t i = 0; i < level->materials.count; i++)
        read_material(arena, reader, &level->materials.items[i]);
    level->groups.count = 0;
    for (uint32_t left = reader_count(reader, 8); left; left--)
        LIST_PUSH(arena, &level->groups, read_group(arena, reader));
    reader->overrun |=
        !level->groups.count || level->dialect == DIALECT_AUTO || level->dialect >= DIALECT_COUNT;
    for (size_t i = 0; i < level->faces.count; i++) {
        level->faces.items[i].group = reader_u32(reader);
        level->faces.items[i].smoothing_groups = reader_u32(reader);
        reader->overrun |= level->faces.items[i].group >= level->groups.count;
    }
}

static void read_props_and_slides(Arena *arena, Reader *reader, Level *level)
{
    for (size_t left = (size_t)3 * reader_count(reader, TRIANGLE_BYTES); left; left--) {
        Vec3 corner = reader_vec3(reader);
        reader->overrun |= vec3_length(corner) > FURTHEST_PROP_CORNER;
        LIST_PUSH(arena, &level->prop_corners, corner);
    }
    for (uint32_t left = reader_count(reader, LEAST_SLIDE_BYTES); left; left--) {
        Slide slide = {reader_counted_text(reader, arena)};
        slide.width = (uint32_t)clamp(reader_u32(reader), 1, MOST_TEXTURE_SIDE);
        slide.height = (uint32_t)clamp(reader_u32(reader), 1, MOST_TEXTURE_SIDE);
        slide.texels = reader_bytes(reader, (size_t)4 * slide.width * slide.height).data;
        LIST_PUSH(arena, &level->slides, slide);
    }
}

static void read_skybox(Arena *arena, Reader *reader, Level *level)
{
    Drawings *drawings = &level->drawings;
    uint32_t count = reader_count(reader, 4);
    Range world = level->models.count ? level->models.items[0].faces : (Range){0};
    reader->overrun |= count && (!drawings->of_face || count > world.count);
    for (uint32_t i = 0, first = world.first + world.count - count; i < count && !reader->overrun;
         i++) {
        uint32_t original = reader_u32(reader);
        reader->overrun |= original >= first
                           || drawings->of_face[original].vertices.count
                                  != drawings->of_face[first + i].vertices.count;
        LIST_PUSH(arena, &drawings->skybox_originals, original);
    }
}

static void read_whole_sides(Arena *arena, Reader *reader, Level *level)
{
    for (uint32_t left = reader_count(reader, LEAST_SIDE_BYTES); left && !reader->overrun; left--) {
        WholeSide side = {.material = reader_u32(reader)};
        side.model = reader_u32(reader);
        side.entity = reader_u32(reader);
        side.winding.count = reader_count(reader, CORNER_BYTES);
        Vec3 *corners = NEW(arena, Vec3, side.winding.count);
        side.winding.points = corners;
        for (uint32_t i = 0; i < side.winding.count; i++) {
            corners[i] = reader_vec3(reader);
            reader->overrun |= vec3_length(corners[i]) > FURTHEST_PROP_CORNER;
        }
        reader->overrun |= side.material >= level->materials.count
                           || side.model >= level->models.count || side.winding.count < 3;
        LIST_PUSH(arena, &level->drawings.whole_sides, side);
    }
}

bool ksurf_apply(Arena *arena, Bytes file, Level *level, Error *err)
{
    if (!file.size)
        return true;
    Reader reader = {file, 4};
    uint32_t version = bytes_start_with(file, "KSRF") ? reader_u32(&reader) : 0;
    if (version < 1 || version > VERSION)
        return error_set(err, ERROR_INPUT, "stale_surfaces",
                         "the .ksurf file is not of version 1 to %d; run Cleave again", VERSION);
    if (reader_u64(&reader) != fingerprint(level))
        return error_set(err, ERROR_INPUT, "stale_surfaces",
                         "the .ksurf file belongs to another compile of the level; run Cleave "
                         "again, or delete it");
    read_body(arena, &reader, level);
    if (version > 1)
        read_props_and_slides(arena, &reader, level);
    if (version > 2)
        read_skybox(arena, &reader, level);
    if (version > 3)
        read_whole_sides(arena, &reader, level);
    return !reader.overrun
           || error_set(err, ERROR_INPUT, "stale_surfaces",
                        "the .ksurf file is damaged; run Cleave again");
}
