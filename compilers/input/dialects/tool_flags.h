/* The flags of each dialect's own compilers, as the option `tool_flags` and `kiln as` take them.
 * Their rows are in tool_flags.def. An obeyed flag stands for one of our options, or for a key of
 * worldspawn. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/input/dialects/row.h"

/* NULL past the last. */
const Row *tool_flag_row(size_t index);

/* The row of the flag that says what a key of worldspawn does, or NULL if there is none. */
const Row *tool_flag_of_key(Arena *arena, const Row *key);

/* What `means` holds for the flags that only the user's own command line may give. */
static const char MEANS_CONTENT[] = "--content", MEANS_THREADS[] = "--threads";

typedef struct {
    const Row *row;
    const char *name;  /* as it was written, with its dash */
    const char *value; /* NULL for none */
} ToolFlag;

typedef LIST(ToolFlag) ToolFlagList;

/* Takes the first of `words` off, with its values, and adds a flag for each program that has it.
 * `program` narrows that to one, or is NULL. */
bool tool_flag_take(Arena *arena, Dialect dialect, const char *program, TextList *words,
                    ToolFlagList *out, Error *err);

/* Gives `options` whatever it lacks and its `tool_flags` stand for. This checks the flags, so it
 * comes before the two below. */
bool tool_flags_inherit(Arena *arena, Options *options, Error *err);

/* Worldspawn's pairs with the keys that the flags stand for, which replace its own. */
PairList tool_flags_over(Arena *arena, const Options *options, PairList world);

/* Warns of each flag that does not do what it would in its own compiler, for a source or level of
 * that dialect. */
void tool_flags_review(Job *job, Dialect of_source);
