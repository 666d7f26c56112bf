/* A glowing surface is many patches, and from afar a whole group of them looks like one. This is
 * the tree of Lightcuts (Walter and others, 2005), with a cut that depends on distance alone. */
#pragma once
#include "compilers/radiance/lights/light.h"

/* Appends a representative for each group of patches, and sets the spheres of them all, so that
 * anywhere each patch is counted once: by itself, or in one representative. */
void light_tree_add(Arena *arena, LightList *lights);
