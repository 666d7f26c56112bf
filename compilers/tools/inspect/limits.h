/* How near a level is to each limit of its format and engines. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

/* A new array of {name, used, most, original}. */
json_t *limits_document(Arena *arena, const Compiled *compiled);

/* The same with bars, for people. Releases `document`. */
json_t *limits_chart(json_t *document);
