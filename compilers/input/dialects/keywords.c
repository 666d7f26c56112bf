#include "compilers/input/dialects/keywords.h"

#include "compilers/core/model/shader_flags.h"
#include "compilers/input/dialects/conditions.h"

#include <assert.h>

enum { CLEAVE = READ_BY_CLEAVE, RADIANCE = READ_BY_RADIANCE };

#define KEYWORD(id, names, where, value_type, readers, ...) \
    {ROW_KEYWORD,         names, \
     IN_QUAKE3,           SUPPORT_OBEYED, \
     .on = (where),       .type = TYPE_##value_type, \
     .stages = (readers), .text = __VA_ARGS__},
#define UNSUPPORTED(names, where, value_type, value, ...) \
    {ROW_KEYWORD,      names, \
     IN_QUAKE3,        SUPPORT_MISSING, \
     .on = (where),    .type = TYPE_##value_type, \
     .usual = (value), .text = __VA_ARGS__},
#define NO_EFFECT(names, where, why) {ROW_KEYWORD, names, IN_QUAKE3, SUPPORT_NO_EFFECT, why, where},
#define FOR_LOOKS(id, ...) NO_EFFECT(__VA_ARGS__)

static const Row KEYWORDS[KEYWORD_ROW_COUNT] = {
#include "compilers/input/dialects/keywords.def"
};

typedef struct {
    Row row;
    Surfaceparm adds;
} SurfaceparmRow;

/* clang-format off */
#define OBEYED(names, ...) {ROW_SURFACEPARM, names, IN_QUAKE3, SUPPORT_OBEYED, .stages = CLEAVE, .text = __VA_ARGS__}
#define MISSING(names, ...) {ROW_SURFACEPARM, names, IN_QUAKE3, SUPPORT_MISSING, .text = __VA_ARGS__}
#define VOLUME(name, contents, text) {OBEYED(name, text), {0, contents, true}}
#define FOR_GAME(name, flag) {OBEYED(name, "Is stored for the game.", ONLY(WITH_SURFACES)), {flag}}

static const SurfaceparmRow SURFACEPARMS[] = {
    VOLUME("water", HOLDS_WATER, "Water."),
    VOLUME("slime", HOLDS_SLIME, "Slime."),
    VOLUME("lava", HOLDS_LAVA, "Lava."),
    VOLUME("fog", HOLDS_FOG, "A fog."),
    VOLUME("playerclip", HOLDS_PLAYER_CLIP, "Stops players."),
    VOLUME("monsterclip", HOLDS_MONSTER_CLIP, "Stops monsters."),
    VOLUME("botclip", HOLDS_BOT_CLIP, "Stops bots."),
    VOLUME("nodrop", HOLDS_NO_DROP, "Items vanish in it."),
    VOLUME("origin", HOLDS_ORIGIN, "Its brush gives its model a pivot, and is not built."),
    VOLUME("areaportal", HOLDS_AREA_PORTAL, "Its brush parts two areas."),
    VOLUME("clusterportal", HOLDS_CLUSTER_PORTAL, "Its brush parts the bots' clusters."),
    VOLUME("donotenter", HOLDS_DO_NOT_ENTER, "Bots keep out of it."),
    {OBEYED("nonsolid", "It stops nothing."), {SHADER_NON_SOLID, 0, true}},
    {OBEYED("trans", "Its brush is detail, and lets sight and light through."), {0, HOLDS_TRANSLUCENT}},
    {OBEYED("detail", "Its brush is detail."), {0, HOLDS_DETAIL}},
    {OBEYED("structural", "Is stored for the game.", ONLY(WITH_SURFACES)), {0, HOLDS_STRUCTURAL}},
    {OBEYED("hint", "The side splits clusters."), {SHADER_HINT}},
    {OBEYED("skip", "The side does nothing."), {SHADER_SKIP}},
    {OBEYED("sky", "Sky."), {SHADER_SKY}},
    {OBEYED("nodraw", "Not drawn."), {SHADER_NODRAW}},
    {OBEYED("nolightmap", "Only its vertices are lit.", ONLY(WITH_SURFACES)), {SHADER_NO_LIGHTMAP}},
    {OBEYED("pointlight", "Only its vertices are lit.", ONLY(WITH_SURFACES)), {SHADER_POINT_LIGHT}},
    {OBEYED("alphashadow", "Its brush is detail, and light passes only through its image's holes."),
     {SHADER_ALPHA_SHADOW, HOLDS_TRANSLUCENT}},
    FOR_GAME("nodlight", SHADER_NO_DYNAMIC_LIGHT),
    FOR_GAME("slick", SHADER_SLICK),
    FOR_GAME("ladder", SHADER_LADDER),
    FOR_GAME("noimpact", SHADER_NO_IMPACT),
    FOR_GAME("nomarks", SHADER_NO_MARKS),
    FOR_GAME("nodamage", SHADER_NO_DAMAGE),
    FOR_GAME("metalsteps", SHADER_METAL_STEPS),
    FOR_GAME("flesh", SHADER_FLESH),
    FOR_GAME("nosteps", SHADER_NO_STEPS),
    FOR_GAME("dust", SHADER_DUST),
    {OBEYED("antiportal", "Sight cannot cross that side.", NEEDS(WITH_SURFACES)), {SHADER_HINT, .stops_sight = true}},
    {MISSING("lightfilter", "Light passes through it, and takes its image's colours."), {SHADER_LIGHT_FILTER}},
    {MISSING("structural", "Its brush splits clusters even so.", WHEN(IS_TRANSLUCENT_WALL))},
    {MISSING("trigger", "Its brush is a trigger, and not solid.", WHEN(IS_SOLID))},
    {MISSING("lightgrid", "Its brush gives the bounds of the light grid.", ONLY(WITH_SURFACES))},
    {MISSING("noob", "Is stored for the game.", ONLY(WITH_SURFACES))},
    {{ROW_SURFACEPARM, "ob", IN_QUAKE3, SUPPORT_NO_EFFECT, "It only exempts the shader from q3map2's `-noob`."}},
    {MISSING("noalienbuild nohumanbuild nobuild noalienbuildsurface nohumanbuildsurface nobuildsurface",
        "Is stored for Unvanquished.", ONLY(WITH_SURFACES))},
};
/* clang-format on */

const Row *keyword_row(size_t index)
{
    return index < COUNT_OF(KEYWORDS) ? &KEYWORDS[index] : NULL;
}

const Row *surfaceparm_row(size_t index)
{
    return index < COUNT_OF(SURFACEPARMS) ? &SURFACEPARMS[index].row : NULL;
}

Keyword keyword_of_row(const Row *row)
{
    assert(row->kind == ROW_KEYWORD);
    return (Keyword)(row - KEYWORDS);
}

Surfaceparm surfaceparm_of_row(const Row *row)
{
    assert(row->kind == ROW_SURFACEPARM);
    return ((const SurfaceparmRow *)row)->adds;
}
