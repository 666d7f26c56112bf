/* The compiler's own vectors of four, which every CPU of today has. */
#include "compilers/core/rays/rays.h"

#define KERNEL
enum { WIDTH = 4 };
typedef float Floats __attribute__((vector_size(WIDTH * sizeof(float))));
typedef int32_t Truths __attribute__((vector_size(WIDTH * sizeof(int32_t))));

static const Truths OWN_BITS = {1, 2, 4, 8};

static inline Floats where(Truths truths, Floats a, Floats b)
{
    return (Floats)((truths & (Truths)a) | (~truths & (Truths)b));
}

static inline Floats least(Floats a, Floats b)
{
    return where(a < b, a, b);
}

static inline Floats most(Floats a, Floats b)
{
    return where(a > b, a, b);
}

static inline uint32_t at_most(Floats a, Floats b)
{
    Truths bits = (a <= b) & OWN_BITS;
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

static inline Floats pick(uint32_t bits, Floats a, Floats b)
{
    return where(((int32_t)bits & OWN_BITS) != 0, a, b);
}

static inline float largest(Floats a)
{
    Floats pairs = most(a, (Floats){a[2], a[3], a[0], a[1]});
    return pairs[0] > pairs[1] ? pairs[0] : pairs[1];
}

#include "compilers/core/rays/traversal.h"

const BvhKernel *bvh_kernel_portable(void)
{
    static const BvhKernel OURS = {"portable", trace, trace_one};
    return &OURS;
}
