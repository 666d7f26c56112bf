/* Shader records: a name with the flags of a side or surface, or the contents of a brush. */
#include "base/text.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/input/content/shader_material.h"

static void check_length(Scene *scene, const char *name)
{
    if (strlen(name) >= IBSP_NAME_BYTES)
        findings_add(&scene->source->findings, TOPIC_MAP_LIMIT,
                     (Where){place_nowhere(), .hint = "Give the shader a shorter name."},
                     "the name \"%.200s\" has %zu bytes, and the limit of %s is %d", name,
                     strlen(name), scene->target->name, IBSP_NAME_BYTES - 1);
}

/* Two shaders that are stored under one name keep a record each, since their light may differ. */
static uint32_t intern(IbspBuilder *builder, const Material *record, bool is_texture)
{
    Level *level = builder->level;
    Arena *arena = builder->scene->arena;
    uint64_t key = index_key(
        index_key(bytes_hash(bytes_of_text(record->name)) + is_texture, record->shader_flags),
        record->shader_contents);
    uint32_t index = (uint32_t)level->materials.count;
    if (index_table_get(&builder->record_index, key, &index))
        return index;
    index_table_add(&builder->record_index, key, index);
    Material named = *record;
    named.name = record->shape.stored_name ? record->shape.stored_name
                 : is_texture              ? shader_of_texture(arena, record->name)
                                           : record->name;
    check_length(builder->scene, named.name);
    LIST_PUSH(arena, &level->materials, named);
    LIST_PUSH(arena, &level->mappings,
              (Mapping){.flags = flags_of_shader(named.shader_flags, named.shader_contents),
                        .material = index});
    return index;
}

uint32_t quake3_record(IbspBuilder *builder, const Material *material, uint32_t flags)
{
    Material record = *material;
    /* In a script, the slash before a Quake liquid's `*` would start a comment. */
    if (*record.name == '*')
        record.name = arena_printf(builder->scene->arena, "#%s", record.name + 1);
    record.shader_flags |= flags & SURFACE_NODRAW ? SHADER_NODRAW : 0;
    record.shader_flags |= flags & SURFACE_NOLIGHT ? SHADER_NO_LIGHTMAP : 0;
    return intern(builder, &record, true);
}

uint32_t quake3_flare_record(IbspBuilder *builder, const char *name)
{
    Material record = material_default(name);
    record.shader_flags = SHADER_NON_SOLID | SHADER_NO_LIGHTMAP;
    return intern(builder, &record, false);
}

/* How much a side says of its brush: a fog or a liquid outranks the nodraw that closes it, and
 * that a plain wall. */
static int say_of(const Material *material)
{
    uint32_t holds = material->shader_contents;
    return holds & HOLDS_FOG                                      ? 3
           : holds & ~(uint32_t)(HOLDS_SOLID | HOLDS_TRANSLUCENT) ? 2
                                                                  : holds != HOLDS_SOLID;
}

Material quake3_brush_material(const Scene *scene, const Solid *solid)
{
    const Material *chosen = quake3_material(scene, solid->sides);
    uint32_t holds = 0;
    for (uint32_t i = 0; i < solid->side_count; i++) {
        const Material *material = quake3_material(scene, &solid->sides[i]);
        chosen = say_of(material) > say_of(chosen) ? material : chosen;
        holds |= say_of(material) ? material->shader_contents : 0;
    }
    /* In q3map2 the first side decides, where it holds anything. */
    const Material *first = quake3_material(scene, solid->sides);
    if (scene->dialect == DIALECT_QUAKE3 && !solid->structural
        && (first->shader_contents & ~(uint32_t)HOLDS_TRANSLUCENT) && first->has_shader)
        return *first;
    Material record = *chosen;
    if (scene->dialect != DIALECT_QUAKE3 || solid->structural)
        record.shader_contents = shader_contents_of(solid->contents);
    else if (say_of(chosen))
        record.shader_contents = holds & (first->shader_contents | ~(uint32_t)HOLDS_SOLID);
    return record;
}
