/* Half-Life's .rad: a texture's name and its light on each line, with `//` comments. */
#pragma once
#include "compilers/core/model/entity.h"
#include "compilers/core/model/source_text.h"

/* Appends a pair for each line, whose value is `v`, `r g b` or `r g b brightness`. Returns the
 * offsets of the lines that are none of these. */
IndexList rad_file_read(Arena *arena, const SourceText *source, PairList *pairs);
