#include "compilers/input/recipe/pose.h"

static Vec3 turned(Pose pose, Vec3 point)
{
    Vec3 across = vec3_cross(pose.v, point);
    return vec3_along(vec3_along(point, across, 2 * pose.w), vec3_cross(pose.v, across), 2);
}

Pose pose_compose(Pose first, Pose second)
{
    Vec3 v = vec3_along(vec3_scale(second.v, first.w), first.v, second.w);
    return (Pose){vec3_add(first.shift, turned(first, second.shift)),
                  vec3_add(v, vec3_cross(first.v, second.v)),
                  first.w * second.w - vec3_dot(first.v, second.v)};
}

Pose pose_inverse(Pose pose)
{
    Pose inverse = {.v = vec3_scale(pose.v, -1), .w = pose.w};
    inverse.shift = turned(inverse, vec3_scale(pose.shift, -1));
    return inverse;
}

double pose_error(Pose pose)
{
    return fabs(vec3_dot(pose.v, pose.v) + pose.w * pose.w - 1);
}

Transform pose_transform(Pose pose)
{
    /* What the longest quaternion that a recipe may hold does to a right angle. */
    static const double SLACK = 4e-9;
    Transform transform = {.shift = pose.shift};
    for (int axis = 0; axis < 3; axis++) {
        Vec3 unit = {0};
        unit.at[axis] = 1;
        Vec3 column = turned(pose, unit);
        Vec3 nearest = vec3(round(column.x), round(column.y), round(column.z));
        transform.columns[axis] = vec3_distance(column, nearest) < SLACK ? nearest : column;
    }
    return transform;
}
