#include "compilers/core/geometry/transform.h"

/* The C library picks its sine by CPU, and the versions differ in the last bit. Within 45
 * degrees, ten terms of each series are exact to that bit. */
void sine_and_cosine(double degrees, double *sine, double *cosine)
{
    degrees = fmod(degrees, 360);
    double quarters = round(degrees / 90), x = (degrees - quarters * 90) * (M_PI / 180);
    double odd = 1, even = 1;
    for (int n = 20; n > 0; n -= 2) {
        odd = 1 - odd * x * x / (n * (n + 1));
        even = 1 - even * x * x / (n * (n - 1));
    }
    double turn[4] = {odd * x, even, -odd * x, -even};
    int quarter = ((int)quarters + 4) % 4;
    *sine = turn[quarter] + 0.0;
    *cosine = turn[(quarter + 1) % 4] + 0.0;
}

Transform transform_of(Vec3 scale, Vec3 angles, Vec3 shift)
{
    double sp, cp, sy, cy, sr, cr;
    sine_and_cosine(angles.x, &sp, &cp);
    sine_and_cosine(angles.y, &sy, &cy);
    sine_and_cosine(angles.z, &sr, &cr);
    Vec3 forward = vec3(cp * cy, cp * sy, -sp);
    Vec3 left = vec3(sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, sr * cp);
    Vec3 up = vec3(cr * sp * cy + sr * sy, cr * sp * sy - sr * cy, cr * cp);
    return (Transform){
        {vec3_scale(forward, scale.x), vec3_scale(left, scale.y), vec3_scale(up, scale.z)}, shift};
}

Vec3 transform_direction(const Transform *transform, Vec3 direction)
{
    Vec3 sum = {0};
    for (int axis = 0; axis < 3; axis++)
        sum = vec3_along(sum, transform->columns[axis], direction.at[axis]);
    return sum;
}

Vec3 transform_point(const Transform *transform, Vec3 point)
{
    return vec3_add(transform_direction(transform, point), transform->shift);
}

double transform_determinant(const Transform *transform)
{
    const Vec3 *columns = transform->columns;
    return vec3_dot(columns[0], vec3_cross(columns[1], columns[2]));
}

Vec3 transform_gradient(const Transform *transform, Vec3 gradient)
{
    const Vec3 *columns = transform->columns;
    Vec3 sum = {0};
    for (int axis = 0; axis < 3; axis++)
        sum = vec3_along(sum, vec3_cross(columns[(axis + 1) % 3], columns[(axis + 2) % 3]),
                         gradient.at[axis]);
    return vec3_scale(sum, 1 / transform_determinant(transform));
}

/* Rounded, which hides the C library's last bit. */
static double degrees_of(double y, double x)
{
    return round(atan2(y, x) * (180 / M_PI) * 1e4) / 1e4 + 0.0;
}

Vec3 transform_angles(const Transform *rotation, Vec3 angles)
{
    Transform own = transform_of(vec3(1, 1, 1), angles, (Vec3){0});
    Vec3 forward = transform_direction(rotation, own.columns[0]);
    Vec3 left = transform_direction(rotation, own.columns[1]);
    Vec3 up = transform_direction(rotation, own.columns[2]);
    double level = sqrt(forward.x * forward.x + forward.y * forward.y);
    if (level < 1e-9) /* straight up or down, where yaw and roll are one */
        return vec3(degrees_of(-forward.z, level), degrees_of(-left.x, left.y), 0);
    return vec3(degrees_of(-forward.z, level), degrees_of(forward.y, forward.x),
                degrees_of(left.z, up.z));
}
