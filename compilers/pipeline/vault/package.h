/* Gathers levels of the classic formats, and the mapper's own files, into a .pk3 or a .zip. */
#pragma once
#include "compilers/pipeline/task/task.h"

/* Packs its `levels`. For Quake 3 it adds what they need, but files that lie in a .pk3 outside the
 * project are the game's, and stay out; textures that the game cannot read are converted, and get
 * the shaders that they need. With `is_project` it passes the project's files through. */
bool package_task(Task *task, Error *err);
