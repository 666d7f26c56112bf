#include "compilers/input/source/source.h"

#include "base/text.h"
#include "compilers/core/model/target.h"
#include "compilers/core/timing.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/input/source/include.h"
#include "compilers/input/source/read.h"
#include "compilers/input/source/recipes.h"

static void check_count(Source *source, Place place, size_t count, int most, const char *what)
{
    if (count > (size_t)most)
        findings_add(&source->findings, TOPIC_MAP_LIMIT, (Where){place},
                     "there are at least %zu %s, and the limit is %d", count, what, most);
}

static bool check_limits(Source *source, Error *err)
{
    const Map *map = &source->map;
    size_t brushes = 0;
    for (size_t i = 0; i < map->entities.count; i++) {
        const MapEntity *entity = &map->entities.items[i];
        check_count(source, entity->place, entity->keys.pairs.count, MAP_MOST_KEYS,
                    "keys in this entity");
        brushes += entity->brushes.count;
        for (const MapBrush *brush = entity->brushes.items;
             brush && brush < entity->brushes.items + entity->brushes.count; brush++)
            check_count(source, brush->place, brush->sides.count, MAP_MOST_SIDES,
                        "sides in this brush");
        for (const MapMesh *mesh = entity->meshes.items;
             mesh && mesh < entity->meshes.items + entity->meshes.count; mesh++)
            for (size_t k = 0; k < mesh->faces.count; k++)
                check_count(source, mesh->place, mesh->faces.items[k].corners.count, MAP_MOST_SIDES,
                            "corners in a face of this mesh");
    }
    check_count(source, place_nowhere(), map->entities.count, MAP_MOST_ENTITIES, "entities");
    check_count(source, place_nowhere(), brushes, MAP_MOST_BRUSHES, "brushes");
    check_count(source, place_nowhere(), map->mesh_face_count, MAP_MOST_MESH_FACES, "mesh faces");
    check_count(source, place_nowhere(), map->textures.count, MAP_MOST_TEXTURES, "textures");
    return !source->findings.counts[TOPIC_MAP_LIMIT] || findings_passed(&source->findings, err);
}

static void look_up_new_textures(Source *source)
{
    const Map *map = &source->map;
    LevelFormat format = target_rules((Target)source->findings.job->options->target)->format;
    const char *glass = dialect_rules(map->dialect)->glass_folder;
    while (source->textures.count < map->textures.count) {
        const char *name = map->textures.items[source->textures.count];
        Texture texture = {.rule = texture_rule(map->dialect, name)};
        texture.found = materials_find(source->library, name, &texture.material);
        if (texture.material.has_shader)
            texture.rule = texture_rule_of_shader(&texture.material, format->has_surfaces);
        /* Without Valve's material files, its folder for glass is the evidence. */
        if (!texture.found && glass)
            texture.material.translucent |= text_starts_any_case(name, glass);
        LIST_PUSH(map->arena, &source->textures, texture);
    }
}

EntityList source_entities(const Source *source)
{
    Arena *arena = source->map.arena;
    EntityList all = {0};
    for (size_t i = 0; i < source->map.entities.count; i++)
        LIST_PUSH(arena, &all, entity_copy(arena, &source->map.entities.items[i].keys));
    for (size_t i = 0; i < source->placers.count; i++)
        LIST_PUSH(arena, &all, source->placers.items[i].entity.keys);
    return all;
}

uint32_t source_texture(Source *source, const char *name)
{
    uint32_t index = map_texture(&source->map, name, strlen(name));
    look_up_new_textures(source);
    return index;
}

static void count_in_texels(void *context, Paint *paint)
{
    const Material *material = &((Source *)context)->textures.items[paint->texture].material;
    for (int row = 0; paint->in_repeats && row < 2; row++) {
        double size = row ? material->height : material->width;
        TextureAxis *axis = &paint->axes[row];
        if (axis->scale == 1)
            axis->axis = vec3_scale(axis->axis, size);
        else /* a unit axis stays one, as editors expect */
            axis->scale = round(axis->scale / size * 1e9) / 1e9;
        axis->offset *= size;
    }
    paint->in_repeats = false;
}

static const char *listed_wads(const Map *map)
{
    Keys world = keys_of(&map->entities.items[0].keys);
    const char *wads = key_text(world, KEY_COMPILERS_WADS);
    return wads ? wads : key_text(world, KEY_WADS);
}

/* As in ericw-tools, the WAD that is named like the map serves where no listed one is found. It
 * goes into the `wad` key, since the level's later readers take their textures from that. */
static void fall_back_on_own_wad(Map *map, const SourceInput *input)
{
    if (!input->content || !text_ends_any_case(input->name, ".map"))
        return;
    Bytes unused;
    TextList listed = search_split_wads(map->arena, listed_wads(map));
    for (size_t i = 0; i < listed.count; i++)
        if (content_read_wad(input->content, listed.items[i], &unused))
            return;
    const char *own = text_with_extension(map->arena, text_file_name(input->name), ".wad");
    if (!content_read_wad(input->content, own, &unused))
        return;
    PairList *pairs = &map->entities.items[0].keys.pairs;
    pairs_remove(pairs, key_name(KEY_COMPILERS_WADS));
    pairs_set(map->arena, pairs, key_name(KEY_WADS), own);
}

static void settle_dialect(const Job *job, Map *map, const SourceInput *input)
{
    DialectHints hints = {target_rules((Target)job->options->target)->dialect};
    const char *own = text_with_extension(map->arena, text_file_name(input->name), ".rad");
    TextList wads = search_split_wads(map->arena, listed_wads(map));
    Bytes file;
    for (size_t i = 0; input->content && i < wads.count; i++)
        hints.has_palette_wad |= content_read_wad(input->content, wads.items[i], &file)
                                 && bytes_start_with(file, "WAD3");
    hints.has_rad_file = input->content
                         && (content_read_by_name(input->content, own, &file)
                             || content_read_by_name(input->content, "lights.rad", &file));
    map->dialect = dialect_by_hints(hints);
}

static void open_materials(Job *job, Source *source, Content *content)
{
    const Map *map = &source->map;
    source->library = materials_open(job, content, map->dialect, listed_wads(map));
    if (dialect_rules(map->dialect)->first_wad_wins)
        wad_set_prefer_first(materials_wads(source->library));
    look_up_new_textures(source);
    for (size_t i = 0; i < map->entities.count; i++)
        map_visit_paints(&map->entities.items[i], count_in_texels, source);
}

bool source_load(Job *job, const SourceInput *input, Source *out, Error *err)
{
    *out = (Source){.map = map_empty(job->arena), .findings = {.job = job, .map = &out->map}};
    out->map.dialect = (Dialect)job->options->dialect;
    double start_ms = timing_now_ms();
    if (!(recipes_claim(input->name, input->source)
              ? recipes_read_alone(out, input, err)
              : source_read(&out->map, input->name, input->source, &out->findings,
                            &out->map.entities, err)))
        return false;
    job_log(job, "read %zu bytes in %.2f ms", input->source.size, timing_now_ms() - start_ms);
    if (!includes_expand(out, input, err) || !check_limits(out, err))
        return false;
    fall_back_on_own_wad(&out->map, input);
    if (out->map.dialect_is_open)
        settle_dialect(job, &out->map, input);
    open_materials(job, out, input->content);
    return true;
}
