/* The steps that build a Scene, one file each. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* What a brush or mesh takes from its entity. */
typedef struct {
    BrushClass class;
    uint32_t model, group;
    bool mirrors_solids, mirrors_liquids, lights_water, keeps_inner_faces, is_silent, passes_points;
    bool is_invisible;
    uint8_t passing_hulls;
    int32_t order;
} Owner;

/* A brush's shape, found on the pool: a polygon for each side that has one. */
typedef struct {
    const MapBrush *brush;
    uint32_t *planes; /* one for each of its sides, then the cordon's six; NO_PLANE if dropped */
    Winding *windings;
    uint32_t side_count, polygon_count;
    Box bounds;
} Shape;

#define NO_PLANE UINT32_MAX

/* pivots.c: for the classic targets, moves each model's pivot to the origin. */
void pivots_apply(Scene *scene);
bool pivots_find(const Scene *scene, const MapEntity *entity, Vec3 *pivot);

/* zhlt_models.c, zhlt_lump.c, studio_shadows.c: for a dialect that `has_zhlt_entities`. An entity
 * that borrows a model is not gathered with the others. */
void zhlt_prepare(Scene *scene);
void zhlt_read_keys(const Scene *scene, const Entity *entity, Owner *owner);
bool zhlt_borrows_model(const Scene *scene, const MapEntity *entity);
void zhlt_add_borrowers(Scene *scene);
bool zhlt_finish_entities(Scene *scene, Error *err);
void studio_shadows_gather(Scene *scene, Content *content);

/* regions.c: takes out of the map what its region and antiregion brushes exclude. */
void regions_apply(Scene *scene);

/* adapt.c: classes and keys for the target's game. A spawn gives the box of its player. */
BrushClass adapt_class(Scene *scene, const char *name);
void adapt_world(Scene *scene, Entity *world);
void adapt_model(Scene *scene, Entity *model);
void adapt_text(Scene *scene, Entity *entity);
Box adapt_spawn(Scene *scene, Entity *spawn, Vec3 origin);

/* shapes.c: the shapes of all brushes in file order. Those that are invalid are told and, like
 * those outside the cordon, have no polygons. */
Shape *shapes_find(Scene *scene);
/* Of one brush, before that. Empty if it has no volume. */
Box shapes_bounds(const Scene *scene, const MapBrush *brush);

/* solids.c */
void solids_add_brush(Scene *scene, const Shape *shape, const Owner *owner);
/* Sets what the solid is and whose. Returns the flags that all its sides get beside their own. */
uint32_t solids_classify(Scene *scene, Solid *solid, const Paint *const *paints, uint32_t count,
                         bool detail, const Owner *owner);

uint32_t solids_side_flags(const Scene *scene, const Solid *solid, const Paint *paint);

/* slabs.c */
void slabs_add_mesh(Scene *scene, const MapMesh *mesh, const Owner *owner);

/* mappings.c: fills in the side's mapping, flags and rules from its paint. */
void mappings_paint(Scene *scene, SolidSide *side, const Paint *paint, uint32_t flags, Place place);

/* cordon.c: settles `scene->cordon` from the options and the map, and walls it in. */
bool cordon_choose(Scene *scene, Error *err);
Box cordon_wall(Box inside, int side); /* numbered as for box_side */
void cordon_add_walls(Scene *scene, uint32_t texture);

/* start.c: for an engine that knows only info_player_start, sees to it that there is one and that
 * its player can move. */
void start_settle(Scene *scene);

/* advice_entities.c, advice_solids.c: warnings about what would otherwise show only in the game. */
void advice_on_entities(Scene *scene, Content *content);
void advice_on_solids(Scene *scene);

/* solids.c: whether the box reaches more than `depth` into a brush of the world with such contents.
 * Near a slanted edge it may only seem to, as it would to an engine without bevels. */
bool solids_bury(const Scene *scene, Box box, double depth, uint32_t contents);

/* Equal for solids of one model, contents and shape, whose sides agree in `side_flags`. */
uint64_t scene_shape_key(const Solid *solid, uint32_t side_flags);
