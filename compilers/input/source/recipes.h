/* Building recipes among a map's sources: the files that go with one, and where it stands. */
#pragma once
#include "compilers/input/source/source.h"

/* By its opening, or else by a name that no map has. */
bool recipes_claim(const char *name, Bytes bytes);

/* A level of the recipe alone, as the map's entities. */
bool recipes_read_alone(Source *source, const SourceInput *input, Error *err);

/* A recipe that an entity names. `damage` is a file of the map, or NO_FILE. */
bool recipes_read_placed(Source *source, const SourceInput *input, const MapEntity *entity,
                         uint32_t damage, MapEntityList *out, Error *err);

/* The recipe's building as a .glb, in the job's arena. */
bool recipes_export(Job *job, const SourceInput *input, Bytes *out, Error *err);

/* A JSON array of what each building reports. */
Bytes recipes_report(Arena *arena, const Source *source);
