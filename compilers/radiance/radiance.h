/* Radiance: lightmaps and cubemap probes. */
#pragma once
#include "base/bytes.h"
#include "compilers/job.h"
#include "compilers/model/entity.h"

typedef struct {
    Bytes geometry;   /* a .kbsp */
    Bytes surfaces;   /* a .ksurf; may be empty */
    Bytes visibility; /* a .kbsp that holds LUMPS_OF_UMBRA; may be empty */
    EntityList entities;
} RadianceInput;

/* Just the entities and keys that Radiance reads, which give the same bytes as all of them. */
EntityList radiance_select_entities(Arena *arena, const EntityList *entities);

/* `out` is a .kbsp that holds LUMPS_OF_RADIANCE, in the job's arena. */
bool radiance_run(Job *job, const RadianceInput *input, Bytes *out, Error *err);
