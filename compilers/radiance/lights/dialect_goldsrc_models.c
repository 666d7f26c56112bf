/* How Half-Life's models and textures take and stop light. */
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/core/rays/sampling.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/radiance/lights/dialect_goldsrc.h"
#include "compilers/radiance/lights/keys.h"

static Keys keys_at(const EntityList *entities, size_t index)
{
    return keys_in(DIALECT_GOLDSRC, &entities->items[index]);
}

const bool *goldsrc_needed_entities(Arena *arena, const EntityList *entities)
{
    static const Key NAMING[] = {KEY_LIGHT_ORIGIN, KEY_COPY_LIGHT, KEY_FACE_NAME, KEY_LIGHT_TARGET};
    bool *is_needed = NEW(arena, bool, entities->count), filters_by_class = false;
    IndexTable names = {.arena = arena};
    for (size_t i = 0; i < entities->count; i++) {
        filters_by_class |= key_text(keys_at(entities, i), KEY_FACE_CLASS) != NULL;
        for (size_t k = 0; k < COUNT_OF(NAMING); k++) {
            if (NAMING[k] == KEY_LIGHT_TARGET && !goldsrc_was(&entities->items[i], "light_shadow")
                && !goldsrc_was(&entities->items[i], "light_bounce"))
                continue;
            const char *name = key_text(keys_at(entities, i), NAMING[k]);
            is_needed[i] |= name != NULL;
            if (name)
                index_table_add(&names, text_hash_any_case(name), 0);
        }
    }
    for (size_t i = 0; i < entities->count; i++) {
        const char *name = key_text(keys_at(entities, i), KEY_TARGETNAME);
        uint32_t unused;
        is_needed[i] |= name && index_table_get(&names, text_hash_any_case(name), &unused);
        is_needed[i] |= entity_model(&entities->items[i])
                        && (filters_by_class || key_integer(keys_at(entities, i), KEY_MODEL_STYLE));
    }
    return is_needed;
}

static void set_key(Arena *arena, Entity *entity, const char *key, const char *value)
{
    *entity = entity_copy(arena, entity); /* its pairs may be shared with another list */
    pairs_set(arena, &entity->pairs, key, value);
}

void goldsrc_restate(Arena *arena, EntityList *entities)
{
    NamedEntities named = named_entities_of(arena, entities, NAMES_IN_ANY_CASE);
    for (size_t i = 1; i < entities->count; i++) {
        Entity *entity = &entities->items[i];
        Keys keys = keys_at(entities, i);
        const char *target = key_text(keys, KEY_LIGHT_TARGET);
        if (target && goldsrc_was(entity, "light_shadow"))
            set_key(arena, entity, "_switchableshadow_target", target);
        const Entity *place = entity_named(&named, key_text(keys, KEY_LIGHT_ORIGIN));
        Vec3 centre;
        if (place && key_read_vector(keys, KEY_MODEL_CENTRE, &centre)) {
            Vec3 shift = vec3_sub(key_vector(keys_of(place), KEY_ORIGIN), centre);
            set_key(arena, entity, key_name(KEY_ORIGIN),
                    arena_printf(arena, "%.9g %.9g %.9g", shift.x, shift.y, shift.z));
        }
    }
}

const uint8_t *goldsrc_bounce_styles(const LightingInput *input)
{
    Arena *arena = input->job->arena;
    const EntityList *entities = &(EntityList){input->entities->items, input->entities->count};
    IndexTable of_name = {.arena = arena};
    bool is_any = false;
    uint32_t style;
    for (size_t i = 0; i < entities->count; i++) {
        const char *target = key_text(keys_at(entities, i), KEY_LIGHT_TARGET);
        Light light = {0};
        if (target && goldsrc_was(&entities->items[i], "light_bounce")
            && !index_table_get(&of_name, text_hash_any_case(target), &style)
            && lighting_apply_style(input->settings, keys_at(entities, i), &light)) {
            index_table_add(&of_name, text_hash_any_case(target), light.style);
            is_any = true;
        }
    }
    if (!is_any)
        return NULL;
    size_t models = input->occluders->level->models.count;
    uint8_t *styles = memset(NEW(arena, uint8_t, models), NO_STYLE, models);
    for (size_t i = 0; i < entities->count; i++) {
        const char *name = key_text(keys_at(entities, i), KEY_TARGETNAME);
        uint32_t model = entity_model(&entities->items[i]);
        if (model && model < models && name
            && index_table_get(&of_name, text_hash_any_case(name), &style))
            styles[model] = (uint8_t)style;
    }
    return styles;
}

static double cosine_of_limit(double degrees)
{
    static const double NEVER = 2, SLACK = 1e-6;
    return degrees > 0 ? cos(radians(smaller(degrees, 180))) - SLACK : NEVER;
}

/* The light that the tone curve scales to that many 255ths. */
static Vec3 minlight_of(const Settings *settings, double share)
{
    Vec3 light;
    for (int i = 0; i < 3; i++)
        light.at[i] = 255 * clamp(share, 0, 1) / larger(settings->curve.scale.at[i], 1e-6);
    return light;
}

static void read_shadow(FaceRules *rules, Keys keys, Keys world)
{
    enum { OPAQUE = 2, LETS_SAMPLES_IN = 8 };
    int32_t flags = key_integer(keys, KEY_LIGHT_FLAGS);
    if (!(flags & OPAQUE) || key_is_on(world, KEY_RAD_NO_OPAQUE))
        return;
    rules->shadows = SHADOWS_ALL;
    rules->lets_samples_in = (flags & LETS_SAMPLES_IN) || !key_is_on(world, KEY_RAD_BLOCK_OPAQUE);
    double passing[3] = {0};
    if (key_numbers(keys, KEY_CUSTOM_SHADOW, passing, 3) == 1)
        passing[1] = passing[2] = passing[0];
    for (int i = 0; i < 3; i++)
        rules->tint.at[i] = clamp(passing[i], 0, 100);
}

static FaceRules rules_of_group(const Group *group, const Settings *settings, FaceRules rules)
{
    Keys keys = {&group->keys, DIALECT_GOLDSRC}, world = settings->world;
    rules.sides = 1;
    rules.has_no_layers = key_is_on(keys, KEY_STRIPS_LIGHT);
    if (group->kind == GROUP_MODEL)
        read_shadow(&rules, keys, world);
    double share = group->kind == GROUP_MODEL ? key_number(keys, KEY_MINLIGHT)
                                              : key_number(world, KEY_WORLD_MINLIGHT);
    rules.minlight =
        colour_product(minlight_of(settings, share), key_vector(world, KEY_WORLD_MINLIGHT_COLOUR));
    return rules;
}

/* NAN where it says nothing. */
typedef struct {
    double minlight, smoothing;
} TextureSays;

static double listed_number(const EntityList *entities, const char *class_name, const char *texture)
{
    const char *value = goldsrc_listed(entities, class_name, texture);
    double number;
    return text_numbers(value, &number, 1) >= 1 ? number : NAN;
}

static TextureSays says_of(const EntityList *entities, const char *texture)
{
    TextureSays says = {listed_number(entities, "info_minlights", texture),
                        listed_number(entities, "info_smoothvalue", texture)};
    size_t digits = *texture == '%' ? strspn(texture + 1, "0123456789") : 0;
    if (isnan(says.minlight) && text_equal(texture, "%"))
        says.minlight = 1;
    else if (isnan(says.minlight) && digits
             && text_scan_number(texture + 1, texture + 1 + digits, &says.minlight))
        says.minlight /= 255;
    return says;
}

static FaceRules rules_of_texture(const Settings *settings, FaceRules rules, uint32_t material,
                                  TextureSays says)
{
    if (!isnan(says.minlight))
        rules.minlight = minlight_of(settings, says.minlight);
    if (rules.phong_convex <= 1) /* it has Quake's keys for that */
        return rules;
    double usual = key_number(settings->world, KEY_RAD_SMOOTH);
    double across = key_number(settings->world, KEY_RAD_SMOOTH_ACROSS);
    across = across < 0 ? usual : across;
    rules.phong_group = -1 - (int32_t)material;
    rules.phong_convex = rules.phong_concave =
        cosine_of_limit(isnan(says.smoothing) ? usual : says.smoothing);
    rules.phong_across = cosine_of_limit(isnan(says.smoothing) ? across : says.smoothing);
    return rules;
}

const FaceRules *goldsrc_refine_rules(Arena *arena, Level *level, const EntityList *entities,
                                      const Settings *settings, const FaceRules *of_groups)
{
    LIST(FaceRules) rules = {0};
    for (size_t i = 0; i < level->groups.count; i++)
        LIST_PUSH(arena, &rules, rules_of_group(&level->groups.items[i], settings, of_groups[i]));
    TextureSays *says = NEW(arena, TextureSays, level->materials.count);
    for (size_t i = 0; i < level->materials.count; i++)
        says[i] = says_of(entities, level->materials.items[i].name);
    IndexTable known = {.arena = arena};
    for (Face *face = level->faces.items; face < level->faces.items + level->faces.count; face++) {
        uint32_t material = level->mappings.items[face->mapping].material;
        uint64_t key = (uint64_t)face->group << 32 | material;
        if (index_table_get(&known, key, &face->group))
            continue;
        Group group = level->groups.items[face->group];
        FaceRules own =
            rules_of_texture(settings, rules.items[face->group], material, says[material]);
        face->group = (uint32_t)rules.count;
        index_table_add(&known, key, face->group);
        LIST_PUSH(arena, &level->groups, group);
        LIST_PUSH(arena, &rules, own);
    }
    return rules.items;
}
