/* Takes out the vertices that give a level no shape: those inside a flat region, and those on a
 * straight edge of every region that they touch. Each costs the engine a triangle or two. What is
 * drawn stays the same, and gains no T-junction. */
#pragma once
#include "compilers/cleave/scene/scene.h"

typedef struct {
    const void *context;
    /* Whether each of its corners carries something of its own, and must stay. */
    bool (*needs_corners)(const void *context, const Face *face);
    /* For two faces of one plane that share this edge: whether either can stand in for the other.
     */
    bool (*are_one_region)(const void *context, const Face *a, const Face *b, Vec3 from, Vec3 to);
} Regions;

/* Replaces the faces of a stitched level, which no leaf lists yet. The new ones are convex too. */
void decimate_faces(const Scene *scene, Regions regions, Level *level);
