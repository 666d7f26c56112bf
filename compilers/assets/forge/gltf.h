/* The JSON of a glTF, on its way to Assimp. Assimp trusts counts and types, knows nodes only by
 * their names, and forgets how keys are interpolated. So the document is checked, and then restated
 * in terms that survive. */
#pragma once
#include "compilers/assets/asset.h"

/* These two give NULL, and 0, for what is absent or of another type. */
json_t *gltf_item(const json_t *document, const char *list, const json_t *index);
double gltf_number(const json_t *object, const char *key);

/* That all which Assimp will read of the restated document is there, and of the right type. Fails
 * with the code "bad_asset". */
bool gltf_check(Arena *arena, const json_t *document, Error *err);

/* Drops pictures, cameras, morph targets and all else that a .kmdl does not hold. */
void gltf_strip(json_t *document);

/* For a checked document. A mesh is named by its index, and a node "INDEX:NAME". A channel that is
 * not linear gains companions, on nodes outside the scene that are named "ROLE PATH INDEX": `step`,
 * or `in` and `out`, whose keys are a spline's tangents. */
void gltf_restate(json_t *document);
