/* A map as its author wrote it, whatever the format: brushes, meshes and entities, each with its
 * file, offset and editor id. Nothing here has been checked for sense yet. */
#pragma once
#include "base/index_table.h"
#include "compilers/core/geometry/vector.h"
#include "compilers/core/model/entity.h"
#include "compilers/core/model/flags.h"
#include "compilers/core/model/source_text.h"
#include "contract/map_limits.h"
#include "contract/options.h"

enum { NO_ID = -1, DEFAULT_LUXEL_SIZE = 16 };

/* A .map has no ids, so its editors count entities, and the brushes of each, from 0. */
typedef struct {
    uint32_t file, offset;
    int64_t entity, brush;
} Place;

/* A texel coordinate is `axis . p / scale + offset`. */
typedef struct {
    Vec3 axis;
    double offset, scale;
} TextureAxis;

typedef struct {
    uint32_t texture; /* into the map's textures */
    TextureAxis axes[2];
    double luxel_size;
    uint32_t smoothing_groups;
    uint32_t flags, contents; /* that the side asks for by number, beside its texture's own */
    WalkRule walk;
    bool in_repeats; /* the axes count whole images, not texels; loading clears it */
} Paint;

typedef struct {
    Vec3 points[3]; /* clockwise from outside */
    Paint paint;
    uint32_t offset;
} MapSide;

typedef struct {
    Place place;
    LIST(MapSide) sides;
    const Entity
        *face_keys; /* of a prefab's brush: what stands for its entity's keys in the light */
    uint32_t section;
    bool detail;
    bool is_offcut; /* of a recipe's shape: its author cannot help it if it is a sliver */
} MapBrush;

typedef struct {
    IndexList corners; /* clockwise from the front */
    Paint paint;
    uint32_t offset;
} MapFace;

typedef struct {
    Vec3 position;
    double uv[2]; /* in image repeats */
} PatchPoint;

/* Quake 3's grid of quadratic Bezier pieces: `points[row * width + column]`, both sizes odd. */
typedef struct {
    PatchPoint *points;
    uint32_t width, height;
} Patch;

/* Patches and displacements are read as meshes too. */
typedef struct {
    Place place;
    LIST(Vec3) vertices;
    LIST(MapFace) faces;
    uint32_t section;
    Patch patch; /* that it was cut from; else without points */
} MapMesh;

typedef struct {
    Entity keys;
    Place place;
    LIST(MapBrush) brushes;
    LIST(MapMesh) meshes;
    Vec3 pivot; /* that has been taken off its geometry */
} MapEntity;

/* The world comes first. */
typedef LIST(MapEntity) MapEntityList;

/* Start one with map_empty. */
typedef struct {
    Arena *arena;
    Dialect dialect;
    bool dialect_is_open;   /* nothing in the source speaks for it, so its content or target may */
    LIST(SourceText) files; /* the map itself, then what it includes */
    MapEntityList entities;
    TextList textures;
    IndexTable texture_index;
    TextList sections; /* "world" first */
    Box cordon;        /* empty if there is none */
    bool cordon_active;
    size_t mesh_face_count; /* a few bytes of patch make many faces, so readers stop at the limit */
} Map;

Map map_empty(Arena *arena);

/* The index of a texture. Names that differ only in case are one, spelled as it was first. */
uint32_t map_texture(Map *map, const char *name, size_t length);

/* The index of a section, in any case; a new name is added. */
uint32_t map_section(Map *map, const char *name);

/* Gives the entity the mesh, if it has a face. */
void map_add_mesh(Map *map, MapEntity *entity, MapMesh mesh);

static inline Place place_at(Place place, uint32_t offset)
{
    place.offset = offset;
    return place;
}

/* The place of the entity's key, or of the entity if it has no such key. */
Place map_key_place(const MapEntity *entity, const char *key);

typedef void PaintVisitor(void *context, Paint *paint);
void map_visit_paints(const MapEntity *entity, PaintVisitor *visit, void *context);

static inline bool map_entity_has_geometry(const MapEntity *entity)
{
    return entity->brushes.count || entity->meshes.count;
}

/* False if the points lie on one line. */
bool map_side_plane(const MapSide *side, Plane *out);

/* The axes that go with the normal's largest component, unshifted. Ties go to Z, then X. */
void paint_default_axes(TextureAxis axes[2], Vec3 normal, double scale);

/* The axes that give a triangle's corners these coordinates. False if it has no area. */
bool paint_axes_through(TextureAxis axes[2], const Vec3 corners[3], const double uv[3][2]);
