#include "base/console.h"
#include "base/text.h"
#include "base/version.h"
#include "compilers/build/unpack.h"
#include "compilers/cli/commands.h"
#include "compilers/rays/rays.h"

#ifdef __x86_64__
#include <cpuid.h>

/* From the CPU itself, since a sandbox has no /proc. Virtual machines give several models one
 * name, so the family, model and stepping follow it. */
static const char *cpu_model(Arena *arena)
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

static const char *cpu_model(Arena *arena)
{
    return arena_printf(arena, "capabilities %lx %lx", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
}
#endif

static bool run_version(const Arguments *arguments, Error *err)
{
    (void)err;
    long embree = rays_library_version();
    const char *rays =
        arena_printf(arguments->arena, "%s, Embree %ld.%ld.%ld", cpu_model(arguments->arena),
                     embree / 10000, embree / 100 % 100, embree % 100);
    json_t *limits = json_pack("{si si si si}", "archive_entries", UNPACK_MOST_ENTRIES,
                               "archive_bytes", UNPACK_MOST_BYTES, "archive_depth",
                               UNPACK_MOST_DEPTH, "archive_path_bytes", UNPACK_MOST_PATH_BYTES);
    console_document(arguments->json, json_pack("{ss so so}", "version", KILN_VERSION, "rays",
                                                event_string(rays), "limits", limits));
    return true;
}

const Command VERSION_COMMAND = {
    .name = "version",
    .usage = "",
    .summary = "Print the version, the ray tracer in use and the input limits.",
    .run = run_version,
};
