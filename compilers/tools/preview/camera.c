#include "compilers/tools/preview/camera.h"

#include "base/text.h"
#include "compilers/core/rays/sampling.h"

static const double MOST_COORDINATE = 1e6, DEGREES = 180 / M_PI;

/* How far back along a leak's path the camera would like to stand, and how far to one side. */
enum { LEAK_DISTANCE = 256, LEAK_SIDESTEP = 64, SIGHT_STEPS = 64 };

bool camera_parse(const char *text, Camera *out, Error *err)
{
    double numbers[5];
    bool valid = text_numbers(text, numbers, 5) == 5;
    for (size_t i = 0; valid && i < COUNT_OF(numbers); i++)
        valid = fabs(numbers[i]) <= MOST_COORDINATE;
    if (!valid)
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "camera must be \"x y z pitch yaw\", each within %.0f, not \"%.60s\"",
                         MOST_COORDINATE, text);
    *out = (Camera){vec3(numbers[0], numbers[1], numbers[2]), numbers[3], numbers[4]};
    return true;
}

static Camera looking_at(Vec3 eye, Vec3 target)
{
    Vec3 way = vec3_sub(target, eye);
    return (Camera){eye, atan2(-way.z, hypot(way.x, way.y)) * DEGREES,
                    atan2(way.y, way.x) * DEGREES};
}

static bool is_open(const Level *level, Vec3 point)
{
    return !(level->leaves.items[level_leaf_at(level, point)].contents & CONTENTS_SOLID);
}

static Camera in_largest_leaf(const Level *level)
{
    Vec3 eye = {0};
    double largest = 0;
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        Vec3 size = box_size(leaf->bounds);
        if (leaf->cluster != NO_CLUSTER && size.x * size.y * size.z > largest) {
            largest = size.x * size.y * size.z;
            eye = box_centre(leaf->bounds);
        }
    }
    return (Camera){eye};
}

static bool read_vector(const Entity *entity, const char *key, Vec3 *out)
{
    Vec3 value;
    if (!pairs_vector(&entity->pairs, key, &value) || vec3_length(value) > MOST_COORDINATE)
        return false;
    *out = value;
    return true;
}

static bool find_target(const EntityList *entities, const Entity *entity, Vec3 *out)
{
    const char *name = pairs_get(&entity->pairs, "target");
    for (size_t i = 0; name && i < entities->count; i++) {
        const char *own = pairs_get(&entities->items[i].pairs, "targetname");
        if (own && text_equal(own, name) && read_vector(&entities->items[i], "origin", out))
            return true;
    }
    return false;
}

static bool camera_of_entity(const Compiled *compiled, const Entity *entity, bool is_player,
                             Camera *out)
{
    Vec3 eye, target, angles = vec3(0, fmod(pairs_number(&entity->pairs, "angle", 0), 360), 0);
    if (!read_vector(entity, "origin", &eye))
        return false;
    read_vector(entity, "angles", &angles);
    read_vector(entity, "mangle", &angles);
    eye.z += is_player ? compiled->target->eye_height : 0;
    *out = !is_player && find_target(&compiled->entities, entity, &target)
               ? looking_at(eye, target)
               : (Camera){eye, angles.x, angles.y};
    out->class_name = entity_class(entity);
    return is_open(&compiled->level, eye);
}

CameraList cameras_of_level(Arena *arena, const Compiled *compiled)
{
    enum { INTERMISSIONS = 2, MOST_CAMERAS = 256 };
    static const char *const STARTS[] = {"info_intermission", "info_player_intermission",
                                         "info_player_start", "info_player_",
                                         "team_ctf_redspawn", "team_ctf_bluespawn"};
    CameraList cameras = {0};
    bool *is_taken = NEW(arena, bool, compiled->entities.count);
    for (size_t kind = 0; kind < COUNT_OF(STARTS); kind++) {
        for (size_t i = 0; i < compiled->entities.count && cameras.count < MOST_CAMERAS; i++) {
            const Entity *entity = &compiled->entities.items[i];
            Camera camera;
            if (is_taken[i] || !text_starts_any_case(entity_class(entity), STARTS[kind]))
                continue;
            is_taken[i] = true;
            if (camera_of_entity(compiled, entity, kind >= INTERMISSIONS, &camera))
                LIST_PUSH(arena, &cameras, camera);
        }
    }
    if (!cameras.count)
        LIST_PUSH(arena, &cameras, in_largest_leaf(&compiled->level));
    return cameras;
}

static bool sees(const Level *level, Vec3 eye, Vec3 target)
{
    for (int step = 0; step < SIGHT_STEPS; step++)
        if (!is_open(level, vec3_mix(eye, target, (double)step / SIGHT_STEPS)))
            return false;
    return true;
}

/* The way from the gap back along the path. */
static Vec3 way_back(Winding path, Vec3 gap)
{
    size_t nearest = 0;
    for (size_t i = 1; i < path.count; i++)
        if (vec3_distance(path.points[i], gap) < vec3_distance(path.points[nearest], gap))
            nearest = i;
    while (nearest && vec3_distance(path.points[nearest], gap) < LEAK_SIDESTEP)
        nearest--;
    return vec3_unit(vec3_sub(path.points[nearest], gap));
}

/* An entity in the void is its own gap, and is best seen from afar, beside the level. */
static Camera from_outside(Box bounds, Vec3 entity)
{
    Box both = box_with_point(bounds, entity);
    Vec3 way = vec3_sub(entity, box_centre(bounds));
    Vec3 back = vec3_unit(vec3(way.x < 0 ? -1 : 1, way.y < 0 ? -0.7 : 0.7, way.z < 0 ? -0.4 : 0.4));
    return looking_at(vec3_along(box_centre(both), back, 1.1 * vec3_length(box_size(both))),
                      box_centre(both));
}

/* From a point on the path itself, the path would be a dot. */
Camera camera_for_leak(const Level *level, Box bounds, Winding path, Vec3 gap)
{
    Vec3 back = way_back(path, gap);
    if (vec3_distance(*path.points, gap) < 1 || vec3_length(back) == 0)
        return from_outside(bounds, gap);
    Frame frame = frame_around(back);
    for (int halvings = 0; halvings < 4; halvings++) {
        for (int side = 0; side < 4; side++) {
            Vec3 offset = vec3(side % 2 ? -LEAK_SIDESTEP : LEAK_SIDESTEP,
                               side / 2 ? -LEAK_SIDESTEP : LEAK_SIDESTEP, LEAK_DISTANCE);
            Vec3 eye = vec3_along(gap, frame_apply(&frame, offset), 1.0 / (1 << halvings));
            if (sees(level, eye, vec3_along(gap, back, 8)))
                return looking_at(eye, gap);
        }
    }
    return looking_at(vec3_along(vec3_add(gap, vec3(0, 0, 1)), back, LEAK_SIDESTEP), gap);
}
