/* From a Level to the lumps of a .kbsp. */
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/records.h"

enum { FACE_BYTES = 52, LIGHTMAP_OFFSET_AT = 24 };

static void store_planes(const Level *level, Buffer *lumps)
{
    for (size_t i = 0; i < level->planes.count; i++)
        buffer_typed_plane(&lumps[LUMP_PLANES], level->planes.items[i]);
    for (size_t i = 0; i < level->vertices.count; i++)
        buffer_vec3(&lumps[LUMP_VERTICES], level->vertices.items[i]);
    if (!level->vertices.count) /* the dummy edge needs one */
        buffer_vec3(&lumps[LUMP_VERTICES], (Vec3){0});
}

static void store_edge(IndexTable *edges, Buffer *lumps, uint32_t from, uint32_t to)
{
    uint32_t edge;
    if (index_table_get(edges, (uint64_t)to << 32 | from, &edge)) {
        buffer_u32(&lumps[LUMP_SURFEDGES], -edge);
        return;
    }
    edge = (uint32_t)(lumps[LUMP_EDGES].size / 8);
    index_table_add(edges, (uint64_t)from << 32 | to, edge);
    buffer_u32(&lumps[LUMP_EDGES], from);
    buffer_u32(&lumps[LUMP_EDGES], to);
    buffer_u32(&lumps[LUMP_SURFEDGES], edge);
}

static void store_face(Arena *scratch, const Level *level, const Face *face, Buffer *lumps)
{
    Buffer *out = &lumps[LUMP_FACES];
    buffer_u32(out, face->plane & ~1U);
    buffer_u32(out, face->plane & 1);
    buffer_u32(out, (uint32_t)(lumps[LUMP_SURFEDGES].size / 4));
    buffer_u32(out, face->corners.count);
    buffer_u32(out, face->mapping);
    buffer_u32(out, UINT32_MAX);
    buffer_u32(out, (uint32_t)face->lightmap_offset);
    for (int axis = 0; axis < 2; axis++)
        buffer_u32(out, (uint32_t)face->lightmap_mins[axis]);
    for (int axis = 0; axis < 2; axis++)
        buffer_u32(out, face->lightmap_size[axis]);
    buffer_append(out, "\x00\xFF\xFF\xFF", 4);
    ArenaMark mark = arena_mark(scratch);
    double area = winding_area(level_face_winding(scratch, level, face));
    arena_rewind(scratch, mark);
    buffer_f32(out, area);
    buffer_u16(&lumps[LUMP_FACE_SECTIONS], (uint16_t)face->section);
}

static void store_faces(Arena *scratch, const Level *level, Buffer *lumps)
{
    IndexTable edges = {.arena = scratch};
    index_table_reserve(&edges, level->corners.count * 2 / 3);
    buffer_zeros(&lumps[LUMP_EDGES], 8); /* edge 0 cannot be walked backward, so is never used */
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        const uint32_t *corners = &level->corners.items[face->corners.first];
        store_face(scratch, level, face, lumps);
        for (uint32_t k = 0; k < face->corners.count; k++)
            store_edge(&edges, lumps, corners[k], corners[(k + 1) % face->corners.count]);
    }
}

static void store_indices(Buffer *out, const IndexList *indices)
{
    for (size_t i = 0; i < indices->count; i++)
        buffer_u32(out, indices->items[i]);
}

static void store_tree(const Level *level, Buffer *lumps)
{
    for (size_t i = 0; i < level->nodes.count; i++) {
        const Node *node = &level->nodes.items[i];
        buffer_u32(&lumps[LUMP_NODES], node->plane);
        buffer_u32(&lumps[LUMP_NODES], (uint32_t)node->children[0]);
        buffer_u32(&lumps[LUMP_NODES], (uint32_t)node->children[1]);
        buffer_short_box(&lumps[LUMP_NODES], node->bounds);
        buffer_zeros(&lumps[LUMP_NODES], 8);
    }
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        Buffer *out = &lumps[LUMP_LEAVES];
        buffer_u32(out, leaf->contents);
        buffer_u32(out, leaf->faces.first);
        buffer_u32(out, leaf->brushes.first);
        buffer_u16(out, (uint16_t)leaf->faces.count);
        buffer_u16(out, (uint16_t)leaf->brushes.count);
        buffer_u16(out, (uint16_t)leaf->cluster);
        buffer_u16(out, 0);
        buffer_short_box(out, leaf->bounds);
    }
    store_indices(&lumps[LUMP_LEAF_FACES], &level->leaf_faces);
    store_indices(&lumps[LUMP_LEAF_BRUSHES], &level->leaf_brushes);
}

static void store_solids(const Level *level, Buffer *lumps)
{
    for (size_t i = 0; i < level->models.count; i++) {
        const Model *model = &level->models.items[i];
        buffer_box(&lumps[LUMP_MODELS], model->bounds);
        buffer_vec3(&lumps[LUMP_MODELS], model->origin);
        buffer_u32(&lumps[LUMP_MODELS], (uint32_t)model->head);
        buffer_u32(&lumps[LUMP_MODELS], model->faces.first);
        buffer_u32(&lumps[LUMP_MODELS], model->faces.count);
    }
    for (size_t i = 0; i < level->brushes.count; i++) {
        const Brush *brush = &level->brushes.items[i];
        buffer_u32(&lumps[LUMP_BRUSHES], brush->sides.first);
        buffer_u32(&lumps[LUMP_BRUSHES], brush->sides.count);
        buffer_u32(&lumps[LUMP_BRUSHES], brush->contents);
        buffer_u16(&lumps[LUMP_BRUSH_SECTIONS], (uint16_t)brush->section);
    }
    for (size_t i = 0; i < level->sides.count; i++) {
        const BrushSide *side = &level->sides.items[i];
        buffer_u32(&lumps[LUMP_BRUSH_SIDES], side->plane);
        buffer_u32(&lumps[LUMP_BRUSH_SIDES], (uint32_t)side->mapping);
        buffer_u32(&lumps[LUMP_BRUSH_SIDES], side->bevel);
    }
}

static void store_name(Buffer *names, const char *name)
{
    buffer_text(names, text_as_utf8(names->arena, name));
    buffer_u8(names, 0);
}

static void store_surfaces(const Level *level, Buffer *lumps)
{
    for (size_t i = 0; i < level->mappings.count; i++) {
        const Mapping *mapping = &level->mappings.items[i];
        buffer_projections(&lumps[LUMP_TEXINFO], mapping->texture);
        buffer_projections(&lumps[LUMP_TEXINFO], mapping->lightmap);
        buffer_u32(&lumps[LUMP_TEXINFO], mapping->flags);
        buffer_u32(&lumps[LUMP_TEXINFO], mapping->material);
    }
    for (size_t i = 0; i < level->materials.count; i++) {
        const Material *material = &level->materials.items[i];
        buffer_vec3(&lumps[LUMP_TEXDATA], material->reflectivity);
        buffer_u32(&lumps[LUMP_TEXDATA], (uint32_t)lumps[LUMP_TEXDATA_STRINGS].size);
        for (int twice = 0; twice < 2; twice++) {
            buffer_u32(&lumps[LUMP_TEXDATA], material->width);
            buffer_u32(&lumps[LUMP_TEXDATA], material->height);
        }
        store_name(&lumps[LUMP_TEXDATA_STRINGS], material->name);
    }
}

static void store_sections(const Level *level, Buffer *out)
{
    Buffer names = {.arena = out->arena};
    buffer_u32(out, (uint32_t)level->sections.count);
    for (size_t i = 0; i < level->sections.count; i++) {
        const Section *section = &level->sections.items[i];
        buffer_u32(out, (uint32_t)names.size);
        buffer_box(out, box_is_empty(section->bounds) ? (Box){0} : section->bounds);
        buffer_u32(out, 0);
        store_name(&names, section->name);
    }
    buffer_append(out, names.data, names.size);
}

static bool fits(size_t count, size_t most, const char *what, Error *err)
{
    return count <= most
           || error_set(err, ERROR_LIMIT, "format_limit",
                        "the level needs %zu %s, and a .kbsp holds at most %zu", count, what, most);
}

static bool check_limits(const Level *level, Error *err)
{
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        if (!fits(leaf->faces.count, KBSP_MOST_IN_LEAF, "faces in one leaf", err)
            || !fits(leaf->brushes.count, KBSP_MOST_IN_LEAF, "brushes in one leaf", err))
            return false;
    }
    return fits(level->cluster_count, KBSP_MOST_CLUSTERS, "clusters", err)
           && fits(level->sections.count, KBSP_MOST_SECTIONS, "sections", err);
}

bool kbsp_store_level(Arena *arena, const Level *level, LevelFile *out, Error *err)
{
    if (!check_limits(level, err))
        return false;
    Arena scratch = arena_like(arena);
    Buffer lumps[LUMP_COUNT];
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        lumps[lump] = (Buffer){.arena = &scratch};
    store_planes(level, lumps);
    store_faces(&scratch, level, lumps);
    store_tree(level, lumps);
    store_solids(level, lumps);
    store_surfaces(level, lumps);
    store_sections(level, &lumps[LUMP_SECTIONS]);
    *out = (LevelFile){FORMAT_KBSP, .revision = 1};
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        out->lumps[lump] =
            (Bytes){arena_copy(arena, lumps[lump].data, lumps[lump].size, 1), lumps[lump].size};
    arena_destroy(&scratch);
    return true;
}

Bytes kbsp_faces_with_lightmaps(Arena *arena, Bytes faces, const Level *level)
{
    Buffer out = {.arena = arena};
    buffer_append(&out, faces.data, faces.size);
    for (size_t i = 0; i < level->faces.count && i < faces.size / FACE_BYTES; i++)
        buffer_patch_u32(&out, i * FACE_BYTES + LIGHTMAP_OFFSET_AT,
                         (uint32_t)level->faces.items[i].lightmap_offset);
    return buffer_bytes(&out);
}
