/* A cut can only follow a tree's portals, and the plane of a missing wall is seldom in the tree.
 * The first cut may therefore bulge far into the void, but its rim, where it meets the walls, is
 * about right. So the tree is built again with planes that span that rim, and is cut again. */
#include "compilers/cleave/tree/leak_hole.h"

#include "compilers/cleave/tree/leak_sides.h"

#include <stdlib.h>

/* The planes that are added cut each other, so their number bounds the work. */
enum { MOST_EDGES = 16, MOST_SPANS = 16, SPAN_MARGIN = 16 };

/* Just clear of the error that a tree is allowed. */
static const double PROBE = 2.5 * CONTACT_EPSILON;

typedef struct {
    Vec3 from, to;
} RimEdge;

typedef LIST(RimEdge) Rim;

/* Each edge moves out by about a unit. */
static Winding jutting(Arena *arena, Winding winding)
{
    Vec3 *points = arena_take(arena, winding.count, sizeof *points);
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 corner = winding.points[i],
             before = winding.points[(i + winding.count - 1) % winding.count],
             after = winding.points[(i + 1) % winding.count];
        points[i] = vec3_add(corner, vec3_add(vec3_unit(vec3_sub(corner, before)),
                                              vec3_unit(vec3_sub(corner, after))));
    }
    winding.points = points;
    return winding;
}

static WindingList portals_between(Arena *arena, const Space *space, const bool *in_void)
{
    WindingList cut = {0};
    for (size_t i = 0; i < space->portals.count; i++) {
        const LeafPortal *portal = &space->portals.items[i];
        bool front = portal->leaves[0] == OUTSIDE || in_void[portal->leaves[0]];
        if (front != in_void[portal->leaves[1]] && flood_passes(space, portal))
            LIST_PUSH(arena, &cut, portal->winding);
    }
    return cut;
}

/* A level may have several holes. */
static WindingList widest_hole(Arena *arena, WindingList cut)
{
    Box *boxes = NEW(arena, Box, cut.count);
    size_t widest = 0;
    double most = 0;
    for (size_t i = 0; i < cut.count; i++) {
        boxes[i] = box_grown(winding_bounds(cut.items[i]), PROBE);
        double area = winding_area(cut.items[i]);
        widest = area > most ? i : widest;
        most = larger(most, area);
    }
    const BoxTree *index = box_tree_build(arena, boxes, cut.count);
    bool *taken = NEW(arena, bool, cut.count);
    WindingList hole = {0};
    taken[widest] = true;
    LIST_PUSH(arena, &hole, cut.items[widest]);
    for (size_t at = 0; at < hole.count; at++) {
        IndexList near = box_tree_search(index, arena, winding_bounds(hole.items[at]));
        for (size_t i = 0; i < near.count; i++) {
            if (!taken[near.items[i]])
                LIST_PUSH(arena, &hole, cut.items[near.items[i]]);
            taken[near.items[i]] = true;
        }
    }
    return hole;
}

/* A crack as narrow as the tolerance may leak in one tree and not in another. Then the hole keeps
 * the tree that it had. */
static void cut_in_new_tree(const Scene *scene, Arena *arena, FacetList facets, LeakHole *hole)
{
    Space space = space_build(scene, arena, facets, NULL);
    Flood flood = flood_space(scene, arena, &space);
    if (flood.leaking_seeds) {
        hole->space = space;
        hole->flood = flood;
    }
    hole->cut = portals_between(arena, &hole->space,
                                leak_sides_find(scene, arena, &hole->space, &hole->flood));
    hole->portals = widest_hole(arena, hole->cut);
}

static bool touches_a_wall(const Space *space, Vec3 point, Vec3 outward, Vec3 normal)
{
    point = vec3_along(point, outward, PROBE);
    return !space->open[tree_leaf_at(&space->tree, vec3_along(point, normal, PROBE))]
           || !space->open[tree_leaf_at(&space->tree, vec3_along(point, normal, -PROBE))];
}

static Rim rim_of(Arena *arena, const LeakHole *hole)
{
    enum { STEPS = 8 };
    Rim rim = {0};
    for (size_t i = 0; i < hole->portals.count; i++) {
        Winding portal = hole->portals.items[i];
        Vec3 normal = vec3_unit(winding_area_vector(portal));
        for (uint32_t k = 0; k < portal.count; k++) {
            Vec3 from = portal.points[k], to = portal.points[(k + 1) % portal.count];
            Vec3 outward = vec3_unit(vec3_cross(normal, vec3_sub(to, from)));
            for (int step = 0, start = 0; step <= STEPS; step++) {
                if (step < STEPS
                    && touches_a_wall(&hole->space, vec3_mix(from, to, (step + 0.5) / STEPS),
                                      outward, normal))
                    continue;
                if (step > start)
                    LIST_PUSH(arena, &rim,
                              (RimEdge){vec3_mix(from, to, (double)start / STEPS),
                                        vec3_mix(from, to, (double)step / STEPS)});
                start = step + 1;
            }
        }
    }
    return rim;
}

static double length_of(RimEdge edge)
{
    return vec3_distance(edge.from, edge.to);
}

static bool lies_on(RimEdge edge, Plane plane)
{
    return fabs(plane_height(plane, edge.from)) < PROBE
           && fabs(plane_height(plane, edge.to)) < PROBE;
}

typedef struct {
    Plane plane;
    double held; /* the length of rim that lies in it */
} Span;

typedef LIST(Span) SpanList;

static void add_span(Arena *arena, Rim rim, RimEdge edge, Vec3 across, SpanList *spans)
{
    Vec3 normal = vec3_cross(vec3_unit(vec3_sub(edge.to, edge.from)), across);
    if (vec3_length(normal) < PROBE)
        return;
    normal = vec3_unit(normal);
    Span span = {{normal, vec3_dot(normal, edge.from)}};
    for (size_t i = 0; i < spans->count; i++)
        if (lies_on(edge, spans->items[i].plane)
            && fabs(vec3_dot(spans->items[i].plane.normal, normal)) > 0.9999)
            return;
    for (size_t i = 0; i < rim.count; i++)
        span.held += lies_on(rim.items[i], span.plane) ? length_of(rim.items[i]) : 0;
    LIST_PUSH(arena, spans, span);
}

static int longer_first(const void *a, const void *b)
{
    double difference = length_of(*(const RimEdge *)a) - length_of(*(const RimEdge *)b);
    return (difference < 0) - (difference > 0);
}

static int fuller_first(const void *a, const void *b)
{
    double difference = ((const Span *)a)->held - ((const Span *)b)->held;
    return (difference < 0) - (difference > 0);
}

/* Planes through a long edge of the rim, and along an axis or through another edge. */
static SpanList spans_of(Arena *arena, Rim rim)
{
    size_t edges = (size_t)smaller(MOST_EDGES, (double)rim.count);
    SpanList spans = {0};
    qsort(rim.items, rim.count, sizeof *rim.items, longer_first);
    for (size_t i = 0; i < edges; i++)
        for (int axis = 0; axis < 3; axis++)
            add_span(arena, rim, rim.items[i], vec3(axis == 0, axis == 1, axis == 2), &spans);
    for (size_t i = 0; i < edges; i++)
        for (size_t k = 0; k < i; k++)
            add_span(arena, rim, rim.items[i],
                     vec3_sub(vec3_mix(rim.items[k].from, rim.items[k].to, 0.5), rim.items[i].from),
                     &spans);
    if (spans.count)
        qsort(spans.items, spans.count, sizeof *spans.items, fuller_first);
    spans.count = (size_t)smaller(MOST_SPANS, (double)spans.count);
    return spans;
}

static void add_spanning_facets(Scene *scene, Arena *arena, Rim rim, FacetList *facets)
{
    Box bounds = box_empty();
    for (size_t i = 0; i < rim.count; i++)
        bounds = box_with_point(box_with_point(bounds, rim.items[i].from), rim.items[i].to);
    bounds = box_grown(bounds, SPAN_MARGIN);
    SpanList spans = spans_of(arena, rim);
    for (size_t i = 0; i < spans.count; i++) {
        Plane plane = spans.items[i].plane;
        Vec3 near = box_centre(bounds);
        uint32_t index = planes_intern(&scene->planes, plane,
                                       vec3_along(near, plane.normal, -plane_height(plane, near)));
        Winding winding = winding_of_plane(arena, scene_plane(scene, index), bounds);
        for (int side = 0; side < 6 && winding.count; side++)
            winding = winding_behind(arena, winding, box_side(bounds, side), 0);
        if (winding.count)
            LIST_PUSH(arena, facets, (Facet){winding, index});
    }
}

static double area_of(WindingList portals)
{
    double area = 0;
    for (size_t i = 0; i < portals.count; i++)
        area += winding_area(portals.items[i]);
    return area;
}

/* The share of a hole that lies in the plane of its widest portal. */
static double flatness(WindingList portals)
{
    Vec3 normal = vec3_unit(winding_area_vector(portals.items[0]));
    Plane plane = {normal, vec3_dot(normal, portals.items[0].points[0])};
    double flat = 0;
    for (size_t i = 0; i < portals.count; i++)
        if (winding_side(portals.items[i], plane, CONTACT_EPSILON) == SIDE_ON)
            flat += winding_area(portals.items[i]);
    return flat / area_of(portals);
}

/* With new planes a cut can always save a little by slanting from one piece of trim to the next. So
 * it must be flat, as a missing wall is, or else be quite another cut. */
static bool is_improved(const LeakHole *finer, const LeakHole *hole)
{
    static const double NEARLY_FLAT = 0.75, SOME_CHANGE = 0.05, GREAT_CHANGE = 1.0 / 3;
    return fabs(area_of(finer->cut) / area_of(hole->cut) - 1)
           > (flatness(finer->portals) > NEARLY_FLAT ? SOME_CHANGE : GREAT_CHANGE);
}

static uint32_t leaf_beside(const Space *space, Winding gap)
{
    const LeafPortal *portal = space->portals.items;
    while (portal->winding.points != gap.points)
        portal++;
    return portal->leaves[1];
}

LeakHole leak_hole_find(const Scene *scene, Arena *arena, FacetList facets, const Space *space,
                        const Flood *flood)
{
    /* The new planes are no part of the level, which may yet be built. */
    Scene *own = arena_copy(arena, scene, 1, sizeof *scene);
    own->planes = (Planes){.index.arena = arena};
    for (size_t i = 0; i < scene->planes.list.count; i++)
        LIST_PUSH(arena, &own->planes.list, scene->planes.list.items[i]);

    /* A leaf ends only where a facet's plane cuts it, so a room without a roof may be one leaf with
     * all the void above it. Facets that jut out make their planes span the openings beside them.
     */
    facets = facets_copy(arena, facets);
    for (size_t i = 0; i < facets.count; i++)
        facets.items[i].winding = jutting(arena, facets.items[i].winding);
    LeakHole hole = {*space, *flood};
    cut_in_new_tree(own, arena, facets, &hole);
    Rim rim = flatness(hole.portals) < 1 ? rim_of(arena, &hole) : (Rim){0};
    if (rim.count) {
        add_spanning_facets(own, arena, rim, &facets);
        LeakHole finer = hole;
        cut_in_new_tree(own, arena, facets, &finer);
        if (is_improved(&finer, &hole))
            hole = finer;
    }
    hole.gap = hole.portals.items[0];
    hole.leaf = leaf_beside(&hole.space, hole.gap);
    return hole;
}
