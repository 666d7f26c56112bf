/* Where a level will run slowly: what is drawn from each spawn, and from its worst places.
 * docs/inspect.md describes the document. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

json_t *audit_document(Arena *arena, const Compiled *compiled);

/* The same as flat tables, for people. Releases `document`. */
json_t *audit_for_people(json_t *document);
