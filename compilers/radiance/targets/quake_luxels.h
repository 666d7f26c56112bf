/* What BSPX adds to the luxels of a Quake level: lightmaps that do not follow the texture, and the
 * direction of the light. */
#pragma once
#include "compilers/radiance/bake/face_light.h"

/* If worldspawn asks for it, gives each lit face a lightmap along the world's axes, and returns the
 * plain grid that each face had. Otherwise NULL. */
const LuxelGrid *luxels_decouple(Arena *arena, const EntityList *entities, Level *level);

/* The values of the luxels of `from`, filtered at those of `to`, which lies in the same plane. */
Vec3f *luxels_resample(Arena *arena, const Vec3f *values, const LuxelGrid *from,
                       const LuxelGrid *to);

/* For each layer, the sum at each luxel of the directions toward its lamps and suns, weighed by
 * their light. */
LayerList luxels_directions(Tracer *tracer, uint32_t face, LayerList layers);

/* Such a sum as LIGHTINGDIR stores it, in the frame of the face's texture. */
void luxels_encode_direction(const Surface *surface, Vec3 sum, uint8_t out[3]);
