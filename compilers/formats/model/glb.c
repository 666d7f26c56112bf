#include "compilers/formats/model/glb.h"

#include "base/version.h"

enum { OF_VERTICES = 34962, OF_INDICES = 34963 };
enum { LINEAR = 9729, TRILINEAR = 9987, REPEAT = 10497, CLAMP = 33071 };
enum { HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static const double METRES_IN_UNIT = 0.0254;

static size_t padding_after(size_t size)
{
    return (4 - size % 4) % 4;
}

Glb glb_start(Arena *arena)
{
    return (Glb){arena, json_pack("{s{ss ss} si}", "asset", "version", "2.0", "generator",
                                  "kiln " KILN_VERSION, "scene", 0)};
}

int glb_add(Glb *glb, const char *array, json_t *item)
{
    if (!json_object_get(glb->document, array))
        json_object_set_new(glb->document, array, json_array());
    json_t *items = json_object_get(glb->document, array);
    json_array_append_new(items, item);
    return (int)json_array_size(items) - 1;
}

void glb_add_scene(Glb *glb, const char *name, json_t *children, json_t *extras)
{
    json_t *root = json_pack("{ss s[ffff] s[fff]}", "name", name, "rotation", -M_SQRT1_2, 0.0, 0.0,
                             M_SQRT1_2, "scale", METRES_IN_UNIT, METRES_IN_UNIT, METRES_IN_UNIT);
    if (json_array_size(children))
        json_object_set(root, "children", children);
    json_decref(children);
    glb_add(glb, "scenes",
            json_pack("{ss s[i] so*}", "name", name, "nodes", glb_add(glb, "nodes", root), "extras",
                      extras));
}

/* A `target` or `stride` of 0 is left out. */
static int add_view(Glb *glb, Bytes data, int target, size_t stride)
{
    json_t *view = json_pack("{si sI sI so* so*}", "buffer", 0, "byteOffset", (json_int_t)glb->size,
                             "byteLength", (json_int_t)data.size, "target",
                             target ? json_integer(target) : NULL, "byteStride",
                             stride ? json_integer((json_int_t)stride) : NULL);
    LIST_PUSH(glb->arena, &glb->pieces, data);
    glb->size += data.size + padding_after(data.size);
    return glb_add(glb, "bufferViews", view);
}

static int find_sampler(Glb *glb, bool repeats)
{
    int wrap = repeats ? REPEAT : CLAMP;
    json_t *wanted = json_pack("{si si si si}", "magFilter", LINEAR, "minFilter",
                               repeats ? TRILINEAR : LINEAR, "wrapS", wrap, "wrapT", wrap);
    const json_t *samplers = json_object_get(glb->document, "samplers");
    for (size_t i = 0; i < json_array_size(samplers); i++) {
        if (json_equal(json_array_get(samplers, i), wanted)) {
            json_decref(wanted);
            return (int)i;
        }
    }
    return glb_add(glb, "samplers", wanted);
}

int glb_add_texture(Glb *glb, Bytes file, bool repeats)
{
    int image = glb_add(glb, "images",
                        json_pack("{si ss}", "bufferView", add_view(glb, file, 0, 0), "mimeType",
                                  bytes_start_with(file, "\x89PNG") ? "image/png" : "image/jpeg"));
    return glb_add(glb, "textures",
                   json_pack("{si si}", "source", image, "sampler", find_sampler(glb, repeats)));
}

GlbVertices glb_add_vertices(Glb *glb, const void *data, size_t count, size_t stride)
{
    return (GlbVertices){add_view(glb, (Bytes){data, count * stride}, OF_VERTICES, stride), data,
                         count, stride};
}

static json_t *accessor_of(int view, size_t offset, size_t count, GlbNumber number, int width)
{
    static const char *const TYPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    return json_pack("{si sI sI si ss}", "bufferView", view, "byteOffset", (json_int_t)offset,
                     "count", (json_int_t)count, "componentType", number, "type", TYPES[width - 1]);
}

int glb_add_attribute(Glb *glb, GlbVertices vertices, size_t offset, GlbNumber number, int width,
                      bool normalised)
{
    json_t *accessor = accessor_of(vertices.view, offset, vertices.count, number, width);
    if (normalised)
        json_object_set_new(accessor, "normalized", json_true());
    return glb_add(glb, "accessors", accessor);
}

int glb_add_positions(Glb *glb, GlbVertices vertices, size_t offset)
{
    Box box = box_empty();
    for (size_t i = 0; i < vertices.count; i++) {
        float at[3];
        memcpy(at, vertices.data + i * vertices.stride + offset, sizeof at);
        box = box_with_point(box, vec3(at[0], at[1], at[2]));
    }
    json_t *accessor = accessor_of(vertices.view, offset, vertices.count, GLB_FLOAT, 3);
    json_object_update_new(accessor,
                           json_pack("{s[fff] s[fff]}", "min", box.mins.x, box.mins.y, box.mins.z,
                                     "max", box.maxs.x, box.maxs.y, box.maxs.z));
    return glb_add(glb, "accessors", accessor);
}

static int add_numbers(Glb *glb, const void *data, size_t count, GlbNumber number, int width,
                       int target)
{
    size_t size = number == GLB_BYTE ? 1 : number == GLB_SHORT ? 2 : 4;
    int view = add_view(glb, (Bytes){data, count * (size_t)width * size}, target, 0);
    return glb_add(glb, "accessors", accessor_of(view, 0, count, number, width));
}

int glb_add_indices(Glb *glb, const uint32_t *indices, size_t count)
{
    uint16_t *shorts = arena_take(glb->arena, count, sizeof *shorts);
    for (size_t i = 0; i < count; i++) {
        if (indices[i] >= UINT16_MAX) /* that one would restart a strip */
            return add_numbers(glb, indices, count, GLB_INTEGER, 1, OF_INDICES);
        shorts[i] = (uint16_t)indices[i];
    }
    return add_numbers(glb, shorts, count, GLB_SHORT, 1, OF_INDICES);
}

int glb_add_table(Glb *glb, const void *data, size_t count, GlbNumber number, int width)
{
    return add_numbers(glb, data, count, number, width, 0);
}

Bytes glb_finish(Glb *glb)
{
    if (glb->size)
        glb_add(glb, "buffers", json_pack("{sI}", "byteLength", (json_int_t)glb->size));
    Buffer text = {.arena = glb->arena};
    json_dump_callback(glb->document, buffer_take_json, &text, JSON_COMPACT);
    json_decref(glb->document);
    buffer_append(&text, "   ", padding_after(text.size));

    size_t size = HEADER_BYTES + CHUNK_HEADER_BYTES + text.size
                  + (glb->size ? CHUNK_HEADER_BYTES + glb->size : 0);
    Buffer out = {glb->arena, arena_take(glb->arena, size, 1), 0, size};
    buffer_text(&out, "glTF");
    buffer_u32(&out, 2);
    buffer_u32(&out, (uint32_t)size);
    buffer_u32(&out, (uint32_t)text.size);
    buffer_text(&out, "JSON");
    buffer_append(&out, text.data, text.size);
    if (glb->size) {
        buffer_u32(&out, (uint32_t)glb->size);
        buffer_append(&out, "BIN", 4);
    }
    for (size_t i = 0; i < glb->pieces.count; i++) {
        buffer_append(&out, glb->pieces.items[i].data, glb->pieces.items[i].size);
        buffer_zeros(&out, padding_after(glb->pieces.items[i].size));
    }
    return buffer_bytes(&out);
}
