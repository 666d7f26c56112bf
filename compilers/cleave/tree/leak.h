/* Telling a mapper where a level leaks, and why. */
#pragma once
#include "compilers/cleave/tree/flood.h"

/* Sends the `leak` diagnostic, and a note for each brush beside the gap. Returns the .kleak.
 * `facets` are those that `space` was built from, and its flood must have a leaking seed. */
Bytes leak_report(const Scene *scene, FacetList facets, const Space *space, const Flood *flood);
