/* From the lumps of a .kbsp to a Level. No count, index or number in the file is trusted. */
#include "compilers/formats/kbsp.h"
#include "compilers/formats/records.h"

enum { MOST_LIGHTMAP_SIDE = KBSP_ATLAS_SIDE, MOST_TEXTURE_SIDE = 1 << 16 };

typedef struct {
    Arena *arena;
    const Kbsp *kbsp;
    Level *level;
    size_t counts[LUMP_COUNT];
    Reader reader; /* of the lump in hand; a bad value counts as an overrun */
    IndexList edges;
} Loader;

typedef void RecordReader(Loader *loader);

static void demand(Loader *loader, bool condition)
{
    loader->reader.overrun |= !condition;
}

static uint32_t read_index(Loader *loader, Lump into)
{
    uint32_t index = reader_u32(&loader->reader);
    demand(loader, index < loader->counts[into]);
    return index;
}

static Range checked_range(Loader *loader, uint32_t first, uint32_t count, Lump into)
{
    demand(loader, (uint64_t)first + count <= loader->counts[into]);
    return (Range){first, count};
}

static Range read_range(Loader *loader, Lump into)
{
    uint32_t first = reader_u32(&loader->reader);
    return checked_range(loader, first, reader_u32(&loader->reader), into);
}

static int32_t read_child(Loader *loader)
{
    int32_t child = (int32_t)reader_u32(&loader->reader);
    demand(loader, child >= 0 ? (size_t)child < loader->counts[LUMP_NODES]
                              : (size_t)(-1 - child) < loader->counts[LUMP_LEAVES]);
    return child;
}

static Box read_short_box(Reader *reader)
{
    Box box;
    for (int axis = 0; axis < 3; axis++)
        box.mins.at[axis] = (int16_t)reader_u16(reader);
    for (int axis = 0; axis < 3; axis++)
        box.maxs.at[axis] = (int16_t)reader_u16(reader);
    return box;
}

static const char *name_at(Arena *arena, Bytes names, size_t offset)
{
    if (offset >= names.size)
        return "";
    const char *name = (const char *)names.data + offset;
    return arena_text(arena, name, strnlen(name, names.size - offset));
}

static void read_plane(Loader *loader)
{
    Plane plane = {reader_vec3(&loader->reader)};
    plane.distance = reader_finite(&loader->reader);
    demand(loader, fabs(vec3_length(plane.normal) - 1) < 0.01);
    LIST_PUSH(loader->arena, &loader->level->planes, plane);
}

static void read_vertex(Loader *loader)
{
    Vec3 vertex = reader_vec3(&loader->reader);
    demand(loader, vec3_length(vertex) < 16.0 * KBSP_MOST_COORDINATE);
    LIST_PUSH(loader->arena, &loader->level->vertices, vertex);
}

static void read_edge(Loader *loader)
{
    for (int end = 0; end < 2; end++)
        LIST_PUSH(loader->arena, &loader->edges, read_index(loader, LUMP_VERTICES));
}

static void read_surfedge(Loader *loader)
{
    int64_t edge = (int32_t)reader_u32(&loader->reader);
    size_t end = (size_t)(edge >= 0 ? 2 * edge : -2 * edge + 1);
    demand(loader, end < loader->edges.count);
    if (end < loader->edges.count)
        LIST_PUSH(loader->arena, &loader->level->corners, loader->edges.items[end]);
}

/* Writers pair their planes, but nothing makes them. */
static uint32_t reversed_plane(Loader *loader, uint32_t index)
{
    Level *level = loader->level;
    Plane wanted = plane_flipped(level->planes.items[index]);
    if ((index ^ 1) < loader->counts[LUMP_PLANES]) {
        Plane twin = level->planes.items[index ^ 1];
        if (twin.distance == wanted.distance && vec3_distance(twin.normal, wanted.normal) == 0)
            return index ^ 1;
    }
    LIST_PUSH(loader->arena, &level->planes, wanted);
    return (uint32_t)level->planes.count - 1;
}

static void read_face(Loader *loader)
{
    Reader *reader = &loader->reader;
    Face face = {.plane = read_index(loader, LUMP_PLANES)};
    if (reader_u32(reader) & 0xFF && !reader->overrun)
        face.plane = reversed_plane(loader, face.plane);
    face.corners = read_range(loader, LUMP_SURFEDGES);
    face.mapping = read_index(loader, LUMP_TEXINFO);
    reader_u32(reader);
    face.lightmap_offset = (int32_t)reader_u32(reader);
    if (face.lightmap_offset < 0)
        face.lightmap_offset = NO_LIGHTMAP;
    for (int axis = 0; axis < 2; axis++)
        face.lightmap_mins[axis] = (int32_t)reader_u32(reader);
    for (int axis = 0; axis < 2; axis++) {
        face.lightmap_size[axis] = reader_u32(reader);
        demand(loader, face.lightmap_size[axis] <= MOST_LIGHTMAP_SIDE);
    }
    LIST_PUSH(loader->arena, &loader->level->faces, face);
}

static void read_node(Loader *loader)
{
    Node node = {.plane = read_index(loader, LUMP_PLANES)};
    node.children[0] = read_child(loader);
    node.children[1] = read_child(loader);
    node.bounds = read_short_box(&loader->reader);
    LIST_PUSH(loader->arena, &loader->level->nodes, node);
}

static void read_leaf(Loader *loader)
{
    Reader *reader = &loader->reader;
    Leaf leaf = {.contents = reader_u32(reader)};
    uint32_t first_face = reader_u32(reader), first_brush = reader_u32(reader);
    leaf.faces = checked_range(loader, first_face, reader_u16(reader), LUMP_LEAF_FACES);
    leaf.brushes = checked_range(loader, first_brush, reader_u16(reader), LUMP_LEAF_BRUSHES);
    leaf.cluster = (int16_t)reader_u16(reader);
    demand(loader, leaf.cluster >= NO_CLUSTER);
    reader_u16(reader);
    leaf.bounds = read_short_box(reader);
    if (leaf.cluster >= (int32_t)loader->level->cluster_count)
        loader->level->cluster_count = (uint32_t)leaf.cluster + 1;
    LIST_PUSH(loader->arena, &loader->level->leaves, leaf);
}

static void read_leaf_face(Loader *loader)
{
    LIST_PUSH(loader->arena, &loader->level->leaf_faces, read_index(loader, LUMP_FACES));
}

static void read_leaf_brush(Loader *loader)
{
    LIST_PUSH(loader->arena, &loader->level->leaf_brushes, read_index(loader, LUMP_BRUSHES));
}

static void read_model(Loader *loader)
{
    Model model = {.bounds = reader_box(&loader->reader)};
    model.origin = reader_vec3(&loader->reader);
    model.head = read_child(loader);
    model.faces = read_range(loader, LUMP_FACES);
    LIST_PUSH(loader->arena, &loader->level->models, model);
}

static void read_brush(Loader *loader)
{
    Brush brush = {.sides = read_range(loader, LUMP_BRUSH_SIDES)};
    brush.contents = reader_u32(&loader->reader);
    LIST_PUSH(loader->arena, &loader->level->brushes, brush);
}

static void read_side(Loader *loader)
{
    BrushSide side = {.plane = read_index(loader, LUMP_PLANES)};
    side.mapping = (int32_t)reader_u32(&loader->reader);
    side.bevel = reader_u32(&loader->reader) != 0;
    demand(loader,
           side.mapping == NO_MAPPING || (uint32_t)side.mapping < loader->counts[LUMP_TEXINFO]);
    LIST_PUSH(loader->arena, &loader->level->sides, side);
}

static void read_projections(Reader *reader, Projection rows[2])
{
    for (int row = 0; row < 2; row++) {
        rows[row].axis = reader_vec3(reader);
        rows[row].offset = reader_finite(reader);
    }
}

static void read_mapping(Loader *loader)
{
    Mapping mapping;
    read_projections(&loader->reader, mapping.texture);
    read_projections(&loader->reader, mapping.lightmap);
    mapping.flags = reader_u32(&loader->reader);
    mapping.material = read_index(loader, LUMP_TEXDATA);
    LIST_PUSH(loader->arena, &loader->level->mappings, mapping);
}

static void read_material(Loader *loader)
{
    Reader *reader = &loader->reader;
    Vec3 reflectivity = reader_vec3(reader);
    Material material = material_default(
        name_at(loader->arena, loader->kbsp->lumps[LUMP_TEXDATA_STRINGS], reader_u32(reader)));
    for (int channel = 0; channel < 3; channel++)
        material.reflectivity.at[channel] = clamp(reflectivity.at[channel], 0, 1);
    material.width = (uint32_t)clamp(reader_u32(reader), 1, MOST_TEXTURE_SIDE);
    material.height = (uint32_t)clamp(reader_u32(reader), 1, MOST_TEXTURE_SIDE);
    LIST_PUSH(loader->arena, &loader->level->materials, material);
}

static const struct {
    Lump lump;
    size_t size;
    RecordReader *read;
} ARRAYS[] = {
    {LUMP_PLANES, 20, read_plane},
    {LUMP_VERTICES, 12, read_vertex},
    {LUMP_EDGES, 8, read_edge},
    {LUMP_SURFEDGES, 4, read_surfedge},
    {LUMP_FACES, 52, read_face},
    {LUMP_NODES, 32, read_node},
    {LUMP_LEAVES, 32, read_leaf},
    {LUMP_LEAF_FACES, 4, read_leaf_face},
    {LUMP_LEAF_BRUSHES, 4, read_leaf_brush},
    {LUMP_MODELS, 48, read_model},
    {LUMP_BRUSHES, 12, read_brush},
    {LUMP_BRUSH_SIDES, 12, read_side},
    {LUMP_TEXINFO, 72, read_mapping},
    {LUMP_TEXDATA, 32, read_material},
};

static bool corrupt(Error *err, Lump lump, const char *fault)
{
    return error_set(err, ERROR_INPUT, "corrupt_level", "the %s lump %s", kbsp_lump_name(lump),
                     fault);
}

static bool count_records(Loader *loader, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(ARRAYS); i++) {
        size_t size = loader->kbsp->lumps[ARRAYS[i].lump].size;
        if (size % ARRAYS[i].size)
            return corrupt(err, ARRAYS[i].lump, "ends in the middle of a record");
        loader->counts[ARRAYS[i].lump] = size / ARRAYS[i].size;
    }
    Level *level = loader->level;
    LIST_RESERVE(loader->arena, &level->planes, loader->counts[LUMP_PLANES]);
    LIST_RESERVE(loader->arena, &level->vertices, loader->counts[LUMP_VERTICES]);
    LIST_RESERVE(loader->arena, &loader->edges, 2 * loader->counts[LUMP_EDGES]);
    LIST_RESERVE(loader->arena, &level->corners, loader->counts[LUMP_SURFEDGES]);
    LIST_RESERVE(loader->arena, &level->faces, loader->counts[LUMP_FACES]);
    LIST_RESERVE(loader->arena, &level->sides, loader->counts[LUMP_BRUSH_SIDES]);
    LIST_RESERVE(loader->arena, &level->mappings, loader->counts[LUMP_TEXINFO]);
    return loader->counts[LUMP_MODELS] || corrupt(err, LUMP_MODELS, "has no world");
}

static bool read_arrays(Loader *loader, uint32_t which, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(ARRAYS); i++) {
        Lump lump = ARRAYS[i].lump;
        for (size_t record = 0; (which >> lump & 1) && record < loader->counts[lump]; record++) {
            loader->reader = (Reader){loader->kbsp->lumps[lump], record * ARRAYS[i].size};
            ARRAYS[i].read(loader);
            if (loader->reader.overrun)
                return error_set(err, ERROR_INPUT, "corrupt_level",
                                 "record %zu of the %s lump holds a bad index or number", record,
                                 kbsp_lump_name(lump));
        }
    }
    return true;
}

static bool is_tree(const Level *level, int32_t child, bool *visited, int depth)
{
    if (child < 0)
        return true;
    if (visited[child] || depth > LEVEL_MOST_DEPTH)
        return false;
    visited[child] = true;
    const Node *node = &level->nodes.items[child];
    return is_tree(level, node->children[0], visited, depth + 1)
           && is_tree(level, node->children[1], visited, depth + 1);
}

static bool check_trees(Loader *loader, Error *err)
{
    const Level *level = loader->level;
    bool *visited = NEW(loader->arena, bool, level->nodes.count);
    for (size_t i = 0; i < level->models.count; i++)
        if (!is_tree(level, level->models.items[i].head, visited, 0))
            return corrupt(err, LUMP_NODES, "has a cycle or a shared node, or is too deep");
    return true;
}

static bool read_sections(Loader *loader, Error *err)
{
    Reader reader = {loader->kbsp->lumps[LUMP_SECTIONS]};
    if (!reader.bytes.size) {
        LIST_PUSH(loader->arena, &loader->level->sections, (Section){"world"});
        return true;
    }
    uint32_t count = reader_count(&reader, 32);
    Reader records = {reader_bytes(&reader, (size_t)count * 32)};
    Bytes names = reader_bytes(&reader, reader_left(&reader));
    for (uint32_t i = 0; i < count; i++) {
        Section section = {name_at(loader->arena, names, reader_u32(&records))};
        section.bounds = reader_box(&records);
        reader_u32(&records);
        LIST_PUSH(loader->arena, &loader->level->sections, section);
    }
    return (count && !records.overrun) || corrupt(err, LUMP_SECTIONS, "is cut short");
}

/* Stores each u16 of the lump at `first`, then `stride` bytes further on, and so on. */
static bool read_section_numbers(Loader *loader, Lump lump, size_t count, uint32_t *first,
                                 size_t stride, Error *err)
{
    Reader reader = {loader->kbsp->lumps[lump]};
    if (reader.bytes.size && reader.bytes.size != 2 * count)
        return corrupt(err, lump, "has the wrong length");
    for (size_t i = 0; reader_left(&reader); i++) {
        uint32_t section = reader_u16(&reader);
        if (section >= loader->level->sections.count)
            return corrupt(err, lump, "names a missing section");
        memcpy((char *)first + i * stride, &section, sizeof section);
    }
    return true;
}

bool kbsp_read_tree(Arena *arena, const Kbsp *kbsp, Level *out, Error *err)
{
    enum { TREE = 1 << LUMP_PLANES | 1 << LUMP_NODES | 1 << LUMP_LEAVES | 1 << LUMP_MODELS };
    *out = (Level){.dialect = DIALECT_KEROSENE};
    Loader loader = {.arena = arena, .kbsp = kbsp, .level = out};
    return count_records(&loader, err) && read_arrays(&loader, TREE, err)
           && check_trees(&loader, err);
}

bool kbsp_read_level(Arena *arena, const Kbsp *kbsp, Level *out, Error *err)
{
    *out = (Level){.dialect = DIALECT_KEROSENE};
    Loader loader = {.arena = arena, .kbsp = kbsp, .level = out};
    LIST_PUSH(arena, &out->groups, (Group){GROUP_WORLD});
    return count_records(&loader, err) && read_arrays(&loader, UINT32_MAX, err)
           && check_trees(&loader, err) && read_sections(&loader, err)
           && read_section_numbers(&loader, LUMP_FACE_SECTIONS, out->faces.count,
                                   out->faces.count ? &out->faces.items->section : NULL,
                                   sizeof(Face), err)
           && read_section_numbers(&loader, LUMP_BRUSH_SECTIONS, out->brushes.count,
                                   out->brushes.count ? &out->brushes.items->section : NULL,
                                   sizeof(Brush), err);
}
