/* The look of one of Quake 3's shaders, or of the image that stands for one. */
#pragma once
#include "compilers/tools/preview/looks.h"

/* `look` has its name and flags. False if neither a script nor an image has that name. */
bool shader_look(Looks *looks, Look *look);
