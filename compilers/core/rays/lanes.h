/* Sixteen values side by side, one in each lane of a vector, and the bit sets that choose among
 * them. Loops over lanes are plain C, written so that the compiler makes vector code of them. */
#pragma once
#include "base/error.h"
#include "compilers/core/geometry/vector.h"

enum { MOST_SLOTS = 64 };

/* A set of up to MOST_SLOTS slots of an array is a word with a bit for each. This loops over such
 * a set, or over a set of lanes, in rising order. */
#define EACH_SLOT(slot, set) \
    for (uint64_t rest_of_##slot = (set), slot; \
         rest_of_##slot && ((slot) = (uint64_t)__builtin_ctzll(rest_of_##slot), true); \
         rest_of_##slot &= rest_of_##slot - 1)

static inline uint64_t slot_bit(uint64_t slot)
{
    return (uint64_t)1 << slot;
}

static inline uint64_t first_slots(uint32_t count)
{
    return count < MOST_SLOTS ? slot_bit(count) - 1 : UINT64_MAX;
}

/* A set of lanes is a word with a bit for each. */
enum { PACKET_LANES = 16, ALL_LANES = 0xFFFF };

/* A loop that looks its bit up becomes vectors on more CPUs than one that shifts. */
static const uint32_t LANE_BITS[PACKET_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

#define EACH_LANE(lane) for (int lane = 0; (lane) < PACKET_LANES; (lane)++)

/* For a function whose plain loops over lanes the compiler turns into vectors: it is built for each
 * width, and the loader picks one. ThreadSanitizer cannot start under such a loader. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) \
    && !defined(__clang__)
#define FOR_EVERY_WIDTH __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define FOR_EVERY_WIDTH
#endif

/* For its helpers, so that each build of it has them in its own width. */
#define INLINED static inline __attribute__((always_inline))

typedef struct {
    float x[PACKET_LANES], y[PACKET_LANES], z[PACKET_LANES];
} Vec3Lanes;

static inline Vec3 lanes_get(const Vec3Lanes *lanes, uint64_t lane)
{
    return vec3(lanes->x[lane], lanes->y[lane], lanes->z[lane]);
}

static inline void lanes_set(Vec3Lanes *lanes, uint64_t lane, Vec3 value)
{
    lanes->x[lane] = (float)value.x;
    lanes->y[lane] = (float)value.y;
    lanes->z[lane] = (float)value.z;
}

static inline void lanes_fill(Vec3Lanes *lanes, Vec3 value)
{
    EACH_LANE (lane)
        lanes_set(lanes, (uint64_t)lane, value);
}

static inline float lanes_dot(const Vec3Lanes *a, const Vec3Lanes *b, int lane)
{
    return a->x[lane] * b->x[lane] + a->y[lane] * b->y[lane] + a->z[lane] * b->z[lane];
}

static inline uint32_t lanes_above_zero(const float values[PACKET_LANES])
{
    uint32_t lanes = 0;
    EACH_LANE (lane)
        lanes |= LANE_BITS[lane] & -(uint32_t)(values[lane] > 0);
    return lanes;
}

/* As `smaller` and `larger`. */
static inline float smallerf(float a, float b)
{
    return a < b ? a : b;
}

static inline float largerf(float a, float b)
{
    return a > b ? a : b;
}
