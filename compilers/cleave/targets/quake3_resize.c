/* The `-scale` of a .map.options, for which Nexuiz's script resizes the compiled level: by one
 * factor before it is lit, and by another afterwards. Here the source is resized by both, and its
 * lamps make up for the second. */
#include "base/text.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/input/source/placement.h"

static const double LEAST_FACTOR = 1.0 / 64, MOST_FACTOR = 64;

static bool read_factors(Keys world, double factors[2])
{
    const char *at = key_text(world, KEY_RESIZE), *end = at ? at + strlen(at) : NULL;
    factors[0] = factors[1] = 1;
    if (!at)
        return true;
    at = text_scan_number(at, end, &factors[0]);
    if (at && *at == ':')
        at = text_scan_number(at + 1, end, &factors[1]);
    return at == end && smaller(factors[0], factors[1]) >= LEAST_FACTOR
           && larger(factors[0], factors[1]) <= MOST_FACTOR;
}

double quake3_resize_factor(Keys world)
{
    double factors[2];
    return read_factors(world, factors) ? factors[0] * factors[1] : 1;
}

static void set_number(Arena *arena, Entity *entity, const char *key, double value)
{
    pairs_set(arena, &entity->pairs, key, arena_printf(arena, "%.9g", value));
}

static void keep_reach(Arena *arena, Entity *lamp, Keys keys, Keys world, double factor)
{
    bool is_spot = key_text(keys, KEY_LIGHT_TARGET);
    if (is_spot)
        set_number(arena, lamp, "radius", key_number(keys, KEY_SPOT_RADIUS) * factor);
    if (!is_spot && key_is_on(keys, KEY_IS_LINEAR) != key_is_on(world, KEY_LINEAR_LAMPS))
        set_number(arena, lamp, "_fade", key_number(keys, KEY_FADE) / factor);
    else if (!key_is_on(keys, KEY_IS_SUN))
        set_number(arena, lamp, "_scale", key_number(keys, KEY_LIGHT_SCALE) * factor * factor);
}

static void resize_keys(Arena *arena, Entity *entity, double factor)
{
    Vec3 origin;
    if (key_read_vector(keys_of(entity), KEY_ORIGIN, &origin))
        pairs_set_vector(arena, &entity->pairs, "origin", vec3_scale(origin, factor));
    for (Pair *pair = entity->pairs.items; pair < entity->pairs.items + entity->pairs.count;
         pair++) {
        double length;
        if (names_fit("lip height", pair->key) && text_numbers(pair->value, &length, 1) == 1)
            pair->value = arena_printf(arena, "%.9g", length * factor);
    }
}

void quake3_resize(Source *source)
{
    Map *map = &source->map;
    Entity *first = &map->entities.items[0].keys;
    Keys world = keys_in(map->dialect, first);
    double factors[2], factor = quake3_resize_factor(world);
    if (!read_factors(world, factors))
        findings_add(
            &source->findings, TOPIC_BAD_NUMBER,
            (Where){place_nowhere(), .hint = "Write it as in -scale 1.25, or -scale 1:1.2."},
            "the -scale \"%.40s\" is not one or two numbers from 1/64 to 64",
            key_text(world, KEY_RESIZE));
    if (factor == 1 && factors[1] == 1)
        return;
    Transform transform = transform_of(vec3(factor, factor, factor), (Vec3){0}, (Vec3){0});
    for (MapEntity *entity = map->entities.items;
         entity < map->entities.items + map->entities.count; entity++) {
        placement_move_geometry(entity, &transform);
        resize_keys(map->arena, &entity->keys, factor);
        if (factors[1] != 1 && text_starts_any_case(entity_class(&entity->keys), "light"))
            keep_reach(map->arena, &entity->keys, keys_in(map->dialect, &entity->keys), world,
                       factors[1]);
    }
    for (PlacedMesh *mesh = source->meshes.items;
         mesh && mesh < source->meshes.items + source->meshes.count; mesh++) {
        mesh->sweep = vec3_scale(mesh->sweep, factor);
        for (size_t i = 0; i < mesh->corners.count; i++)
            mesh->corners.items[i].position = vec3_scale(mesh->corners.items[i].position, factor);
    }
    for (size_t i = 0; i < source->shadow_corners.count; i++)
        source->shadow_corners.items[i] = vec3_scale(source->shadow_corners.items[i], factor);
    pairs_set_vector(map->arena, &first->pairs, key_name(KEY_GRID_SIZE),
                     vec3_scale(key_vector(world, KEY_GRID_SIZE), factor));
}
