/* What Radiance needs of the content, which it never opens itself. It travels in the .ksurf. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* Gives the level its props, and the textures that its lights project. */
void light_inputs_add(Scene *scene, Level *level);
