#include "compilers/formats/quake/quake_bsp_store.h"

#include "base/index_table.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/formats/records.h"

enum { PLANE_BYTES = 20 };

typedef struct {
    const Level *level;
    LevelFormat format;
    Buffer lumps[QUAKE_LUMP_COUNT];
    uint32_t *stored_planes; /* for each pair of the level's: its number in the file, plus one */
    IndexTable planes, edges;
    bool *edge_is_shared;
} Storer;

static void store_number(Storer *storer, QuakeLump lump, uint32_t number)
{
    if (quake_is_wide(storer->format))
        buffer_u32(&storer->lumps[lump], number);
    else
        buffer_u16(&storer->lumps[lump], (uint16_t)number);
}

static void store_range(Storer *storer, QuakeLump lump, Range range)
{
    store_number(storer, lump, range.first);
    store_number(storer, lump, range.count);
}

static void store_bounds(Storer *storer, QuakeLump lump, Box box)
{
    if (storer->format == FORMAT_BSP2)
        buffer_box(&storer->lumps[lump], box_is_empty(box) ? (Box){0} : box_rounded_out(box));
    else
        buffer_short_box(&storer->lumps[lump], box);
}

/* Planes are stored when first used, and once: the hulls each have their own, and many agree. */
static uint32_t stored_plane(Storer *storer, uint32_t index)
{
    uint32_t *known = &storer->stored_planes[index / 2];
    if (*known)
        return *known - 1;
    Buffer *out = &storer->lumps[QUAKE_PLANES];
    size_t start = out->size;
    buffer_typed_plane(out, storer->level->planes.items[index & ~1U]);
    uint64_t key = bytes_hash((Bytes){out->data + start, PLANE_BYTES});
    IndexSearch search = index_table_search(&storer->planes, key);
    for (uint32_t twin; index_search_next(&search, &twin);) {
        if (memcmp(out->data + (size_t)twin * PLANE_BYTES, out->data + start, PLANE_BYTES) == 0) {
            out->size = start;
            *known = twin + 1;
            return twin;
        }
    }
    *known = (uint32_t)(out->size / PLANE_BYTES);
    index_table_add(&storer->planes, key, *known - 1);
    return *known - 1;
}

/* The software renderer remembers two faces for an edge, one each way. */
static void store_edge(Storer *storer, uint32_t from, uint32_t to)
{
    IndexSearch search = index_table_search(&storer->edges, (uint64_t)to << 32 | from);
    for (uint32_t edge; index_search_next(&search, &edge);) {
        if (!storer->edge_is_shared[edge]) {
            storer->edge_is_shared[edge] = true;
            buffer_u32(&storer->lumps[QUAKE_SURFEDGES], -edge);
            return;
        }
    }
    uint32_t edge = (uint32_t)storer->edges.count + 1;
    index_table_add(&storer->edges, (uint64_t)from << 32 | to, edge);
    store_range(storer, QUAKE_EDGES, (Range){from, to});
    buffer_u32(&storer->lumps[QUAKE_SURFEDGES], edge);
}

static void store_face(Storer *storer, const Face *face)
{
    Buffer *out = &storer->lumps[QUAKE_FACES];
    store_number(storer, QUAKE_FACES, stored_plane(storer, face->plane));
    store_number(storer, QUAKE_FACES, face->plane & 1);
    buffer_u32(out, (uint32_t)(storer->lumps[QUAKE_SURFEDGES].size / 4));
    store_number(storer, QUAKE_FACES, face->corners.count);
    store_number(storer, QUAKE_FACES, face->mapping);
    buffer_u64(out, UINT64_MAX); /* no styles, and no light */
    const uint32_t *corners = &storer->level->corners.items[face->corners.first];
    for (uint32_t i = 0; i < face->corners.count; i++)
        store_edge(storer, corners[i], corners[(i + 1) % face->corners.count]);
}

static void store_faces(Storer *storer)
{
    const Level *level = storer->level;
    for (size_t i = 0; i < level->vertices.count; i++)
        buffer_vec3(&storer->lumps[QUAKE_VERTICES], level->vertices.items[i]);
    store_range(storer, QUAKE_EDGES, (Range){0}); /* edge 0 cannot be walked backward */
    index_table_reserve(&storer->edges, level->corners.count * 2 / 3);
    for (size_t i = 0; i < level->faces.count; i++)
        store_face(storer, &level->faces.items[i]);
}

int32_t quake_stored_contents(uint32_t contents)
{
    if (contents & CONTENTS_SOLID)
        return contents & CONTENTS_SKY ? QUAKE_SKY : QUAKE_SOLID;
    if (contents & CONTENTS_SLIME)
        return contents & CONTENTS_LAVA ? QUAKE_LAVA : QUAKE_SLIME;
    if (contents & MASK_CURRENT)
        return QUAKE_FIRST_CURRENT + 1 - (int32_t)((contents & MASK_CURRENT) / CONTENTS_CURRENT);
    return contents & CONTENTS_WATER ? QUAKE_WATER : QUAKE_EMPTY;
}

static void store_link(Storer *storer, QuakeLump lump, uint32_t plane, const int32_t children[2])
{
    uint32_t stored = stored_plane(storer, plane);
    buffer_u32(&storer->lumps[lump], stored);
    store_range(storer, lump, (Range){(uint32_t)children[0], (uint32_t)children[1]});
}

static void store_trees(Storer *storer)
{
    const Level *level = storer->level;
    for (const Node *node = level->nodes.items; node < level->nodes.items + level->nodes.count;
         node++) {
        store_link(storer, QUAKE_NODES, node->plane, node->children);
        store_bounds(storer, QUAKE_NODES, node->bounds);
        store_range(storer, QUAKE_NODES, node->faces);
    }
    for (size_t i = 0; i < level->clip_nodes.count; i++)
        store_link(storer, QUAKE_CLIP_NODES, level->clip_nodes.items[i].plane,
                   level->clip_nodes.items[i].children);
    for (const Leaf *leaf = level->leaves.items; leaf < level->leaves.items + level->leaves.count;
         leaf++) {
        buffer_u32(&storer->lumps[QUAKE_LEAVES], (uint32_t)quake_stored_contents(leaf->contents));
        buffer_u32(&storer->lumps[QUAKE_LEAVES], UINT32_MAX); /* no row of visibility */
        store_bounds(storer, QUAKE_LEAVES, leaf->bounds);
        store_range(storer, QUAKE_LEAVES, leaf->faces);
        buffer_u32(&storer->lumps[QUAKE_LEAVES], 0); /* no ambient sounds */
    }
    for (size_t i = 0; i < level->leaf_faces.count; i++)
        store_number(storer, QUAKE_MARKS, level->leaf_faces.items[i]);
}

static uint32_t leaves_with_clusters(const Level *level)
{
    uint32_t count = 0;
    for (size_t i = 0; i < level->leaves.count; i++)
        count += level->leaves.items[i].cluster != NO_CLUSTER;
    return count;
}

/* Engines grow a model's bounds by 1. Half-Life's game code allows for that, and Quake's does not.
 */
static void store_models(Storer *storer)
{
    const Level *level = storer->level;
    Buffer *out = &storer->lumps[QUAKE_MODELS];
    for (size_t i = 0; i < level->models.count; i++) {
        const Model *model = &level->models.items[i];
        buffer_box(out, box_grown(model->bounds, storer->format == FORMAT_BSP30 ? 0 : -1));
        buffer_vec3(out, (Vec3){0});
        buffer_u32(out, (uint32_t)model->head);
        for (int hull = 0; hull < MOST_CLIP_HULLS; hull++)
            buffer_u32(out, (uint32_t)model->clip_heads[hull]);
        buffer_u32(out, i ? 0 : leaves_with_clusters(level));
        buffer_u32(out, model->faces.first);
        buffer_u32(out, model->faces.count);
    }
}

static void store_textures(Storer *storer)
{
    const Level *level = storer->level;
    for (size_t i = 0; i < level->mappings.count; i++) {
        const Mapping *mapping = &level->mappings.items[i];
        buffer_projections(&storer->lumps[QUAKE_TEXINFO], mapping->texture);
        buffer_u32(&storer->lumps[QUAKE_TEXINFO], mapping->material);
        buffer_u32(&storer->lumps[QUAKE_TEXINFO],
                   (mapping->flags & SURFACE_NOLIGHT ? QUAKE_SPECIAL : 0)
                       | (mapping->flags & SURFACE_SILENT ? QUAKE_SILENT : 0));
    }
    Buffer *out = &storer->lumps[QUAKE_TEXTURES];
    size_t offset = 4 + 4 * level->materials.count;
    buffer_u32(out, (uint32_t)level->materials.count);
    for (size_t i = 0; i < level->materials.count; i++) {
        buffer_u32(out, (uint32_t)offset);
        offset += level->materials.items[i].miptex.size;
    }
    uint8_t *at = buffer_extend(out, offset - out->size);
    for (size_t i = 0; i < level->materials.count; at += level->materials.items[i++].miptex.size)
        memcpy(at, level->materials.items[i].miptex.data, level->materials.items[i].miptex.size);
}

LevelFile quake_store_level(Arena *arena, const Level *level, LevelFormat format)
{
    Arena scratch = arena_like(arena);
    Storer storer = {level,
                     format,
                     .stored_planes = NEW(&scratch, uint32_t, level->planes.count / 2),
                     .planes.arena = &scratch,
                     .edges.arena = &scratch,
                     .edge_is_shared = NEW(&scratch, bool, level->corners.count + 1)};
    for (QuakeLump lump = 0; lump < QUAKE_LUMP_COUNT; lump++)
        storer.lumps[lump].arena = arena;
    store_faces(&storer);
    store_trees(&storer);
    store_models(&storer);
    store_textures(&storer);
    LevelFile file = {format};
    for (QuakeLump lump = 0; lump < QUAKE_LUMP_COUNT; lump++)
        file.lumps[lump] = buffer_bytes(&storer.lumps[lump]);
    arena_destroy(&scratch);
    return file;
}
