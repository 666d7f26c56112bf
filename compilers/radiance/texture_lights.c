#include "compilers/radiance/texture_lights.h"

#include "base/text.h"
#include "compilers/formats/quake/rad_file.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/radiance/lights/dialect.h"
#include "compilers/radiance/lights/keys.h"

/* Half-Life's tools send out a tenth of the listed light for each unit of area, with no pi. */
static const double EMISSION_SCALE = 0.1 * M_PI;

bool texture_lights_read(Arena *arena, Content *content, const char *map, Dialect usual,
                         EntityList *entities, Error *err)
{
    if (!light_dialect(dialect_of_level(entities, usual))->has_texture_lights)
        return true;
    const char *names[] = {"lights.rad", text_with_extension(arena, text_file_name(map), ".rad")};
    Entity listed = {0};
    pairs_set(arena, &listed.pairs, "classname", TEXTURE_LIGHTS_CLASS);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Bytes file;
        if (content_read_by_name(content, names[i], &file)
            && !rad_file_read(arena, names[i], file, &listed.pairs, err))
            return false;
    }
    if (listed.pairs.count > 1 && entities->count)
        LIST_PUSH(arena, entities, listed);
    return true;
}

static void make_glow(Level *level, const Pair *pair)
{
    double numbers[4] = {[3] = 255};
    int count = text_numbers(pair->value, numbers, 4);
    if ((count != 1 && count < 3) || text_equal(pair->key, key_name(KEY_ORIGIN)))
        return;
    Vec3 colour =
        count == 1 ? vec3_scale(WHITE, numbers[0]) : vec3(numbers[0], numbers[1], numbers[2]);
    for (size_t i = 0; i < level->materials.count; i++)
        if (key_names_texture(pair->key, level->materials.items[i].name))
            level->materials.items[i].emission =
                vec3_scale(colour, numbers[3] / 255 * EMISSION_SCALE);
}

void texture_lights_apply(const EntityList *entities, Level *level)
{
    if (!light_dialect(level->dialect)->has_texture_lights)
        return;
    for (size_t i = entities->count; i--;) {
        const Entity *entity = &entities->items[i];
        Keys keys = keys_in(level->dialect, entity);
        const char *texture = key_value(keys, KEY_LIGHT_TEXTURE);
        if (texture && text_equal(entity_class(entity), SURFACE_LIGHT_CLASS))
            make_glow(level, &(Pair){texture, key_value(keys, KEY_LAMP_LIGHT)});
        else if (text_equal(entity_class(entity), TEXTURE_LIGHTS_CLASS))
            for (size_t k = 0; k < entity->pairs.count; k++)
                make_glow(level, &entity->pairs.items[k]);
    }
}
