/* An entity's keys, as the target's game expects them whatever the source's dialect. */
#include "base/text.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/keys.h"

BrushClass adapt_class(Scene *scene, const char *name)
{
    BrushClass class = brush_class(name);
    if (scene->target->has_builtin_classes || class.role != ROLE_MODEL)
        return class;
    /* In the classic games it is the game's code that makes a model a trigger, a ladder or water,
     * and Kerosene's short names were theirs with `func_`. */
    bool is_short = class.name != name && !text_starts_any_case(name, "func_");
    return (BrushClass){
        ROLE_MODEL, .name = is_short ? arena_printf(scene->arena, "func_%s", class.name) : name};
}

void adapt_world(Scene *scene, Entity *world)
{
    world->connections.count = 0;
    /* The classic games set the world's model to the level's file, and game code reads it there. */
    if (!scene->target->names_world_model)
        pairs_remove(&world->pairs, "model");
    if (scene->target->cleave->adapt_world)
        scene->target->cleave->adapt_world(scene, world);
    /* So that the level can be lit again when its .ksurf is not at hand. */
    if (scene->dialect != scene->target->dialect || key_value(keys_of(world), KEY_DIALECT))
        pairs_set(scene->arena, &world->pairs, "_dialect", dialect_name(scene->dialect));
}

void adapt_model(Scene *scene, Entity *model)
{
    /* To Hammer an origin is a pivot inside the brushes. Kerosene would add it to them. */
    if (scene->rules->origin_is_pivot && !scene->target->format->models_are_relative)
        pairs_remove(&model->pairs, "origin");
}

/* Quake's font has a gold twin of each letter, 128 further on. */
static const char *gilded(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    for (uint8_t gold = 0; *text; text++) {
        if (text[0] == '\\' && text[1] == 'b') {
            gold ^= 0x80;
            text++;
        } else {
            buffer_u8(&out, (uint8_t)*text | gold);
        }
    }
    return buffer_string(&out);
}

void adapt_text(Scene *scene, Entity *entity)
{
    if (!scene->rules->has_gold_text || scene->target->dialect != scene->dialect)
        return;
    for (size_t i = 0; i < entity->pairs.count; i++) {
        Pair *pair = &entity->pairs.items[i];
        if (strstr(pair->value, "\\b") && !key_is(KEY_WADS, pair))
            pair->value = gilded(scene->arena, pair->value);
    }
}

/* Kerosene reads only `angles`, and Quake's editors write `angle`. */
static void spell_out_yaw(Scene *scene, Entity *spawn)
{
    double yaw = key_number(keys_of(spawn), KEY_ANGLE);
    if (yaw != 0 && !key_value(keys_of(spawn), KEY_ANGLES))
        pairs_set_vector(scene->arena, &spawn->pairs, "angles", vec3(0, yaw, 0));
}

/* A player's origin is at the feet in one game and at the waist in another. One that started at
 * the wrong height would stick in the floor or the ceiling. */
Box adapt_spawn(Scene *scene, Entity *spawn, Vec3 origin)
{
    Box player = scene->target->player;
    double rise = -player.mins.z - scene->rules->spawn_height;
    origin.z += rise;
    if (rise != 0)
        pairs_set_vector(scene->arena, &spawn->pairs, "origin", origin);
    if (rise != 0 && scene->target->reads_only_angles)
        spell_out_yaw(scene, spawn);
    return (Box){vec3_add(origin, player.mins), vec3_add(origin, player.maxs)};
}
