#include "base/console.h"
#include "base/map_limits.h"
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

/* The service repeats these in /v1/info. */
static json_t *input_limits(void)
{
    json_t *archive =
        json_pack("{si si si si}", "entries", UNPACK_MOST_ENTRIES, "bytes", UNPACK_MOST_BYTES,
                  "depth", UNPACK_MOST_DEPTH, "path_bytes", UNPACK_MOST_PATH_BYTES);
    json_t *map = json_pack("{si si si si si si si si si si}", "bytes", MAP_MOST_BYTES, "entities",
                            MAP_MOST_ENTITIES, "keys", MAP_MOST_KEYS, "brushes", MAP_MOST_BRUSHES,
                            "sides", MAP_MOST_SIDES, "mesh_faces", MAP_MOST_MESH_FACES, "textures",
                            MAP_MOST_TEXTURES, "block_depth", MAP_MOST_BLOCK_DEPTH, "includes",
                            MAP_MOST_INCLUDES, "include_depth", MAP_MOST_INCLUDE_DEPTH);
    return json_pack("{so so}", "archive", archive, "map", map);
}

static bool run_version(const Arguments *arguments, Error *err)
{
    (void)err;
    long embree = rays_library_version();
    const char *rays =
        arena_printf(arguments->arena, "%s, Embree %ld.%ld.%ld", cpu_model(arguments->arena),
                     embree / 10000, embree / 100 % 100, embree % 100);
    console_document(arguments->json, json_pack("{ss so so}", "version", KILN_VERSION, "rays",
                                                event_string(rays), "limits", input_limits()));
    return true;
}

const Command VERSION_COMMAND = {
    .name = "version",
    .usage = "",
    .summary = "Print the version, the ray tracer in use and the input limits.",
    .run = run_version,
};
