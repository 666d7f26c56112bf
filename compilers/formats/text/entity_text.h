/* The entity lump of the classic formats: `{ "key" "value" ... }`, with no escapes. Text is bytes,
 * in no known encoding. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/model/entity.h"

/* Reads as engines do, up to the first NUL. A repeated key keeps its place and its last value.
 * Fails as "corrupt_level", with `err->line` set. */
bool entity_text_read(Arena *arena, Bytes text, EntityList *out, Error *err);

/* Ends in a NUL. A `"` inside a key or value, which no engine can read, becomes `'`. */
Bytes entity_text_write(Arena *arena, const EntityList *entities);
