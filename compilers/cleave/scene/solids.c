/* What a brush is, from its textures, its class and the dialect. */
#include "compilers/cleave/scene/scene_parts.h"

/* What all the sides of a brush say, taken together. */
typedef struct {
    uint32_t first;   /* the contents of the first side of those that have most say */
    uint32_t special; /* those of all sides that are not plain solid */
    bool first_is_sky, any_sky, any_solid, any_hint;
    uint32_t drawn, masked, translucent;
    uint8_t passing_hulls, clipped_hulls; /* the second by its clip sides */
    bool is_forced, any_warp;
    bool is_contested; /* another side has as much say as that first one, and says otherwise */
} SideSummary;

/* How much a side counts toward its brush's contents. Half-Life's mappers hide the sides of a pool
 * or a sky with NULL, and mark a drawn brush with one side of SKIP or CONTENTWATER. */
static int say_of(const Scene *scene, TextureRule rule, uint32_t contents, uint32_t flags)
{
    if (!contents || !scene->rules->drawn_side_decides)
        return contents != 0;
    if (rule.forces)
        return contents & MASK_CLIP ? 5 : 4;
    return flags & SURFACE_NODRAW ? 1 + (contents != CONTENTS_SOLID) : flags & SURFACE_SKY ? 2 : 3;
}

/* The target's engine is the one that the source was written for. */
static bool is_at_home(const Scene *scene)
{
    return scene->target->dialect == scene->dialect;
}

static SideSummary summarise_sides(const Scene *scene, const Paint *const *paints, uint32_t count)
{
    SideSummary summary = {0};
    int most_say = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Texture *texture = &scene->source->textures.items[paints[i]->texture];
        uint32_t flags = texture->rule.flags | paints[i]->flags, contents = texture->rule.contents;
        if (paints[i]->contents || (paints[i]->flags & (SURFACE_HINT | SURFACE_SKIP)))
            contents = (contents & ~(uint32_t)CONTENTS_SOLID) | paints[i]->contents;
        int say = say_of(scene, texture->rule, contents, flags);
        summary.is_contested |= say == most_say && contents != summary.first;
        if (say > most_say) {
            most_say = say;
            summary.is_contested = false;
            summary.is_forced = texture->rule.forces;
            summary.first = contents;
            summary.first_is_sky = flags & SURFACE_SKY;
        }
        if (contents & MASK_CLIP)
            summary.clipped_hulls |= ALL_HULLS & ~texture->rule.passing_hulls;
        else
            summary.passing_hulls |= texture->rule.passing_hulls;
        summary.any_warp |= (flags & SURFACE_WARP) != 0;
        summary.special |= contents == CONTENTS_SOLID ? 0 : contents;
        summary.any_solid |= contents == CONTENTS_SOLID;
        summary.any_sky |= (flags & SURFACE_SKY) != 0;
        summary.any_hint |= (flags & SURFACE_HINT) != 0;
        if (flags & SURFACE_NODRAW)
            continue;
        summary.drawn++;
        summary.masked += texture->material.masked;
        summary.translucent += texture->material.translucent
                               || (flags & SURFACE_TRANSLUCENT && !(flags & SURFACE_WARP));
    }
    /* Half-Life's engine draws the holes only of a model, and even there its faces hide others. */
    if (scene->rules->contents_stop_light && is_at_home(scene))
        summary.masked = 0;
    return summary;
}

static bool is_hint(const Scene *scene, const SideSummary *summary)
{
    return summary->any_hint && (!summary->drawn || scene->rules->one_side_decides);
}

static uint32_t contents_by_textures(const Scene *scene, const SideSummary *summary)
{
    if (is_hint(scene, summary))
        return 0;
    if (scene->rules->one_side_decides)
        return (summary->first & scene->target->unknown_contents & MASK_CURRENT) == CONTENTS_MIST
                   ? 0
                   : summary->first;
    return summary->special ? summary->special : summary->any_solid ? CONTENTS_SOLID : 0;
}

/* Solid to the touch, but not to the eye. */
static uint32_t see_through_contents(const SideSummary *summary)
{
    if (summary->translucent)
        return CONTENTS_WINDOW | CONTENTS_TRANSLUCENT;
    return summary->drawn && summary->masked == summary->drawn ? CONTENTS_GRATE : 0;
}

static Rank rank_of(const Solid *solid, const SideSummary *summary, Role role)
{
    if (solid->structural)
        return RANK_SOLID;
    if (role == ROLE_VISBLOCKER && !solid->is_slab)
        return RANK_VISBLOCKER;
    if (!summary->drawn || solid->is_slab || (summary->is_forced && !solid->contents)
        || (solid->contents & (MASK_CLIP | CONTENTS_TRIGGER)))
        return RANK_NONE;
    if (solid->contents & MASK_LIQUID)
        return solid->contents & CONTENTS_LAVA    ? RANK_LAVA
               : solid->contents & CONTENTS_SLIME ? RANK_SLIME
                                                  : RANK_WATER;
    if (!(solid->contents & MASK_SOLID))
        return RANK_ILLUSIONARY;
    if (summary->translucent)
        return RANK_GLASS;
    if (summary->masked || role == ROLE_FENCE || (solid->contents & CONTENTS_GRATE))
        return RANK_FENCE;
    return role == ROLE_WALL ? RANK_WALL : RANK_SOLID;
}

static void warn_if_mixed(Scene *scene, const SideSummary *summary, uint32_t sides, Place place)
{
    if (scene->rules->one_side_decides && (summary->special & MASK_LIQUID) && summary->any_solid
        && summary->drawn == sides)
        findings_add(&scene->source->findings, TOPIC_MIXED_CONTENTS, (Where){place},
                     "this brush has both liquid and solid sides; its first makes it %s",
                     summary->first & MASK_LIQUID ? "liquid" : "solid");
    else if (!scene->rules->drawn_side_decides)
        return;
    /* Half-Life's compilers stop at these. */
    else if (summary->drawn && (summary->any_hint || (summary->first & CONTENTS_ORIGIN)))
        findings_add(
            &scene->source->findings, TOPIC_MIXED_CONTENTS, (Where){place},
            "this brush has a side of %s, so it is empty and its other sides are not drawn",
            summary->any_hint ? "hint" : "origin");
    else if (summary->is_contested)
        findings_add(&scene->source->findings, TOPIC_MIXED_CONTENTS, (Where){place},
                     "the sides of this brush ask for different contents; the first decides");
}

/* The class outranks the textures, except for a pivot, and for clip in a classic door. */
static uint32_t contents_in_class(const Scene *scene, uint32_t contents, const Owner *owner)
{
    bool stays_clip = scene->rules->hides_by_contents && (contents & MASK_CLIP)
                      && owner->class.contents != CONTENTS_TRIGGER;
    if (stays_clip || (contents & CONTENTS_ORIGIN))
        return contents;
    if (owner->class.sets_contents)
        return owner->class.contents;
    if (scene->rules->one_side_decides && owner->model && (contents & MASK_LIQUID)
        && !scene->target->models_hold_liquid)
        return CONTENTS_SOLID; /* Quake's models hold no liquid */
    return contents == CONTENTS_NO_SUBSTANCE ? 0 : contents;
}

/* A solid brush is a wall of the level, glass or a grate, or detail. */
static void settle_solid(const Scene *scene, Solid *solid, const SideSummary *summary,
                         bool is_detail)
{
    /* In Quake sky is a kind of contents, which detail does not replace. */
    bool is_sky = scene->rules->one_side_decides && summary->first_is_sky;
    bool may_seal = (is_sky || !is_detail) && !solid->model && !solid->is_slab;
    if (see_through_contents(summary)) {
        solid->contents = see_through_contents(summary);
        solid->could_seal = may_seal;
    } else if (may_seal) {
        solid->structural = true;
        solid->contents |=
            summary->first_is_sky && scene->target->format->has_faces_on_nodes ? CONTENTS_SKY : 0;
    } else if (!solid->model) {
        solid->contents |= CONTENTS_DETAIL;
    }
}

uint32_t solids_classify(Scene *scene, Solid *solid, const Paint *const *paints, uint32_t count,
                         bool detail, const Owner *owner)
{
    SideSummary summary = summarise_sides(scene, paints, count);
    warn_if_mixed(scene, &summary, count, solid->place);
    solid->model = owner->model;
    solid->group = owner->group;
    solid->section = owner->model ? 0 : solid->section;
    solid->contents = contents_in_class(
        scene, contents_by_textures(scene, &summary) & ~scene->target->unknown_contents, owner);
    solid->passing_hulls = owner->passing_hulls | summary.passing_hulls;
    /* A forcing clip side beats whatever else would take the brush out of the hulls. */
    if (summary.is_forced && summary.clipped_hulls)
        solid->passing_hulls = ALL_HULLS & ~summary.clipped_hulls;
    solid->passes_points = owner->passes_points;
    solid->order = owner->order;
    if ((solid->passing_hulls & HULL_STANDING) && !scene->target->format->has_clip_hulls
        && (solid->contents & MASK_PLAYER))
        solid->contents = 0; /* these engines have no contents that stop shots alone */
    if (solid->contents == CONTENTS_SOLID)
        settle_solid(scene, solid, &summary,
                     detail || owner->class.role != ROLE_WORLD || solid->passing_hulls);
    solid->rank =
        is_hint(scene, &summary) ? RANK_NONE : rank_of(solid, &summary, owner->class.role);

    bool liquid = solid->contents & MASK_LIQUID;
    solid->two_sided =
        liquid ? owner->mirrors_liquids : owner->mirrors_solids && !solid->structural;
    /* Half-Life's engine turns the surface of a model's liquid to the viewer itself. */
    if (solid->model && summary.any_warp && scene->target->models_hold_liquid && is_at_home(scene)
        && scene->target->format->has_clip_hulls)
        solid->two_sided = owner->mirrors_solids;
    /* Between opaque solids a face could never be seen. */
    solid->keeps_inner_faces =
        owner->keeps_inner_faces && (solid->model ? solid->two_sided : solid->rank < RANK_WALL);

    /* The classic games hide hints, clips and triggers whatever their textures. But a shader on
     * the side of a clip brush is drawn, which is how grates are made. */
    bool draws_clip = summary.is_forced || scene->rules->has_shaders;
    if (is_hint(scene, &summary) || solid->passes_points
        || (scene->rules->hides_by_contents
            && (solid->contents & (draws_clip ? CONTENTS_TRIGGER : MASK_CLIP | CONTENTS_TRIGGER))))
        return SURFACE_NODRAW;
    bool looks_liquid = liquid || (summary.first & MASK_LIQUID);
    return (looks_liquid && !owner->lights_water ? SURFACE_NOLIGHT : 0)
           | (owner->is_silent && (looks_liquid || summary.any_sky) ? SURFACE_SILENT : 0);
}

uint32_t solids_side_flags(const Scene *scene, const Solid *solid, const Paint *paint)
{
    TextureRule rule = scene->source->textures.items[paint->texture].rule;
    /* In Quake a stray clip side of a solid brush is drawn, and so leaves no hole. */
    bool is_stray = (rule.contents & MASK_CLIP) && (solid->contents & CONTENTS_SOLID)
                    && scene->rules->draws_stray_clip;
    /* Quake's formats hold a trigger's faces too, and leave hiding them to the game. */
    if ((rule.flags & SURFACE_TRIGGER) && rule.contents == CONTENTS_SOLID)
        return !scene->target->format->has_faces_on_nodes ? SURFACE_NODRAW
               : scene->target->cuts_triggers             ? SURFACE_TRIGGER
                                                          : SURFACE_TRIGGER | SURFACE_NOLIGHT;
    if ((rule.flags & SURFACE_HIDDEN) && !scene->target->format->has_faces_on_nodes)
        rule.flags ^= rule.flags & SURFACE_SKY ? SURFACE_HIDDEN : SURFACE_HIDDEN | SURFACE_NODRAW;
    return (is_stray ? 0 : rule.flags) | paint->flags;
}

/* A side that the cordon cut takes after the one most nearly parallel to it. */
static const MapSide *source_side(const Scene *scene, const Shape *shape, uint32_t index)
{
    const MapBrush *brush = shape->brush;
    if (index < brush->sides.count)
        return &brush->sides.items[index];
    Vec3 normal = scene_plane(scene, shape->planes[index]).normal;
    size_t best = 0;
    double best_agreement = -2;
    for (size_t i = 0; i < brush->sides.count; i++) {
        double agreement = shape->planes[i] == NO_PLANE
                               ? -2
                               : vec3_dot(normal, scene_plane(scene, shape->planes[i]).normal);
        best = agreement > best_agreement ? i : best;
        best_agreement = larger(best_agreement, agreement);
    }
    return &brush->sides.items[best];
}

void solids_add_brush(Scene *scene, const Shape *shape, const Owner *owner)
{
    const MapBrush *brush = shape->brush;
    if (!shape->polygon_count)
        return;
    const Paint *paints[MAP_MOST_SIDES];
    bool all_bevels = false;
    for (size_t i = 0; i < brush->sides.count; i++) {
        paints[i] = &brush->sides.items[i].paint;
        all_bevels |= scene->source->textures.items[paints[i]->texture].rule.bevels_brush;
    }
    Solid solid = {.sides = NEW(scene->arena, SolidSide, shape->polygon_count),
                   .bounds = shape->bounds,
                   .section = brush->section,
                   .place = brush->place,
                   .is_offcut = brush->is_offcut};
    uint32_t more_flags =
        solids_classify(scene, &solid, paints, (uint32_t)brush->sides.count, brush->detail, owner);
    /* pivots_apply has used it; or the target is Kerosene, which turns a model about its centre. */
    if (solid.contents & CONTENTS_ORIGIN)
        return;
    for (uint32_t i = 0; i < shape->side_count; i++) {
        if (!shape->windings[i].count)
            continue;
        const MapSide *from = source_side(scene, shape, i);
        SolidSide *side = &solid.sides[solid.side_count++];
        *side = (SolidSide){.plane = shape->planes[i], .winding = shape->windings[i]};
        Paint paint = from->paint;
        side->is_bevel = all_bevels || scene->source->textures.items[paint.texture].rule.is_bevel;
        if (i >= brush->sides.count)
            paint_default_axes(paint.axes, scene_plane(scene, side->plane).normal,
                               paint.axes[0].scale);
        uint32_t flags = solids_side_flags(scene, &solid, &paint) | more_flags;
        flags |= owner->is_invisible && !(flags & SURFACE_SKY) ? SURFACE_NODRAW : 0;
        mappings_paint(scene, side, &paint, flags, place_at(brush->place, from->offset));
    }
    LIST_PUSH(scene->arena, &scene->solids, solid);
}

bool solids_bury(const Scene *scene, Box box, double depth, uint32_t contents)
{
    IndexList near = box_tree_search(scene->solid_index, scene->arena, box);
    for (size_t i = 0; i < near.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        bool inside = (solid->contents & contents) && !solid->model && !solid->is_slab;
        for (uint32_t k = 0; k < solid->side_count && inside; k++) {
            Plane plane = scene_plane(scene, solid->sides[k].plane);
            inside = plane_height(plane, box_centre(box)) - box_reach(box, plane.normal) < -depth;
        }
        if (inside)
            return true;
    }
    return false;
}
