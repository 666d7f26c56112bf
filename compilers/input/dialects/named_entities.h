/* Finds entities by their `targetname`, without a search through all of them. */
#pragma once
#include "base/index_table.h"
#include "compilers/core/model/entity.h"

typedef enum { NAMES_IN_ANY_CASE, NAMES_EXACTLY } NameMatch;

/* It borrows a list's entities, whose other keys may change while it is in use. */
typedef struct {
    Entity *items;
    size_t count;
    NameMatch match;
    IndexTable first_of_name;
} NamedEntities;

NamedEntities named_entities_of(Arena *arena, const EntityList *entities, NameMatch match);

/* Takes in the entities that the list has gained at its end. */
void named_entities_extend(NamedEntities *named, const EntityList *entities);

/* The first with that name. NULL for none, or no name. */
const Entity *entity_named(const NamedEntities *named, const char *name);
