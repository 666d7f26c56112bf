/* Quake 3's `misc_model` and `_decal`: entities that become triangles of the level. */
#pragma once
#include "compilers/input/source/source.h"

enum { MOST_PLACED_TRIANGLES = 2000000 };

/* Fills the source's `meshes`, and takes the patches off each `_decal`. A model that is missing or
 * broken is an error among its findings. */
void misc_models_place(Source *source);

/* The meshes of a model that a shader names, as a `misc_model` at the origin would have them. */
PlacedMeshList misc_models_load(Source *source, const char *path);
