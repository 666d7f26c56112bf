/* Questions that a player or the engine would put to a compiled level. */
#pragma once
#include "compilers/core/model/level.h"

/* The standing player, about the point that moves. */
static inline Box player_box(void)
{
    return (Box){vec3(-16, -16, 0), vec3(16, 16, 72)};
}

/* The share of the way that the box gets through the world, by the engine's rules. -1 if it
 * starts in a brush. */
double probe_sweep(const Level *level, Box box, Vec3 from, Vec3 to, uint32_t mask);

/* The same through one of a model's clip hulls, as Quake's engines trace a point. */
double probe_hull(const Level *level, uint32_t model, uint32_t hull, Vec3 from, Vec3 to);

/* Whether nothing solid is within half a unit. */
bool probe_is_clear(const Level *level, Vec3 point);

/* The first world face that a line meets from its front, among those that the leaves on its way
 * list; NULL if it reaches solid first, which is a hole. Either output may be NULL. */
const Face *probe_look(Arena *arena, const Level *level, Vec3 from, Vec3 direction,
                       double *distance, IndexList *clusters);

/* How many faces of any model hold the point and look along `normal`. */
size_t probe_faces_at(Arena *arena, const Level *level, Vec3 point, Vec3 normal);

const char *probe_material(const Level *level, const Face *face);

/* Corners of world faces that lie inside another world face's edge. */
size_t probe_t_junctions(const Level *level);

/* Faces with under three distinct corners, off their plane, or wound the wrong way. */
size_t probe_bad_faces(Arena *arena, const Level *level);

/* A number from 0 up to 1. */
double probe_random(uint64_t *state);
Vec3 probe_random_direction(uint64_t *state);

/* Wanders along `count` random lines from a point in the open, and counts those that find a hole.
 */
size_t probe_holes(Arena *arena, const Level *level, Vec3 start, int count);
