/* The algebra of nodes and bones. */
#pragma once
#include "compilers/formats/kmdl.h"
#include "compilers/geometry/transform.h"

#include <assimp/scene.h>

#define MOTION_NONE ((Transform){{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}})

Transform motion_of_matrix(const struct aiMatrix4x4 *matrix);

/* First `inner`, then `outer`. */
Transform motion_then(Transform inner, Transform outer);
Transform motion_inverse(Transform motion);

/* Without its scale, shear or mirroring. */
Transform motion_rigid(Transform motion);

/* Of a rigid motion. */
KmdlPose motion_pose(Transform motion);

/* A node's transform at that time, with the scale of `rest`: bones have none of their own. */
Transform motion_at(const struct aiNodeAnim *channel, Transform rest, double ticks);
