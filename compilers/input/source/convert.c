#include "compilers/input/source/convert.h"

#include "base/text.h"
#include "compilers/formats/text/kmap.h"
#include "compilers/input/dialects/classes.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/rules.h"

typedef struct {
    Source *source;
    bool *is_special; /* for each texture: it means something that Kerosene has no name for */
} Converter;

static void use_kerosene_tool(void *context, Paint *paint)
{
    Converter *converter = context;
    const char *name = converter->source->map.textures.items[paint->texture];
    TextureRule rule = converter->source->textures.items[paint->texture].rule;
    TextureRule native = texture_rule(dialect_native(), name);
    if (native.contents == rule.contents && native.flags == rule.flags)
        return;
    const char *tool = texture_tool_like(rule);
    converter->is_special[paint->texture] = !tool;
    if (tool) {
        paint->texture = source_texture(converter->source, tool);
        paint->contents |= rule.contents & ~texture_rule(dialect_native(), tool).contents;
    }
}

static void convert_textures(Source *source)
{
    Map *map = &source->map;
    size_t count = map->textures.count;
    Converter converter = {source, NEW(map->arena, bool, count)};
    for (size_t i = 0; i < map->entities.count; i++)
        map_visit_paints(&map->entities.items[i], use_kerosene_tool, &converter);
    Buffer names = {.arena = map->arena};
    for (size_t i = 0; i < count; i++)
        if (converter.is_special[i])
            buffer_printf(&names, "%s%s", names.size ? ", " : "", map->textures.items[i]);
    if (names.size)
        findings_add(&source->findings, TOPIC_NOT_CARRIED, (Where){place_nowhere()},
                     "only kiln knows these textures as sky, liquid or tools: %.400s",
                     buffer_string(&names));
}

/* A .kmap's `id` is the editor's, and its every point entity has an origin. */
static void convert_keys(Source *source, MapEntity *entity, bool is_world)
{
    Arena *arena = source->map.arena;
    PairList *pairs = &entity->keys.pairs;
    Where where = {map_key_place(entity, "id")};
    size_t count = pairs->count;
    pairs_remove(pairs, "id");
    if (pairs->count < count)
        findings_add(&source->findings, TOPIC_NOT_CARRIED, where,
                     "a .kmap keeps the key \"id\" for itself, so this one is left out");
    if (map_entity_has_geometry(entity) && !is_world)
        pairs_set(arena, pairs, "classname", brush_class(entity_class(&entity->keys)).name);
}

static bool mentions(const Map *map, const char *word)
{
    for (size_t i = 0; i < map->files.count; i++)
        if (memmem(map->files.items[i].bytes.data, map->files.items[i].bytes.size, word,
                   strlen(word)))
            return true;
    return false;
}

static void tell_losses(Source *source)
{
    static const struct {
        const char *evidence, *message;
    } LOSSES[] = {
        {"patchDef2", "patches became meshes of flat faces"},
        {"dispinfo", "displacements became meshes, without their blending of two textures"},
        {"\"_tb_type\"", "TrenchBroom's layer and group names, and omitted layers, are left out"},
        {"\"visgroupid\"", "visgroups and editor groups are left out; sections are kept by name"},
        {"\"visgroupshown\" \"0\"", "hidden objects are left out"},
    };
    const Map *map = &source->map;
    Where where = {place_nowhere()};
    for (size_t i = 0; i < COUNT_OF(LOSSES); i++)
        if (mentions(map, LOSSES[i].evidence))
            findings_add(&source->findings, TOPIC_NOT_CARRIED, where, "%s", LOSSES[i].message);
    if (source->recipes.reports.count)
        findings_add(&source->findings, TOPIC_NOT_CARRIED, where,
                     "a recipe's parts, sockets and cutters became plain brushes");
    else if (map->files.count > 1)
        findings_add(&source->findings, TOPIC_NOT_CARRIED, where,
                     "%zu prefabs or instances were copied in, and no longer follow their files",
                     map->files.count - 1);
    if (!dialect_rules(map->dialect)->is_native)
        findings_add(&source->findings, TOPIC_NOT_CARRIED, where,
                     "lights and game entities keep their %s meaning, which only kiln reads from "
                     "worldspawn's _dialect",
                     dialect_name(map->dialect));
}

bool convert_run(Job *job, const SourceInput *input, Bytes *out, Error *err)
{
    Source source;
    Map *map = &source.map;
    bool ok = source_load(job, input, &source, err) && findings_passed(&source.findings, err);
    if (ok) {
        tell_losses(&source);
        convert_textures(&source);
        for (size_t i = 0; i < map->entities.count; i++)
            convert_keys(&source, &map->entities.items[i], i == 0);
        if (!dialect_rules(map->dialect)->is_native)
            pairs_set(job->arena, &map->entities.items[0].keys.pairs, "_dialect",
                      dialect_name(map->dialect));
        *out = kmap_write(job->arena, map);
    } else {
        findings_send_error(&source.findings, err);
    }
    findings_finish(&source.findings);
    return ok;
}
