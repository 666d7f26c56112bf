/* A compiled level of any format, read whole, for those who describe it. */
#pragma once
#include "compilers/formats/level_file.h"

typedef struct {
    const char *name; /* of the file, without folders or extension; "" if it has none */
    size_t size;      /* of the file, in bytes */
    LevelFile file;
    const TargetRules *target; /* whose engines read it */
    Level level;
    EntityList entities;
    Visibility visibility;
    Bytes lit; /* Quake's file of coloured light, or a vault of pages, where the caller has one */
} Compiled;

/* The result borrows from `bytes`. */
bool compiled_read(Arena *arena, Bytes bytes, Compiled *out, Error *err);

/* The lump of that name; empty if the format has none. */
Bytes compiled_lump(const Compiled *compiled, const char *name);

/* The samples of a format whose faces have lightmaps of their own, and how large one is. Quake's
 * are the coloured ones, if a .lit or a BSPX lump fits the level. */
Bytes compiled_light(const Compiled *compiled, size_t *sample_bytes);

/* The value of one of worldspawn's keys, or NULL. */
const char *compiled_world_key(const Compiled *compiled, const char *key);

/* The name of the sky box, under whichever key worldspawn gives it; or NULL. */
const char *compiled_sky(const Compiled *compiled);

/* How many triangles the engine draws for the face; 0 if it does not draw it. */
uint32_t face_triangle_count(const Level *level, size_t face);

/* The corners of a face, or the vertices or control points of a drawing. */
Winding face_points(Arena *arena, const Level *level, size_t face);

static inline const Material *face_material(const Level *level, size_t face)
{
    return &level->materials
                .items[level->mappings.items[level->faces.items[face].mapping].material];
}

/* N of the entity's `"model" "*N"`, or -1 if it has no such key. */
double entity_brush_model(const Entity *entity);

/* How many entities have a class that starts so. */
size_t count_classes(const EntityList *entities, const char *prefix);

/* How many leaves each cluster has. */
const uint32_t *cluster_leaf_counts(Arena *arena, const Level *level);

/* How many leaves the cluster sees. The level must have visibility. */
size_t cluster_leaves_seen(const Visibility *visibility, const uint32_t *leaf_counts,
                           size_t cluster);

/* Each of these returns a new value. The counts of entities and lights need no level. */
json_t *entity_counts(const EntityList *entities);
json_t *class_counts(const EntityList *entities);
json_t *compiled_counts(const Compiled *compiled);
json_t *json_of_point(Vec3 point);

static inline json_t *json_of_count(size_t count)
{
    return json_integer((json_int_t)count);
}
