#include "compilers/preview/camera.h"

#include "base/text.h"

static const double MOST_COORDINATE = 1e6;

/* Above a spawn's origin, which in a .kbsp is at the feet, and otherwise in the body. */
static double eye_height(LevelFormat format)
{
    return format == FORMAT_KBSP ? 64 : format == FORMAT_BSP30 ? 28 : 22;
}

static Camera camera_of(Vec3 eye, double pitch, double yaw)
{
    Vec3 ahead = direction_of(yaw, -pitch), right = direction_of(yaw - 90, 0);
    return (Camera){eye, {right, vec3_cross(ahead, right), ahead}};
}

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
    *out = camera_of(vec3(numbers[0], numbers[1], numbers[2]), numbers[3], numbers[4]);
    return true;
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
    return camera_of(eye, 0, 0);
}

Camera camera_at_spawn(const Level *level, LevelFormat format, const EntityList *entities)
{
    static const char *const PREFIXES[] = {"info_player_start", "info_player_"};
    for (size_t p = 0; p < COUNT_OF(PREFIXES); p++) {
        for (size_t i = 0; i < entities->count; i++) {
            const Entity *entity = &entities->items[i];
            Vec3 eye, angles = vec3(0, pairs_number(&entity->pairs, "angle", 0), 0);
            if (!text_starts_any_case(entity_class(entity), PREFIXES[p])
                || !pairs_vector(&entity->pairs, "origin", &eye)
                || vec3_length(eye) > MOST_COORDINATE)
                continue;
            pairs_vector(&entity->pairs, "angles", &angles);
            eye.z += eye_height(format);
            return camera_of(eye, angles.x, angles.y);
        }
    }
    return in_largest_leaf(level);
}
