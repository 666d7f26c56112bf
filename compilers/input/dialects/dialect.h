/* Which game's rules a source follows. docs/maps.md states the guess. */
#pragma once
#include "compilers/formats/text/quake_map.h"

const char *dialect_name(Dialect dialect);

/* What worldspawn's `_dialect` key says, or DIALECT_AUTO. */
Dialect dialect_named_by(const Entity *world);

/* The same of a compiled level, which names its dialect only if that is not its target's own. */
Dialect dialect_of_level(const EntityList *entities, Dialect otherwise);

/* For a .map, before its tails are translated. Sets the map's `dialect` and `dialect_is_open`. */
void dialect_guess(Map *map, const MapEntityList *entities, MapForms forms);

/* What lies round a map whose dialect is open. */
typedef struct {
    Dialect of_target;
    bool has_palette_wad, has_rad_file;
} DialectHints;

Dialect dialect_by_hints(DialectHints hints);

/* The game, if a .map that is guessed to be `guessed` was made for one that has no dialect here; or
 * NULL. It too comes before the tails are translated. */
const char *dialect_other_game(const Map *map, const MapEntityList *entities, MapForms forms,
                               Dialect guessed);

/* Turns the numbers after a .map's faces into our contents and flags. */
void dialect_translate_tails(Dialect dialect, const MapEntityList *entities);
