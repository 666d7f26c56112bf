/* The parts of Cleave's last steps for Quake 3 and Qfusion. The tree and faces are those of any
 * target; these steps turn faces into surfaces, and add brushes, patches, flares, fog and areas. */
#pragma once
#include "compilers/cleave/faces/faces.h"
#include "compilers/cleave/targets/output.h"
#include "compilers/cleave/tree/clusters.h"

/* Turns a level of polygons into the level that formats/ibsp.h describes. */
typedef struct {
    Scene *scene;
    const Level *from;
    const Patch *patches; /* as quake3_prepare_solids gives them */
    Level *level;
    Planes planes;
    IndexTable record_index, shaded_groups;
    LIST(Drawing) drawings;
    IndexList *solids_of_model;
    IndexList *faces_of_leaf; /* the surfaces that are no faces of `from` */
    IndexList near_leaves;
} IbspBuilder;

static inline const Material *quake3_material(const Scene *scene, const SolidSide *side)
{
    return &scene->source->textures.items[scene->mappings.items[side->mapping].material].material;
}

static inline bool quake3_is_sprite(const Scene *scene, const SolidSide *side)
{
    return quake3_material(scene, side)->shape.is_sprite && side->winding.count == 4
           && !(scene->mappings.items[side->mapping].flags & SURFACE_NODRAW);
}

/* quake3_source.c: gives every texture a shader's flags. And since the engine cuts patches itself,
 * leaves each just one face, whose slab stands in for it in the scene. */
void quake3_prepare_source(Source *source);

/* Keeps patches and sprites from becoming faces. Returns, for each solid, the
 * patch that it stands in for, or one without points. */
const Patch *quake3_prepare_solids(Scene *scene);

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
void quake3_add_fogs(IbspBuilder *builder);
void quake3_find_areas(IbspBuilder *builder, const Portals *portals);

/* quake3_surfaces.c: every model's faces, flares and patches, and the leaves' lists of them. */
void quake3_add_surfaces(IbspBuilder *builder);
