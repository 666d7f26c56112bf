#include "compilers/core/rays/sampling.h"

static const double GOLDEN_ANGLE = 2.399963229728653;

Frame frame_around(Vec3 z)
{
    Vec3 x = vec3_unit(vec3_cross(fabs(z.z) < 0.9 ? vec3(0, 0, 1) : vec3(0, 1, 0), z));
    return (Frame){x, vec3_cross(z, x), z};
}

Frame frame_turned(Frame frame, double turns)
{
    Vec3 x = frame_apply(&frame, vec3(cos(2 * M_PI * turns), sin(2 * M_PI * turns), 0));
    return (Frame){x, vec3_cross(frame.z, x), frame.z};
}

static Vec3 on_spiral(size_t index, double height)
{
    double radius = sqrt(1 - height * height), angle = GOLDEN_ANGLE * (double)index;
    return vec3(radius * cos(angle), radius * sin(angle), height);
}

Vec3 spread_on_sphere(size_t index, size_t count)
{
    return on_spiral(index, 1 - 2 * ((double)index + 0.5) / (double)count);
}

Vec3 spread_by_cosine(size_t index, size_t count)
{
    return on_spiral(index, sqrt(1 - ((double)index + 0.5) / (double)count));
}

Vec3 direction_of(double yaw, double elevation)
{
    double level = cos(radians(elevation));
    return vec3(level * cos(radians(yaw)), level * sin(radians(yaw)), sin(radians(elevation)));
}
