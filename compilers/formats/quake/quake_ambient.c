#include "compilers/formats/quake/quake_ambient.h"

#include "base/text.h"
#include "compilers/formats/quake/quake_bsp.h"

enum {
    TEXTURE_AT = 32,
    FLAGS_AT = 36,
    NARROW_TEXINFO_AT = 10,
    WIDE_TEXINFO_AT = 16,
    NAME_BYTES = 16
};

/* The bit of the Ambient that it is a source of, or 0. */
static uint8_t source_of_name(const char *name)
{
    if (text_starts_any_case(name, "sky"))
        return 1 << AMBIENT_SKY;
    if (name[0] != '*' && name[0] != '!')
        return 0;
    if (text_starts_any_case(name + 1, "lava"))
        return 1 << AMBIENT_LAVA;
    if (text_starts_any_case(name + 1, "slime"))
        return 1 << AMBIENT_SLIME;
    bool is_water =
        text_starts_any_case(name + 1, "water") || text_starts_any_case(name + 1, "04wat");
    return is_water ? 1 << AMBIENT_WATER : 0;
}

/* A field of a record, or UINT32_MAX outside the lump. */
static uint32_t field(const LevelFile *file, QuakeLump lump, size_t record, size_t at, bool is_wide)
{
    at += record * quake_record_size(file->format, lump);
    if (at + (is_wide ? 4 : 2) > file->lumps[lump].size)
        return UINT32_MAX;
    Reader reader = {file->lumps[lump], at};
    return is_wide ? reader_u32(&reader) : reader_u16(&reader);
}

static uint8_t sound_of_texture(const LevelFile *file, size_t texture, unsigned muted)
{
    Bytes lump = file->lumps[QUAKE_TEXTURES];
    size_t offset = field(file, QUAKE_TEXTURES, 0, 4 + 4 * texture, true);
    char name[NAME_BYTES + 1] = "";
    if (offset + NAME_BYTES <= lump.size)
        memcpy(name, lump.data + offset, NAME_BYTES);
    uint8_t source = source_of_name(name) & ~muted;
    /* Quake has no sound for slime, so that plays water's. */
    return source == 1 << AMBIENT_SLIME ? 1 << AMBIENT_WATER : source;
}

const uint8_t *quake_cluster_sounds(Arena *arena, const LevelFile *file, const Level *level,
                                    unsigned muted)
{
    size_t count = file->lumps[QUAKE_TEXINFO].size / quake_record_size(file->format, QUAKE_TEXINFO);
    uint8_t *of_texinfo = NEW(arena, uint8_t, count);
    for (size_t i = 0; i < count; i++)
        if (!(field(file, QUAKE_TEXINFO, i, FLAGS_AT, true) & QUAKE_SILENT))
            of_texinfo[i] =
                sound_of_texture(file, field(file, QUAKE_TEXINFO, i, TEXTURE_AT, true), muted);

    bool is_wide = quake_is_wide(file->format);
    uint8_t *sounds = NEW(arena, uint8_t, level->cluster_count);
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        for (uint32_t k = 0; k < leaf->faces.count && leaf->cluster != NO_CLUSTER; k++) {
            uint32_t face = field(file, QUAKE_MARKS, leaf->faces.first + k, 0, is_wide);
            uint32_t texinfo = field(file, QUAKE_FACES, face,
                                     is_wide ? WIDE_TEXINFO_AT : NARROW_TEXINFO_AT, is_wide);
            sounds[leaf->cluster] |= texinfo < count ? of_texinfo[texinfo] : 0;
        }
    }
    return sounds;
}
