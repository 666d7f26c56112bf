#include "compilers/source/read.h"

#include "base/text.h"
#include "compilers/formats/kmap.h"
#include "compilers/formats/map_scanner.h"
#include "compilers/formats/quake_map.h"
#include "compilers/source/dialect.h"
#include "compilers/source/layers.h"

static const char *what_it_is(Bytes bytes)
{
    static const struct {
        const char *magic;
        size_t size;
        const char *what;
    } KINDS[] = {
        {"KROS", 4, "a compiled Kerosene level"},
        {"\x1D\0\0\0", 4, "a compiled Quake level"},
        {"BSP2", 4, "a compiled Quake level"},
        {"2PSB", 4, "a compiled Quake level"},
        {"\x1E\0\0\0", 4, "a compiled Half-Life level"},
        {"IBSP", 4, "a compiled Quake 2 or Quake 3 level"},
        {"FBSP", 4, "a compiled Qfusion level"},
        {"VBSP", 4, "a compiled Source level"},
        {"KVLT", 4, "a Kerosene vault"},
        {"WAD2", 4, "a WAD of textures"},
        {"WAD3", 4, "a WAD of textures"},
        {"\x89PNG", 4, "a PNG picture"},
        {"\xFF\xD8\xFF", 3, "a JPEG picture"},
        {"GIF8", 4, "a GIF picture"},
        {"PK\3\4", 4, "a zip archive"},
        {"\x1F\x8B", 2, "a gzip file"},
        {"\x28\xB5\x2F\xFD", 4, "a zstd file"},
    };
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (bytes.size >= KINDS[i].size && memcmp(bytes.data, KINDS[i].magic, KINDS[i].size) == 0)
            return KINDS[i].what;
    return NULL;
}

static bool refuse(const char *name, const char *message, Error *err)
{
    error_set(err, ERROR_INPUT, "not_a_map", "%s", message);
    return error_locate(err, name, 0, 0);
}

static bool open_text(Map *map, const char *name, Bytes bytes, SourceText *out, Error *err)
{
    size_t total = bytes.size;
    for (size_t i = 0; i < map->files.count; i++)
        total += map->files.items[i].bytes.size;
    if (total > MAP_MOST_BYTES) {
        error_set(err, ERROR_LIMIT, "map_limit",
                  "the map has %zu bytes of source, and the limit is %d", total, MAP_MOST_BYTES);
        return error_locate(err, name, 0, 0);
    }
    const char *what = what_it_is(bytes);
    if (what)
        return refuse(name, arena_printf(map->arena, "this is %s, not a map's source", what), err);
    return source_text_open(name, bytes, out, err);
}

static bool is_hammers(const SourceText *text)
{
    static const char MARK[] = "\"editorbuild\"";
    return text_ends_any_case(text->name, ".vmf")
           || memmem(text->bytes.data, text->bytes.size < 512 ? text->bytes.size : 512, MARK,
                     strlen(MARK));
}

static bool put_world_first(const char *name, MapEntityList *entities, Error *err)
{
    for (size_t i = 0; i < entities->count; i++) {
        MapEntity entity = entities->items[i];
        if (text_equal_any_case(entity_class(&entity.keys), "worldspawn")) {
            memmove(entities->items + 1, entities->items, i * sizeof entity);
            entities->items[0] = entity;
            return true;
        }
    }
    return refuse(name, "the map has no entity of the class worldspawn", err);
}

static bool read_classic(Map *map, uint32_t file, MapEntityList *out, Error *err)
{
    MapForms forms;
    if (!quake_map_read(map, file, out, &forms, err)
        || !put_world_first(map->files.items[file].name, out, err))
        return false;
    layers_omit(map->arena, out);
    if (map->dialect == DIALECT_AUTO)
        map->dialect = dialect_named_by(&out->items[0].keys);
    if (map->dialect == DIALECT_AUTO)
        map->dialect = dialect_guess(map, out, forms);
    dialect_translate_tails(map->dialect, out);
    return true;
}

bool source_read(Map *map, const char *name, Bytes bytes, Findings *findings, MapEntityList *out,
                 Error *err)
{
    SourceText text;
    if (!open_text(map, name, bytes, &text, err))
        return false;
    uint32_t file = (uint32_t)map->files.count;
    LIST_PUSH(map->arena, &map->files, text);
    MapScanner scanner = scanner_open(map->arena, &text, err);
    char first = scanner_peek(&scanner);
    if (!first)
        return refuse(
            name, text.bytes.size ? "the file holds only blanks and comments" : "the file is empty",
            err);
    if (first == '{')
        return read_classic(map, file, out, err);

    bool is_vmf = is_hammers(&text);
    if (!kmap_read(map, file, is_vmf, findings, out, err))
        return false;
    if (map->dialect == DIALECT_AUTO)
        map->dialect = dialect_named_by(&out->items[0].keys);
    if (map->dialect == DIALECT_AUTO)
        map->dialect = is_vmf ? DIALECT_SOURCE : DIALECT_KEROSENE;
    return true;
}
