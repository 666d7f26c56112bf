#include "compilers/cleave/faces/wall_cuts.h"

/* In luxels. A thicker wall has a buried luxel for each side. A lower or shorter one is no wall. */
static const double THICKEST = 2, LOWEST = 2, SHORTEST = 4;

/* In units: less of a face than this beside a wall does not show. */
static const double LEAST_BESIDE = 1;

typedef struct {
    double low, high;
} Span;

static Span span_with(Span span, Plane plane, Winding winding)
{
    for (uint32_t i = 0; i < winding.count; i++) {
        double height = plane_height(plane, winding.points[i]);
        span = (Span){smaller(span.low, height), larger(span.high, height)};
    }
    return span;
}

static Span span_of(Plane plane, Winding winding)
{
    return span_with((Span){INFINITY, -INFINITY}, plane, winding);
}

static Span span_of_solid(Plane plane, const Solid *solid)
{
    Span span = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < solid->side_count; i++)
        span = span_with(span, plane, solid->sides[i].winding);
    return span;
}

/* The part of the polygon that the solid covers. */
static Winding footprint(const Scene *scene, Arena *arena, const Solid *solid, Winding polygon)
{
    for (uint32_t i = 0; i < solid->side_count && polygon.count; i++) {
        Plane plane = scene_plane(scene, solid->sides[i].plane);
        plane.distance += CONTACT_EPSILON;
        polygon = winding_behind(arena, polygon, plane, 1e-6);
    }
    return polygon;
}

/* False if the solid is no thin wall with some of the polygon on either side. */
static bool find_middle(const Scene *scene, Arena *arena, const Solid *wall, Plane floor,
                        Winding polygon, double luxel, Plane *middle)
{
    if (span_of_solid(floor, wall).high < LOWEST * luxel)
        return false;
    Winding foot = footprint(scene, arena, wall, polygon);
    for (uint32_t i = 0; i < wall->side_count && foot.count; i++) {
        Plane side = scene_plane(scene, wall->sides[i].plane);
        Vec3 along = vec3_cross(side.normal, floor.normal);
        Span under = span_of(side, foot), whole = span_of(side, polygon);
        if (vec3_length(along) < 0.5 || under.high - under.low >= THICKEST * luxel
            || under.high < -LEAST_BESIDE || whole.high < under.high + LEAST_BESIDE
            || whole.low > under.low - LEAST_BESIDE)
            continue;
        Span length = span_of_solid((Plane){vec3_unit(along)}, wall);
        if (length.high - length.low >= SHORTEST * luxel) {
            *middle = (Plane){side.normal, side.distance + (under.low + under.high) / 2};
            return true;
        }
    }
    return false;
}

static bool may_stand_on(const Solid *solid, FaceKey key)
{
    return solid->model == key.model && !solid->is_slab && (solid->contents & MASK_LIGHT)
           && solid->rank >= RANK_WALL;
}

/* Where a liquid stops light, its surface is such a wall, and has no thickness. */
static void cut_at_surface(const Scene *scene, Arena *arena, const Solid *liquid, size_t first,
                           WindingList *polygons)
{
    for (const SolidSide *side = liquid->sides; side < liquid->sides + liquid->side_count; side++) {
        for (size_t at = first, end = polygons->count; at < end && !(side->flags & SURFACE_NODRAW);
             at++) {
            Plane surface = scene_plane(scene, side->plane);
            Winding front, back, foot = footprint(scene, arena, liquid, polygons->items[at]);
            if (foot.count && winding_width(foot) > LEAST_BESIDE && surface.normal.z > 0.99
                && span_of(surface, foot).high > -CONTACT_EPSILON
                && winding_split(arena, polygons->items[at], surface, LEAST_BESIDE, &front, &back)
                       == SIDE_BOTH) {
                polygons->items[at] = front;
                LIST_PUSH(arena, polygons, back);
            }
        }
    }
}

/* 0 for a face without a lightmap. */
static double luxels_per_unit(const Scene *scene, FaceKey key)
{
    const Mapping *mapping = &scene->mappings.items[key.mapping];
    if (mapping->flags & (SURFACE_SKY | SURFACE_NOLIGHT | SURFACE_NODRAW))
        return 0;
    return smaller(vec3_length(mapping->lightmap[0].axis), vec3_length(mapping->lightmap[1].axis));
}

/* The part of the line that lies in the solid or against it, in units from `from`. */
static Span span_within(const Scene *scene, const Solid *solid, Vec3 from, Vec3 way, Span span)
{
    for (uint32_t i = 0; i < solid->side_count; i++) {
        Plane plane = scene_plane(scene, solid->sides[i].plane);
        double height = plane_height(plane, from) - CONTACT_EPSILON,
               rise = vec3_dot(plane.normal, way);
        if (rise > 1e-9)
            span.high = smaller(span.high, -height / rise);
        else if (rise < -1e-9)
            span.low = larger(span.low, -height / rise);
        else if (height > 0)
            return (Span){0};
    }
    return span;
}

bool wall_cuts_needs_edge(const Scene *scene, Arena *arena, FaceKey key, Vec3 from, Vec3 to)
{
    double per_unit = luxels_per_unit(scene, key);
    Plane floor = scene_plane(scene, key.plane);
    Vec3 along = vec3_unit(vec3_sub(to, from)), across = vec3_cross(along, floor.normal);
    IndexList near =
        box_tree_search(scene->solid_index, arena,
                        box_grown(box_with_point((Box){from, from}, to), CONTACT_EPSILON));
    for (size_t i = 0; i < near.count && per_unit > 0; i++) {
        const Solid *wall = &scene->solids.items[near.items[i]];
        Span under = span_within(scene, wall, from, along, (Span){0, vec3_distance(from, to)});
        if (under.high - under.low < LEAST_BESIDE || !may_stand_on(wall, key)
            || span_of_solid(floor, wall).high < LOWEST / per_unit)
            continue;
        Span length = span_of_solid((Plane){along}, wall),
             thickness =
                 span_within(scene, wall, vec3_along(from, along, (under.low + under.high) / 2),
                             across, (Span){-INFINITY, INFINITY});
        if (length.high - length.low >= SHORTEST / per_unit
            && thickness.high - thickness.low < THICKEST / per_unit)
            return true;
    }
    return false;
}

WindingList wall_cuts_apply(const Scene *scene, Arena *arena, FaceKey key, WindingList polygons)
{
    double per_unit = luxels_per_unit(scene, key);
    bool liquids_cut = scene->rules->contents_stop_light && !key.model && !key.two_sided;
    if ((!scene->has_uncarved_faces && !liquids_cut) || !(per_unit > 0))
        return polygons;
    Plane floor = scene_plane(scene, key.plane);
    WindingList out = {0};
    for (size_t i = 0; i < polygons.count; i++) {
        size_t first = out.count;
        LIST_PUSH(arena, &out, polygons.items[i]);
        IndexList near =
            box_tree_search(scene->solid_index, arena,
                            box_grown(winding_bounds(polygons.items[i]), CONTACT_EPSILON));
        for (size_t k = 0; k < near.count; k++) {
            const Solid *wall = &scene->solids.items[near.items[k]];
            if (liquids_cut && !wall->model && (wall->contents & MASK_LIQUID))
                cut_at_surface(scene, arena, wall, first, &out);
            for (size_t at = first, end = out.count;
                 at < end && scene->has_uncarved_faces && may_stand_on(wall, key); at++) {
                Plane middle;
                Winding front, back;
                if (find_middle(scene, arena, wall, floor, out.items[at], 1 / per_unit, &middle)
                    && winding_split(arena, out.items[at], middle, 0.01, &front, &back)
                           == SIDE_BOTH) {
                    out.items[at] = front;
                    LIST_PUSH(arena, &out, back);
                }
            }
        }
    }
    return out;
}
