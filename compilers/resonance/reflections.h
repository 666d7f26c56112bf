/* The statistics of sound that leaves a point and is reflected many times. A flight is one straight
 * stretch of its path, from one surface to the next.
 *
 * Following every listener's rays through dozens of reflections would trace the same corridors
 * again and again. Instead surfaces are cut into patches, and a few rays from each patch link it to
 * the patches that they hit. The expected sums over the next n flights from a patch are the mean,
 * over its links, of that flight plus the sums over n - 1 flights from its far end. Repeating that
 * step looks one reflection further each time, without a ray. A listener then traces only its first
 * flights. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/core/model/level.h"
#include "compilers/formats/kerosene/acoustics.h"

typedef struct Reflections Reflections;

typedef struct {
    uint32_t listener_rays;
    uint32_t flights;    /* followed from a listener */
    double area_per_ray; /* of a surface */
} SoundQuality;

Reflections *reflections_create(Job *job, const Level *level, SoundQuality quality);
void reflections_destroy(Reflections *reflections);

/* The mean over the points. False if no ray from them got anywhere. For any thread. */
bool reflections_listen(const Reflections *reflections, const Vec3 *points, uint32_t count,
                        bool under_water, Reverb *out);
