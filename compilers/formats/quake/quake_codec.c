/* The functions of these formats in one row, and the limits of the formats and their engines. */
#include "compilers/formats/quake/quake_bsp.h"

#include "compilers/formats/quake/lightmap_pages.h"
#include "compilers/formats/text/entity_text.h"

enum { ANY = INT32_MAX, KIB = 1 << 10, MIB = 1 << 20 };

/* What is counted, where that is not a lump's records. */
enum { WORLD_LEAVES = QUAKE_LUMP_COUNT, WORLD_FACES, TEXTURE_COUNT, LIGHTMAP_SIDE, LIGHTMAP_PAGES };

typedef struct {
    const char *name;
    unsigned counted;
    size_t quake[2], goldsrc[2], wide; /* the pairs are a Limit's `most` and `original` */
} Row;

/* Quake's `most` is what QuakeSpasm loads, or for models DarkPlaces. Half-Life's is the width of
 * the field, or the size of a table in the engine, and its `original` is what Half-Life itself
 * draws, or else what SDHLT allows. */
static const Row ROWS[] = {
    {"planes", QUAKE_PLANES, {65535, 32767}, {32767}, ANY},
    {"vertices", QUAKE_VERTICES, {65535}, {65535}, ANY},
    {"nodes", QUAKE_NODES, {32767}, {32767}, ANY},
    {"leaves", QUAKE_LEAVES, {32767}, {32760}, ANY},
    {"leaves in the world", WORLD_LEAVES, {32767, 8192}, {8192}, ANY},
    {"faces", QUAKE_FACES, {65535, 32767}, {65535}, ANY},
    {"faces in the world", WORLD_FACES, {65535}, {65535, 32768}, ANY},
    {"faces listed in leaves", QUAKE_MARKS, {65535, 32767}, {65535}, ANY},
    {"clip nodes", QUAKE_CLIP_NODES, {65520, 32767}, {32767}, ANY},
    {"texture mappings", QUAKE_TEXINFO, {32767, 4096}, {32767}, ANY},
    {"textures", TEXTURE_COUNT, {ANY, 512}, {4096}, ANY},
    {"models", QUAKE_MODELS, {8192, 256}, {512}, 8192},
    {"light samples along a face", LIGHTMAP_SIDE, {126, 17}, {17}, 126},
    {"lightmap pages", LIGHTMAP_PAGES, {ANY, 64}, {ANY, 64}, ANY},
    {"bytes of textures", QUAKE_TEXTURES, {ANY}, {ANY, 32 * MIB}, ANY},
    {"bytes of light", QUAKE_LIGHTING, {ANY, MIB}, {ANY, 48 * MIB}, ANY},
    {"bytes of visibility", QUAKE_VISIBILITY, {ANY, MIB}, {ANY, 8 * MIB}, ANY},
    {"bytes of entities", QUAKE_ENTITIES, {ANY, 64 * KIB}, {ANY, 2 * MIB}, ANY},
};

static size_t longest_lightmap_side(const Level *level)
{
    uint32_t longest = 0;
    for (size_t i = 0; i < level->faces.count; i++)
        for (int row = 0; row < 2; row++)
            if (level->faces.items[i].lightmap_size[row] > longest)
                longest = level->faces.items[i].lightmap_size[row];
    return longest;
}

static size_t count_of(Arena *arena, const LevelFile *file, const Level *level, unsigned counted)
{
    switch (counted) {
    case WORLD_LEAVES:
        return quake_row_leaves(file);
    case WORLD_FACES:
        return level->models.count ? level->models.items[0].faces.count : 0;
    case LIGHTMAP_PAGES:
        return lightmap_pages_count(arena, level);
    case TEXTURE_COUNT:
        return level->materials.count;
    case LIGHTMAP_SIDE:
        return longest_lightmap_side(level);
    default:
        return file->lumps[counted].size / quake_record_size(file->format, (QuakeLump)counted);
    }
}

static LimitList quake_limits(Arena *arena, const LevelFile *file, const Level *level)
{
    LimitList limits = {0};
    for (const Row *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++) {
        const size_t *pair = quake_is_wide(file->format)    ? (size_t[]){row->wide, 0}
                             : file->format == FORMAT_BSP30 ? row->goldsrc
                                                            : row->quake;
        /* The engines that read the wide formats make as many as they need. */
        if (row->counted == LIGHTMAP_PAGES && quake_is_wide(file->format))
            continue;
        size_t used = count_of(arena, file, level, row->counted);
        LIST_PUSH(arena, &limits,
                  (Limit){row->name, used, pair[0], pair[1], used <= row->wide ? "bsp2" : NULL});
        if (row->counted == LIGHTMAP_PAGES && used > pair[1])
            limits.items[limits.count - 1].advice = lightmap_pages_advice(arena, level, pair[1]);
    }
    return limits;
}

const LevelCodec QUAKE_CODEC = {
    {"entities", "planes", "textures", "vertices", "visibility", "nodes", "texinfo", "faces",
     "lighting", "clipnodes", "leaves", "marksurfaces", "edges", "surfedges", "models"},
    {1, 1 << QUAKE_VISIBILITY | 1 << QUAKE_LEAVES, 0, 1 << QUAKE_FACES | 1 << QUAKE_LIGHTING},
    quake_read_level,
    quake_read_visibility,
    quake_store_visibility,
    entity_text_read,
    entity_text_write,
    quake_limits,
    quake_read_tree,
};
