/* The other compilers' programs that `kiln as` stands in for. */
#pragma once
#include "contract/options.h"

typedef struct {
    const char *program;
    Dialect dialect;
    const char *stage;
    /* Where its defaults differ from ours: the names and values of options in turn, then NULL. */
    const char *const *defaults;
} StandIn;

/* NULL if there is none. */
const StandIn *stand_in_named(const char *program);

/* All of them, with commas between. */
const char *stand_in_names(Arena *arena);
