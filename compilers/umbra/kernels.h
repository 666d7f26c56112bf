/* Umbra's inner loops, which vector instructions speed up, chosen once for the CPU at hand. Every
 * set does the same arithmetic in the same order, so all give the same bits. */
#pragma once
#include "compilers/core/geometry/bits.h"

enum {
    LANES = 8,
    POLYGON_MOST_CORNERS = LANES,
    MOST_SEPARATORS = 2 * POLYGON_MOST_CORNERS,
};

/* Sight that only grazes an edge by this much does not count. */
#define SIGHT_EPSILON 0.01F

/* Edges shorter than this, and separators steeper than this, are too uncertain to cut by. */
#define SEPARATOR_LEAST_EDGE 0.05F
#define SEPARATOR_MOST_SLOPE 1e3F
#define SEPARATOR_LEAST_HEIGHT 1e-6F

typedef struct {
    float x, y, z;
} Float3;

/* The front is where `normal . p > distance`. */
typedef struct {
    Float3 normal;
    float distance;
} FloatPlane;

/* A convex polygon in floats, laid out for vectors. No result depends on the lanes past `count`. */
typedef struct {
    float x[LANES], y[LANES], z[LANES];
    FloatPlane plane;
    float turn; /* 1 if the corners run clockwise from the front, else -1 */
    uint32_t count;
} Polygon;

/* Separating planes, laid out likewise. A point is inside them if it is in front of them all. */
typedef struct {
    float x[MOST_SEPARATORS], y[MOST_SEPARATORS], z[MOST_SEPARATORS];
    float distance[MOST_SEPARATORS];
    uint32_t count;
} Separators;

/* Eight portals, each known only by its box and its plane. Most are axial rectangles, for which
 * that is exact. */
typedef struct {
    float centre[3][LANES], half[3][LANES], normal[3][LANES];
    float offset[LANES]; /* the plane's distance from the centre */
} PortalBoxes;

/* The lines that pass a polygon toward its front, and stay inside separating planes. */
typedef struct {
    Polygon pass;
    Separators separators;
} Frustum;

/* Its points are `start + t * direction`. */
typedef struct {
    Float3 start, direction;
} Line;

typedef struct {
    const char *name;

    void (*unite)(uint64_t *into, const uint64_t *from, size_t words);

    /* Keeps what is in front of the plane, and returns the Side on which the polygon lay. It is
     * changed only if that is both. A cut that would need too many corners is skipped. */
    unsigned (*keep_front)(Polygon *polygon, const FloatPlane *plane);

    /* Sets the corners of `out` to the part of `polygon`, moved by `shift`, that is inside the
     * separating planes. False if none is. The two may be one. */
    bool (*keep_within)(Polygon *out, const Polygon *polygon, const Float3 *shift,
                        const Separators *separators);

    /* Encloses all that lines through both polygons reach beyond the second. Each polygon's plane
     * looks along the lines. */
    void (*separators_between)(Separators *separators, const Polygon *first, const Polygon *second);

    /* A bit for each box that the frustum may pass toward its front. The frustum's coordinates
     * count from `origin`. A box within the pass's own plane counts if both look the same way. */
    unsigned (*in_frustum)(const PortalBoxes *boxes, const Frustum *frustum, const Float3 *origin);

    /* A bit for each box whose box the line meets in its plane, toward its front, at a t over
     * `after`. Writes each t. */
    unsigned (*on_line)(const PortalBoxes *boxes, const Line *line, float after, float *times);
} Kernels;

const Kernels *kernels_portable(void);

/* NULL where the CPU or the compiler lacks AVX2. */
const Kernels *kernels_avx2(void);

static inline const Kernels *kernels_best(void)
{
    return kernels_avx2() ? kernels_avx2() : kernels_portable();
}

static inline float float3_dot(Float3 a, Float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Float3 float3_sub(Float3 a, Float3 b)
{
    return (Float3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Float3 float3_scale(Float3 a, float factor)
{
    return (Float3){a.x * factor, a.y * factor, a.z * factor};
}

static inline Float3 float3_along(Float3 start, Float3 direction, float amount)
{
    return (Float3){start.x + direction.x * amount, start.y + direction.y * amount,
                    start.z + direction.z * amount};
}

static inline Float3 float3_cross(Float3 a, Float3 b)
{
    return (Float3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline Float3 float3_of_lane(const float rows[3][LANES], size_t lane)
{
    return (Float3){rows[0][lane], rows[1][lane], rows[2][lane]};
}

static inline Float3 polygon_corner(const Polygon *polygon, size_t corner)
{
    return (Float3){polygon->x[corner], polygon->y[corner], polygon->z[corner]};
}

static inline FloatPlane separator_plane(const Separators *separators, size_t index)
{
    return (FloatPlane){{separators->x[index], separators->y[index], separators->z[index]},
                        separators->distance[index]};
}
