#include "compilers/resonance/overrides.h"

#include "base/text.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/resonance/reverb.h"
#include "compilers/resonance/rooms.h"

static bool is_acoustic_override(const Entity *entity)
{
    return text_equal(entity_class(entity), "env_acoustic_override");
}

/* A key that is missing, unreadable or negative keeps what was measured. */
static double overridden(Keys keys, Key key, double measured, double most)
{
    double value = key_number_or(keys, key, -1);
    return value < 0 ? measured : smaller(value, most);
}

static void override_room(Room *room, Keys keys)
{
    Reverb *reverb = &room->reverb;
    double times[BAND_COUNT];
    int count = key_numbers(keys, KEY_RT60, times, BAND_COUNT);
    for (int band = 0; (count == 1 || count == BAND_COUNT) && band < BAND_COUNT; band++)
        reverb->rt60[band] = clamp(times[count == 1 ? 0 : band], LEAST_RT60, MOST_RT60);
    reverb->wet = overridden(keys, KEY_WET, reverb->wet, 1);
    reverb->predelay = overridden(keys, KEY_PREDELAY, reverb->predelay, MOST_PREDELAY);
    reverb->openness = overridden(keys, KEY_OPENNESS, reverb->openness, 1);
    room->flags &= ~(uint32_t)ROOM_OUTDOOR;
    room->flags |= ROOM_OVERRIDE | (reverb->openness > OUTDOOR_OPENNESS ? ROOM_OUTDOOR : 0);
}

static double distance_to_box(Box box, Vec3 point)
{
    Vec3 nearest;
    for (int axis = 0; axis < 3; axis++)
        nearest.at[axis] = clamp(point.at[axis], box.mins.at[axis], box.maxs.at[axis]);
    return vec3_distance(nearest, point);
}

/* Returns whether it reached any room. */
static bool apply_override(Arena *arena, const Level *level, Keys keys, Vec3 origin,
                           Acoustics *acoustics)
{
    double radius = key_number(keys, KEY_ACOUSTIC_RADIUS);
    uint32_t own = level_leaf_at(level, origin);
    bool any = false, *done = NEW(arena, bool, acoustics->rooms.count);
    for (uint32_t leaf = 0; leaf < level->leaves.count; leaf++) {
        uint32_t room = acoustics->room_of_leaf.items[leaf];
        if (room == NO_ROOM || done[room])
            continue;
        if (leaf == own
            || (radius > 0
                && distance_to_box(level->leaves.items[leaf].bounds, origin) <= radius)) {
            override_room(&acoustics->rooms.items[room], keys);
            any = done[room] = true;
        }
    }
    return any;
}

void overrides_apply(Job *job, const Level *level, const EntityList *entities, Acoustics *acoustics)
{
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        Vec3 origin;
        if (is_acoustic_override(entity) && key_read_vector(keys_of(entity), KEY_ORIGIN, &origin)
            && !apply_override(job->arena, level, keys_of(entity), origin, acoustics))
            job_warn(job, "override_in_solid", origin.at,
                     "Move it into the open, or give it a radius.",
                     "an env_acoustic_override reaches no room");
    }
}
