#include "compilers/radiance/targets/quake3_grid.h"

#include "base/index_table.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/formats/quake3/light_grid.h"
#include "compilers/radiance/bake/points.h"
#include "compilers/radiance/lights/keys.h"

enum { FBSP_MOST_RECORDS = 1 << 16, NUDGE_COUNT = 16 };

/* The engine lights a model from one direction. Of the light that comes from other directions,
 * this share is ambient. */
static const double SPILL = 0.25;

/* Reaches the diagonal neighbour. */
static const double SHARED_CELLS = 1.5;

/* Grids and walls both lie on round numbers. */
static const Vec3 OFF_GRID = {{0.13, 0.17, 0.19}};

/* FBSP's record. IBSP's is the first layer and the direction. */
typedef struct {
    uint8_t ambient[MOST_STYLES][3], directed[MOST_STYLES][3], styles[MOST_STYLES];
    uint8_t polar, azimuth;
} Sample;

struct GridSamples {
    LightGrid grid;
    Sample *samples;
    Tone tone;
    double scale, ambient_scale, along_share, across_share;
    Vec3 least;
    const Selection *selection; /* of the running encode */
};

/* The points of one block that are in the open. */
typedef struct {
    Vec3 points[MOST_SLOTS];
    size_t indices[MOST_SLOTS];
    uint32_t count;
} Block;

static Block block_at(const GridSamples *work, size_t index)
{
    Block block = {0};
    block.count = grid_cube_points(work->grid.counts, index, block.indices);
    for (uint32_t i = 0; i < block.count; i++)
        block.points[i] = vec3_add(light_grid_point(&work->grid, block.indices[i]), OFF_GRID);
    return block;
}

/* A point in a wall or floor still lights what stands beside it, so it is moved out if it can be.
 */
static Block in_the_open(Tracer *tracer, Block buried, Vec3 cell)
{
    Block open = {0};
    for (int nudge = -1; nudge < NUDGE_COUNT && buried.count; nudge++) {
        Vec3 tried[MOST_SLOTS], shift = {0};
        for (int axis = 0; axis < 3 && nudge >= 0; axis++)
            shift.at[axis] =
                cell.at[axis] * (nudge < 8 ? 0.15 : 0.45) * (nudge >> axis & 1 ? -1 : 1);
        for (uint32_t i = 0; i < buried.count; i++)
            tried[i] = vec3_add(buried.points[i], shift);
        uint64_t still = points_buried(tracer, tried, buried.count);
        uint32_t count = buried.count;
        buried.count = 0;
        for (uint32_t i = 0; i < count; i++) {
            Block *into = still >> i & 1 ? &buried : &open;
            into->points[into->count] = into == &open ? tried[i] : buried.points[i];
            into->indices[into->count++] = buried.indices[i];
        }
    }
    return open;
}

/* Indirect light changes slowly, so neighbours in one leaf share it. Fills `sites`, returns their
 * count, and gives each point the index of its own. */
static uint32_t choose_sites(const Level *level, const Block *block, Vec3 cell, Vec3 *sites,
                             uint32_t *of_point)
{
    uint32_t count = 0, leaves[MOST_SLOTS];
    for (uint32_t i = 0; i < block->count; i++) {
        uint32_t site = 0, leaf = level_leaf_at(level, block->points[i]);
        while (site < count
               && (leaves[site] != leaf
                   || vec3_distance(sites[site], block->points[i]) > SHARED_CELLS * cell.x))
            site++;
        if (site == count) {
            sites[count] = block->points[i];
            leaves[count++] = leaf;
        }
        of_point[i] = site;
    }
    return count;
}

/* Of bounced light, what a floor and a ceiling would both get is ambient, and the rest comes from
 * above or below. Of floodlight, as in q3map2, a quarter is ambient and the rest comes from above.
 */
static void add_indirect(Tracer *tracer, const Block *block, Vec3 cell, Vec3 *ambient,
                         IncidentList *incidents)
{
    Vec3 sites[MOST_SLOTS], normals[MOST_SLOTS], light[2][MOST_SLOTS], flood[MOST_SLOTS] = {0};
    uint32_t of_point[MOST_SLOTS],
        count = choose_sites(tracer->bake->level, block, cell, sites, of_point);
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < count; i++)
            normals[i] = vec3(0, 0, side ? -1 : 1);
        points_indirect(tracer, sites, normals, count, light[side]);
        points_add_flood(tracer, sites, normals, count, flood);
    }
    for (uint32_t i = 0; i < block->count; i++) {
        Vec3 own[2] = {light[0][of_point[i]], light[1][of_point[i]]}, both;
        for (int channel = 0; channel < 3; channel++)
            both.at[channel] = smaller(own[0].at[channel], own[1].at[channel]);
        ambient[i] =
            vec3_along(vec3_add(tracer->bake->lighting.ambient, both), flood[of_point[i]], 0.25);
        own[0] = vec3_along(own[0], flood[of_point[i]], 0.75);
        for (int side = 0; side < 2; side++)
            if (vec3_distance(own[side], both) > 0)
                LIST_PUSH(
                    tracer->scratch, incidents,
                    (IncidentLight){i, 0, vec3_sub(own[side], both), vec3(0, 0, side ? -1 : 1)});
    }
}

/* Style 0 is layer 0, and the others take the rest as they come. MOST_STYLES if none is left. */
static int layer_of(Sample *sample, uint8_t style)
{
    int layer = 0;
    while (layer < MOST_STYLES && sample->styles[layer] != style
           && sample->styles[layer] != NO_STYLE)
        layer++;
    if (layer < MOST_STYLES)
        sample->styles[layer] = style;
    return layer;
}

static uint8_t angle_byte(double angle)
{
    return (uint8_t)(lround(angle * 128 / M_PI) & 255);
}

static void encode_point(const GridSamples *work, IncidentList incidents, Vec3 steady,
                         Sample *sample)
{
    Vec3 toward = {0}, ambient[MOST_STYLES + 1] = {steady}, directed[MOST_STYLES + 1] = {0};
    for (size_t i = 0; i < incidents.count; i++)
        toward = vec3_along(toward, incidents.items[i].toward,
                            larger(colour_brightest(incidents.items[i].light), 0));
    toward = vec3_length(toward) > 0 ? vec3_unit(toward) : vec3(0, 0, 1);
    for (size_t i = 0; i < incidents.count; i++) {
        IncidentLight incident = incidents.items[i];
        int layer = layer_of(sample, incident.style);
        double along = larger(work->across_share
                                  + (work->along_share - work->across_share)
                                        * vec3_dot(incident.toward, toward),
                              0);
        directed[layer] = vec3_along(directed[layer], incident.light, along);
        ambient[layer] = vec3_along(ambient[layer], incident.light, SPILL * (1 - along));
    }
    for (int layer = 0; layer < MOST_STYLES && sample->styles[layer] != NO_STYLE; layer++) {
        Vec3f least = to_vec3f(layer ? (Vec3){0} : work->least);
        Vec3 light = to_vec3(vec3f_max(to_vec3f(ambient[layer]), least));
        quake3_bytes(&work->tone, light, work->scale * work->ambient_scale, sample->ambient[layer]);
        quake3_bytes(&work->tone, directed[layer], work->scale, sample->directed[layer]);
    }
    /* No ambient light at all would mark the point as inside a wall. */
    for (int channel = 0; channel < 3; channel++)
        sample->ambient[0][channel] += !sample->ambient[0][channel];
    sample->polar = angle_byte(acos(clamp(toward.z, -1, 1)));
    sample->azimuth = angle_byte(atan2(toward.y, toward.x));
}

static void light_block(void *context, size_t index, Tracer *tracer)
{
    const GridSamples *work = context;
    Block block = block_at(work, index);
    /* A buried point moves by less than a cell. */
    Box bounds = {vec3_sub(block.points[0], work->grid.cell),
                  vec3_add(block.points[block.count - 1], work->grid.cell)};
    if (!selection_touches(work->selection, bounds))
        return;
    for (uint32_t i = 0; i < block.count; i++) {
        Sample *sample = memset(&work->samples[block.indices[i]], 0, sizeof *sample);
        memset(sample->styles + 1, NO_STYLE, MOST_STYLES - 1);
    }
    block = in_the_open(tracer, block, work->grid.cell);
    IncidentList incidents = points_direct(tracer, block.points, block.count),
                 of_point[MOST_SLOTS] = {0};
    Vec3 ambient[MOST_SLOTS];
    add_indirect(tracer, &block, work->grid.cell, ambient, &incidents);
    for (size_t i = 0; i < incidents.count; i++)
        LIST_PUSH(tracer->scratch, &of_point[incidents.items[i].point], incidents.items[i]);
    for (uint32_t i = 0; i < block.count; i++)
        encode_point(work, of_point[i], ambient[i], &work->samples[block.indices[i]]);
}

static Bytes plain_lump(Arena *arena, const Sample *samples, size_t count)
{
    Buffer out = {.arena = arena};
    for (const Sample *sample = samples; sample < samples + count; sample++) {
        buffer_append(&out, sample->ambient[0], 3);
        buffer_append(&out, sample->directed[0], 3);
        buffer_u8(&out, sample->polar);
        buffer_u8(&out, sample->azimuth);
    }
    return buffer_bytes(&out);
}

/* Equal for samples that differ only in their lowest `bits`. */
static uint64_t key_of(Sample sample, int bits)
{
    bool is_open = sample.ambient[0][0];
    for (int layer = 0; layer < MOST_STYLES; layer++) {
        for (int channel = 0; channel < 3; channel++) {
            sample.ambient[layer][channel] >>= bits;
            sample.directed[layer][channel] >>= bits;
        }
        sample.styles[layer] = bits < 8 ? sample.styles[layer] : 0;
    }
    sample.polar >>= bits;
    sample.azimuth >>= bits;
    return index_key(bytes_hash((Bytes){(const uint8_t *)&sample, sizeof sample}), is_open);
}

/* False if there are too many records even so. */
static bool share_records(Arena *arena, const Sample *samples, size_t count, int bits,
                          LevelFile *file)
{
    Buffer records = {.arena = arena}, indices = {.arena = arena};
    IndexTable known = {arena};
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_of(samples[i], bits);
        uint32_t record = (uint32_t)known.count;
        if (!index_table_get(&known, key, &record)) {
            if (record == FBSP_MOST_RECORDS)
                return false;
            index_table_add(&known, key, record);
            buffer_append(&records, &samples[i], sizeof *samples);
        }
        buffer_u16(&indices, (uint16_t)record);
    }
    file->lumps[IBSP_LIGHT_GRID] = buffer_bytes(&records);
    file->lumps[FBSP_LIGHT_ARRAY] = buffer_bytes(&indices);
    return true;
}

GridSamples *quake3_grid_open(const Bake *bake, Box world_bounds)
{
    Arena *arena = bake->job->arena;
    GridSamples *work = NEW(arena, GridSamples, 1);
    work->grid = light_grid_of(key_vector(bake->settings.world, KEY_GRID_SIZE), world_bounds);
    Keys world = bake->settings.world;
    work->tone = quake3_tone(&bake->settings);
    work->scale = clamp(key_number_or(world, KEY_GRID_SCALE, 1), 0, 1000);
    work->ambient_scale = clamp(key_number_or(world, KEY_GRID_AMBIENT_SCALE, 1), 0, 1000);
    work->along_share = clamp(key_number_or(world, KEY_GRID_ALONG, 1), 0, 1);
    work->across_share = clamp(key_number(world, KEY_GRID_ACROSS), -1, work->along_share);
    work->least =
        vec3_scale(key_vector_or(world, KEY_QUAKE3_COLOUR, WHITE),
                   key_number_or(world, KEY_GRID_MINLIGHT, key_number(world, KEY_WORLD_MINLIGHT)));
    work->samples = arena_take(arena, light_grid_count(&work->grid), sizeof(Sample));
    return work;
}

bool quake3_grid_encode(Bake *bake, GridSamples *work, Encoding *encoding)
{
    work->selection = encoding->selection;
    if (!bake_each(bake, grid_cube_count(work->grid.counts), light_block, work))
        return false;
    LevelFile *file = &encoding->file;
    size_t count = light_grid_count(&work->grid);
    if (file->format == FORMAT_IBSP) {
        file->lumps[IBSP_LIGHT_GRID] = plain_lump(encoding->arena, work->samples, count);
        return true;
    }
    int bits = 0;
    while (!share_records(encoding->arena, work->samples, count, bits, file))
        bits++;
    return true;
}
