#include "compilers/formats/quake/studio_model.h"

#include "base/text.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/formats/records.h"

#include <stdlib.h>

enum { VERSION = 10, NAME_BYTES = 64, BONE_NAME_BYTES = 32 };

/* Where the header has a count, which the offset of those records follows. */
enum { BONES_AT = 140, SEQUENCES_AT = 164, TEXTURES_AT = 180, SKINS_AT = 192, PARTS_AT = 204 };
enum { BONE_BYTES = 112, PART_BYTES = 76, SHAPE_BYTES = 112, MESH_BYTES = 20, TEXTURE_BYTES = 80 };
enum {
    BONE_VALUES_AT = 64,
    SEQUENCE_FRAMES_AT = 124,
    SEQUENCE_GROUP_AT = 156,
    SHAPE_MESHES_AT = 72
};
enum { ADDITIVE = 0x20, MASKED = 0x40 };

/* Records may overlap, so a small file can list very many. */
enum { MOST_STEPS = 4 * STUDIO_MOST_TRIANGLES + STUDIO_MOST_BONES };

typedef struct {
    Arena *arena;
    const StudioInput *input;
    bool is_damaged;
    Transform *bones;
    uint32_t bone_count;
    size_t steps;
    StudioTriangleList triangles;
} Studio;

/* Zeros, if the file does not hold them. */
static Reader fields_at(Studio *studio, Bytes file, uint64_t offset, uint64_t size)
{
    bool fits = offset <= file.size && size <= file.size - offset;
    studio->is_damaged |= !fits;
    return (Reader){fits ? (Bytes){file.data + offset, size} : (Bytes){0}};
}

static uint32_t u32_at(Studio *studio, Bytes file, uint64_t offset)
{
    Reader reader = fields_at(studio, file, offset, 4);
    return reader_u32(&reader);
}

static uint16_t u16_at(Studio *studio, Bytes file, uint64_t offset)
{
    Reader reader = fields_at(studio, file, offset, 2);
    return reader_u16(&reader);
}

static Vec3 vec3_at(Studio *studio, uint64_t offset)
{
    Reader reader = fields_at(studio, studio->input->model, offset, 12);
    Vec3 value = reader_vec3(&reader);
    studio->is_damaged |= reader.overrun;
    return value;
}

static bool may_go_on(Studio *studio)
{
    studio->is_damaged |= ++studio->steps > MOST_STEPS;
    return !studio->is_damaged;
}

/* Each of a bone's six channels is a list of runs, whose first value is that of frame 0. */
static Vec3 channels_of(Studio *studio, uint64_t bone, uint64_t frames, uint64_t first)
{
    Bytes file = studio->input->model;
    Vec3 values = vec3_at(studio, bone + BONE_VALUES_AT + 4 * first);
    Vec3 scales = vec3_at(studio, bone + BONE_VALUES_AT + 24 + 4 * first);
    for (uint64_t axis = 0; frames && axis < 3; axis++) {
        uint16_t runs = u16_at(studio, file, frames + 2 * (first + axis));
        if (runs)
            values.at[axis] += (int16_t)u16_at(studio, file, frames + runs + 2) * scales.at[axis];
    }
    return values;
}

static Transform within(const Transform *parent, Vec3 radians, Vec3 shift)
{
    Vec3 degrees = vec3_scale(vec3(radians.y, radians.z, radians.x), 180 / M_PI);
    Transform own = transform_of(vec3(1, 1, 1), degrees, shift);
    if (!parent)
        return own;
    for (int axis = 0; axis < 3; axis++)
        own.columns[axis] = transform_direction(parent, own.columns[axis]);
    own.shift = transform_point(parent, shift);
    return own;
}

static void pose_bones(Studio *studio)
{
    Bytes file = studio->input->model;
    uint64_t frames = 0, sequence = u32_at(studio, file, SEQUENCES_AT + 4);
    /* Frames in another file are not sought, and the bones then rest. */
    if (u32_at(studio, file, SEQUENCES_AT) && !u32_at(studio, file, sequence + SEQUENCE_GROUP_AT))
        frames = u32_at(studio, file, sequence + SEQUENCE_FRAMES_AT);
    studio->bones = NEW(studio->arena, Transform, studio->bone_count);
    for (uint64_t i = 0; i < studio->bone_count && may_go_on(studio); i++) {
        uint64_t bone = u32_at(studio, file, BONES_AT + 4) + i * BONE_BYTES;
        uint64_t own_frames = frames ? frames + 12 * i : 0;
        uint32_t parent = u32_at(studio, file, bone + BONE_NAME_BYTES);
        studio->is_damaged |= parent != UINT32_MAX && parent >= i;
        studio->bones[i] = within(parent < i ? &studio->bones[parent] : NULL,
                                  channels_of(studio, bone, own_frames, 3),
                                  channels_of(studio, bone, own_frames, 0));
    }
}

/* False if the mesh casts no shadow. */
static bool read_mask(Studio *studio, uint64_t reference, StudioMask *out)
{
    Bytes file = studio->input->model;
    if (!u32_at(studio, file, TEXTURES_AT))
        file = studio->input->textures;
    if (!file.size)
        return true;
    uint64_t references = u32_at(studio, file, SKINS_AT);
    uint64_t skin =
        studio->input->skin < u32_at(studio, file, SKINS_AT + 4) ? studio->input->skin : 0;
    uint64_t index = u16_at(
        studio, file, u32_at(studio, file, SKINS_AT + 8) + 2 * (skin * references + reference));
    Reader texture =
        fields_at(studio, file,
                  u32_at(studio, file, TEXTURES_AT + 4) + index * TEXTURE_BYTES + NAME_BYTES, 16);
    uint32_t flags = reader_u32(&texture), width = reader_u32(&texture),
             height = reader_u32(&texture);
    if ((flags & MASKED) && width && height)
        *out = (StudioMask){
            width, height,
            fields_at(studio, file, reader_u32(&texture), (uint64_t)width * height).bytes.data};
    return !(flags & ADDITIVE);
}

typedef struct {
    uint64_t count, bones, positions;
} Vertices;

static void read_corner(Studio *studio, Vertices vertices, uint64_t at, StudioTriangle *triangle,
                        int corner)
{
    Bytes file = studio->input->model;
    uint64_t vertex = u16_at(studio, file, at);
    Reader owner = fields_at(studio, file, vertices.bones + vertex, 1);
    uint8_t bone = reader_u8(&owner);
    studio->is_damaged |= vertex >= vertices.count || bone >= studio->bone_count;
    if (studio->is_damaged)
        return;
    triangle->corners[corner] =
        transform_point(&studio->bones[bone], vec3_at(studio, vertices.positions + 12 * vertex));
    triangle->texels[corner] =
        vec3((int16_t)u16_at(studio, file, at + 4), (int16_t)u16_at(studio, file, at + 6), 0);
}

/* A count of corners starts a strip, or if it is negative a fan. 0 ends the mesh. */
static void read_mesh(Studio *studio, Vertices vertices, uint64_t mesh)
{
    Bytes file = studio->input->model;
    StudioTriangle triangle = {0};
    if (!read_mask(studio, u32_at(studio, file, mesh + 8), &triangle.mask))
        return;
    uint64_t at = u32_at(studio, file, mesh + 4);
    for (int count; may_go_on(studio) && (count = (int16_t)u16_at(studio, file, at));) {
        at += 2;
        for (int i = 0; i < abs(count) && may_go_on(studio); i++, at += 8) {
            read_corner(studio, vertices, at, &triangle, count > 0 || !i ? i % 3 : 2 - i % 2);
            if (i >= 2 && studio->triangles.count <= STUDIO_MOST_TRIANGLES)
                LIST_PUSH(studio->arena, &studio->triangles, triangle);
        }
    }
}

/* A part has several shapes, of which the body's number picks one. */
static void read_part(Studio *studio, uint64_t part)
{
    Bytes file = studio->input->model;
    Reader fields = fields_at(studio, file, part + NAME_BYTES, 12);
    uint64_t shapes = reader_u32(&fields), base = reader_u32(&fields), first = reader_u32(&fields);
    if (!shapes)
        return;
    uint64_t shape = first + (base ? studio->input->body / base % shapes : 0) * SHAPE_BYTES;
    fields = fields_at(studio, file, shape + SHAPE_MESHES_AT, 20);
    uint64_t count = reader_u32(&fields), meshes = reader_u32(&fields);
    Vertices vertices = {reader_u32(&fields)};
    vertices.bones = reader_u32(&fields);
    vertices.positions = reader_u32(&fields);
    for (uint64_t i = 0; i < count && may_go_on(studio); i++)
        read_mesh(studio, vertices, meshes + i * MESH_BYTES);
}

bool studio_model_read(Arena *arena, const StudioInput *input, StudioTriangleList *out,
                       size_t *steps, Error *err)
{
    Studio studio = {arena, input};
    Bytes file = input->model;
    if (!bytes_start_with(file, "IDST") || u32_at(&studio, file, 4) != VERSION)
        return error_set(err, ERROR_INPUT, "missing_model", "it is no studio model of version %d",
                         VERSION);
    studio.bone_count = u32_at(&studio, file, BONES_AT);
    uint64_t parts = u32_at(&studio, file, PARTS_AT);
    if (studio.bone_count > STUDIO_MOST_BONES || parts > STUDIO_MOST_PARTS)
        return error_set(err, ERROR_LIMIT, "missing_model", "it has over %d bones or %d parts",
                         STUDIO_MOST_BONES, STUDIO_MOST_PARTS);
    pose_bones(&studio);
    for (uint64_t i = 0; i < parts && may_go_on(&studio); i++)
        read_part(&studio, u32_at(&studio, file, PARTS_AT + 4) + i * PART_BYTES);
    *steps += studio.steps;
    if (studio.triangles.count > STUDIO_MOST_TRIANGLES)
        return error_set(err, ERROR_LIMIT, "missing_model", "it has over %d triangles",
                         STUDIO_MOST_TRIANGLES);
    *out = studio.triangles;
    return !studio.is_damaged
           || error_set(err, ERROR_INPUT, "missing_model", "it is damaged or cut short");
}

TextList studio_model_other_files(Arena *arena, const char *path, Bytes model)
{
    enum { GROUPS_AT = 172, MOST_GROUPS = 100 }; /* their names have two digits */
    Studio studio = {0};
    TextList paths = {0};
    uint32_t groups = u32_at(&studio, model, GROUPS_AT),
             textures = u32_at(&studio, model, TEXTURES_AT);
    if (studio.is_damaged || memcmp(model.data, "IDST", 4) != 0
        || u32_at(&studio, model, 4) != VERSION)
        return paths;
    if (!textures)
        LIST_PUSH(arena, &paths, text_with_extension(arena, path, "T.mdl"));
    for (uint32_t i = 1; i < groups && i < MOST_GROUPS; i++)
        LIST_PUSH(arena, &paths,
                  text_with_extension(arena, path, arena_printf(arena, "%02u.mdl", i)));
    return paths;
}
