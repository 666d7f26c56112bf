/* Radiance: one light baker for every target. How light fades and what stops it follow the source's
 * dialect; where luxels lie and how they are stored follow the format (target.h). */
#pragma once
#include "base/bytes.h"
#include "compilers/job.h"
#include "compilers/model/entity.h"

typedef struct {
    Bytes geometry;   /* a level of any format */
    Bytes surfaces;   /* its .ksurf; may be empty */
    Bytes visibility; /* a file of that format that holds PART_VISIBILITY; empty for its own */
    EntityList entities;
} RadianceInput;

/* In the job's arena. */
typedef struct {
    Bytes lighting; /* a file of the level's format that holds PART_LIGHTING */
    Bytes lit;      /* empty unless the format stores only grey, and some light is not */
} RadianceOutput;

/* Just the entities and keys that Radiance reads, which give the same bytes as all of them. */
EntityList radiance_select_entities(Arena *arena, const EntityList *entities);

/* Switched lights are baked in the styles that switches_store writes into the level. */
bool radiance_run(Job *job, const RadianceInput *input, RadianceOutput *out, Error *err);
