#include "compilers/core/rays/rays.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL __attribute__((target("avx512f")))
typedef __m512 Floats;
enum { WIDTH = 16 };

KERNEL static inline Floats least(Floats a, Floats b)
{
    return _mm512_min_ps(a, b);
}

KERNEL static inline Floats most(Floats a, Floats b)
{
    return _mm512_max_ps(a, b);
}

KERNEL static inline uint32_t at_most(Floats a, Floats b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

KERNEL static inline Floats pick(uint32_t bits, Floats a, Floats b)
{
    return _mm512_mask_mov_ps(b, (__mmask16)bits, a);
}

KERNEL static inline float largest(Floats a)
{
    return _mm512_reduce_max_ps(a);
}

#include "compilers/core/rays/traversal.h"

const BvhKernel *bvh_kernel_avx512(void)
{
    static const BvhKernel OURS = {"avx512", trace, trace_one};
    return __builtin_cpu_supports("avx512f") ? &OURS : NULL;
}
#else
const BvhKernel *bvh_kernel_avx512(void)
{
    return NULL;
}
#endif
