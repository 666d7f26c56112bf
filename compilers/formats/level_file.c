#include "compilers/formats/level_file.h"

#include "compilers/formats/file_kind.h"

#include <assert.h>

/* Every format keeps its entities first. */
enum { ENTITIES = 0, EXTENSION_ENTRY_BYTES = EXTENSION_NAME_BYTES + 8 };

const char *level_lump_name(LevelFormat format, unsigned lump)
{
    return lump < format->lump_count ? level_codec(format)->lump_names[lump] : NULL;
}

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static size_t header_size(LevelFormat format)
{
    size_t count = format->lump_count;
    return (format->version ? 8 : 4) + (level_codec(format)->lump_tag ? 16 * count + 4 : 8 * count);
}

static LevelFormat format_of_tag(Bytes tag)
{
    for (Target target = 0; target < TARGET_COUNT; target++) {
        LevelFormat formats[] = {target_rules(target)->format, target_rules(target)->older_format};
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            if (formats[i] && bytes_equal(tag, (Bytes){(const uint8_t *)formats[i]->tag, 4}))
                return formats[i];
    }
    return NULL;
}

static bool read_format(Reader *reader, LevelFormat *out, Error *err)
{
    LevelFormat format = *out = format_of_tag(reader_bytes(reader, 4));
    if (!format) {
        const char *kind = file_kind(reader->bytes);
        error_set(err, ERROR_INPUT, "corrupt_level",
                  "this is %s, not a compiled level of Kerosene, Quake, Half-Life or Quake 3",
                  kind ? kind : "another kind of file");
        return false;
    }
    uint32_t version = format->version ? reader_u32(reader) : 0;
    if (version != format->version && !reader->overrun)
        return error_set(err, ERROR_INPUT, "corrupt_level",
                         "the level has %s version %u, and only version %u is known", format->name,
                         version, format->version);
    return reader->bytes.size >= header_size(format)
           || error_set(err, ERROR_INPUT, "corrupt_level", "the level's header is cut short");
}

bool lump_corrupt(Error *err, LevelFormat format, unsigned lump, const char *fault)
{
    return error_set(err, ERROR_INPUT, "corrupt_level", "the %s lump %s",
                     level_lump_name(format, lump), fault);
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
    const char *game = file_kind_other_game(bytes);
    if (game)
        return error_set(err, ERROR_INPUT, "other_game",
                         "this is a level of %s, and kiln reads only those of Kerosene, Quake, "
                         "Half-Life and Quake 3",
                         game);
    if (!read_format(&reader, &out->format, err))
        return false;
    size_t end = header_size(out->format);
    for (unsigned lump = 0; lump < out->format->lump_count; lump++) {
        Bytes *place = &out->lumps[lump];
        /* Classic tools leave anything in the offset of an empty lump. */
        if (!read_place(&reader, place) && (place->size || level_codec(out->format)->lump_tag))
            return lump_corrupt(err, out->format, lump, "runs past the end of the file");
        size_t own_end = (size_t)(place->data - bytes.data) + place->size;
        end = own_end > end ? own_end : end;
        reader_bytes(&reader, level_codec(out->format)->lump_tag ? 8 : 0);
    }
    if (level_codec(out->format)->lump_tag) {
        out->revision = reader_u32(&reader);
        return true;
    }
    out->swapped = out->format->may_swap_first_lumps && !holds_entities(out->lumps[0])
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
    LevelFormat format = file->format;
    buffer_append(out, format->tag, 4);
    if (format->version)
        buffer_u32(out, format->version);
    size_t end = header_size(file->format);
    for (unsigned lump = 0; lump < format->lump_count; lump++) {
        write_place(out, &end, file->lumps[lump]);
        if (!level_codec(format)->lump_tag)
            continue;
        const char *tag = file->lumps[lump].size ? level_codec(format)->lump_tag(lump) : NULL;
        buffer_u32(out, tag != NULL);
        buffer_append(out, tag ? tag : "\0\0\0", 4);
    }
    if (level_codec(file->format)->lump_tag)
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
    for (unsigned lump = 0; lump < file->format->lump_count; lump++)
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

Bytes level_file_extension(const LevelFile *file, const char name[EXTENSION_NAME_BYTES])
{
    for (uint32_t i = 0; i < file->extension_count; i++)
        if (strncmp(file->extensions[i].name, name, EXTENSION_NAME_BYTES) == 0)
            return file->extensions[i].data;
    return (Bytes){0};
}

void level_file_add_extension(LevelFile *file, const char name[EXTENSION_NAME_BYTES], Bytes data)
{
    assert(file->extension_count < MOST_EXTENSIONS);
    file->extensions[file->extension_count++] = (Extension){name, data};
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

/* False if the extensions do not fit. */
static bool overlay(LevelFile *file, const LevelFile *from, LevelPart part)
{
    for (unsigned lump = 0; lump < MOST_LUMPS; lump++)
        if (level_codec(file->format)->parts[part] >> lump & 1)
            file->lumps[lump] = from->lumps[lump];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < file->extension_count; i++)
        if (part != PART_LIGHTING || !describes_lighting(&file->extensions[i]))
            file->extensions[kept++] = file->extensions[i];
    file->extension_count = kept;
    for (uint32_t i = 0; part == PART_LIGHTING && i < from->extension_count; i++) {
        if (!describes_lighting(&from->extensions[i]))
            continue;
        if (file->extension_count == MOST_EXTENSIONS)
            return false;
        level_file_add_extension(file, from->extensions[i].name, from->extensions[i].data);
    }
    return true;
}

bool level_file_overlay_bytes(LevelFile *file, Bytes from, LevelPart part, Error *err)
{
    LevelFile layer;
    if (!level_file_open(from, &layer, err))
        return false;
    if (layer.format != file->format)
        return error_set(err, ERROR_INPUT, "corrupt_level", "lumps of %s do not fit a level of %s",
                         layer.format->name, file->format->name);
    return overlay(file, &layer, part)
           || error_set(err, ERROR_INPUT, "corrupt_level",
                        "with its light, the level would have more than %d BSPX lumps",
                        MOST_EXTENSIONS);
}

Bytes level_file_write_part(Arena *arena, const LevelFile *file, LevelPart part)
{
    LevelFile alone = {.format = file->format, .revision = file->revision};
    overlay(&alone, file, part);
    return level_file_write(arena, &alone);
}

bool level_file_read_level(Arena *arena, const LevelFile *file, Level *out, Error *err)
{
    return level_codec(file->format)->read_level(arena, file, out, err);
}

bool level_file_read_tree(Arena *arena, const LevelFile *file, Level *out, Error *err)
{
    const LevelCodec *codec = level_codec(file->format);
    return (codec->read_tree ? codec->read_tree : codec->read_level)(arena, file, out, err);
}

bool level_file_read_visibility(Arena *arena, const LevelFile *file, const Level *level,
                                Visibility *out, Error *err)
{
    return level_codec(file->format)->read_visibility(arena, file, level, out, err);
}

void level_file_store_visibility(Arena *arena, LevelFile *file, const Level *level,
                                 const Visibility *visibility)
{
    level_codec(file->format)->store_visibility(arena, file, level, visibility);
}

bool level_file_read_entities(Arena *arena, const LevelFile *file, EntityList *out, Error *err)
{
    return level_codec(file->format)->read_entities(arena, file->lumps[ENTITIES], out, err);
}

void level_file_store_entities(Arena *arena, LevelFile *file, const EntityList *entities)
{
    file->lumps[ENTITIES] = level_codec(file->format)->write_entities(arena, entities);
}

LimitList level_file_limits(Arena *arena, const LevelFile *file, const Level *level)
{
    return level_codec(file->format)->limits(arena, file, level);
}
