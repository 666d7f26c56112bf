/* The rows of the flags of each dialect's own compilers, which are in tool_flags.def. Nothing takes
 * such flags yet, so none is obeyed. */
#pragma once
#include "compilers/input/dialects/row.h"

/* NULL past the last. */
const Row *tool_flag_row(size_t index);

/* The row of the flag that says what a key of worldspawn does, or NULL if there is none. */
const Row *tool_flag_of_key(Arena *arena, const Row *key);
