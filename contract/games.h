/* The games that the option `game` names, which all run on Quake 3's formats. A row sets a build's
 * defaults, and lists what the game looks for beside a level. */
#pragma once
#include "contract/options.h"

/* One of the format's limits, by its name, where the game's engine has another. */
typedef struct {
    const char *name;
    size_t most;
} GameLimit;

typedef struct {
    Target target;
    /* Keys that worldspawn gets, with the value 1, unless it has them. Each stands for a flag that
     * q3map2 takes for granted in this game. The lists end with NULL. */
    const char *keys[6];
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
    const GameLimit *limits; /* ended by one without a name; may be NULL */
    /* Dæmon finds a level by its package's name, and learns how it was lit from q3map2's flags. */
    bool has_dpk, reads_light_flags;
    bool needs_pages_inside; /* its engine reads lightmaps only from the level */
} GameRules;

/* That of GAME_NONE is empty. */
const GameRules *game_rules(GameName game);

/* `most` is the format's own. */
size_t game_limit(GameName game, const char *name, size_t most);

/* A .dpk's name holds no underscore but the one before its version, so hyphens take their place. */
const char *game_dpk_name(Arena *arena, const char *slug);

/* Whether a package is named as the games name their own, such as `pak0.pk3`. The path may go on
 * after that name. */
bool game_ships_package(const char *path);

/* The endings of those images, ended by NULL. */
extern const char *const SIBLING_IMAGES[];

/* Whether the path fits the pattern, in any case. `*` does not cross a slash, except at the end. */
bool game_file_fits(Arena *arena, const char *pattern, const char *level, const char *path);
