/* The lumps of IBSP and FBSP, and the table of visibility. */
#include "compilers/formats/quake3/ibsp.h"

size_t ibsp_record_size(LevelFormat format, unsigned lump)
{
    static const size_t SIZES[2][FBSP_LUMP_COUNT] = {
        {1, 72, 16, 36, 48, 4, 4, 40, 12, 8, 44, 4, 72, 104, 49152, 8, 1, 2},
        {1, 72, 16, 36, 48, 4, 4, 40, 12, 12, 80, 4, 72, 148, 786432, 30, 1, 2},
    };
    return SIZES[format == FORMAT_FBSP][lump];
}

bool ibsp_read_visibility(Arena *arena, const LevelFile *file, const Level *level, Visibility *out,
                          Error *err)
{
    *out = (Visibility){0};
    Reader reader = {file->lumps[IBSP_VISIBILITY]};
    if (!reader.bytes.size)
        return true;
    uint64_t rows = reader_u32(&reader), row_bytes = reader_u32(&reader);
    if (reader.overrun || rows * row_bytes > reader_left(&reader) || row_bytes * 8 < rows)
        return error_set(err, ERROR_INPUT, "corrupt_level",
                         "the visibility lump is too short for its rows");
    size_t count = level->cluster_count, words = (count + 63) / 64;
    if (rows < count)
        return error_set(err, ERROR_INPUT, "corrupt_level",
                         "the visibility lump has %zu clusters, and the level has %zu",
                         (size_t)rows, count);
    *out = (Visibility){level->cluster_count, words, NEW(arena, uint64_t, count * words),
                        NEW(arena, uint64_t, count * words)};
    memset(out->audible, 0xFF, count * words * sizeof *out->audible);
    for (size_t cluster = 0; cluster < count; cluster++) {
        const uint8_t *bytes = reader_bytes(&reader, row_bytes).data;
        uint64_t *row = out->visible + cluster * words;
        for (size_t at = 0; at * 8 < count; at++)
            row[at / 8] |= (uint64_t)bytes[at] << at % 8 * 8;
        uint64_t last = UINT64_MAX >> (words * 64 - count);
        row[words - 1] &= last;
        out->audible[cluster * words + words - 1] = last;
    }
    return true;
}

void ibsp_store_visibility(Arena *arena, LevelFile *file, const Level *level,
                           const Visibility *visibility)
{
    size_t count = visibility->cluster_count ? level->cluster_count : 0, words = (count + 63) / 64;
    Buffer out = {.arena = arena};
    if (count) {
        buffer_u32(&out, (uint32_t)count);
        buffer_u32(&out, (uint32_t)(words * 8));
    }
    for (size_t cluster = 0; cluster < count; cluster++)
        for (size_t word = 0; word < words; word++)
            buffer_u64(&out, visibility->visible[cluster * visibility->row_words + word]);
    file->lumps[IBSP_VISIBILITY] = buffer_bytes(&out);
}

static const PortalForm PRT = {".prt", "PRT1", "a Quake 3 portal file, whose first line is PRT1",
                               .has_flags = true};

#define OF_BOTH \
    &PRT, .has_surfaces = true, .models_are_relative = true, .leaves_name_clusters = true, \
          .has_light_styles = true, .sample_bytes = 3

const FormatRules IBSP_RULES = {"IBSP", "IBSP", 46, IBSP_LUMP_COUNT, OF_BOTH};
const FormatRules FBSP_RULES = {"FBSP", "FBSP", 1, FBSP_LUMP_COUNT, OF_BOTH};
