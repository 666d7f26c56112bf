#include "compilers/formats/model/mesh_file.h"

#include "base/text.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/core/geometry/winding.h"
#include "compilers/formats/model/obj.h"

enum { NAME_BYTES = 64 };

static const double MOST_NUMBER = 1e9;

bool mesh_file_refuse(const MeshFile *file, const char *cause)
{
    return error_set(file->err, ERROR_INPUT, "bad_model", "%s", cause);
}

static bool refuse_count(const MeshFile *file, int most, const char *what)
{
    return error_set(file->err, ERROR_INPUT, "bad_model", "it has over %d %s, which is the limit",
                     most, what);
}

bool mesh_file_add_mesh(MeshFile *file, const char *name, const char *material)
{
    if (file->meshes.count == MESH_FILE_MOST_MESHES)
        return refuse_count(file, MESH_FILE_MOST_MESHES, "meshes");
    LIST_PUSH(file->arena, &file->meshes, (Mesh){name, material});
    return true;
}

bool mesh_file_add_triangle(MeshFile *file, size_t mesh, const MeshCorner corners[3])
{
    if (++file->triangles > MESH_FILE_MOST_TRIANGLES)
        return refuse_count(file, MESH_FILE_MOST_TRIANGLES, "triangles");
    Vec3 points[3];
    for (int i = 0; i < 3; i++) {
        points[i] = corners[i].position;
        if (!(vec3_length(points[i]) + fabsf(corners[i].uv[0]) + fabsf(corners[i].uv[1])
              < MOST_NUMBER))
            return mesh_file_refuse(file, "a vertex has a number that is impossibly large");
    }
    Vec3 area = winding_area_vector((Winding){points, 3});
    for (int i = 0; i < 3 && vec3_length(area) > 1e-12; i++) {
        MeshCorner corner = corners[i];
        double length = vec3_length(corner.normal);
        bool fits = length > 1e-6 && length < MOST_NUMBER && vec3_dot(corner.normal, area) > 0;
        corner.normal = vec3_unit(fits ? corner.normal : area);
        LIST_PUSH(file->arena, &file->meshes.items[mesh].corners, corner);
    }
    return true;
}

/* `count` records of `size` bytes at `offset`. It has overrun if they do not fit. */
static Reader records_at(Bytes bytes, size_t offset, size_t count, size_t size)
{
    Reader whole = {bytes};
    reader_bytes(&whole, offset);
    Bytes records = reader_bytes(&whole, count * size);
    return (Reader){records, .overrun = whole.overrun};
}

static const char *name_at(Arena *arena, Bytes bytes, size_t offset, size_t most)
{
    if (offset >= bytes.size)
        return "";
    const char *text = (const char *)bytes.data + offset;
    return arena_text(arena, text,
                      strnlen(text, most < bytes.size - offset ? most : bytes.size - offset));
}

static bool refuse_as_cut_short(const MeshFile *file)
{
    return mesh_file_refuse(file, "it is cut short, or its header is damaged");
}

/* Gives the last mesh the triangles, each of which is three indices of 32 bits. */
static bool add_indexed(MeshFile *file, Reader triangles, const MeshCorner *vertices, size_t count)
{
    while (reader_left(&triangles)) {
        MeshCorner corners[3];
        for (int i = 0; i < 3; i++) {
            uint32_t index = reader_u32(&triangles);
            if (index >= count)
                return mesh_file_refuse(file, "a triangle names a vertex that is not there");
            corners[i] = vertices[index];
        }
        if (!mesh_file_add_triangle(file, file->meshes.count - 1, corners))
            return false;
    }
    return true;
}

static MeshCorner md3_vertex(Reader *places, Reader *coordinates)
{
    MeshCorner vertex = {.colour = {255, 255, 255, 255}};
    for (int axis = 0; axis < 3; axis++)
        vertex.position.at[axis] = (int16_t)reader_u16(places) / 64.0;
    double sines[2], cosines[2]; /* from the pole, and round it */
    for (int i = 0; i < 2; i++) {
        sine_and_cosine(reader_u8(places) * 360.0 / 255, &sines[i], &cosines[i]);
        vertex.uv[i] = reader_f32(coordinates);
    }
    vertex.normal = vec3(cosines[1] * sines[0], sines[1] * sines[0], cosines[0]);
    return vertex;
}

/* Takes one surface off `rest`. */
static bool md3_read_surface(MeshFile *file, Reader *rest)
{
    enum { FRAMES, SHADERS, VERTICES, TRIANGLES, TRIANGLES_AT, SHADERS_AT, UVS_AT, PLACES_AT, END };
    enum { HEADER_BYTES = 108 };
    Reader header = *rest;
    reader_bytes(&header, 4 + NAME_BYTES + 4);
    size_t field[END + 1];
    for (int i = 0; i <= END; i++)
        field[i] = reader_u32(&header);
    Bytes surface = reader_bytes(rest, field[END]);
    size_t count = field[VERTICES];
    Reader triangles = records_at(surface, field[TRIANGLES_AT], field[TRIANGLES], 12),
           coordinates = records_at(surface, field[UVS_AT], count, 8);
    if (surface.size < HEADER_BYTES || triangles.overrun || coordinates.overrun)
        return refuse_as_cut_short(file);
    if (file->frame >= field[FRAMES])
        return error_set(file->err, ERROR_INPUT, "bad_model", "it has no frame %u, but only %zu",
                         file->frame, field[FRAMES]);
    Reader places = records_at(surface, field[PLACES_AT] + 8 * count * file->frame, count, 8);
    if (places.overrun)
        return refuse_as_cut_short(file);
    MeshCorner *vertices = NEW(file->arena, MeshCorner, count);
    for (size_t i = 0; i < count; i++)
        vertices[i] = md3_vertex(&places, &coordinates);
    /* Some exporters write a shader and do not count it. */
    bool has_shader = field[SHADERS] || field[SHADERS_AT] + NAME_BYTES + 4 == field[TRIANGLES_AT];
    const char *shader =
        has_shader ? name_at(file->arena, surface, field[SHADERS_AT], NAME_BYTES) : "";
    return mesh_file_add_mesh(file, name_at(file->arena, surface, 4, NAME_BYTES), shader)
           && add_indexed(file, triangles, vertices, count);
}

static bool md3_read(MeshFile *file)
{
    enum { VERSION = 15, SURFACES = 84, SURFACES_AT = 100 };
    if (!bytes_start_with(file->bytes, "IDP3") || reader_u32(&(Reader){file->bytes, 4}) != VERSION)
        return mesh_file_refuse(file, "it is no MD3 of version 15");
    Reader header = records_at(file->bytes, SURFACES, 1, SURFACES_AT + 4 - SURFACES),
           rest = {file->bytes};
    uint32_t count = reader_u32(&header);
    reader_bytes(&header, SURFACES_AT - SURFACES - 4);
    reader_bytes(&rest, reader_u32(&header));
    if (header.overrun || rest.overrun)
        return refuse_as_cut_short(file);
    for (; count; count--)
        if (!md3_read_surface(file, &rest))
            return false;
    return true;
}

/* One of the arrays that hold a part of each vertex. Those of the skeleton are passed over. */
static bool iqm_read_array(MeshFile *file, Reader *arrays, MeshCorner *vertices, size_t count)
{
    enum { POSITION, UV, NORMAL, COLOUR = 6, AS_BYTES = 1, AS_FLOATS = 7 };
    uint32_t type = reader_u32(arrays);
    reader_u32(arrays);
    uint32_t format = reader_u32(arrays), size = reader_u32(arrays), offset = reader_u32(arrays);
    bool is_colour = type == COLOUR && format == AS_BYTES && size == 4;
    if (type > NORMAL && !is_colour)
        return true;
    if (!is_colour && (format != AS_FLOATS || size != (type == UV ? 2 : 3)))
        return mesh_file_refuse(file, "its vertices are not stored as floats");
    Reader values = records_at(file->bytes, offset, count, is_colour ? 4 : 4 * size);
    for (MeshCorner *vertex = vertices; vertex < vertices + count; vertex++) {
        for (uint32_t i = 0; i < size; i++) {
            if (is_colour)
                vertex->colour[i] = reader_u8(&values);
            else if (type == UV)
                vertex->uv[i] = reader_f32(&values);
            else
                (type == POSITION ? &vertex->position : &vertex->normal)->at[i] =
                    reader_f32(&values);
        }
    }
    return !values.overrun || refuse_as_cut_short(file);
}

static bool iqm_read(MeshFile *file)
{
    enum { VERSION, TEXT = 3, TEXT_AT, MESHES, MESHES_AT, ARRAYS, VERTICES, ARRAYS_AT };
    enum { TRIANGLES = ARRAYS_AT + 1, TRIANGLES_AT, MOST_ARRAYS = 64, LONGEST_NAME = 256 };
    Reader header = records_at(file->bytes, 16, TRIANGLES_AT + 1, 4);
    size_t field[TRIANGLES_AT + 1];
    for (int i = 0; i <= TRIANGLES_AT; i++)
        field[i] = reader_u32(&header);
    if (!bytes_start_with(file->bytes, "INTERQUAKEMODEL") || field[VERSION] != 2)
        return mesh_file_refuse(file, "it is no IQM of version 2");
    Reader text = records_at(file->bytes, field[TEXT_AT], field[TEXT], 1),
           meshes = records_at(file->bytes, field[MESHES_AT], field[MESHES], 24),
           arrays = records_at(file->bytes, field[ARRAYS_AT], field[ARRAYS], 20),
           triangles = records_at(file->bytes, field[TRIANGLES_AT], field[TRIANGLES], 12);
    if (text.overrun || meshes.overrun || arrays.overrun || triangles.overrun
        || field[VERTICES] > file->bytes.size / 12 || field[ARRAYS] > MOST_ARRAYS)
        return refuse_as_cut_short(file);
    MeshCorner *vertices = NEW(file->arena, MeshCorner, field[VERTICES]);
    for (size_t i = 0; i < field[VERTICES]; i++)
        memset(vertices[i].colour, 255, sizeof vertices[i].colour);
    while (reader_left(&arrays))
        if (!iqm_read_array(file, &arrays, vertices, field[VERTICES]))
            return false;
    while (reader_left(&meshes)) {
        const char *name = name_at(file->arena, text.bytes, reader_u32(&meshes), LONGEST_NAME);
        const char *material = name_at(file->arena, text.bytes, reader_u32(&meshes), LONGEST_NAME);
        reader_u64(&meshes);
        size_t first = reader_u32(&meshes);
        Reader own = records_at(triangles.bytes, 12 * first, reader_u32(&meshes), 12);
        if (own.overrun)
            return refuse_as_cut_short(file);
        if (!mesh_file_add_mesh(file, name, material)
            || !add_indexed(file, own, vertices, field[VERTICES]))
            return false;
    }
    return true;
}

static MeshCorner corner_of(const KmdlVertex *vertex)
{
    const float *at = vertex->position, *normal = vertex->normal;
    return (MeshCorner){vec3(at[0], at[1], at[2]),
                        vec3(normal[0], normal[1], normal[2]),
                        {vertex->uv[0], vertex->uv[1]},
                        {255, 255, 255, 255}};
}

static bool obj_read_meshes(MeshFile *file)
{
    SourceText text;
    Kmdl model = {0};
    if (!source_text_open(file->name, file->bytes, &text, file->err)
        || !obj_read(file->arena, &text, (ObjOptions){1, .is_z_up = true}, &model, file->err))
        return false;
    for (size_t i = 0; i < model.meshes.count; i++) {
        const KmdlMesh *mesh = &model.meshes.items[i];
        if (!mesh_file_add_mesh(file, mesh->material, mesh->material))
            return false;
        for (size_t k = 0; k < mesh->indices.count; k += 3) {
            MeshCorner corners[3];
            for (size_t n = 0; n < 3; n++)
                corners[n] = corner_of(&model.vertices.items[mesh->indices.items[k + 2 - n]]);
            if (!mesh_file_add_triangle(file, i, corners))
                return false;
        }
    }
    return true;
}

bool mesh_file_read(MeshFile *file)
{
    static const struct {
        const char *extension;
        bool (*read)(MeshFile *file);
    } FORMATS[] = {
        {".ase", ase_read}, {".md3", md3_read}, {".iqm", iqm_read}, {".obj", obj_read_meshes}};
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (text_ends_any_case(file->name, FORMATS[i].extension))
            return FORMATS[i].read(file)
                   && (file->triangles || mesh_file_refuse(file, "it has no triangles"));
    return mesh_file_refuse(file, "only ASE, MD3, IQM and OBJ files can be built into a level");
}
