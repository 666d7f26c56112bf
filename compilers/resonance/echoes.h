/* What becomes of sound that leaves a point.
 *
 * Following every listener's rays through dozens of reflections would trace the same corridors
 * again and again. Instead a few rays leave each surface, once, and link it to the surfaces that
 * they reach. What lies ahead of sound on a surface is the mean, over its links, of the flight and
 * of what lies ahead there; repeating that step looks one reflection further each time, without a
 * ray. A listener then traces only its first flights. */
#pragma once
#include "compilers/formats/acoustics.h"
#include "compilers/job.h"
#include "compilers/model/level.h"

typedef struct Echoes Echoes;

typedef struct {
    uint32_t listener_rays; /* a multiple of RAY_BATCH */
    uint32_t flights;       /* followed from a listener */
    double area_per_ray;    /* of a surface */
} EchoEffort;

bool echoes_create(Job *job, const Level *level, EchoEffort effort, Echoes **out, Error *err);
void echoes_destroy(Echoes *echoes);

/* The mean over the points. False if no ray from them got anywhere. For any thread. */
bool echoes_listen(const Echoes *echoes, const Vec3 *points, uint32_t count, bool under_water,
                   Reverb *out);
