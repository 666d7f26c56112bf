#include "compilers/formats/quake/bspx.h"

#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/formats/records.h"

enum {
    MANTISSA_BITS = 9,
    MOST_MANTISSA = (1 << MANTISSA_BITS) - 1,
    EXPONENT_BIAS = 24,
    MOST_EXPONENT = 31,
    DECOUPLED_BYTES = 40,
    OCTREE_LEAF_SIDE = 8,
};

static const uint8_t HDR_LIT_HEADER[8] = {'Q', 'L', 'I', 'T', 1, 0, 1, 0};
static const uint32_t OCTREE_LEAF = 1U << 31, OCTREE_BURIED = 1U << 30;

void hdr_sample_encode(Vec3 bytes, uint8_t out[HDR_SAMPLE_BYTES])
{
    Vec3 light = colour_limited(vec3_scale(bytes, 1.0 / QUAKE_NEUTRAL_BYTE),
                                ldexp(MOST_MANTISSA, MOST_EXPONENT - EXPONENT_BIAS));
    int exponent = 0;
    while (ldexp(colour_brightest(light), EXPONENT_BIAS - exponent) >= MOST_MANTISSA + 0.5)
        exponent++;
    uint32_t packed = (uint32_t)exponent << 3 * MANTISSA_BITS;
    for (int channel = 0; channel < 3; channel++)
        if (light.at[channel] > 0)
            packed |= (uint32_t)lround(ldexp(light.at[channel], EXPONENT_BIAS - exponent))
                      << channel * MANTISSA_BITS;
    for (int i = 0; i < HDR_SAMPLE_BYTES; i++)
        out[i] = (uint8_t)(packed >> 8 * i);
}

Bytes hdr_lit_of(Arena *arena, Bytes samples)
{
    Buffer out = {.arena = arena};
    buffer_append(&out, HDR_LIT_HEADER, sizeof HDR_LIT_HEADER);
    buffer_append(&out, samples.data, samples.size);
    return buffer_bytes(&out);
}

Bytes hdr_as_lit(Arena *arena, const LevelFile *file, Bytes lit)
{
    Reader reader = {level_file_extension(file, BSPX_HDR)};
    if (lit.size >= sizeof HDR_LIT_HEADER
        && !memcmp(lit.data, HDR_LIT_HEADER, sizeof HDR_LIT_HEADER))
        reader = (Reader){lit, sizeof HDR_LIT_HEADER};
    size_t count = (reader.bytes.size - reader.offset) / HDR_SAMPLE_BYTES;
    if (!count)
        return lit;
    uint8_t *out = lit_create(arena, count, &lit);
    for (size_t i = 0; i < count; i++) {
        uint32_t packed = reader_u32(&reader);
        Vec3 mantissas = vec3(packed & MOST_MANTISSA, packed >> MANTISSA_BITS & MOST_MANTISSA,
                              packed >> 2 * MANTISSA_BITS & MOST_MANTISSA);
        int exponent = (int)(packed >> 3 * MANTISSA_BITS) - EXPONENT_BIAS;
        colour_to_bytes(vec3_scale(mantissas, ldexp(QUAKE_NEUTRAL_BYTE, exponent)), out + 3 * i);
    }
    return lit;
}

void decoupled_write(Buffer *out, const LuxelGrid *grid, Vec3 origin, int32_t offset)
{
    buffer_u16(out, (uint16_t)grid->width);
    buffer_u16(out, (uint16_t)grid->height);
    buffer_u32(out, (uint32_t)offset);
    for (int row = 0; row < 2; row++) {
        buffer_vec3(out, grid->to_grid[row].axis);
        buffer_f32(out, (float)projection_at(grid->to_grid[row], origin));
    }
}

void decoupled_apply(Arena *arena, const LevelFile *file, Level *level)
{
    Reader reader = {level_file_extension(file, BSPX_DECOUPLED)};
    if (!file->format->has_lit || reader.bytes.size != level->faces.count * DECOUPLED_BYTES)
        return;
    size_t record = quake_record_size(file->format, QUAKE_FACES);
    for (size_t i = 0; i < level->faces.count; i++) {
        Face *face = &level->faces.items[i];
        Mapping mapping = level->mappings.items[face->mapping];
        for (int row = 0; row < 2; row++) {
            face->lightmap_mins[row] = 0;
            face->lightmap_size[row] = reader_u16(&reader);
        }
        int32_t offset = (int32_t)reader_u32(&reader);
        bool is_sound = offset >= 0;
        for (int row = 0; row < 2; row++) {
            Projection *to_luxel = &mapping.lightmap[row];
            for (int axis = 0; axis < 3; axis++)
                to_luxel->axis.at[axis] = reader_f32(&reader);
            to_luxel->offset = reader_f32(&reader);
            is_sound &= isfinite(vec3_length(to_luxel->axis) + to_luxel->offset);
        }
        face->lightmap_offset = is_sound ? offset : NO_LIGHTMAP;
        if (!is_sound)
            continue;
        /* The level's reader drops the styles of a face that has no plain lightmap. */
        memcpy(face->styles,
               file->lumps[QUAKE_FACES].data + (i + 1) * record - QUAKE_FACE_LIGHT_BYTES,
               MOST_STYLES);
        face->mapping = (uint32_t)level->mappings.count;
        LIST_PUSH(arena, &level->mappings, mapping);
    }
}

typedef struct {
    const PointGrid *grid;
    Buffer nodes, leaves;
    uint32_t node_count, leaf_count;
} Octree;

typedef struct {
    uint32_t first[3], size[3];
} Cube;

static size_t cube_points(Cube cube)
{
    return (size_t)cube.size[0] * cube.size[1] * cube.size[2];
}

static GridPoint *cube_point(const PointGrid *grid, Cube cube, size_t index)
{
    size_t x = cube.first[0] + index % cube.size[0],
           y = cube.first[1] + index / cube.size[0] % cube.size[1],
           z = cube.first[2] + index / cube.size[0] / cube.size[1];
    return &grid->points[(z * grid->size[1] + y) * grid->size[0] + x];
}

static uint32_t add_leaf(Octree *tree, Cube cube)
{
    for (int i = 0; i < 6; i++)
        buffer_u32(&tree->leaves, i < 3 ? cube.first[i] : cube.size[i - 3]);
    for (size_t i = 0; i < cube_points(cube); i++) {
        const GridPoint *point = cube_point(tree->grid, cube, i);
        buffer_u8(&tree->leaves, point->count);
        if (point->count != GRID_BURIED)
            buffer_append(&tree->leaves, point->layers, point->count * sizeof *point->layers);
    }
    return OCTREE_LEAF | tree->leaf_count++;
}

/* Returns the reference by which a parent names the cube. */
static uint32_t add_cube(Octree *tree, Cube cube)
{
    size_t buried = 0;
    while (buried < cube_points(cube) && cube_point(tree->grid, cube, buried)->count == GRID_BURIED)
        buried++;
    if (buried == cube_points(cube))
        return OCTREE_BURIED;
    if (cube.size[0] <= OCTREE_LEAF_SIDE && cube.size[1] <= OCTREE_LEAF_SIDE
        && cube.size[2] <= OCTREE_LEAF_SIDE)
        return add_leaf(tree, cube);
    uint32_t children[8];
    for (int child = 0; child < 8; child++) {
        Cube part = cube;
        for (int axis = 0; axis < 3; axis++) {
            uint32_t half = cube.size[axis] / 2;
            bool is_upper = child >> (2 - axis) & 1;
            part.first[axis] += is_upper ? half : 0;
            part.size[axis] = is_upper ? cube.size[axis] - half : half;
        }
        children[child] = add_cube(tree, part);
    }
    for (int axis = 0; axis < 3; axis++)
        buffer_u32(&tree->nodes, cube.first[axis] + cube.size[axis] / 2);
    for (int child = 0; child < 8; child++)
        buffer_u32(&tree->nodes, children[child]);
    return tree->node_count++;
}

Bytes grid_octree_write(Arena *arena, const PointGrid *grid)
{
    Octree tree = {grid, {.arena = arena}, {.arena = arena}};
    Cube whole = {{0}, {grid->size[0], grid->size[1], grid->size[2]}};
    uint32_t root = add_cube(&tree, whole);
    uint8_t most_styles = 0;
    for (const GridPoint *point = grid->points; point < grid->points + cube_points(whole); point++)
        if (point->count != GRID_BURIED && point->count > most_styles)
            most_styles = point->count;

    Buffer out = {.arena = arena};
    buffer_vec3(&out, grid->step);
    for (int axis = 0; axis < 3; axis++)
        buffer_u32(&out, grid->size[axis]);
    buffer_vec3(&out, grid->first);
    buffer_u8(&out, most_styles);
    buffer_u32(&out, root);
    buffer_u32(&out, tree.node_count);
    buffer_append(&out, tree.nodes.data, tree.nodes.size);
    buffer_u32(&out, tree.leaf_count);
    buffer_append(&out, tree.leaves.data, tree.leaves.size);
    return buffer_bytes(&out);
}

static bool read_leaf(Reader *reader, const PointGrid *grid)
{
    Cube cube;
    for (int i = 0; i < 6; i++)
        (i < 3 ? cube.first : cube.size)[i % 3] = reader_u32(reader);
    for (int axis = 0; axis < 3; axis++)
        if ((uint64_t)cube.first[axis] + cube.size[axis] > grid->size[axis])
            return false;
    for (size_t i = 0; i < cube_points(cube) && !reader->overrun; i++) {
        GridPoint *point = cube_point(grid, cube, i);
        point->count = reader_u8(reader);
        if (point->count == GRID_BURIED)
            continue;
        Bytes layers = reader_bytes(reader, point->count * sizeof *point->layers);
        point->count = (uint8_t)smaller(MOST_STYLES, (double)layers.size / sizeof *point->layers);
        if (point->count)
            memcpy(point->layers, layers.data, point->count * sizeof *point->layers);
    }
    return !reader->overrun;
}

/* Each leaf says where it lies, so the nodes are not needed. */
bool grid_octree_read(Arena *arena, Bytes lump, PointGrid *out)
{
    enum { NODE_BYTES = 44, LEAST_LEAF_BYTES = 24 };
    Reader reader = {lump};
    double count = 1;
    for (int axis = 0; axis < 3; axis++)
        out->step.at[axis] = reader_f32(&reader);
    for (int axis = 0; axis < 3; axis++)
        count *= out->size[axis] = reader_u32(&reader);
    for (int axis = 0; axis < 3; axis++)
        out->first.at[axis] = reader_f32(&reader);
    reader_bytes(&reader, 1 + 4);
    reader_bytes(&reader, (size_t)reader_count(&reader, NODE_BYTES) * NODE_BYTES);
    if (count < 1 || count > GRID_MOST_POINTS
        || !(smaller(smaller(out->step.x, out->step.y), out->step.z) > 0)
        || !isfinite(vec3_length(out->first) + vec3_length(out->step)))
        return false;
    out->points = arena_take(arena, (size_t)count, sizeof *out->points);
    for (size_t i = 0; i < (size_t)count; i++)
        out->points[i].count = GRID_BURIED;
    for (uint32_t left = reader_count(&reader, LEAST_LEAF_BYTES); left; left--)
        if (!read_leaf(&reader, out))
            return false;
    return !reader.overrun;
}
