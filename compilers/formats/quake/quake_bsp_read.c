/* From the lumps of Quake's formats to a Level. No count, index or number is trusted. */
#include "base/text.h"
#include "compilers/formats/loader.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/formats/quake/wad.h"

enum { MOST_LIGHTMAP_SIDE = 2048, MISSING_TEXTURE_SIDE = 64, NAME_BYTES = 16, HALF_ALPHA = 128 };

static double as_stored(double value)
{
    return (float)value;
}

void quake_face_extents(const Level *level, Face *face)
{
    const uint32_t *corners = &level->corners.items[face->corners.first];
    for (int row = 0; row < 2; row++) {
        Projection axis = level->mappings.items[face->mapping].texture[row];
        double least = INFINITY, most = -INFINITY;
        for (uint32_t i = 0; i < face->corners.count; i++) {
            Vec3 point = level->vertices.items[corners[i]];
            double texel =
                as_stored(as_stored(point.x) * as_stored(axis.axis.x)
                          + as_stored(point.y) * as_stored(axis.axis.y)
                          + as_stored(point.z) * as_stored(axis.axis.z) + as_stored(axis.offset));
            least = smaller(least, texel);
            most = larger(most, texel);
        }
        double low = clamp(floor(least / QUAKE_LUXEL_TEXELS), -1e9, 1e9);
        double high = clamp(ceil(most / QUAKE_LUXEL_TEXELS), low, 1e9);
        face->lightmap_mins[row] = (int32_t)low;
        face->lightmap_size[row] = (uint32_t)(high - low) + 1;
    }
}

static uint32_t read_number(Loader *loader)
{
    return quake_is_wide(loader->file->format) ? reader_u32(&loader->reader)
                                               : reader_u16(&loader->reader);
}

static Range read_range(Loader *loader, QuakeLump into)
{
    uint32_t first = read_number(loader);
    return loader_range(loader, first, read_number(loader), into);
}

/* Engines stretch 16 bits: whatever is not one of the lump's records counts from the top. */
static int32_t read_child(Loader *loader, QuakeLump among)
{
    uint32_t child = read_number(loader);
    bool is_negative = !quake_is_wide(loader->file->format) && child >= loader->counts[among];
    return (int32_t)child - (is_negative ? 1 << 16 : 0);
}

static Box read_bounds(Loader *loader)
{
    return loader->file->format == FORMAT_BSP2 ? reader_box(&loader->reader)
                                               : reader_short_box(&loader->reader);
}

static uint32_t read_plane_index(Loader *loader)
{
    return 2 * loader_index(loader, reader_u32(&loader->reader), QUAKE_PLANES);
}

static void read_plane(Loader *loader)
{
    Plane plane = loader_plane(loader);
    LIST_PUSH(loader->arena, &loader->level->planes, plane);
    LIST_PUSH(loader->arena, &loader->level->planes, plane_flipped(plane));
}

/* Compilers leave anything in edge 0, which no face walks. */
static void read_edge(Loader *loader)
{
    for (int end = 0; end < 2; end++) {
        uint32_t vertex = read_number(loader);
        if (loader->edges.count < 2 && vertex >= loader->counts[QUAKE_VERTICES])
            vertex = 0;
        else
            loader_index(loader, vertex, QUAKE_VERTICES);
        LIST_PUSH(loader->arena, &loader->edges, vertex);
    }
}

static void read_surfedge(Loader *loader)
{
    loader_demand(loader, loader->counts[QUAKE_VERTICES] > 0);
    loader_read_surfedge(loader);
}

static uint32_t flags_of_name(LevelFormat format, const char *name)
{
    if (text_starts_any_case(name, "sky"))
        return SURFACE_SKY | SURFACE_NOLIGHT;
    bool is_liquid = name[0] == '*' || (name[0] == '!' && format == FORMAT_BSP30);
    return is_liquid ? SURFACE_WARP | SURFACE_TRANSLUCENT : 0;
}

static void read_mapping(Loader *loader)
{
    Mapping mapping;
    reader_projections(&loader->reader, mapping.texture);
    for (int row = 0; row < 2; row++)
        mapping.lightmap[row] =
            (Projection){vec3_scale(mapping.texture[row].axis, 1.0 / QUAKE_LUXEL_TEXELS),
                         mapping.texture[row].offset / QUAKE_LUXEL_TEXELS};
    mapping.material = reader_u32(&loader->reader);
    if (!loader->counts[QUAKE_TEXTURES])
        mapping.material = 0;
    loader_demand(loader, mapping.material < loader->level->materials.count);
    mapping.flags = reader_u32(&loader->reader) & QUAKE_SPECIAL ? SURFACE_NOLIGHT : 0;
    if (loader->reader.overrun)
        return;
    mapping.flags |=
        flags_of_name(loader->file->format, loader->level->materials.items[mapping.material].name);
    LIST_PUSH(loader->arena, &loader->level->mappings, mapping);
}

/* Light that starts in the lump but does not fit there was laid out by other rules than ours,
 * which a BSPX lump may hold. Such a face counts as unlit. */
static void read_light(Loader *loader, Face *face)
{
    size_t layers = 0, sample = loader->file->format->sample_bytes;
    for (size_t i = 0; i < MOST_STYLES; i++) {
        face->styles[i] = reader_u8(&loader->reader);
        layers += layers == i && face->styles[i] != NO_STYLE;
    }
    int32_t offset = (int32_t)reader_u32(&loader->reader);
    size_t held = loader->file->lumps[QUAKE_LIGHTING].size;
    size_t needed = layers * sample * face->lightmap_size[0] * face->lightmap_size[1];
    bool is_lit = needed && held && offset >= 0;
    loader_demand(loader, !is_lit || (size_t)offset <= held);
    is_lit = is_lit && (size_t)offset + needed <= held;
    face->lightmap_offset = is_lit ? offset / (int32_t)sample : NO_LIGHTMAP;
    layers = is_lit ? layers : 0;
    memset(face->styles + layers, NO_STYLE, MOST_STYLES - layers);
}

static void read_face(Loader *loader)
{
    Level *level = loader->level;
    Face face = {.plane = 2 * loader_index(loader, read_number(loader), QUAKE_PLANES)};
    face.plane += read_number(loader) != 0;
    uint32_t first = reader_u32(&loader->reader);
    face.corners = loader_range(loader, first, read_number(loader), QUAKE_SURFEDGES);
    face.mapping = loader_index(loader, read_number(loader), QUAKE_TEXINFO);
    if (loader->reader.overrun)
        return;
    if (face.corners.count && !(level->mappings.items[face.mapping].flags & SURFACE_NOLIGHT))
        quake_face_extents(level, &face);
    loader_demand(loader, face.lightmap_size[0] <= MOST_LIGHTMAP_SIDE
                              && face.lightmap_size[1] <= MOST_LIGHTMAP_SIDE);
    read_light(loader, &face);
    LIST_PUSH(loader->arena, &level->faces, face);
}

static void read_node(Loader *loader)
{
    Node node = {.plane = read_plane_index(loader)};
    for (int side = 0; side < 2; side++)
        node.children[side] =
            loader_child(loader, read_child(loader, QUAKE_NODES), QUAKE_NODES, QUAKE_LEAVES);
    node.bounds = read_bounds(loader);
    node.faces = read_range(loader, QUAKE_FACES);
    LIST_PUSH(loader->arena, &loader->level->nodes, node);
}

static int32_t clip_child(Loader *loader, int32_t child)
{
    if (child >= 0)
        return (int32_t)loader_index(loader, (uint32_t)child, QUAKE_CLIP_NODES);
    loader_demand(loader, child >= QUAKE_TRANSLUCENT);
    return child == QUAKE_SOLID ? CLIP_SOLID : CLIP_OPEN;
}

static void read_clip_node(Loader *loader)
{
    ClipNode node = {.plane = read_plane_index(loader)};
    for (int side = 0; side < 2; side++)
        node.children[side] = clip_child(loader, read_child(loader, QUAKE_CLIP_NODES));
    LIST_PUSH(loader->arena, &loader->level->clip_nodes, node);
}

static uint32_t leaf_contents(int32_t stored)
{
    switch (stored) {
    case QUAKE_SOLID:
        return CONTENTS_SOLID;
    case QUAKE_SKY:
        return CONTENTS_SOLID | CONTENTS_SKY;
    case QUAKE_WATER:
        return CONTENTS_WATER;
    case QUAKE_SLIME:
        return CONTENTS_SLIME;
    case QUAKE_LAVA:
        return CONTENTS_SLIME | CONTENTS_LAVA;
    case QUAKE_TRANSLUCENT:
        return CONTENTS_TRANSLUCENT;
    default:
        return stored <= QUAKE_FIRST_CURRENT && stored > QUAKE_TRANSLUCENT ? CONTENTS_WATER : 0;
    }
}

static void read_leaf(Loader *loader)
{
    int32_t contents = (int32_t)reader_u32(&loader->reader);
    loader_demand(loader, contents < 0);
    Leaf leaf = {.contents = leaf_contents(contents), .cluster = NO_CLUSTER};
    reader_u32(&loader->reader);
    leaf.bounds = read_bounds(loader);
    leaf.faces = read_range(loader, QUAKE_MARKS);
    LIST_PUSH(loader->arena, &loader->level->leaves, leaf);
}

static void read_mark(Loader *loader)
{
    LIST_PUSH(loader->arena, &loader->level->leaf_faces,
              loader_index(loader, read_number(loader), QUAKE_FACES));
}

static void read_model(Loader *loader)
{
    Reader *reader = &loader->reader;
    Model model = {.bounds = box_grown(reader_box(reader), 1)};
    model.origin = reader_vec3(reader);
    model.head = loader_child(loader, (int32_t)reader_u32(reader), QUAKE_NODES, QUAKE_LEAVES);
    for (int hull = 0; hull < MOST_CLIP_HULLS; hull++) {
        /* A hull without nodes may name the place where they would have begun. */
        int32_t head = (int32_t)reader_u32(reader);
        bool is_unused = (hull == 2 && loader->file->format != FORMAT_BSP30)
                         || (size_t)head == loader->counts[QUAKE_CLIP_NODES];
        model.clip_heads[hull] = is_unused ? CLIP_OPEN : clip_child(loader, head);
    }
    uint32_t row_leaves = reader_u32(reader), first = reader_u32(reader);
    if (!loader->level->models.count)
        loader_index(loader, row_leaves, QUAKE_LEAVES);
    model.faces = loader_range(loader, first, reader_u32(reader), QUAKE_FACES);
    LIST_PUSH(loader->arena, &loader->level->models, model);
}

static Material missing_texture(const char *name)
{
    Material material = material_default(name);
    material.width = material.height = MISSING_TEXTURE_SIDE;
    material.masked = name[0] == '{';
    return material;
}

/* `rest` runs from the miptex to the end of the lump. One without pixels is only its header. */
static bool read_texture(Arena *arena, Bytes rest, bool has_palette, Material *out)
{
    Reader reader = {rest};
    Bytes name = reader_bytes(&reader, NAME_BYTES);
    uint32_t width = reader_u32(&reader), height = reader_u32(&reader), first = reader_u32(&reader);
    reader_u64(&reader);
    uint64_t last = reader_u32(&reader);
    if (reader.overrun || width > MIPTEX_MOST_SIDE || height > MIPTEX_MOST_SIDE)
        return false;
    *out = missing_texture(arena_text(arena, (const char *)name.data, NAME_BYTES));
    if (!width || !height)
        return true;
    out->width = width;
    out->height = height;
    uint64_t end =
        last + (uint64_t)(width / 8) * (height / 8) + (has_palette ? PALETTE_BYTES + 4 : 0);
    end = first ? end : QUAKE_MIPTEX_HEADER_BYTES;
    out->miptex = (Bytes){rest.data, end < rest.size ? end : rest.size};
    if (!first)
        return true;
    Miptex miptex;
    Error ignored;
    if (!miptex_open(out->miptex, has_palette, &miptex, &ignored))
        return false;
    if (out->masked) {
        Arena scratch = arena_like(arena);
        out->mask = image_mask(arena, miptex_decode(&scratch, &miptex, NULL, true), HALF_ALPHA);
        arena_destroy(&scratch);
    }
    return true;
}

static bool read_textures(Loader *loader, Error *err)
{
    LevelFormat format = loader->file->format;
    Bytes lump = loader->file->lumps[QUAKE_TEXTURES];
    Reader table = {lump};
    size_t count = lump.size ? reader_count(&table, 4) : 0, claimed = 0;
    if (table.overrun)
        return lump_corrupt(err, format, QUAKE_TEXTURES, "is cut short");
    loader->counts[QUAKE_TEXTURES] = count;
    for (size_t i = 0; i < (count ? count : 1); i++) {
        uint32_t offset = count ? reader_u32(&table) : UINT32_MAX;
        Material material = missing_texture("");
        if (offset != UINT32_MAX
            && (offset > lump.size
                || !read_texture(loader->arena, (Bytes){lump.data + offset, lump.size - offset},
                                 format == FORMAT_BSP30, &material)))
            return error_set(err, ERROR_INPUT, "corrupt_level",
                             "texture %zu of the textures lump is cut short or too large", i);
        claimed += material.miptex.size;
        if (claimed > 2 * lump.size)
            return lump_corrupt(err, format, QUAKE_TEXTURES, "has textures that overlap");
        LIST_PUSH(loader->arena, &loader->level->materials, material);
    }
    return true;
}

/* Clip nodes may be shared, so each remembers the depth below it. More than the most is bad. */
static int clip_depth(const Level *level, int32_t child, uint16_t *depths, int above)
{
    if (child < 0)
        return 0;
    if (above > LEVEL_MOST_DEPTH)
        return above;
    if (!depths[child]) {
        depths[child] = LEVEL_MOST_DEPTH + 1; /* what a cycle finds */
        const int32_t *children = level->clip_nodes.items[child].children;
        int front = clip_depth(level, children[0], depths, above + 1);
        int back = clip_depth(level, children[1], depths, above + 1);
        depths[child] = (uint16_t)(1 + (front > back ? front : back));
    }
    return depths[child];
}

static bool check_clip_nodes(Loader *loader, Error *err)
{
    const Level *level = loader->level;
    uint16_t *depths = NEW(loader->arena, uint16_t, level->clip_nodes.count);
    for (size_t i = 0; i < level->clip_nodes.count; i++)
        if (clip_depth(level, (int32_t)i, depths, 0) > LEVEL_MOST_DEPTH)
            return lump_corrupt(err, loader->file->format, QUAKE_CLIP_NODES,
                                "has a cycle, or is too deep");
    return true;
}

static void reserve_lists(Loader *loader)
{
    Level *level = loader->level;
    const size_t *counts = loader->counts;
    LIST_RESERVE(loader->arena, &level->planes, 2 * counts[QUAKE_PLANES]);
    LIST_RESERVE(loader->arena, &level->vertices, counts[QUAKE_VERTICES]);
    LIST_RESERVE(loader->arena, &loader->edges, 2 * counts[QUAKE_EDGES]);
    LIST_RESERVE(loader->arena, &level->corners, counts[QUAKE_SURFEDGES]);
    LIST_RESERVE(loader->arena, &level->mappings, counts[QUAKE_TEXINFO]);
    LIST_RESERVE(loader->arena, &level->faces, counts[QUAKE_FACES]);
    LIST_RESERVE(loader->arena, &level->nodes, counts[QUAKE_NODES]);
    LIST_RESERVE(loader->arena, &level->clip_nodes, counts[QUAKE_CLIP_NODES]);
    LIST_RESERVE(loader->arena, &level->leaves, counts[QUAKE_LEAVES]);
    LIST_RESERVE(loader->arena, &level->leaf_faces, counts[QUAKE_MARKS]);
}

static bool read_lumps(Loader *loader, uint32_t which, Error *err)
{
    LumpReader readers[] = {
        {QUAKE_PLANES, .read = read_plane},    {QUAKE_VERTICES, .read = loader_read_vertex},
        {QUAKE_EDGES, .read = read_edge},      {QUAKE_SURFEDGES, .read = read_surfedge},
        {QUAKE_TEXINFO, .read = read_mapping}, {QUAKE_FACES, .read = read_face},
        {QUAKE_NODES, .read = read_node},      {QUAKE_CLIP_NODES, .read = read_clip_node},
        {QUAKE_LEAVES, .read = read_leaf},     {QUAKE_MARKS, .read = read_mark},
        {QUAKE_MODELS, .read = read_model},
    };
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        readers[i].size = quake_record_size(loader->file->format, readers[i].lump);
    Level *level = loader->level;
    level->dialect = loader->file->format == FORMAT_BSP30 ? DIALECT_GOLDSRC : DIALECT_QUAKE;
    LIST_PUSH(loader->arena, &level->groups, (Group){GROUP_WORLD});
    LIST_PUSH(loader->arena, &level->sections, (Section){"world"});
    if (!loader_count(loader, readers, COUNT_OF(readers), err))
        return false;
    reserve_lists(loader);
    return loader_read(loader, readers, COUNT_OF(readers), which, err)
           && loader_check_trees(loader, QUAKE_MODELS, QUAKE_NODES, err);
}

bool quake_read_tree(Arena *arena, const LevelFile *file, Level *out, Error *err)
{
    enum { TREE = 1 << QUAKE_PLANES | 1 << QUAKE_NODES | 1 << QUAKE_LEAVES | 1 << QUAKE_MODELS };
    *out = (Level){0};
    return read_lumps(&(Loader){.arena = arena, .file = file, .level = out}, TREE, err);
}

bool quake_read_level(Arena *arena, const LevelFile *file, Level *out, Error *err)
{
    *out = (Level){0};
    Loader loader = {.arena = arena, .file = file, .level = out};
    return read_textures(&loader, err) && read_lumps(&loader, UINT32_MAX, err)
           && check_clip_nodes(&loader, err) && quake_read_clusters(arena, file, out, err);
}
