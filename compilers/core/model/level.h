/* A compiled level, free of any format's limits. Cleave makes one, each format reads and writes
 * one, and the later stages work from one. Every index in it is valid and its tree has no cycle:
 * readers check that once, so that nobody else has to. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/winding.h"
#include "compilers/core/model/drawing.h"
#include "compilers/core/model/entity.h"
#include "compilers/core/model/flags.h"
#include "compilers/core/model/material.h"
#include "contract/options.h"

/* Trees are walked by recursion, here and in the engine. */
enum { LEVEL_MOST_DEPTH = 4096 };

enum { NO_CLUSTER = -1, NO_MAPPING = -1, NO_LIGHTMAP = -1 };

/* Quake's formats trace a box as a point through a tree of brushes that were grown by it. */
enum { MOST_CLIP_HULLS = 3, CLIP_OPEN = -1, CLIP_SOLID = -2 };

/* A coordinate is `axis . p + offset`. */
typedef struct {
    Vec3 axis;
    double offset;
} Projection;

typedef struct {
    Projection texture[2];  /* to texels */
    Projection lightmap[2]; /* to luxels */
    uint32_t flags;         /* SURFACE_* */
    uint32_t material;
} Mapping;

typedef enum {
    GROUP_WORLD,       /* worldspawn, func_group and solid detail */
    GROUP_ILLUSIONARY, /* in the world, but without substance */
    GROUP_MODEL,
} GroupKind;

/* The compile keys (`_phong`, `_minlight`, `_shadow` and so on) of the entity that a face came
 * from. Group 0 is the world's and has none: worldspawn's own keys stay with the entities. */
typedef struct {
    GroupKind kind;
    PairList keys;
} Group;

typedef struct {
    uint32_t plane; /* looks the way the face looks */
    Range corners;  /* clockwise from the front; some may lie along an edge */
    uint32_t mapping;
    int32_t lightmap_mins[2];
    uint32_t lightmap_size[2];   /* in samples, stretched over the exact range; 0 for none */
    int32_t lightmap_offset;     /* in samples, or NO_LIGHTMAP */
    uint8_t styles[MOST_STYLES]; /* of its layers, ended by NO_STYLE; a .kbsp has none */
    uint32_t section;
    uint32_t group;
    uint32_t smoothing_groups; /* a bit set: faces that share a bit and a corner blend */
} Face;

typedef struct {
    Winding winding; /* it need not be flat, and looks the way of its first three corners */
    uint32_t material;
} EmitterPolygon;

typedef LIST(EmitterPolygon) EmitterPolygonList;

/* A child of 0 or more is a node, and any other is leaf `-1 - child`. */
typedef struct {
    uint32_t plane;
    int32_t children[2]; /* front, back */
    Box bounds;
    Range faces; /* those in its plane; only in Quake's formats */
} Node;

/* A child of 0 or more is a clip node, and any other is CLIP_OPEN or CLIP_SOLID; or, in a level
 * that Cleave is about to store, a liquid as the format numbers it. */
typedef struct {
    uint32_t plane;
    int32_t children[2]; /* front, back */
} ClipNode;

/* In a format with brushes, contents are SOLID or 0, and water, clips and detail show only in the
 * listed brushes. Quake's formats have no brushes, so their leaves hold liquids and sky too. */
typedef struct {
    uint32_t contents;
    int32_t cluster;
    Range faces, brushes; /* of leaf_faces and leaf_brushes */
    Box bounds;
    int32_t area; /* only in Quake 3's formats, where doors part areas; -1 for none */
} Leaf;

typedef struct {
    uint32_t plane;  /* outward */
    int32_t mapping; /* a bevel has its nearest real side's */
    bool bevel;      /* added for box traces; it has no polygon */
} BrushSide;

/* A static brush with bevels stands twice: that copy is listed in leaves, and a plain one that no
 * leaf lists gives the engine's physics its hull. Only listed brushes are part of the level. */
typedef struct {
    Range sides;
    uint32_t contents;
    uint32_t section;
    uint32_t material; /* only in Quake 3's formats, where it gives the contents */
} Brush;

/* Model 0 is the world. In a format with brushes, the head of any other is one leaf, which lists
 * them. In Quake's it is a tree. */
typedef struct {
    Box bounds;
    Vec3 origin;
    int32_t head;
    Range faces;
    int32_t clip_heads[MOST_CLIP_HULLS];
} Model;

typedef struct {
    const char *name;
    Box bounds;
} Section;

/* A texture that a light projects. */
typedef struct {
    const char *name;
    uint32_t width, height;
    const uint8_t *texels; /* red, green, blue and alpha, in rows from the top */
} Slide;

/* Three for each triangle. */
typedef LIST(Vec3) CornerList;

/* No level reaches this far, and rays lose their precision there. */
enum { FURTHEST_PROP_CORNER = 10000000 };

typedef struct {
    Dialect dialect;
    LIST(Plane) planes; /* in a level of ours, plane `i ^ 1` is the reverse of plane i */
    LIST(Vec3) vertices;
    IndexList corners; /* into vertices */
    LIST(Face) faces;
    LIST(Node) nodes;
    LIST(ClipNode) clip_nodes;
    LIST(Leaf) leaves;
    IndexList leaf_faces, leaf_brushes;
    LIST(Model) models;
    LIST(Brush) brushes;
    LIST(BrushSide) sides;
    LIST(Mapping) mappings;
    MaterialList materials;
    LIST(Group) groups;
    LIST(Section) sections;
    uint32_t cluster_count;
    const struct BoxTree *brush_index; /* see level_index_brushes; may be NULL */

    /* Only the .ksurf holds these two. */
    CornerList prop_corners; /* of static props, for their shadows */
    LIST(Slide) slides;
    bool keeps_reflectivity; /* of its materials, in the .ksurf too */

    /* Only a level that is made for the baker has these: one for each corner, of no length where
     * the faces round it decide. */
    LIST(Vec3) corner_normals;
    EmitterPolygonList emitters; /* if there are any, they glow in place of the faces */

    Drawings drawings; /* only in Quake 3's formats */
} Level;

static inline double projection_at(Projection projection, Vec3 point)
{
    return vec3_dot(projection.axis, point) + projection.offset;
}

/* The world leaf that holds the point. A point on a plane belongs to its front. */
uint32_t level_leaf_at(const Level *level, Vec3 point);

/* Which of `mask` the leaf's listed brushes have at the point. */
uint32_t level_listed_contents_at(const Level *level, const Leaf *leaf, Vec3 point, uint32_t mask);

/* The same for the world leaf that holds the point, which can use the index. */
uint32_t level_brush_contents_at(const Level *level, const Leaf *leaf, Vec3 point, uint32_t mask);

/* Detail does not split leaves, so one leaf may list all of a terrain. Call this before asking for
 * the contents of many points. */
void level_index_brushes(Arena *arena, Level *level);

/* The leaf's contents, with those of each listed brush that holds the point. */
uint32_t level_contents_at(const Level *level, Vec3 point);

Winding level_face_winding(Arena *arena, const Level *level, const Face *face);

/* The polygon of a brush's side number `side`; none for a bevel. */
Winding level_side_winding(Arena *arena, const Level *level, const Brush *brush, uint32_t side);

/* The brushes that the world's leaves list, each once, in rising order. */
IndexList level_world_brushes(Arena *arena, const Level *level);
