/* The games that the option `game` names, which all run on Quake 3's formats. A row sets a build's
 * defaults, and lists what the game looks for beside a level. */
#pragma once
#include "contract/options.h"

typedef struct {
    Target target;
    /* Keys that worldspawn gets, with the value 1, unless it has them. Each stands for a flag that
     * q3map2 takes for granted in this game. The lists end with NULL. */
    const char *keys[5];
    /* Paths from the content's root, as patterns in which NAME is the level's. */
    const char *files[12];
    bool loads_sibling_images; /* such as `wall_norm` beside `wall`, though no shader names them */
    /* The minimap that is drawn if the author has none: its path before and after the level's name,
     * without an extension; the share of its width that is border; and whether it is Dæmon's kind.
     */
    struct {
        const char *before, *after;
        double border;
        bool has_script;
    } minimap;
} GameRules;

/* That of GAME_NONE is empty. */
const GameRules *game_rules(GameName game);

/* The endings of those images, ended by NULL. */
extern const char *const SIBLING_IMAGES[];

/* Whether the path fits the pattern, in any case. `*` does not cross a slash, except at the end. */
bool game_file_fits(Arena *arena, const char *pattern, const char *level, const char *path);
