/* From the lumps of an IBSP or FBSP to a Level. No count, index or number in it is trusted. */
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/loader.h"
#include "compilers/formats/quake3/ibsp.h"

enum { MOST_PATCH_SIDE = 1 << 10, MOST_COORDINATE = 1 << 24, FOLIAGE = 5, SHARED_INDICES = 64 };

static int32_t read_integer(Loader *loader)
{
    return (int32_t)reader_u32(&loader->reader);
}

static uint32_t read_index(Loader *loader, IbspLump into)
{
    return loader_index(loader, reader_u32(&loader->reader), into);
}

static Range read_range(Loader *loader, IbspLump into)
{
    uint32_t first = reader_u32(&loader->reader);
    return loader_range(loader, first, reader_u32(&loader->reader), into);
}

static int layers_of(const Loader *loader)
{
    return ibsp_layer_count(loader->file->format);
}

/* Released maps hold NaN where engines do not mind it. */
static float read_loosely(Loader *loader)
{
    float value = reader_f32(&loader->reader);
    return isfinite(value) ? value : 0;
}

static Vec3 read_loose_vector(Loader *loader)
{
    Vec3 vector;
    for (int axis = 0; axis < 3; axis++)
        vector.at[axis] = read_loosely(loader);
    return vector;
}

static Box read_integer_box(Loader *loader)
{
    Box box;
    for (int axis = 0; axis < 3; axis++)
        box.mins.at[axis] = read_integer(loader);
    for (int axis = 0; axis < 3; axis++)
        box.maxs.at[axis] = read_integer(loader);
    return box;
}

static const char *read_name(Loader *loader)
{
    const char *name = (const char *)reader_bytes(&loader->reader, IBSP_NAME_BYTES).data;
    return arena_text(loader->arena, name, strnlen(name, IBSP_NAME_BYTES));
}

static void read_shader(Loader *loader)
{
    Level *level = loader->level;
    Material material = material_default(read_name(loader));
    material.shader_flags = reader_u32(&loader->reader);
    material.shader_contents = reader_u32(&loader->reader);
    material.translucent = material.shader_contents & HOLDS_TRANSLUCENT;
    Mapping mapping = {.flags = flags_of_shader(material.shader_flags, material.shader_contents),
                       .material = (uint32_t)level->materials.count};
    LIST_PUSH(loader->arena, &level->materials, material);
    LIST_PUSH(loader->arena, &level->mappings, mapping);
}

static void read_plane(Loader *loader)
{
    LIST_PUSH(loader->arena, &loader->level->planes, loader_plane(loader));
}

static void read_node(Loader *loader)
{
    Node node = {.plane = read_index(loader, IBSP_PLANES)};
    for (int side = 0; side < 2; side++)
        node.children[side] = loader_child(loader, read_integer(loader), IBSP_NODES, IBSP_LEAVES);
    node.bounds = read_integer_box(loader);
    LIST_PUSH(loader->arena, &loader->level->nodes, node);
}

static void read_leaf(Loader *loader)
{
    Level *level = loader->level;
    Leaf leaf = {.cluster = read_integer(loader)};
    leaf.area = read_integer(loader);
    leaf.bounds = read_integer_box(loader);
    leaf.faces = read_range(loader, IBSP_LEAF_SURFACES);
    leaf.brushes = read_range(loader, IBSP_LEAF_BRUSHES);
    leaf.contents = leaf.cluster < 0 ? CONTENTS_SOLID : 0;
    loader_demand(loader, leaf.cluster >= NO_CLUSTER
                              && leaf.cluster < (int64_t)loader->counts[IBSP_LEAVES]);
    if (leaf.cluster >= (int64_t)level->cluster_count)
        level->cluster_count = (uint32_t)leaf.cluster + 1;
    LIST_PUSH(loader->arena, &level->leaves, leaf);
}

static void read_leaf_surface(Loader *loader)
{
    LIST_PUSH(loader->arena, &loader->level->leaf_faces, read_index(loader, IBSP_SURFACES));
}

static void read_leaf_brush(Loader *loader)
{
    LIST_PUSH(loader->arena, &loader->level->leaf_brushes, read_index(loader, IBSP_BRUSHES));
}

static void read_model(Loader *loader)
{
    Level *level = loader->level;
    Model model = {.bounds = reader_box(&loader->reader)};
    model.faces = read_range(loader, IBSP_SURFACES);
    Range brushes = read_range(loader, IBSP_BRUSHES);
    if (level->models.count && !loader->reader.overrun) {
        model.head = -1 - (int32_t)level->leaves.count;
        LIST_PUSH(loader->arena, &level->leaves,
                  (Leaf){.cluster = NO_CLUSTER,
                         .brushes = {(uint32_t)level->leaf_brushes.count, brushes.count},
                         .bounds = model.bounds,
                         .area = NO_AREA});
        for (uint32_t i = 0; i < brushes.count; i++)
            LIST_PUSH(loader->arena, &level->leaf_brushes, brushes.first + i);
    }
    LIST_PUSH(loader->arena, &level->models, model);
}

static void read_brush(Loader *loader)
{
    Brush brush = {.sides = read_range(loader, IBSP_BRUSH_SIDES)};
    brush.material = read_index(loader, IBSP_SHADERS);
    if (loader->reader.overrun)
        return;
    const Material *material = &loader->level->materials.items[brush.material];
    brush.contents = contents_of_shader(material->shader_flags, material->shader_contents);
    LIST_PUSH(loader->arena, &loader->level->brushes, brush);
}

/* The file does not say which sides are bevels; they just have no polygon. */
static void read_side(Loader *loader)
{
    BrushSide side = {.plane = read_index(loader, IBSP_PLANES)};
    side.mapping = (int32_t)read_index(loader, IBSP_SHADERS);
    LIST_PUSH(loader->arena, &loader->level->sides, side);
}

static void read_vertex(Loader *loader)
{
    DrawVertex vertex = {reader_vec3(&loader->reader)};
    loader_demand(loader, box_holds(box_grown((Box){0}, MOST_COORDINATE), vertex.position));
    for (int row = 0; row < 2; row++)
        vertex.uv[row] = read_loosely(loader);
    for (int layer = 0; layer < layers_of(loader); layer++)
        for (int row = 0; row < 2; row++)
            vertex.light_uv[layer][row] = read_loosely(loader);
    vertex.normal = read_loose_vector(loader);
    for (int layer = 0; layer < layers_of(loader); layer++)
        for (int channel = 0; channel < 4; channel++)
            vertex.colours[layer][channel] = reader_u8(&loader->reader);
    LIST_PUSH(loader->arena, &loader->level->drawings.vertices, vertex);
}

static void read_corner(Loader *loader)
{
    LIST_PUSH(loader->arena, &loader->level->drawings.indices, reader_u32(&loader->reader));
}

static void read_fog(Loader *loader)
{
    Fog fog = {read_name(loader)};
    fog.brush = read_integer(loader);
    fog.visible_side = read_integer(loader);
    loader_demand(loader, fog.brush >= -1 && fog.brush < (int64_t)loader->counts[IBSP_BRUSHES]);
    if (loader->reader.overrun || fog.brush < 0
        || (uint32_t)fog.visible_side >= loader->level->brushes.items[fog.brush].sides.count)
        fog.visible_side = -1;
    LIST_PUSH(loader->arena, &loader->level->drawings.fogs, fog);
}

static void read_layers(Loader *loader, Face *face, Drawing *drawing)
{
    for (int layer = 0; layer < MOST_STYLES; layer++) {
        face->styles[layer] = drawing->vertex_styles[layer] = layer ? NO_STYLE : 0;
        drawing->pages[layer] = NO_PAGE;
    }
    for (int i = 0; layers_of(loader) > 1 && i < 2 * MOST_STYLES; i++)
        (i < MOST_STYLES ? face->styles : drawing->vertex_styles)[i % MOST_STYLES] =
            reader_u8(&loader->reader);
    for (int layer = 0; layer < layers_of(loader); layer++)
        drawing->pages[layer] = read_integer(loader);
    for (int row = 0; row < 2; row++)
        for (int layer = 0; layer < layers_of(loader); layer++)
            drawing->page_corners[layer][row] = reader_u32(&loader->reader);
    for (int row = 0; row < 2; row++)
        drawing->page_size[row] = reader_u32(&loader->reader);
}

static void check_shape(Loader *loader, Drawing *drawing)
{
    const uint32_t *size = drawing->patch_size;
    if (drawing->kind == DRAWING_PATCH) {
        for (int row = 0; row < 2; row++)
            loader_demand(loader, size[row] % 2 && size[row] >= 3 && size[row] <= MOST_PATCH_SIDE);
        loader_demand(loader, (uint64_t)size[0] * size[1] <= drawing->vertices.count);
    }
    if (drawing->kind != DRAWING_PLANAR && drawing->kind != DRAWING_MESH)
        drawing->indices = (Range){0};
    loader_demand(loader, drawing->indices.count % 3 == 0);
    const IndexList *indices = &loader->level->drawings.indices;
    for (uint32_t i = 0; i < drawing->indices.count && !loader->reader.overrun; i++)
        loader_demand(loader, indices->items[drawing->indices.first + i] < drawing->vertices.count);
}

static void read_surface(Loader *loader)
{
    Level *level = loader->level;
    Drawing *drawing = &level->drawings.of_face[level->faces.count];
    Face face = {.mapping = read_index(loader, IBSP_SHADERS), .lightmap_offset = NO_LIGHTMAP};
    /* The original compiler leaves a flare's fog at 0, even in a level that has none. */
    uint32_t fog = reader_u32(&loader->reader), kind = reader_u32(&loader->reader);
    drawing->fog = fog < loader->counts[IBSP_FOGS] ? (int32_t)fog : NO_FOG;
    loader_demand(loader, kind <= FOLIAGE);
    drawing->kind = kind < FOLIAGE ? (DrawingKind)kind : DRAWING_NONE;
    drawing->vertices = read_range(loader, IBSP_VERTICES);
    /* Surfaces of one shape share their indices, so these ranges overlap as no others do. */
    drawing->indices = read_range(loader, IBSP_INDICES);
    loader->claimed[IBSP_INDICES] -=
        drawing->indices.count - drawing->indices.count / SHARED_INDICES;
    read_layers(loader, &face, drawing);
    drawing->origin = read_loose_vector(loader);
    for (int i = 0; i < 3; i++)
        drawing->vectors[i] = read_loose_vector(loader);
    for (int row = 0; row < 2; row++)
        drawing->patch_size[row] = reader_u32(&loader->reader);
    check_shape(loader, drawing);
    LIST_PUSH(loader->arena, &level->faces, face);
}

static void reserve_lists(Loader *loader)
{
    Level *level = loader->level;
    LIST_RESERVE(loader->arena, &level->planes, loader->counts[IBSP_PLANES]);
    LIST_RESERVE(loader->arena, &level->sides, loader->counts[IBSP_BRUSH_SIDES]);
    LIST_RESERVE(loader->arena, &level->faces, loader->counts[IBSP_SURFACES]);
    LIST_RESERVE(loader->arena, &level->drawings.vertices, loader->counts[IBSP_VERTICES] + 1);
    LIST_RESERVE(loader->arena, &level->drawings.indices, loader->counts[IBSP_INDICES] + 1);
    level->drawings.of_face = NEW(loader->arena, Drawing, loader->counts[IBSP_SURFACES]);
}

bool ibsp_read_level(Arena *arena, const LevelFile *file, Level *out, Error *err)
{
    /* Each stands after those whose records it looks into. The last three are only counted. */
    LumpReader readers[] = {
        {IBSP_SHADERS, .read = read_shader},
        {IBSP_PLANES, .read = read_plane},
        {IBSP_NODES, .read = read_node},
        {IBSP_LEAVES, .read = read_leaf},
        {IBSP_LEAF_SURFACES, .read = read_leaf_surface},
        {IBSP_LEAF_BRUSHES, .read = read_leaf_brush},
        {IBSP_MODELS, .read = read_model},
        {IBSP_BRUSHES, .read = read_brush},
        {IBSP_BRUSH_SIDES, .read = read_side},
        {IBSP_VERTICES, .read = read_vertex},
        {IBSP_INDICES, .read = read_corner},
        {IBSP_FOGS, .read = read_fog},
        {IBSP_SURFACES, .read = read_surface},
        {IBSP_LIGHTMAPS},
        {IBSP_LIGHT_GRID},
        {FBSP_LIGHT_ARRAY},
    };
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        readers[i].size = ibsp_record_size(file->format, readers[i].lump);
    *out = (Level){.dialect = DIALECT_QUAKE3};
    LIST_PUSH(arena, &out->groups, (Group){GROUP_WORLD});
    LIST_PUSH(arena, &out->sections, (Section){"world"});
    Loader loader = {.arena = arena, .file = file, .level = out};
    if (!loader_count(&loader, readers, COUNT_OF(readers), err))
        return false;
    if (!loader.counts[IBSP_NODES])
        return lump_corrupt(err, file->format, IBSP_NODES, "is empty");
    reserve_lists(&loader);
    out->drawings.page_side = ibsp_page_side(file->format);
    out->drawings.page_count = (uint32_t)loader.counts[IBSP_LIGHTMAPS];
    out->drawings.pages = file->lumps[IBSP_LIGHTMAPS];
    return loader_read(&loader, readers, COUNT_OF(readers) - 3, UINT32_MAX, err)
           && loader_check_trees(&loader, IBSP_MODELS, IBSP_NODES, err);
}
