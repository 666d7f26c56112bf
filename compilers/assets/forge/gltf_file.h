/* What surrounds the JSON of a glTF: a GLB's chunks, and the names of other files. */
#pragma once
#include "compilers/core/model/source_text.h"

#include <jansson.h>

/* `path` tells a GLB by its ending. Of one, `rest` is what follows its JSON. */
bool gltf_find_json(const char *path, Bytes file, SourceText *text, Bytes *rest, Error *err);

/* Puts such a file together again, around another document. */
Bytes gltf_as_file(Arena *arena, const json_t *document, bool is_glb, Bytes rest);

/* With each %XX as its byte. */
const char *uri_decoded(Arena *arena, const char *uri);
