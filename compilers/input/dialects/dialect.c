#include "compilers/input/dialects/dialect.h"

#include "base/text.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/textures.h"

enum {
    QUAKE2_WINDOW = 0x2,
    QUAKE2_LAVA = 0x8,
    QUAKE2_MIST = 0x40,
    QUAKE2_MOST_TRANSLUCENT = 0x20,
    /* These bits mean in Quake 2 what they do here. */
    SHARED_CONTENTS = CONTENTS_SLIME | CONTENTS_WATER | CONTENTS_PLAYER_CLIP | CONTENTS_MONSTER_CLIP
                      | CONTENTS_ORIGIN,
    SHARED_FLAGS = SURFACE_LIGHT | SURFACE_SKY | SURFACE_WARP | SURFACE_TRANSLUCENT | SURFACE_NODRAW
                   | SURFACE_HINT | SURFACE_SKIP,
};

const char *dialect_name(Dialect dialect)
{
    return option_named("dialect")->choices[dialect];
}

Dialect dialect_named_by(const Entity *world)
{
    const char *name = key_value(keys_of(world), KEY_DIALECT);
    for (Dialect dialect = 0; name && dialect <= DIALECT_SOURCE; dialect++)
        if (text_equal_any_case(name, dialect_name(dialect)))
            return dialect;
    return DIALECT_AUTO;
}

Dialect dialect_of_level(const EntityList *entities, Dialect otherwise)
{
    Dialect named = entities->count ? dialect_named_by(entities->items) : DIALECT_AUTO;
    return named == DIALECT_AUTO ? otherwise : named;
}

static bool header_names(const Map *map, const char *game)
{
    Bytes text = map->files.items[0].bytes;
    return bytes_start_with(text, "// Game: ")
           && bytes_start_with((Bytes){text.data + 9, text.size - 9}, game);
}

/* Such as e1u1/floor. */
static bool is_quake2_texture(const char *name)
{
    return strlen(name) > 5 && (name[0] | 0x20) == 'e' && (name[2] | 0x20) == 'u' && name[4] == '/';
}

static void note_quake2_contents(void *found, Paint *paint)
{
    *(bool *)found |= (paint->contents & (SHARED_CONTENTS | 1 | QUAKE2_WINDOW | QUAKE2_LAVA)) != 0;
}

static bool has_texture(const Map *map, const char *prefix)
{
    for (size_t i = 0; i < map->textures.count; i++)
        if (text_starts_any_case(map->textures.items[i], prefix))
            return true;
    return false;
}

static bool shows_quake2(const Map *map, const MapEntityList *entities)
{
    bool found = header_names(map, "Quake 2");
    for (size_t i = 0; i < map->textures.count; i++)
        found |= is_quake2_texture(map->textures.items[i]);
    for (size_t i = 0; i < entities->count; i++)
        map_visit_paints(&entities->items[i], note_quake2_contents, &found);
    return found;
}

static bool names_wad(const Entity *world, const char *name)
{
    const char *wads = pairs_get(&world->pairs, "wad");
    return wads && strcasestr(wads, name);
}

static bool has_half_life_class(const MapEntityList *entities)
{
    for (size_t i = 0; i < entities->count; i++)
        if (names_fit("info_texlights light_surface", entity_class(&entities->items[i].keys)))
            return true;
    return false;
}

/* Quake's tools take a coloured `_light` too, so it is the last evidence, and needs a majority.
 * DIALECT_AUTO if there is none either way. */
static Dialect quake_or_half_life(const Map *map, const MapEntityList *entities)
{
    if (header_names(map, "Half-Life") || has_texture(map, "aaatrigger"))
        return DIALECT_GOLDSRC;
    if (header_names(map, "Quake"))
        return DIALECT_QUAKE;
    const Entity *world = &entities->items[0].keys;
    if (names_wad(world, "halflife.wad") || names_wad(world, "zhlt.wad"))
        return DIALECT_GOLDSRC;
    if (has_texture(map, "*") || pairs_get(&world->pairs, "worldtype"))
        return DIALECT_QUAKE;
    size_t lights = 0, coloured = 0, of_quake = 0;
    for (size_t i = 0; i < entities->count; i++) {
        const PairList *pairs = &entities->items[i].keys.pairs;
        bool is_light = text_starts_any_case(entity_class(&entities->items[i].keys), "light");
        double colour[4];
        lights += is_light;
        coloured += text_numbers(pairs_get(pairs, "_light"), colour, 4) >= 3;
        /* By Half-Life's rules it would be dark. One with only a name switches a texture there. */
        of_quake += is_light && !pairs_get(pairs, "_light")
                    && (pairs_get(pairs, "light") || !pairs_get(pairs, "targetname"));
    }
    if (2 * coloured > lights || names_wad(world, "sdhlt.wad") || has_half_life_class(entities))
        return DIALECT_GOLDSRC;
    Keys keys = keys_in(DIALECT_QUAKE, world);
    bool has_sun = key_value(keys, KEY_SUN) || key_value(keys, KEY_UPPER_DOME);
    return 2 * of_quake > lights || has_sun ? DIALECT_QUAKE : DIALECT_AUTO;
}

static Dialect guess_of(const Map *map, const MapEntityList *entities, MapForms forms)
{
    if (forms.quake3_primitives || has_texture(map, "common/"))
        return DIALECT_QUAKE3;
    size_t in_folders = 0;
    for (size_t i = 0; i < map->textures.count; i++)
        in_folders += strchr(map->textures.items[i], '/') != NULL;
    if (forms.tails && 2 * in_folders > map->textures.count)
        return shows_quake2(map, entities) ? DIALECT_QUAKE : DIALECT_QUAKE3;
    return quake_or_half_life(map, entities);
}

void dialect_guess(Map *map, const MapEntityList *entities, MapForms forms)
{
    Dialect guess = guess_of(map, entities, forms);
    map->dialect_is_open = guess == DIALECT_AUTO;
    map->dialect = map->dialect_is_open ? DIALECT_QUAKE : guess;
}

Dialect dialect_by_hints(DialectHints hints)
{
    return hints.of_target == DIALECT_GOLDSRC || hints.has_palette_wad || hints.has_rad_file
               ? DIALECT_GOLDSRC
               : DIALECT_QUAKE;
}

const char *dialect_other_game(const Map *map, const MapEntityList *entities, MapForms forms,
                               Dialect guessed)
{
    if (guessed != DIALECT_QUAKE)
        return NULL;
    if (forms.lone_numbers || header_names(map, "Hexen 2"))
        return "Hexen 2";
    bool may_be_quake2 = forms.tails || header_names(map, "Quake 2");
    return may_be_quake2 && shows_quake2(map, entities) ? "Quake 2" : NULL;
}

static void translate_quake2_tail(void *unused, Paint *paint)
{
    (void)unused;
    uint32_t contents = paint->contents & SHARED_CONTENTS, flags = paint->flags & SHARED_FLAGS;
    contents |= paint->contents & QUAKE2_LAVA ? CONTENTS_SLIME : 0;
    flags |= paint->flags & QUAKE2_MOST_TRANSLUCENT ? SURFACE_TRANSLUCENT : 0;
    if (paint->contents & QUAKE2_WINDOW)
        contents |= CONTENTS_WINDOW;
    if (paint->contents & (QUAKE2_MIST | QUAKE2_WINDOW) || contents & MASK_LIQUID)
        contents |= CONTENTS_TRANSLUCENT;
    flags |= flags & SURFACE_SKY ? SURFACE_NOLIGHT : 0;
    flags |= flags & (SURFACE_HINT | SURFACE_SKIP) ? SURFACE_NODRAW : 0;
    paint->contents = contents;
    paint->flags = flags & SURFACE_SKY ? flags & ~(uint32_t)SURFACE_NODRAW : flags;
}

static void clear_tail(void *unused, Paint *paint)
{
    (void)unused;
    paint->contents = paint->flags = 0;
}

void dialect_translate_tails(Dialect dialect, const MapEntityList *entities)
{
    for (size_t i = 0; i < entities->count; i++) {
        const MapEntity *entity = &entities->items[i];
        for (size_t k = 0; k < entity->brushes.count; k++) {
            MapBrush *brush = &entity->brushes.items[k];
            for (size_t side = 0; side < brush->sides.count; side++)
                brush->detail |= (brush->sides.items[side].paint.contents & CONTENTS_DETAIL) != 0;
        }
        map_visit_paints(entity, dialect == DIALECT_QUAKE3 ? clear_tail : translate_quake2_tail,
                         NULL);
    }
}
