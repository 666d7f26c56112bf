/* The visibility of Quake's formats: a packed row for each leaf, with a bit for each leaf. */
#include "compilers/core/geometry/bits.h"
#include "compilers/formats/loader.h"
#include "compilers/formats/packed_rows.h"
#include "compilers/formats/quake/quake_ambient.h"
#include "compilers/formats/quake/quake_bsp.h"

enum {
    ROW_LEAVES_AT = 52, /* in a model */
    ROW_OFFSET_AT = 4,  /* in a leaf */
    /* With more rows than this, several share a cluster, which keeps the table within 128 MiB. */
    MOST_CLUSTERS = 32768,
};

static const uint32_t SEES_ALL = UINT32_MAX;

uint32_t quake_row_leaves(const LevelFile *file)
{
    return reader_u32(&(Reader){file->lumps[QUAKE_MODELS], ROW_LEAVES_AT});
}

static uint32_t row_offset(const LevelFile *file, size_t leaf)
{
    size_t at = leaf * quake_record_size(file->format, QUAKE_LEAVES) + ROW_OFFSET_AT;
    return reader_u32(&(Reader){file->lumps[QUAKE_LEAVES], at});
}

bool quake_read_clusters(Arena *arena, const LevelFile *file, Level *level, Error *err)
{
    uint32_t leaves = quake_row_leaves(file), count = 0;
    size_t size = file->lumps[QUAKE_VISIBILITY].size;
    IndexTable rows = {.arena = arena};
    for (uint32_t leaf = 1; leaf <= leaves; leaf++) {
        uint32_t offset = row_offset(file, leaf), row = count;
        if (size && offset != SEES_ALL && offset >= size)
            return error_set(err, ERROR_INPUT, "corrupt_level",
                             "record %u of the leaves lump points past the visibility lump", leaf);
        if (size && !index_table_get(&rows, offset, &row))
            index_table_add(&rows, offset, row);
        count += row == count;
        level->leaves.items[leaf].cluster = (int32_t)row;
    }
    uint32_t sharing = size ? count / (MOST_CLUSTERS + 1) + 1 : 1;
    for (uint32_t leaf = 1; leaf <= leaves && sharing > 1; leaf++)
        level->leaves.items[leaf].cluster /= (int32_t)sharing;
    level->cluster_count = (count + sharing - 1) / sharing;
    return true;
}

/* Adds the cluster of each leaf in the packed row to `row`. */
static void unpack_row(Reader *reader, const Level *level, uint32_t leaves, uint64_t *row)
{
    for (size_t first = 0; first < leaves && !reader->overrun;) {
        unsigned byte = reader_u8(reader), run = byte ? 1 : reader_u8(reader);
        for (; byte; byte &= byte - 1) {
            size_t leaf = 1 + first + (size_t)__builtin_ctz(byte);
            if (leaf <= leaves)
                bits_add(row, (size_t)level->leaves.items[leaf].cluster);
        }
        first += 8 * (size_t)run;
    }
}

bool quake_read_visibility(Arena *arena, const LevelFile *file, const Level *level, Visibility *out,
                           Error *err)
{
    Bytes lump = file->lumps[QUAKE_VISIBILITY];
    *out = (Visibility){0};
    if (!lump.size)
        return true;
    size_t count = level->cluster_count, words = (count + 63) / 64, unpacked = 0;
    uint64_t *table = NEW(arena, uint64_t, count * words);
    *out = (Visibility){level->cluster_count, words, table, table};
    IndexTable done = {.arena = arena};
    for (uint32_t leaf = 1, leaves = quake_row_leaves(file), earlier; leaf <= leaves; leaf++) {
        uint32_t offset = row_offset(file, leaf);
        if (index_table_get(&done, offset, &earlier))
            continue;
        index_table_add(&done, offset, leaf);
        uint64_t *row = table + (size_t)level->leaves.items[leaf].cluster * words;
        if (offset == SEES_ALL) {
            for (size_t cluster = 0; cluster < count; cluster++)
                bits_add(row, cluster);
            continue;
        }
        Reader reader = {lump, offset};
        unpack_row(&reader, level, leaves, row);
        unpacked += reader.offset - offset;
        if (reader.overrun || unpacked > 2 * lump.size)
            return lump_corrupt(err, file->format, QUAKE_VISIBILITY,
                                "has a row that runs past its end, or into other rows");
    }
    return true;
}

/* Some of a row's bits. */
typedef struct {
    uint64_t bits;
    size_t word;
} Span;

/* The bits of each cluster's leaves, which mostly lie together: cluster c has `spans[first[c]]` up
 * to `spans[end[c]]`. */
typedef struct {
    uint32_t *first, *end;
    Span *spans;
} Members;

static Members list_members(Arena *arena, const Level *level, uint32_t leaves)
{
    uint32_t *first = NEW(arena, uint32_t, level->cluster_count + 1);
    for (uint32_t leaf = 1; leaf <= leaves; leaf++)
        first[level->leaves.items[leaf].cluster + 1]++;
    for (uint32_t cluster = 0; cluster < level->cluster_count; cluster++)
        first[cluster + 1] += first[cluster];
    Members members = {first, arena_copy(arena, first, level->cluster_count, sizeof *first),
                       NEW(arena, Span, leaves)};
    for (uint32_t bit = 0; bit < leaves; bit++) {
        int32_t cluster = level->leaves.items[bit + 1].cluster;
        uint32_t *end = &members.end[cluster];
        *end += *end == first[cluster] || members.spans[*end - 1].word != bit / 64;
        members.spans[*end - 1].word = bit / 64;
        members.spans[*end - 1].bits |= (uint64_t)1 << bit % 64;
    }
    return members;
}

/* Sets a bit for each leaf that the cluster sees, and returns the sounds that those make. */
static unsigned expand_row(const Visibility *visibility, uint32_t cluster, Members members,
                           const uint8_t *sounds, uint64_t *row)
{
    const uint64_t *seen = visibility->visible + cluster * visibility->row_words;
    unsigned heard = 0;
    for (size_t word = 0; word < visibility->row_words; word++) {
        for (uint64_t rest = seen[word]; rest; rest &= rest - 1) {
            size_t other = 64 * word + (size_t)__builtin_ctzll(rest);
            heard |= sounds[other];
            for (uint32_t i = members.first[other]; i < members.end[other]; i++)
                row[members.spans[i].word] |= members.spans[i].bits;
        }
    }
    return heard;
}

void quake_store_visibility(Arena *arena, LevelFile *file, const Level *level,
                            const Visibility *visibility)
{
    uint32_t leaves = quake_row_leaves(file);
    size_t size = quake_record_size(file->format, QUAKE_LEAVES), words = bits_words(leaves);
    Members members = list_members(arena, level, leaves);
    const uint8_t *sounds = quake_cluster_sounds(arena, file, level, visibility->muted_sounds);
    uint64_t *row = NEW(arena, uint64_t, words);
    Buffer records = {.arena = arena}, rows = {.arena = arena};
    buffer_append(&records, file->lumps[QUAKE_LEAVES].data, file->lumps[QUAKE_LEAVES].size);
    IndexTable stored = {.arena = arena};
    index_table_reserve(&stored, visibility->cluster_count);
    uint32_t *offsets = NEW(arena, uint32_t, visibility->cluster_count);
    unsigned *heard = NEW(arena, unsigned, visibility->cluster_count);
    for (uint32_t cluster = 0; cluster < visibility->cluster_count; cluster++) {
        memset(row, 0, words * sizeof *row);
        heard[cluster] = expand_row(visibility, cluster, members, sounds, row);
        offsets[cluster] = packed_row_store(&rows, &stored, row, (leaves + 7) / 8);
    }
    for (size_t leaf = 1; leaf <= leaves; leaf++) {
        int32_t cluster = level->leaves.items[leaf].cluster;
        buffer_patch_u32(&records, leaf * size + ROW_OFFSET_AT, offsets[cluster]);
        for (size_t sound = 0; sound < AMBIENT_COUNT; sound++)
            records.data[(leaf + 1) * size - AMBIENT_COUNT + sound] =
                heard[cluster] >> sound & 1 ? 255 : 0;
    }
    file->lumps[QUAKE_VISIBILITY] = buffer_bytes(&rows);
    file->lumps[QUAKE_LEAVES] = buffer_bytes(&records);
}
