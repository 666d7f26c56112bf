/* Fits a source, and then its scene, to an engine that has shaders and curves of its own. */
#include "base/text.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/quake3/patch.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/tool_flags.h"
#include "compilers/input/source/misc_models.h"
#include "contract/games.h"

/* What the games' scripts say of those tools that mean nothing to any other target. */
static void describe_tool(Texture *texture)
{
    static const struct {
        const char *name;
        uint32_t flags, contents;
    } TOOLS[] = {
        {"common/areaportal", 0, HOLDS_AREA_PORTAL},
        {"common/clusterportal", 0, HOLDS_CLUSTER_PORTAL},
        {"common/donotenter", 0, HOLDS_DO_NOT_ENTER},
        {"common/nodrop", 0, HOLDS_NO_DROP},
        {"common/botclip", 0, HOLDS_BOT_CLIP},
        {"common/slick", SHADER_SLICK, HOLDS_SOLID},
        {"common/cushion", SHADER_NO_DAMAGE, HOLDS_SOLID},
    };
    Material *material = &texture->material;
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
        if (text_equal_any_case(TOOLS[i].name, material->name)) {
            material->shader_flags |= TOOLS[i].flags;
            material->shader_contents = TOOLS[i].contents | HOLDS_TRANSLUCENT;
        }
    }
    texture->rule.flags |= material->shader_contents & HOLDS_AREA_PORTAL ? SURFACE_HINT : 0;
}

/* Quake 3's compilers read their keys in any case. */
static void lower_compile_keys(Arena *arena, PairList *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (text_equal_any_case(pairs->items[i].key,
                                "lightmapscale")) /* a group keeps only these */
            pairs->items[i].key = "_lightmapscale";
        else if (pairs->items[i].key[0] == '_')
            pairs->items[i].key = text_lower(arena, pairs->items[i].key);
}

/* Quake's items stand on their origin, and its boxes on their corner. Quake 3's game centres its
 * own there, and removes one that then sticks in the floor or a wall. */
static void centre_item(Arena *arena, Entity *entity)
{
    const char *class_name = entity_class(entity);
    double aside = text_equal(class_name, "item_health") ? 16 : 0;
    Vec3 origin;
    if ((aside > 0 || text_starts_any_case(class_name, "weapon_"))
        && key_read_vector(keys_of(entity), KEY_ORIGIN, &origin))
        pairs_set_vector(arena, &entity->pairs, "origin", vec3_add(origin, vec3(aside, aside, 16)));
}

static void describe_texture(Source *source, size_t index)
{
    Texture *texture = &source->textures.items[index];
    texture->material.name = source->map.textures.items[index];
    if (texture->material.has_shader)
        return;
    texture->material.shader_flags = shader_flags_of(texture->rule.flags, texture->rule.contents);
    texture->material.shader_contents = shader_contents_of(texture->rule.contents);
    describe_tool(texture);
}

void quake3_describe_textures(Source *source, size_t first)
{
    for (size_t i = first; i < source->textures.count; i++)
        describe_texture(source, i);
}

uint32_t quake3_texture(Source *source, const char *name)
{
    size_t known = source->textures.count;
    uint32_t index = source_texture(source, name);
    quake3_describe_textures(source, known);
    return index;
}

static bool has_volume_mods(const Source *source, const MapEntity *entity)
{
    for (size_t i = 0; i < entity->brushes.count; i++) {
        const MapBrush *brush = &entity->brushes.items[i];
        if (brush->sides.count
            && source->textures.items[brush->sides.items->paint.texture]
                   .material.shape.mods_are_volume)
            return true;
    }
    return false;
}

static bool has_key(const PairList *pairs, const char *key)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (text_equal(pairs->items[i].key, key))
            return true;
    return false;
}

static void prepare_own_dialect(Source *source)
{
    Map *map = &source->map;
    Keys of_world = keys_in(map->dialect, &map->entities.items[0].keys);
    bool sizes_luxels =
        key_value(of_world, KEY_WORLD_LIGHTMAP_SCALE) || key_value(of_world, KEY_SAMPLE_SIZE);
    for (size_t i = 0; i < map->entities.count; i++) {
        MapEntity *entity = &map->entities.items[i];
        lower_compile_keys(map->arena, &entity->keys.pairs);
        /* A group without keys would become the world's, and take the size of its luxels. */
        if (i && sizes_luxels
            && (class_joins_world(entity_class(&entity->keys))
                || text_equal(entity_class(&entity->keys), "misc_model"))
            && !key_value(keys_in(map->dialect, &entity->keys), KEY_LIGHTMAP_SCALE))
            pairs_set(map->arena, &entity->keys.pairs, "_lightmapscale", "1");
        /* Groups with equal keys become one, and such a brush must reach only its own. */
        if (i && class_joins_world(entity_class(&entity->keys)) && has_volume_mods(source, entity))
            pairs_set(map->arena, &entity->keys.pairs, "_clonename",
                      arena_printf(map->arena, "%zu", i));
    }
    PairList *world = &map->entities.items[0].keys.pairs;
    const Options *options = source->findings.job->options;
    for (const char *const *key = game_rules((GameName)options->game)->keys; *key; key++)
        if (!has_key(world, *key))
            pairs_set(map->arena, world, *key, "1");
    *world = tool_flags_over(map->arena, options, *world);
    misc_models_place(source);
    quake3_resize(source);
}

void quake3_prepare_source(Source *source)
{
    source_texture(source, "tools/nodraw"); /* of a cordon's walls */
    if (source->map.dialect == DIALECT_QUAKE3)
        prepare_own_dialect(source);
    quake3_describe_textures(source, 0);
    for (size_t i = 0; i < source->map.entities.count; i++) {
        MapEntity *entity = &source->map.entities.items[i];
        if (source->map.dialect == DIALECT_QUAKE)
            centre_item(source->map.arena, &entity->keys);
        if (source->map.dialect != DIALECT_QUAKE3
            && text_equal(entity_class(&entity->keys), "func_wall"))
            pairs_set(source->map.arena, &entity->keys.pairs, "classname", "func_static");
        for (size_t k = 0; k < entity->meshes.count; k++)
            if (entity->meshes.items[k].patch.points)
                entity->meshes.items[k].faces.count = 1;
    }
}

static uint64_t key_of(Place place)
{
    return index_key(index_key(1, place.file), place.offset);
}

/* The copies of a prefab have one place in its file, and are told apart by where they stand. */
static bool stands_in_for(const Solid *slab, const MapMesh *mesh)
{
    IndexList corners = mesh->faces.items[0].corners;
    for (size_t i = 0; i < corners.count; i++)
        if (!box_holds(box_grown(slab->bounds, 1e-3), mesh->vertices.items[corners.items[i]]))
            return false;
    return true;
}

const Patch *quake3_find_patches(const Scene *scene)
{
    Patch *patches = NEW(scene->arena, Patch, scene->solids.count);
    IndexTable slabs = {scene->arena};
    for (uint32_t i = 0; i < scene->solids.count; i++)
        if (scene->solids.items[i].is_slab)
            index_table_add(&slabs, key_of(scene->solids.items[i].place), i);
    const MapEntityList *entities = &scene->source->map.entities;
    for (size_t i = 0; i < entities->count; i++) {
        for (size_t k = 0; k < entities->items[i].meshes.count; k++) {
            const MapMesh *mesh = &entities->items[i].meshes.items[k];
            IndexSearch search = index_table_search(&slabs, key_of(mesh->place));
            for (uint32_t slab; mesh->patch.points && index_search_next(&search, &slab);)
                if (stands_in_for(&scene->solids.items[slab], mesh))
                    patches[slab] = mesh->patch;
        }
    }
    return patches;
}

void quake3_prepare_solids(Scene *scene)
{
    const Patch *patches = quake3_find_patches(scene);
    for (size_t i = 0; i < scene->solids.count; i++) {
        Solid *solid = &scene->solids.items[i];
        for (SolidSide *side = solid->sides; side < solid->sides + solid->side_count; side++) {
            if (patches[i].points || quake3_is_loose(scene, solid, side))
                side->flags |= SURFACE_NODRAW;
            /* It is for the shader to say whether a liquid's back shows. */
            const Material *material = quake3_material(scene, side);
            if (material->has_shader && (material->two_sided || (solid->contents & MASK_LIQUID)))
                solid->two_sided = false;
        }
        /* A fog does not hide the flames in it, nor one beam of light another. */
        if (solid->rank == RANK_ILLUSIONARY && scene->dialect == DIALECT_QUAKE3)
            solid->rank = RANK_NONE;
    }
    /* Faces run on under what stands on them, so thin walls must cut them. */
    scene->has_uncarved_faces = true;
}
