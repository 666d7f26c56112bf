#include "base/version.h"
#include "compilers/cli/commands.h"
#include "compilers/core/rays/identity.h"
#include "compilers/formats/text/ron.h"
#include "compilers/pipeline/build/libraries.h"
#include "compilers/pipeline/project/unpack.h"
#include "contract/console.h"
#include "contract/map_limits.h"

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
    json_t *recipe = json_pack("{si si si si si si si si}", "values", RON_MOST_VALUES, "metres",
                               RECIPE_MOST_METRES, "segments", RECIPE_MOST_SEGMENTS,
                               "profile_points", RECIPE_MOST_PROFILE_POINTS, "triangles",
                               RECIPE_MOST_TRIANGLES, "sides", RECIPE_MOST_SIDES, "steps",
                               RECIPE_MOST_STEPS, "faces_made", RECIPE_MOST_FACETS_MADE);
    return json_pack("{so so so}", "archive", archive, "map", map, "recipe", recipe);
}

static bool run_version(const Arguments *arguments, Error *err)
{
    (void)err;
    const char *libraries = libraries_identity(arguments->arena, NULL);
    const char *rays = rays_identity(arguments->arena);
    console_document(arguments->json,
                     json_pack("{ss ss so so}", "version", KILN_VERSION, "libraries", libraries,
                               "rays", event_string(rays), "limits", input_limits()));
    return true;
}

const Command VERSION_COMMAND = {
    .name = "version",
    .usage = "",
    .summary = "Print the version, the CPU model, a digest of the libraries and the input limits.",
    .run = run_version,
};
