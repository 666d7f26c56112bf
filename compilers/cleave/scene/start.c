/* Where the player starts, in an engine that looks only for info_player_start. */
#include "base/text.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/input/dialects/keys.h"

/* Tremulous and Unvanquished start a team at a building, whose origin is near the floor. */
static Box body_at(const Scene *scene, const Seed *seed)
{
    Box player = scene->target->player;
    if (!box_is_empty(seed->body) || !names_fit("team_...spawn", entity_class(&seed->entity->keys)))
        return seed->body;
    return (Box){vec3_add(seed->origin, player.mins), vec3_add(seed->origin, player.maxs)};
}

/* To the engine, a box that only touches a brush starts inside it. */
static bool has_room(const Scene *scene, Box body, double lift)
{
    body.mins.z += lift;
    body.maxs.z += lift;
    return !solids_bury(scene, box_grown(body, CONTACT_EPSILON), 0, MASK_PLAYER);
}

/* The classic games raise a new player by a unit, so their maps stand spawns on the very floor. */
static void lift_off_floor(Scene *scene, const Seed *seed, Entity *start)
{
    Vec3 origin = key_vector(keys_of(start), KEY_ORIGIN);
    if (!has_room(scene, body_at(scene, seed), 0) && has_room(scene, body_at(scene, seed), 1))
        pairs_set_vector(scene->arena, &start->pairs, "origin", vec3_add(origin, vec3(0, 0, 1)));
}

static void add_start_at(Scene *scene, const Seed *seed)
{
    Keys spawn = keys_of(&scene->entities.items[seed->index]);
    Entity start = {0};
    pairs_set(scene->arena, &start.pairs, "classname", "info_player_start");
    pairs_set_vector(scene->arena, &start.pairs, "origin", key_vector(spawn, KEY_ORIGIN));
    pairs_set_vector(scene->arena, &start.pairs, "angles",
                     key_vector_or(spawn, KEY_ANGLES, vec3(0, key_number(spawn, KEY_ANGLE), 0)));
    lift_off_floor(scene, seed, &start);
    LIST_PUSH(scene->arena, &scene->entities, start);
    job_log(scene->job,
            "there is no info_player_start, so one is added at an entity of the class %.60s",
            entity_class(&seed->entity->keys));
}

void start_settle(Scene *scene)
{
    const Seed *first = NULL, *roomy = NULL;
    for (size_t i = 0; i < scene->seeds.count; i++) {
        const Seed *seed = &scene->seeds.items[i];
        Entity *entity = &scene->entities.items[seed->index];
        bool is_start = text_equal(entity_class(entity), "info_player_start");
        if (is_start && !box_is_empty(seed->body) && !scene->rules->is_native)
            lift_off_floor(scene, seed, entity);
        if (is_start)
            return;
        if (box_is_empty(body_at(scene, seed)) || roomy)
            continue;
        first = first ? first : seed;
        roomy = has_room(scene, body_at(scene, seed), 1) ? seed : NULL;
    }
    if (first)
        add_start_at(scene, roomy ? roomy : first);
}
