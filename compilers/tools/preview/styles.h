/* How bright each light style is when a game starts, as a pattern of letters: ten a second, with
 * `a` for dark and `m` for normal. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

typedef struct {
    const char *patterns[NO_STYLE]; /* NULL for a steady one */
} Styles;

Styles styles_of_level(const Compiled *compiled);

/* At the first letter; 1 is normal. */
double styles_value(const Styles *styles, uint8_t style);
