/* Which faces look like one flat region, whose vertices need only outline it. */
#include "compilers/cleave/faces/decimate.h"
#include "compilers/cleave/faces/stitch.h"
#include "compilers/cleave/faces/wall_cuts.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/lightmap.h"

static const double VOLUME_MARGIN = 1, FOG_PROBE = 0.2;

typedef struct {
    const Scene *scene;
    const Level *level;
    Arena *scratch;
    bool has_volumes; /* of fog, or that change the colours of vertices */
} Judge;

static const Material *material_of(const Scene *scene, const Face *face)
{
    return &scene->source->textures.items[scene->mappings.items[face->mapping].material].material;
}

static uint32_t model_of(const Level *level, const Face *face)
{
    uint32_t index = (uint32_t)(face - level->faces.items), model = 0;
    while (index >= level->models.items[model].faces.first + level->models.items[model].faces.count)
        model++;
    return model;
}

static bool is_colour_volume(const Scene *scene, const Solid *solid)
{
    return quake3_material(scene, solid->sides)->shape.mods_are_volume;
}

static IndexList volumes_near(const Judge *judge, const Face *face)
{
    if (!judge->has_volumes)
        return (IndexList){0};
    Box bounds = winding_bounds(level_face_winding(judge->scratch, judge->level, face));
    return box_tree_search(judge->scene->solid_index, judge->scratch,
                           box_grown(bounds, VOLUME_MARGIN));
}

static bool needs_corners(const void *context, const Face *face)
{
    const Judge *judge = context;
    const Material *material = material_of(judge->scene, face);
    bool is_needed =
        material->shape.piece_size > 0 || material->shape.is_sprite || face->smoothing_groups
        || quake3_shade_angle(judge->scene, material,
                              face->group ? &judge->scene->groups.items[face->group] : NULL)
               > 0;
    ArenaMark mark = arena_mark(judge->scratch);
    IndexList near = volumes_near(judge, face);
    for (size_t i = 0; i < near.count; i++)
        is_needed |= is_colour_volume(judge->scene, &judge->scene->solids.items[near.items[i]]);
    arena_rewind(judge->scratch, mark);
    return is_needed;
}

static bool is_in_fog(const Judge *judge, const Face *face, const Solid *fog)
{
    Vec3 centre = winding_centre(level_face_winding(judge->scratch, judge->level, face));
    Vec3 normal = scene_plane(judge->scene, face->plane).normal;
    return solid_holds(judge->scene, fog, centre, FOG_PROBE)
           && solid_holds(judge->scene, fog, vec3_along(centre, normal, FOG_PROBE), 0);
}

/* The light that a face gives, or keeps at its vertices, follows how it is cut. */
static bool are_one_region(const void *context, const Face *a, const Face *b, Vec3 from, Vec3 to)
{
    const Judge *judge = context;
    const Scene *scene = judge->scene;
    const Material *material = material_of(scene, a);
    bool is_sky = material->shader_flags & SHADER_SKY;
    if (a->group != b->group || a->section != b->section || a->mapping != b->mapping
        || colour_brightest(material->emission) > 0 || (material->shader_contents & HOLDS_FOG)
        || (!is_sky && (material->shader_flags & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT))))
        return false;
    ArenaMark mark = arena_mark(judge->scratch);
    FaceKey key = {model_of(judge->level, a), a->plane, a->mapping};
    bool are_one = !wall_cuts_needs_edge(scene, judge->scratch, key, from, to);
    IndexList near = volumes_near(judge, a);
    for (size_t i = 0; i < near.count && are_one; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        are_one = !quake3_solid_has(scene, solid, HOLDS_FOG)
                  || is_in_fog(judge, a, solid) == is_in_fog(judge, b, solid);
    }
    arena_rewind(judge->scratch, mark);
    return are_one;
}

void quake3_decimate(const Scene *scene, Level *polygons)
{
    Arena scratch = arena_like(scene->arena);
    Judge judge = {scene, polygons, &scratch};
    for (const Solid *solid = scene->solids.items;
         solid < scene->solids.items + scene->solids.count; solid++)
        judge.has_volumes |=
            is_colour_volume(scene, solid) || quake3_solid_has(scene, solid, HOLDS_FOG);
    decimate_faces(scene, (Regions){&judge, needs_corners, are_one_region}, polygons);
    arena_destroy(&scratch);
    /* A new edge may run along the foot of a wall that goes on below its floor. */
    stitch_again(scene, polygons);
}
