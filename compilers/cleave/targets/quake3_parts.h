/* The parts of Cleave's last steps for Quake 3 and Qfusion. The tree and faces are those of any
 * target; these steps turn faces into surfaces, and add brushes, patches, flares, fog and areas. */
#pragma once
#include "compilers/cleave/faces/faces.h"
#include "compilers/cleave/targets/output.h"
#include "compilers/cleave/tree/clusters.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/formats/quake3/patch.h"

/* A polygon, a patch or a flare on its way to a surface of the level. */
typedef struct {
    DrawingKind kind;
    uint32_t texture; /* of the source */
    uint32_t flags;   /* SURFACE_*, beside its shader's */
    uint32_t model, group, smoothing_groups;
    double luxel_size;
    Vec3 normal;
    DrawVertex *vertices; /* a polygon's run clockwise, and are few enough for one surface */
    uint32_t count;
    uint32_t patch_size[2];
    Box extent;  /* that sets a patch's level of detail; or a flare's place */
    Vec3 colour; /* of a flare */
    int32_t fog;
    bool is_of_brush;
    const Solid *solid; /* if it is a patch, or a whole side; otherwise NULL */
    IndexList leaves;   /* of the world, that list it */
} Draft;

/* Turns a level of polygons into the level that formats/ibsp.h describes. */
typedef struct {
    Scene *scene;
    const Level *from;
    const Patch *patches; /* as quake3_prepare_solids gives them */
    Level *level;
    Planes planes;
    IndexTable record_index, model_groups;
    LIST(Draft) drafts;
    LIST(Drawing) drawings;
    IndexList *solids_of_model;
    IndexList near_leaves;
} IbspBuilder;

static inline const Material *quake3_material(const Scene *scene, const SolidSide *side)
{
    return &scene->source->textures.items[scene->mappings.items[side->mapping].material].material;
}

/* It lasts until the source gains a texture. */
static inline const Material *quake3_material_of(const Scene *scene, const Draft *draft)
{
    return &scene->source->textures.items[draft->texture].material;
}

/* Whether the side is drawn whole, whatever hides it. */
static inline bool quake3_is_loose(const Scene *scene, const Solid *solid, const SolidSide *side)
{
    const ShaderShape *shape = &quake3_material(scene, side)->shape;
    if (shape->is_indexed) /* its corners choose its shader, so they must be the mapper's */
        return !solid->is_slab;
    return ((shape->is_sprite && side->winding.count == 4)
            || (shape->is_overlay && !solid->structural && !solid->is_slab))
           && !(solid->contents & (MASK_CLIP | CONTENTS_TRIGGER))
           && !(scene->mappings.items[side->mapping].flags & SURFACE_NODRAW);
}

/* quake3_source.c: gives every texture a shader's flags. And since the engine cuts patches itself,
 * leaves each just one face, whose slab stands in for it in the scene. */
void quake3_prepare_source(Source *source);

/* Gives the textures from `first` on a shader's flags. */
void quake3_describe_textures(Source *source, size_t first);

/* As source_texture, but with a shader's flags. */
uint32_t quake3_texture(Source *source, const char *name);

/* Keeps patches and loose sides from becoming faces. */
void quake3_prepare_solids(Scene *scene);

/* For each solid, the patch that it stands in for, or one without points. */
const Patch *quake3_find_patches(const Scene *scene);

/* quake3_resize.c: due once the models are placed. */
void quake3_resize(Source *source);
double quake3_resize_factor(Keys world);

/* quake3_shaders.c: the index of a shader record, which is added if it is new. `flags` are
 * SURFACE_*. */
uint32_t quake3_record(IbspBuilder *builder, const Material *material, uint32_t flags);
uint32_t quake3_flare_record(IbspBuilder *builder, const char *name);
Material quake3_brush_material(const Scene *scene, const Solid *solid);

/* quake3_tree.c: nodes, leaves and models, with a leaf for each model after the world. */
void quake3_add_tree(IbspBuilder *builder);

/* quake3_brushes.c: the level's planes and brushes. */
void quake3_add_brushes(IbspBuilder *builder);
/* The world's leaves that the hull of the points may touch. The list lasts until the next call. */
IndexList quake3_leaves_near(IbspBuilder *builder, Winding hull, bool solid_ones_too);

/* quake3_volumes.c: cuts the pieces as their shaders ask, and where a fog's brush ends, since a
 * surface is in a fog whole. */
PieceList quake3_cut_pieces(const Scene *scene, PieceList pieces);
/* Whether it is a brush of the world, and a side of it has one of those HOLDS_* bits. */
bool quake3_solid_has(const Scene *scene, const Solid *solid, uint32_t holds);
/* Also tells each draft its fog. */
void quake3_add_fogs(IbspBuilder *builder);
void quake3_find_areas(IbspBuilder *builder, const Portals *portals);
/* Takes out the portals that lie in an antiportal. Due once the areas are known. */
void quake3_close_antiportals(const Scene *scene, Portals *portals);

/* quake3_regions.c: takes out the vertices that the faces can do without. */
void quake3_decimate(const Scene *scene, Level *polygons);

/* quake3_surfaces.c: drafts of the faces, loose sides, flares and patches. */
void quake3_draft_solids(IbspBuilder *builder);
/* Finds its leaves. One of the world that is in none is left out. */
void quake3_add_loose_draft(IbspBuilder *builder, Draft draft);
Winding quake3_outline(Arena *arena, const Draft *draft);
Box quake3_draft_bounds(const Draft *draft);

/* quake3_terrain.c: gives each draft of an indexed shader the one that its index map chooses. */
void quake3_paint_terrain(IbspBuilder *builder);

/* quake3_models.c: gives the scene a solid behind each triangle that collides. Due once its faces
 * are built. */
void quake3_clip_models(Scene *scene);
/* Of the source's meshes from `first` on. */
void quake3_draft_models(IbspBuilder *builder, size_t first);
/* Casts them on the drafts that are there. */
void quake3_draft_decals(IbspBuilder *builder);

/* quake3_scatter.c: adds the models that shaders strew over the drafts. Due once those have their
 * alpha. */
void quake3_scatter_models(IbspBuilder *builder);

/* quake3_shading.c: to the drafts from `first` on. */
void quake3_apply_shaders(IbspBuilder *builder, size_t first);
/* Edges that bend by fewer degrees are smoothed. `group` is NULL for the world itself. */
double quake3_shade_angle(const Scene *scene, const Material *material, const Group *group);

/* quake3_join.c: the level's surfaces, and the leaves' lists of them. */
void quake3_join_drafts(IbspBuilder *builder);

/* quake3_sides.c: the drawings' `whole_sides`. */
void quake3_add_whole_sides(IbspBuilder *builder, const Space *space);

/* quake3_skybox.c: due once the level has its surfaces. */
void quake3_add_skybox(IbspBuilder *builder, const Portals *portals);
