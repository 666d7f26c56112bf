#include "compilers/formats/model/obj.h"

#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/model/polygon.h"

enum { POSITION, UV, NORMAL, KINDS };

/* Each counts from 1, and is 0 if the corner has none. */
typedef struct {
    uint32_t of[KINDS];
} Corner;

typedef struct {
    Arena *arena;
    const SourceText *text;
    ObjOptions options;
    Kmdl *model;
    Error *err;
    const char *at, *end, *word; /* the latest word runs from `word` to `at` */
    LIST(Vec3) elements[KINDS];
    LIST(Corner) corners, corner_of_vertex;
    LIST(Vec3) outline;
    IndexTable vertices;
    const char *material;
    KmdlMesh *mesh; /* NULL until the material has a face */
    size_t triangles;
} Obj;

static bool is_line_end(char letter)
{
    return letter == '\n' || letter == '\r';
}

static bool is_gap(char letter)
{
    return (unsigned char)letter <= ' ';
}

/* False at the end of the statement. A backslash carries one over to the next line. */
static bool next_word(Obj *obj)
{
    for (; obj->at < obj->end && !is_line_end(*obj->at); obj->at++) {
        if (*obj->at == '\\' && obj->end - obj->at > 2 && is_line_end(obj->at[1]))
            obj->at += 1 + (obj->at[1] == '\r' && obj->at[2] == '\n');
        else if (!is_gap(*obj->at))
            break;
    }
    for (obj->word = obj->at; obj->at < obj->end && !is_gap(*obj->at) && *obj->at != '#';)
        obj->at++;
    return obj->at > obj->word;
}

static bool word_is(const Obj *obj, const char *word)
{
    return (size_t)(obj->at - obj->word) == strlen(word) && !memcmp(obj->word, word, strlen(word));
}

static bool refuse(const Obj *obj, const char *cause)
{
    int size = (int)smaller((double)(obj->at - obj->word), 40);
    return source_text_error(obj->text,
                             (size_t)((const uint8_t *)obj->word - obj->text->bytes.data), obj->err,
                             size ? "\"%.*s\" %s" : "%.*s%s", size, obj->word, cause);
}

/* What follows the numbers that count, such as a colour, must be numbers too. */
static bool read_element(Obj *obj, int kind)
{
    Vec3 value = {0};
    int count = 0;
    for (double number; next_word(obj); count++) {
        if (text_scan_number(obj->word, obj->at, &number) != obj->at)
            return refuse(obj, "is not a number with a point for its decimals");
        if (!(fabs(number) * (kind == POSITION ? obj->options.scale : 1) < KMDL_MOST_COORDINATE))
            return refuse(obj, "is impossibly large");
        if (count < 3)
            value.at[count] = (float)number;
    }
    if (count < (kind == UV ? 1 : 3))
        return refuse(obj, "the line has too few numbers");
    if (kind != UV && !obj->options.is_z_up)
        value = vec3(-value.z, -value.x, value.y);
    for (int axis = 0; axis < 3 && kind == POSITION; axis++)
        value.at[axis] = (float)value.at[axis] * obj->options.scale;
    LIST_PUSH(obj->arena, &obj->elements[kind], value);
    return true;
}

static bool read_corner(Obj *obj, Corner *corner)
{
    static const char *const MISSING[] = {"names a `v` that no earlier line gives",
                                          "names a `vt` that no earlier line gives",
                                          "names a `vn` that no earlier line gives"};
    const char *at = obj->word;
    for (int kind = 0; kind < KINDS && at < obj->at; kind++) {
        if (kind && *at++ != '/')
            return refuse(obj, "is no corner, such as 1, 1/2, 1//3 or 1/2/3");
        if (kind && (at == obj->at || *at == '/'))
            continue;
        double number = 0, count = (double)obj->elements[kind].count;
        at = text_scan_number(at, obj->at, &number);
        if (!at || number != floor(number))
            return refuse(obj, "is no corner, such as 1, 1/2, 1//3 or 1/2/3");
        number += number < 0 ? count + 1 : 0;
        if (number < 1 || number > count)
            return refuse(obj, MISSING[kind]);
        corner->of[kind] = (uint32_t)number;
    }
    return at == obj->at || refuse(obj, "is no corner, such as 1, 1/2, 1//3 or 1/2/3");
}

static Vec3 element_of(const Obj *obj, Corner corner, int kind)
{
    return corner.of[kind] ? obj->elements[kind].items[corner.of[kind] - 1] : (Vec3){0};
}

/* A corner without a normal takes its triangle's, and so shares no vertex. */
static uint32_t vertex_for(Obj *obj, Corner corner, Vec3 flat)
{
    Vec3 normal = element_of(obj, corner, NORMAL), uv = element_of(obj, corner, UV);
    bool is_shared = !obj->options.is_flat && vec3_dot(normal, normal) > 0;
    uint32_t index;
    if (is_shared) {
        uint64_t key = index_key(index_key(corner.of[POSITION], corner.of[UV]), corner.of[NORMAL]);
        IndexSearch search = index_table_search(&obj->vertices, key);
        while (index_search_next(&search, &index))
            if (!memcmp(&obj->corner_of_vertex.items[index], &corner, sizeof corner))
                return index;
        index_table_add(&obj->vertices, key, (uint32_t)obj->model->vertices.count);
    }
    KmdlVertex vertex = kmdl_vertex(element_of(obj, corner, POSITION), is_shared ? normal : flat);
    vertex.uv[0] = (float)uv.x;
    vertex.uv[1] = corner.of[UV] ? 1 - (float)uv.y : 0;
    LIST_PUSH(obj->arena, &obj->corner_of_vertex, corner);
    LIST_PUSH(obj->arena, &obj->model->vertices, vertex);
    return (uint32_t)obj->model->vertices.count - 1;
}

static KmdlMesh *mesh_for(Obj *obj)
{
    Kmdl *model = obj->model;
    for (size_t i = 0; i < model->meshes.count; i++)
        if (text_equal(model->meshes.items[i].material, obj->material))
            return &model->meshes.items[i];
    LIST_PUSH(obj->arena, &model->meshes, (KmdlMesh){obj->material});
    return &model->meshes.items[model->meshes.count - 1];
}

static bool read_face(Obj *obj)
{
    obj->corners.count = obj->outline.count = 0;
    while (next_word(obj)) {
        Corner corner = {0};
        if (!read_corner(obj, &corner))
            return false;
        LIST_PUSH(obj->arena, &obj->corners, corner);
        LIST_PUSH(obj->arena, &obj->outline, element_of(obj, corner, POSITION));
    }
    if (obj->corners.count < 3)
        return refuse(obj, "a face needs three corners");
    obj->mesh = obj->mesh ? obj->mesh : mesh_for(obj);
    obj->triangles += obj->corners.count - 2;
    if (!kmdl_check_size(obj->model, obj->triangles, obj->err))
        return false;
    const Vec3 *points = obj->outline.items;
    Polygon polygon;
    polygon_start(&polygon, points, (uint32_t)obj->outline.count);
    for (uint32_t cut[3]; polygon_next_triangle(&polygon, cut);) {
        Vec3 flat = vec3_cross(vec3_sub(points[cut[1]], points[cut[0]]),
                               vec3_sub(points[cut[2]], points[cut[0]]));
        for (int i = 0; i < 3; i++)
            LIST_PUSH(obj->arena, &obj->mesh->indices,
                      vertex_for(obj, obj->corners.items[cut[i]], flat));
    }
    return true;
}

static bool read_statement(Obj *obj)
{
    static const char *const ELEMENTS[] = {"v", "vt", "vn"};
    for (int kind = 0; kind < KINDS; kind++)
        if (word_is(obj, ELEMENTS[kind]))
            return read_element(obj, kind);
    if (word_is(obj, "f"))
        return read_face(obj);
    if (word_is(obj, "usemtl")) {
        next_word(obj);
        obj->material = text_as_utf8(
            obj->arena, arena_text(obj->arena, obj->word, (size_t)(obj->at - obj->word)));
        obj->mesh = NULL;
    }
    return true;
}

bool obj_read(Arena *arena, const SourceText *text, ObjOptions options, Kmdl *model, Error *err)
{
    const char *start = (const char *)text->bytes.data;
    Obj obj = {arena,
               text,
               options,
               model,
               err,
               start,
               start + text->bytes.size,
               .vertices.arena = arena,
               .material = ""};
    while (obj.at < obj.end) {
        if (next_word(&obj) && !read_statement(&obj))
            return false;
        while (obj.at < obj.end && !is_line_end(*obj.at++))
            continue;
    }
    return true;
}
