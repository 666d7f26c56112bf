#include "compilers/forge/motion.h"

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
static Quaternion turn_between(struct aiQuaternion from, struct aiQuaternion to, double share)
{
    enum { HALVINGS = 6 };
    Quaternion a = {vec3(from.x, from.y, from.z), from.w}, b = {vec3(to.x, to.y, to.z), to.w};
    if (vec3_dot(a.axis, b.axis) + a.w * b.w < 0)
        b = (Quaternion){vec3_scale(b.axis, -1), -b.w};
    for (int i = 0; i < HALVINGS; i++) {
        *(share < 0.5 ? &b : &a) = sum_of(a, b, 0.5);
        share = share < 0.5 ? 2 * share : 2 * share - 1;
    }
    return sum_of(a, b, share);
}

typedef struct {
    unsigned before, after;
    double share;
} Between;

/* Keys of either kind start with their time. */
static Between keys_around(const void *keys, size_t size, unsigned count, double ticks)
{
    Between between = {0, count - 1};
    double start, end;
    while (between.after - between.before > 1) {
        unsigned middle = between.before + (between.after - between.before) / 2;
        memcpy(&start, (const char *)keys + middle * size, sizeof start);
        *(start <= ticks ? &between.before : &between.after) = middle;
    }
    memcpy(&start, (const char *)keys + between.before * size, sizeof start);
    memcpy(&end, (const char *)keys + between.after * size, sizeof end);
    between.share = end > start ? clamp((ticks - start) / (end - start), 0, 1) : 0;
    return between;
}

Transform motion_at(const struct aiNodeAnim *channel, Transform rest, double ticks)
{
    if (channel->mNumPositionKeys) {
        const struct aiVectorKey *keys = channel->mPositionKeys;
        Between at = keys_around(keys, sizeof *keys, channel->mNumPositionKeys, ticks);
        struct aiVector3D from = keys[at.before].mValue, to = keys[at.after].mValue;
        rest.shift = vec3_mix(vec3(from.x, from.y, from.z), vec3(to.x, to.y, to.z), at.share);
    }
    if (!channel->mNumRotationKeys)
        return rest;
    const struct aiQuatKey *keys = channel->mRotationKeys;
    Between at = keys_around(keys, sizeof *keys, channel->mNumRotationKeys, ticks);
    Quaternion turn = turn_between(keys[at.before].mValue, keys[at.after].mValue, at.share);
    for (int axis = 0; axis < 3; axis++) {
        Vec3 scaled = vec3_scale(MOTION_NONE.columns[axis], vec3_length(rest.columns[axis]));
        Vec3 across = vec3_scale(vec3_cross(turn.axis, scaled), 2);
        rest.columns[axis] =
            vec3_add(vec3_along(scaled, across, turn.w), vec3_cross(turn.axis, across));
    }
    return rest;
}
