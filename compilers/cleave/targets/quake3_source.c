/* Fits a source, and then its scene, to an engine that has shaders and curves of its own. */
#include "base/text.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/quake3/patch.h"
#include "compilers/input/dialects/keys.h"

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
        if (pairs->items[i].key[0] == '_')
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

void quake3_prepare_source(Source *source)
{
    source_texture(source, "tools/nodraw"); /* of a cordon's walls */
    for (size_t i = 0; i < source->textures.count; i++) {
        Texture *texture = &source->textures.items[i];
        texture->material.name = source->map.textures.items[i];
        if (texture->material.has_shader)
            continue;
        texture->material.shader_flags =
            shader_flags_of(texture->rule.flags, texture->rule.contents);
        texture->material.shader_contents = shader_contents_of(texture->rule.contents);
        describe_tool(texture);
    }
    for (size_t i = 0; i < source->map.entities.count; i++) {
        MapEntity *entity = &source->map.entities.items[i];
        if (source->map.dialect == DIALECT_QUAKE3)
            lower_compile_keys(source->map.arena, &entity->keys.pairs);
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

static const Patch *find_patches(const Scene *scene)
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

const Patch *quake3_prepare_solids(Scene *scene)
{
    const Patch *patches = find_patches(scene);
    for (size_t i = 0; i < scene->solids.count; i++) {
        Solid *solid = &scene->solids.items[i];
        for (SolidSide *side = solid->sides; side < solid->sides + solid->side_count; side++) {
            if (patches[i].points || quake3_is_sprite(scene, side))
                side->flags |= SURFACE_NODRAW;
            /* It is for the shader to say whether its back shows. */
            solid->two_sided &= !quake3_material(scene, side)->has_shader;
        }
        /* A fog does not hide the flames in it, nor one beam of light another. */
        if (solid->rank == RANK_ILLUSIONARY && scene->dialect == DIALECT_QUAKE3)
            solid->rank = RANK_NONE;
    }
    return patches;
}
