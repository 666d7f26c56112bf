/* From the lumps of a .kbsp to a Level. No count, index or number in the file is trusted. */
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/loader.h"

enum { MOST_LIGHTMAP_SIDE = KBSP_ATLAS_SIDE, MOST_TEXTURE_SIDE = 1 << 16 };

static uint32_t read_index(Loader *loader, Lump into)
{
    return loader_index(loader, reader_u32(&loader->reader), into);
}

static Range read_range(Loader *loader, Lump into)
{
    uint32_t first = reader_u32(&loader->reader);
    return loader_range(loader, first, reader_u32(&loader->reader), into);
}

static int32_t read_child(Loader *loader)
{
    return loader_child(loader, (int32_t)reader_u32(&loader->reader), LUMP_NODES, LUMP_LEAVES);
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
    LIST_PUSH(loader->arena, &loader->level->planes, loader_plane(loader));
}

static void read_edge(Loader *loader)
{
    for (int end = 0; end < 2; end++)
        LIST_PUSH(loader->arena, &loader->edges, read_index(loader, LUMP_VERTICES));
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
        loader_demand(loader, face.lightmap_size[axis] <= MOST_LIGHTMAP_SIDE);
    }
    LIST_PUSH(loader->arena, &loader->level->faces, face);
}

static void read_node(Loader *loader)
{
    Node node = {.plane = read_index(loader, LUMP_PLANES)};
    node.children[0] = read_child(loader);
    node.children[1] = read_child(loader);
    node.bounds = reader_short_box(&loader->reader);
    LIST_PUSH(loader->arena, &loader->level->nodes, node);
}

static void read_leaf(Loader *loader)
{
    Reader *reader = &loader->reader;
    Leaf leaf = {.contents = reader_u32(reader)};
    uint32_t first_face = reader_u32(reader), first_brush = reader_u32(reader);
    leaf.faces = loader_range(loader, first_face, reader_u16(reader), LUMP_LEAF_FACES);
    leaf.brushes = loader_range(loader, first_brush, reader_u16(reader), LUMP_LEAF_BRUSHES);
    leaf.cluster = (int16_t)reader_u16(reader);
    loader_demand(loader, leaf.cluster >= NO_CLUSTER);
    reader_u16(reader);
    leaf.bounds = reader_short_box(reader);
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
    loader_demand(loader, side.mapping == NO_MAPPING
                              || (uint32_t)side.mapping < loader->counts[LUMP_TEXINFO]);
    LIST_PUSH(loader->arena, &loader->level->sides, side);
}

static void read_mapping(Loader *loader)
{
    Mapping mapping;
    reader_projections(&loader->reader, mapping.texture);
    reader_projections(&loader->reader, mapping.lightmap);
    mapping.flags = reader_u32(&loader->reader);
    mapping.material = read_index(loader, LUMP_TEXDATA);
    LIST_PUSH(loader->arena, &loader->level->mappings, mapping);
}

static void read_material(Loader *loader)
{
    Reader *reader = &loader->reader;
    Vec3 reflectivity = reader_vec3(reader);
    Material material = material_default(
        name_at(loader->arena, loader->file->lumps[LUMP_TEXDATA_STRINGS], reader_u32(reader)));
    for (int channel = 0; channel < 3; channel++)
        material.reflectivity.at[channel] = clamp(reflectivity.at[channel], 0, 1);
    material.width = (uint32_t)clamp(reader_u32(reader), 1, MOST_TEXTURE_SIDE);
    material.height = (uint32_t)clamp(reader_u32(reader), 1, MOST_TEXTURE_SIDE);
    LIST_PUSH(loader->arena, &loader->level->materials, material);
}

static const LumpReader ARRAYS[] = {
    {LUMP_PLANES, 20, read_plane},
    {LUMP_VERTICES, 12, loader_read_vertex},
    {LUMP_EDGES, 8, read_edge},
    {LUMP_SURFEDGES, 4, loader_read_surfedge},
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

static bool read_arrays(Loader *loader, uint32_t which, Error *err)
{
    if (!loader_count(loader, ARRAYS, COUNT_OF(ARRAYS), err))
        return false;
    Level *level = loader->level;
    LIST_RESERVE(loader->arena, &level->planes, loader->counts[LUMP_PLANES]);
    LIST_RESERVE(loader->arena, &level->vertices, loader->counts[LUMP_VERTICES]);
    LIST_RESERVE(loader->arena, &loader->edges, 2 * loader->counts[LUMP_EDGES]);
    LIST_RESERVE(loader->arena, &level->corners, loader->counts[LUMP_SURFEDGES]);
    LIST_RESERVE(loader->arena, &level->faces, loader->counts[LUMP_FACES]);
    LIST_RESERVE(loader->arena, &level->sides, loader->counts[LUMP_BRUSH_SIDES]);
    LIST_RESERVE(loader->arena, &level->mappings, loader->counts[LUMP_TEXINFO]);
    return loader_read(loader, ARRAYS, COUNT_OF(ARRAYS), which, err)
           && loader_check_trees(loader, LUMP_MODELS, LUMP_NODES, err);
}

static bool read_sections(Loader *loader, Error *err)
{
    Reader reader = {loader->file->lumps[LUMP_SECTIONS]};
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
    return (count && !records.overrun)
           || lump_corrupt(err, FORMAT_KBSP, LUMP_SECTIONS, "is cut short");
}

/* Stores each u16 of the lump at `first`, then `stride` bytes further on, and so on. */
static bool read_section_numbers(Loader *loader, Lump lump, size_t count, uint32_t *first,
                                 size_t stride, Error *err)
{
    Reader reader = {loader->file->lumps[lump]};
    if (reader.bytes.size && reader.bytes.size != 2 * count)
        return lump_corrupt(err, FORMAT_KBSP, lump, "has the wrong length");
    for (size_t i = 0; reader_left(&reader); i++) {
        uint32_t section = reader_u16(&reader);
        if (section >= loader->level->sections.count)
            return lump_corrupt(err, FORMAT_KBSP, lump, "names a missing section");
        memcpy((char *)first + i * stride, &section, sizeof section);
    }
    return true;
}

bool kbsp_read_tree(Arena *arena, const LevelFile *kbsp, Level *out, Error *err)
{
    enum { TREE = 1 << LUMP_PLANES | 1 << LUMP_NODES | 1 << LUMP_LEAVES | 1 << LUMP_MODELS };
    *out = (Level){.dialect = DIALECT_KEROSENE};
    Loader loader = {.arena = arena, .file = kbsp, .level = out};
    return read_arrays(&loader, TREE, err);
}

bool kbsp_read_level(Arena *arena, const LevelFile *kbsp, Level *out, Error *err)
{
    *out = (Level){.dialect = DIALECT_KEROSENE};
    Loader loader = {.arena = arena, .file = kbsp, .level = out};
    LIST_PUSH(arena, &out->groups, (Group){GROUP_WORLD});
    return read_arrays(&loader, UINT32_MAX, err) && read_sections(&loader, err)
           && read_section_numbers(&loader, LUMP_FACE_SECTIONS, out->faces.count,
                                   out->faces.count ? &out->faces.items->section : NULL,
                                   sizeof(Face), err)
           && read_section_numbers(&loader, LUMP_BRUSH_SECTIONS, out->brushes.count,
                                   out->brushes.count ? &out->brushes.items->section : NULL,
                                   sizeof(Brush), err);
}
