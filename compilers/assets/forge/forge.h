/* Forge: OBJ, glTF and GLB to .kmdl. */
#pragma once
#include "compilers/assets/asset.h"

#define FORGE_MODELS ((const char *const[]){".obj", ".gltf", ".glb", NULL})

/* The models in art/. An OBJ is in metres, unless the option `model_units` is set. */
void forge_find_orders(AssetScan *scan);

/* Adds the order for one model, with the buffers that it names; or a problem, if it names a file
 * outside the root. */
void forge_add_order(AssetScan *scan, const char *path, const char *output, const char *settings);

/* Settings: `scale`; for an OBJ the switches `scale-metres` and `z-up`; `recompute-normals`;
 * `default-material`; and any number of `material`, each OLD=NEW, and of `once`, each the name of a
 * clip that does not loop. */
bool forge_compile(AssetWork *work, Error *err);
