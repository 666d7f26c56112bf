/* From a Level to the lumps of an IBSP or FBSP. */
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/formats/records.h"

static void buffer_name(Buffer *out, const char *name)
{
    size_t length = strnlen(name, IBSP_NAME_BYTES - 1);
    buffer_append(out, name, length);
    buffer_zeros(out, IBSP_NAME_BYTES - length);
}

static void buffer_range(Buffer *out, Range range)
{
    buffer_u32(out, range.first);
    buffer_u32(out, range.count);
}

static void buffer_integer_box(Buffer *out, Box box)
{
    if (box_is_empty(box))
        box = (Box){0};
    for (int axis = 0; axis < 3; axis++)
        buffer_u32(out, (uint32_t)(int32_t)floor(box.mins.at[axis]));
    for (int axis = 0; axis < 3; axis++)
        buffer_u32(out, (uint32_t)(int32_t)ceil(box.maxs.at[axis]));
}

static Bytes indices_lump(Arena *arena, const uint32_t *indices, size_t count)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        buffer_u32(&out, indices[i]);
    return buffer_bytes(&out);
}

static Bytes shaders_lump(Arena *arena, const Level *level)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < level->materials.count; i++) {
        buffer_name(&out, level->materials.items[i].name);
        buffer_u32(&out, level->materials.items[i].shader_flags);
        buffer_u32(&out, level->materials.items[i].shader_contents);
    }
    return buffer_bytes(&out);
}

static Bytes planes_lump(Arena *arena, const Level *level)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < level->planes.count; i++) {
        buffer_vec3(&out, level->planes.items[i].normal);
        buffer_f32(&out, level->planes.items[i].distance);
    }
    return buffer_bytes(&out);
}

static Bytes nodes_lump(Arena *arena, const Level *level)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < level->nodes.count; i++) {
        const Node *node = &level->nodes.items[i];
        buffer_u32(&out, node->plane);
        buffer_u32(&out, (uint32_t)node->children[0]);
        buffer_u32(&out, (uint32_t)node->children[1]);
        buffer_integer_box(&out, node->bounds);
    }
    return buffer_bytes(&out);
}

static Bytes leaves_lump(Arena *arena, const Level *level)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < level->leaves.count - (level->models.count - 1); i++) {
        const Leaf *leaf = &level->leaves.items[i];
        buffer_u32(&out, (uint32_t)leaf->cluster);
        buffer_u32(&out, (uint32_t)leaf->area);
        buffer_integer_box(&out, leaf->bounds);
        buffer_range(&out, leaf->faces);
        buffer_range(&out, leaf->brushes);
    }
    return buffer_bytes(&out);
}

/* The models' brushes end the level's, as their lists end the leaves'. */
static size_t brushes_of_models(const Level *level)
{
    size_t count = 0;
    for (size_t i = 1; i < level->models.count; i++)
        count += level->leaves.items[-1 - level->models.items[i].head].brushes.count;
    return count;
}

static Bytes models_lump(Arena *arena, const Level *level)
{
    Buffer out = {.arena = arena};
    Range brushes = {0, (uint32_t)(level->brushes.count - brushes_of_models(level))};
    for (size_t i = 0; i < level->models.count; i++) {
        const Model *model = &level->models.items[i];
        if (i)
            brushes = (Range){brushes.first + brushes.count,
                              level->leaves.items[-1 - model->head].brushes.count};
        buffer_box(&out, model->bounds);
        buffer_range(&out, model->faces);
        buffer_range(&out, brushes);
    }
    return buffer_bytes(&out);
}

static Bytes brushes_lump(Arena *arena, const Level *level)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < level->brushes.count; i++) {
        buffer_range(&out, level->brushes.items[i].sides);
        buffer_u32(&out, level->brushes.items[i].material);
    }
    return buffer_bytes(&out);
}

static Bytes sides_lump(Arena *arena, LevelFormat format, const Level *level)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < level->sides.count; i++) {
        buffer_u32(&out, level->sides.items[i].plane);
        buffer_u32(&out, (uint32_t)level->sides.items[i].mapping);
        if (format == FORMAT_FBSP)
            buffer_u32(&out, 0); /* its surface, which the engine does not read */
    }
    return buffer_bytes(&out);
}

static Bytes fogs_lump(Arena *arena, const Drawings *drawings)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < drawings->fogs.count; i++) {
        buffer_name(&out, drawings->fogs.items[i].shader);
        buffer_u32(&out, (uint32_t)drawings->fogs.items[i].brush);
        buffer_u32(&out, (uint32_t)drawings->fogs.items[i].visible_side);
    }
    return buffer_bytes(&out);
}

static void buffer_vertex(Buffer *out, const DrawVertex *vertex, int layers)
{
    buffer_vec3(out, vertex->position);
    for (int row = 0; row < 2; row++)
        buffer_f32(out, vertex->uv[row]);
    for (int layer = 0; layer < layers; layer++)
        for (int row = 0; row < 2; row++)
            buffer_f32(out, vertex->light_uv[layer][row]);
    buffer_vec3(out, vertex->normal);
    buffer_append(out, vertex->colours, (size_t)layers * sizeof *vertex->colours);
}

static void buffer_surface(Buffer *out, const Face *face, const Drawing *drawing, int layers)
{
    buffer_u32(out, face->mapping);
    buffer_u32(out, (uint32_t)drawing->fog);
    buffer_u32(out, drawing->kind);
    buffer_range(out, drawing->vertices);
    buffer_range(out, drawing->indices);
    if (layers > 1) {
        buffer_append(out, face->styles, MOST_STYLES);
        buffer_append(out, drawing->vertex_styles, MOST_STYLES);
    }
    for (int layer = 0; layer < layers; layer++)
        buffer_u32(out, (uint32_t)drawing->pages[layer]);
    for (int row = 0; row < 2; row++)
        for (int layer = 0; layer < layers; layer++)
            buffer_u32(out, drawing->page_corners[layer][row]);
    for (int row = 0; row < 2; row++)
        buffer_u32(out, drawing->page_size[row]);
    buffer_vec3(out, drawing->origin);
    for (int i = 0; i < 3; i++)
        buffer_vec3(out, drawing->vectors[i]);
    for (int row = 0; row < 2; row++)
        buffer_u32(out, drawing->patch_size[row]);
}

void ibsp_store_drawings(Arena *arena, LevelFile *file, const Level *level)
{
    const Drawings *drawings = &level->drawings;
    int layers = ibsp_layer_count(file->format);
    Buffer vertices = {.arena = arena}, surfaces = {.arena = arena};
    for (size_t i = 0; i < drawings->vertices.count; i++)
        buffer_vertex(&vertices, &drawings->vertices.items[i], layers);
    for (size_t i = 0; i < level->faces.count; i++)
        buffer_surface(&surfaces, &level->faces.items[i], &drawings->of_face[i], layers);
    file->lumps[IBSP_VERTICES] = buffer_bytes(&vertices);
    file->lumps[IBSP_SURFACES] = buffer_bytes(&surfaces);
    file->lumps[IBSP_LIGHTMAPS] = drawings->pages;
}

void ibsp_store_level(Arena *arena, LevelFile *file, const Level *level)
{
    const Drawings *drawings = &level->drawings;
    Bytes *lumps = file->lumps;
    lumps[IBSP_SHADERS] = shaders_lump(arena, level);
    lumps[IBSP_PLANES] = planes_lump(arena, level);
    lumps[IBSP_NODES] = nodes_lump(arena, level);
    lumps[IBSP_LEAVES] = leaves_lump(arena, level);
    lumps[IBSP_LEAF_SURFACES] =
        indices_lump(arena, level->leaf_faces.items, level->leaf_faces.count);
    lumps[IBSP_LEAF_BRUSHES] = indices_lump(arena, level->leaf_brushes.items,
                                            level->leaf_brushes.count - brushes_of_models(level));
    lumps[IBSP_MODELS] = models_lump(arena, level);
    lumps[IBSP_BRUSHES] = brushes_lump(arena, level);
    lumps[IBSP_BRUSH_SIDES] = sides_lump(arena, file->format, level);
    lumps[IBSP_INDICES] = indices_lump(arena, drawings->indices.items, drawings->indices.count);
    lumps[IBSP_FOGS] = fogs_lump(arena, drawings);
    ibsp_store_drawings(arena, file, level);
}
