/* Light that comes straight from its source. */
#pragma once
#include "compilers/radiance/bake.h"

/* One step. Places the luxels, measures their dirt, and gives the bundles all terms but the
 * indirect.
 */
void direct_run(Bake *bake);
