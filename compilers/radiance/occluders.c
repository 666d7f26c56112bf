#include "compilers/radiance/occluders.h"

static bool is_masked(const Level *level, const Surface *surface)
{
    return level->materials.items[surface->mapping->material].masked;
}

static bool has_substance(const Level *level, const Surface *surface)
{
    const Material *material = &level->materials.items[surface->mapping->material];
    if (surface->face == NO_FACE || (surface->mapping->flags & SURFACE_SKY))
        return true;
    /* Where the texture is missing, nobody knows where its holes are. */
    if (material->masked)
        return material->mask != NULL;
    if (surface->model)
        return !material->translucent;
    if ((surface->mapping->flags & SURFACE_WARP) || material->translucent)
        return false;
    /* A face with nothing behind it is a mesh's, or an illusion that its group must ask for. */
    return level->dialect == DIALECT_QUAKE || !surface->contents
           || (surface->contents & MASK_LIGHT);
}

static Occluder occluder_of(const Level *level, const FaceRules *groups, const Surface *surface)
{
    Occluder occluder = {SHADOWS_ALL, 1, (surface->mapping->flags & SURFACE_SKY) != 0};
    if (surface->face != NO_FACE) {
        uint32_t group = level->faces.items[surface->face].group;
        occluder.channels = groups[group].channels;
        occluder.shadows = groups[group].shadows;
        /* Without a .ksurf, a model's faces are in the world's group. */
        if (surface->model && level->groups.items[group].kind != GROUP_MODEL)
            occluder.shadows = 0;
    }
    if (!has_substance(level, surface))
        occluder.shadows = 0;
    return occluder;
}

static bool is_open_to_void(const Level *level)
{
    for (int corner = 0; corner < 8; corner++) {
        Vec3 way = vec3(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
        uint32_t leaf = level_leaf_at(level, vec3_scale(way, RAY_ENDLESS));
        if (!(level->leaves.items[leaf].contents & CONTENTS_SOLID))
            return true;
    }
    return false;
}

static void list_solid_models(Arena *arena, Occluders *occluders)
{
    const Level *level = occluders->level;
    for (uint32_t model = 1; model < level->models.count; model++) {
        Range faces = level->models.items[model].faces;
        if (faces.count && occluders->of_surface[faces.first].shadows == SHADOWS_ALL
            && (occluders->of_surface[faces.first].channels & 1)
            && !is_masked(level, &occluders->surfaces.items[faces.first]))
            LIST_PUSH(arena, &occluders->solid_models, model);
    }
}

bool occluders_create(Job *job, const Level *level, const FaceRules *rules, Occluders *out,
                      Error *err)
{
    bool quake = level->dialect == DIALECT_QUAKE;
    *out = (Occluders){
        .level = level,
        .surfaces = level_surfaces(job->arena, job->pool, level, quake ? 0 : MASK_LIGHT),
        .void_is_sky = !quake && is_open_to_void(level),
    };
    size_t count = out->surfaces.count;
    out->of_surface = NEW(job->arena, Occluder, count);
    out->has_sky = out->void_is_sky;
    RayPolygon *polygons = NEW(job->arena, RayPolygon, count);
    for (size_t i = 0; i < count; i++) {
        const Surface *surface = &out->surfaces.items[i];
        Occluder occluder = out->of_surface[i] = occluder_of(level, rules, surface);
        bool plain =
            occluder.shadows == SHADOWS_ALL && occluder.channels == 1 && !is_masked(level, surface);
        if (occluder.shadows)
            polygons[i] = (RayPolygon){surface->winding, !plain};
        out->has_sky |= occluder.is_sky;
    }
    list_solid_models(job->arena, out);
    return ray_scene_create(job->arena, polygons, count, &out->scene, err);
}

void occluders_destroy(Occluders *occluders)
{
    ray_scene_destroy(occluders->scene);
}

static bool stops_viewer(const void *context, uint32_t polygon, Vec3 point)
{
    const Viewer *viewer = context;
    const Occluders *occluders = viewer->occluders;
    const Surface *surface = &occluders->surfaces.items[polygon];
    const Occluder *occluder = &occluders->of_surface[polygon];
    unsigned whose = !viewer->model                    ? SHADOWS_WORLD
                     : viewer->model == surface->model ? SHADOWS_ITSELF
                                                       : SHADOWS_OTHER_MODELS;
    return (occluder->shadows & whose) && (occluder->channels & viewer->channels)
           && !surface_has_hole_at(occluders->level, surface, point);
}

RayRule viewer_rule(const Viewer *viewer)
{
    return (RayRule){stops_viewer, viewer, .only_filtered = !(viewer->channels & 1)};
}

static bool model_buries(const Level *level, uint32_t model, Vec3 point)
{
    return box_holds(level->models.items[model].bounds, point)
           && model_contents_at(level, model, point);
}

bool occluders_bury(const Occluders *occluders, uint32_t model, Vec3 point, int32_t *cluster)
{
    const Level *level = occluders->level;
    const Leaf *leaf = &level->leaves.items[level_leaf_at(level, point)];
    if ((leaf->contents & CONTENTS_SOLID) || leaf_contents_at(level, leaf, point, MASK_LIGHT))
        return true;
    for (size_t i = 0; i < occluders->solid_models.count; i++)
        if (model_buries(level, occluders->solid_models.items[i], point))
            return true;
    Range faces = level->models.items[model].faces;
    if (model && faces.count && (occluders->of_surface[faces.first].shadows & SHADOWS_ITSELF)
        && model_buries(level, model, point))
        return true;
    *cluster = leaf->cluster;
    return false;
}
