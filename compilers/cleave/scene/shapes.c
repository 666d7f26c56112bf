/* From each brush's planes to its polygons, and what is wrong with it if it has none. */
#include "compilers/cleave/scene/scene_parts.h"

#include <inttypes.h>

enum { CORDON_SIDES = 6, SEARCHED_COORDINATE = 1 << 18 };

/* Far above the rounding of doubles, and far below anything that an editor can draw. */
static const double CUT_EPSILON = 1e-5;

typedef struct {
    const Scene *scene;
    Shape *shapes;
} ShapeWork;

static const char *name_of(Scene *scene, const MapBrush *brush)
{
    return brush->place.brush == NO_ID
               ? "this brush"
               : arena_printf(scene->arena, "brush %" PRId64, brush->place.brush);
}

static Box box_of_points(const MapBrush *brush)
{
    Box box = box_empty();
    for (size_t i = 0; i < brush->sides.count; i++)
        for (int k = 0; k < 3; k++)
            box = box_with_point(box, brush->sides.items[i].points[k]);
    return box;
}

static double farthest_coordinate(Box box)
{
    double farthest = 0;
    for (int axis = 0; axis < 3; axis++)
        farthest = larger(farthest, larger(-box.mins.at[axis], box.maxs.at[axis]));
    return farthest;
}

/* So far away that we do not look for its polygons, and doubles may not tell its points apart. */
static bool is_remote(const MapBrush *brush)
{
    return brush->sides.count
           && !box_overlaps(box_of_points(brush), box_grown((Box){0}, SEARCHED_COORDINATE / 2.0));
}

static uint32_t intern_side(Scene *scene, const Shape *shape, size_t index)
{
    const MapBrush *brush = shape->brush;
    const MapSide *side = &brush->sides.items[index];
    Where where = {place_at(brush->place, side->offset), &side->points[0]};
    Findings *findings = &scene->source->findings;
    Plane plane;
    if (!map_side_plane(side, &plane)) {
        findings_add(findings, scene->rules->is_native ? TOPIC_INVALID_SOLID : TOPIC_DROPPED_SIDE,
                     where,
                     "a side of %s has equal points, or all three on one line, so it has no plane",
                     name_of(scene, brush));
        return NO_PLANE;
    }
    uint32_t interned = planes_intern(&scene->planes, plane, side->points[1]);
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (shape->planes[earlier] == interned) {
            if (!brush->is_offcut)
                findings_add(findings, TOPIC_REPEATED_SIDE, where,
                             "%s has this side twice; the first is used", name_of(scene, brush));
            return NO_PLANE;
        }
    }
    return interned;
}

static void intern_cordon(Scene *scene, Vec3 pivot, uint32_t planes[CORDON_SIDES])
{
    Box cordon = {vec3_sub(scene->cordon.mins, pivot), vec3_sub(scene->cordon.maxs, pivot)};
    for (int side = 0; side < CORDON_SIDES; side++)
        planes[side] = planes_intern(&scene->planes, box_side(cordon, side), cordon.mins);
}

static Shape shape_with_planes(Scene *scene, const MapBrush *brush, Vec3 pivot)
{
    size_t own = brush->sides.count;
    Shape shape = {brush, arena_take(scene->arena, own + CORDON_SIDES, sizeof(uint32_t))};
    if (is_remote(brush))
        return shape;
    for (; shape.side_count < own; shape.side_count++)
        shape.planes[shape.side_count] = intern_side(scene, &shape, shape.side_count);
    if (box_is_empty(scene->cordon))
        return shape;
    intern_cordon(scene, pivot, shape.planes + own);
    for (; shape.side_count < own + CORDON_SIDES; shape.side_count++)
        for (size_t i = 0; i < own; i++)
            if (shape.planes[i] == shape.planes[shape.side_count])
                shape.planes[shape.side_count] = NO_PLANE;
    return shape;
}

static void cut_polygons(const Scene *scene, Shape *shape, Worker *worker)
{
    Plane *planes = arena_take(worker->scratch, shape->side_count, sizeof *planes);
    size_t count = 0;
    for (uint32_t i = 0; i < shape->side_count; i++)
        if (shape->planes[i] != NO_PLANE)
            planes[count++] = scene_plane(scene, shape->planes[i]);

    shape->windings = NEW(worker->results, Winding, shape->side_count);
    shape->bounds = box_empty();
    Box everywhere = box_grown((Box){0}, SEARCHED_COORDINATE);
    for (uint32_t i = 0, side = 0; i < shape->side_count; i++) {
        if (shape->planes[i] == NO_PLANE)
            continue;
        ArenaMark mark = arena_mark(worker->scratch);
        Winding winding =
            winding_of_side(worker->scratch, planes, count, side++, everywhere, CUT_EPSILON);
        if (winding_width(winding) > CUT_EPSILON) {
            shape->windings[i] = winding_copy(worker->results, winding);
            shape->bounds = box_union(shape->bounds, winding_bounds(winding));
            shape->polygon_count++;
        }
        arena_rewind(worker->scratch, mark);
    }
}

static bool is_endless(const Shape *shape)
{
    return farthest_coordinate(shape->bounds) >= SEARCHED_COORDINATE - 1;
}

/* A cordon would close an open brush, and fill itself with it. Such a one stays as it was drawn. */
static void cut_shape(void *context, size_t index, Worker *worker)
{
    const ShapeWork *work = context;
    Shape *shape = &work->shapes[index];
    Shape drawn = {shape->brush, shape->planes, .side_count = (uint32_t)shape->brush->sides.count};
    cut_polygons(work->scene, shape, worker);
    if (shape->side_count <= drawn.side_count || !shape->polygon_count)
        return;
    cut_polygons(work->scene, &drawn, worker);
    if (!drawn.polygon_count || is_endless(&drawn))
        *shape = drawn;
}

static void tell_out_of_range(Scene *scene, const MapBrush *brush, Box box)
{
    Vec3 centre = box_centre(box);
    findings_add(&scene->source->findings, TOPIC_OUT_OF_RANGE, (Where){brush->place, &centre},
                 "%s reaches about %.10g units from the origin, and a %s level ends at %d",
                 name_of(scene, brush), round(farthest_coordinate(box)), scene->target->name,
                 scene->target->most_coordinate);
}

static bool is_valid(Scene *scene, const Shape *shape)
{
    const MapBrush *brush = shape->brush;
    double farthest = farthest_coordinate(shape->bounds);
    if (shape->polygon_count >= 4 && farthest <= scene->target->most_coordinate + CUT_EPSILON)
        return true;
    bool is_open = is_endless(shape);
    if (!box_is_empty(scene->cordon) && shape->polygon_count < 4 && !is_open)
        return false; /* outside the cordon, for all that we know */
    if (is_remote(brush) || (!is_open && shape->polygon_count >= 4)) {
        tell_out_of_range(scene, brush, is_remote(brush) ? box_of_points(brush) : shape->bounds);
        return false;
    }
    if (brush->is_offcut && !is_open)
        return false; /* a sliver, whose sides have been snapped together */
    Vec3 centre = box_centre(box_of_points(brush));
    findings_add(&scene->source->findings,
                 scene->rules->is_native ? TOPIC_INVALID_SOLID : TOPIC_DROPPED_BRUSH,
                 (Where){brush->place, brush->sides.count ? &centre : NULL}, "%s %s%s",
                 name_of(scene, brush),
                 is_open ? "is open: its sides do not close around a volume" : "encloses no volume",
                 scene->rules->is_native ? "" : ", and is left out");
    return false;
}

Box shapes_bounds(const Scene *scene, const MapBrush *brush)
{
    Plane *planes = NEW(scene->arena, Plane, brush->sides.count);
    size_t count = 0;
    for (size_t i = 0; i < brush->sides.count; i++)
        count += map_side_plane(&brush->sides.items[i], &planes[count]);
    Box bounds = box_empty(), world = box_grown((Box){0}, 2.0 * scene->target->most_coordinate);
    for (size_t i = 0; i < count; i++)
        bounds = box_union(bounds, winding_bounds(winding_of_side(scene->arena, planes, count, i,
                                                                  world, CUT_EPSILON)));
    return bounds;
}

Shape *shapes_find(Scene *scene)
{
    const MapEntityList *entities = &scene->source->map.entities;
    size_t count = 0;
    for (size_t i = 0; i < entities->count; i++)
        count += entities->items[i].brushes.count;
    ShapeWork work = {scene, NEW(scene->arena, Shape, count)};
    for (size_t i = 0, next = 0; i < entities->count; i++)
        for (size_t k = 0; k < entities->items[i].brushes.count; k++)
            work.shapes[next++] = shape_with_planes(scene, &entities->items[i].brushes.items[k],
                                                    entities->items[i].pivot);
    parallel_for(scene->job->pool, count, cut_shape, &work);
    for (size_t i = 0; i < count; i++)
        if (!is_valid(scene, &work.shapes[i]))
            work.shapes[i].polygon_count = 0;
    return work.shapes;
}
