#pragma once
#include "base/arena.h"

/* The CPU's model. The ray stages' bytes may depend on it, since the C library picks its
 * mathematical functions by the CPU's features. */
const char *rays_identity(Arena *arena);
