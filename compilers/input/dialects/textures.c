#include "compilers/input/dialects/textures.h"

#include "base/text.h"
#include "compilers/core/model/shader_flags.h"

#include <strings.h>

enum {
    UNDRAWN = SURFACE_NODRAW,
    SKY = SURFACE_SKY | SURFACE_NOLIGHT,
    LIQUID = SURFACE_WARP | SURFACE_TRANSLUCENT,
    WATER = CONTENTS_WATER | CONTENTS_TRANSLUCENT,
    SLIME = CONTENTS_SLIME | CONTENTS_TRANSLUCENT,
    LAVA = SLIME | CONTENTS_LAVA,
    /* Stops players and shots, but neither sight nor light. */
    INVISIBLE_WALL = CONTENTS_GRATE,
};

/* A name that ends in `*` matches whatever follows. The first match counts. */
typedef struct {
    const char *name;
    uint32_t contents, flags;
    uint8_t passing_hulls;
} Row;

static const Row KEROSENE[] = {
    {"tools/nodraw", CONTENTS_SOLID, UNDRAWN},
    {"tools/invisible", CONTENTS_SOLID, UNDRAWN},
    {"tools/skybox", CONTENTS_SOLID, SKY},
    {"tools/sky", CONTENTS_SOLID, SKY},
    {"tools/grate", CONTENTS_GRATE, 0},
    {"tools/blocklight", CONTENTS_OPAQUE, UNDRAWN},
    {"tools/water", WATER, LIQUID | SURFACE_NOLIGHT},
    {"tools/clip", CONTENTS_PLAYER_CLIP, UNDRAWN},
    {"tools/playerclip", CONTENTS_PLAYER_CLIP, UNDRAWN},
    {"tools/npcclip", CONTENTS_MONSTER_CLIP, UNDRAWN},
    {"tools/monsterclip", CONTENTS_MONSTER_CLIP, UNDRAWN},
    {"tools/trigger", CONTENTS_TRIGGER, UNDRAWN | SURFACE_TRIGGER},
    {"tools/ladder", CONTENTS_LADDER, UNDRAWN},
    {"tools/hint", 0, UNDRAWN | SURFACE_HINT},
    {"tools/skip", 0, UNDRAWN | SURFACE_SKIP},
    {NULL},
};

static const Row QUAKE[] = {
    {"clip", MASK_CLIP, UNDRAWN},
    {"skip", CONTENTS_SOLID, UNDRAWN},
    {"null", CONTENTS_SOLID, UNDRAWN},
    {"bevel", CONTENTS_SOLID, UNDRAWN},
    {"trigger", CONTENTS_SOLID, UNDRAWN | SURFACE_TRIGGER},
    {"aaatrigger", CONTENTS_SOLID, UNDRAWN | SURFACE_TRIGGER},
    {"hint", 0, UNDRAWN | SURFACE_HINT},
    {"hintskip", 0, UNDRAWN | SURFACE_SKIP},
    {"origin", CONTENTS_ORIGIN, UNDRAWN},
    {"sky*", CONTENTS_SOLID, SKY},
    {NULL},
};

/* Those of zhlt.wad, where they are not as in Quake. */
static const Row HALF_LIFE[] = {
    {"skip", 0, UNDRAWN | SURFACE_SKIP},
    {"solidhint", CONTENTS_SOLID, UNDRAWN},
    {"bevelhint", CONTENTS_SOLID, UNDRAWN},
    {"noclip", CONTENTS_SOLID, UNDRAWN, ALL_HULLS},
    {"cliphull1", MASK_CLIP, UNDRAWN, ALL_HULLS & ~HULL_STANDING},
    {"cliphull2", MASK_CLIP, UNDRAWN, ALL_HULLS & ~HULL_LARGE},
    {"cliphull3", MASK_CLIP, UNDRAWN, ALL_HULLS & ~HULL_CROUCHING},
    {"clipbevel*", MASK_CLIP, UNDRAWN},
    {"contentwater", WATER, UNDRAWN},
    {"contentempty", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"boundingbox", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {NULL},
};

/* What follows the `*` or `!` of a Quake or Half-Life liquid. */
static const Row QUAKE_LIQUIDS[] = {
    {"waterskip", WATER, UNDRAWN},
    {"slimeskip", SLIME, UNDRAWN},
    {"lavaskip", LAVA, UNDRAWN},
    {"slime*", SLIME, LIQUID},
    {"lava*", LAVA, LIQUID},
    {"cur_0*", WATER | CONTENTS_CURRENT, LIQUID},
    {"cur_90*", WATER | 2 * CONTENTS_CURRENT, LIQUID},
    {"cur_180*", WATER | 3 * CONTENTS_CURRENT, LIQUID},
    {"cur_270*", WATER | 4 * CONTENTS_CURRENT, LIQUID},
    {"cur_up*", WATER | 5 * CONTENTS_CURRENT, LIQUID},
    {"cur_dwn*", WATER | 6 * CONTENTS_CURRENT, LIQUID},
    {"*", WATER, LIQUID},
    {NULL},
};

static const Row QUAKE3[] = {
    {"common/caulk", CONTENTS_SOLID, UNDRAWN},
    {"common/clip", CONTENTS_PLAYER_CLIP, UNDRAWN},
    {"common/playerclip", CONTENTS_PLAYER_CLIP, UNDRAWN},
    {"common/fullclip", MASK_CLIP, UNDRAWN},
    {"common/full_clip", MASK_CLIP, UNDRAWN},
    {"common/botclip", CONTENTS_MONSTER_CLIP, UNDRAWN},
    {"common/monsterclip", CONTENTS_MONSTER_CLIP, UNDRAWN},
    {"common/weapclip", INVISIBLE_WALL, UNDRAWN},
    {"common/missileclip", INVISIBLE_WALL, UNDRAWN},
    {"common/slick", INVISIBLE_WALL, UNDRAWN},
    {"common/cushion", INVISIBLE_WALL, UNDRAWN},
    {"common/invisible", INVISIBLE_WALL, UNDRAWN},
    {"common/ladder*", CONTENTS_LADDER, UNDRAWN},
    {"common/trigger", CONTENTS_SOLID, UNDRAWN},
    {"common/hint*", 0, UNDRAWN | SURFACE_HINT},
    {"common/skip", 0, UNDRAWN | SURFACE_SKIP},
    {"common/origin", CONTENTS_ORIGIN, UNDRAWN},
    {"common/nodraw*", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"common/areaportal", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"common/clusterportal", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"common/donotenter", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"common/nodrop", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"common/lightgrid", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"skies/*", CONTENTS_SOLID, SKY},
    {"liquids/*", WATER, LIQUID},
    {NULL},
};

static const Row SOURCE[] = {
    {"tools/toolsnodraw", CONTENTS_SOLID, UNDRAWN},
    {"tools/toolsskybox*", CONTENTS_SOLID, SKY},
    {"tools/toolsclip", MASK_CLIP, UNDRAWN},
    {"tools/toolsplayerclip", CONTENTS_PLAYER_CLIP, UNDRAWN},
    {"tools/toolsnpcclip", CONTENTS_MONSTER_CLIP, UNDRAWN},
    {"tools/toolsinvisibleladder", CONTENTS_LADDER, UNDRAWN},
    {"tools/toolsinvisible", INVISIBLE_WALL, UNDRAWN},
    {"tools/toolsblockbullets*", INVISIBLE_WALL, UNDRAWN},
    {"tools/toolsblocklight", CONTENTS_OPAQUE, UNDRAWN},
    {"tools/toolstrigger", CONTENTS_TRIGGER, UNDRAWN | SURFACE_TRIGGER},
    {"tools/toolshint", 0, UNDRAWN | SURFACE_HINT},
    {"tools/toolsskip", 0, UNDRAWN | SURFACE_SKIP},
    {"tools/toolsorigin", CONTENTS_ORIGIN, UNDRAWN},
    {"tools/toolsareaportal", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"tools/toolsoccluder", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"tools/toolsfog", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"tools/toolsblock_los", CONTENTS_NO_SUBSTANCE, UNDRAWN},
    {"tools/toolsblack", CONTENTS_SOLID, 0},
    {"nature/water_*", WATER, LIQUID},
    {"dev/dev_water*", WATER, LIQUID},
    {"water/*", WATER, LIQUID},
    {NULL},
};

static const Row *find(const Row *rows, const char *name)
{
    for (; rows->name; rows++) {
        size_t length = strlen(rows->name);
        if (rows->name[length - 1] == '*' ? strncasecmp(rows->name, name, length - 1) == 0
                                          : text_equal_any_case(rows->name, name))
            return rows;
    }
    return NULL;
}

static bool is_letter(char letter)
{
    return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
}

/* Quake 3 learns of sky and fog from shader scripts. Without one, the name is the evidence. */
static const Row *find_by_words(const char *name)
{
    static const Row SKY_ROW = {"", CONTENTS_SOLID, SKY};
    static const Row FOG_ROW = {"", CONTENTS_NO_SUBSTANCE, UNDRAWN};
    for (const char *at = strcasestr(name, "sky"); at; at = strcasestr(at + 1, "sky"))
        if ((at == name || !is_letter(at[-1]))
            && (!is_letter(at[3]) || text_starts_any_case(at, "skybox")))
            return &SKY_ROW;
    return text_starts_any_case(name, "sfx/") && strcasestr(name, "fog") ? &FOG_ROW : NULL;
}

static const Row *find_in_dialect(Dialect dialect, const char *name)
{
    if (dialect == DIALECT_SOURCE)
        return find(SOURCE, name);
    if (dialect == DIALECT_QUAKE3)
        return find(QUAKE3, name) ? find(QUAKE3, name) : find_by_words(name);
    if (dialect == DIALECT_KEROSENE)
        return NULL;
    if (name[0] == '*' || (name[0] == '!' && dialect == DIALECT_GOLDSRC))
        return find(QUAKE_LIQUIDS, name + 1);
    if (dialect == DIALECT_GOLDSRC && find(HALF_LIFE, name))
        return find(HALF_LIFE, name);
    return find(QUAKE, text_file_name(name)); /* Quake 2 keeps the same names in folders */
}

TextureRule texture_rule(Dialect dialect, const char *name)
{
    const Row *row = find(KEROSENE, name);
    row = row ? row : find_in_dialect(dialect, name);
    if (row)
        return (TextureRule){row->contents, row->flags, .passing_hulls = row->passing_hulls};
    return (TextureRule){CONTENTS_SOLID, 0, text_starts_any_case(name, "tools/")};
}

TextureRule texture_rule_of_shader(const Material *material, bool for_quake3)
{
    uint32_t flags = material->shader_flags, holds = material->shader_contents;
    TextureRule rule = {contents_of_shader(flags, holds), flags_of_shader(flags, holds)};
    if (holds & HOLDS_ORIGIN)
        rule.contents = CONTENTS_ORIGIN;
    else if (flags & (SHADER_HINT | SHADER_SKIP))
        rule.contents = 0;
    else if (rule.contents == CONTENTS_SOLID && (holds & HOLDS_DETAIL))
        rule.contents |= CONTENTS_DETAIL;
    if (!for_quake3 && (holds & HOLDS_FOG) && !(holds & HOLDS_LIQUID))
        rule.flags |= UNDRAWN;
    if (for_quake3 && (holds & HOLDS_AREA_PORTAL))
        rule.flags |= SURFACE_HINT;
    /* Quake 3 lights such a surface at its corners, or lets its stages glow. */
    if (!for_quake3 && !(rule.flags & (SURFACE_SKY | SURFACE_WARP)) && !material->translucent)
        rule.flags &= ~(uint32_t)SURFACE_NOLIGHT;
    return rule;
}

const char *texture_tool_like(TextureRule rule)
{
    if (!(rule.contents & CONTENTS_TRIGGER))
        rule.flags &= ~(uint32_t)SURFACE_TRIGGER;
    for (const Row *row = KEROSENE; row->name && (rule.flags & UNDRAWN); row++)
        if (row->flags == rule.flags
            && (row->contents ? (row->contents & ~rule.contents) == 0 : !rule.contents))
            return row->name;
    return NULL;
}
