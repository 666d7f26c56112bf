#include "compilers/assets/forge/motion.h"

Transform motion_of_matrix(const struct aiMatrix4x4 *matrix)
{
    return (Transform){{vec3(matrix->a1, matrix->b1, matrix->c1),
                        vec3(matrix->a2, matrix->b2, matrix->c2),
                        vec3(matrix->a3, matrix->b3, matrix->c3)},
                       vec3(matrix->a4, matrix->b4, matrix->c4)};
}

Transform motion_then(Transform inner, Transform outer)
{
    for (int axis = 0; axis < 3; axis++)
        inner.columns[axis] = transform_direction(&outer, inner.columns[axis]);
    inner.shift = transform_point(&outer, inner.shift);
    return inner;
}

Transform motion_inverse(Transform motion)
{
    Transform inverse = {0};
    for (int row = 0; row < 3; row++) {
        Vec3 gradient = transform_gradient(&motion, MOTION_NONE.columns[row]);
        for (int axis = 0; axis < 3; axis++)
            inverse.columns[axis].at[row] = gradient.at[axis];
    }
    inverse.shift = vec3_scale(transform_direction(&inverse, motion.shift), -1);
    return inverse;
}

Transform motion_rigid(Transform motion)
{
    Vec3 x = vec3_unit(motion.columns[0]), z = vec3_unit(vec3_cross(x, motion.columns[1]));
    Transform rigid = vec3_length(z) > 0.5 ? (Transform){{x, vec3_cross(z, x), z}} : MOTION_NONE;
    rigid.shift = motion.shift;
    return rigid;
}

/* Each row is the quaternion times four of one of its parts. The longest is the most exact. */
KmdlPose motion_pose(Transform motion)
{
    Vec3 x = motion.columns[0], y = motion.columns[1], z = motion.columns[2];
    double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                         {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                         {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                         {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        best = rows[i][i] > rows[best][best] ? i : best;
    KmdlPose pose = {motion.shift};
    for (int i = 0; i < 4; i++)
        pose.rotation[i] = rows[best][i] / (2 * sqrt(rows[best][best]));
    return pose;
}

typedef struct {
    Vec3 axis;
    double w;
} Quaternion;

static Quaternion sum_of(Quaternion a, Quaternion b, double share)
{
    Quaternion sum = {vec3_mix(a.axis, b.axis, share), a.w + (b.w - a.w) * share};
    double length = sqrt(vec3_dot(sum.axis, sum.axis) + sum.w * sum.w);
    return length > 0 ? (Quaternion){vec3_scale(sum.axis, 1 / length), sum.w / length}
                      : (Quaternion){.w = 1};
}

/* By halving the arc, which needs no trigonometry and so gives the same bits on every CPU. */
static Quaternion turn_between(Quaternion a, Quaternion b, double share)
{
    enum { HALVINGS = 6 };
    if (vec3_dot(a.axis, b.axis) + a.w * b.w < 0)
        b = (Quaternion){vec3_scale(b.axis, -1), -b.w};
    for (int i = 0; i < HALVINGS; i++) {
        *(share < 0.5 ? &b : &a) = sum_of(a, b, 0.5);
        share = share < 0.5 ? 2 * share : 2 * share - 1;
    }
    return sum_of(a, b, share);
}

typedef struct {
    double ticks;
    Quaternion value; /* a vector is its axis */
} Key;

static unsigned key_count(const struct aiNodeAnim *keys, TrackKind kind)
{
    return !keys                    ? 0
           : kind == TRACK_ROTATION ? keys->mNumRotationKeys
           : kind == TRACK_SCALE    ? keys->mNumScalingKeys
                                    : keys->mNumPositionKeys;
}

static Key key_at(const struct aiNodeAnim *keys, TrackKind kind, unsigned index)
{
    if (index >= key_count(keys, kind))
        return (Key){0};
    if (kind == TRACK_ROTATION) {
        struct aiQuatKey key = keys->mRotationKeys[index];
        return (Key){key.mTime, {vec3(key.mValue.x, key.mValue.y, key.mValue.z), key.mValue.w}};
    }
    struct aiVectorKey key =
        (kind == TRACK_SCALE ? keys->mScalingKeys : keys->mPositionKeys)[index];
    return (Key){key.mTime, {vec3(key.mValue.x, key.mValue.y, key.mValue.z)}};
}

/* Hermite's, through the start, its tangent, the end and its tangent. */
static Quaternion along_spline(const Quaternion parts[4], double seconds, double share)
{
    double left = 1 - share;
    double weights[] = {left * left * (1 + 2 * share), seconds * share * left * left,
                        share * share * (1 + 2 * left), -seconds * share * share * left};
    Quaternion sum = {0};
    for (int i = 0; i < 4; i++)
        sum = (Quaternion){vec3_along(sum.axis, parts[i].axis, weights[i]),
                           sum.w + parts[i].w * weights[i]};
    return sum;
}

static Quaternion value_at(const Tracks *tracks, TrackKind kind, double seconds,
                           double ticks_per_second)
{
    /* Times are floats, so a step that is meant for a frame can lie just after it. */
    double ticks = (seconds + (tracks->step[kind] ? 1e-4 : 0)) * ticks_per_second;
    unsigned before = 0, after = key_count(tracks->keys, kind);
    while (after - before > 1) {
        unsigned middle = before + (after - before) / 2;
        *(key_at(tracks->keys, kind, middle).ticks <= ticks ? &before : &after) = middle;
    }
    Key from = key_at(tracks->keys, kind, before), to = key_at(tracks->keys, kind, after);
    if (tracks->step[kind] || ticks <= from.ticks || to.ticks <= from.ticks)
        return from.value;
    double share = (ticks - from.ticks) / (to.ticks - from.ticks);
    if (tracks->in[kind])
        return along_spline((Quaternion[]){from.value,
                                           key_at(tracks->out[kind], kind, before).value, to.value,
                                           key_at(tracks->in[kind], kind, after).value},
                            (to.ticks - from.ticks) / ticks_per_second, share);
    return kind == TRACK_ROTATION ? turn_between(from.value, to.value, share)
                                  : (Quaternion){vec3_mix(from.value.axis, to.value.axis, share)};
}

/* Assimp fills the tracks that a file leaves out with the node's own values. */
Transform motion_at(const Tracks *tracks, double seconds, double ticks_per_second)
{
    Transform motion = {.shift =
                            value_at(tracks, TRACK_TRANSLATION, seconds, ticks_per_second).axis};
    Vec3 scale = value_at(tracks, TRACK_SCALE, seconds, ticks_per_second).axis;
    Quaternion turn = value_at(tracks, TRACK_ROTATION, seconds, ticks_per_second);
    turn = sum_of(turn, turn, 0);
    for (int axis = 0; axis < 3; axis++) {
        Vec3 scaled = vec3_scale(MOTION_NONE.columns[axis], scale.at[axis]);
        Vec3 across = vec3_scale(vec3_cross(turn.axis, scaled), 2);
        motion.columns[axis] =
            vec3_add(vec3_along(scaled, across, turn.w), vec3_cross(turn.axis, across));
    }
    return motion;
}
