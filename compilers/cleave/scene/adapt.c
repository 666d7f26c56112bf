/* An entity's keys, as the target's game expects them whatever the source's dialect. */
#include "base/text.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/cleave/targets/quake_textures.h"
#include "compilers/input/dialects/dialect.h"

static bool is_kerosene(const Scene *scene)
{
    return scene->target->family == FAMILY_KEROSENE;
}

BrushClass adapt_class(Scene *scene, const char *name)
{
    BrushClass class = brush_class(name);
    if (is_kerosene(scene) || class.role != ROLE_MODEL)
        return class;
    /* In the classic games it is the game's code that makes a model a trigger, a ladder or water,
     * and Kerosene's short names were theirs with `func_`. */
    bool is_short = class.name != name && !text_starts_any_case(name, "func_");
    return (BrushClass){
        ROLE_MODEL, .name = is_short ? arena_printf(scene->arena, "func_%s", class.name) : name};
}

/* Half-Life stops if it cannot open every WAD that a level names, so it names only what it needs,
 * and without its author's folders. */
static void name_wads(Scene *scene, Entity *world)
{
    const WadSet *wads = materials_wads(scene->source->library);
    Buffer list = {.arena = scene->arena};
    for (size_t i = 0; i < wads->names.count; i++)
        if (wads->wads.items[i].textures_have_palettes)
            buffer_printf(&list, "%s;", wads->names.items[i]);
    for (size_t i = 0; i < wads->missing.count; i++)
        buffer_printf(&list, "%s;", wads->missing.items[i]);
    if (quake_textures_are_external(scene))
        pairs_set(scene->arena, &world->pairs, "wad", buffer_string(&list));
    else
        pairs_remove(&world->pairs, "wad");
}

/* Quake's engines have no use for the list, but a long one overflows their parsers. */
static void drop_long_wad_list(Entity *world)
{
    const char *list = pairs_get(&world->pairs, "wad");
    if (list && strlen(list) >= CLASSIC_WORD_BYTES)
        pairs_remove(&world->pairs, "wad");
}

void adapt_world(Scene *scene, Entity *world)
{
    world->connections.count = 0;
    /* The classic games set the world's model to the level's file, and game code reads it there. */
    if (!is_kerosene(scene))
        pairs_remove(&world->pairs, "model");
    if (scene->target->format == FORMAT_BSP30)
        name_wads(scene, world);
    else if (!is_kerosene(scene))
        drop_long_wad_list(world);
    /* So that the level can be lit again when its .ksurf is not at hand. */
    if (scene->dialect != scene->target->dialect || pairs_get(&world->pairs, "_dialect"))
        pairs_set(scene->arena, &world->pairs, "_dialect", dialect_name(scene->dialect));
}

void adapt_model(Scene *scene, Entity *model)
{
    /* To Hammer an origin is a pivot inside the brushes. Kerosene would add it to them. */
    if (scene->dialect == DIALECT_SOURCE && is_kerosene(scene))
        pairs_remove(&model->pairs, "origin");
}

static double height_of_origin(Dialect dialect)
{
    return dialect == DIALECT_KEROSENE || dialect == DIALECT_SOURCE ? 0
           : dialect == DIALECT_GOLDSRC                             ? 36
                                                                    : 24;
}

/* Kerosene reads only `angles`, and Quake's editors write `angle`. */
static void spell_out_yaw(Scene *scene, Entity *spawn)
{
    double yaw = pairs_number(&spawn->pairs, "angle", 0);
    if (yaw != 0 && !pairs_get(&spawn->pairs, "angles"))
        pairs_set_vector(scene->arena, &spawn->pairs, "angles", vec3(0, yaw, 0));
}

/* A player's origin is at the feet in one game and at the waist in another. One that started at
 * the wrong height would stick in the floor or the ceiling. */
Box adapt_spawn(Scene *scene, Entity *spawn, Vec3 origin)
{
    Box player = scene->target->player;
    double rise = -player.mins.z - height_of_origin(scene->dialect);
    origin.z += rise;
    if (rise != 0)
        pairs_set_vector(scene->arena, &spawn->pairs, "origin", origin);
    if (rise != 0 && is_kerosene(scene))
        spell_out_yaw(scene, spawn);
    return (Box){vec3_add(origin, player.mins), vec3_add(origin, player.maxs)};
}
