#include "compilers/core/rays/identity.h"

#include "base/text.h"

#ifdef __x86_64__
#include <cpuid.h>

/* From the CPU itself, since a sandbox has no /proc. Virtual machines give several models one
 * name, so the family, model and stepping follow it. */
const char *rays_identity(Arena *arena)
{
    unsigned name[13] = {0}, signature[4] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + (unsigned)i, &name[4 * i], &name[4 * i + 1], &name[4 * i + 2],
                    &name[4 * i + 3]);
    __get_cpuid(1, &signature[0], &signature[1], &signature[2], &signature[3]);
    return arena_printf(arena, "%s (%x)", text_trimmed(arena, (const char *)name), signature[0]);
}
#else
#include <sys/auxv.h>

const char *rays_identity(Arena *arena)
{
    return arena_printf(arena, "capabilities %lx %lx", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}
#endif
