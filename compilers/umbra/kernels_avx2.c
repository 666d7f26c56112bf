/* The kernels of kernels_portable.c, eight floats or 256 bits at a time. */
#include "compilers/core/geometry/winding.h"
#include "compilers/umbra/cut_plan.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define INLINE AVX2 __attribute__((always_inline)) static inline

/* Eight points or directions. GCC and Clang give __m256 the arithmetic operators. */
typedef struct {
    __m256 x, y, z;
} Eight;

AVX2 static void unite(uint64_t *into, const uint64_t *from, size_t words)
{
    for (size_t i = 0; i < words; i += BITS_WORD_MULTIPLE)
        _mm256_storeu_si256((__m256i *)(into + i),
                            _mm256_loadu_si256((const __m256i *)(into + i))
                                | _mm256_loadu_si256((const __m256i *)(from + i)));
}

INLINE Eight load_eight(const float *x, const float *y, const float *z)
{
    return (Eight){_mm256_loadu_ps(x), _mm256_loadu_ps(y), _mm256_loadu_ps(z)};
}

INLINE Eight load_rows(const float rows[3][LANES])
{
    return load_eight(rows[0], rows[1], rows[2]);
}

INLINE Eight load_corners(const Polygon *polygon)
{
    return load_eight(polygon->x, polygon->y, polygon->z);
}

INLINE void store_eight(float *x, float *y, float *z, Eight points)
{
    _mm256_storeu_ps(x, points.x);
    _mm256_storeu_ps(y, points.y);
    _mm256_storeu_ps(z, points.z);
}

INLINE Eight repeat(Float3 point)
{
    return (Eight){_mm256_set1_ps(point.x), _mm256_set1_ps(point.y), _mm256_set1_ps(point.z)};
}

INLINE Eight pick(Eight points, __m256i lanes)
{
    return (Eight){_mm256_permutevar8x32_ps(points.x, lanes),
                   _mm256_permutevar8x32_ps(points.y, lanes),
                   _mm256_permutevar8x32_ps(points.z, lanes)};
}

INLINE Eight subtract(Eight a, Eight b)
{
    return (Eight){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE Eight scale(Eight a, __m256 factor)
{
    return (Eight){a.x * factor, a.y * factor, a.z * factor};
}

INLINE Eight along(Eight start, Eight direction, __m256 amount)
{
    return (Eight){start.x + direction.x * amount, start.y + direction.y * amount,
                   start.z + direction.z * amount};
}

INLINE __m256 dot(Eight a, Eight b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE __m256 magnitude(__m256 values)
{
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0F), values);
}

INLINE Eight magnitudes(Eight a)
{
    return (Eight){magnitude(a.x), magnitude(a.y), magnitude(a.z)};
}

INLINE uint32_t where_above(__m256 values, float limit)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(values, _mm256_set1_ps(limit), _CMP_GT_OQ));
}

INLINE uint32_t where_below(__m256 values, float limit)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(values, _mm256_set1_ps(limit), _CMP_LT_OQ));
}

INLINE uint32_t lowest_bits(uint32_t count)
{
    return (1U << count) - 1;
}

/* Lane i holds `(first + i) % count`, wherever that sum is below twice `count`. */
INLINE __m256i counted_round(__m256i lanes, uint32_t first, uint32_t count)
{
    __m256i sums = _mm256_add_epi32(lanes, _mm256_set1_epi32((int)first));
    return _mm256_min_epu32(sums, _mm256_sub_epi32(sums, _mm256_set1_epi32((int)count)));
}

INLINE __m256i lane_numbers(void)
{
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

/* The corners stay in registers from one cut to the next. */
INLINE unsigned cut(Eight *corners, uint32_t *count, Eight normal, float distance)
{
    __m256 heights = dot(normal, *corners) - distance;
    uint32_t front = where_above(heights, SIGHT_EPSILON) & lowest_bits(*count);
    uint32_t back = where_below(heights, -SIGHT_EPSILON) & lowest_bits(*count);
    if (!front || !back)
        return front ? SIDE_FRONT : back ? SIDE_BACK : SIDE_ON;
    CutPlan plan = cut_plan(*count, front, back);
    if (!plan.count)
        return SIDE_BOTH;
    __m256i from = counted_round(counted_round(lane_numbers(), plan.first, *count), 0, *count);
    __m256i to = counted_round(_mm256_setr_epi32(1, 0, 1, 2, 3, 4, 5, 6), plan.first, *count);
    __m256 near = _mm256_permutevar8x32_ps(heights, from),
           far = _mm256_permutevar8x32_ps(heights, to);
    __m256 crosses = _mm256_castsi256_ps(_mm256_sllv_epi32(
        _mm256_set1_epi32((int)plan.crossings), _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24)));
    Eight starts = pick(*corners, from);
    Eight crossings = along(starts, subtract(pick(*corners, to), starts), near / (near - far));
    *corners = (Eight){_mm256_blendv_ps(starts.x, crossings.x, crosses),
                       _mm256_blendv_ps(starts.y, crossings.y, crosses),
                       _mm256_blendv_ps(starts.z, crossings.z, crosses)};
    *count = plan.count;
    return SIDE_BOTH;
}

AVX2 static unsigned keep_front(Polygon *polygon, const FloatPlane *plane)
{
    Eight corners = load_corners(polygon);
    unsigned side = cut(&corners, &polygon->count, repeat(plane->normal), plane->distance);
    store_eight(polygon->x, polygon->y, polygon->z, corners);
    return side;
}

AVX2 static bool keep_within(Polygon *out, const Polygon *polygon, const Float3 *shift,
                             const Separators *separators)
{
    uint32_t count = polygon->count, cutting = 0;
    Eight corners = along(load_corners(polygon), repeat(*shift), _mm256_set1_ps(1));
    store_eight(out->x, out->y, out->z, corners);
    for (uint32_t k = 0; k < separators->count; k += LANES) {
        Eight normals = load_eight(separators->x + k, separators->y + k, separators->z + k);
        __m256 lowest = dot(normals, repeat(polygon_corner(out, 0))), highest = lowest;
        for (uint32_t i = 1; i < count; i++) {
            __m256 level = dot(normals, repeat(polygon_corner(out, i)));
            lowest = _mm256_min_ps(lowest, level);
            highest = _mm256_max_ps(highest, level);
        }
        __m256 distances = _mm256_loadu_ps(separators->distance + k);
        uint32_t used = lowest_bits(separators->count - k) & lowest_bits(LANES);
        if (used & ~where_above(highest - distances, SIGHT_EPSILON))
            return false;
        cutting |= (used & where_below(lowest - distances, -SIGHT_EPSILON)) << k;
    }
    for (; cutting; cutting &= cutting - 1) {
        FloatPlane plane = separator_plane(separators, (size_t)__builtin_ctz(cutting));
        if (!(cut(&corners, &count, repeat(plane.normal), plane.distance) & SIDE_FRONT))
            return false;
    }
    store_eight(out->x, out->y, out->z, corners);
    out->count = count;
    return true;
}

/* Appends the planes in the `chosen` lanes. */
INLINE void append_chosen(Separators *separators, Eight normals, __m256 distances, uint32_t chosen)
{
    uint64_t bytes = _pdep_u64(chosen, 0x0101010101010101) * 0xFF;
    __m256i order =
        _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)_pext_u64(0x0706050403020100, bytes)));
    uint32_t at = separators->count;
    store_eight(separators->x + at, separators->y + at, separators->z + at, pick(normals, order));
    _mm256_storeu_ps(separators->distance + at, _mm256_permutevar8x32_ps(distances, order));
    separators->count = at + (uint32_t)__builtin_popcount(chosen);
}

INLINE void add_separators(Separators *separators, const Polygon *edges, const Polygon *other,
                           float side)
{
    Eight normal = repeat(edges->plane.normal), from = load_corners(edges);
    float inverse_heights[LANES];
    __m256 heights = side * (dot(normal, load_corners(other)) - edges->plane.distance);
    _mm256_storeu_ps(inverse_heights,
                     1 / _mm256_max_ps(heights, _mm256_set1_ps(SEPARATOR_LEAST_HEIGHT)));

    Eight edge = subtract(pick(from, counted_round(lane_numbers(), 1, edges->count)), from);
    Eight outward = {normal.y * edge.z - normal.z * edge.y, normal.z * edge.x - normal.x * edge.z,
                     normal.x * edge.y - normal.y * edge.x};
    __m256 length = _mm256_sqrt_ps(dot(outward, outward));
    outward = scale(outward, edges->turn / length);
    __m256 distance = dot(outward, from) - SIGHT_EPSILON,
           slope = _mm256_set1_ps(SEPARATOR_MOST_SLOPE);
    for (uint32_t k = 0; k < other->count; k++)
        slope = _mm256_min_ps((dot(outward, repeat(polygon_corner(other, k))) - distance)
                                  * inverse_heights[k],
                              slope);
    uint32_t usable = lowest_bits(edges->count) & where_above(length, SEPARATOR_LEAST_EDGE)
                      & where_below(magnitude(slope), SEPARATOR_MOST_SLOPE);
    __m256 unit = 1 / _mm256_sqrt_ps(1 + slope * slope), ahead = side * unit, across = slope * unit;
    append_chosen(separators, subtract(scale(outward, ahead), scale(normal, across)),
                  distance * ahead - edges->plane.distance * across, usable);
}

AVX2 static void separators_between(Separators *separators, const Polygon *first,
                                    const Polygon *second)
{
    separators->count = 0;
    add_separators(separators, first, second, 1);
    add_separators(separators, second, first, -1);
}

INLINE __m256 box_tops(FloatPlane plane, Eight centres, Eight halves)
{
    Eight normal = repeat(plane.normal);
    return dot(normal, centres) - plane.distance + dot(magnitudes(normal), halves);
}

AVX2 static unsigned in_frustum(const PortalBoxes *boxes, const Frustum *frustum,
                                const Float3 *origin)
{
    Eight centres = subtract(load_rows(boxes->centre), repeat(*origin));
    Eight halves = load_rows(boxes->half), normals = load_rows(boxes->normal);
    __m256 lowest = _mm256_set1_ps(INFINITY), inside = lowest;
    for (uint32_t k = 0; k < frustum->separators.count; k++)
        inside = _mm256_min_ps(inside,
                               box_tops(separator_plane(&frustum->separators, k), centres, halves));
    for (uint32_t i = 0; i < frustum->pass.count; i++)
        lowest = _mm256_min_ps(lowest, dot(normals, repeat(polygon_corner(&frustum->pass, i))));
    __m256 ahead = _mm256_min_ps(box_tops(frustum->pass.plane, centres, halves),
                                 dot(normals, centres) + _mm256_loadu_ps(boxes->offset) - lowest);
    uint32_t same_way = where_above(dot(normals, repeat(frustum->pass.plane.normal)), 0);
    return where_above(inside, SIGHT_EPSILON)
           & (where_above(ahead, SIGHT_EPSILON)
              | (same_way & where_above(ahead, -2 * SIGHT_EPSILON)));
}

AVX2 static unsigned on_line(const PortalBoxes *boxes, const Line *line, float after, float *times)
{
    Eight start = subtract(repeat(line->start), load_rows(boxes->centre));
    Eight normals = load_rows(boxes->normal), direction = repeat(line->direction);
    __m256 speed = dot(normals, direction);
    __m256 time = (_mm256_loadu_ps(boxes->offset) - dot(normals, start)) / speed;
    Eight outside = subtract(magnitudes(along(start, direction, time)), load_rows(boxes->half));
    _mm256_storeu_ps(times, time);
    return where_above(speed, 0) & where_above(time, after) & where_below(outside.x, SIGHT_EPSILON)
           & where_below(outside.y, SIGHT_EPSILON) & where_below(outside.z, SIGHT_EPSILON);
}

const Kernels *kernels_avx2(void)
{
    static const Kernels KERNELS = {"avx2",     unite,  keep_front, keep_within, separators_between,
                                    in_frustum, on_line};
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? &KERNELS : NULL;
}

#else

const Kernels *kernels_avx2(void)
{
    return NULL;
}

#endif
