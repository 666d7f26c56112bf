/* What `kiln inspect` can say of a level. */
#pragma once
#include "compilers/inspect/compiled.h"

/* Returns a new object or array. */
typedef json_t *Topic(Arena *arena, const Compiled *compiled);

/* NULL if there is none. */
Topic *topic_named(const char *name);
