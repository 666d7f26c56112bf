/* The kernels of kernels_portable.c, eight floats or 256 bits at a time. */
#include "compilers/geometry/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi2")))

/* Eight points or directions. GCC and Clang give __m256 the arithmetic operators. */
typedef struct {
    __m256 x, y, z;
} Eight;

AVX2 static __m256i load_bits(const uint64_t *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

AVX2 static bool intersect_has_new(uint64_t *out, const uint64_t *a, const uint64_t *b,
                                   const uint64_t *known, size_t words)
{
    __m256i fresh = _mm256_setzero_si256();
    for (size_t i = 0; i < words; i += BITS_WORD_MULTIPLE) {
        __m256i both = _mm256_and_si256(load_bits(a + i), load_bits(b + i));
        _mm256_storeu_si256((__m256i *)(out + i), both);
        fresh = _mm256_or_si256(fresh, _mm256_andnot_si256(load_bits(known + i), both));
    }
    return !_mm256_testz_si256(fresh, fresh);
}

AVX2 static void unite(uint64_t *into, const uint64_t *from, size_t words)
{
    for (size_t i = 0; i < words; i += BITS_WORD_MULTIPLE)
        _mm256_storeu_si256((__m256i *)(into + i),
                            _mm256_or_si256(load_bits(into + i), load_bits(from + i)));
}

AVX2 static inline Eight load_eight(const float *x, const float *y, const float *z, uint32_t first)
{
    return (Eight){_mm256_loadu_ps(x + first), _mm256_loadu_ps(y + first),
                   _mm256_loadu_ps(z + first)};
}

AVX2 static inline Eight repeat(float x, float y, float z)
{
    return (Eight){_mm256_set1_ps(x), _mm256_set1_ps(y), _mm256_set1_ps(z)};
}

AVX2 static inline __m256 dot(Eight a, Eight b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

AVX2 static inline uint32_t where_above(__m256 values, float limit)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(values, _mm256_set1_ps(limit), _CMP_GT_OQ));
}

AVX2 static inline uint32_t where_below(__m256 values, float limit)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(values, _mm256_set1_ps(limit), _CMP_LT_OQ));
}

/* A bit for each lane from `first` on that is below `count`. */
static inline uint32_t lanes_in_use(uint32_t first, uint32_t count)
{
    return count - first >= LANES ? 0xFF : (1U << (count - first)) - 1;
}

AVX2 static uint32_t measure(const Polygon *polygon, FloatPlane plane, float epsilon,
                             float *heights)
{
    Eight normal = repeat(plane.x, plane.y, plane.z);
    uint32_t sides = 0;
    for (uint32_t i = 0; i < polygon->count; i += LANES) {
        __m256 height =
            dot(normal, load_eight(polygon->x, polygon->y, polygon->z, i)) - plane.distance;
        uint32_t used = lanes_in_use(i, polygon->count);
        _mm256_storeu_ps(heights + i, height);
        sides |= (where_above(height, epsilon) & used) << i
                 | (where_below(height, -epsilon) & used) << (16 + i);
    }
    return sides;
}

AVX2 static uint64_t fence_cuts(const Fence *fence, const Polygon *polygon, float epsilon)
{
    uint64_t cuts = 0;
    for (uint32_t k = 0; k < fence->count; k += LANES) {
        Eight normals = load_eight(fence->x, fence->y, fence->z, k);
        __m256 lowest = dot(normals, repeat(polygon->x[0], polygon->y[0], polygon->z[0])),
               highest = lowest;
        for (uint32_t i = 1; i < polygon->count; i++) {
            __m256 along = dot(normals, repeat(polygon->x[i], polygon->y[i], polygon->z[i]));
            lowest = _mm256_min_ps(lowest, along);
            highest = _mm256_max_ps(highest, along);
        }
        __m256 distances = _mm256_loadu_ps(fence->distance + k);
        uint32_t used = lanes_in_use(k, fence->count);
        if (used & ~where_above(highest - distances, epsilon))
            return FENCE_EXCLUDES;
        cuts |= (uint64_t)(used & where_below(lowest - distances, -epsilon)) << k;
    }
    return cuts;
}

/* Appends the planes in the `chosen` lanes. */
AVX2 static inline void append_chosen(Fence *fence, Eight normals, __m256 distances,
                                      uint32_t chosen)
{
    uint64_t bytes = _pdep_u64(chosen, 0x0101010101010101) * 0xFF;
    __m256i order =
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)_pext_u64(0x0706050403020100, bytes)));
    _mm256_storeu_ps(fence->x + fence->count, _mm256_permutevar8x32_ps(normals.x, order));
    _mm256_storeu_ps(fence->y + fence->count, _mm256_permutevar8x32_ps(normals.y, order));
    _mm256_storeu_ps(fence->z + fence->count, _mm256_permutevar8x32_ps(normals.z, order));
    _mm256_storeu_ps(fence->distance + fence->count, _mm256_permutevar8x32_ps(distances, order));
    fence->count += (uint32_t)__builtin_popcount(chosen);
}

AVX2 static void add_separators(Fence *fence, const Polygon *edges, FloatPlane plane,
                                const Polygon *other, float side, float epsilon)
{
    Eight normal = repeat(plane.x, plane.y, plane.z);
    float inverse_heights[POLYGON_MOST_CORNERS];
    for (uint32_t k = 0; k < other->count; k += LANES) {
        __m256 heights =
            side * (dot(normal, load_eight(other->x, other->y, other->z, k)) - plane.distance);
        _mm256_storeu_ps(inverse_heights + k,
                         1 / _mm256_max_ps(heights, _mm256_set1_ps(SEPARATOR_LEAST_HEIGHT)));
    }
    for (uint32_t i = 0; i < edges->count; i += LANES) {
        Eight from = load_eight(edges->x, edges->y, edges->z, i),
              to = load_eight(edges->x, edges->y, edges->z, i + 1);
        __m256 x = to.x - from.x, y = to.y - from.y, z = to.z - from.z;
        Eight outward = {normal.y * z - normal.z * y, normal.z * x - normal.x * z,
                         normal.x * y - normal.y * x};
        __m256 length = _mm256_sqrt_ps(dot(outward, outward)), inverse = 1 / length;
        outward = (Eight){outward.x * inverse, outward.y * inverse, outward.z * inverse};
        __m256 distance = dot(outward, from) - epsilon,
               slope = _mm256_set1_ps(SEPARATOR_MOST_SLOPE);
        for (uint32_t k = 0; k < other->count; k++)
            slope = _mm256_min_ps(
                (dot(outward, repeat(other->x[k], other->y[k], other->z[k])) - distance)
                    * inverse_heights[k],
                slope);
        uint32_t usable = lanes_in_use(i, edges->count) & where_above(length, SEPARATOR_LEAST_EDGE)
                          & where_below(slope, SEPARATOR_MOST_SLOPE)
                          & where_above(slope, -SEPARATOR_MOST_SLOPE);
        __m256 scale = 1 / _mm256_sqrt_ps(1 + slope * slope), along = side * scale,
               across = slope * scale;
        append_chosen(fence,
                      (Eight){outward.x * along - normal.x * across,
                              outward.y * along - normal.y * across,
                              outward.z * along - normal.z * across},
                      distance * along - plane.distance * across, usable);
    }
}

const Kernels *kernels_avx2(void)
{
    static const Kernels KERNELS = {"avx2",  intersect_has_new, unite,
                                    measure, fence_cuts,        add_separators};
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? &KERNELS : NULL;
}

#else

const Kernels *kernels_avx2(void)
{
    return NULL;
}

#endif
