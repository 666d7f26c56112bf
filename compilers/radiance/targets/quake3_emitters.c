#include "compilers/radiance/targets/quake3_emitters.h"

#include "compilers/formats/lightmap.h"
#include "compilers/formats/quake3/patch.h"

#include <stdlib.h>

static const double ON_LINE = 0.25, SAME_CORNER = 0.1;

typedef LIST(double) Distances;

static int compare_distances(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* How far from `from` lie the ends of other edges that run along the same line. */
static Distances junctions_on(Arena *arena, const WholeSides *sides, uint32_t model, Vec3 from,
                              Vec3 to)
{
    Distances found = {0};
    Vec3 way = vec3_unit(vec3_sub(to, from));
    BoxSearch search = {sides->tree, box_grown(box_with_point((Box){from, from}, to), ON_LINE)};
    for (uint32_t i; box_search_next(&search, &i);) {
        const WholeSide *other = &sides->level->drawings.whole_sides.items[i];
        for (uint32_t k = 0; k < other->winding.count && other->model == model; k++) {
            Vec3 ends[] = {vec3_sub(other->winding.points[k], from),
                           vec3_sub(other->winding.points[(k + 1) % other->winding.count], from)};
            if (larger(vec3_length(vec3_cross(ends[0], way)), vec3_length(vec3_cross(ends[1], way)))
                > ON_LINE)
                continue;
            for (int end = 0; end < 2; end++)
                LIST_PUSH(arena, &found, vec3_dot(ends[end], way));
        }
    }
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_distances);
    return found;
}

static Winding with_junctions(Arena *arena, const WholeSides *sides, const WholeSide *side)
{
    LIST(Vec3) corners = {0};
    for (uint32_t i = 0; i < side->winding.count; i++) {
        Vec3 from = side->winding.points[i],
             to = side->winding.points[(i + 1) % side->winding.count];
        double length = vec3_distance(from, to), last = 0;
        Distances junctions = junctions_on(arena, sides, side->model, from, to);
        LIST_PUSH(arena, &corners, from);
        for (size_t k = 0; k < junctions.count; k++) {
            if (junctions.items[k] < last + SAME_CORNER
                || junctions.items[k] > length - SAME_CORNER)
                continue;
            last = junctions.items[k];
            LIST_PUSH(arena, &corners, vec3_mix(from, to, last / length));
        }
    }
    return (Winding){corners.items, (uint32_t)corners.count};
}

static Winding triangle_of(Arena *arena, Vec3 a, Vec3 b, Vec3 c)
{
    return winding_copy(arena, (Winding){(Vec3[]){a, b, c}, 3});
}

/* A strip zigzags across the polygon from the edge that ends at corner `start`. False, with nothing
 * added, if one of its triangles would be a sliver. */
static bool add_strip(Arena *arena, Winding polygon, uint32_t start, WindingList *out)
{
    static const double SLIVER_AREA = 0.5;
    size_t before = out->count;
    uint32_t count = polygon.count, ahead = start, behind = start + count - 1;
    for (uint32_t i = 0; i + 2 < count; i++) {
        Vec3 back = polygon.points[behind % count], front = polygon.points[ahead % count];
        Vec3 next = polygon.points[(i % 2 ? ++ahead : --behind) % count];
        if (count > 4 && winding_area((Winding){(Vec3[]){back, front, next}, 3}) <= SLIVER_AREA) {
            out->count = before;
            return false;
        }
        LIST_PUSH(arena, out, triangle_of(arena, back, front, next));
    }
    return true;
}

static bool comes_first(Vec3 a, Vec3 b)
{
    int axis = 0;
    while (axis < 2 && fabs(a.at[axis] - b.at[axis]) < SAME_CORNER)
        axis++;
    return a.at[axis] < b.at[axis];
}

static void cut_into_triangles(Arena *arena, Winding polygon, WindingList *out)
{
    uint32_t least = 0;
    Vec3 sum = {0};
    for (uint32_t i = 0; i < polygon.count; i++) {
        least = comes_first(polygon.points[i], polygon.points[least]) ? i : least;
        sum = vec3_add(sum, polygon.points[i]);
    }
    for (uint32_t i = 0; i < polygon.count; i++)
        if (add_strip(arena, polygon, least + i, out))
            return;
    for (uint32_t i = 0; i < polygon.count; i++)
        LIST_PUSH(arena, out,
                  triangle_of(arena, vec3_scale(sum, 1.0 / polygon.count), polygon.points[i],
                              polygon.points[(i + 1) % polygon.count]));
}

static bool glows(const Material *material)
{
    return material->light.glow > 0 || colour_brightest(material->emission) > 0;
}

/* A sprite glows as one point, whatever its triangles. */
static WindingList parts_of_side(Arena *arena, const WholeSides *sides, const WholeSide *side)
{
    WindingList parts = {0};
    if (sides->level->materials.items[side->material].shape.is_sprite)
        LIST_PUSH(arena, &parts, side->winding);
    else
        cut_into_triangles(arena, with_junctions(arena, sides, side), &parts);
    return parts;
}

/* Each cell is one emitter, flat or not. As in q3map2, it looks the way of its first three corners,
 * and is lost if two of those are one. So a cap has half its glow, which its mapper has made up
 * for. */
static WindingList parts_of_patch(Arena *arena, Patch patch)
{
    PatchGrid grid = patch_cut_for_light(arena, patch, false);
    WindingList parts = {0};
    for (uint32_t i = 0, width = grid.counts[0]; i + width < width * grid.counts[1]; i++) {
        if (i % width == width - 1)
            continue;
        uint32_t ring[] = {i, i + width, i + width + 1, i + 1}, turn = (i % width + i / width) % 2;
        Vec3 corners[4];
        for (uint32_t k = 0; k < 4; k++)
            corners[k] = grid.points[ring[(turn + k) % 4]].position;
        if (winding_area((Winding){corners, 3}) > 1e-6)
            LIST_PUSH(arena, &parts, winding_copy(arena, (Winding){corners, 4}));
    }
    return parts;
}

/* Less those triangles for which a whole side glows. */
static WindingList parts_of_surface(Arena *arena, const WholeSides *sides, uint32_t model,
                                    uint32_t surface)
{
    const Drawings *drawings = &sides->level->drawings;
    const Drawing *drawing = &drawings->of_face[surface];
    const DrawVertex *vertices = drawing_vertices(drawings, drawing);
    if (drawing->kind == DRAWING_PATCH
        && larger(drawing->patch_size[0], drawing->patch_size[1]) <= PATCH_MOST_SIDE)
        return parts_of_patch(arena, patch_of_vertices(arena, vertices, drawing->patch_size));
    WindingList parts = {0};
    bool has_triangles = drawing->kind == DRAWING_PLANAR || drawing->kind == DRAWING_MESH;
    for (uint32_t i = 0; has_triangles && i + 2 < drawing->indices.count; i += 3) {
        const uint32_t *at = &drawings->indices.items[drawing->indices.first + i];
        Winding triangle = triangle_of(arena, vertices[at[0]].position, vertices[at[1]].position,
                                       vertices[at[2]].position);
        if (drawing->kind == DRAWING_MESH
            || whole_side_under(sides, model, sides->level->faces.items[surface].mapping, triangle)
                   < 0)
            LIST_PUSH(arena, &parts, triangle);
    }
    return parts;
}

static void add_emitters(Arena *arena, WindingList parts, uint32_t material, Vec3 shift,
                         EmitterPolygonList *out)
{
    for (const Winding *part = parts.items; part < parts.items + parts.count; part++) {
        Vec3 *corners = NEW(arena, Vec3, part->count);
        for (uint32_t i = 0; i < part->count; i++)
            corners[i] = vec3_add(part->points[i], shift);
        LIST_PUSH(arena, out, (EmitterPolygon){{corners, part->count}, material});
    }
}

EmitterPolygonList quake3_emitters_of(Arena *arena, const WholeSides *sides, const Model *placed)
{
    const Level *level = sides->level;
    EmitterPolygonList emitters = {0};
    Arena scratch = arena_like(arena);
    ArenaMark empty = arena_mark(&scratch);
    for (size_t i = 0; i < level->drawings.whole_sides.count; i++) {
        const WholeSide *side = &level->drawings.whole_sides.items[i];
        if (glows(&level->materials.items[side->material]))
            add_emitters(arena, parts_of_side(&scratch, sides, side), side->material,
                         placed[side->model].origin, &emitters);
        arena_rewind(&scratch, empty);
    }
    for (uint32_t model = 0; model < level->models.count; model++) {
        Range surfaces = level->models.items[model].faces;
        uint32_t end = model ? surfaces.first + surfaces.count
                             : drawings_first_copy(&level->drawings, surfaces);
        for (uint32_t i = surfaces.first; i < end; i++) {
            uint32_t material = level->faces.items[i].mapping;
            if (glows(&level->materials.items[material])
                && !(level->mappings.items[material].flags & SURFACE_NODRAW))
                add_emitters(arena, parts_of_surface(&scratch, sides, model, i), material,
                             placed[model].origin, &emitters);
            arena_rewind(&scratch, empty);
        }
    }
    arena_destroy(&scratch);
    return emitters;
}
