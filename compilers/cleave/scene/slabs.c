/* Meshes: each face is cut into flat, convex pieces, and each piece gets a slab behind it for
 * things to collide with. */
#include "compilers/cleave/scene/scene_parts.h"

enum { SLAB_DEPTH = 8 };

static const double FLAT_EPSILON = 0.01, LEAST_AREA = 1e-4, LEAST_WIDTH = 0.01;

typedef struct {
    Scene *scene;
    const MapMesh *mesh;
    const MapFace *face;
    const Owner *owner;
} SlabBuilder;

static SolidSide side_of(Scene *scene, Winding winding, Vec3 normal)
{
    Plane plane = {normal, vec3_dot(normal, winding.points[0])};
    return (SolidSide){.plane = planes_intern(&scene->planes, plane, winding.points[0]),
                       .winding = winding};
}

/* The piece, its back, and a wall through each of its edges. */
static void shape_slab(Scene *scene, Solid *slab, Winding piece, Vec3 normal)
{
    Vec3 *back = arena_take(scene->arena, piece.count, sizeof *back);
    for (uint32_t i = 0; i < piece.count; i++)
        back[i] = vec3_along(piece.points[i], normal, -SLAB_DEPTH);
    slab->side_count = piece.count + 2;
    slab->sides = NEW(scene->arena, SolidSide, slab->side_count);
    slab->sides[0] = side_of(scene, piece, normal);
    slab->sides[1] = side_of(scene, winding_reversed(scene->arena, (Winding){back, piece.count}),
                             vec3_scale(normal, -1));
    for (uint32_t i = 0; i < piece.count; i++) {
        uint32_t next = (i + 1) % piece.count;
        Vec3 wall[] = {piece.points[next], piece.points[i], back[i], back[next]};
        Vec3 outward = vec3_unit(vec3_cross(normal, vec3_sub(wall[0], wall[1])));
        slab->sides[2 + i] =
            side_of(scene, winding_copy(scene->arena, (Winding){wall, 4}), outward);
    }
    slab->bounds = box_union(winding_bounds(piece), winding_bounds(slab->sides[1].winding));
}

static void add_piece(const SlabBuilder *builder, Winding piece)
{
    Scene *scene = builder->scene;
    Vec3 normal = vec3_unit(winding_area_vector(piece));
    piece = winding_simplified(scene->arena, piece, normal, 1e-6);
    if (winding_width(piece) < LEAST_WIDTH)
        return;
    const Paint *paint = &builder->face->paint;
    Solid slab = {.section = builder->mesh->section,
                  .place = place_at(builder->mesh->place, builder->face->offset),
                  .is_slab = true};
    uint32_t more_flags = solids_classify(scene, &slab, &paint, 1, true, builder->owner);
    shape_slab(scene, &slab, piece, normal);
    mappings_paint(scene, &slab.sides[0], paint,
                   solids_side_flags(scene, &slab, paint) | more_flags, slab.place);
    for (uint32_t i = 1; i < slab.side_count; i++) {
        slab.sides[i].mapping = slab.sides[0].mapping;
        slab.sides[i].flags = SURFACE_NODRAW;
    }
    if (!(slab.contents & CONTENTS_ORIGIN))
        LIST_PUSH(scene->arena, &scene->solids, slab);
}

/* Positive where the corner turns the way a convex polygon's do. */
static double turn(Vec3 before, Vec3 corner, Vec3 after, Vec3 normal)
{
    return vec3_dot(vec3_cross(vec3_sub(before, corner), vec3_sub(after, corner)), normal);
}

static bool is_ear(const Vec3 *points, uint32_t count, uint32_t corner, Vec3 normal)
{
    Vec3 a = points[(corner + count - 1) % count], b = points[corner],
         c = points[(corner + 1) % count];
    if (turn(a, b, c, normal) <= 0)
        return false;
    for (uint32_t step = 2; step + 1 < count; step++) {
        Vec3 point = points[(corner + step) % count];
        if (turn(a, b, point, normal) > 0 && turn(b, c, point, normal) > 0
            && turn(c, a, point, normal) >= 0)
            return false;
    }
    return true;
}

static void clip_ears(const SlabBuilder *builder, Vec3 *points, uint32_t count, Vec3 normal)
{
    for (uint32_t corner = 1; count >= 3; count--) {
        /* An outline that crosses itself may have no ear; then any corner has to do. */
        for (uint32_t tries = 0; tries < count && !is_ear(points, count, corner % count, normal);
             tries++)
            corner++;
        corner %= count;
        Vec3 ear[] = {points[(corner + count - 1) % count], points[corner],
                      points[(corner + 1) % count]};
        add_piece(builder, (Winding){ear, 3});
        memmove(points + corner, points + corner + 1, (count - corner - 1) * sizeof *points);
    }
}

static void add_face(const SlabBuilder *builder)
{
    Scene *scene = builder->scene;
    IndexList corners = builder->face->corners;
    Vec3 *points = arena_take(scene->arena, corners.count, sizeof *points);
    for (size_t i = 0; i < corners.count; i++)
        points[i] = builder->mesh->vertices.items[corners.items[i]];
    Winding outline = {points, (uint32_t)corners.count};
    Vec3 normal = vec3_unit(winding_area_vector(outline));
    Plane plane = {normal, vec3_dot(normal, winding_centre(outline))};
    if (winding_area(outline) < LEAST_AREA)
        findings_add(&scene->source->findings, TOPIC_INVALID_MESH,
                     (Where){place_at(builder->mesh->place, builder->face->offset), points},
                     "this face has no area");
    else if (winding_side(outline, plane, FLAT_EPSILON) == SIDE_ON
             && winding_is_convex(outline, normal, 1e-6))
        add_piece(builder, outline);
    else
        clip_ears(builder, points, outline.count, normal);
}

void slabs_add_mesh(Scene *scene, const MapMesh *mesh, const Owner *owner)
{
    Box bounds = winding_bounds((Winding){mesh->vertices.items, (uint32_t)mesh->vertices.count});
    if (!box_is_empty(scene->cordon) && !box_overlaps(bounds, scene->cordon))
        return;
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        const Vec3 *vertex = &mesh->vertices.items[i];
        if (!box_holds(box_grown((Box){0}, scene->target->most_coordinate), *vertex)) {
            findings_add(&scene->source->findings, TOPIC_OUT_OF_RANGE, (Where){mesh->place, vertex},
                         "this mesh reaches %g units from the origin, and a %s level ends at %d",
                         fabs(vertex->at[vec3_major_axis(*vertex)]), scene->target->name,
                         scene->target->most_coordinate);
            return;
        }
    }
    for (size_t i = 0; i < mesh->faces.count; i++)
        add_face(&(SlabBuilder){scene, mesh, &mesh->faces.items[i], owner});
}
