/* A place and a turn, as recipes write them. Nothing here renormalises a quaternion. */
#pragma once
#include "compilers/core/geometry/transform.h"

typedef struct {
    Vec3 shift;
    Vec3 v; /* the quaternion is (v, w) */
    double w;
} Pose;

static inline Pose pose_identity(void)
{
    return (Pose){.w = 1};
}

/* `second` acts first. */
Pose pose_compose(Pose first, Pose second);
Pose pose_inverse(Pose pose);

/* How far the quaternion's squared length is from 1. */
double pose_error(Pose pose);

/* A turn by right angles comes out exact. */
Transform pose_transform(Pose pose);
