#include "compilers/cleave/tree/leak.h"

#include "compilers/cleave/tree/leak_path.h"

#include <inttypes.h>

enum { MOST_BRUSHES_NAMED = 6, NEAR_THE_GAP = 32 };

/* Quake has 2048 particles, unless told otherwise. */
enum { PARTICLE_SPACING = 8, MOST_PARTICLES = 1500 };

/* The share of 26 directions in which the void can be seen. */
static double exposure(const Space *space, Vec3 point)
{
    double reach = vec3_length(box_size(space->bounds)), open = 0;
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        if (x || y || z)
            open += tree_line_is_open(&space->tree, space->open, point,
                                      vec3_along(point, vec3(x, y, z), reach));
    }
    return open / 26;
}

/* A room without a roof shows a third of the sky too, but then the other entities leak as well. */
static bool stands_in_the_void(const Space *space, const Flood *flood, Vec3 origin)
{
    return !box_holds(space->bounds, origin)
           || exposure(space, origin) > (flood->sealed_seeds >= flood->leaking_seeds ? 0.15 : 0.6);
}

static bool line_crosses(const Scene *scene, const Solid *solid, Vec3 from, Vec3 to)
{
    double enter = 0, leave = 1;
    for (uint32_t i = 0; i < solid->side_count; i++) {
        Plane plane = scene_plane(scene, solid->sides[i].plane);
        double start = plane_height(plane, from) - CONTACT_EPSILON,
               end = plane_height(plane, to) - CONTACT_EPSILON;
        if (start > 0 && end > 0)
            return false;
        if (start > 0)
            enter = larger(enter, start / (start - end));
        else if (end > 0)
            leave = smaller(leave, start / (start - end));
    }
    return enter <= leave;
}

/* A brush that looks like a wall and stands across the portal at this point, but cannot seal. The
 * thinnest is the likeliest. A liquid counts only if it reaches the portal itself: a pool whose
 * floor is missing lies over the hole, and was never meant to close it. */
static const Solid *wall_across(const Scene *scene, Vec3 point, Vec3 normal)
{
    IndexList near = box_tree_search(scene->solid_index, scene->arena,
                                     box_grown((Box){point, point}, NEAR_THE_GAP));
    const Solid *best = NULL;
    for (size_t i = 0; i < near.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        double reach = solid->contents & MASK_LIQUID ? 1 : NEAR_THE_GAP;
        if (!solid->structural && (solid->rank != RANK_NONE || solid->is_slab)
            && line_crosses(scene, solid, vec3_along(point, normal, -reach),
                            vec3_along(point, normal, reach))
            && (!best || box_reach(solid->bounds, normal) < box_reach(best->bounds, normal)))
            best = solid;
    }
    return best;
}

/* Such brushes are to blame only if they hide all but a little of the hole. Otherwise they merely
 * stand near it, as a pedestal does over a missing floor. */
static const Solid *false_wall(const Scene *scene, const LeakHole *hole)
{
    static const double NEAR_A_CORNER = 0.9, MOST_BARE_SHARE = 0.1;
    double all = 0, bare = 0;
    for (size_t i = 0; i < hole->cut.count; i++) {
        Winding portal = hole->cut.items[i];
        Vec3 normal = vec3_unit(winding_area_vector(portal)), centre = winding_centre(portal);
        double share = winding_area(portal) / portal.count;
        for (uint32_t k = 0; k < portal.count; k++) {
            all += share;
            bare += wall_across(scene, vec3_mix(centre, portal.points[k], NEAR_A_CORNER), normal)
                        ? 0
                        : share;
        }
    }
    return bare > MOST_BARE_SHARE * all ? NULL
                                        : wall_across(scene, winding_centre(hole->gap),
                                                      vec3_unit(winding_area_vector(hole->gap)));
}

static const char *kind_of(const Solid *solid)
{
    return solid->is_slab                      ? "a mesh, patch or displacement"
           : solid->model                      ? "an entity's brush"
           : solid->contents & MASK_LIQUID     ? "a liquid brush"
           : solid->contents & CONTENTS_DETAIL ? "a detail brush"
           : solid->contents & MASK_SOLID      ? "a see-through brush"
                                               : "a brush that is not solid";
}

static size_t find_brushes_beside(const Scene *scene, Winding gap, const Solid **found)
{
    IndexList near =
        box_tree_search(scene->solid_index, scene->arena, box_grown(winding_bounds(gap), 1));
    size_t count = 0;
    for (size_t i = 0; i < near.count && count < MOST_BRUSHES_NAMED; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        Winding shared = gap;
        for (uint32_t k = 0; k < solid->side_count && shared.count; k++) {
            Plane plane = scene_plane(scene, solid->sides[k].plane);
            shared = winding_behind(scene->arena, shared,
                                    (Plane){plane.normal, plane.distance + 0.5}, 0);
        }
        if (solid->structural && shared.count)
            found[count++] = solid;
    }
    return count;
}

static const char *list_of(Arena *arena, Place world, const Solid *const *solids, size_t count)
{
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        Place place = solids[i]->place;
        if (place.brush == NO_ID)
            continue;
        buffer_printf(&text, "%s%" PRId64,
                      text.size   ? (i + 1 < count ? ", " : " and ")
                      : count > 1 ? ", beside brushes "
                                  : ", beside brush ",
                      place.brush);
        if (place.entity != world.entity && place.entity != NO_ID)
            buffer_printf(&text, " of entity %" PRId64, place.entity);
    }
    return buffer_string(&text);
}

/* It tells a crack from a missing wall, and a bent hole may reach far from its widest opening. */
static const char *extent_of(Arena *arena, const LeakHole *hole)
{
    Box box = box_empty();
    for (size_t i = 0; i < hole->portals.count; i++)
        box = box_union(box, winding_bounds(hole->portals.items[i]));
    Buffer text = {.arena = arena};
    for (int i = 0; i < 6; i++)
        buffer_printf(&text, "%s%.8g",
                      i == 0   ? "; the opening spans ("
                      : i == 3 ? ") to ("
                               : " ",
                      round(100 * (i < 3 ? box.mins : box.maxs).at[i % 3]) / 100 + 0.0);
    buffer_printf(&text, ")");
    return buffer_string(&text);
}

static void report_gap(const Scene *scene, Topic topic, Where where, const Seed *seed,
                       const LeakHole *hole)
{
    Findings *findings = &scene->source->findings;
    const char *class_name = entity_class(&seed->entity->keys);
    const Solid *beside[MOST_BRUSHES_NAMED], *wall = false_wall(scene, hole);
    size_t count = find_brushes_beside(scene, hole->gap, beside);
    const char *neighbours =
        list_of(scene->arena, scene->source->map.entities.items[0].place, beside, count);
    const char *extent = extent_of(scene->arena, hole);
    if (wall) {
        where.hint = "Only solid world brushes seal. Put one behind it, or make it one.";
        findings_add(findings, topic, where,
                     "the level leaks: this %.60s reaches the void through %s, which is used as a "
                     "wall but does not seal%s%s",
                     class_name, kind_of(wall), neighbours, extent);
        findings_add(findings, TOPIC_LEAK_BRUSH,
                     (Where){wall->place, where.position, .hint = where.hint},
                     "this is %s, and the leak passes through it", kind_of(wall));
        return;
    }
    if (findings->counts[TOPIC_DROPPED_BRUSH])
        where.hint =
            "A brush was left out as invalid, and may be the missing wall. Mend that first.";
    findings_add(findings, topic, where,
                 "the level leaks: this %.60s reaches the void through a gap%s%s", class_name,
                 neighbours, extent);
    for (size_t i = 0; i < count; i++)
        findings_add(findings, TOPIC_LEAK_BRUSH, (Where){beside[i]->place, where.position},
                     "this brush is beside the gap");
}

static void write_point(Buffer *text, Vec3 point)
{
    buffer_printf(text, "%.9g %.9g %.9g\n", point.x + 0.0, point.y + 0.0, point.z + 0.0);
}

/* Editors join the points with lines. Quake shows each as one particle, so a .pts has many. */
static Bytes path_text(const Scene *scene, const LeakPath *path)
{
    const Vec3 *points = path->points.items;
    double length = 0;
    for (size_t i = 1; i < path->points.count; i++)
        length += vec3_distance(points[i - 1], points[i]);
    double spacing = !scene->target->draws_leaks_as_points
                         ? INFINITY
                         : larger(PARTICLE_SPACING, length / MOST_PARTICLES);
    Buffer text = {.arena = scene->arena};
    write_point(&text, points[0]);
    for (size_t i = 1; i < path->points.count; i++) {
        int steps = (int)ceil(vec3_distance(points[i - 1], points[i]) / spacing);
        for (int step = 1; step < steps; step++)
            write_point(&text, vec3_mix(points[i - 1], points[i], (double)step / steps));
        write_point(&text, points[i]);
    }
    return buffer_bytes(&text);
}

Bytes leak_report(const Scene *scene, FacetList facets, const Space *space, const Flood *flood)
{
    Arena arena = arena_like(scene->arena);
    LeakHole hole = leak_hole_find(scene, &arena, facets, space, flood);
    LeakPath path = leak_path_find(scene, scene->arena, &hole);
    Topic topic = scene->job->options->ignore_leaks ? TOPIC_IGNORED_LEAK : TOPIC_LEAK;
    Vec3 centre = winding_centre(hole.gap);
    Where where = {path.seed->entity->place, &centre, path.points.items, path.points.count};
    if (stands_in_the_void(space, flood, path.seed->origin)) {
        where.position = &path.seed->origin;
        where.hint = flood->sealed_seeds ? "Move it inside the level, or delete it."
                                         : "Enclose it with solid world brushes on every side.";
        findings_add(&scene->source->findings, topic, where,
                     "the level leaks: this %.60s stands in the void, outside the level",
                     entity_class(&path.seed->entity->keys));
    } else {
        report_gap(scene, topic, where, path.seed, &hole);
    }
    arena_destroy(&arena);
    return path_text(scene, &path);
}
