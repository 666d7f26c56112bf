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
#define QFUSION_GAME \
    { \
        TARGET_QFUSION, \
            {"_bsp_keeplights", "_light_srgb", "_light_deluxe", "_light_lightanglehl"}, \
            {"minimaps/NAME.*", LICENCES}, .minimap = { \
                "minimaps/", \
                "", \
                1.0 / 66 \
            } \
    }

static const GameRules ROWS[GAME_COUNT] = {
    [GAME_QUAKE3] = {TARGET_QUAKE3, .files = OF_QUAKE3},
    [GAME_OPENARENA] = {TARGET_QUAKE3, .files = OF_QUAKE3},
    [GAME_XONOTIC] = {TARGET_QUAKE3,
                      {"_bsp_keeplights", "_light_srgb", "_light_deluxe"},
                      OF_DARKPLACES,
                      true,
                      DARKPLACES_MINIMAP},
    [GAME_NEXUIZ] = {TARGET_QUAKE3, {"_bsp_keeplights"}, OF_DARKPLACES, true, DARKPLACES_MINIMAP},
    [GAME_UNVANQUISHED] = {TARGET_QUAKE3,
                           {"_bsp_keeplights"},
                           {"DEPS", "meta/NAME/*", "minimaps/NAME.*", "maps/NAME-*.navcon",
                            "about/*", LICENCES},
                           .minimap = {"minimaps/", "", 0, true}},
    [GAME_WARSOW] = QFUSION_GAME,
    [GAME_WARFORK] = QFUSION_GAME,
};

const char *const SIBLING_IMAGES[] = {"_norm",    "_bump",  "_gloss", "_glow",  "_luma",
                                      "_reflect", "_pants", "_shirt", "_alpha", NULL};

const GameRules *game_rules(GameName game)
{
    return &ROWS[game];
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
