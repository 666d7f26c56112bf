/* A glTF's meshes, bones and clips. */
#pragma once
#include "compilers/assets/asset.h"
#include "compilers/formats/kerosene/kmdl.h"

/* `scale` is the length of a metre. A mesh without a material has the name "". */
bool scene_read(AssetWork *work, double scale, Kmdl *model, Error *err);
