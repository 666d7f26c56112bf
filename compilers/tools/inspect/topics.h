/* What `kiln inspect` can say of a level by itself. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

typedef struct {
    const char *name;
    json_t *(*describe)(Arena *arena, const Compiled *compiled); /* a new object or array */
    json_t *(*for_people)(json_t *document);                     /* takes it over; may be NULL */
} LevelTopic;

/* NULL if there is none. */
const LevelTopic *topic_named(const char *name);

/* A new array of {entity, class, keys, connections}. */
json_t *entities_document(const EntityList *entities);
