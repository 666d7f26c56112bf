/* The algebra of nodes and bones. */
#pragma once
#include "compilers/core/geometry/transform.h"
#include "compilers/formats/kerosene/kmdl.h"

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

typedef enum { TRACK_TRANSLATION, TRACK_ROTATION, TRACK_SCALE, TRACK_KINDS } TrackKind;

/* What an animation does to a node. The companions are NULL for a linear track. */
typedef struct {
    const struct aiNodeAnim *keys; /* NULL if it leaves the node alone */
    const struct aiNodeAnim *step[TRACK_KINDS], *in[TRACK_KINDS], *out[TRACK_KINDS];
} Tracks;

/* A node's transform at that time. */
Transform motion_at(const Tracks *tracks, double seconds, double ticks_per_second);
