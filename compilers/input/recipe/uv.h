/* Where a building's textures lie. */
#pragma once
#include "compilers/input/recipe/building.h"

/* A coordinate is `axis . p + offset`, in repeats of the picture, whose V runs downward. The point
 * p is in the building's frame. */
typedef struct {
    Vec3 axes[2];
    double offsets[2];
} UvMap;

UvMap uv_of_facet(const Building *building, const Member *member, const Facet *facet);
