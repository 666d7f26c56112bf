/* The shape of a model that has no faces to give it. */
#pragma once
#include "compilers/core/model/level.h"

/* The sides of the convex solids that make up a model of a placed level (placed_level.h), other
 * than the world. Some may lie inside it. */
WindingList model_solid_sides(Arena *arena, const Level *level, uint32_t model);
