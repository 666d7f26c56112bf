/* Faces become planar surfaces, and patches and flares join them. */
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/geometry/disjoint_sets.h"
#include "compilers/core/geometry/triangulate.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/lightmap.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/formats/quake3/patch.h"

_Static_assert((int)IBSP_MOST_PLANAR_VERTICES <= (int)TRIANGULATE_MOST_CORNERS, "fits a plan");

/* A flare stands this far off its face, so that the engine's depth test finds it. */
static const double FLARE_LIFT = 2;

static uint32_t add_surface(IbspBuilder *builder, Face face, Drawing drawing)
{
    Arena *arena = builder->scene->arena;
    for (int layer = 0; layer < MOST_STYLES; layer++) {
        face.styles[layer] = drawing.vertex_styles[layer] = layer ? NO_STYLE : 0;
        drawing.pages[layer] = PAGE_BY_VERTEX;
    }
    drawing.fog = NO_FOG;
    LIST_PUSH(arena, &builder->level->faces, face);
    LIST_PUSH(arena, &builder->drawings, drawing);
    return (uint32_t)builder->drawings.count - 1;
}

/* White, so that a level shows before it has light. */
static void add_vertex(IbspBuilder *builder, Vec3 position, Vec3 normal, const double uv[2])
{
    LIST_PUSH(
        builder->scene->arena, &builder->level->drawings.vertices,
        (DrawVertex){
            position, normal, {(float)uv[0], (float)uv[1]}, .colours = {{255, 255, 255, 255}}});
}

/* What the polygons of one face have in common. */
typedef struct {
    const Mapping *mapping;
    const Material *material;
    Vec3 normal;
    Face face;
} SurfaceTraits;

static void add_corners(IbspBuilder *builder, const SurfaceTraits *traits, Winding outline)
{
    const Projection *texture = traits->mapping->texture;
    Vec3 centre = box_centre(winding_bounds(outline));
    for (uint32_t i = 0; i < outline.count; i++) {
        double uv[2];
        for (int row = 0; row < 2; row++) {
            double size = row ? traits->material->height : traits->material->width;
            uv[row] = projection_at(texture[row], outline.points[i]) / size;
            /* Near 0 for precision's sake, and so that a clamped image shows. */
            if (!traits->material->shape.keeps_coordinates)
                uv[row] -= floor(projection_at(texture[row], centre) / size);
        }
        add_vertex(builder, outline.points[i], traits->normal, uv);
    }
}

/* Luxels step along two axes of the world, so that those of neighbouring faces line up. */
static void set_luxel_steps(Drawing *drawing, const SurfaceTraits *traits)
{
    int major = vec3_major_axis(traits->normal);
    for (int row = 0; row < 2; row++)
        drawing->vectors[row].at[(major + 1 + row) % 3] =
            round(1 / vec3_length(traits->mapping->lightmap[row].axis));
}

static void add_polygon(IbspBuilder *builder, const SurfaceTraits *traits, Winding outline)
{
    Arena *arena = builder->scene->arena;
    if (outline.count > IBSP_MOST_PLANAR_VERTICES) {
        Winding halves[2];
        triangulate_halve(arena, outline, halves);
        for (int i = 0; i < 2; i++)
            add_polygon(builder, traits, halves[i]);
        return;
    }
    Drawings *drawings = &builder->level->drawings;
    Drawing drawing = {DRAWING_PLANAR,
                       {(uint32_t)drawings->vertices.count, outline.count},
                       {(uint32_t)drawings->indices.count, 3 * (outline.count - 2)},
                       .vectors[2] = traits->normal};
    set_luxel_steps(&drawing, traits);
    add_corners(builder, traits, outline);
    triangulate(arena, outline, traits->normal, &drawings->indices);
    add_surface(builder, traits->face, drawing);
}

/* The group, but with the key that makes Radiance blend as the shader asks. */
static uint32_t shaded_group(IbspBuilder *builder, uint32_t group, const Material *material)
{
    Arena *arena = builder->scene->arena;
    Level *level = builder->level;
    long degrees = lround(clamp(material->shape.shade_angle, 0, 180));
    uint64_t key = index_key(index_key(1, group), (uint64_t)degrees);
    if (!degrees || index_table_get(&builder->shaded_groups, key, &group))
        return group;
    Group from = level->groups.items[group], shaded = {from.kind};
    for (size_t i = 0; i < from.keys.count; i++)
        LIST_PUSH(arena, &shaded.keys, from.keys.items[i]);
    pairs_set(arena, &shaded.keys, "_phong_angle", arena_printf(arena, "%ld", degrees));
    index_table_add(&builder->shaded_groups, key, (uint32_t)level->groups.count);
    LIST_PUSH(arena, &level->groups, shaded);
    return (uint32_t)level->groups.count - 1;
}

static Range add_face(IbspBuilder *builder, const Face *face)
{
    const Level *from = builder->from;
    const Mapping *mapping = &from->mappings.items[face->mapping];
    const Material *material = &from->materials.items[mapping->material];
    SurfaceTraits traits = {mapping,
                            material,
                            from->planes.items[face->plane].normal,
                            {.mapping = quake3_record(builder, material, mapping->flags),
                             .group = shaded_group(builder, face->group, material),
                             .smoothing_groups = face->smoothing_groups}};
    uint32_t first = (uint32_t)builder->drawings.count;
    add_polygon(builder, &traits, level_face_winding(builder->scene->arena, from, face));
    return (Range){first, (uint32_t)builder->drawings.count - first};
}

/* The scene's groups follow those of the faces. */
static uint32_t group_of(const IbspBuilder *builder, const Solid *solid)
{
    return solid->group ? (uint32_t)builder->from->groups.count + solid->group - 1 : 0;
}

static void list_in_leaves(IbspBuilder *builder, Winding hull, uint32_t surface)
{
    IndexList leaves = quake3_leaves_near(builder, hull, false);
    for (size_t i = 0; i < leaves.count; i++) {
        IndexList *listed = &builder->faces_of_leaf[leaves.items[i]];
        if (!listed->count || listed->items[listed->count - 1] != surface)
            LIST_PUSH(builder->scene->arena, listed, surface);
    }
}

static void add_sprite(IbspBuilder *builder, const Solid *solid, const SolidSide *side)
{
    const Mapping *mapping = &builder->scene->mappings.items[side->mapping];
    const Material *material = quake3_material(builder->scene, side);
    SurfaceTraits traits = {mapping,
                            material,
                            scene_plane(builder->scene, side->plane).normal,
                            {.mapping = quake3_record(builder, material, mapping->flags),
                             .group = group_of(builder, solid)}};
    add_polygon(builder, &traits, side->winding);
    if (!solid->model)
        list_in_leaves(builder, side->winding, (uint32_t)builder->drawings.count - 1);
}

/* One for each side that asks for it, however the side is cut, and even if it is not drawn. */
static void add_flare(IbspBuilder *builder, const Solid *solid, const SolidSide *side)
{
    const Material *material = quake3_material(builder->scene, side);
    Vec3 normal = scene_plane(builder->scene, side->plane).normal;
    Vec3 origin = vec3_along(winding_centre(side->winding), normal, FLARE_LIFT);
    if (!solid->model && (level_contents_at(builder->level, origin) & CONTENTS_SOLID))
        return;
    double most = colour_brightest(material->emission);
    Vec3 colour = most > 0 ? vec3_scale(material->emission, 1 / most) : vec3(1, 1, 1);
    uint32_t surface =
        add_surface(builder, (Face){.mapping = quake3_flare_record(builder, material->flare)},
                    (Drawing){DRAWING_FLARE, .origin = origin, .vectors = {colour, [2] = normal}});
    if (!solid->model)
        list_in_leaves(builder, (Winding){&origin, 1}, surface);
}

/* A piece lies within its control points, and so does every cut of it that the engine collides
 * with or draws. */
static void list_patch(IbspBuilder *builder, Patch patch, uint32_t surface)
{
    for (uint32_t row = 0; row + 2 < patch.height; row += 2) {
        for (uint32_t column = 0; column + 2 < patch.width; column += 2) {
            Vec3 controls[9];
            for (uint32_t i = 0; i < 9; i++)
                controls[i] = patch.points[(row + i / 3) * patch.width + column + i % 3].position;
            list_in_leaves(builder, (Winding){controls, 9}, surface);
        }
    }
}

static void add_patch(IbspBuilder *builder, const Solid *stand_in, Patch patch, Box detail_bounds)
{
    Drawing drawing = {
        DRAWING_PATCH,
        {(uint32_t)builder->level->drawings.vertices.count, patch.width * patch.height},
        .patch_size = {patch.width, patch.height},
        .vectors = {detail_bounds.mins, detail_bounds.maxs}};
    for (uint32_t row = 0; row < patch.height; row++) {
        for (uint32_t column = 0; column < patch.width; column++) {
            const PatchPoint *point = &patch.points[row * patch.width + column];
            add_vertex(builder, point->position, patch_normal(patch, column / 2.0, row / 2.0),
                       point->uv);
        }
    }
    Face face = {.mapping =
                     quake3_record(builder, quake3_material(builder->scene, stand_in->sides), 0),
                 .group = group_of(builder, stand_in),
                 .smoothing_groups = 1};
    uint32_t surface = add_surface(builder, face, drawing);
    if (!stand_in->model)
        list_patch(builder, patch, surface);
}

/* The engine coarsens a patch by its distance from this box. Patches that share a control point
 * get one box, or cracks would open between them. */
static Box *find_detail_bounds(const IbspBuilder *builder)
{
    Arena *arena = builder->scene->arena;
    const Solid *solids = builder->scene->solids.items;
    uint32_t count = (uint32_t)builder->scene->solids.count, *parents = sets_create(arena, count);
    Box *bounds = NEW(arena, Box, count);
    IndexTable first_at_point = {arena};
    for (uint32_t i = 0; i < count; i++) {
        Patch patch = builder->patches[i];
        bounds[i] = patch_bounds(patch);
        for (uint32_t k = 0; k < patch.width * patch.height; k++) {
            uint64_t key = index_key(1, solids[i].model);
            for (int axis = 0; axis < 3; axis++)
                key = index_key(key, (uint64_t)llround(patch.points[k].position.at[axis]));
            uint32_t other;
            if (index_table_get(&first_at_point, key, &other))
                parents[sets_root(parents, i)] = sets_root(parents, other);
            else
                index_table_add(&first_at_point, key, i);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        bounds[sets_root(parents, i)] = box_union(bounds[sets_root(parents, i)], bounds[i]);
    for (uint32_t i = 0; i < count; i++)
        bounds[i] = bounds[sets_root(parents, i)];
    return bounds;
}

static void list_surfaces(IbspBuilder *builder, const Range *surfaces_of_face)
{
    Arena *arena = builder->scene->arena;
    Level *level = builder->level;
    Box *bounds = NEW(arena, Box, level->faces.count);
    for (size_t i = 0; i < level->faces.count; i++)
        bounds[i] = box_grown(drawing_bounds(&level->drawings, &level->drawings.of_face[i]), 1);
    for (size_t i = 0; i < level->leaves.count; i++) {
        Range faces = level->leaves.items[i].faces;
        uint32_t first = (uint32_t)level->leaf_faces.count;
        for (uint32_t k = faces.first; k < faces.first + faces.count; k++) {
            Range surfaces = surfaces_of_face[builder->from->leaf_faces.items[k]];
            for (uint32_t n = 0; n < surfaces.count; n++)
                if (box_overlaps(bounds[surfaces.first + n], level->leaves.items[i].bounds))
                    LIST_PUSH(arena, &level->leaf_faces, surfaces.first + n);
        }
        for (size_t k = 0; k < builder->faces_of_leaf[i].count; k++)
            LIST_PUSH(arena, &level->leaf_faces, builder->faces_of_leaf[i].items[k]);
        level->leaves.items[i].faces = (Range){first, (uint32_t)level->leaf_faces.count - first};
    }
}

static void add_loose_surfaces(IbspBuilder *builder, uint32_t index, Box detail_bounds)
{
    const Solid *solid = &builder->scene->solids.items[index];
    if (builder->patches[index].points) {
        add_patch(builder, solid, builder->patches[index], detail_bounds);
        return;
    }
    for (const SolidSide *side = solid->sides; side < solid->sides + solid->side_count; side++) {
        if (quake3_is_sprite(builder->scene, side))
            add_sprite(builder, solid, side);
        if (quake3_material(builder->scene, side)->flare)
            add_flare(builder, solid, side);
    }
}

void quake3_add_surfaces(IbspBuilder *builder)
{
    Arena *arena = builder->scene->arena;
    Level *level = builder->level;
    Range *surfaces_of_face = NEW(arena, Range, builder->from->faces.count);
    const Box *detail_bounds = find_detail_bounds(builder);
    LIST_RESERVE(arena, &builder->drawings, builder->from->faces.count + 1);
    LIST_RESERVE(arena, &level->drawings.vertices, builder->from->corners.count + 1);
    for (size_t model = 0; model < level->models.count; model++) {
        Range *faces = &level->models.items[model].faces;
        uint32_t first = (uint32_t)level->faces.count;
        for (uint32_t i = faces->first; i < faces->first + faces->count; i++)
            surfaces_of_face[i] = add_face(builder, &builder->from->faces.items[i]);
        IndexList solids = builder->solids_of_model[model];
        for (size_t i = 0; i < solids.count; i++)
            add_loose_surfaces(builder, solids.items[i], detail_bounds[solids.items[i]]);
        *faces = (Range){first, (uint32_t)level->faces.count - first};
    }
    level->drawings.of_face = builder->drawings.items;
    list_surfaces(builder, surfaces_of_face);
}
