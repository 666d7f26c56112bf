/* Half-Life's entities as its compilers leave them for the game. */
#include "base/text.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/named_entities.h"
#include "compilers/input/level/placed_level.h"

enum { FIRST_STYLE = 32, STYLE_COUNT = 32 };
enum { NEW_STYLE = -1, NEW_STYLE_OFF = -2, STYLE_OF_NAME = -3 };

static bool is_light(const Entity *entity)
{
    return text_starts_any_case(entity_class(entity), "light");
}

/* The game knows none of these classes, and can switch only a light. */
static void convert_class(Scene *scene, Entity *entity)
{
    Keys keys = keys_in(scene->dialect, entity);
    const char *class_name = entity_class(entity), *wanted = key_text(keys, KEY_CONVERT_TO);
    if (!names_fit_exactly("light_surface light_shadow light_bounce", class_name))
        return;
    if (!text_starts_any_case(wanted, "light")) {
        findings_add(&scene->source->findings, TOPIC_SKIPPED_TEXT, (Where){place_nowhere()},
                     "the convertto of a %s must start with \"light\", so \"%.60s\" is skipped",
                     class_name, wanted);
        wanted = "light";
    }
    if (!text_equal(class_name, "light_surface") || !key_text(keys, KEY_LIGHT_TEXTURE))
        pairs_set(scene->arena, &entity->pairs, key_name(KEY_CONVERTED_FROM), class_name);
    pairs_set(scene->arena, &entity->pairs, "classname", wanted);
    pairs_remove(&entity->pairs, key_name(KEY_CONVERT_TO));
}

/* The game lights models by the sun's `angles` alone. */
static void spell_out_angles(Scene *scene, const NamedEntities *named, Entity *sun)
{
    Keys keys = keys_in(scene->dialect, sun);
    Vec3 angles = key_vector(keys, KEY_LAMP_ANGLES);
    double pitch = key_number(keys, KEY_LAMP_PITCH);
    angles.x = pitch != 0 ? pitch : angles.x;
    const Entity *target = entity_named(named, key_text(keys, KEY_LIGHT_TARGET));
    if (target) {
        Vec3 way = vec3_sub(key_vector(keys_of(target), KEY_ORIGIN), key_vector(keys, KEY_ORIGIN));
        angles = vec3_scale(vec3(atan2(way.z, hypot(way.x, way.y)), atan2(way.y, way.x), 0),
                            1 / radians(1));
    }
    pairs_set(scene->arena, &sun->pairs, "angles",
              arena_printf(scene->arena, "%g %g %g", angles.x, angles.y, angles.z));
    pairs_remove(&sun->pairs, "pitch");
}

/* The game does not know an info_sunlight, and lights models by the last sun. */
static void store_fake_suns(Scene *scene)
{
    EntityList suns = {0};
    size_t kept = 0;
    for (size_t i = 0; i < scene->entities.count; i++) {
        Entity entity = scene->entities.items[i];
        if (!text_equal(entity_class(&entity), "info_sunlight")) {
            scene->entities.items[kept++] = entity;
            continue;
        }
        pairs_set(scene->arena, &entity.pairs, "classname", "light_environment");
        pairs_set(scene->arena, &entity.pairs, key_name(KEY_IS_FAKE_SUN), "1");
        LIST_PUSH(scene->arena, &suns, entity);
    }
    for (size_t i = 0; i < suns.count; i++)
        scene->entities.items[kept + i] = suns.items[i];
}

/* Whether it wants a switched style, and by what name: NULL for a style of its own. */
static bool wants_style(Keys keys, const Entity *entity, const char **name)
{
    const char *instead = key_text(keys, KEY_USE_STYLE);
    *name = instead ? instead : key_text(keys, KEY_TARGETNAME);
    if (instead && text_equal_any_case(instead, "null"))
        *name = NULL;
    if (is_light(entity))
        return *name && !key_is_on(keys, KEY_NO_STATIC_LIGHT);
    int32_t style = key_integer(keys, KEY_MODEL_STYLE);
    *name = style == STYLE_OF_NAME ? *name : NULL;
    return style <= NEW_STYLE && style >= STYLE_OF_NAME;
}

static bool deal_styles(Scene *scene, Error *err)
{
    const char *names[STYLE_COUNT];
    int count = 0;
    for (size_t i = 1; i < scene->entities.count; i++) {
        Entity *entity = &scene->entities.items[i];
        Keys keys = keys_in(scene->dialect, entity);
        const char *name;
        if (!wants_style(keys, entity, &name))
            continue;
        int at = 0;
        while (at < count && !(name && names[at] && text_equal(name, names[at])))
            at++;
        if (at == STYLE_COUNT)
            return error_set(err, ERROR_INPUT, "too_many_switches",
                             "the game has %d styles for switched lights and shadows, and the "
                             "%.60s named \"%.60s\" needs one more; give lights that switch "
                             "together one targetname, and those that never do none",
                             STYLE_COUNT, entity_class(entity), name ? name : "");
        names[at] = name;
        count += at == count;
        bool is_off = !is_light(entity) && key_integer(keys, KEY_MODEL_STYLE) == NEW_STYLE_OFF;
        pairs_set(scene->arena, &entity->pairs, "style",
                  arena_printf(scene->arena, "%d", (is_off ? -1 : 1) * (FIRST_STYLE + at)));
    }
    return true;
}

/* One light is enough to switch a style, and the game frees the slot of each that has no name. */
static void drop_repeated_names(Scene *scene)
{
    IndexTable seen = {.arena = scene->arena};
    for (size_t i = scene->entities.count; i--;) {
        Entity *entity = &scene->entities.items[i];
        Keys keys = keys_in(scene->dialect, entity);
        const char *name = key_text(keys, KEY_TARGETNAME);
        int32_t style = key_integer(keys, KEY_STYLE);
        if (!name || style < FIRST_STYLE
            || !names_fit_exactly("light light_spot light_environment", entity_class(entity)))
            continue;
        uint64_t key = index_key(bytes_hash(bytes_of_text(name)), (uint32_t)style);
        uint32_t unused;
        if (index_table_get(&seen, key, &unused))
            pairs_remove(&entity->pairs, "targetname");
        else
            index_table_add(&seen, key, 0);
    }
}

static void drop_empty_values(PairList *pairs)
{
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++)
        if (*pairs->items[i].value)
            pairs->items[kept++] = pairs->items[i];
    pairs->count = kept;
}

static void note_centres(Scene *scene)
{
    Box *bounds = arena_take(scene->arena, scene->model_origins.count, sizeof *bounds);
    for (size_t i = 0; i < scene->model_origins.count; i++)
        bounds[i] = box_empty();
    for (size_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        bounds[solid->model] = box_union(bounds[solid->model], solid->bounds);
    }
    for (size_t i = 1; i < scene->entities.count; i++) {
        Entity *entity = &scene->entities.items[i];
        uint32_t model = entity_model(entity);
        if (model && model < scene->model_origins.count
            && key_text(keys_in(scene->dialect, entity), KEY_LIGHT_ORIGIN)
            && !key_text(keys_in(scene->dialect, entity), KEY_MODEL_CENTRE))
            pairs_set_vector(scene->arena, &entity->pairs, key_name(KEY_MODEL_CENTRE),
                             box_centre(bounds[model]));
    }
}

bool zhlt_finish_entities(Scene *scene, Error *err)
{
    if (scene->target->format->models_are_relative)
        note_centres(scene);
    if (scene->target->format->has_light_styles && !deal_styles(scene, err))
        return false;
    if (scene->target->dialect != scene->dialect)
        return true;
    store_fake_suns(scene);
    NamedEntities named = named_entities_of(scene->arena, &scene->entities, NAMES_EXACTLY);
    for (size_t i = 1; i < scene->entities.count; i++) {
        Entity *entity = &scene->entities.items[i];
        drop_empty_values(&entity->pairs);
        convert_class(scene, entity);
        if (text_equal(entity_class(entity), "light_environment"))
            spell_out_angles(scene, &named, entity);
    }
    if (!key_is_on(scene->flags, KEY_CSG_KEEPS_NAMES))
        drop_repeated_names(scene);
    return true;
}
