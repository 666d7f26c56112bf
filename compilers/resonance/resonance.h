/* Resonance measures how each part of a level reverberates. It finds listening points in each open
 * leaf (cells.h), estimates the mean free path and absorption that sound meets from there
 * (reflections.h), turns those into decay times by Eyring's formula (reverb.h), and merges
 * neighbouring leaves that sound alike into rooms (links.h, rooms.h). */
#pragma once
#include "compilers/core/job.h"
#include "compilers/core/model/entity.h"
#include "compilers/input/content/content.h"

typedef struct {
    Bytes geometry; /* a .kbsp */
    Bytes portals;  /* may be empty */
    const char *portals_name;
    Bytes surfaces;   /* a .ksurf; may be empty */
    Content *content; /* read only without `surfaces`; may be NULL */
    EntityList entities;
} ResonanceInput;

/* Just the entities and keys that Resonance reads, which give the same bytes as all of them. */
EntityList resonance_select_entities(Arena *arena, const EntityList *entities);

/* `out` is a .kbsp that holds LUMPS_OF_RESONANCE, in the job's arena. */
bool resonance_run(Job *job, const ResonanceInput *input, Bytes *out, Error *err);
