#include "compilers/radiance/light.h"

#include "compilers/rays/sampling.h"

/* Nearer than this many times its own width, a patch no longer looks like a disc. */
static const double PATCH_NEAR_WIDTHS = 4;

/* Suns further apart than this cast shadows that can be told apart. */
static const double SPARSE_DEGREES = 4;

Light light_of_kind(LightKind kind, Vec3 strength)
{
    return (Light){.kind = kind,
                   .strength = strength,
                   .falloff = {.constant = 1, .nearest = 1},
                   .channels = 1,
                   .shadow_channels = 1,
                   .parts = 1};
}

Cone cone_of(double inner, double outer, double exponent)
{
    return (Cone){cos(radians(clamp(inner, 0, 180))), cos(radians(clamp(outer, 0, 180))), exponent};
}

static double falloff_at(const Falloff *falloff, double distance)
{
    distance = larger(distance, falloff->nearest);
    double divisor =
        falloff->constant + (falloff->linear + falloff->quadratic * distance) * distance;
    return divisor > 0 ? larger(1 - distance * falloff->fade, 0) / divisor : 0;
}

static double cone_share(const Cone *cone, double cosine)
{
    if (cosine < cone->outer)
        return 0;
    double whole = cone->follows_cosine ? larger(cosine, 0) : 1;
    if (cosine >= cone->inner)
        return whole;
    double share = (cosine - cone->outer) / (cone->inner - cone->outer);
    return whole * (cone->exponent == 1 ? share : pow(share, cone->exponent));
}

/* One edge's term in Lambert's formula for the light from a polygon. */
static double edge_term(Vec3 from, Vec3 to, Vec3 normal)
{
    Vec3 cross = vec3_cross(from, to);
    double sine = vec3_length(cross);
    return sine > 0 ? atan2(sine, vec3_dot(from, to)) * vec3_dot(cross, normal) / sine : 0;
}

/* The form factor of the part of a convex polygon that is above the point's horizon. */
static double polygon_share(Winding polygon, Vec3 point, Vec3 normal)
{
    double sum = 0;
    Vec3 sets = {0}, rises = {0};
    for (uint32_t i = 0; i < polygon.count; i++) {
        Vec3 from = vec3_sub(polygon.points[i], point);
        Vec3 to = vec3_sub(polygon.points[(i + 1) % polygon.count], point);
        double from_height = vec3_dot(from, normal), to_height = vec3_dot(to, normal);
        if (from_height <= 0 && to_height <= 0)
            continue;
        if (from_height <= 0)
            from = rises = vec3_mix(from, to, from_height / (from_height - to_height));
        else if (to_height <= 0)
            to = sets = vec3_mix(from, to, from_height / (from_height - to_height));
        sum += edge_term(from, to, normal);
    }
    return fabs(sum + edge_term(sets, rises, normal)) / (2 * M_PI);
}

static double patch_share(const Light *light, Vec3 point, Vec3 normal, Vec3 toward, double distance)
{
    double leaving = -vec3_dot(light->aim, toward), squared = distance * distance;
    if (leaving <= 0)
        return 0;
    if (light->outline.count && squared < PATCH_NEAR_WIDTHS * PATCH_NEAR_WIDTHS * light->area)
        return polygon_share(light->outline, point, normal);
    double nearest = light->falloff.nearest;
    return leaving * larger(vec3_dot(normal, toward), 0) * light->area
           / (M_PI * larger(squared, nearest * nearest) + light->area);
}

double light_share(const Light *light, Vec3 point, Vec3 normal, Vec3 toward, double distance)
{
    if (light->kind == LIGHT_PATCH)
        return patch_share(light, point, normal, toward, distance);
    double incidence = vec3_dot(normal, toward);
    if (incidence < 0)
        return 0;
    double share = light->flatness + (1 - light->flatness) * incidence;
    if (light->kind == LIGHT_SUN)
        return share;
    if (light->is_spot)
        share *= cone_share(&light->cone, -vec3_dot(light->aim, toward));
    return share * falloff_at(&light->falloff, distance);
}

static double peak_at(const Light *light, double distance)
{
    Vec3 strength = light->strength;
    double most = larger(larger(fabs(strength.x), fabs(strength.y)), fabs(strength.z));
    const Falloff *falloff = &light->falloff;
    if (light->kind == LIGHT_SUN)
        return most;
    if (light->kind == LIGHT_PATCH)
        return most * light->area / (M_PI * distance * distance + light->area);
    /* With a negative term, a light need not be brightest where it is nearest. */
    if (falloff->constant < 0 || falloff->linear < 0 || falloff->quadratic < 0)
        return INFINITY;
    return most * falloff_at(falloff, distance);
}

double light_peak(const Light *light, Box box)
{
    Vec3 gap;
    for (int axis = 0; axis < 3; axis++) {
        double at = light->position.at[axis];
        gap.at[axis] = at - clamp(at, box.mins.at[axis], box.maxs.at[axis]);
    }
    return peak_at(light, vec3_length(gap));
}

double light_reach(const Light *light, double least)
{
    enum { FURTHEST_POWER = 26 };
    double reach = 1;
    for (int power = 0; power < FURTHEST_POWER && peak_at(light, reach) > least; power++)
        reach *= 2;
    for (int halving = 2; halving < 6; halving++) {
        double nearer = reach - ldexp(reach, -halving);
        reach = peak_at(light, nearer) > least ? reach : nearer;
    }
    return reach;
}

void lights_add_soft(Arena *arena, LightList *lights, Light light, double spread, uint32_t parts)
{
    if (spread <= 0 || parts < 2) {
        LIST_PUSH(arena, lights, light);
        return;
    }
    light.parts = parts;
    light.is_sparse = light.kind == LIGHT_SUN && 2 * spread / sqrt(parts) > SPARSE_DEGREES;
    light.strength = vec3_scale(light.strength, 1.0 / parts);
    double yaw = atan2(light.aim.y, light.aim.x) / radians(1);
    double elevation = asin(clamp(light.aim.z, -1, 1)) / radians(1);
    for (uint32_t i = 0; i < parts; i++) {
        Vec3 shift = vec3_scale(vec3_sub(spread_in_cube(i), vec3(0.5, 0.5, 0.5)), 2 * spread);
        Light part = light;
        if (light.kind == LIGHT_SUN)
            part.aim = direction_of(yaw + shift.x, elevation + shift.y);
        else
            part.position = vec3_add(light.position, shift);
        LIST_PUSH(arena, lights, part);
    }
}
