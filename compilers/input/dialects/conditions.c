#include "compilers/input/dialects/conditions.h"

#include "base/text.h"
#include "compilers/core/geometry/winding.h"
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

CONDITION(IS_NEGATIVE, "with a negative value")
{
    return number_at(use) < 0;
}

CONDITION(IS_FRACTION, "with a value up to 1")
{
    return number_at(use) > 0 && number_at(use) <= 1;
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

CONDITION(DIFFERS_FROM_MINLIGHT, "with a value other than that of `_minlight`")
{
    return number_at(use) != key_number(keys_at(use), KEY_WORLD_MINLIGHT);
}

typedef LIST(Plane) PlaneList;

static void add_planes(Arena *arena, const MapBrush *brush, PlaneList *planes)
{
    Plane plane;
    for (size_t i = 0; i < brush->sides.count; i++)
        if (map_side_plane(&brush->sides.items[i], &plane))
            LIST_PUSH(arena, planes, plane);
}

/* Whether one of the planes crosses a side of the brush that has the texture. */
static bool crosses_side(const Use *use, const MapBrush *brush, const bool *is_named,
                         PlaneList planes)
{
    static const double FAR = 1 << 17, DEEP = 0.5;
    for (const MapSide *side = brush->sides.items;
         side && side < brush->sides.items + brush->sides.count; side++) {
        Plane own;
        if (!is_named[side->paint.texture] || !map_side_plane(side, &own))
            continue;
        PlaneList bounds = {0};
        LIST_PUSH(use->scratch, &bounds, own);
        add_planes(use->scratch, brush, &bounds);
        Winding face = winding_of_side(use->scratch, bounds.items, bounds.count, 0,
                                       (Box){vec3(-FAR, -FAR, -FAR), vec3(FAR, FAR, FAR)}, 0.01);
        for (size_t i = 0; face.count && i < planes.count; i++)
            if (winding_side(face, planes.items[i], DEEP) == SIDE_BOTH)
                return true;
    }
    return false;
}

/* A tree may cut a face of the world along any plane of the world. Whether it does cannot be told
 * without that compiler's own tree. */
CONDITION(COUNTS_CUT_FACES, "on faces that the planes of other brushes cross", .scans_map = true)
{
    const Map *map = use->map;
    Keys world = keys_in(map->dialect, &map->entities.items[0].keys);
    if (key_is_on_or(keys_at(use), KEY_SURFACE_EMITS, key_is_on(world, KEY_SURFACES_EMIT))
        && names_fit("high 2", key_text(world, KEY_EMISSION_QUALITY)))
        return false;
    bool *is_named = NEW(use->scratch, bool, map->textures.count);
    for (size_t i = 0; i < map->textures.count; i++)
        is_named[i] =
            text_equal_any_case(text_file_name(use->value), text_file_name(map->textures.items[i]));
    PlaneList planes = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (const MapEntity *entity = map->entities.items;
             entity < map->entities.items + map->entities.count; entity++) {
            bool is_world = class_joins_world(entity_class(&entity->keys));
            for (size_t i = 0; is_world && i < entity->brushes.count; i++) {
                if (pass == 0)
                    add_planes(use->scratch, &entity->brushes.items[i], &planes);
                else if (crosses_side(use, &entity->brushes.items[i], is_named, planes))
                    return true;
            }
        }
    }
    return false;
}

CONDITION(IS_VERTEX_LIT, "on a drawn shader without a lightmap")
{
    uint32_t flags = use->material->shader_flags;
    return (flags & (SHADER_NO_LIGHTMAP | SHADER_POINT_LIGHT))
           && !(flags & (SHADER_NODRAW | SHADER_SKY));
}

CONDITION(IS_SOLID, "on a solid shader")
{
    return use->material->shader_contents & HOLDS_SOLID;
}

CONDITION(IS_TRANSLUCENT_WALL, "on a solid that is `trans` or `detail`")
{
    uint32_t holds = use->material->shader_contents;
    return (holds & HOLDS_SOLID) && (holds & (HOLDS_TRANSLUCENT | HOLDS_DETAIL))
           && !(use->material->shader_flags & (SHADER_HINT | SHADER_SKIP));
}
