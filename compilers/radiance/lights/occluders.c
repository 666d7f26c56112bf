#include "compilers/radiance/lights/occluders.h"

#include "base/index_table.h"
#include "compilers/input/level/model_solid.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/lights/keys.h"

static const Mapping SOLID_SIDE = {.flags = SURFACE_NODRAW};

static bool is_masked(const Occluders *occluders, const Surface *surface)
{
    return surface->mapping != &SOLID_SIDE && (surface->model || !occluders->by_contents)
           && occluders->level->materials.items[surface->mapping->material].masked;
}

static bool is_solid_fence(const Occluders *occluders, const Surface *surface)
{
    return !surface->model && surface->contents && is_masked(occluders, surface);
}

static bool has_substance(const Occluders *occluders, const Surface *surface)
{
    const Level *level = occluders->level;
    if (surface->face == NO_FACE || (surface->mapping->flags & SURFACE_SKY))
        return true;
    if (surface->mapping->flags & SURFACE_SHADOWLESS)
        return false;
    const Material *material = &level->materials.items[surface->mapping->material];
    if (occluders->by_contents && !surface->model)
        return surface->contents || (surface->mapping->flags & SURFACE_WARP);
    /* Where the texture is missing, nobody knows where its holes are. */
    if (material->masked)
        return material->mask != NULL;
    if (surface->model)
        return !material->translucent;
    if ((surface->mapping->flags & SURFACE_WARP) || material->translucent)
        return false;
    /* A face with nothing behind it is a mesh's, or an illusion that its group must ask for. */
    return occluders->only_faces || !surface->contents || (surface->contents & MASK_LIGHT);
}

static Occluder occluder_of(const Occluders *occluders, const FaceRules *groups,
                            const Surface *surface)
{
    const Level *level = occluders->level;
    Occluder occluder = {SHADOWS_ALL, 1, (surface->mapping->flags & SURFACE_SKY) != 0,
                         .is_drawn = surface->model != 0};
    if (surface->face != NO_FACE) {
        uint32_t group = level->faces.items[surface->face].group;
        occluder.channels = groups[group].channels;
        occluder.shadows = groups[group].shadows;
        occluder.lets_samples_in = groups[group].lets_samples_in;
        /* A model that no entity names has its faces in the world's group. */
        if (surface->model && level->groups.items[group].kind != GROUP_MODEL)
            occluder.shadows = 0;
    }
    /* There a sky's face on a solid brush only looks like sky. */
    if (occluders->by_contents && !(surface->contents & CONTENTS_SKY))
        occluder.is_sky = false;
    if (!has_substance(occluders, surface))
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
            && !occluders->of_surface[faces.first].switched_shadow
            && !occluders->of_surface[faces.first].pane
            && !occluders->of_surface[faces.first].lets_samples_in
            && !is_masked(occluders, &occluders->surfaces.items[faces.first]))
            LIST_PUSH(arena, &occluders->solid_models, model);
    }
    Box *bounds = NEW(arena, Box, occluders->solid_models.count);
    for (size_t i = 0; i < occluders->solid_models.count; i++)
        bounds[i] = level->models.items[occluders->solid_models.items[i]].bounds;
    occluders->solid_bounds = box_tree_build(arena, bounds, occluders->solid_models.count);
}

/* Models that switch together are one switched shadow. */
static void add_switched_shadow(Arena *arena, Occluders *occluders, const Model *model,
                                uint8_t style)
{
    size_t at = 0;
    while (at < occluders->switched_shadows.count
           && occluders->switched_shadows.items[at].style != style)
        at++;
    if (at == occluders->switched_shadows.count)
        LIST_PUSH(arena, &occluders->switched_shadows, (SwitchedShadow){box_empty(), style});
    SwitchedShadow *switched_shadow = &occluders->switched_shadows.items[at];
    switched_shadow->bounds = box_union(switched_shadow->bounds, model->bounds);
    for (uint32_t i = model->faces.first; i < model->faces.first + model->faces.count; i++)
        if (has_substance(occluders, &occluders->surfaces.items[i]))
            occluders->of_surface[i].switched_shadow = (uint8_t)(at + 1);
}

static void find_switched_shadows(Arena *arena, Occluders *occluders, const EntityList *entities)
{
    bool has_switches = false;
    for (size_t i = 0; i < entities->count; i++)
        has_switches |= key_text(keys_of(&entities->items[i]), KEY_SHADOW_TARGET) != NULL;
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        const Entity *light = has_switches ? entity_shadow_switch(entities, entity) : NULL;
        double style = light ? key_number(keys_of(light), KEY_SWITCH_STYLE)
                             : key_number(keys_of(entity), KEY_SHADOW_STYLE);
        if (style >= 1 && style < NO_STYLE && (light || entity_has_switchable_shadow(entity))
            && entity_model(entity) < occluders->level->models.count)
            add_switched_shadow(arena, occluders,
                                &occluders->level->models.items[entity_model(entity)],
                                (uint8_t)style);
    }
}

static void find_panes(Arena *arena, Occluders *occluders, const FaceRules *rules)
{
    const Level *level = occluders->level;
    IndexTable numbers = {.arena = arena};
    for (size_t i = 0; i < level->faces.count; i++) {
        const Surface *surface = &occluders->surfaces.items[i];
        Occluder *occluder = &occluders->of_surface[i];
        uint32_t group = level->faces.items[i].group, material = surface->mapping->material;
        bool is_tinted = vec3_length(rules[group].tint) > 0;
        if ((rules[group].alpha == 1 && !is_tinted) || !occluder->shadows || occluder->is_sky)
            continue;
        uint64_t key = is_tinted ? ~(uint64_t)surface->model : (uint64_t)group << 32 | material;
        if (!index_table_get(&numbers, key, &occluder->pane)) {
            Vec3 colour = vec3_scale(level->materials.items[material].mean_colour, 1.0 / 255);
            LIST_PUSH(arena, &occluders->panes,
                      (Pane){box_empty(), is_tinted ? rules[group].tint
                                                    : vec3_mix(WHITE, colour, rules[group].alpha)});
            occluder->pane = (uint32_t)occluders->panes.count;
            index_table_add(&numbers, key, occluder->pane);
        }
        Pane *pane = &occluders->panes.items[occluder->pane - 1];
        pane->bounds = box_union(pane->bounds, winding_bounds(surface->winding));
    }
}

/* A model with `_shadow` and no face at all stops light with its solid. */
static void add_invisible_casters(Arena *arena, Occluders *occluders, const EntityList *entities)
{
    const Level *level = occluders->level;
    bool *is_added = NEW(arena, bool, level->models.count);
    for (size_t i = 1; i < entities->count; i++) {
        uint32_t model = entity_model(&entities->items[i]);
        if (!model || model >= level->models.count || level->models.items[model].faces.count
            || is_added[model] || !key_is_on(keys_of(&entities->items[i]), KEY_SHADOW))
            continue;
        is_added[model] = true;
        WindingList sides = model_solid_sides(arena, level, model);
        for (size_t k = 0; k < sides.count; k++)
            LIST_PUSH(arena, &occluders->surfaces,
                      (Surface){.winding = sides.items[k],
                                .mapping = &SOLID_SIDE,
                                .face = NO_FACE,
                                .model = model});
        LIST_PUSH(arena, &occluders->solid_models, model);
    }
}

static void add_props(Arena *arena, Occluders *occluders)
{
    static const double LEAST_AREA = 1e-3;
    CornerList corners = occluders->level->prop_corners;
    for (size_t i = 0; i < corners.count; i += 3) {
        Winding triangle = {&corners.items[i], 3};
        if (winding_area(triangle) > LEAST_AREA)
            LIST_PUSH(arena, &occluders->surfaces,
                      (Surface){.winding = triangle, .mapping = &SOLID_SIDE, .face = NO_FACE});
    }
}

static void build_bvh(Job *job, WorkerArenas *memory, Occluders *occluders)
{
    Arena scratch = arena_like(job->arena);
    size_t count = occluders->surfaces.count;
    RayPolygon *polygons = NEW(&scratch, RayPolygon, count);
    for (size_t i = 0; i < count; i++) {
        const Surface *surface = &occluders->surfaces.items[i];
        Occluder occluder = occluders->of_surface[i];
        bool plain = occluder.shadows == SHADOWS_ALL && occluder.channels == 1
                     && !occluder.switched_shadow && !occluder.pane
                     && !is_masked(occluders, surface);
        if (occluder.shadows || occluder.switched_shadow)
            polygons[i] = (RayPolygon){surface->winding, !plain};
    }
    occluders->bvh = bvh_build(memory, job->pool, polygons, count);
    arena_destroy(&scratch);
}

Occluders occluders_of(Job *job, WorkerArenas *memory, const Level *level,
                       const LightDialect *dialect, const FaceRules *rules,
                       const EntityList *entities)
{
    bool only_faces = dialect->only_faces_cast_shadows;
    Occluders occluders = {
        .level = level,
        .surfaces = level_surfaces(job->arena, job->pool, level, only_faces ? 0 : MASK_LIGHT),
        .only_faces = only_faces,
        .by_contents = dialect->contents_cast_shadows && !level->brushes.count,
        .void_is_sky = dialect->void_is_sky && is_open_to_void(level),
    };
    add_invisible_casters(job->arena, &occluders, entities);
    add_props(job->arena, &occluders);
    size_t count = occluders.surfaces.count;
    occluders.of_surface = NEW(job->arena, Occluder, count);
    occluders.has_sky = occluders.void_is_sky;
    for (size_t i = 0; i < count; i++) {
        occluders.of_surface[i] = occluder_of(&occluders, rules, &occluders.surfaces.items[i]);
        occluders.has_sky |= occluders.of_surface[i].is_sky;
        occluders.has_solid_fences |=
            only_faces && is_solid_fence(&occluders, &occluders.surfaces.items[i]);
    }
    for (size_t i = 0; i < level->leaf_faces.count; i++)
        occluders.of_surface[level->leaf_faces.items[i]].is_drawn = true;
    find_switched_shadows(job->arena, &occluders, entities);
    find_panes(job->arena, &occluders, rules);
    list_solid_models(job->arena, &occluders);
    build_bvh(job, memory, &occluders);
    return occluders;
}

typedef struct {
    const Occluders *occluders;
    RaySource source;
} FilterContext;

static uint8_t switched_shadow_of(const Occluders *occluders, uint32_t model)
{
    Range faces = occluders->level->models.items[model].faces;
    return model && faces.count ? occluders->of_surface[faces.first].switched_shadow : 0;
}

static bool stops_ray(const void *context, uint32_t polygon, Vec3 point)
{
    const Occluders *occluders = ((const FilterContext *)context)->occluders;
    RaySource source = ((const FilterContext *)context)->source;
    const Surface *surface = &occluders->surfaces.items[polygon];
    const Occluder *occluder = &occluders->of_surface[polygon];
    unsigned whose = !source.model                    ? SHADOWS_WORLD
                     : source.model == surface->model ? SHADOWS_ITSELF
                                                      : SHADOWS_OTHER_MODELS;
    bool shadows =
        occluder->switched_shadow
            ? occluder->switched_shadow <= source.switched_shadows
                  || occluder->switched_shadow == switched_shadow_of(occluders, source.model)
            : (occluder->shadows & whose) && occluder->pane <= source.panes;
    return shadows && (occluder->channels & source.channels)
           && !(is_masked(occluders, surface)
                && surface_has_hole_at(occluders->level, surface, point));
}

static RayRule rule_of(const FilterContext *filter)
{
    return (RayRule){stops_ray, filter, .only_filtered = !(filter->source.channels & 1)};
}

void occluders_any_hits(const Occluders *occluders, RaySource source, RayPacket *packets,
                        uint32_t count)
{
    FilterContext filter = {occluders, source};
    bvh_any_hits(&occluders->bvh, &(PacketGroup){packets, count, rule_of(&filter)});
}

void occluders_first_hits(const Occluders *occluders, RaySource source, RayPacket *packets,
                          uint32_t count)
{
    FilterContext filter = {occluders, source};
    bvh_first_hits(&occluders->bvh, &(PacketGroup){packets, count, rule_of(&filter)});
}

/* Points that go down the tree together. Most planes miss the box round them. */
typedef struct {
    const Level *level;
    const Vec3 *points;
    Box bounds;
    uint32_t *leaves;
} Descent;

static void descend(const Descent *descent, int32_t child, uint64_t slots)
{
    const Level *level = descent->level;
    Vec3 centre = box_centre(descent->bounds);
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        Plane plane = level->planes.items[node->plane];
        double height = plane_height(plane, centre);
        uint64_t behind = height < 0 ? slots : 0;
        if (fabs(height) <= box_reach(descent->bounds, plane.normal)) {
            behind = 0;
            EACH_SLOT (slot, slots)
                behind |= (uint64_t)(plane_height(plane, descent->points[slot]) < 0) << slot;
        }
        if (behind && behind != slots) {
            descend(descent, node->children[1], behind);
            slots &= ~behind;
        }
        child = node->children[behind == slots];
    }
    EACH_SLOT (slot, slots)
        descent->leaves[slot] = (uint32_t)(-1 - child);
}

static uint64_t model_buries(const Level *level, uint32_t model, const Vec3 *points, uint64_t slots)
{
    uint64_t buried = 0;
    EACH_SLOT (slot, slots)
        if (box_holds(level->models.items[model].bounds, points[slot])
            && (model_contents_at(level, model, points[slot]) & ~(uint32_t)MASK_LIQUID))
            buried |= slot_bit(slot);
    return buried;
}

/* The level stores the inside of a fence as solid, like any other. But from there, the first thing
 * in some direction is the back of a face with holes. */
static bool is_inside_fence(const Occluders *occluders, Vec3 point)
{
    static const double FURTHEST = 1024;
    for (int way = 0; way < 6; way++) {
        Vec3 direction = {{0.001, 0.002, 0.003}};
        direction.at[way / 2] = way % 2 ? 1 : -1;
        RayHit hit = bvh_first_hit(&occluders->bvh, point, direction, FURTHEST);
        if (hit.polygon == NO_POLYGON)
            continue;
        const Surface *surface = &occluders->surfaces.items[hit.polygon];
        if (vec3_dot(surface->plane.normal, direction) > 0)
            return is_solid_fence(occluders, surface);
    }
    return false;
}

uint64_t occluders_bury(const Occluders *occluders, Arena *scratch, uint32_t model,
                        const Vec3 *points, uint64_t slots, uint32_t *leaves)
{
    if (!slots)
        return 0;
    const Level *level = occluders->level;
    Descent descent = {level, points, box_empty(), leaves};
    EACH_SLOT (slot, slots)
        descent.bounds = box_with_point(descent.bounds, points[slot]);
    descend(&descent, level->models.items[0].head, slots);

    uint64_t buried = 0;
    EACH_SLOT (slot, slots) {
        const Leaf *leaf = &level->leaves.items[leaves[slot]];
        if ((leaf->contents & CONTENTS_SOLID)
            || (leaf->brushes.count
                && level_brush_contents_at(level, leaf, points[slot], MASK_LIGHT)))
            buried |= slot_bit(slot);
    }
    EACH_SLOT (slot, occluders->has_solid_fences ? buried : 0)
        if (is_inside_fence(occluders, points[slot]))
            buried &= ~slot_bit(slot);
    IndexList near = box_tree_search(occluders->solid_bounds, scratch, descent.bounds);
    for (size_t i = 0; i < near.count; i++)
        buried |= model_buries(level, occluders->solid_models.items[near.items[i]], points,
                               slots & ~buried);
    Range faces = level->models.items[model].faces;
    if (model && faces.count && (occluders->of_surface[faces.first].shadows & SHADOWS_ITSELF)
        && !occluders->of_surface[faces.first].pane
        && !occluders->of_surface[faces.first].lets_samples_in)
        buried |= model_buries(level, model, points, slots & ~buried);
    return buried;
}
