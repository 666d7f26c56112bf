/* The tables, written out for people and for editors. */
#pragma once
#include "compilers/input/dialects/row.h"

#include <jansson.h>

/* Markdown. With DIALECT_AUTO it has every dialect, and is docs/keys.md. */
Bytes reference_page(Arena *arena, Dialect dialect);

/* An object with a member for each dialect, or for just that one. docs/keys.md describes it. */
json_t *reference_document(Arena *arena, Dialect dialect);
