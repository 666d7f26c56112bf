/* A compiled level, read whole, for those who describe it. */
#pragma once
#include "compilers/formats/kbsp.h"

typedef struct {
    size_t size; /* of the file, in bytes */
    Kbsp kbsp;
    Level level;
    EntityList entities;
    Visibility visibility;
} Compiled;

/* The result borrows from `file`. */
bool compiled_read(Arena *arena, Bytes file, Compiled *out, Error *err);

/* Each of these returns a new object. The counts of entities and lights need no level. */
json_t *entity_counts(const EntityList *entities);
json_t *class_counts(const EntityList *entities);
json_t *compiled_counts(const Compiled *compiled);

/* A new array of {name, used, most}: how near the level is to each limit of format and engine. */
json_t *compiled_limits(Arena *arena, const Compiled *compiled);
