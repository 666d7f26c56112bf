#include "compilers/radiance/targets/quake3_faces.h"

#include "base/index_table.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/ksurf.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/lights/keys.h"

/* Patches that meet at a sharper angle than this cosine's show a crease. */
static const double CREASE = 0.8;
static const double LEAST_WIDTH = 0.02, LATTICE_SLACK = 1e-3, FURTHEST_ORIGIN = 1e6;

typedef struct {
    Arena *arena;
    const Level *drawn;
    Keys world;
    Level *level;
    IndexTable vertex_index;
    LIST(Vec3) vertex_normals; /* of a patch's; 0 for those of planar surfaces */

    /* The surface in hand. */
    uint32_t model;
    const Face *surface;
    const Drawing *drawing;
    Tessellation *tessellation;
} Tessellator;

static uint32_t weld(Tessellator *tessellator, Vec3 point, Vec3 normal)
{
    uint64_t key = index_key(tessellator->drawing->kind, tessellator->model);
    for (int axis = 0; axis < 3; axis++)
        key = index_key(key, (uint64_t)llround(point.at[axis] * 64));
    IndexSearch search = index_table_search(&tessellator->vertex_index, key);
    uint32_t vertex;
    while (index_search_next(&search, &vertex))
        if (tessellator->drawing->kind != DRAWING_PATCH
            || vec3_dot(tessellator->vertex_normals.items[vertex], normal) > CREASE)
            return vertex;
    vertex = (uint32_t)tessellator->level->vertices.count;
    index_table_add(&tessellator->vertex_index, key, vertex);
    LIST_PUSH(tessellator->arena, &tessellator->level->vertices,
              vec3_add(point, tessellator->tessellation->shift));
    LIST_PUSH(tessellator->arena, &tessellator->vertex_normals, normal);
    return vertex;
}

static double luxel_scale(const Tessellator *tessellator)
{
    const Level *drawn = tessellator->drawn;
    Keys keys = {&drawn->groups.items[tessellator->surface->group].keys, drawn->dialect};
    double scale = key_number(keys, KEY_LIGHTMAP_SCALE);
    scale = scale > 0 ? scale : key_number(tessellator->world, KEY_WORLD_LIGHTMAP_SCALE);
    return scale > 0 ? clamp(scale, 1.0 / 16, 64) : 1;
}

/* Along an axis of the world, and coarser if the face would not fit a page. */
static void lay_lattice(const Tessellator *tessellator, Face *face, Mapping *mapping, int row,
                        double size)
{
    Winding winding = level_face_winding(tessellator->arena, tessellator->level, face);
    Box bounds = winding_bounds(winding);
    int axis =
        (vec3_major_axis(tessellator->level->planes.items[face->plane].normal) + 1 + row) % 3;
    size = clamp(size, 1, 1 << 16);
    while (box_size(bounds).at[axis] / size > tessellator->drawn->drawings.page_side - 3)
        size *= 2;
    double low = floor(bounds.mins.at[axis] / size + LATTICE_SLACK);
    mapping->lightmap[row].axis.at[axis] = 1 / size;
    face->lightmap_mins[row] = (int32_t)low;
    face->lightmap_size[row] =
        (uint32_t)larger(ceil(bounds.maxs.at[axis] / size - LATTICE_SLACK) - low + 1, 2);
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
                     const PatchPoint triangle[3], const double luxel_sizes[2])
{
    Level *level = tessellator->level;
    Mapping mapping = level->mappings.items[tessellator->surface->mapping];
    if (!(level->materials.items[mapping.material].shader_contents & HOLDS_FOG))
        mapping.flags &= ~(uint32_t)SURFACE_NOLIGHT;
    Face face = *tessellator->surface;
    face.plane = (uint32_t)level->planes.count;
    face.mapping = (uint32_t)level->mappings.count;
    face.corners = (Range){(uint32_t)first, (uint32_t)(level->corners.count - first)};
    LIST_PUSH(
        tessellator->arena, &level->planes,
        (Plane){normal, vec3_dot(normal, level->vertices.items[level->corners.items[first]])});
    for (int row = 0; row < 2; row++)
        lay_lattice(tessellator, &face, &mapping, row, luxel_sizes[row]);
    project_texture(tessellator, triangle, &mapping);
    LIST_PUSH(tessellator->arena, &level->mappings, mapping);
    LIST_PUSH(tessellator->arena, &level->faces, face);
}

static PatchPoint point_of(const DrawVertex *vertex)
{
    return (PatchPoint){vertex->position, {vertex->uv[0], vertex->uv[1]}};
}

/* Cleave writes its vertices in order round the outline. */
static void tessellate_planar(Tessellator *tessellator)
{
    const Drawing *drawing = tessellator->drawing;
    const Drawings *drawings = &tessellator->drawn->drawings;
    const DrawVertex *vertices = drawing_vertices(drawings, drawing);
    if (!drawing->indices.count || !(fabs(vec3_length(drawing->vectors[2]) - 1) < 0.01))
        return;
    size_t first = tessellator->level->corners.count;
    for (uint32_t i = 0; i < drawing->vertices.count; i++)
        LIST_PUSH(tessellator->arena, &tessellator->level->corners,
                  weld(tessellator, vertices[i].position, (Vec3){0}));
    PatchPoint triangle[3];
    for (uint32_t i = 0; i < 3; i++)
        triangle[i] = point_of(&vertices[drawings->indices.items[drawing->indices.first + i]]);
    double scale = luxel_scale(tessellator);
    add_face(tessellator, first, vec3_unit(drawing->vectors[2]), triangle,
             (double[]){scale * vec3_length(drawing->vectors[0]),
                        scale * vec3_length(drawing->vectors[1])});
}

static int32_t add_triangle(Tessellator *tessellator, const uint32_t *welded,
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
        LIST_PUSH(tessellator->arena, &level->corners, welded[places[i]]);
    double size = tessellator->tessellation->luxel_size;
    add_face(tessellator, level->corners.count - 3,
             vec3_unit(winding_area_vector((Winding){points, 3})), triangle,
             (double[]){size, size});
    return (int32_t)level->faces.count - 1;
}

static void tessellate_patch(Tessellator *tessellator)
{
    Arena *arena = tessellator->arena;
    Tessellation *out = tessellator->tessellation;
    const uint32_t *size = tessellator->drawing->patch_size;
    Patch patch = {NEW(arena, PatchPoint, (size_t)size[0] * size[1]), size[0], size[1]};
    for (uint32_t i = 0; i < size[0] * size[1]; i++)
        patch.points[i] =
            point_of(&drawing_vertices(&tessellator->drawn->drawings, tessellator->drawing)[i]);
    out->cut = patch_cut(arena, patch);
    out->luxel_size = DEFAULT_LUXEL_SIZE * luxel_scale(tessellator);

    uint32_t width = out->cut.counts[0], count = width * out->cut.counts[1];
    uint32_t *welded = NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        welded[i] =
            weld(tessellator, out->cut.points[i].position,
                 patch_normal(patch, out->cut.places[0][i % width], out->cut.places[1][i / width]));
    int32_t *next = out->triangles = NEW(arena, int32_t, 2 * (size_t)count);
    for (uint32_t i = 0; i + width < count; i++) {
        if (i % width == width - 1)
            continue;
        *next++ = add_triangle(tessellator, welded, (uint32_t[]){i, i + width, i + width + 1});
        *next++ = add_triangle(tessellator, welded, (uint32_t[]){i, i + width + 1, i + 1});
    }
}

static void tessellate_model(Tessellator *tessellator, Tessellation *of_surface, Model *model)
{
    Level *level = tessellator->level;
    Range surfaces = model->faces;
    model->faces.first = (uint32_t)level->faces.count;
    for (uint32_t i = surfaces.first; i < surfaces.first + surfaces.count; i++) {
        tessellator->surface = &tessellator->drawn->faces.items[i];
        tessellator->drawing = &tessellator->drawn->drawings.of_face[i];
        tessellator->tessellation = &of_surface[i];
        of_surface[i] = (Tessellation){{(uint32_t)level->faces.count}, model->origin};
        if (level->mappings.items[tessellator->surface->mapping].flags & SURFACE_NODRAW)
            continue;
        if (tessellator->drawing->kind == DRAWING_PLANAR)
            tessellate_planar(tessellator);
        else if (tessellator->drawing->kind == DRAWING_PATCH
                 && larger(tessellator->drawing->patch_size[0], tessellator->drawing->patch_size[1])
                        <= PATCH_MOST_SIDE)
            tessellate_patch(tessellator);
        of_surface[i].faces.count = (uint32_t)level->faces.count - of_surface[i].faces.first;
    }
    model->faces.count = (uint32_t)level->faces.count - model->faces.first;
    model->bounds = (Box){vec3_add(model->bounds.mins, model->origin),
                          vec3_add(model->bounds.maxs, model->origin)};
}

static void list_faces(Arena *arena, const Quake3Level *from, Level *level)
{
    for (size_t i = 0; i < from->drawn.leaves.count; i++) {
        Leaf leaf = from->drawn.leaves.items[i];
        uint32_t first = (uint32_t)level->leaf_faces.count;
        for (uint32_t k = leaf.faces.first; k < leaf.faces.first + leaf.faces.count; k++) {
            Range faces = from->of_surface[from->drawn.leaf_faces.items[k]].faces;
            for (uint32_t face = faces.first; face < faces.first + faces.count; face++)
                LIST_PUSH(arena, &level->leaf_faces, face);
        }
        leaf.faces = (Range){first, (uint32_t)level->leaf_faces.count - first};
        LIST_PUSH(arena, &level->leaves, leaf);
    }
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
                   .cluster_count = drawn->cluster_count};
    place_models(arena, drawn, entities, out);
    own->of_surface = NEW(arena, Tessellation, drawn->faces.count);
    Tessellator tessellator = {
        arena, drawn, keys_in(drawn->dialect, entities->items), out, {arena}};
    for (; tessellator.model < out->models.count; tessellator.model++)
        tessellate_model(&tessellator, own->of_surface, &out->models.items[tessellator.model]);
    list_faces(arena, own, out);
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
