/* Gathers a level of Quake 3's formats, and the mapper's own files that it needs, into a .pk3. */
#pragma once
#include "compilers/build/task.h"

/* Packs the level as maps/`slug`.bsp. Files that lie in another .pk3 are the game's, and stay out.
 * Textures that the game cannot read are converted, and get the shaders that they need. */
bool package_task(Task *task, Error *err);
