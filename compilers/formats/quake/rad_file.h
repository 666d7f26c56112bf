/* Half-Life's .rad: a texture's name and its light on each line, with `//` comments. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/model/entity.h"

/* Appends a pair for each line, whose value is `v`, `r g b` or `r g b brightness`. Fails with the
 * code "syntax", at the line. */
bool rad_file_read(Arena *arena, const char *name, Bytes bytes, PairList *pairs, Error *err);
