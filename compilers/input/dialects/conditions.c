#include "compilers/input/dialects/conditions.h"

#include "base/text.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/input/dialects/classes.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/textures.h"

/* Defines the Condition, and opens the function that tests it. */
#define CONDITION(name, ...) \
    static bool holds_##name(const Use *use); \
    const Condition name = {.holds = holds_##name, .text = __VA_ARGS__}; \
    static bool holds_##name(const Use *use)

enum { FIRST_SWITCHED_STYLE = 32 };

static Keys keys_at(const Use *use)
{
    return keys_in(use->map->dialect, &use->entity->keys);
}

/* NAN unless the value is one number. */
static double number_at(const Use *use)
{
    double number;
    return text_numbers(use->value, &number, 1) == 1 ? number : NAN;
}

/* For keys that no stage reads. */
static bool asks_for(const Entity *entity, const char *names)
{
    for (size_t i = 0; i < entity->pairs.count; i++)
        if (names_fit(names, entity->pairs.items[i].key)
            && switch_of(entity->pairs.items[i].value, true))
            return true;
    return false;
}

CONDITION(IS_ZERO, "with the value 0")
{
    return number_at(use) == 0;
}

CONDITION(IS_NEGATIVE, "with a negative value")
{
    return number_at(use) < 0;
}

CONDITION(IS_FRACTION, "with a value up to 1")
{
    return number_at(use) > 0 && number_at(use) <= 1;
}

CONDITION(IS_SHADOW_GROUP, "with a value other than 0 or 1")
{
    return number_at(use) < 0 || number_at(use) > 1;
}

/* DarkPlaces reads numbers from the same key. */
CONDITION(NAMES_SHADER, "with a shader's name")
{
    double number;
    return !text_scan_number(use->value, use->value + strlen(use->value), &number);
}

CONDITION(EMBEDS_LIGHTMAP, "beside `zhlt_embedlightmap`")
{
    return asks_for(&use->entity->keys, "zhlt_embedlightmap");
}

CONDITION(HAS_INDEX_MAP, "beside `_indexmap`")
{
    return asks_for(&use->entity->keys, "_indexmap alphamap");
}

CONDITION(ANIMATES_SWITCHED_LIGHT, "on a light that has a `targetname`")
{
    return number_at(use) > 0 && number_at(use) < FIRST_SWITCHED_STYLE
           && key_text(keys_at(use), KEY_SWITCH_NAME)
           && !key_is_on(keys_at(use), KEY_NO_STATIC_LIGHT);
}

CONDITION(STARTS_UNLIKE_NAMESAKE, "on only some of the lights with one `targetname`")
{
    const char *name = key_text(keys_at(use), KEY_TARGETNAME);
    IndexSearch search = index_table_search(use->named, text_hash_any_case(name ? name : ""));
    for (uint32_t index; name && index_search_next(&search, &index);) {
        const Entity *other = &use->map->entities.items[index].keys;
        Keys keys = keys_in(use->map->dialect, other);
        if (text_starts_any_case(entity_class(other), "light")
            && text_equal(key_text(keys, KEY_TARGETNAME), name) && !key_is_on(keys, KEY_STARTS_OFF))
            return true;
    }
    return false;
}

CONDITION(IS_LINEAR_BY_ANGLE, "with bit 1 but not bit 2, or with either on a spot")
{
    bool is_linear = key_is_on(keys_at(use), KEY_IS_LINEAR);
    bool is_flat = key_is_on(keys_at(use), KEY_IGNORES_ANGLE);
    return key_text(keys_at(use), KEY_LIGHT_TARGET) ? is_linear || is_flat : is_linear && !is_flat;
}

CONDITION(DIFFERS_FROM_MINLIGHT, "with a value other than that of `_minlight`")
{
    return number_at(use) != key_number(keys_at(use), KEY_WORLD_MINLIGHT);
}

CONDITION(DIMS_AMBIENT_OR_TINTS_MINLIGHT,
          "beside `_minlight`, or with no full channel beside `_ambient`")
{
    Keys world = keys_at(use);
    Vec3 colour = key_vector(world, KEY_QUAKE3_COLOUR);
    return key_number(world, KEY_WORLD_MINLIGHT) > 0
           || (key_number(world, KEY_AMBIENT) > 0
               && larger(larger(colour.x, colour.y), colour.z) < 0.99);
}

static TextureRule rule_of(const Use *use, const MapSide *side)
{
    return use->rules[side->paint.texture];
}

CONDITION(MIXES_CHANNELS, "with a colour of more than one channel")
{
    double numbers[8] = {0};
    text_numbers(use->value, numbers, (int)COUNT_OF(numbers));
    return (numbers[0] > 0) + (numbers[1] > 0) + (numbers[2] > 0) > 1 && numbers[3] > 0;
}

CONDITION(IS_LIT_FROM_BEHIND, "on a two-sided shader that is lit or glows")
{
    const Material *material = use->material;
    bool has_lightmap = !(material->shader_flags & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT));
    return material->two_sided && !(material->shader_flags & (SHADER_NODRAW | SHADER_SKY))
           && (has_lightmap || vec3_length(material->emission) > 0);
}

/* `move x y z wave base amplitude ...`. A flame that only trembles stays in its leaves. */
CONDITION(MOVES, "with a `move` of over 16 units")
{
    static const double LEAST_DISTANCE = 16;
    double numbers[5] = {0};
    size_t count = 0;
    const char *end = use->value + strlen(use->value);
    for (const char *at = use->value; count < COUNT_OF(numbers) && (at = strchr(at, ' '));)
        count += text_scan_number(++at, end, &numbers[count]) != NULL;
    double distance = vec3_length(vec3(numbers[0], numbers[1], numbers[2]))
                      * (fabs(numbers[3]) + fabs(numbers[4]));
    return text_starts_any_case(use->value, "move ") && distance > LEAST_DISTANCE;
}

CONDITION(IS_VERTEX_LIT, "on a drawn shader without a lightmap")
{
    uint32_t flags = use->material->shader_flags;
    return (flags & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT))
           && !(flags & (SHADER_NODRAW | SHADER_SKY));
}

enum { MOST_DECAL_PLANES = 64 };

typedef struct {
    Plane items[MOST_DECAL_PLANES];
    size_t count;
} DecalPlanes;

static bool has_plane(const DecalPlanes *planes, Plane plane)
{
    for (size_t i = 0; i < planes->count; i++)
        if (fabs(planes->items[i].distance - plane.distance) < 0.01
            && vec3_dot(planes->items[i].normal, plane.normal) > 0.9999)
            return true;
    return false;
}

/* With `are_own`, adds the planes of the sides that have the texture. Otherwise returns whether a
 * side of an opaque solid is in one of those. */
static bool compare_sides(const Use *use, const MapBrush *brush, bool are_own, DecalPlanes *planes)
{
    for (const MapSide *side = brush->sides.items;
         side && side < brush->sides.items + brush->sides.count; side++) {
        TextureRule rule = rule_of(use, side);
        bool is_own = side->paint.texture == use->texture;
        bool is_wall = (rule.contents & CONTENTS_SOLID) && !(rule.flags & SURFACE_NODRAW);
        Plane plane;
        if (is_own != are_own || !(is_own || is_wall) || !map_side_plane(side, &plane))
            continue;
        bool is_known = has_plane(planes, plane);
        if (!is_own && is_known)
            return true;
        if (is_own && !is_known && planes->count < MOST_DECAL_PLANES)
            planes->items[planes->count++] = plane;
    }
    return false;
}

CONDITION(IS_FLUSH, "on a face in the plane of a wall", .scans_map = true)
{
    DecalPlanes planes = {0};
    const MapEntityList *entities = &use->map->entities;
    for (int pass = 0; pass == 0 || (pass == 1 && planes.count); pass++)
        for (size_t i = 0; i < entities->count; i++)
            for (size_t k = 0; k < entities->items[i].brushes.count; k++)
                if (compare_sides(use, &entities->items[i].brushes.items[k], pass == 0, &planes))
                    return true;
    return false;
}

CONDITION(HAS_STRENGTH, "with a share above 0, if the shader glows")
{
    double numbers[2] = {0};
    text_numbers(use->value, numbers, 2);
    return numbers[0] > 0 && vec3_length(use->material->emission) > 0;
}

CONDITION(BESIDE_MODELS, "in a map that has a `misc_model`", .scans_map = true)
{
    for (size_t i = 0; i < use->map->entities.count; i++)
        if (text_equal_any_case(entity_class(&use->map->entities.items[i].keys), "misc_model"))
            return true;
    return false;
}

CONDITION(IS_SOLID, "on a solid shader")
{
    return use->material->shader_contents & HOLDS_SOLID;
}

CONDITION(IS_OPAQUE, "without `surfaceparm trans`")
{
    return !(use->material->shader_contents & HOLDS_TRANSLUCENT);
}

CONDITION(IS_TRANSLUCENT_WALL, "on a solid that is `trans` or `detail`")
{
    uint32_t holds = use->material->shader_contents;
    return (holds & HOLDS_SOLID) && (holds & (HOLDS_TRANSLUCENT | HOLDS_DETAIL))
           && !(use->material->shader_flags & (SHADER_HINT | SHADER_SKIP));
}
