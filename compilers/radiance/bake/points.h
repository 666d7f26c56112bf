/* The light at points that are no luxels: those of a light grid, say. For a target's `encode`. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* One light at one point. */
typedef struct {
    uint32_t point;
    uint8_t style;
    Vec3 light;  /* in the dialect's units, on a surface that faces it */
    Vec3 toward; /* a unit vector */
} IncidentLight;

typedef LIST(IncidentLight) IncidentList;

/* Which of up to MOST_SLOTS points are inside something solid. */
uint64_t points_buried(Tracer *tracer, const Vec3 *points, uint32_t count);

/* Every lamp and sun that reaches up to MOST_SLOTS points, which should lie near each other.
 * Neither the ambient nor the minimum light is among them. */
IncidentList points_direct(Tracer *tracer, const Vec3 *points, uint32_t count);

/* The same on surfaces that every light only grazes. */
IncidentList points_grazing(Tracer *tracer, const Vec3 *points, uint32_t count);

/* The bounce and sky glow of style 0 that surfaces with these normals would get there. With no
 * `normals`, each takes all light as if turned to it. */
void points_indirect(Tracer *tracer, const Vec3 *points, const Vec3 *normals, uint32_t count,
                     Vec3 *light);

/* Adds the flood light that they would get. */
void points_add_flood(Tracer *tracer, const Vec3 *points, const Vec3 *normals, uint32_t count,
                      Vec3 *light);

/* A grid of that many points along each axis is lit in cubes of up to MOST_SLOTS. */
size_t grid_cube_count(const uint32_t counts[3]);

/* Fills in the numbers of a cube's points, which run along X first and then Y. Returns their count.
 */
uint32_t grid_cube_points(const uint32_t counts[3], size_t cube, size_t *numbers);
