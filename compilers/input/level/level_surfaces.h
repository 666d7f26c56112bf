/* A level's outer skin, for rays to hit: its drawn faces, and the brush sides that stand in for
 * faces that are not drawn. That stops what the brushes would, with a fraction of their polygons,
 * and a hit names the face and so its lightmap. */
#pragma once
#include "compilers/core/geometry/pool.h"
#include "compilers/core/model/level.h"

enum { NO_FACE = -1, MOST_DICED_PIECES = 1 << 18 };

typedef struct {
    Winding winding;
    Plane plane;
    const Mapping *mapping;
    int32_t face; /* NO_FACE for a brush side */
    uint32_t model;
    uint32_t contents; /* of what lies just behind it */
} Surface;

/* Surface i is face i. The brush sides follow. */
typedef LIST(Surface) SurfaceList;

/* Adds the undrawn sides of the world's brushes that have any of `side_contents`. */
SurfaceList level_surfaces(Arena *arena, Pool *pool, const Level *level, uint32_t side_contents);

/* The contents of a model of a placed level (placed_level.h) that is not the world. */
uint32_t model_contents_at(const Level *level, uint32_t model, Vec3 point);

/* In Quake's formats a trigger is a model like any other, which the game hides. */
bool has_trigger_texture(const Level *level, const Mapping *mapping);

/* Whether a point of the surface lies in a hole of its masked material. */
bool surface_has_hole_at(const Level *level, const Surface *surface, Vec3 point);

/* Cuts a polygon at the multiples of `size` nearest its middle, on each axis, until no cut would
 * leave 8 units on both sides, or the list has passed MOST_DICED_PIECES. */
void winding_dice(Arena *arena, Winding winding, double size, WindingList *pieces);
