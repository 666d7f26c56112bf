/* A building recipe that has passed every check, with its names resolved and its attachments
 * followed. Lengths are metres, with Y up. docs/recipes.md describes the format. */
#pragma once
#include "base/index_table.h"
#include "compilers/formats/text/ron.h"
#include "compilers/input/recipe/pose.h"

#define NO_GROUP UINT32_MAX

/* A slot is one of its part's, or with this bit, the number of a hit in the damage log. */
#define SLOT_OF_HIT 0x80000000U

typedef enum {
    SHAPE_CUBOID,
    SHAPE_CHAMFERED,
    SHAPE_CYLINDER,
    SHAPE_EXTRUSION,
    SHAPE_REVOLVE,
    SHAPE_HULL,
    SHAPE_DIFFERENCE,
    SHAPE_UNION,
    SHAPE_ARRAY,
    SHAPE_MIRROR,
} ShapeKind;

/* A profile's pairs are X and Y, and run clockwise. */
typedef LIST(Vec3) PointList;

typedef struct Geometry Geometry;
struct Geometry {
    const Ron *at;
    ShapeKind kind;
    Pose pose;
    uint32_t slot; /* of the faces that a primitive gives */
    const char *portal;

    Vec3 size;      /* of a cuboid; Y is also an extrusion's depth */
    double amount;  /* a bevel, a sweep in degrees, or a mirror's offset */
    uint32_t count; /* of segments or copies */
    int axis;       /* of a mirror */
    Pose step;
    PointList points;        /* a cylinder's are its profile */
    LIST(Geometry) children; /* a difference's solid, then its cutters */

    /* Once arrays are multiplied out, and before anything is cut. */
    double triangles; /* cutters included */
    double brushes;   /* at least */
};

typedef enum { UV_PLANAR, UV_BOX, UV_CYLINDRICAL } UvMode;
typedef enum { COLLIDES_NOT, COLLIDES_BY_BOUNDS, COLLIDES_BY_HULL } Collision;

typedef struct {
    const Ron *at;
    const char *id;
    Geometry geometry;
    UvMode uv;
    int uv_axis;
    Collision collision;
    bool is_interior, is_standalone;
} Element;

/* Names in the order of their coming. */
typedef struct {
    TextList names;
    IndexTable index;
} NameSet;

typedef struct {
    const char *id;
    LIST(Element) elements;
    NameSet slots, sockets;
    Pose *socket_poses;
} Part;

/* What a material library says of a key, or the defaults. */
typedef struct {
    const char *key;
    const char *material; /* the engine's name */
    double tile_metres[2], offset[2];
    Vec3 colour; /* sRGB */
    Vec3 emissive;
    double roughness, metallic;
    double cutoff; /* of alpha; 0 if it is opaque */
    bool is_double_sided;
} MaterialEntry;

typedef struct {
    const Ron *at;
    uint32_t finish;
    const Ron *parameters; /* NULL if it has none */
} Binding;

typedef struct {
    const Ron *at;
    const char *id;
    uint32_t part;
    uint32_t group;
    Pose pose;
    Binding *bindings; /* one for each of the part's slots */
} Instance;

typedef struct {
    const char *id;
    const Ron *storey; /* or NULL */
} MergeGroup;

typedef struct {
    const Ron *at;
    const char *id;
    Vec3 size;
    Pose pose;
    uint32_t group;
} RecipeRoom;

/* One record of a damage log. */
typedef struct {
    const Ron *at;
    Geometry solid;
    Pose pose;
    Binding binding;
    bool collapses;
} Hit;

/* Something that kiln leaves out, where it is first used. */
typedef struct {
    const RonDocument *document;
    const Ron *at;
    const char *what;
} Omission;

/* Must stay where it is. */
typedef struct {
    RonDocument document, log, library; /* the last two have no root unless they were read */
    const char *id;
    bool is_merged;
    LIST(Part) parts;
    LIST(Instance) instances;
    LIST(MergeGroup) groups; /* the default one first */
    LIST(RecipeRoom) rooms;
    LIST(Hit) hits;
    NameSet slots;          /* that the recipe itself binds */
    LIST(Binding) bindings; /* of those */
    NameSet keys;
    LIST(MaterialEntry) finishes; /* one for each key */
    LIST(Omission) omissions;
} Recipe;

/* The errors name a line, a column and the field's path. `out` keeps `err`. */
bool recipe_read(Arena *arena, const SourceText *source, Recipe *out, Error *err);
bool recipe_read_library(Recipe *recipe, const SourceText *source);
bool recipe_read_damage(Recipe *recipe, const SourceText *source);

/* These two fail with the code "invalid_recipe" or "map_limit", and the path of `subject`. */
bool recipe_refuse(const RonDocument *document, const Ron *subject, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool recipe_refuse_size(const RonDocument *document, const Ron *subject, const char *format, ...)
    PRINTF_LIKE(3, 4);

bool name_set_find(const NameSet *set, const char *name, uint32_t *index);

/* The name's index, old or new. */
uint32_t name_set_add(Arena *arena, NameSet *set, const char *name);
