#include "contract/games.h"

#include "base/text.h"

#define LICENCES "licenses/*", "licences/*"
#define OF_QUAKE3 \
    { \
        "scripts/NAME.defi", LICENCES \
    }
#define OF_DARKPLACES \
    { \
        "maps/NAME.mapinfo", "maps/NAME.tga", "maps/NAME.jpg", "maps/NAME.png", \
            "maps/NAME*.waypoints*", "maps/NAME.rtlights", "gfx/NAME_mini.*", "cubemaps/NAME/*", \
            LICENCES \
    }
#define DARKPLACES_MINIMAP .minimap = {"gfx/", "_mini", 1.0 / 66}
#define QFUSION_GAME(own_limits) \
    { \
        TARGET_QFUSION, \
            {"_bsp_keeplights", "_light_srgb", "_light_deluxe", "_light_patchshadows", \
             "_light_lightanglehl"}, \
            {"minimaps/NAME.*", LICENCES}, .minimap = {"minimaps/", "", 1.0 / 66}, \
                                           .limits = (own_limits), .needs_pages_inside = true \
    }

enum { KIB = 1 << 10 };

/* DarkPlaces has one table for all models, of which the game needs some. */
static const GameLimit DARKPLACES_LIMITS[] = {{"models", 4 * KIB}, {"fogs", 255}, {0}};
static const GameLimit DAEMON_LIMITS[] = {{"models", 512}, {0}};
static const GameLimit WARFORK_LIMITS[] = {
    {"models", 4 * KIB},     {"shaders", 128 * KIB},      {"planes", 128 * KIB},
    {"nodes", 128 * KIB},    {"leaves", 128 * KIB},       {"surfaces", 128 * KIB},
    {"brushes", 192 * KIB},  {"brush sides", 192 * KIB},  {"leaf surfaces", 128 * KIB},
    {"vertices", 512 * KIB}, {"leaf brushes", 256 * KIB}, {0}};

static const GameRules ROWS[GAME_COUNT] = {
    [GAME_QUAKE3] = {TARGET_QUAKE3, .files = OF_QUAKE3, .needs_pages_inside = true},
    [GAME_OPENARENA] = {TARGET_QUAKE3, .files = OF_QUAKE3, .needs_pages_inside = true},
    [GAME_XONOTIC] = {TARGET_QUAKE3,
                      {"_bsp_keeplights", "_light_srgb", "_light_deluxe", "_light_patchshadows"},
                      OF_DARKPLACES,
                      true,
                      DARKPLACES_MINIMAP,
                      DARKPLACES_LIMITS},
    [GAME_NEXUIZ] = {TARGET_QUAKE3,
                     {"_bsp_keeplights"},
                     OF_DARKPLACES,
                     true,
                     DARKPLACES_MINIMAP,
                     DARKPLACES_LIMITS},
    [GAME_UNVANQUISHED] = {TARGET_QUAKE3,
                           {"_bsp_keeplights"},
                           {"DEPS", "meta/NAME/*", "minimaps/NAME.*", "maps/NAME-*.navcon",
                            "gfx/NAME/*", "scripts/NAME.particle", "scripts/NAME.trail", "about/*",
                            LICENCES},
                           .minimap = {"minimaps/", "", 0, true},
                           DAEMON_LIMITS,
                           .has_dpk = true,
                           .reads_light_flags = true},
    [GAME_WARSOW] = QFUSION_GAME(NULL),
    [GAME_WARFORK] = QFUSION_GAME(WARFORK_LIMITS),
};

const char *const SIBLING_IMAGES[] = {"_norm",    "_bump",  "_gloss", "_glow",  "_luma",
                                      "_reflect", "_pants", "_shirt", "_alpha", NULL};

const GameRules *game_rules(GameName game)
{
    return &ROWS[game];
}

size_t game_limit(GameName game, const char *name, size_t most)
{
    for (const GameLimit *limit = ROWS[game].limits; limit && limit->name; limit++)
        if (text_equal(limit->name, name))
            return limit->most;
    return most;
}

const char *game_dpk_name(Arena *arena, const char *slug)
{
    char *name = arena_printf(arena, "%s", slug);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    return name;
}

/* Both are in lower case. Only the latest star is ever tried again, so this is never slow. */
static bool fits(const char *pattern, const char *path)
{
    const char *star = NULL, *resume = NULL;
    while (*path) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = path;
        } else if (*pattern == *path) {
            pattern++, path++;
        } else if (star && (*resume != '/' || !*star)) {
            pattern = star;
            path = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

bool game_file_fits(Arena *arena, const char *pattern, const char *level, const char *path)
{
    ArenaMark mark = arena_mark(arena);
    Buffer named = {.arena = arena};
    for (const char *name; (name = strstr(pattern, "NAME")); pattern = name + strlen("NAME"))
        buffer_printf(&named, "%.*s%s", (int)(name - pattern), pattern, level);
    buffer_text(&named, pattern);
    bool is_fit = fits(text_lower(arena, buffer_string(&named)), text_lower(arena, path));
    arena_rewind(arena, mark);
    return is_fit;
}

bool game_ships_package(const char *path)
{
    static const char *const NUMBERED[] = {"pak", "data"};
    static const char *const NAMED[] = {"xonotic-", "unvanquished_", "tex-", "tex_", "res-"};
    for (size_t i = 0; i < COUNT_OF(NUMBERED); i++)
        if (text_starts_any_case(path, NUMBERED[i])
            && strspn(path + strlen(NUMBERED[i]), "0123456789.") > 0)
            return true;
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        if (text_starts_any_case(path, NAMED[i]))
            return true;
    return false;
}
