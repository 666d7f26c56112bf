#include "compilers/core/rays/rays.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL __attribute__((target("avx2")))
typedef __m256 Floats;
enum { WIDTH = 8 };

KERNEL static inline Floats least(Floats a, Floats b)
{
    return _mm256_min_ps(a, b);
}

KERNEL static inline Floats most(Floats a, Floats b)
{
    return _mm256_max_ps(a, b);
}

KERNEL static inline uint32_t at_most(Floats a, Floats b)
{
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ));
}

KERNEL static inline Floats pick(uint32_t bits, Floats a, Floats b)
{
    __m256i signs = _mm256_sllv_epi32(_mm256_set1_epi32((int)bits),
                                      _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
    return _mm256_blendv_ps(b, a, _mm256_castsi256_ps(signs));
}

KERNEL static inline float largest(Floats a)
{
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
}

#include "compilers/core/rays/traversal.h"

const BvhKernel *bvh_kernel_avx2(void)
{
    static const BvhKernel OURS = {"avx2", trace, trace_one};
    return __builtin_cpu_supports("avx2") ? &OURS : NULL;
}
#else
const BvhKernel *bvh_kernel_avx2(void)
{
    return NULL;
}
#endif
