#include "compilers/radiance/switches.h"

#include "base/text.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/radiance/targets/target.h"

typedef struct {
    const char *name; /* NULL for a shadow that has none, and so shares its style with nothing */
    bool is_shadow;
} Switch;

typedef LIST(Switch) SwitchList;

static size_t switch_number(Arena *arena, SwitchList *switches, Switch wanted)
{
    for (size_t i = 0; wanted.name && i < switches->count; i++) {
        Switch known = switches->items[i];
        if (known.name && text_equal(known.name, wanted.name))
            return i;
    }
    LIST_PUSH(arena, switches, wanted);
    return switches->count - 1;
}

/* Half-Life's styles are dealt out before the light is baked, and stand in the entities already. */
static SwitchList dealt_switches(Arena *arena, const EntityList *entities, size_t first, size_t end)
{
    SwitchList switches = {0};
    for (size_t i = 1; i < entities->count; i++) {
        Keys keys = keys_of(&entities->items[i]);
        double style = fabs(key_number(keys, KEY_SWITCH_STYLE));
        if (style < (double)first || style >= (double)end)
            continue;
        size_t number = (size_t)style - first;
        while (switches.count <= number)
            LIST_PUSH(arena, &switches, (Switch){0});
        if (key_text(keys, KEY_SWITCH_NAME) && !key_text(keys, KEY_USE_STYLE))
            switches.items[number].name = key_text(keys, KEY_SWITCH_NAME);
    }
    return switches;
}

bool switches_assign(Arena *arena, LevelFormat format, EntityList *entities, bool *changed,
                     Error *err)
{
    *changed = false;
    if (!target_of_format(format)->light->storage.has_layers)
        return true;
    Keys world = {entities->count ? &entities->items[0].pairs : &(PairList){0}, DIALECT_AUTO};
    size_t first = (size_t)clamp(key_number(world, KEY_FIRST_SWITCH_STYLE), 1, NO_STYLE);
    size_t end = (size_t)clamp(key_number(world, KEY_SWITCH_STYLES_END), (double)first, NO_STYLE);
    bool are_dealt = dialect_rules(dialect_of_level(entities, target_of_format(format)->dialect))
                         ->has_zhlt_entities;
    SwitchList switches = are_dealt ? dealt_switches(arena, entities, first, end) : (SwitchList){0};
    for (size_t i = 1; i < entities->count; i++) {
        Entity *entity = &entities->items[i];
        Keys keys = keys_of(entity);
        Switch own = {key_text(keys, KEY_SWITCH_NAME), entity_has_switchable_shadow(entity)};
        bool is_baked = entity_is_light(entity) && !key_is_on(keys, KEY_NO_STATIC_LIGHT);
        if (are_dealt
            && (key_text(keys, KEY_USE_STYLE)
                || key_number(keys, KEY_SWITCH_STYLE) >= (double)first))
            is_baked = false;
        if (!own.is_shadow && !(own.name && is_baked))
            continue;
        size_t number = switch_number(arena, &switches, own);
        if (first + number == end)
            return error_set(
                err, ERROR_INPUT, "too_many_switches",
                "the game has %zu styles for switched lights and shadows, and the %.60s "
                "named \"%.60s\" needs one more; give lights that switch together one "
                "targetname, and those that never do none",
                end - first, entity_class(entity), own.name ? own.name : "");
        Key key = own.is_shadow ? KEY_SHADOW_STYLE : KEY_SWITCH_STYLE;
        if (key_number(keys, key) == (double)(first + number))
            continue;
        *entity = entity_copy(arena, entity); /* its pairs may be shared with another list */
        pairs_set(arena, &entity->pairs, key_name(key), arena_printf(arena, "%zu", first + number));
        *changed = true;
    }
    return true;
}

bool switches_store(Arena *arena, LevelFile *file, Error *err)
{
    if (!target_of_format(file->format)->light->storage.has_layers)
        return true;
    EntityList entities;
    bool changed;
    if (!level_file_read_entities(arena, file, &entities, err)
        || !switches_assign(arena, file->format, &entities, &changed, err))
        return false;
    if (changed)
        level_file_store_entities(arena, file, &entities);
    return true;
}
