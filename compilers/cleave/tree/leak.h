/* Telling a mapper where a level leaks, and why. */
#pragma once
#include "compilers/cleave/tree/flood.h"

/* Sends the `leak` diagnostic, and a note for each brush beside the gap. Returns the .kleak. */
Bytes leak_report(const Scene *scene, const Space *space, const Flood *flood);
