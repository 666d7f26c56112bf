#include "compilers/radiance/bake/smoothing.h"

static bool may_blend(const Bake *bake, size_t face)
{
    return bake->level->faces.items[face].smoothing_groups
           || bake->lightmaps[face].rules->phong_convex <= 1
           || bake->lightmaps[face].rules->phong_across <= 1;
}

static const uint32_t *corners_of(const Level *level, size_t face)
{
    return &level->corners.items[level->faces.items[face].corners.first];
}

Smoothing smoothing_of(Arena *arena, const Bake *bake)
{
    const Level *level = bake->level;
    uint32_t *first = NEW(arena, uint32_t, level->vertices.count + 1);
    for (size_t face = 0; face < level->faces.count; face++)
        for (uint32_t i = 0; i < level->faces.items[face].corners.count; i++)
            first[corners_of(level, face)[i]]++;
    for (size_t vertex = 0; vertex < level->vertices.count; vertex++)
        first[vertex + 1] += first[vertex];

    /* Each count is now the end of its vertex's run, and filling backward makes it the start. */
    uint32_t *faces = NEW(arena, uint32_t, first[level->vertices.count]);
    for (size_t face = level->faces.count; face--;)
        for (uint32_t i = 0; i < level->faces.items[face].corners.count; i++)
            faces[--first[corners_of(level, face)[i]]] = (uint32_t)face;
    return (Smoothing){bake, first, faces};
}

static bool blends(const Bake *bake, uint32_t face, uint32_t other)
{
    const Surface *a = &bake->occluders.surfaces.items[face];
    const Surface *b = &bake->occluders.surfaces.items[other];
    const Face *faces = bake->level->faces.items;
    double cosine = vec3_dot(a->plane.normal, b->plane.normal);
    if (a->model != b->model || cosine < -0.99)
        return false;
    if (face == other || (faces[face].smoothing_groups & faces[other].smoothing_groups))
        return true;
    const FaceRules *ours = bake->lightmaps[face].rules, *theirs = bake->lightmaps[other].rules;
    if (ours->phong_group != theirs->phong_group)
        return cosine >= larger(ours->phong_across, theirs->phong_across);
    bool concave = plane_height(a->plane, winding_centre(b->winding)) > 0.1;
    return cosine >= (concave ? larger(ours->phong_concave, theirs->phong_concave)
                              : larger(ours->phong_convex, theirs->phong_convex));
}

static bool walks_edge(const Level *level, uint32_t face, uint32_t from, uint32_t to)
{
    const uint32_t *corners = corners_of(level, face);
    uint32_t count = level->faces.items[face].corners.count;
    for (uint32_t i = 0, last = count - 1; i < count; last = i++)
        if (corners[last] == from && corners[i] == to)
            return true;
    return false;
}

int32_t smoothing_face_across(const Smoothing *smoothing, uint32_t face, uint32_t corner)
{
    static const double SAME_WAY = 1 - 1e-6;
    const Bake *bake = smoothing->bake;
    const Surface *surfaces = bake->occluders.surfaces.items;
    const uint32_t *corners = corners_of(bake->level, face);
    uint32_t from = corners[corner], to = corners[(corner + 1) % surfaces[face].winding.count];
    for (uint32_t k = smoothing->first_of_vertex[to]; k < smoothing->first_of_vertex[to + 1]; k++) {
        uint32_t other = smoothing->faces[k];
        if (other == face || !bake->lightmaps[other].tiles.count
            || surfaces[other].model != surfaces[face].model)
            continue;
        bool goes_on =
            vec3_dot(surfaces[face].plane.normal, surfaces[other].plane.normal) > SAME_WAY
            || (may_blend(bake, face) && blends(bake, face, other));
        if (goes_on && walks_edge(bake->level, other, to, from))
            return (int32_t)other;
    }
    return NO_FACE;
}

/* The face's angle at the vertex. Quake's tools weigh by area too, which lets a cut show. */
static double weight_at(const Bake *bake, uint32_t face, uint32_t vertex)
{
    Winding winding = bake->occluders.surfaces.items[face].winding;
    uint32_t at = 0;
    while (corners_of(bake->level, face)[at] != vertex)
        at++;
    Vec3 back = vec3_sub(winding.points[(at ? at : winding.count) - 1], winding.points[at]);
    Vec3 ahead = vec3_sub(winding.points[(at + 1) % winding.count], winding.points[at]);
    double angle = atan2(vec3_length(vec3_cross(back, ahead)), vec3_dot(back, ahead));
    return bake->settings.dialect->weighs_normals_by_area ? angle * winding_area(winding) : angle;
}

/* Sets the normals of the centre and of the edges. False if the face turns out to be flat. */
static bool add_inner_normals(const Smoothing *smoothing, uint32_t face, Vec3 *normals)
{
    const Surface *surfaces = smoothing->bake->occluders.surfaces.items;
    uint32_t count = surfaces[face].winding.count;
    Vec3 own = normals[count] = surfaces[face].plane.normal;
    bool bends = false;
    for (uint32_t i = 0; i < count; i++)
        bends |= vec3_dot(normals[i], own) < 1 - 1e-6;
    for (uint32_t i = 0; bends && i < count; i++) {
        int32_t across = smoothing_face_across(smoothing, face, i);
        normals[count + 1 + i] =
            across == NO_FACE ? own : vec3_unit(vec3_add(own, surfaces[across].plane.normal));
    }
    return bends;
}

/* The face is a fan of triangles round its centre, two for each edge. */
static Vec3 normal_in_fan(const Surface *surface, const Vec3 *normals, Vec3 point)
{
    Winding winding = surface->winding;
    Vec3 centre = winding_centre(winding), own = surface->plane.normal;
    Vec3 offset = vec3_sub(point, centre);
    for (uint32_t i = 0; i < winding.count; i++) {
        uint32_t next = (i + 1) % winding.count;
        Vec3 a = vec3_sub(winding.points[i], centre), b = vec3_sub(winding.points[next], centre);
        double whole = vec3_dot(vec3_cross(b, a), own);
        double of_a = vec3_dot(vec3_cross(b, offset), own),
               of_b = vec3_dot(vec3_cross(offset, a), own);
        if (of_a < 0 || of_b < 0 || whole <= 0 || of_a + of_b <= 0)
            continue;
        Vec3 at_rim = vec3_mix(normals[winding.count + 1 + i], normals[of_a > of_b ? i : next],
                               fabs(of_a - of_b) / (of_a + of_b));
        return vec3_unit(vec3_mix(own, at_rim, smaller((of_a + of_b) / whole, 1)));
    }
    return own;
}

const Vec3 *smoothing_corner_normals(Arena *arena, const Smoothing *smoothing, uint32_t face)
{
    const Bake *bake = smoothing->bake;
    if (!may_blend(bake, face))
        return NULL;
    const Surface *surfaces = bake->occluders.surfaces.items;
    bool is_fan = bake->settings.dialect->centre_keeps_its_normal;
    ArenaMark mark = arena_mark(arena);
    Vec3 *normals = NEW(arena, Vec3, (size_t)(1 + is_fan) * surfaces[face].winding.count + 1);
    Range corners = bake->level->faces.items[face].corners;
    if (bake->level->corner_normals.count
        && vec3_length(bake->level->corner_normals.items[corners.first]) > 0)
        return memcpy(normals, &bake->level->corner_normals.items[corners.first],
                      corners.count * sizeof *normals);
    for (uint32_t i = 0; i < surfaces[face].winding.count; i++) {
        uint32_t vertex = corners_of(bake->level, face)[i];
        const uint32_t *run = &smoothing->first_of_vertex[vertex];
        Vec3 sum = {0};
        for (uint32_t k = run[0]; k < run[1]; k++) {
            uint32_t other = smoothing->faces[k];
            if (blends(bake, face, other))
                sum = vec3_along(sum, surfaces[other].plane.normal, weight_at(bake, other, vertex));
        }
        normals[i] = vec3_length(sum) > 0 ? vec3_unit(sum) : surfaces[face].plane.normal;
    }
    if (!is_fan || add_inner_normals(smoothing, face, normals))
        return normals;
    arena_rewind(arena, mark);
    return NULL;
}

Vec3 smoothing_normal_at(const Surface *surface, const Vec3 *corner_normals, Vec3 point)
{
    if (!corner_normals)
        return surface->plane.normal;
    if (vec3_length(corner_normals[surface->winding.count]) > 0)
        return normal_in_fan(surface, corner_normals, point);

    /* Mean value coordinates (Floater, 2003), which allow for corners along an edge. */
    Winding winding = surface->winding;
    Vec3 sum = {0};
    for (uint32_t i = 0; i < winding.count; i++) {
        uint32_t next = (i + 1) % winding.count;
        Vec3 a = vec3_sub(winding.points[i], point), b = vec3_sub(winding.points[next], point);
        double to_a = larger(vec3_length(a), 1e-6), to_b = larger(vec3_length(b), 1e-6);
        double cosine = vec3_dot(a, b) / (to_a * to_b);
        double half_tangent = sqrt(larger(1 - cosine, 0) / larger(1 + cosine, 1e-12));
        sum = vec3_along(sum, corner_normals[i], half_tangent / to_a);
        sum = vec3_along(sum, corner_normals[next], half_tangent / to_b);
    }
    return vec3_length(sum) > 0 ? vec3_unit(sum) : surface->plane.normal;
}
