#include "compilers/formats/kerosene/kmdl.h"

#include "base/text.h"
#include "compilers/formats/kerosene/kres.h"
#include "compilers/formats/records.h"

enum { VERSION = 2, STRINGS_SIZE_AT = 24, HEADER_BYTES = 64, MESH_BYTES = 16, BONE_BYTES = 36 };
enum { MOST_NAME_BYTES = 1024 };

KmdlVertex kmdl_vertex(Vec3 position, Vec3 normal)
{
    /* In floats, as the engine's own tools do it, so that the last bits are theirs. */
    float x = (float)normal.x, y = (float)normal.y, z = (float)normal.z;
    float shrink = 1 / sqrtf(x * x + y * y + z * z);
    KmdlVertex vertex = {{(float)position.x, (float)position.y, (float)position.z},
                         {0, 0, 1},
                         .weights = {UINT8_MAX}};
    if (shrink > 0 && isfinite(shrink))
        memcpy(vertex.normal, (float[]){x * shrink, y * shrink, z * shrink}, sizeof vertex.normal);
    return vertex;
}

bool kmdl_check_size(const Kmdl *model, size_t triangles, Error *err)
{
    return (triangles <= KMDL_MOST_TRIANGLES && model->meshes.count <= KMDL_MOST_MESHES
            && model->vertices.count <= (size_t)3 * KMDL_MOST_TRIANGLES)
           || error_set(err, ERROR_INPUT, "bad_asset",
                        "it is over the limit of %d triangles, %d vertices or %d meshes",
                        KMDL_MOST_TRIANGLES, 3 * KMDL_MOST_TRIANGLES, KMDL_MOST_MESHES);
}

static uint32_t string_offset(Buffer *strings, const char *text)
{
    for (size_t at = 0; at < strings->size; at += strlen((const char *)strings->data + at) + 1)
        if (text_equal((const char *)strings->data + at, text))
            return (uint32_t)at;
    buffer_append(strings, text, strlen(text) + 1);
    return (uint32_t)(strings->size - strlen(text) - 1);
}

static void write_pose(Buffer *out, const KmdlPose *pose)
{
    buffer_vec3(out, pose->position);
    for (int i = 0; i < 4; i++)
        buffer_f32(out, pose->rotation[i]);
}

static void write_header(Buffer *out, const Kmdl *model)
{
    size_t indices = 0;
    for (size_t i = 0; i < model->meshes.count; i++)
        indices += model->meshes.items[i].indices.count;
    Box bounds = box_empty();
    for (size_t i = 0; i < model->vertices.count; i++) {
        const float *at = model->vertices.items[i].position;
        bounds = box_with_point(bounds, vec3(at[0], at[1], at[2]));
    }
    buffer_text(out, "KRMD");
    buffer_u32(out, VERSION);
    buffer_u32(out, (uint32_t)model->vertices.count);
    buffer_u32(out, (uint32_t)indices);
    buffer_u32(out, (uint32_t)model->meshes.count);
    buffer_u32(out, (uint32_t)model->bones.count);
    buffer_u64(out, 0); /* the size of the strings, and flags */
    buffer_box(out, bounds);
    buffer_u64(out, model->clips.count);
}

static void write_meshes(Buffer *out, Buffer *strings, const Kmdl *model)
{
    _Static_assert(sizeof(KmdlVertex) == 40 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                   "copied as bytes");
    buffer_append(out, model->vertices.items, model->vertices.count * sizeof(KmdlVertex));
    for (size_t i = 0; i < model->meshes.count; i++)
        buffer_append(out, model->meshes.items[i].indices.items,
                      model->meshes.items[i].indices.count * sizeof(uint32_t));
    for (size_t i = 0, first = 0; i < model->meshes.count;
         first += model->meshes.items[i++].indices.count) {
        buffer_u32(out, (uint32_t)first);
        buffer_u32(out, (uint32_t)model->meshes.items[i].indices.count);
        buffer_u64(out, string_offset(strings, model->meshes.items[i].material));
    }
}

Bytes kmdl_write_payload(Arena *arena, const Kmdl *model)
{
    Buffer out = {.arena = arena}, strings = {.arena = arena}, clips = {.arena = arena};
    write_header(&out, model);
    write_meshes(&out, &strings, model);
    for (size_t i = 0; i < model->bones.count; i++) {
        buffer_u32(&out, (uint32_t)model->bones.items[i].parent);
        buffer_u32(&out, string_offset(&strings, model->bones.items[i].name));
        write_pose(&out, &model->bones.items[i].bind);
    }
    for (size_t i = 0; i < model->clips.count; i++) {
        buffer_u32(&clips, string_offset(&strings, model->clips.items[i].name));
        buffer_u32(&clips, model->clips.items[i].frames);
        buffer_f32(&clips, model->clips.items[i].rate);
        buffer_u32(&clips, model->clips.items[i].loops);
    }
    buffer_patch_u32(&out, STRINGS_SIZE_AT, (uint32_t)strings.size);
    buffer_append(&out, strings.data, strings.size);
    buffer_append(&out, clips.data, clips.size);
    for (size_t i = 0; i < model->clips.count; i++)
        for (size_t k = 0; k < model->clips.items[i].frames * model->bones.count; k++)
            write_pose(&out, &model->clips.items[i].poses[k]);
    return buffer_bytes(&out);
}

/* Returns the number of its triangles. */
static size_t read_mesh(Arena *arena, Reader *meshes, Bytes indices, Bytes strings, Kmdl *model)
{
    size_t first = reader_u32(meshes), count = reader_u32(meshes) / 3 * 3,
           name = reader_u32(meshes);
    reader_u32(meshes);
    meshes->overrun |= (first + count) * sizeof(uint32_t) > indices.size;
    KmdlMesh mesh = {""};
    if (name < strings.size)
        mesh.material =
            arena_text(arena, (const char *)strings.data + name,
                       strnlen((const char *)strings.data + name,
                               (size_t)smaller((double)(strings.size - name), MOST_NAME_BYTES)));
    Reader reader = {indices, first * sizeof(uint32_t)};
    for (size_t i = 0; i < count && !meshes->overrun; i++) {
        LIST_PUSH(arena, &mesh.indices, reader_u32(&reader));
        meshes->overrun |= mesh.indices.items[i] >= model->vertices.count;
    }
    LIST_PUSH(arena, &model->meshes, mesh);
    return count / 3;
}

bool kmdl_read_shape(Arena *arena, Bytes file, Kmdl *out, Error *err)
{
    *out = (Kmdl){0};
    Bytes payload;
    if (!kres_payload(file, "KMDL", &payload, err))
        return false;
    if (payload.size < HEADER_BYTES || !bytes_start_with(payload, "KRMD"))
        return error_set(err, ERROR_INPUT, "corrupt_resource", "it has no header");
    Reader header = {payload, 4}, body = {payload, HEADER_BYTES};
    uint32_t version = reader_u32(&header);
    Bytes vertices = reader_bytes(&body, reader_u32(&header) * sizeof(KmdlVertex));
    Bytes indices = reader_bytes(&body, reader_u32(&header) * sizeof(uint32_t));
    Bytes records = reader_bytes(&body, (size_t)reader_u32(&header) * MESH_BYTES);
    reader_bytes(&body, (size_t)reader_u32(&header) * BONE_BYTES);
    Bytes strings = reader_bytes(&body, reader_u32(&header));
    if (body.overrun || version < 1 || version > VERSION)
        return error_set(err, ERROR_INPUT, "corrupt_resource",
                         "it is cut short, or not of version 1 to %d", VERSION);
    out->vertices.count = vertices.size / sizeof(KmdlVertex);
    out->vertices.items = arena_copy(arena, vertices.data, out->vertices.count, sizeof(KmdlVertex));
    Reader meshes = {records};
    for (size_t triangles = 0; out->meshes.count < records.size / MESH_BYTES;) {
        triangles += read_mesh(arena, &meshes, indices, strings, out);
        if (meshes.overrun)
            return error_set(err, ERROR_INPUT, "corrupt_resource",
                             "a mesh reaches past its indices or vertices");
        if (!kmdl_check_size(out, triangles, err))
            return false;
    }
    return true;
}
