#pragma once
#include "base/arena.h"

/* The CPU's model and Embree's version: all else that the ray stages' bytes depend on. */
const char *rays_identity(Arena *arena);
