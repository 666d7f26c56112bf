/* The last steps for Quake's and Half-Life's formats. */
#pragma once
#include "compilers/cleave/cleave.h"
#include "compilers/cleave/tree/space.h"

/* Gives the output its geometry, portals and surfaces. */
bool quake_level_make(Scene *scene, const Space *space, CleaveOutput *out, Error *err);
