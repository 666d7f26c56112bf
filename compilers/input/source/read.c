#include "compilers/input/source/read.h"

#include "base/text.h"
#include "compilers/formats/file_kind.h"
#include "compilers/formats/text/kmap.h"
#include "compilers/formats/text/map_scanner.h"
#include "compilers/formats/text/quake_map.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/input/source/layers.h"

enum { MEMORY_PER_SOURCE_BYTE = 4 };

static bool refuse(const char *name, const char *message, Error *err)
{
    error_set(err, ERROR_INPUT, "not_a_map", "%s", message);
    return error_locate(err, name, 0, 0);
}

bool source_add_file(Map *map, const char *name, Bytes bytes, uint32_t *file, Error *err)
{
    size_t total = bytes.size;
    for (size_t i = 0; i < map->files.count; i++)
        total += map->files.items[i].bytes.size;
    if (total > MAP_MOST_BYTES) {
        error_set(err, ERROR_LIMIT, "map_limit",
                  "the map has %zu bytes of source, and the limit is %d", total, MAP_MOST_BYTES);
        return error_locate(err, name, 0, 0);
    }
    const char *what = file_kind(bytes);
    if (what)
        return refuse(name, arena_printf(map->arena, "this is %s, not a map's source", what), err);
    SourceText text;
    if (!source_text_open(name, bytes, &text, err))
        return false;
    *file = (uint32_t)map->files.count;
    LIST_PUSH(map->arena, &map->files, text);
    return true;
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

static bool read_classic(Map *map, uint32_t file, Findings *findings, MapEntityList *out,
                         Error *err)
{
    MapForms forms;
    if (!quake_map_read(map, file, out, &forms, err)
        || !put_world_first(map->files.items[file].name, out, err))
        return false;
    if (forms.nan_offset)
        findings_add(
            findings, TOPIC_BAD_TEXTURE_AXES, (Where){{file, forms.nan_offset, NO_ID, NO_ID}},
            "this value of a texture's alignment is not a number; it and any like it count as 0");
    layers_omit(map->arena, out);
    if (map->dialect == DIALECT_AUTO)
        map->dialect = dialect_named_by(&out->items[0].keys);
    if (map->dialect == DIALECT_AUTO) {
        dialect_guess(map, out, forms);
        const char *game = dialect_other_game(map, out, forms, map->dialect);
        if (game)
            findings_add(findings, TOPIC_OTHER_GAME, (Where){place_nowhere()},
                         "this map was made for %s, and is being built as a Quake map, which that "
                         "game cannot load",
                         game);
    }
    dialect_translate_tails(map->dialect, out);
    return true;
}

bool source_read(Map *map, const char *name, Bytes bytes, Findings *findings, MapEntityList *out,
                 Error *err)
{
    uint32_t file = 0;
    if (!source_add_file(map, name, bytes, &file, err))
        return false;
    SourceText text = map->files.items[file];
    arena_expect(map->arena, MEMORY_PER_SOURCE_BYTE * text.bytes.size);
    MapScanner scanner = scanner_open(map->arena, &text, err);
    char first = scanner_peek(&scanner);
    if (!first)
        return refuse(
            name, text.bytes.size ? "the file holds only blanks and comments" : "the file is empty",
            err);
    if (first == '{')
        return read_classic(map, file, findings, out, err);

    bool is_vmf = is_hammers(&text);
    if (!kmap_read(map, file, is_vmf, findings, out, err))
        return false;
    if (map->dialect == DIALECT_AUTO)
        map->dialect = dialect_named_by(&out->items[0].keys);
    if (map->dialect == DIALECT_AUTO)
        map->dialect = is_vmf ? dialect_of_hammer() : dialect_native();
    return true;
}
