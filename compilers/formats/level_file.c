#include "compilers/formats/level_file.h"

#include "compilers/formats/file_kind.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/loader.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/formats/text/entity_text.h"
#include "compilers/formats/text/keyvalues.h"

/* Every format keeps its entities first. */
enum { ENTITIES = 0, EXTENSION_ENTRY_BYTES = EXTENSION_NAME_BYTES + 8 };

/* What the formats of one engine have in common. */
typedef struct {
    const char *lump_names[MOST_LUMPS];
    uint32_t parts[PART_LIGHTING + 1]; /* bit sets of lumps */
    bool (*read_level)(Arena *, const LevelFile *, Level *, Error *);
    bool (*read_visibility)(Arena *, const LevelFile *, const Level *, Visibility *, Error *);
    void (*store_visibility)(Arena *, LevelFile *, const Level *, const Visibility *);
    bool (*read_entities)(Arena *, Bytes, EntityList *, Error *);
    Bytes (*write_entities)(Arena *, const EntityList *);
    bool (*read_tree)(Arena *, const LevelFile *, Level *, Error *); /* NULL if no quicker */
} Codec;

static bool read_kerosene_visibility(Arena *arena, const LevelFile *file, const Level *level,
                                     Visibility *out, Error *err)
{
    return kbsp_read_visibility(arena, file->lumps[LUMP_VISIBILITY], level->cluster_count, out,
                                err);
}

static void store_kerosene_visibility(Arena *arena, LevelFile *file, const Level *level,
                                      const Visibility *visibility)
{
    file->lumps[LUMP_VISIBILITY] =
        level->cluster_count ? kbsp_write_visibility(arena, visibility) : (Bytes){0};
}

static const Codec KEROSENE = {
    {"entities",   "planes",         "vertices",  "edges",           "surfedges",      "faces",
     "nodes",      "leaves",         "leaffaces", "leafbrushes",     "models",         "brushes",
     "brushsides", "texinfo",        "texdata",   "texdata_strings", "visibility",     "lighting",
     "acoustics",  "acoustic_leafs", "sections",  "face_sections",   "brush_sections", "cubemaps"},
    {1 << ENTITIES, LUMPS_OF_UMBRA, LUMPS_OF_RESONANCE, LUMPS_OF_RADIANCE},
    kbsp_read_level,
    read_kerosene_visibility,
    store_kerosene_visibility,
    entities_read,
    entities_write,
    kbsp_read_tree,
};

static const Codec QUAKE = {
    {"entities", "planes", "textures", "vertices", "visibility", "nodes", "texinfo", "faces",
     "lighting", "clipnodes", "leaves", "marksurfaces", "edges", "surfedges", "models"},
    {1 << ENTITIES, 1 << QUAKE_VISIBILITY | 1 << QUAKE_LEAVES, 0,
     1 << QUAKE_FACES | 1 << QUAKE_LIGHTING},
    quake_read_level,
    quake_read_visibility,
    quake_store_visibility,
    entity_text_read,
    entity_text_write,
    quake_read_tree,
};

static const Codec QUAKE3 = {
    {"entities", "shaders", "planes", "nodes", "leaves", "leafsurfaces", "leafbrushes", "models",
     "brushes", "brushsides", "vertices", "indices", "fogs", "surfaces", "lightmaps", "lightgrid",
     "visibility", "lightarray"},
    {1 << ENTITIES, 1 << IBSP_VISIBILITY, 0, IBSP_LUMPS_OF_RADIANCE},
    ibsp_read_level,
    ibsp_read_visibility,
    ibsp_store_visibility,
    entity_text_read,
    entity_text_write,
};

typedef struct {
    const char *name, *tag;
    uint32_t version; /* follows the tag, unless 0 */
    unsigned lump_count;
    const Codec *codec;
} Format;

static const Format FORMATS[] = {
    [FORMAT_KBSP] = {"KBSP", "KROS", 2, LUMP_COUNT, &KEROSENE},
    [FORMAT_BSP29] = {"BSP29", "\x1D\0\0", 0, QUAKE_LUMP_COUNT, &QUAKE},
    [FORMAT_BSP2] = {"BSP2", "BSP2", 0, QUAKE_LUMP_COUNT, &QUAKE},
    [FORMAT_2PSB] = {"2PSB", "2PSB", 0, QUAKE_LUMP_COUNT, &QUAKE},
    [FORMAT_BSP30] = {"BSP30", "\x1E\0\0", 0, QUAKE_LUMP_COUNT, &QUAKE},
    [FORMAT_IBSP] = {"IBSP", "IBSP", 46, IBSP_LUMP_COUNT, &QUAKE3},
    [FORMAT_FBSP] = {"FBSP", "FBSP", 1, FBSP_LUMP_COUNT, &QUAKE3},
};

const char *level_format_name(LevelFormat format)
{
    return FORMATS[format].name;
}

const char *level_lump_name(LevelFormat format, unsigned lump)
{
    return lump < FORMATS[format].lump_count ? FORMATS[format].codec->lump_names[lump] : NULL;
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

/* A .kbsp gives each lump a version and a tag too, and ends with its revision. */
static size_t header_size(LevelFormat format)
{
    size_t count = FORMATS[format].lump_count;
    return (FORMATS[format].version ? 8 : 4) + (format == FORMAT_KBSP ? 16 * count + 4 : 8 * count);
}

static bool read_format(Reader *reader, LevelFormat *out, Error *err)
{
    Bytes tag = reader_bytes(reader, 4);
    for (*out = 0; *out < COUNT_OF(FORMATS); ++*out) {
        const Format *format = &FORMATS[*out];
        if (!bytes_equal(tag, (Bytes){(const uint8_t *)format->tag, 4}))
            continue;
        uint32_t version = format->version ? reader_u32(reader) : 0;
        if (version != format->version && !reader->overrun)
            return error_set(err, ERROR_INPUT, "corrupt_level",
                             "the level has %s version %u, and only version %u is known",
                             format->name, version, format->version);
        return reader->bytes.size >= header_size(*out)
               || error_set(err, ERROR_INPUT, "corrupt_level", "the level's header is cut short");
    }
    const char *kind = file_kind(reader->bytes);
    return error_set(err, ERROR_INPUT, "corrupt_level",
                     "this is %s, not a compiled level of Kerosene, Quake, Half-Life or Quake 3",
                     kind ? kind : "another kind of file");
}

/* Reads an offset and a length. False if they leave the file. */
static bool read_place(Reader *reader, Bytes *out)
{
    uint64_t offset = reader_u32(reader), size = reader_u32(reader);
    bool inside = offset + size <= reader->bytes.size;
    *out = (Bytes){reader->bytes.data + (inside ? offset : 0), size};
    return inside;
}

static bool read_extensions(Reader reader, LevelFile *out, Error *err)
{
    if (reader.offset > reader.bytes.size || !bytes_start_with(reader_bytes(&reader, 4), "BSPX"))
        return true;
    out->extension_count = reader_count(&reader, EXTENSION_ENTRY_BYTES);
    if (reader.overrun || out->extension_count > MOST_EXTENSIONS)
        return error_set(err, ERROR_INPUT, "corrupt_level",
                         "the BSPX lump is cut short, or lists more than %d others",
                         MOST_EXTENSIONS);
    for (uint32_t i = 0; i < out->extension_count; i++) {
        out->extensions[i].name = (const char *)reader_bytes(&reader, EXTENSION_NAME_BYTES).data;
        if (!read_place(&reader, &out->extensions[i].data))
            return error_set(err, ERROR_INPUT, "corrupt_level",
                             "BSPX lump %u runs past the end of the file", i);
    }
    return true;
}

static bool holds_entities(Bytes lump)
{
    return lump.size && memmem(lump.data, lump.size, "\"classname\"", strlen("\"classname\""));
}

static void swap_first_lumps(LevelFile *file)
{
    Bytes first = file->lumps[0];
    file->lumps[0] = file->lumps[1];
    file->lumps[1] = first;
}

bool level_file_open(Bytes bytes, LevelFile *out, Error *err)
{
    *out = (LevelFile){0};
    Reader reader = {bytes};
    if (!read_format(&reader, &out->format, err))
        return false;
    size_t end = header_size(out->format);
    for (unsigned lump = 0; lump < FORMATS[out->format].lump_count; lump++) {
        Bytes *place = &out->lumps[lump];
        /* Classic tools leave anything in the offset of an empty lump. */
        if (!read_place(&reader, place) && (place->size || out->format == FORMAT_KBSP))
            return lump_corrupt(err, out->format, lump, "runs past the end of the file");
        size_t own_end = (size_t)(place->data - bytes.data) + place->size;
        end = own_end > end ? own_end : end;
        reader_bytes(&reader, out->format == FORMAT_KBSP ? 8 : 0);
    }
    if (out->format == FORMAT_KBSP) {
        out->revision = reader_u32(&reader);
        return true;
    }
    out->swapped = out->format == FORMAT_BSP30 && !holds_entities(out->lumps[0])
                   && holds_entities(out->lumps[1]);
    if (out->swapped)
        swap_first_lumps(out);
    return read_extensions((Reader){bytes, padded(end)}, out, err);
}

/* Writes the offset and length of what will be appended at `*end`. */
static void write_place(Buffer *out, size_t *end, Bytes data)
{
    buffer_u32(out, (uint32_t)padded(*end));
    buffer_u32(out, (uint32_t)data.size);
    *end = padded(*end) + data.size;
}

static void write_header(Buffer *out, const LevelFile *file)
{
    const Format *format = &FORMATS[file->format];
    buffer_append(out, format->tag, 4);
    if (format->version)
        buffer_u32(out, format->version);
    size_t end = header_size(file->format);
    for (unsigned lump = 0; lump < format->lump_count; lump++) {
        write_place(out, &end, file->lumps[lump]);
        if (file->format != FORMAT_KBSP)
            continue;
        bool tagged = file->lumps[lump].size && (lump == LUMP_ACOUSTICS || lump == LUMP_CUBEMAPS);
        buffer_u32(out, tagged);
        buffer_append(out, !tagged ? "\0\0\0" : lump == LUMP_ACOUSTICS ? "ACST" : "KCUB", 4);
    }
    if (file->format == FORMAT_KBSP)
        buffer_u32(out, file->revision);
}

typedef struct {
    Arena *arena;
    BytesList pieces;
    size_t size;
} Layout;

static void append_aligned(Layout *layout, Bytes data)
{
    LIST_PUSH(layout->arena, &layout->pieces,
              (Bytes){(const uint8_t *)"\0\0\0", padded(layout->size) - layout->size});
    LIST_PUSH(layout->arena, &layout->pieces, data);
    layout->size = padded(layout->size) + data.size;
}

static void append_extensions(Layout *layout, const LevelFile *file)
{
    Buffer directory = {.arena = layout->arena};
    buffer_text(&directory, "BSPX");
    buffer_u32(&directory, file->extension_count);
    size_t end = padded(layout->size) + directory.size
                 + (size_t)file->extension_count * EXTENSION_ENTRY_BYTES;
    for (uint32_t i = 0; i < file->extension_count; i++) {
        buffer_append(&directory, file->extensions[i].name, EXTENSION_NAME_BYTES);
        write_place(&directory, &end, file->extensions[i].data);
    }
    append_aligned(layout, buffer_bytes(&directory));
    for (uint32_t i = 0; i < file->extension_count; i++)
        append_aligned(layout, file->extensions[i].data);
}

BytesList level_file_pieces(Arena *arena, const LevelFile *file)
{
    LevelFile stored = *file;
    if (stored.swapped)
        swap_first_lumps(&stored);
    Layout layout = {arena};
    Buffer header = {.arena = arena};
    write_header(&header, &stored);
    append_aligned(&layout, buffer_bytes(&header));
    for (unsigned lump = 0; lump < FORMATS[file->format].lump_count; lump++)
        append_aligned(&layout, stored.lumps[lump]);
    if (file->extension_count)
        append_extensions(&layout, file);
    return layout.pieces;
}

Bytes level_file_write(Arena *arena, const LevelFile *file)
{
    BytesList pieces = level_file_pieces(arena, file);
    size_t size = 0;
    for (size_t i = 0; i < pieces.count; i++)
        size += pieces.items[i].size;
    Buffer out = {.arena = arena, .data = arena_take(arena, size, 1), .capacity = size};
    for (size_t i = 0; i < pieces.count; i++)
        buffer_append(&out, pieces.items[i].data, pieces.items[i].size);
    return buffer_bytes(&out);
}

/* Engines prefer these to the lighting lump, or read that lump through them. */
static bool describes_lighting(const Extension *extension)
{
    static const char *const PREFIXES[] = {"RGBLIGHTING", "LIGHTING", "LIGHTGRID", "LM",
                                           "DECOUPLED_LM"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (strncmp(extension->name, PREFIXES[i], strlen(PREFIXES[i])) == 0)
            return true;
    return false;
}

static void overlay(LevelFile *file, const LevelFile *from, LevelPart part)
{
    for (unsigned lump = 0; lump < MOST_LUMPS; lump++)
        if (FORMATS[file->format].codec->parts[part] >> lump & 1)
            file->lumps[lump] = from->lumps[lump];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < file->extension_count; i++)
        if (part != PART_LIGHTING || !describes_lighting(&file->extensions[i]))
            file->extensions[kept++] = file->extensions[i];
    file->extension_count = kept;
}

bool level_file_overlay_bytes(LevelFile *file, Bytes from, LevelPart part, Error *err)
{
    LevelFile layer;
    if (!level_file_open(from, &layer, err))
        return false;
    if (layer.format != file->format)
        return error_set(err, ERROR_INPUT, "corrupt_level", "lumps of %s do not fit a level of %s",
                         level_format_name(layer.format), level_format_name(file->format));
    overlay(file, &layer, part);
    return true;
}

Bytes level_file_write_part(Arena *arena, const LevelFile *file, LevelPart part)
{
    LevelFile alone = {.format = file->format, .revision = file->revision};
    overlay(&alone, file, part);
    return level_file_write(arena, &alone);
}

bool level_file_read_level(Arena *arena, const LevelFile *file, Level *out, Error *err)
{
    return FORMATS[file->format].codec->read_level(arena, file, out, err);
}

bool level_file_read_tree(Arena *arena, const LevelFile *file, Level *out, Error *err)
{
    const Codec *codec = FORMATS[file->format].codec;
    return (codec->read_tree ? codec->read_tree : codec->read_level)(arena, file, out, err);
}

bool level_file_read_visibility(Arena *arena, const LevelFile *file, const Level *level,
                                Visibility *out, Error *err)
{
    return FORMATS[file->format].codec->read_visibility(arena, file, level, out, err);
}

void level_file_store_visibility(Arena *arena, LevelFile *file, const Level *level,
                                 const Visibility *visibility)
{
    FORMATS[file->format].codec->store_visibility(arena, file, level, visibility);
}

bool level_file_read_entities(Arena *arena, const LevelFile *file, EntityList *out, Error *err)
{
    return FORMATS[file->format].codec->read_entities(arena, file->lumps[ENTITIES], out, err);
}

void level_file_store_entities(Arena *arena, LevelFile *file, const EntityList *entities)
{
    file->lumps[ENTITIES] = FORMATS[file->format].codec->write_entities(arena, entities);
}
