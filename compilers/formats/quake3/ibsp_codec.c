/* The functions of these formats in one row, and the limits of the formats and their engines. */
#include "compilers/formats/quake3/ibsp.h"

#include "compilers/formats/text/entity_text.h"

enum { ANY = INT32_MAX, KIB = 1 << 10 };

/* What is counted, where that is not a lump's records. */
enum { AREAS = FBSP_LUMP_COUNT };

/* The engines size their tables by the file, so most counts have no limit. Models, areas and fogs
 * have to fit fields of the network's messages and of the renderer's sort key. */
static const struct {
    const char *name;
    unsigned counted;
    size_t quake3, qfusion;
} ROWS[] = {
    {"models", IBSP_MODELS, 256, 1024},
    {"areas", AREAS, 256, 256},
    {"fogs", IBSP_FOGS, 30, IBSP_MOST_FOGS},
    {"shaders", IBSP_SHADERS, 16 * KIB, ANY},
    {"planes", IBSP_PLANES, ANY, ANY},
    {"nodes", IBSP_NODES, ANY, ANY},
    {"leaves", IBSP_LEAVES, ANY, ANY},
    {"leaf surfaces", IBSP_LEAF_SURFACES, ANY, ANY},
    {"leaf brushes", IBSP_LEAF_BRUSHES, ANY, ANY},
    {"brushes", IBSP_BRUSHES, ANY, ANY},
    {"brush sides", IBSP_BRUSH_SIDES, ANY, ANY},
    {"surfaces", IBSP_SURFACES, ANY, ANY},
    {"vertices", IBSP_VERTICES, ANY, ANY},
    {"indices", IBSP_INDICES, ANY, ANY},
    {"lightmap pages", IBSP_LIGHTMAPS, ANY, ANY},
    {"bytes of visibility", IBSP_VISIBILITY, ANY, ANY},
    {"bytes of entities", IBSP_ENTITIES, ANY, ANY},
};

static size_t count_areas(const Level *level)
{
    int64_t count = 0;
    for (size_t i = 0; i < level->leaves.count; i++)
        if (level->leaves.items[i].area >= count)
            count = level->leaves.items[i].area + 1LL;
    return (size_t)count;
}

static LimitList ibsp_limits(Arena *arena, const LevelFile *file, const Level *level)
{
    LimitList limits = {0};
    for (size_t i = 0; i < COUNT_OF(ROWS); i++) {
        unsigned counted = ROWS[i].counted;
        size_t used = counted == AREAS
                          ? count_areas(level)
                          : file->lumps[counted].size / ibsp_record_size(file->format, counted);
        bool is_quake3 = file->format == FORMAT_IBSP;
        LIST_PUSH(arena, &limits,
                  (Limit){ROWS[i].name, used, is_quake3 ? ROWS[i].quake3 : ROWS[i].qfusion,
                          .roomier = is_quake3 && used <= ROWS[i].qfusion ? "qfusion" : NULL});
    }
    return limits;
}

const LevelCodec IBSP_CODEC = {
    {"entities", "shaders", "planes", "nodes", "leaves", "leafsurfaces", "leafbrushes", "models",
     "brushes", "brushsides", "vertices", "indices", "fogs", "surfaces", "lightmaps", "lightgrid",
     "visibility", "lightarray"},
    {1, 1 << IBSP_VISIBILITY, 0, IBSP_LUMPS_OF_RADIANCE},
    ibsp_read_level,
    ibsp_read_visibility,
    ibsp_store_visibility,
    entity_text_read,
    entity_text_write,
    ibsp_limits,
};
