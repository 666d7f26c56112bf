/* Rotations and affine maps. Their trigonometry gives the same bits on every CPU. */
#pragma once
#include "compilers/core/geometry/vector.h"

typedef struct {
    Vec3 columns[3]; /* where X, Y and Z go */
    Vec3 shift;
} Transform;

/* Exact at multiples of 90. */
void sine_and_cosine(double degrees, double *sine, double *cosine);

/* Scales, turns by pitch, yaw and roll in degrees (positive pitch looks down), then shifts. */
Transform transform_of(Vec3 scale, Vec3 angles, Vec3 shift);

Vec3 transform_direction(const Transform *transform, Vec3 direction);
Vec3 transform_point(const Transform *transform, Vec3 point);

/* Carries a gradient, such as a texture axis, so that it measures the moved points alike. */
Vec3 transform_gradient(const Transform *transform, Vec3 gradient);

/* Negative for a mirror. */
double transform_determinant(const Transform *transform);

/* The pitch, yaw and roll of something at `angles` once it is turned by `rotation`. */
Vec3 transform_angles(const Transform *rotation, Vec3 angles);
