#include "compilers/radiance/targets/quake3_faces.h"

#include "base/index_table.h"
#include "compilers/core/geometry/disjoint_sets.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/input/level/luxel_size.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/targets/quake3_emitters.h"

/* Smooth faces that meet at a sharper angle than this cosine's show a crease. */
static const double CREASE = 0.8;
static const double LEAST_WIDTH = 0.02, LATTICE_SLACK = 1e-3, FURTHEST_ORIGIN = 1e6;

typedef struct {
    Arena *arena;
    Quake3Level *own;
    const Level *drawn;
    Keys world;
    WholeSides sides;
    Level *level;
    IndexTable vertex_index;
    LIST(Vec3) vertex_normals; /* 0 for those of flat faces */

    /* The surface in hand. */
    uint32_t model;
    const Face *surface;
    const Drawing *drawing;
    Tessellation *tessellation;
    bool is_smooth;
    Lattice lattice; /* of the chart in hand; with no step, that of the whole world serves */
    int axis;        /* along which its lightmap is projected; -1 if each face has its own */
} Tessellator;

static uint32_t weld(Tessellator *tessellator, Vec3 point, Vec3 normal)
{
    uint64_t key = index_key(tessellator->is_smooth, tessellator->model);
    for (int axis = 0; axis < 3; axis++)
        key = index_key(key, (uint64_t)llround(point.at[axis] * 64));
    IndexSearch search = index_table_search(&tessellator->vertex_index, key);
    uint32_t vertex;
    while (index_search_next(&search, &vertex))
        if (!tessellator->is_smooth
            || vec3_dot(tessellator->vertex_normals.items[vertex], normal) > CREASE)
            return vertex;
    vertex = (uint32_t)tessellator->level->vertices.count;
    index_table_add(&tessellator->vertex_index, key, vertex);
    LIST_PUSH(tessellator->arena, &tessellator->level->vertices,
              vec3_add(point, tessellator->tessellation->shift));
    LIST_PUSH(tessellator->arena, &tessellator->vertex_normals, normal);
    return vertex;
}

static void add_corner(Tessellator *tessellator, uint32_t vertex, Vec3 normal)
{
    LIST_PUSH(tessellator->arena, &tessellator->level->corners, vertex);
    LIST_PUSH(tessellator->arena, &tessellator->level->corner_normals,
              tessellator->is_smooth ? vec3_unit(normal) : (Vec3){0});
}

/* Coarser if the span would not fit a page. */
static double fitted(const Tessellator *tessellator, double size, double span)
{
    while (span / size
           > tessellator->drawn->drawings.page_side - (tessellator->lattice.step > 0 ? 1 : 3))
        size *= 2;
    return size;
}

/* Along two axes of the world. */
static void lay_lattice(const Tessellator *tessellator, Face *face, Mapping *mapping, Box chart)
{
    const Level *level = tessellator->level;
    Box bounds = box_empty();
    for (uint32_t i = 0; i < face->corners.count; i++)
        bounds = box_with_point(
            bounds, level->vertices.items[level->corners.items[face->corners.first + i]]);
    int major = tessellator->axis >= 0 ? tessellator->axis
                                       : vec3_major_axis(level->planes.items[face->plane].normal);
    for (int row = 0; row < 2; row++) {
        int axis = (major + 1 + row) % 3;
        Lattice lattice = tessellator->lattice;
        double size = fitted(
            tessellator, lattice.step > 0 ? lattice.step : tessellator->tessellation->luxel_size,
            box_size(box_is_empty(chart) ? bounds : chart).at[axis]);
        double offset = -lattice.origin.at[axis] / size;
        double low = floor(bounds.mins.at[axis] / size + offset + LATTICE_SLACK);
        mapping->lightmap[row].axis.at[axis] = 1 / size;
        mapping->lightmap[row].offset = offset;
        face->lightmap_mins[row] = (int32_t)low;
        face->lightmap_size[row] = (uint32_t)larger(
            ceil(bounds.maxs.at[axis] / size + offset - LATTICE_SLACK) - low + 1, 2);
    }
}

/* Rays look for the holes of a masked material by these. */
static void project_texture(const Tessellator *tessellator, const PatchPoint triangle[3],
                            Mapping *mapping)
{
    const Material *material = &tessellator->drawn->materials.items[mapping->material];
    Vec3 corners[3];
    double texels[3][2];
    for (int i = 0; i < 3; i++) {
        corners[i] = vec3_add(triangle[i].position, tessellator->tessellation->shift);
        texels[i][0] = triangle[i].uv[0] * material->width;
        texels[i][1] = triangle[i].uv[1] * material->height;
    }
    TextureAxis axes[2];
    if (material->mask && paint_axes_through(axes, corners, (const double(*)[2])texels))
        for (int row = 0; row < 2; row++)
            mapping->texture[row] =
                (Projection){vec3_scale(axes[row].axis, 1 / axes[row].scale), axes[row].offset};
}

/* Of the corners from `first` on. A surface without a lightmap is lit too, for its vertices. */
static void add_face(Tessellator *tessellator, size_t first, Vec3 normal,
                     const PatchPoint triangle[3], Box chart)
{
    Level *level = tessellator->level;
    Mapping mapping = level->mappings.items[tessellator->surface->mapping];
    if (!(level->materials.items[mapping.material].shader_contents & HOLDS_FOG))
        mapping.flags &= ~(uint32_t)SURFACE_NOLIGHT;
    mapping.flags |= tessellator->lattice.step > 0 ? SURFACE_ON_LATTICE : 0;
    if (tessellator->drawing->kind == DRAWING_PATCH
        && !key_is_on_or(tessellator->world, KEY_PATCH_SHADOWS, true))
        mapping.flags |= SURFACE_SHADOWLESS;
    Face face = *tessellator->surface;
    face.plane = (uint32_t)level->planes.count;
    face.mapping = (uint32_t)level->mappings.count;
    face.corners = (Range){(uint32_t)first, (uint32_t)(level->corners.count - first)};
    LIST_PUSH(
        tessellator->arena, &level->planes,
        (Plane){normal, vec3_dot(normal, level->vertices.items[level->corners.items[first]])});
    lay_lattice(tessellator, &face, &mapping, chart);
    LIST_PUSH(tessellator->arena, &tessellator->own->chart_of_face, 0);
    project_texture(tessellator, triangle, &mapping);
    LIST_PUSH(tessellator->arena, &level->mappings, mapping);
    LIST_PUSH(tessellator->arena, &level->faces, face);
}

static PatchPoint point_of(const DrawVertex *vertex)
{
    return (PatchPoint){vertex->position, {vertex->uv[0], vertex->uv[1]}};
}

/* Some of a surface's triangles, which are flat and convex together. */
typedef struct {
    uint32_t corners[IBSP_MOST_PLANAR_VERTICES], count;
    const uint32_t *first; /* triangle */
} Outline;

/* Cleave writes a polygon's triangles in a row, each on an edge of those before. Others, such as a
 * model's, stay apart. */
static bool grow_outline(Outline *outline, const uint32_t *triangle)
{
    for (uint32_t i = 0; i + 1 < outline->count && outline->count < COUNT_OF(outline->corners);
         i++) {
        uint32_t *edge = &outline->corners[i];
        if (edge[0] != triangle[0] || edge[1] != triangle[2])
            continue;
        memmove(edge + 2, edge + 1, (outline->count++ - i - 1) * sizeof *edge);
        edge[1] = triangle[1];
        return true;
    }
    return false;
}

static Winding winding_of(const DrawVertex *vertices, const Outline *outline, Vec3 *points)
{
    for (uint32_t i = 0; i < outline->count; i++)
        points[i] = vertices[outline->corners[i]].position;
    return (Winding){points, outline->count};
}

static bool is_one_polygon(const DrawVertex *vertices, const Outline *outline)
{
    Vec3 points[IBSP_MOST_PLANAR_VERTICES];
    Winding winding = winding_of(vertices, outline, points);
    Vec3 normal = vec3_unit(winding_area_vector(winding));
    return winding_side(winding, (Plane){normal, vec3_dot(normal, points[0])}, 0.1) == SIDE_ON
           && winding_is_convex(winding, normal, 0.1);
}

/* False if it has no area. */
static bool add_outline(Tessellator *tessellator, const DrawVertex *vertices,
                        const Outline *outline, Box chart)
{
    Vec3 points[IBSP_MOST_PLANAR_VERTICES], normal = tessellator->drawing->vectors[2];
    Winding winding = winding_of(vertices, outline, points);
    bool is_flat =
        tessellator->drawing->kind == DRAWING_PLANAR && fabs(vec3_length(normal) - 1) < 0.01;
    if (!(winding_width(winding) > (is_flat && !tessellator->is_smooth ? 0 : LEAST_WIDTH)))
        return false;
    size_t first = tessellator->level->corners.count;
    for (uint32_t i = 0; i < outline->count; i++) {
        const DrawVertex *vertex = &vertices[outline->corners[i]];
        add_corner(tessellator, weld(tessellator, vertex->position, vertex->normal),
                   vertex->normal);
    }
    PatchPoint triangle[3];
    for (int i = 0; i < 3; i++)
        triangle[i] = point_of(&vertices[outline->first[i]]);
    add_face(tessellator, first, vec3_unit(is_flat ? normal : winding_area_vector(winding)),
             triangle, chart);
    return true;
}

/* The chart grows to hold the level's last face. */
static void add_to_chart(Tessellator *tessellator, uint32_t *chart_plus_one)
{
    Quake3Level *own = tessellator->own;
    const Face *face = &tessellator->level->faces.items[tessellator->level->faces.count - 1];
    if (!*chart_plus_one) {
        LIST_PUSH(tessellator->arena, &own->charts,
                  (Chart){{face->lightmap_mins[0], face->lightmap_mins[1]}});
        *chart_plus_one = (uint32_t)own->charts.count;
    }
    own->chart_of_face.items[own->chart_of_face.count - 1] = *chart_plus_one - 1;
    Chart *chart = &own->charts.items[*chart_plus_one - 1];
    for (int row = 0; row < 2; row++) {
        double end = larger((double)chart->mins[row] + chart->size[row],
                            (double)face->lightmap_mins[row] + face->lightmap_size[row]);
        chart->mins[row] = (int32_t)smaller(chart->mins[row], face->lightmap_mins[row]);
        chart->size[row] =
            (uint32_t)smaller(end - chart->mins[row], tessellator->drawn->drawings.page_side);
    }
}

static bool takes_lightmap(const Tessellator *tessellator)
{
    const Drawing *drawing = tessellator->drawing;
    const Material *material = &tessellator->drawn->materials.items[tessellator->surface->mapping];
    return !(material->shader_flags & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT | SHADER_SKY))
           && (drawing->kind == DRAWING_PATCH
               || (drawing->kind == DRAWING_PLANAR
                   && drawing->vertices.count <= IBSP_MOST_PLANAR_VERTICES));
}

/* What the triangles of one chart have in common. */
typedef struct {
    Box bounds;
    Vec3 normal; /* of the first */
    bool bends, has_lattice;
    Lattice lattice;
    uint32_t number; /* from 1, once it has a face */
} ChartPlan;

/* A flat chart of a brush takes the lattice of its whole side. Any other keeps to that of the whole
 * world, so that it meets its neighbours without a seam. */
static Lattice lattice_of_chart(const Tessellator *tessellator, const ChartPlan *plan, Winding part)
{
    int32_t side = plan->bends ? -1
                               : whole_side_under(&tessellator->sides, tessellator->model,
                                                  tessellator->surface->mapping, part);
    if (side < 0)
        return (Lattice){0};
    Lattice lattice =
        lattice_over(tessellator->sides.lightmaps[side], tessellator->tessellation->luxel_size,
                     tessellator->drawn->drawings.page_side);
    lattice.origin = vec3_add(lattice.origin, tessellator->tessellation->shift);
    return lattice;
}

/* One for each vertex, of which only those of the roots of `parents` count. */
static ChartPlan *plan_charts(Arena *scratch, const DrawVertex *vertices, uint32_t count,
                              uint32_t *parents)
{
    ChartPlan *plans = NEW(scratch, ChartPlan, count);
    for (uint32_t i = 0; i < count; i++)
        plans[i] = (ChartPlan){box_empty(), vertices[i].normal};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t root = sets_root(parents, i);
        ChartPlan *plan = &plans[root];
        plan->bounds = box_with_point(plan->bounds, vertices[i].position);
        plan->bends |=
            vec3_dot(plan->normal, vertices[i].normal) < 1 - 1e-4
            || fabs(vec3_dot(plan->normal, vec3_sub(vertices[i].position, vertices[root].position)))
                   > 0.5;
    }
    return plans;
}

/* The last face is a triangle, and gets these luxels at its corners. */
static void lay_through(const Tessellator *tessellator, const double luxels[3][2])
{
    Level *level = tessellator->level;
    Face *face = &level->faces.items[level->faces.count - 1];
    Vec3 points[3];
    for (uint32_t i = 0; i < 3; i++)
        points[i] = level->vertices.items[level->corners.items[face->corners.first + i]];
    TextureAxis axes[2];
    if (!paint_axes_through(axes, points, luxels))
        return;
    for (int row = 0; row < 2; row++) {
        double low =
            floor(smaller(smaller(luxels[0][row], luxels[1][row]), luxels[2][row]) + LATTICE_SLACK);
        double high =
            ceil(larger(larger(luxels[0][row], luxels[1][row]), luxels[2][row]) - LATTICE_SLACK);
        level->mappings.items[face->mapping].lightmap[row] =
            (Projection){vec3_scale(axes[row].axis, 1 / axes[row].scale), axes[row].offset};
        face->lightmap_mins[row] = (int32_t)low;
        face->lightmap_size[row] = (uint32_t)larger(high - low + 1, 2);
    }
}

static void tessellate_triangles(Tessellator *tessellator, Arena *scratch)
{
    const Drawing *drawing = tessellator->drawing;
    const Drawings *drawings = &tessellator->drawn->drawings;
    const DrawVertex *vertices = drawing_vertices(drawings, drawing);
    const uint32_t *indices = drawings->indices.items + drawing->indices.first;
    uint32_t count = drawing->vertices.count, end = drawing->indices.count / 3 * 3;
    uint32_t *parents = sets_create(scratch, count);
    for (uint32_t i = 0; i < end; i++)
        parents[sets_root(parents, indices[i])] = sets_root(parents, indices[i - i % 3]);
    ChartPlan *plans = plan_charts(scratch, vertices, count, parents);
    bool has_charts = takes_lightmap(tessellator);

    /* A vertex of no face, as in a sliver, takes the light of another. */
    uint32_t *faces = tessellator->tessellation->face_of_vertex =
        NEW(tessellator->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        faces[i] = (uint32_t)tessellator->level->faces.count;
    for (uint32_t at = 0; at < end;) {
        Outline outline = {{indices[at], indices[at + 1], indices[at + 2]}, 3, indices + at};
        for (at += 3; at < end && drawing->kind == DRAWING_PLANAR; at += 3) {
            Outline grown = outline;
            if (!grow_outline(&grown, indices + at)
                || (tessellator->is_smooth && !is_one_polygon(vertices, &grown)))
                break;
            outline = grown;
        }
        ChartPlan *plan = &plans[sets_root(parents, outline.corners[0])];
        Vec3 points[IBSP_MOST_PLANAR_VERTICES];
        if (has_charts && !plan->has_lattice)
            plan->lattice =
                lattice_of_chart(tessellator, plan, winding_of(vertices, &outline, points));
        plan->has_lattice = true;
        tessellator->lattice = plan->lattice;
        if (!add_outline(tessellator, vertices, &outline, has_charts ? plan->bounds : box_empty()))
            continue;
        if (has_charts)
            add_to_chart(tessellator, &plan->number);
        if (drawing->kind == DRAWING_MESH) /* only its vertices keep their light */
            lay_through(tessellator, (const double[3][2]){{0, 0}, {1, 0}, {0, 1}});
        for (uint32_t i = 0; i < outline.count; i++)
            faces[outline.corners[i]] = (uint32_t)tessellator->level->faces.count - 1;
    }
}

/* As many luxels as its longest lines need, spread evenly over its pieces. */
static void measure_patch(const Tessellator *tessellator, Patch patch)
{
    Tessellation *out = tessellator->tessellation;
    const PatchGrid *cut = &out->cut;
    for (int way = 0; way < 2; way++) {
        size_t along = way ? cut->counts[0] : 1, across = way ? 1 : cut->counts[0];
        double length = 0;
        for (size_t i = 0; i + 1 < cut->counts[way]; i++) {
            double longest = 0;
            for (size_t line = 0; line < cut->counts[!way]; line++) {
                const PatchPoint *from = &cut->points[i * along + line * across];
                longest = larger(longest, vec3_distance(from->position, from[along].position));
            }
            length += longest;
        }
        double controls = way ? patch.height : patch.width;
        double gaps = clamp(ceil(length / out->luxel_size - LATTICE_SLACK), controls - 1,
                            tessellator->drawn->drawings.page_side - 1);
        out->luxels_per_piece[way] = 2 * gaps / (controls - 1);
    }
}

/* The last face is a triangle of a patch, and gets those of the patch's luxels that lie on it. */
static void lay_along_patch(const Tessellator *tessellator, const uint32_t places[3])
{
    const Tessellation *patch = tessellator->tessellation;
    double luxels[3][2];
    for (int i = 0; i < 3; i++) {
        luxels[i][0] =
            patch->cut.places[0][places[i] % patch->cut.counts[0]] * patch->luxels_per_piece[0];
        luxels[i][1] =
            patch->cut.places[1][places[i] / patch->cut.counts[0]] * patch->luxels_per_piece[1];
    }
    lay_through(tessellator, (const double(*)[2])luxels);
}

static int32_t add_triangle(Tessellator *tessellator, const uint32_t *welded, const Vec3 *normals,
                            const uint32_t places[3])
{
    Level *level = tessellator->level;
    PatchPoint triangle[3];
    Vec3 points[3];
    for (int i = 0; i < 3; i++) {
        triangle[i] = tessellator->tessellation->cut.points[places[i]];
        points[i] = level->vertices.items[welded[places[i]]];
    }
    if (winding_width((Winding){points, 3}) < LEAST_WIDTH)
        return NO_FACE;
    for (int i = 0; i < 3; i++)
        add_corner(tessellator, welded[places[i]], normals[places[i]]);
    add_face(tessellator, level->corners.count - 3,
             vec3_unit(winding_area_vector((Winding){points, 3})), triangle, box_empty());
    if (tessellator->tessellation->is_projected)
        tessellator->own->chart_of_face.items[level->faces.count - 1] =
            (uint32_t)tessellator->own->charts.count;
    else
        lay_along_patch(tessellator, places);
    return (int32_t)level->faces.count - 1;
}

/* 0 if its control points lie in no one plane. */
static Vec3 plane_of_patch(Patch patch)
{
    Vec3 normal = patch_normal(patch, (patch.width - 1) / 4.0, (patch.height - 1) / 4.0);
    for (uint32_t i = 0; i < patch.width * patch.height; i++)
        if (fabs(vec3_dot(normal, vec3_sub(patch.points[i].position, patch.points[0].position)))
            > 0.1)
            return (Vec3){0};
    return normal;
}

/* A flat patch has a lattice as a brush's side has. On any other the luxels follow its pieces. */
static Chart chart_of_patch(Tessellator *tessellator, Patch patch)
{
    Tessellation *out = tessellator->tessellation;
    Vec3 normal = plane_of_patch(patch);
    Chart chart = {0};
    out->is_projected = vec3_length(normal) > 0;
    tessellator->lattice = (Lattice){0};
    if (!out->is_projected) {
        measure_patch(tessellator, patch);
        for (int way = 0; way < 2; way++)
            chart.size[way] = (uint32_t)lround(out->luxels_per_piece[way]
                                               * ((way ? patch.height : patch.width) - 1) / 2)
                              + 1;
        return chart;
    }
    Box bounds = patch_bounds(patch);
    tessellator->axis = lightmap_axis_of(normal);
    tessellator->lattice =
        lattice_over(bounds, out->luxel_size, tessellator->drawn->drawings.page_side);
    tessellator->lattice.origin = vec3_add(tessellator->lattice.origin, out->shift);
    for (int row = 0; row < 2; row++)
        chart.size[row] = (uint32_t)larger(
            ceil(box_size(bounds).at[(tessellator->axis + 1 + row) % 3] / tessellator->lattice.step
                 - LATTICE_SLACK)
                + 1,
            2);
    return chart;
}

static void tessellate_patch(Tessellator *tessellator, Arena *scratch)
{
    Arena *arena = tessellator->arena;
    Tessellation *out = tessellator->tessellation;
    const Drawing *drawing = tessellator->drawing;
    Patch patch = patch_of_vertices(
        scratch, drawing_vertices(&tessellator->drawn->drawings, drawing), drawing->patch_size);
    out->cut = patch_cut_for_light(arena, patch, true);
    Chart chart = chart_of_patch(tessellator, patch);

    uint32_t width = out->cut.counts[0], count = width * out->cut.counts[1];
    uint32_t *welded = NEW(scratch, uint32_t, count);
    Vec3 *normals = NEW(scratch, Vec3, count);
    for (uint32_t i = 0; i < count; i++) {
        normals[i] = patch_blended_normal(drawing_vertices(&tessellator->drawn->drawings, drawing),
                                          drawing->patch_size, out->cut.places[0][i % width],
                                          out->cut.places[1][i / width]);
        welded[i] = weld(tessellator, out->cut.points[i].position, normals[i]);
    }
    int32_t *next = out->triangles = NEW(arena, int32_t, 2 * (size_t)count);
    for (uint32_t i = 0; i + width < count; i++) {
        if (i % width == width - 1)
            continue;
        *next++ =
            add_triangle(tessellator, welded, normals, (uint32_t[]){i, i + width, i + width + 1});
        *next++ = add_triangle(tessellator, welded, normals, (uint32_t[]){i, i + width + 1, i + 1});
    }
    if (takes_lightmap(tessellator) && tessellator->level->faces.count > out->faces.first)
        LIST_PUSH(arena, &tessellator->own->charts, chart);
}

static void tessellate_surface(Tessellator *tessellator, Arena *scratch)
{
    const Level *drawn = tessellator->drawn;
    const Drawing *drawing = tessellator->drawing;
    const Face *surface = tessellator->surface;
    bool is_planar = drawing->kind == DRAWING_PLANAR;
    double step = is_planar ? vec3_length(drawing->vectors[0]) : 0;
    tessellator->is_smooth = !is_planar || (surface->smoothing_groups & SMOOTHED_BY_VERTICES);
    tessellator->axis = is_planar ? (vec3_major_axis(drawing->vectors[0]) + 2) % 3 : -1;
    tessellator->tessellation->luxel_size = luxel_size_of(
        &drawn->materials.items[surface->mapping], &drawn->groups.items[surface->group],
        tessellator->world, step > 0 ? step : DEFAULT_LUXEL_SIZE);
    ArenaMark mark = arena_mark(scratch);
    tessellator->tessellation->is_projected = drawing->kind != DRAWING_PATCH;
    if (is_planar || drawing->kind == DRAWING_MESH)
        tessellate_triangles(tessellator, scratch);
    else if (drawing->kind == DRAWING_PATCH
             && larger(drawing->patch_size[0], drawing->patch_size[1]) <= PATCH_MOST_SIDE)
        tessellate_patch(tessellator, scratch);
    arena_rewind(scratch, mark);
}

static void tessellate_model(Tessellator *tessellator, Tessellation *of_surface, Model *model)
{
    Level *level = tessellator->level;
    Range surfaces = model->faces;
    Arena scratch = arena_like(tessellator->arena);
    model->faces.first = (uint32_t)level->faces.count;
    for (uint32_t i = surfaces.first; i < surfaces.first + surfaces.count; i++) {
        tessellator->surface = &tessellator->drawn->faces.items[i];
        tessellator->drawing = &tessellator->drawn->drawings.of_face[i];
        tessellator->tessellation = &of_surface[i];
        of_surface[i] = (Tessellation){{(uint32_t)level->faces.count},
                                       {(uint32_t)tessellator->own->charts.count},
                                       model->origin};
        if ((level->mappings.items[tessellator->surface->mapping].flags & SURFACE_NODRAW)
            || (!tessellator->model
                && i >= drawings_first_copy(&tessellator->drawn->drawings, surfaces)))
            continue;
        tessellate_surface(tessellator, &scratch);
        of_surface[i].charts.count =
            (uint32_t)tessellator->own->charts.count - of_surface[i].charts.first;
        of_surface[i].faces.count = (uint32_t)level->faces.count - of_surface[i].faces.first;
    }
    arena_destroy(&scratch);
    model->faces.count = (uint32_t)level->faces.count - model->faces.first;
    model->bounds = (Box){vec3_add(model->bounds.mins, model->origin),
                          vec3_add(model->bounds.maxs, model->origin)};
}

/* The baker asks a leaf only whether it sees the sky, and takes any face that is listed at all for
 * drawn. */
static void list_faces(Arena *arena, const Quake3Level *from, Level *level)
{
    const Level *drawn = &from->drawn;
    for (size_t i = 0; i < drawn->leaves.count; i++) {
        Leaf leaf = drawn->leaves.items[i];
        uint32_t first = (uint32_t)level->leaf_faces.count;
        for (uint32_t k = leaf.faces.first; k < leaf.faces.first + leaf.faces.count; k++) {
            uint32_t surface = drawn->leaf_faces.items[k];
            Range faces = from->of_surface[surface].faces;
            bool is_sky =
                drawn->mappings.items[drawn->faces.items[surface].mapping].flags & SURFACE_SKY;
            for (uint32_t face = faces.first; is_sky && face < faces.first + faces.count; face++)
                LIST_PUSH(arena, &level->leaf_faces, face);
        }
        leaf.faces = (Range){first, (uint32_t)level->leaf_faces.count - first};
        LIST_PUSH(arena, &level->leaves, leaf);
    }
    for (uint32_t i = 0; i < level->faces.count; i++)
        LIST_PUSH(arena, &level->leaf_faces, i);
}

/* In q3map2 detail casts shadows only where it is drawn. A structural brush is one that a solid
 * leaf lists. */
static void drop_undrawn_detail(Arena *arena, const Level *drawn, Level *level)
{
    bool *casts = NEW(arena, bool, drawn->brushes.count);
    for (const Leaf *leaf = drawn->leaves.items; leaf < drawn->leaves.items + drawn->leaves.count;
         leaf++)
        for (uint32_t k = 0; k < leaf->brushes.count && (leaf->contents & CONTENTS_SOLID); k++)
            casts[drawn->leaf_brushes.items[leaf->brushes.first + k]] = true;
    level->sides.items =
        arena_copy(arena, drawn->sides.items, drawn->sides.count, sizeof(BrushSide));
    level->sides.capacity = level->sides.count;
    for (size_t i = 0; i < drawn->brushes.count; i++)
        for (uint32_t k = 0; k < drawn->brushes.items[i].sides.count && !casts[i]; k++)
            level->sides.items[drawn->brushes.items[i].sides.first + k].mapping = NO_MAPPING;
}

/* One side that light can pass is enough, though the brush stores the contents of its first. */
static bool is_clear(const Level *drawn, const Brush *brush)
{
    for (uint32_t i = brush->sides.first; i < brush->sides.first + brush->sides.count; i++) {
        const BrushSide *side = &drawn->sides.items[i];
        if (!side->bevel && side->mapping != NO_MAPPING
            && (drawn->materials.items[side->mapping].shader_contents & HOLDS_TRANSLUCENT))
            return true;
    }
    return !(brush->contents & MASK_LIGHT);
}

/* Such a brush buries no luxel and no lamp, and a patch or a model casts its shadow even inside it.
 */
static void empty_clear_brushes(Arena *arena, const Level *drawn, Level *level)
{
    Brush *brushes = arena_copy(arena, level->brushes.items, level->brushes.count, sizeof *brushes);
    for (size_t i = 0; i < level->brushes.count; i++)
        brushes[i].contents = is_clear(drawn, &brushes[i]) ? 0 : brushes[i].contents;
    level->brushes.items = brushes;
    level->brushes.capacity = level->brushes.count;
}

static void place_models(Arena *arena, const Level *drawn, const EntityList *entities, Level *level)
{
    for (size_t i = 0; i < drawn->models.count; i++)
        LIST_PUSH(arena, &level->models, drawn->models.items[i]);
    for (size_t i = 1; i < entities->count; i++) {
        uint32_t model = entity_model(&entities->items[i]);
        Vec3 origin;
        if (model && model < level->models.count
            && key_read_vector(keys_of(&entities->items[i]), KEY_ORIGIN, &origin)
            && vec3_length(origin) < FURTHEST_ORIGIN)
            level->models.items[model].origin = origin;
    }
}

/* Quake 3's mappers have other names for `_shadow` and `_phong_angle`. */
static void translate_keys(Arena *arena, Level *level)
{
    for (size_t i = 0; i < level->groups.count; i++) {
        PairList *pairs = &level->groups.items[i].keys;
        Keys keys = {pairs, level->dialect};
        double casts;
        if (key_read_number(keys, KEY_CAST_SHADOWS, &casts) && casts >= 0)
            pairs_set(arena, pairs, "_shadow", casts > 0 ? "1" : "-1");
        const char *angle = key_text(keys, KEY_SMOOTH_NORMALS);
        if (angle)
            pairs_set(arena, pairs, "_phong_angle", angle);
    }
}

bool quake3_faces_read(Arena *arena, const LevelFile *file, Bytes surfaces, EntityList *entities,
                       Level *out, void **source, Error *err)
{
    Quake3Level *own = *source = NEW(arena, Quake3Level, 1);
    Level *drawn = &own->drawn;
    if (!level_file_read_level(arena, file, drawn, err))
        return false;
    if (!surfaces.size || !entities->count)
        return error_set(
            err, ERROR_INPUT, "stale_surfaces",
            "the lights of a level in %s are in the .ksurf file that Cleave writes beside "
            "it, and there is none; run Cleave on its source",
            file->format->name);
    if (!ksurf_apply(arena, surfaces, drawn, err))
        return false;
    for (size_t i = 0; i < drawn->drawings.lights.count; i++)
        LIST_PUSH(arena, entities, drawn->drawings.lights.items[i]);
    translate_keys(arena, drawn);

    /* The lists that are shared only ever grow here, which leaves `drawn` as it is. */
    *out = (Level){drawn->dialect,
                   drawn->planes,
                   .nodes = drawn->nodes,
                   .leaf_brushes = drawn->leaf_brushes,
                   .brushes = drawn->brushes,
                   .sides = drawn->sides,
                   .mappings = drawn->mappings,
                   .materials = drawn->materials,
                   .groups = drawn->groups,
                   .sections = drawn->sections,
                   .prop_corners = drawn->prop_corners,
                   .cluster_count = drawn->cluster_count};
    place_models(arena, drawn, entities, out);
    own->of_surface = NEW(arena, Tessellation, drawn->faces.count);
    Tessellator tessellator = {arena,
                               own,
                               drawn,
                               keys_in(drawn->dialect, entities->items),
                               whole_sides_of(arena, drawn),
                               out,
                               {arena}};
    for (; tessellator.model < out->models.count; tessellator.model++)
        tessellate_model(&tessellator, own->of_surface, &out->models.items[tessellator.model]);
    out->emitters = quake3_emitters_of(arena, &tessellator.sides, out->models.items);
    list_faces(arena, own, out);
    if (dialect_rules(drawn->dialect)->has_shaders) {
        drop_undrawn_detail(arena, drawn, out);
        empty_clear_brushes(arena, drawn, out);
    }
    return true;
}

/* The cell of the cut that holds the place, and how far across it that lies. */
static uint32_t cell_at(const PatchGrid *cut, int way, double place, double *share)
{
    const double *places = cut->places[way];
    uint32_t cell = 0;
    while (cell + 2 < cut->counts[way] && places[cell + 1] < place)
        cell++;
    *share = (place - places[cell]) / (places[cell + 1] - places[cell]);
    return cell;
}

SurfacePoint quake3_patch_point(const Tessellation *patch, double across, double down)
{
    const PatchGrid *cut = &patch->cut;
    uint32_t width = cut->counts[0], count = 2 * (width - 1) * (cut->counts[1] - 1);
    uint32_t column = cell_at(cut, 0, across, &across), row = cell_at(cut, 1, down, &down);
    const PatchPoint *corner = &cut->points[row * width + column];
    Vec3 point =
        vec3_mix(vec3_mix(corner[0].position, corner[1].position, across),
                 vec3_mix(corner[width].position, corner[width + 1].position, across), down);
    uint32_t triangle = 2 * (row * (width - 1) + column) + (across > down);
    if (patch->triangles[triangle] == NO_FACE)
        triangle ^= 1;
    while (patch->triangles[triangle] == NO_FACE)
        triangle = (triangle + 1) % count;
    return (SurfacePoint){(uint32_t)patch->triangles[triangle], vec3_add(point, patch->shift)};
}
