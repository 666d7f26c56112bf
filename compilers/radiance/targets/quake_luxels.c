#include "compilers/radiance/targets/quake_luxels.h"

#include "base/index_table.h"
#include "compilers/radiance/bake/filters.h"
#include "compilers/radiance/bake/points.h"
#include "compilers/radiance/lights/keys.h"

/* A face must fit one of the engine's lightmap pages, so a larger one gets wider luxels. */
enum { MOST_SIDE = 256 };
static const double FINEST_UNITS = 0.25;

static void decouple_face(Arena *arena, Level *level, Face *face, double units, IndexTable *shared)
{
    Box bounds = box_empty();
    for (uint32_t i = 0; i < face->corners.count; i++)
        bounds = box_with_point(
            bounds, level->vertices.items[level->corners.items[face->corners.first + i]]);
    int major = vec3_major_axis(level->planes.items[face->plane].normal);
    int axes[2] = {major == 0, major == 2 ? 1 : 2};
    Vec3 extent = vec3_sub(bounds.maxs, bounds.mins);
    while (larger(extent.at[axes[0]], extent.at[axes[1]]) / units > MOST_SIDE - 3)
        units *= 2;
    Mapping mapping = level->mappings.items[face->mapping];
    for (int row = 0; row < 2; row++) {
        mapping.lightmap[row] = (Projection){0};
        mapping.lightmap[row].axis.at[axes[row]] = 1 / units;
        double least = floor(bounds.mins.at[axes[row]] / units);
        face->lightmap_mins[row] = (int32_t)clamp(least, INT32_MIN, INT32_MAX);
        face->lightmap_size[row] = (uint32_t)(ceil(bounds.maxs.at[axes[row]] / units) - least) + 1;
    }
    uint64_t key = index_key(bytes_hash((Bytes){(const uint8_t *)&units, sizeof units}),
                             3 * (uint64_t)face->mapping + (uint64_t)major);
    if (index_table_get(shared, key, &face->mapping))
        return;
    face->mapping = (uint32_t)level->mappings.count;
    index_table_add(shared, key, face->mapping);
    LIST_PUSH(arena, &level->mappings, mapping);
}

const LuxelGrid *luxels_decouple(Arena *arena, const EntityList *entities, Level *level)
{
    double of_world = entities->count ? key_number_or(keys_in(level->dialect, entities->items),
                                                      KEY_LUXEL_UNITS, 0)
                                      : 0;
    if (!(of_world > 0))
        return NULL;
    LuxelGrid *plain = NEW(arena, LuxelGrid, level->faces.count);
    IndexTable shared = {arena};
    for (size_t i = 0; i < level->faces.count; i++) {
        Face *face = &level->faces.items[i];
        double own = key_number((Keys){&level->groups.items[face->group].keys, level->dialect},
                                KEY_OWN_LUXEL_UNITS);
        if (luxel_grid_on_lattice(level, face, &plain[i]))
            decouple_face(arena, level, face, larger(own > 0 ? own : of_world, FINEST_UNITS),
                          &shared);
    }
    return plain;
}

Vec3f *luxels_resample(Arena *arena, const Vec3f *values, const LuxelGrid *from,
                       const LuxelGrid *to)
{
    Vec3f *out = arena_take(arena, (size_t)to->width * to->height, sizeof *out), *next = out;
    for (uint32_t row = 0; row < to->height; row++) {
        for (uint32_t column = 0; column < to->width; column++) {
            Vec3 point = luxel_grid_point(to, column, row);
            double u = clamp(projection_at(from->to_grid[0], point), 0, from->width - 1),
                   v = clamp(projection_at(from->to_grid[1], point), 0, from->height - 1);
            const Vec3f *low = values + (size_t)v * from->width + (size_t)u,
                        *high = low + (v > floor(v) ? from->width : 0);
            size_t right = u > floor(u);
            *next++ = to_vec3f(vec3_mix(
                vec3_mix(to_vec3(*low), to_vec3(low[right]), u - floor(u)),
                vec3_mix(to_vec3(*high), to_vec3(high[right]), u - floor(u)), v - floor(v)));
        }
    }
    return out;
}

static void add_directions(Tracer *tracer, const Tile *tile, LayerList sums)
{
    const Lightmap *lightmap = &tracer->bake->lightmaps[tile->face];
    Vec3 points[MOST_SLOTS], normals[MOST_SLOTS];
    size_t luxels[MOST_SLOTS];
    uint32_t count = 0;
    EACH_SLOT (slot, tile->placed) {
        luxels[count] = tile_luxel(tile, lightmap, slot);
        BatchLane where = lane_of_luxel(tracer->bake, tile, lightmap->first + luxels[count]);
        points[count] = lanes_get(&where.batch->positions, where.lane);
        normals[count++] = lanes_get(&where.batch->normals, where.lane);
    }
    IncidentList incidents = points_direct(tracer, points, count);
    for (size_t i = 0; i < incidents.count; i++) {
        const IncidentLight *incident = &incidents.items[i];
        if (vec3_dot(incident->toward, normals[incident->point]) <= 0)
            continue;
        Vec3 weighed = vec3_scale(incident->toward, larger(colour_brightest(incident->light), 0));
        for (size_t layer = 0; layer < sums.count; layer++) {
            Vec3f *sum = &sums.items[layer].colours[luxels[incident->point]];
            if (sums.items[layer].style == incident->style)
                *sum = vec3f_add(*sum, to_vec3f(weighed));
        }
    }
}

LayerList luxels_directions(Tracer *tracer, uint32_t face, LayerList layers)
{
    const Bake *bake = tracer->bake;
    const Lightmap *lightmap = &bake->lightmaps[face];
    LayerList sums = {0};
    for (size_t i = 0; i < layers.count; i++)
        LIST_PUSH(
            tracer->scratch, &sums,
            (Layer){layers.items[i].style, NEW(tracer->scratch, Vec3f, lightmap_size(lightmap))});
    for (uint32_t i = 0; i < lightmap->tiles.count; i++)
        add_directions(tracer, &bake->tiles.items[lightmap->tiles.first + i], sums);
    for (size_t i = 0; i < sums.count; i++)
        fill_gaps(tracer->scratch, bake, lightmap, NULL, sums.items[i].colours);
    return sums;
}

void luxels_encode_direction(const Surface *surface, Vec3 sum, uint8_t out[3])
{
    const Projection *texture = surface->mapping->texture;
    Vec3 along =
        vec3(vec3_dot(sum, vec3_unit(texture[0].axis)), -vec3_dot(sum, vec3_unit(texture[1].axis)),
             vec3_dot(sum, surface->plane.normal));
    along = vec3_length(along) > 0 ? vec3_unit(along) : vec3(0, 0, 1);
    for (int axis = 0; axis < 3; axis++)
        out[axis] = (uint8_t)clamp(128 * (along.at[axis] + 1), 0, 255);
}
