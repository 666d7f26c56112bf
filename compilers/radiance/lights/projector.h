/* A lamp that projects a texture, like a slide. */
#pragma once
#include "compilers/core/model/level.h"
#include "compilers/core/rays/lanes.h"

/* A light has one share for all its channels, so a coloured slide takes a light for each. */
typedef struct {
    const Slide *slide; /* NULL for a light that projects nothing */
    int channel;
    Vec3 mangle;   /* yaw, pitch and roll, in degrees */
    double spread; /* the angle across the slide's longer side */
} Projector;

/* Multiplies the shares by twice the slide's value. Each point lies `distances` from the lamp,
 * which is `toward` from there. */
void projector_apply(const Projector *projector, const Vec3Lanes *toward, const float *distances,
                     float *shares);
