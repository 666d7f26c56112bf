/* The look of a texture of Quake or Half-Life, or of one of Kerosene's materials. */
#pragma once
#include "compilers/tools/preview/looks.h"

/* `look` has its name and flags. It keeps NO_PICTURE if the texture is not found. */
void texture_look(Looks *looks, const Material *material, Look *look);
