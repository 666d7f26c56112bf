/* A map made ready to compile: checked, cordoned, and with the dialect's rules applied. The tree,
 * faces and collision go by the contents, ranks and flags that are set here. Only a target's last
 * steps look at textures and classes again. */
#pragma once
#include "compilers/cleave/scene/planes.h"
#include "compilers/core/geometry/box_tree.h"
#include "compilers/core/model/target.h"
#include "compilers/input/dialects/classes.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/input/dialects/table.h"
#include "compilers/input/source/source.h"

/* Brushes closer than this touch, and a face this near a plane of the tree lies in it. */
#define CONTACT_EPSILON 0.1

/* Who hides whose faces: see hides() in csg.c. */
typedef enum {
    RANK_NONE,
    RANK_ILLUSIONARY,
    RANK_VISBLOCKER,
    RANK_WATER,
    RANK_SLIME,
    RANK_LAVA,
    RANK_FENCE,
    RANK_GLASS,
    RANK_WALL,
    RANK_SOLID,
} Rank;

typedef struct {
    uint32_t plane;
    uint32_t mapping;
    uint32_t flags;
    uint32_t smoothing_groups;
    WalkRule walk;
    Winding winding;
    bool faces_inside; /* of a structural solid: some of it borders the playable space */
    bool is_bevel;     /* it is not pushed out in the clip hulls */
} SolidSide;

typedef struct {
    SolidSide *sides;
    uint32_t side_count;
    Box bounds;
    uint32_t contents;
    Rank rank;
    uint32_t model, group, section;
    Place place;
    bool structural; /* shapes the tree and seals the level */
    bool could_seal; /* glass or a grate, which other compilers take for a wall */
    bool is_offcut;
    bool two_sided;
    bool keeps_inner_faces; /* where it meets a solid of its own rank */
    bool passes_points;     /* it is only in clip hulls */
    int32_t order;          /* of faces in one plane, that of the higher is kept */
    uint8_t passing_hulls;  /* which it does not stop, whatever it holds */
    bool is_slab; /* stands behind a piece of a mesh, which is its side 0 and alone is drawn */
} Solid;

/* How far a slanted side is pushed out in the clip hulls: see grown.c. */
typedef enum { CLIP_SIMPLE, CLIP_SMALLEST, CLIP_PRECISE, CLIP_NORMALIZED, CLIP_LEGACY } ClipType;

/* A point entity, from which the level is flooded. */
typedef struct {
    Vec3 origin;
    const MapEntity *entity;
    uint32_t index; /* among the scene's entities */
    bool may_be_outside;
    Box body; /* of a player who would start here; empty for other entities */
} Seed;

typedef struct {
    Job *job;
    Arena *arena;
    Source *source;
    Dialect dialect;
    const DialectRules *rules; /* of that dialect */
    const TargetRules *target;
    Keys flags; /* worldspawn's keys, with those that other compilers' flags stand for */
    ClipType clip_type;
    StageFilter for_radiance; /* of the keys that go into the .ksurf */
    bool lit_water;           /* unless a brush's own entity says otherwise */
    bool has_uncarved_faces;  /* it has a mesh or a detail wall */
    Box cordon;               /* empty if there is none */
    Planes planes;
    LIST(Solid) solids;
    const BoxTree *solid_index;
    LIST(Mapping) mappings; /* whose material is an index into the source's textures */
    IndexTable mapping_index;
    LIST(Group) groups;
    LIST(Vec3) model_origins; /* one for each model */
    LIST(Seed) seeds;
    EntityList entities;
    CornerList prop_corners;
    TextList missing_materials;
    bool *texture_checked;
    Place last_bad_axes; /* so that one brush earns one warning */
    bool told_of_surface_lights;
} Scene;

struct Space;
struct CleaveOutput;

/* What Cleave does for one kind of level. A target's row points at one of these. */
typedef struct CleaveTarget {
    /* Each of these three may be NULL. They come before the scene is built, once worldspawn has
     * been copied into it, and for each side's mapping. */
    void (*prepare_source)(Source *source);
    void (*adapt_world)(Scene *scene, Entity *world);
    void (*fit_mapping)(const Scene *scene, Mapping *mapping);

    /* From the finished tree to the output's geometry, portals and surfaces. */
    bool (*finish)(Scene *scene, const struct Space *space, struct CleaveOutput *out, Error *err);
} CleaveTarget;

/* The scene lives in the job's arena. Every fault of the map is told before this fails. */
bool scene_build(Job *job, Source *source, Content *content, Scene *out, Error *err);

/* Makes `solid_index`, once all solids are there. */
void scene_index_solids(Scene *scene);

/* The error for a tree whose `too_deep` is set. */
void scene_tell_too_deep(const Scene *scene);

/* Those that may hold the point, or all but touch it. */
static inline IndexList scene_solids_near(const Scene *scene, Arena *arena, Vec3 point)
{
    return box_tree_search(scene->solid_index, arena,
                           box_grown((Box){point, point}, CONTACT_EPSILON));
}

/* As the level's file will hold it, so that mappings which end up equal are one. */
static inline Projection projection_in_floats(Vec3 axis, double offset)
{
    return (Projection){vec3((float)axis.x + 0.0F, (float)axis.y + 0.0F, (float)axis.z + 0.0F),
                        (float)offset + 0.0F};
}

static inline Plane scene_plane(const Scene *scene, uint32_t index)
{
    return planes_at(&scene->planes, index);
}

/* No farther than `margin` outside any of its sides. */
static inline bool solid_holds(const Scene *scene, const Solid *solid, Vec3 point, double margin)
{
    for (uint32_t i = 0; i < solid->side_count; i++)
        if (plane_height(scene_plane(scene, solid->sides[i].plane), point) > margin)
            return false;
    return box_holds(box_grown(solid->bounds, margin), point);
}
