/* The last step of a bake: from each luxel's terms to the bytes of the lighting lump. */
#pragma once
#include "compilers/radiance/bake.h"

/* In the job's arena. */
Bytes encode_lighting(const Bake *bake);
