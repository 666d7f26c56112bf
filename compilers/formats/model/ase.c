/* 3ds Max's ASCII scene export. Each statement is a `*NAME` with its values, and may open a block
 * in braces. Vertices are already in the world's space. */
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/core/geometry/winding.h"
#include "compilers/core/model/source_text.h"
#include "compilers/formats/model/mesh_file.h"

enum { POSITIONS, UVS, COLOURS, KINDS, MOST_DEPTH = 64 };

/* Max writes normals in an object's own space, so they count only where they are this near to
 * those that its smoothing groups give. */
static const double TRUSTED_COSINE = 0.7;

typedef struct {
    const char *name, *bitmap;
    IndexList parts; /* its submaterials */
} AseMaterial;

typedef struct {
    uint32_t corners[KINDS][3]; /* anticlockwise */
    uint32_t smoothing, part;
    const char *place;
} AseFace;

typedef struct {
    const char *name;
    LIST(Vec3) elements[KINDS];
    LIST(AseFace) faces;
    LIST(Vec3) normals;
    IndexTable normal_index; /* by face and position */
    uint32_t normals_face, material;
} AseObject;

typedef struct {
    MeshFile *file;
    SourceText text;
    const char *at, *end, *word; /* the latest word runs from `word` to `at` */
    LIST(AseMaterial) materials;
    IndexList top_materials;
    AseObject object;
} Ase;

/* What the block that is being read belongs to. */
typedef struct {
    int depth;
    size_t material; /* counted from 1; 0 for none */
    bool is_diffuse, is_mesh;
} Scope;

static bool refuse_at(const Ase *ase, const char *place, const char *cause)
{
    return source_text_error(&ase->text, (size_t)((const uint8_t *)place - ase->text.bytes.data),
                             ase->file->err, "%s", cause);
}

/* A text in quotes is one word. */
static bool next_word(Ase *ase)
{
    while (ase->at < ase->end && (uint8_t)*ase->at <= ' ')
        ase->at++;
    ase->word = ase->at;
    for (bool is_quoted = false; ase->at < ase->end && *ase->at != '\n' && *ase->at != '\r'
                                 && (is_quoted || (uint8_t)*ase->at > ' ');
         ase->at++)
        is_quoted ^= *ase->at == '"';
    return ase->at > ase->word;
}

static bool word_is(const Ase *ase, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(ase->at - ase->word) == length && !strncasecmp(ase->word, word, length);
}

static const char *take_text(Ase *ase)
{
    next_word(ase);
    const char *start = ase->word + (ase->at > ase->word && *ase->word == '"');
    return arena_text(ase->file->arena, start,
                      (size_t)(ase->at - start) - (ase->at > start && ase->at[-1] == '"'));
}

/* A face's numbers stand behind labels such as `A:`, and its own has a colon too. */
static bool take_numbers(Ase *ase, double *values, int count)
{
    for (int i = 0; i < count; i++) {
        next_word(ase);
        if (ase->at - ase->word == 2 && ase->word[0] >= 'A' && ase->word[1] == ':')
            next_word(ase);
        const char *end = ase->at - (ase->at > ase->word && ase->at[-1] == ':');
        if (text_scan_number(ase->word, end, &values[i]) != end)
            return refuse_at(ase, ase->word, "a number with a point for its decimals is due here");
    }
    return true;
}

static uint32_t index_of(double number)
{
    return (uint32_t)(number >= 0 && number < UINT32_MAX ? number : UINT32_MAX);
}

static bool read_element(Ase *ase, int kind)
{
    double values[4] = {0};
    if (!take_numbers(ase, values, kind == UVS ? 3 : 4))
        return false;
    if (index_of(values[0]) != ase->object.elements[kind].count)
        return refuse_at(ase, ase->word, "the vertices are not numbered in order from 0");
    LIST_PUSH(ase->file->arena, &ase->object.elements[kind], vec3(values[1], values[2], values[3]));
    return true;
}

static bool read_corners(Ase *ase, int kind)
{
    double values[4];
    AseObject *object = &ase->object;
    const char *place = ase->word;
    if (!take_numbers(ase, values, 4))
        return false;
    if (kind == POSITIONS)
        LIST_PUSH(ase->file->arena, &object->faces, (AseFace){.place = place});
    size_t face = kind == POSITIONS ? object->faces.count - 1 : index_of(values[0]);
    if (face >= object->faces.count)
        return refuse_at(ase, place, "this names a face that no earlier line gives");
    for (int i = 0; i < 3; i++)
        object->faces.items[face].corners[kind][i] = index_of(values[i + 1]);
    return true;
}

/* Exporters write `-1.#IND` for the normal of a face without area. */
static void read_normal(Ase *ase)
{
    AseObject *object = &ase->object;
    double values[4];
    uint32_t known;
    if (!take_numbers(ase, values, 4)) {
        *ase->file->err = (Error){0};
        ase->at = ase->word;
        return;
    }
    uint64_t key = (uint64_t)object->normals_face << 32 | index_of(values[0]);
    if (index_table_get(&object->normal_index, key, &known))
        return;
    index_table_add(&object->normal_index, key, (uint32_t)object->normals.count);
    LIST_PUSH(ase->file->arena, &object->normals, vec3(values[1], values[2], values[3]));
}

/* The number may be left out, and of a list of smoothing groups the first counts. */
static uint32_t take_optional_index(Ase *ase)
{
    double number = 0;
    if (next_word(ase) && !text_scan_number(ase->word, ase->at, &number))
        ase->at = ase->word;
    return index_of(number);
}

static bool read_mesh_statement(Ase *ase)
{
    static const char *const ELEMENTS[] = {"*MESH_VERTEX", "*MESH_TVERT", "*MESH_VERTCOL"};
    static const char *const CORNERS[] = {"*MESH_FACE", "*MESH_TFACE", "*MESH_CFACE"};
    AseObject *object = &ase->object;
    for (int kind = 0; kind < KINDS; kind++) {
        if (word_is(ase, ELEMENTS[kind]))
            return read_element(ase, kind);
        if (word_is(ase, CORNERS[kind]))
            return read_corners(ase, kind);
    }
    if (word_is(ase, "*MESH_FACENORMAL"))
        object->normals_face = take_optional_index(ase);
    else if (word_is(ase, "*MESH_VERTEXNORMAL"))
        read_normal(ase);
    else if (word_is(ase, "*MESH_SMOOTHING") && object->faces.count)
        object->faces.items[object->faces.count - 1].smoothing = take_optional_index(ase);
    else if (word_is(ase, "*MESH_MTLID") && object->faces.count)
        object->faces.items[object->faces.count - 1].part = take_optional_index(ase);
    return true;
}

static bool take_corners(const Ase *ase, const AseFace *face, MeshCorner corners[3])
{
    for (int i = 0; i < 3; i++) {
        Vec3 values[KINDS] = {[COLOURS] = {{1, 1, 1}}};
        for (int kind = 0; kind < KINDS; kind++) {
            size_t count = ase->object.elements[kind].count, index = face->corners[kind][2 - i];
            if (index < count)
                values[kind] = ase->object.elements[kind].items[index];
            else if (count || kind == POSITIONS)
                return refuse_at(ase, face->place, "this face names a vertex that is not there");
        }
        corners[i] = (MeshCorner){values[POSITIONS],
                                  .uv = {(float)clamp(values[UVS].x, -1e30, 1e30),
                                         (float)clamp(1 - values[UVS].y, -1e30, 1e30)},
                                  .colour[3] = 255};
        for (int channel = 0; channel < 3; channel++)
            corners[i].colour[channel] = (uint8_t)(255 * clamp(values[COLOURS].at[channel], 0, 1));
    }
    return true;
}

static uint64_t smoothing_key(const AseFace *face, int corner)
{
    return (uint64_t)face->smoothing << 32 | face->corners[POSITIONS][2 - corner];
}

static void find_normals(const Ase *ase, MeshCorner *corners)
{
    const AseObject *object = &ase->object;
    size_t count = 3 * object->faces.count;
    IndexTable first_of_key = {ase->file->arena};
    Vec3 *sums = NEW(ase->file->arena, Vec3, count);
    uint32_t *firsts = NEW(ase->file->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const MeshCorner *own = &corners[i - i % 3];
        Vec3 points[] = {own[0].position, own[1].position, own[2].position};
        uint64_t key = smoothing_key(&object->faces.items[i / 3], (int)(i % 3));
        firsts[i] = i;
        if (!index_table_get(&first_of_key, key, &firsts[i]))
            index_table_add(&first_of_key, key, i);
        sums[firsts[i]] =
            vec3_add(sums[firsts[i]], vec3_unit(winding_area_vector((Winding){points, 3})));
    }
    for (uint32_t i = 0, given; i < count; i++) {
        uint32_t position = object->faces.items[i / 3].corners[POSITIONS][2 - i % 3];
        corners[i].normal = vec3_unit(sums[firsts[i]]);
        if (index_table_get(&object->normal_index, (uint64_t)(i / 3) << 32 | position, &given)
            && vec3_dot(vec3_unit(object->normals.items[given]), corners[i].normal)
                   > TRUSTED_COSINE)
            corners[i].normal = object->normals.items[given];
    }
}

/* Counted from 1; 0 if the file has none for it. */
static size_t material_of(const Ase *ase, const AseFace *face)
{
    if (ase->object.material >= ase->top_materials.count)
        return 0;
    uint32_t top = ase->top_materials.items[ase->object.material];
    IndexList parts = ase->materials.items[top].parts;
    return 1 + (size_t)(parts.count ? parts.items[face->part % parts.count] : top);
}

static const char *shader_of(const Ase *ase, size_t number)
{
    if (!number)
        return "";
    const AseMaterial *material = &ase->materials.items[number - 1];
    return *material->bitmap ? material->bitmap : material->name;
}

static bool finish_object(Ase *ase)
{
    MeshFile *file = ase->file;
    const AseObject *object = &ase->object;
    MeshCorner *corners = NEW(file->arena, MeshCorner, 3 * object->faces.count);
    for (size_t i = 0; i < object->faces.count; i++)
        if (!take_corners(ase, &object->faces.items[i], corners + 3 * i))
            return false;
    find_normals(ase, corners);
    IndexTable meshes = {file->arena};
    for (size_t i = 0; i < object->faces.count; i++) {
        size_t material = material_of(ase, &object->faces.items[i]);
        uint32_t mesh = (uint32_t)file->meshes.count;
        if (!index_table_get(&meshes, material, &mesh)) {
            index_table_add(&meshes, material, mesh);
            if (!mesh_file_add_mesh(file, object->name, shader_of(ase, material)))
                return false;
        }
        if (!mesh_file_add_triangle(file, mesh, corners + 3 * i))
            return false;
    }
    return true;
}

/* Reads a statement that is not a mesh's, and gives the scope of a block that it may open. */
static Scope read_statement(Ase *ase, Scope scope)
{
    Arena *arena = ase->file->arena;
    Scope inner = {scope.depth + 1, scope.material};
    bool is_part = scope.material && word_is(ase, "*SUBMATERIAL");
    if (is_part || word_is(ase, "*MATERIAL")) {
        LIST_PUSH(arena,
                  is_part ? &ase->materials.items[scope.material - 1].parts : &ase->top_materials,
                  (uint32_t)ase->materials.count);
        LIST_PUSH(arena, &ase->materials, (AseMaterial){"", ""});
        inner.material = ase->materials.count;
    } else if (scope.material && word_is(ase, "*MATERIAL_NAME")) {
        ase->materials.items[scope.material - 1].name = take_text(ase);
    } else if (scope.material && scope.is_diffuse && word_is(ase, "*BITMAP")) {
        ase->materials.items[scope.material - 1].bitmap = take_text(ase);
    } else if (word_is(ase, "*GEOMOBJECT")) {
        ase->object = (AseObject){"", .normal_index.arena = arena};
    } else if (word_is(ase, "*NODE_NAME")) {
        ase->object.name = take_text(ase);
    } else if (word_is(ase, "*MATERIAL_REF")) {
        ase->object.material = take_optional_index(ase);
    } else {
        inner.is_diffuse = word_is(ase, "*MAP_DIFFUSE");
        /* Further meshes of an object are frames of an animation. */
        inner.is_mesh = word_is(ase, "*MESH") && !ase->object.faces.count;
    }
    return inner;
}

static bool read_block(Ase *ase, Scope scope)
{
    const char *opening = ase->word;
    Scope inner = {scope.depth + 1};
    bool opens_object = false;
    while (next_word(ase)) {
        if (word_is(ase, "}"))
            return scope.depth || refuse_at(ase, ase->word, "this brace closes nothing");
        if (word_is(ase, "{")) {
            if (scope.depth == MOST_DEPTH)
                return refuse_at(ase, ase->word, "the blocks lie too deep in each other");
            if (!read_block(ase, inner) || (opens_object && !finish_object(ase)))
                return false;
            opens_object = false;
        } else if (*ase->word == '*' && scope.is_mesh) {
            inner.is_mesh = !word_is(ase, "*MESH_MAPPINGCHANNEL");
            if (!read_mesh_statement(ase))
                return false;
        } else if (*ase->word == '*') {
            opens_object = word_is(ase, "*GEOMOBJECT");
            inner = read_statement(ase, scope);
        }
    }
    return !scope.depth || refuse_at(ase, opening, "this block is never closed");
}

bool ase_read(MeshFile *file)
{
    Ase ase = {file, .object = {"", .normal_index.arena = file->arena}};
    if (!source_text_open(file->name, file->bytes, &ase.text, file->err))
        return false;
    ase.word = ase.at = (const char *)ase.text.bytes.data;
    ase.end = ase.at + ase.text.bytes.size;
    return read_block(&ase, (Scope){0});
}
