/* Light that comes straight from its source. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* One step. Places the luxels, measures their ambient occlusion, and gives the batches all terms
 * but the indirect.
 */
void direct_run(Bake *bake);
