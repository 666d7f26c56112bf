/* What Radiance needs of the content, which it never opens itself. It travels in the .ksurf. */
#pragma once
#include "compilers/cleave/tree/space.h"

/* Gives the level its props, and the textures that its lights project. */
void light_inputs_add(Scene *scene, Level *level);

/* A format without brushes knows nothing of a side that is not drawn. In a dialect where those cast
 * shadows, this first adds them to the scene's props. */
void light_inputs_add_undrawn_sides(Scene *scene, const Space *space);
