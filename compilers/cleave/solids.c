/* What a brush is, from its textures, its class and the dialect. */
#include "compilers/cleave/scene_parts.h"

enum { ANY_CLIP = CONTENTS_PLAYER_CLIP | CONTENTS_MONSTER_CLIP };

/* What all the sides of a brush say, taken together. */
typedef struct {
    uint32_t first;   /* the contents of the first side that has any */
    uint32_t special; /* those of all sides that are not plain solid */
    bool first_is_sky, any_solid, any_hint;
    uint32_t drawn, masked, translucent;
} Survey;

static Survey survey_sides(const Scene *scene, const Paint *const *paints, uint32_t count)
{
    Survey survey = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Texture *texture = &scene->source->textures.items[paints[i]->texture];
        uint32_t flags = texture->rule.flags | paints[i]->flags, contents = texture->rule.contents;
        if (paints[i]->contents || (paints[i]->flags & (SURFACE_HINT | SURFACE_SKIP)))
            contents = (contents & ~(uint32_t)CONTENTS_SOLID) | paints[i]->contents;
        survey.first_is_sky |= !survey.first && (flags & SURFACE_SKY);
        survey.first = survey.first ? survey.first : contents;
        survey.special |= contents == CONTENTS_SOLID ? 0 : contents;
        survey.any_solid |= contents == CONTENTS_SOLID;
        survey.any_hint |= (flags & SURFACE_HINT) != 0;
        if (flags & SURFACE_NODRAW)
            continue;
        survey.drawn++;
        survey.masked += texture->material.masked;
        survey.translucent += texture->material.translucent
                              || (flags & SURFACE_TRANSLUCENT && !(flags & SURFACE_WARP));
    }
    return survey;
}

static bool goes_by_first_side(const Scene *scene)
{
    return scene->dialect == DIALECT_QUAKE || scene->dialect == DIALECT_GOLDSRC;
}

static uint32_t contents_by_textures(const Scene *scene, const Survey *survey)
{
    if (survey->any_hint && !survey->drawn)
        return 0;
    if (goes_by_first_side(scene))
        return survey->first;
    return survey->special ? survey->special : survey->any_solid ? CONTENTS_SOLID : 0;
}

/* Solid to the touch, but not to the eye. */
static uint32_t see_through_contents(const Survey *survey)
{
    if (survey->translucent)
        return CONTENTS_WINDOW | CONTENTS_TRANSLUCENT;
    return survey->drawn && survey->masked == survey->drawn ? CONTENTS_GRATE : 0;
}

static Rank rank_of(const Solid *solid, const Survey *survey, Role role)
{
    if (solid->structural)
        return RANK_SOLID;
    if (!survey->drawn || solid->is_slab || (solid->contents & (ANY_CLIP | CONTENTS_TRIGGER)))
        return RANK_NONE;
    if (solid->contents & MASK_LIQUID)
        return solid->contents & CONTENTS_SLIME ? RANK_SLIME : RANK_WATER;
    if (!(solid->contents & MASK_SOLID))
        return RANK_ILLUSIONARY;
    if (survey->translucent)
        return RANK_GLASS;
    if (survey->masked || role == ROLE_FENCE || (solid->contents & CONTENTS_GRATE))
        return RANK_FENCE;
    return role == ROLE_WALL ? RANK_WALL : RANK_SOLID;
}

uint32_t solids_classify(Scene *scene, Solid *solid, const Paint *const *paints, uint32_t count,
                         bool detail, const Owner *owner)
{
    Survey survey = survey_sides(scene, paints, count);
    uint32_t contents = contents_by_textures(scene, &survey), more_flags = 0;
    bool classic = scene->dialect != DIALECT_KEROSENE;
    if (goes_by_first_side(scene) && (survey.special & MASK_LIQUID) && survey.any_solid
        && survey.drawn == count)
        findings_add(&scene->source->findings, TOPIC_MIXED_CONTENTS, (Where){solid->place},
                     "this brush has both liquid and solid sides; its first makes it %s",
                     contents & MASK_LIQUID ? "liquid" : "solid");
    if (classic && ((contents & ANY_CLIP) || owner->class.contents == CONTENTS_TRIGGER))
        more_flags = SURFACE_NODRAW;
    bool keeps_own =
        (contents & CONTENTS_ORIGIN)
        || (classic && (contents & ANY_CLIP) && owner->class.contents != CONTENTS_TRIGGER);
    if (goes_by_first_side(scene) && owner->model && (contents & MASK_LIQUID))
        contents = CONTENTS_SOLID; /* Quake's models hold no liquid */
    if (owner->class.sets_contents && !keeps_own)
        contents = owner->class.contents;

    /* In Quake sky is a kind of contents, which detail does not replace. */
    bool is_sky = goes_by_first_side(scene) && survey.first_is_sky && !owner->model;
    bool may_seal = (is_sky || (owner->class.role == ROLE_WORLD && !detail)) && !solid->is_slab;
    if (contents == CONTENTS_SOLID && see_through_contents(&survey)) {
        contents = see_through_contents(&survey);
        solid->could_seal = may_seal;
    }
    solid->structural = may_seal && contents == CONTENTS_SOLID;
    if (contents == CONTENTS_SOLID && !solid->structural && !owner->model)
        contents |= CONTENTS_DETAIL;
    solid->contents = contents == CONTENTS_NO_SUBSTANCE ? 0 : contents;
    solid->rank = more_flags ? RANK_NONE : rank_of(solid, &survey, owner->class.role);
    solid->two_sided = owner->mirrors_inside || (classic && (contents & MASK_LIQUID));
    solid->model = owner->model;
    solid->group = owner->group;
    solid->section = owner->model ? 0 : solid->section;
    if ((contents & MASK_LIQUID) && !scene->lit_water)
        more_flags |= SURFACE_NOLIGHT;
    return more_flags;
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
    for (size_t i = 0; i < brush->sides.count; i++)
        paints[i] = &brush->sides.items[i].paint;
    Solid solid = {.sides = NEW(scene->arena, SolidSide, shape->polygon_count),
                   .bounds = shape->bounds,
                   .section = brush->section,
                   .place = brush->place};
    uint32_t more_flags =
        solids_classify(scene, &solid, paints, (uint32_t)brush->sides.count, brush->detail, owner);
    /* Kerosene turns a model about the centre of its box, so a pivot has no use. */
    if (solid.contents & CONTENTS_ORIGIN)
        return;
    for (uint32_t i = 0; i < shape->side_count; i++) {
        if (!shape->windings[i].count)
            continue;
        const MapSide *from = source_side(scene, shape, i);
        SolidSide *side = &solid.sides[solid.side_count++];
        *side = (SolidSide){.plane = shape->planes[i], .winding = shape->windings[i]};
        Paint paint = from->paint;
        if (i >= brush->sides.count)
            paint_default_axes(paint.axes, scene_plane(scene, side->plane).normal,
                               paint.axes[0].scale);
        mappings_paint(scene, side, &paint, more_flags, place_at(brush->place, from->offset));
    }
    LIST_PUSH(scene->arena, &scene->solids, solid);
}
