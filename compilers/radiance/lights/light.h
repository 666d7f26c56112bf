/* A source of light, in terms that every dialect's entities are translated into. Strengths are in
 * the dialect's own units until `settings_tone` turns their sum into the level's. */
#pragma once
#include "compilers/core/rays/rays.h"
#include "compilers/radiance/lights/projector.h"

typedef enum {
    LIGHT_POINT,
    LIGHT_SUN,   /* arrives where a ray against `aim` first meets the sky */
    LIGHT_PATCH, /* a piece of a glowing surface that looks along `aim` */
} LightKind;

typedef enum {
    ROLE_DIRECT,    /* counts toward the minimum light, and bounces */
    ROLE_ADDITIVE,  /* added on top of the minimum light, and does not bounce */
    ROLE_MINLIGHT,  /* raises the minimum light of what it sees */
    ROLE_INDIRECT,  /* no light's own: what has bounced, or comes from the sky's glow */
    ROLE_SKY_FILL,  /* no light's own: a sky's glow that is a minimum for the direct light */
    ROLE_DIRECTION, /* no light: the sum of the ways toward lamps, each as long as it is bright */
    ROLE_COUNT,
} LightRole;

/* At distance d, which counts as at least `nearest`, what is left of a point light is
 * max(1 - d * fade, 0) / (constant + linear * d + quadratic * d^2). */
typedef struct {
    double fade, constant, linear, quadratic, nearest;
    double height; /* d is measured as if the light stood this far aside */
} Falloff;

/* Cosines to the axis. Light is whole inside `inner`, and gone outside `outer`. */
typedef struct {
    double inner, outer, exponent;
    bool follows_cosine; /* it is also multiplied by the cosine */
    double
        edge_width; /* unless 0, it fades over so many units inside `outer`, and has no `inner` */
} Cone;

/* Darkens by `scale * occlusion ^ gain`. */
typedef struct {
    double scale, gain;
} AoStrength;

static inline bool ao_equal(AoStrength a, AoStrength b)
{
    return a.scale == b.scale && a.gain == b.gain;
}

typedef struct {
    Vec3 centre;
    double radius; /* 0 for no sphere */
} Sphere;

/* A patch with a radius lights a point that is nearer its plane as if it were this far ahead. */
enum { POLYGON_CLEARANCE = 8 };

typedef struct {
    LightKind kind;
    LightRole role;
    uint8_t style;
    Vec3 strength; /* negative to take light away */
    Vec3 position;
    Vec3 aim; /* the way that the light travels */
    Falloff falloff;
    bool is_spot;
    bool is_sparse; /* one of many suns that stand too far apart to blur each other's shadows */
    /* A point of an emissive face. As a spot it gives nothing behind that face's plane. Two-sided
     * faces take it as if they were turned to it, and switched shadows let it through. */
    bool is_emitter;
    bool bleeds;  /* it lights faces from behind too */
    uint32_t sky; /* unless 0, a sun comes only through the material before this one */
    Cone cone;
    Projector projector;
    double flatness;       /* the share that arrives whatever the angle of incidence */
    double incidence_gain; /* unless 0, multiplies the cosine of incidence, up to 1 */
    bool is_half_lambert;
    bool skips_faces, skips_points; /* the second are those of a light grid */
    double least;                   /* where it brings no more than this, it brings nothing */
    double radius;   /* of a patch that is lit from its outline at any distance; or 0 */
    double area;     /* of a patch */
    double gap;      /* a patch gives nothing to a wall this near its own plane; with a radius, to
                        nothing less far ahead of its position */
    Winding outline; /* of a patch, if its shape is known */
    AoStrength ao;
    double ao_off_radius, ao_on_radius; /* if they differ, `ao` fades in between them */
    uint32_t channels, shadow_channels;
    uint32_t parts; /* how many lights together make the soft or glowing one that this is of */

    /* It lights only what touches the first sphere and not the second: see light_tree.h. */
    Sphere inside, outside;
} Light; /* light_equal compares each member */

typedef LIST(Light) LightList;

/* A light of ROLE_DIRECT on the world's channel, which does not fade. */
Light light_of_kind(LightKind kind, Vec3 strength);

/* Degrees from the axis. */
Cone cone_of(double inner, double outer, double exponent);

typedef enum {
    FACING_FRONT,
    FACING_BOTH_SIDES,
    FACING_THE_LIGHT, /* a point in the air, which has no normal */
} Facing;

/* Points that take light. Each takes it `spread` of the way from its position to its ray's start.
 */
typedef struct {
    const Vec3Lanes *positions, *normals;
    Facing facing;
    float spread;
    bool is_smooth; /* a sun's flat share reaches them even from behind their normals */
} ShadingPoints;

/* Aims the rays of the packet at the light, and sets the share of `strength` that each brings if
 * nothing is in its way. Returns the lanes in which that is above 0. */
uint32_t light_aim(const Light *light, const ShadingPoints *shaded, RayPacket *packet,
                   float shares[PACKET_LANES]);

bool light_equal(const Light *a, const Light *b);

/* The most that any channel can bring to a point in the box. */
double light_peak(const Light *light, Box box);

/* A distance beyond which a light that is no sun brings less than `least`. */
double light_reach(const Light *light, double least);

/* Adds the light as `parts` copies, scattered up to `spread` units (for a sun, degrees) each way.
 * With no spread it is added whole. */
void lights_add_soft(Arena *arena, LightList *lights, Light light, double spread, uint32_t parts);
