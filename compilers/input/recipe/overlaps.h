/* Where the elements of a building get in each other's way. */
#pragma once
#include "compilers/input/recipe/building.h"

/* Two instances that share space. */
typedef struct {
    const Instance *instances[2];
    double volume; /* summed over the pairs of their elements */
    Vec3 point;
    bool is_merged; /* all of it lies in one union, which is what a union is for */
} Intersection;

/* Faces of two elements that lie in one plane, look the same way and share area. */
typedef struct {
    const Member *members[2];
    const Binding *bindings[2];
    Plane plane;
    double area;
    double open_area; /* that nothing stands against or holds */
    Vec3 point;       /* in the open, if any of it is */
    bool has_same_binding;
} Coplanar;

/* Both lists have the largest first. */
typedef struct {
    LIST(Intersection) intersections;
    LIST(Coplanar) coplanars;
    bool is_complete; /* false if the search stopped at its limit */
} Overlaps;

/* The work is counted in `csg`, which need not be the building's. */
Overlaps overlaps_find(Csg *csg, const Building *building);
