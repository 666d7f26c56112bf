/* The other compilers' programs that `kiln as` stands in for. */
#pragma once
#include "contract/options.h"

typedef struct {
    const char *program;
    Dialect dialect;
    const char *stage;
    /* Where its defaults differ from ours: the names and values of options in turn, then NULL. */
    const char *const *defaults;
    /* Two programs that share a stage: the first leaves its flags for the second. */
    bool leaves_flags, takes_flags;
    bool takes_file_first; /* or last */
    bool reads_rad_files;  /* the one that -lights names, and a lights.rad beside the program */
    /* One program that has several stages: the flag that chooses this one, without its dash. */
    const char *phase;
    const char *absent_modes; /* the flags that choose its other jobs, which kiln does not do */
    const char *game_folders; /* are searched inside each folder that a flag names */
} StandIn;

/* By its name in any case, also as SDHLT spells it: sdHLCSG_x64.exe. NULL if there is none. */
const StandIn *stand_in_named(const char *program);

/* The row for the phase that the words name, which loses that word; or else the first. */
const StandIn *stand_in_take_phase(const StandIn *first, Arena *arena, TextList *words);

/* All of them, with commas between. */
const char *stand_in_names(Arena *arena);
