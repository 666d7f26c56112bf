#include "compilers/input/source/placement.h"

#include "base/text.h"
#include "compilers/input/dialects/keys.h"

enum { FIXUP_PREFIX, FIXUP_SUFFIX, MOST_VALUE_BYTES = 1 << 16 };

static void lock_texture(void *context, Paint *paint)
{
    const Transform *transform = context;
    for (int row = 0; row < 2; row++) {
        TextureAxis *axis = &paint->axes[row];
        axis->axis = transform_gradient(transform, axis->axis);
        axis->offset -= vec3_dot(axis->axis, transform->shift) / (axis->scale ? axis->scale : 1);
    }
}

static void move_brush(const MapBrush *brush, const Transform *transform, bool mirrored)
{
    for (size_t i = 0; i < brush->sides.count; i++) {
        MapSide *side = &brush->sides.items[i], old = *side;
        for (int k = 0; k < 3; k++)
            side->points[k] = transform_point(transform, old.points[mirrored ? 2 - k : k]);
    }
}

static void move_patch(Patch patch, const Transform *transform, bool mirrored)
{
    for (size_t row = 0; row < patch.height; row++) {
        PatchPoint *points = patch.points + row * patch.width;
        for (size_t i = 0; i < patch.width; i++)
            points[i].position = transform_point(transform, points[i].position);
        for (size_t low = 0, high = patch.width - 1; mirrored && low < high; low++, high--) {
            PatchPoint point = points[low];
            points[low] = points[high];
            points[high] = point;
        }
    }
}

static void move_mesh(const MapMesh *mesh, const Transform *transform, bool mirrored)
{
    move_patch(mesh->patch, transform, mirrored);
    for (size_t i = 0; i < mesh->vertices.count; i++)
        mesh->vertices.items[i] = transform_point(transform, mesh->vertices.items[i]);
    for (size_t i = 0; mirrored && i < mesh->faces.count; i++) {
        IndexList corners = mesh->faces.items[i].corners;
        for (size_t low = 0, high = corners.count - 1; low < high; low++, high--) {
            uint32_t corner = corners.items[low];
            corners.items[low] = corners.items[high];
            corners.items[high] = corner;
        }
    }
}

void placement_move_geometry(const MapEntity *entity, const Transform *transform)
{
    bool mirrored = transform_determinant(transform) < 0;
    for (size_t i = 0; i < entity->brushes.count; i++)
        move_brush(&entity->brushes.items[i], transform, mirrored);
    for (size_t i = 0; i < entity->meshes.count; i++)
        move_mesh(&entity->meshes.items[i], transform, mirrored);
    map_visit_paints(entity, lock_texture, (void *)transform);
}

/* The longest `$name` of the instance's replacements that `text` starts with. */
static const char *replacement_at(const Entity *instance, const char *text, size_t *length)
{
    const char *best = NULL;
    *length = 0;
    for (size_t i = 0; i < instance->pairs.count; i++) {
        const Pair *pair = &instance->pairs.items[i];
        size_t name = strcspn(pair->value, " ");
        if (key_is(KEY_REPLACEMENT, pair) && name > *length
            && strncmp(text, pair->value, name) == 0) {
            *length = name;
            best = pair->value + name + (pair->value[name] == ' ');
        }
    }
    return best;
}

static const char *substituted(Arena *arena, const Entity *instance, const char *value)
{
    if (!strchr(value, '$'))
        return value;
    Buffer out = {.arena = arena};
    while (*value && out.size < MOST_VALUE_BYTES) {
        size_t length;
        const char *replacement = *value == '$' ? replacement_at(instance, value, &length) : NULL;
        if (replacement)
            buffer_text(&out, replacement);
        else
            buffer_u8(&out, (uint8_t)*value);
        value += replacement ? length : 1;
    }
    return buffer_string(&out);
}

/* The name is the first `length` bytes of `text`. */
static const char *fixed_up(Arena *arena, const Entity *instance, const char *text, size_t length)
{
    const char *name = key_value(keys_of(instance), KEY_TARGETNAME);
    double style = key_number(keys_of(instance), KEY_FIXUP_STYLE);
    if (!length || text[0] == '@' || text[0] == '!' || !name)
        return text;
    return style == FIXUP_PREFIX ? arena_printf(arena, "%s-%s", name, text)
           : style == FIXUP_SUFFIX
               ? arena_printf(arena, "%.*s-%s%s", (int)length, text, name, text + length)
               : text;
}

const char *placement_name(Arena *arena, const Entity *instance, const char *name)
{
    return fixed_up(arena, instance, name, strlen(name));
}

static bool holds_a_name(const char *key)
{
    static const char *const KEYS[] = {"targetname", "target",         "parentname",  "filtername",
                                       "killtarget", "lightingorigin", "damagefilter"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (text_equal_any_case(key, KEYS[i]))
            return true;
    return false;
}

static const char *vector_text(Arena *arena, Vec3 value)
{
    for (int axis = 0; axis < 3; axis++)
        value.at[axis] = round(value.at[axis] * 1e4) / 1e4 + 0.0;
    return arena_printf(arena, "%.12g %.12g %.12g", value.x, value.y, value.z);
}

static void set_vector(Arena *arena, PairList *pairs, const char *key, Vec3 value)
{
    pairs_set(arena, pairs, key, vector_text(arena, value));
}

/* For the keys that only the game reads. An axis is one point, or two with a comma between. */
static const char *moved_value(Arena *arena, const Entity *entity, const Pair *pair,
                               const Transform *transform)
{
    double numbers[6];
    int count = text_numbers(pair->value, numbers, 6);
    if (count != 3 && count != 6)
        return pair->value;
    Vec3 first = vec3(numbers[0], numbers[1], numbers[2]);
    if (key_is(KEY_OTHER_ANGLES, pair))
        return vector_text(arena, transform_angles(transform, first));
    if (key_is(KEY_OTHER_DIRECTION, pair))
        return vector_text(arena, transform_direction(transform, first));
    if (!key_is(KEY_OTHER_PLACE, pair)
        && !(key_is(KEY_AXIS, pair) && names_fit(key_row(KEY_AXIS)->on, entity_class(entity))))
        return pair->value;
    const char *text = vector_text(arena, transform_point(transform, first));
    if (count == 3)
        return text;
    Vec3 second = transform_point(transform, vec3(numbers[3], numbers[4], numbers[5]));
    return arena_printf(arena, "%s, %s", text, vector_text(arena, second));
}

/* Quake's `angle` is a yaw, or -1 for up and -2 for down. Returns whether the entity has one. */
static bool turn_yaw(Arena *arena, Entity *entity, const Transform *transform)
{
    double yaw;
    if (text_numbers(key_value(keys_of(entity), KEY_ANGLE), &yaw, 1) != 1)
        return false;
    Vec3 angles = transform_angles(transform, yaw == -1   ? vec3(-90, 0, 0)
                                              : yaw == -2 ? vec3(90, 0, 0)
                                                          : vec3(0, yaw, 0));
    double pitch = round(angles.x * 1e4) / 1e4;
    /* A trigger takes 0 for no direction, so east is 360. */
    yaw = 360 - fmod(720 - round(angles.y * 1e4) / 1e4, 360);
    pairs_set(arena, &entity->pairs, "angle",
              pitch == -90  ? "-1"
              : pitch == 90 ? "-2"
                            : arena_printf(arena, "%.12g", yaw));
    if (pitch != 0 && fabs(pitch) != 90)
        set_vector(arena, &entity->pairs, "angles", angles);
    return true;
}

/* A light's `mangle` starts with the yaw and its pitch rises, while any other is like `angles`. */
static void turn_mangle(Arena *arena, Entity *entity, const Transform *transform, bool is_light)
{
    Vec3 given;
    if (text_numbers(key_value(keys_of(entity), KEY_MANGLE), given.at, 3) != 3)
        return;
    Vec3 angles = transform_angles(transform, is_light ? vec3(-given.y, given.x, given.z) : given);
    set_vector(arena, &entity->pairs, "mangle",
               is_light ? vec3(angles.y, -angles.x, angles.z) : angles);
}

static void turn_and_move(Arena *arena, Entity *entity, const Transform *transform, bool is_point)
{
    PairList *pairs = &entity->pairs;
    Keys keys = keys_of(entity);
    Vec3 origin, angles = {0};
    if (key_read_vector(keys, KEY_ORIGIN, &origin))
        set_vector(arena, pairs, "origin", transform_point(transform, origin));
    if (key_read_vector(keys, KEY_MOVE_DIRECTION, &angles))
        set_vector(arena, pairs, "movedir", transform_angles(transform, angles));
    angles = (Vec3){0};
    bool is_turned = transform->columns[0].x != 1 || transform->columns[1].y != 1;
    bool is_light = text_starts_any_case(entity_class(entity), "light");
    bool has_angles = key_value(keys, KEY_ANGLES) != NULL;
    if (is_turned)
        turn_mangle(arena, entity, transform, is_light);
    /* A light's `angle` is the width of its cone. */
    if (is_turned && !is_light && !has_angles && turn_yaw(arena, entity, transform))
        return;
    if (!is_point || !(key_read_vector(keys, KEY_ANGLES, &angles) || is_turned))
        return;
    /* A light's own pitch has the opposite sign, and outranks that of its angles. */
    angles.x = -key_number_or(keys, KEY_PITCH, -angles.x);
    angles = transform_angles(transform, angles);
    set_vector(arena, pairs, "angles", angles);
    if (key_value(keys, KEY_PITCH))
        pairs_set(arena, pairs, "pitch", arena_printf(arena, "%.12g", 0.0 - angles.x));
}

void placement_fix_keys(Arena *arena, Entity *entity, bool is_point, const Entity *instance,
                        const Transform *transform)
{
    for (size_t i = 0; i < entity->pairs.count; i++) {
        Pair *pair = &entity->pairs.items[i];
        pair->value = substituted(arena, instance, pair->value);
        if (holds_a_name(pair->key))
            pair->value = fixed_up(arena, instance, pair->value, strlen(pair->value));
        else
            pair->value = moved_value(arena, entity, pair, transform);
    }
    for (size_t i = 0; i < entity->connections.count; i++) {
        Pair *wire = &entity->connections.items[i];
        wire->value = substituted(arena, instance, wire->value);
        wire->value = fixed_up(arena, instance, wire->value, wire_target_length(wire->value));
    }
    turn_and_move(arena, entity, transform, is_point);
}
