#include "compilers/radiance/lights/quake_faces.h"

#include "base/index_table.h"
#include "compilers/core/geometry/sort.h"

enum { WIDEST_FACE_TEXELS = 240, STRIP_TEXELS = 224 };

/* Merging compares all pairs, so a plane with more faces is taken so many at a time. */
enum { MOST_MERGED = 1024 };

/* More than welding moves a corner. */
static const double SLACK = 0.05;

typedef struct {
    Winding winding; /* none once another has taken it in */
    Box bounds;
    double area;
} Piece;

/* Two polygons that do not overlap make a convex one if their hull is no larger than they are. */
static bool take_in(Arena *arena, Piece *piece, Piece *other, Vec3 normal)
{
    if (!other->winding.count || !box_overlaps(box_grown(piece->bounds, SLACK), other->bounds))
        return false;
    ArenaMark mark = arena_mark(arena);
    size_t count = piece->winding.count + other->winding.count;
    Vec3 *points = NEW(arena, Vec3, count);
    memcpy(points, piece->winding.points, piece->winding.count * sizeof *points);
    memcpy(points + piece->winding.count, other->winding.points,
           other->winding.count * sizeof *points);
    Winding hull = winding_hull(arena, points, count, normal);
    double area = piece->area + other->area;
    if (hull.count < 3 || fabs(winding_area(hull) - area) > SLACK * sqrt(area)) {
        arena_rewind(arena, mark);
        return false;
    }
    *piece = (Piece){hull, winding_bounds(hull), area};
    other->winding.count = 0;
    return true;
}

static void merge(Arena *arena, Piece *pieces, size_t count, Vec3 normal)
{
    for (size_t i = 0; i < count; i++) {
        for (bool grew = pieces[i].winding.count; grew;) {
            grew = false;
            for (size_t k = 0; k < count; k++)
                grew |= k != i && take_in(arena, &pieces[i], &pieces[k], normal);
        }
    }
}

static void slice(Arena *arena, Surface face, int axis, SurfaceList *faces)
{
    if (axis == 2) {
        face.winding = winding_simplified(arena, face.winding, face.plane.normal, SLACK);
        if (face.winding.count >= 3)
            LIST_PUSH(arena, faces, face);
        return;
    }
    Vec3 along = face.mapping->texture[axis].axis;
    double length = vec3_length(along), start = INFINITY;
    for (uint32_t i = 0; i < face.winding.count; i++)
        start = smaller(start, vec3_dot(along, face.winding.points[i]));
    bool is_lit = !(face.mapping->flags & (SURFACE_SKY | SURFACE_NOLIGHT));
    for (; is_lit && length > 0 && faces->count <= MOST_DICED_PIECES; start += STRIP_TEXELS) {
        Vec3 normal = vec3_scale(along, 1 / length);
        Plane widest = {normal, (start + WIDEST_FACE_TEXELS) / length};
        Plane cut = {normal, (start + STRIP_TEXELS) / length};
        Surface strip = face;
        Winding rest;
        if (winding_side(face.winding, widest, 0.01) != SIDE_BOTH
            || winding_split(arena, face.winding, cut, 0.01, &rest, &strip.winding) != SIDE_BOTH)
            break;
        slice(arena, strip, axis + 1, faces);
        face.winding = rest;
    }
    slice(arena, face, axis + 1, faces);
}

/* In order. The high half is equal for surfaces that may merge, and the low half is the index. */
static uint64_t *merge_keys(Arena *arena, const Level *level, SurfaceList surfaces)
{
    IndexTable firsts = {.arena = arena};
    uint64_t *keys = NEW(arena, uint64_t, surfaces.count);
    for (uint32_t i = 0; i < surfaces.count; i++) {
        const Face *face = &level->faces.items[surfaces.items[i].face];
        uint64_t key = index_key(index_key(index_key(1, face->plane), face->mapping), face->group);
        key = index_key(key, surfaces.items[i].model);
        uint32_t first = i;
        if (!index_table_get(&firsts, key, &first))
            index_table_add(&firsts, key, i);
        keys[i] = (uint64_t)first << 32 | i;
    }
    sort_keys(arena, keys, surfaces.count);
    return keys;
}

SurfaceList quake_faces_of(Arena *arena, const Level *level, SurfaceList surfaces)
{
    const uint64_t *keys = merge_keys(arena, level, surfaces);
    Piece *pieces = NEW(arena, Piece, surfaces.count);
    SurfaceList faces = {0};
    for (size_t first = 0, end = 0; first < surfaces.count; first = end) {
        while (end < surfaces.count && end - first < MOST_MERGED
               && keys[end] >> 32 == keys[first] >> 32) {
            Winding winding = surfaces.items[(uint32_t)keys[end]].winding;
            pieces[end++] = (Piece){winding, winding_bounds(winding), winding_area(winding)};
        }
        Surface face = surfaces.items[(uint32_t)keys[first]];
        merge(arena, pieces + first, end - first, face.plane.normal);
        for (size_t i = first; i < end; i++) {
            face.winding = pieces[i].winding;
            if (face.winding.count)
                slice(arena, face, 0, &faces);
        }
    }
    return faces;
}
