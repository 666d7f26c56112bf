#include "compilers/radiance/lights/light.h"

#include "compilers/core/rays/sampling.h"

/* Nearer than this many times its own width, a patch no longer looks like a disc. */
static const double PATCH_NEAR_WIDTHS = 4;

/* Suns further apart than this cast shadows that can be told apart. */
static const double SPARSE_DEGREES = 4;

/* A sun or an emitter that is behind a face by less than this cosine still grazes it, as in
 * ericw-tools. So a sun straight overhead lights every wall, whichever way its direction was
 * rounded. */
static const float GRAZING = 0.01F;

/* Keeps the sums of absurd lights finite. */
static const float MOST_SHARE = 1e12F;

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

/* How the points lie to the light. */
typedef struct {
    Vec3Lanes points, toward;
    float distance[PACKET_LANES], incidence[PACKET_LANES];
    float leaving[PACKET_LANES]; /* the cosine to the light's aim */
} LightGeometry;

INLINED void aim_at_point(const Light *light, const ShadingPoints *shaded,
                          RayPacket *restrict packet, LightGeometry *restrict out)
{
    /* A ray stops this short of its light, which may touch a wall. */
    static const float LIGHT_RADIUS = 0.05F;
    const Vec3Lanes centres = *shaded->positions;
    float x = (float)light->position.x, y = (float)light->position.y, z = (float)light->position.z;
    float aim_x = (float)light->aim.x, aim_y = (float)light->aim.y, aim_z = (float)light->aim.z;
    float spread = shaded->spread;
    EACH_LANE (i) {
        out->points.x[i] = centres.x[i] + (packet->start.x[i] - centres.x[i]) * spread;
        out->points.y[i] = centres.y[i] + (packet->start.y[i] - centres.y[i]) * spread;
        out->points.z[i] = centres.z[i] + (packet->start.z[i] - centres.z[i]) * spread;
        float dx = x - out->points.x[i], dy = y - out->points.y[i], dz = z - out->points.z[i];
        out->distance[i] = largerf(sqrtf(dx * dx + dy * dy + dz * dz), LIGHT_RADIUS);
        float per_unit = 1 / out->distance[i], stretch = 1 - LIGHT_RADIUS * per_unit;
        out->toward.x[i] = dx * per_unit;
        out->toward.y[i] = dy * per_unit;
        out->toward.z[i] = dz * per_unit;
        out->leaving[i] = -(aim_x * dx + aim_y * dy + aim_z * dz) * per_unit;
        packet->delta.x[i] = (x - packet->start.x[i]) * stretch;
        packet->delta.y[i] = (y - packet->start.y[i]) * stretch;
        packet->delta.z[i] = (z - packet->start.z[i]) * stretch;
    }
}

INLINED void find_incidence(const Light *light, const ShadingPoints *shaded,
                            LightGeometry *restrict geometry)
{
    const Vec3Lanes normals = *shaded->normals;
    bool is_two_sided = shaded->facing == FACING_BOTH_SIDES;
    float back = is_two_sided || light->bleeds ? -1 : 1;
    float least =
        shaded->facing == FACING_THE_LIGHT || (is_two_sided && light->is_emitter) ? 1 : -1;
    EACH_LANE (i) {
        float cosine = lanes_dot(&normals, &geometry->toward, i);
        geometry->incidence[i] = largerf(largerf(cosine, back * cosine), least);
    }
}

INLINED void share_of_patch(const Light *light, const ShadingPoints *shaded,
                            const LightGeometry *geometry, float *restrict shares)
{
    float area = (float)light->area, nearest = (float)light->falloff.nearest;
    EACH_LANE (i) {
        float distance = geometry->distance[i];
        shares[i] =
            largerf(geometry->leaving[i], 0) * largerf(geometry->incidence[i], 0) * area
            / largerf((float)M_PI * distance * distance + area, (float)M_PI * nearest * nearest);
    }
    float near = (float)PATCH_NEAR_WIDTHS * sqrtf(area);
    for (uint64_t i = 0; light->outline.count && i < PACKET_LANES; i++) {
        if (geometry->distance[i] >= near || geometry->leaving[i] <= 0)
            continue;
        Vec3 normal = lanes_get(shaded->normals, i), toward = lanes_get(&geometry->toward, i);
        if (shaded->facing == FACING_THE_LIGHT)
            normal = toward;
        else if (shaded->facing == FACING_BOTH_SIDES && vec3_dot(normal, toward) < 0)
            normal = vec3_scale(normal, -1);
        shares[i] = (float)polygon_share(light->outline, lanes_get(&geometry->points, i), normal);
    }
}

/* An angle over its sine, from its cosine, by Abramowitz and Stegun's 4.4.45. */
INLINED float angle_per_sine(float cosine)
{
    float size = smallerf(fabsf(cosine), 1);
    float acute = (1.5707288F + size * (-0.2121144F + size * (0.0742610F - 0.0187293F * size)))
                  / sqrtf(1 + size);
    float obtuse = (float)M_PI / sqrtf(largerf(1 - size * size, 1e-7F)) - acute;
    return cosine < 0 ? obtuse : acute;
}

/* Lambert's formula as q3map2 applies it. What is below a point's horizon counts against the rest,
 * and a point that is all but in the polygon's plane is moved out to where it sees some of it. */
INLINED void share_of_polygon(const Light *light, const ShadingPoints *shaded,
                              const LightGeometry *geometry, float *restrict shares)
{
    static const float LEVEL = 3, SAME_WAY = 0.9F;
    const Vec3Lanes normals =
        shaded->facing == FACING_THE_LIGHT ? geometry->toward : *shaded->normals;
    float aim_x = (float)light->aim.x, aim_y = (float)light->aim.y, aim_z = (float)light->aim.z;
    float heights[PACKET_LANES], sums[PACKET_LANES] = {0};
    Vec3Lanes centre; /* the light's position, as each point sees it */
    EACH_LANE (i) {
        float distance = geometry->distance[i];
        heights[i] = geometry->leaving[i] * distance;
        float move = largerf(POLYGON_CLEARANCE - heights[i], 0);
        centre.x[i] = geometry->toward.x[i] * distance - aim_x * move;
        centre.y[i] = geometry->toward.y[i] * distance - aim_y * move;
        centre.z[i] = geometry->toward.z[i] * distance - aim_z * move;
    }
    Winding outline = light->outline;
    for (uint32_t k = 0, last = outline.count - 1; k < outline.count; last = k++) {
        Vec3 from = vec3_sub(outline.points[last], light->position),
             along = vec3_sub(outline.points[k], outline.points[last]);
        float from_x = (float)from.x, from_y = (float)from.y, from_z = (float)from.z;
        float dx = (float)along.x, dy = (float)along.y, dz = (float)along.z;
        EACH_LANE (i) {
            float x = centre.x[i] + from_x, y = centre.y[i] + from_y, z = centre.z[i] + from_z;
            float to_x = x + dx, to_y = y + dy, to_z = z + dz;
            float per_lengths =
                1
                / sqrtf(largerf((x * x + y * y + z * z) * (to_x * to_x + to_y * to_y + to_z * to_z),
                                1e-12F));
            float across = (y * dz - z * dy) * normals.x[i] + (z * dx - x * dz) * normals.y[i]
                           + (x * dy - y * dx) * normals.z[i];
            sums[i] += across * per_lengths
                       * angle_per_sine((x * to_x + y * to_y + z * to_z) * per_lengths);
        }
    }
    /* A face takes it from behind only if both are two-sided, and never from its own plane. */
    float back = light->bleeds && shaded->facing == FACING_BOTH_SIDES ? -1 : 0,
          gap = (float)light->gap;
    EACH_LANE (i) {
        float along = aim_x * normals.x[i] + aim_y * normals.y[i] + aim_z * normals.z[i];
        bool is_dark = heights[i] < gap || (fabsf(heights[i]) < LEVEL && along > SAME_WAY);
        shares[i] = is_dark ? 0 : largerf(sums[i], back * sums[i]) / (float)(2 * M_PI);
    }
}

INLINED void apply_cone(const Cone *cone, const LightGeometry *geometry, float *restrict shares)
{
    float inner = (float)cone->inner, outer = (float)cone->outer, within[PACKET_LANES];
    float slope = inner > outer ? 1 / (inner - outer) : 1e30F, least = cone->follows_cosine ? 0 : 1;
    EACH_LANE (i)
        within[i] = smallerf(largerf((geometry->leaving[i] - outer) * slope, 0), 1);
    float tangent = sqrtf(largerf(1 - outer * outer, 0)) / largerf(outer, 1e-6F);
    for (int i = 0; cone->edge_width > 0 && i < PACKET_LANES; i++) {
        float cosine = geometry->leaving[i], sine = sqrtf(largerf(1 - cosine * cosine, 0));
        float depth = (tangent * cosine - sine) * geometry->distance[i];
        within[i] = smallerf(largerf(depth / (float)cone->edge_width, 0), 1);
    }
    for (int i = 0; cone->exponent != 1 && i < PACKET_LANES; i++)
        within[i] = powf(within[i], (float)cone->exponent);
    EACH_LANE (i)
        shares[i] *= within[i] * largerf(geometry->leaving[i], least);
}

/* Samples in the emitter's own plane count as in front, though they lie a hair below it. */
INLINED void darken_behind(const LightGeometry *geometry, float *restrict shares)
{
    EACH_LANE (i)
        shares[i] = (geometry->leaving[i] + 0.01F) * geometry->distance[i] < -0.1F ? 0 : shares[i];
}

/* The gap is measured along the lit face, so one that is parallel to the patch has none. */
INLINED void darken_gap(const Light *light, const ShadingPoints *shaded,
                        const LightGeometry *geometry, float *restrict shares)
{
    for (uint64_t i = 0; i < PACKET_LANES; i++) {
        double sine = vec3_length(vec3_cross(light->aim, lanes_get(shaded->normals, i)));
        if (geometry->leaving[i] * geometry->distance[i] < light->gap * sine)
            shares[i] = 0;
    }
}

INLINED void apply_falloff(const Falloff *falloff, LightGeometry *geometry, float *restrict shares)
{
    for (int i = 0; falloff->height > 0 && i < PACKET_LANES; i++)
        geometry->distance[i] = hypotf(geometry->distance[i], (float)falloff->height);
    float fade = (float)falloff->fade, constant = (float)falloff->constant,
          linear = (float)falloff->linear, quadratic = (float)falloff->quadratic,
          nearest = (float)falloff->nearest;
    EACH_LANE (i) {
        float distance = largerf(geometry->distance[i], nearest);
        float divisor = constant + (linear + quadratic * distance) * distance;
        float share = shares[i] * largerf(1 - distance * fade, 0) / divisor;
        shares[i] = divisor > 0 ? smallerf(largerf(share, 0), MOST_SHARE) : 0;
    }
}

INLINED void reshape_incidence(const Light *light, LightGeometry *restrict geometry)
{
    float gain = light->incidence_gain > 0 ? (float)light->incidence_gain : 1;
    EACH_LANE (i) {
        float cosine = geometry->incidence[i], half = (1 + cosine) * (1 + cosine) / 4;
        geometry->incidence[i] =
            smallerf(gain * (light->is_half_lambert && cosine > 0.001F ? half : cosine), 1);
    }
}

static double strongest(const Light *light)
{
    Vec3 strength = light->strength;
    return larger(larger(fabs(strength.x), fabs(strength.y)), fabs(strength.z));
}

/* Drops the shares that are too faint, and returns the lanes of the others. */
INLINED uint32_t lanes_that_count(const Light *light, float *restrict shares)
{
    if (light->least > 0) {
        float least = (float)(light->least / strongest(light));
        EACH_LANE (i)
            shares[i] = shares[i] > least ? shares[i] : 0;
    }
    return lanes_above_zero(shares);
}

FOR_EVERY_WIDTH uint32_t light_aim(const Light *light, const ShadingPoints *shaded,
                                   RayPacket *packet, float shares[PACKET_LANES])
{
    LightGeometry geometry;
    if (light->kind == LIGHT_SUN) {
        lanes_fill(&geometry.toward, vec3_scale(light->aim, -1));
        lanes_fill(&packet->delta, vec3_scale(light->aim, -RAY_ENDLESS));
    } else {
        aim_at_point(light, shaded, packet, &geometry);
    }
    if (light->kind == LIGHT_PATCH && light->radius > 0) {
        share_of_polygon(light, shaded, &geometry, shares);
        return lanes_that_count(light, shares);
    }
    find_incidence(light, shaded, &geometry);
    if (light->kind == LIGHT_PATCH) {
        share_of_patch(light, shaded, &geometry, shares);
        if (light->is_spot)
            apply_cone(&light->cone, &geometry, shares);
        if (light->gap > 0)
            darken_gap(light, shaded, &geometry, shares);
        return lanes_that_count(light, shares);
    }
    if (light->is_half_lambert || light->incidence_gain > 0)
        reshape_incidence(light, &geometry);
    float flatness = (float)light->flatness;
    float behind = light->kind == LIGHT_SUN || light->is_emitter ? -GRAZING : 0;
    behind = light->kind == LIGHT_SUN && shaded->is_smooth ? -INFINITY : behind;
    EACH_LANE (i)
        shares[i] = geometry.incidence[i] < behind
                        ? 0
                        : flatness + (1 - flatness) * largerf(geometry.incidence[i], 0);
    if (light->kind == LIGHT_POINT && light->is_spot)
        apply_cone(&light->cone, &geometry, shares);
    if (light->is_emitter && light->is_spot)
        darken_behind(&geometry, shares);
    if (light->kind == LIGHT_POINT)
        apply_falloff(&light->falloff, &geometry, shares);
    if (light->kind == LIGHT_POINT && light->projector.slide)
        projector_apply(&light->projector, &geometry.toward, geometry.distance, shares);
    return lanes_that_count(light, shares);
}

static bool same_point(Vec3 a, Vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool same_sphere(Sphere a, Sphere b)
{
    return same_point(a.centre, b.centre) && a.radius == b.radius;
}

static bool same_falloff(Falloff a, Falloff b)
{
    return a.fade == b.fade && a.constant == b.constant && a.linear == b.linear
           && a.quadratic == b.quadratic && a.nearest == b.nearest && a.height == b.height;
}

static bool same_cone(Cone a, Cone b)
{
    return a.inner == b.inner && a.outer == b.outer && a.exponent == b.exponent
           && a.follows_cosine == b.follows_cosine && a.edge_width == b.edge_width;
}

static bool same_projector(Projector a, Projector b)
{
    return a.slide == b.slide && a.channel == b.channel && same_point(a.mangle, b.mangle)
           && a.spread == b.spread;
}

/* A patch's outline follows from its position and area, since the level's faces are fixed. */
bool light_equal(const Light *a, const Light *b)
{
    return a->kind == b->kind && a->role == b->role && a->style == b->style
           && same_point(a->strength, b->strength) && same_point(a->position, b->position)
           && same_point(a->aim, b->aim) && same_falloff(a->falloff, b->falloff)
           && same_projector(a->projector, b->projector) && a->is_emitter == b->is_emitter
           && a->bleeds == b->bleeds && a->sky == b->sky && a->ao_off_radius == b->ao_off_radius
           && a->ao_on_radius == b->ao_on_radius && a->is_spot == b->is_spot
           && a->is_sparse == b->is_sparse && same_cone(a->cone, b->cone)
           && a->incidence_gain == b->incidence_gain && a->is_half_lambert == b->is_half_lambert
           && a->skips_faces == b->skips_faces && a->skips_points == b->skips_points
           && a->least == b->least && a->radius == b->radius && a->flatness == b->flatness
           && a->area == b->area && a->gap == b->gap && ao_equal(a->ao, b->ao)
           && a->channels == b->channels && a->shadow_channels == b->shadow_channels
           && a->parts == b->parts && same_sphere(a->inside, b->inside)
           && same_sphere(a->outside, b->outside);
}

static double brightest_at(const Light *light, double distance)
{
    double most = strongest(light);
    most *= light->projector.slide ? 2 : 1;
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

static double peak_at(const Light *light, double distance)
{
    double peak = brightest_at(light, larger(distance - light->radius / 2, 0));
    return peak > light->least ? peak : 0;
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
