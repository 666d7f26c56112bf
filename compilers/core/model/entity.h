/* An entity's keys, as a source or a compiled level holds them: in order, repeats kept.
 * The stages read an entity through input/dialects/keys.h, and not with the functions here. */
#pragma once
#include "base/arena.h"
#include "compilers/core/geometry/vector.h"

typedef struct {
    const char *key, *value;
    uint32_t offset; /* of the key in its source, in bytes; 0 if it has none */
} Pair;

typedef LIST(Pair) PairList;

typedef struct {
    PairList pairs;
    PairList connections; /* Kerosene's wires: the output's name, then its five fields */
} Entity;

/* The world comes first. */
typedef LIST(Entity) EntityList;

/* The first value of the key, or NULL. Readers of Quake sources, where the last value counts,
 * keep only that one. */
const char *pairs_get(const PairList *pairs, const char *key);

/* Replaces the first value of the key, or appends the pair. */
void pairs_set(Arena *arena, PairList *pairs, const char *key, const char *value);
void pairs_set_vector(Arena *arena, PairList *pairs, const char *key, Vec3 value);
void pairs_remove(PairList *pairs, const char *key);

/* `otherwise` when the key is absent or is not exactly one number. */
double pairs_number(const PairList *pairs, const char *key, double otherwise);

/* False, with `out` untouched, unless the key holds exactly three numbers. */
bool pairs_vector(const PairList *pairs, const char *key, Vec3 *out);

/* `1 true yes on` and any other number but 0 are true; `0 false no off` and "" are false. */
bool switch_of(const char *value, bool otherwise);
bool pairs_switch(const PairList *pairs, const char *key, bool otherwise);

/* "" when it has none. */
const char *entity_class(const Entity *entity);

/* How much of a wire's value is its first field, the target's name. */
size_t wire_target_length(const char *value);

/* One whose pairs can be changed apart from the original's. */
Entity entity_copy(Arena *arena, const Entity *entity);
