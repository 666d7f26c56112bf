/* The inner loops that vector instructions speed up, chosen once for the CPU at hand. Every set
 * does the same arithmetic in the same order, so all give the same bits. */
#pragma once
#include "base/error.h"

enum {
    LANES = 8,
    POLYGON_MOST_CORNERS = 2 * LANES,
    FENCE_MOST_PLANES = 2 * POLYGON_MOST_CORNERS + 1,
    BITS_WORD_MULTIPLE = 4, /* every bit set's length in words is a multiple of this */
};

/* A convex polygon in floats, laid out for vectors. Corner `count` repeats corner 0, and the
 * lanes after it hold anything finite or not; no result depends on them. */
typedef struct {
    float x[POLYGON_MOST_CORNERS + LANES], y[POLYGON_MOST_CORNERS + LANES],
        z[POLYGON_MOST_CORNERS + LANES];
    uint32_t count;
} Polygon;

/* The front is where `x * p.x + y * p.y + z * p.z > distance`. */
typedef struct {
    float x, y, z, distance;
} FloatPlane;

/* Planes laid out likewise. What lies in front of all of them is inside the fence. */
typedef struct {
    float x[FENCE_MOST_PLANES + LANES], y[FENCE_MOST_PLANES + LANES], z[FENCE_MOST_PLANES + LANES];
    float distance[FENCE_MOST_PLANES + LANES];
    uint32_t count;
} Fence;

typedef struct {
    const char *name;

    /* Sets `out` to `a & b`, and tells whether that holds a bit which `known` lacks. */
    bool (*intersect_has_new)(uint64_t *out, const uint64_t *a, const uint64_t *b,
                              const uint64_t *known, size_t words);
    void (*unite)(uint64_t *into, const uint64_t *from, size_t words);

    /* Writes each corner's height over the plane. Returns a bit for each that is over `epsilon` in
     * front, and in the upper 16 bits one for each that is so far behind. */
    uint32_t (*measure)(const Polygon *polygon, FloatPlane plane, float epsilon, float *heights);

    /* A bit for each plane of the fence that has a corner over `epsilon` behind it; or
     * FENCE_EXCLUDES if one has no corner over `epsilon` in front. */
    uint64_t (*fence_cuts)(const Fence *fence, const Polygon *polygon, float epsilon);

    /* Appends a plane through each edge of `edges`, whose own plane is `plane`, that has all of
     * `edges` on one side and all of `other` on the other. `other` lies in front of `plane` if
     * `side` is 1, and behind it if -1; the new planes face `other` or `edges` accordingly. */
    void (*add_separators)(Fence *fence, const Polygon *edges, FloatPlane plane,
                           const Polygon *other, float side, float epsilon);
} Kernels;

#define FENCE_EXCLUDES UINT64_MAX

/* Edges shorter than this, and separators steeper than this, are too uncertain to cut by. */
#define SEPARATOR_LEAST_EDGE 0.05F
#define SEPARATOR_MOST_SLOPE 1e3F
#define SEPARATOR_LEAST_HEIGHT 1e-6F

const Kernels *kernels_portable(void);

/* NULL where the CPU or the compiler lacks AVX2. */
const Kernels *kernels_avx2(void);

static inline const Kernels *kernels_best(void)
{
    return kernels_avx2() ? kernels_avx2() : kernels_portable();
}
