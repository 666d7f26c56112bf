/* `q3map_surfaceModel`: grass, stones and the like, strewn over a surface. Each triangle is halved
 * until no edge is longer than the spacing, and each part then has one chance of a model. */
#include "base/text.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/core/geometry/triangulate.h"
#include "compilers/input/source/misc_models.h"

enum { MOST_PARTS = 50000000 };

typedef struct {
    Vec3 position, normal;
    double alpha; /* from 0 to 1 */
} Corner;

typedef struct {
    Scene *scene;
    Scatter scatter;
    PlacedMeshList model; /* at the origin */
    size_t parts, triangles;
} Sower;

/* From 0 up to 1. The same place always gives the same numbers. */
static double draw_number(uint64_t *state)
{
    *state = index_key(index_key(*state, 1), 2);
    return (double)(*state >> 11) * 0x1p-53;
}

static Vec3 tilted(Vec3 direction, Vec3 up)
{
    if (up.z < -0.999)
        return vec3(direction.x, -direction.y, -direction.z);
    Vec3 axis = vec3(-up.y, up.x, 0);
    return vec3_along(vec3_add(vec3_scale(direction, up.z), vec3_cross(axis, direction)), axis,
                      vec3_dot(axis, direction) / (1 + up.z));
}

static void plant(Sower *sower, Corner place, uint64_t *state)
{
    const Scatter *scatter = &sower->scatter;
    double scale =
        scatter->scales[0] + draw_number(state) * (scatter->scales[1] - scatter->scales[0]);
    double yaw = scatter->yaws[0] + draw_number(state) * (scatter->yaws[1] - scatter->yaws[0]);
    scale = clamp(scale, 1e-3, 1e3);
    Transform transform = transform_of(vec3(scale, scale, scale), vec3(0, yaw, 0), place.position);
    for (int i = 0; i < 3 && scatter->is_tilted; i++)
        transform.columns[i] = tilted(transform.columns[i], vec3_unit(place.normal));
    Arena *arena = sower->scene->arena;
    for (size_t i = 0; i < sower->model.count; i++) {
        PlacedMesh mesh = sower->model.items[i];
        mesh.corners.items =
            arena_copy(arena, mesh.corners.items, mesh.corners.count, sizeof(MeshCorner));
        for (MeshCorner *corner = mesh.corners.items;
             corner < mesh.corners.items + mesh.corners.count; corner++) {
            corner->position = transform_point(&transform, corner->position);
            corner->normal = vec3_unit(transform_direction(&transform, corner->normal));
        }
        sower->triangles += mesh.corners.count / 3;
        LIST_PUSH(arena, &sower->scene->source->meshes, mesh);
    }
}

static Corner mixed(Corner a, Corner b, double share)
{
    return (Corner){vec3_mix(a.position, b.position, share), vec3_mix(a.normal, b.normal, share),
                    a.alpha + (b.alpha - a.alpha) * share};
}

static bool is_full(const Sower *sower)
{
    return sower->parts > MOST_PARTS || sower->triangles > MOST_PLACED_TRIANGLES;
}

static void sow(Sower *sower, Corner a, Corner b, Corner c)
{
    double first = vec3_distance(a.position, b.position);
    if (is_full(sower))
        return;
    if (first
        < larger(vec3_distance(b.position, c.position), vec3_distance(c.position, a.position))) {
        sow(sower, b, c, a);
    } else if (first > larger(sower->scatter.spacing, 1)) {
        sow(sower, c, a, mixed(a, b, 0.5));
        sow(sower, b, c, mixed(a, b, 0.5));
    } else {
        Corner centre = mixed(mixed(a, b, 0.5), c, 1.0 / 3);
        uint64_t state = 1;
        for (int axis = 0; axis < 3; axis++)
            state = index_key(state, (uint64_t)llround(centre.position.at[axis] * 16));
        sower->parts++;
        if (draw_number(&state) < sower->scatter.odds * centre.alpha)
            plant(sower, centre, &state);
    }
}

static Corner corner_of(const DrawVertex *vertex, Vec3 origin)
{
    return (Corner){vec3_add(vertex->position, origin), vertex->normal,
                    vertex->colours[0][3] / 255.0};
}

static void sow_patch(Sower *sower, Arena *scratch, const Draft *draft, Vec3 origin)
{
    Patch patch = patch_of_vertices(scratch, draft->vertices, draft->patch_size);
    PatchGrid cut = patch_cut(scratch, patch);
    uint32_t width = cut.counts[0], count = width * cut.counts[1];
    Corner *corners = NEW(scratch, Corner, count);
    for (uint32_t i = 0; i < count; i++) {
        double across = cut.places[0][i % width], down = cut.places[1][i / width];
        const DrawVertex *nearest =
            &draft->vertices[lround(2 * down) * patch.width + lround(2 * across)];
        corners[i] = (Corner){vec3_add(cut.points[i].position, origin),
                              patch_normal(patch, across, down), corner_of(nearest, origin).alpha};
    }
    for (uint32_t i = 0; i + width < count; i++) {
        if (i % width == width - 1)
            continue;
        sow(sower, corners[i], corners[i + width], corners[i + width + 1]);
        sow(sower, corners[i], corners[i + width + 1], corners[i + 1]);
    }
}

static void sow_draft(Sower *sower, Arena *scratch, const Draft *draft)
{
    Vec3 origin = sower->scene->model_origins.items[draft->model];
    ArenaMark mark = arena_mark(scratch);
    IndexList corners = {0};
    if (draft->kind == DRAWING_PATCH)
        sow_patch(sower, scratch, draft, origin);
    else
        triangulate(scratch, quake3_outline(scratch, draft), draft->normal, &corners);
    for (size_t i = 0; i < corners.count; i += 3)
        sow(sower, corner_of(&draft->vertices[corners.items[i]], origin),
            corner_of(&draft->vertices[corners.items[i + 1]], origin),
            corner_of(&draft->vertices[corners.items[i + 2]], origin));
    arena_rewind(scratch, mark);
}

void quake3_scatter_models(IbspBuilder *builder)
{
    Scene *scene = builder->scene;
    Source *source = scene->source;
    Arena scratch = arena_like(scene->arena);
    Sower sower = {scene};
    IndexTable loaded = {&scratch};
    LIST(PlacedMeshList) models = {0};
    size_t meshes = source->meshes.count, drafts = builder->drafts.count,
           textures = source->textures.count;
    for (size_t i = 0; i < drafts && !is_full(&sower); i++) {
        const Draft *draft = &builder->drafts.items[i];
        ScatterList scatters = quake3_material_of(scene, draft)->shape.scatters;
        for (size_t k = 0; k < scatters.count; k++) {
            sower.scatter = scatters.items[k];
            uint32_t index = (uint32_t)models.count;
            if (!index_table_get(&loaded, text_hash_any_case(sower.scatter.model), &index)) {
                index_table_add(&loaded, text_hash_any_case(sower.scatter.model), index);
                LIST_PUSH(&scratch, &models, misc_models_load(source, sower.scatter.model));
            }
            sower.model = models.items[index];
            sow_draft(&sower, &scratch, draft);
        }
    }
    arena_destroy(&scratch);
    if (is_full(&sower)) {
        findings_add(&source->findings, TOPIC_MAP_LIMIT,
                     (Where){place_nowhere(), .hint = "Give it a wider spacing, or lower odds."},
                     "q3map_surfaceModel may try %d places and add %d triangles, and with %.200s "
                     "it needs more",
                     MOST_PARTS, MOST_PLACED_TRIANGLES, sower.scatter.model);
        return;
    }
    quake3_describe_textures(source, textures);
    quake3_draft_models(builder, meshes);
    quake3_apply_shaders(builder, drafts);
}
