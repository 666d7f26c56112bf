#include "compilers/input/dialects/textures.h"

#include "base/text.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/input/dialects/conditions.h"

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

typedef struct {
    Row row;
    bool is_rule; /* if not, the row only tells of something, and the name may match a later one */
    TextureRule rule;
    bool in_any_folder;             /* Quake 2 keeps Quake's names in folders */
    bool (*fits)(const char *name); /* asked as well as the row's names; may be NULL */
} TextureRow;

static bool is_letter(char letter)
{
    return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
}

static bool has_word_sky(const char *name)
{
    for (const char *at = strcasestr(name, "sky"); at; at = strcasestr(at + 1, "sky"))
        if ((at == name || !is_letter(at[-1]))
            && (!is_letter(at[3]) || text_starts_any_case(at, "skybox")))
            return true;
    return false;
}

static bool is_fog_effect(const char *name)
{
    return text_starts_any_case(name, "sfx/") && strcasestr(name, "fog");
}

/* clang-format off */
#define OBEYED(names, in, ...) {ROW_TEXTURE, names, in, SUPPORT_OBEYED, .stages = READ_BY_CLEAVE, .text = __VA_ARGS__}
#define RULE(names, in, text, ...) {OBEYED(names, in, text), true, {__VA_ARGS__}}
#define QUAKE(names, text, ...) {OBEYED(names, IN_QUAKE | IN_GOLDSRC, text), true, {__VA_ARGS__}, true}
#define FORCES(names, text, ...) RULE(names, IN_GOLDSRC, text, __VA_ARGS__, .forces = true)
#define UNSUPPORTED(names, in, ...) {{ROW_TEXTURE, names, in, SUPPORT_MISSING, .text = __VA_ARGS__}}
#define LIQUIDS(name, text, ...) RULE("*" name, IN_QUAKE, text, __VA_ARGS__), RULE("!" name, IN_GOLDSRC, text, __VA_ARGS__)
#define CURRENT(way, number) \
    LIQUIDS("cur_" way "...", "Water, with a current in Half-Life's format.", WATER | (number) * CONTENTS_CURRENT, LIQUID)

/* Of the rows without a condition, the first that has a name counts. */
static const TextureRow ROWS[] = {
    RULE("tools/nodraw tools/invisible", IN_ALL, "Solid, and not drawn.", CONTENTS_SOLID, UNDRAWN),
    RULE("tools/skybox tools/sky", IN_ALL, "Sky, which seals.", CONTENTS_SOLID, SKY),
    RULE("tools/grate", IN_ALL, "Drawn. It stops players and shots, but not sight.", CONTENTS_GRATE, 0),
    RULE("tools/blocklight", IN_ALL, "Only casts a shadow.", CONTENTS_OPAQUE, UNDRAWN),
    RULE("tools/water", IN_ALL, "Water.", WATER, LIQUID | SURFACE_NOLIGHT),
    RULE("tools/clip tools/playerclip", IN_ALL, "Stops players.", CONTENTS_PLAYER_CLIP, UNDRAWN),
    RULE("tools/npcclip tools/monsterclip", IN_ALL, "Stops monsters.", CONTENTS_MONSTER_CLIP, UNDRAWN),
    RULE("tools/trigger", IN_ALL, "A trigger's volume.", CONTENTS_TRIGGER, UNDRAWN | SURFACE_TRIGGER),
    RULE("tools/ladder", IN_ALL, "A ladder's volume.", CONTENTS_LADDER, UNDRAWN),
    RULE("tools/hint", IN_ALL, "The side splits clusters.", 0, UNDRAWN | SURFACE_HINT),
    RULE("tools/skip", IN_ALL, "The side does nothing.", 0, UNDRAWN | SURFACE_SKIP),

    LIQUIDS("waterskip", "Water that is not drawn.", WATER, UNDRAWN),
    LIQUIDS("slimeskip", "Slime that is not drawn.", SLIME, UNDRAWN),
    LIQUIDS("lavaskip", "Lava that is not drawn.", LAVA, UNDRAWN),
    LIQUIDS("slime...", "Slime.", SLIME, LIQUID),
    LIQUIDS("lava...", "Lava, which is slime in Kerosene.", LAVA, LIQUID),
    CURRENT("0", 1), CURRENT("90", 2), CURRENT("180", 3), CURRENT("270", 4), CURRENT("up", 5), CURRENT("dwn", 6),
    LIQUIDS("...", "Water.", WATER, LIQUID),

    /* Half-Life's compilers go by the first letters of a name. */
    RULE("*...", IN_GOLDSRC, "A drawn solid without a lightmap.", CONTENTS_SOLID, SURFACE_NOLIGHT),
    RULE("@... translucent...", IN_GOLDSRC, "Its brush can be walked through, stops light, and is drawn from both sides.",
        WATER | CONTENTS_MIST, 0),
    FORCES("skip...", "Not drawn. One such side makes a brush empty.", CONTENTS_NO_SUBSTANCE, UNDRAWN | SURFACE_SKIP),
    FORCES("contentempty...", "As `skip`.", CONTENTS_NO_SUBSTANCE, UNDRAWN),
    FORCES("splitface...", "As `skip`, since Cleave chooses where faces are cut.", CONTENTS_NO_SUBSTANCE, UNDRAWN),
    FORCES("contentsolid...", "Not drawn. One such side makes a brush solid.", CONTENTS_SOLID, UNDRAWN),
    FORCES("contentwater...", "Not drawn. One such side makes a brush water.", WATER, UNDRAWN),
    FORCES("contentsky...", "Not drawn. One such side makes a brush sky.", CONTENTS_SOLID, SKY | SURFACE_HIDDEN),
    FORCES("cliphull1...", "As `clip`, for standing players alone.", MASK_CLIP, UNDRAWN,
        .passing_hulls = ALL_HULLS & ~HULL_STANDING),
    FORCES("cliphull2...", "As `clip`, for large monsters alone.", MASK_CLIP, UNDRAWN,
        .passing_hulls = ALL_HULLS & ~HULL_LARGE),
    FORCES("cliphull3...", "As `clip`, for crouching players alone.", MASK_CLIP, UNDRAWN,
        .passing_hulls = ALL_HULLS & ~HULL_CROUCHING),
    FORCES("clipbevelbrush...", "Both `clip` and `bevelbrush`.", MASK_CLIP, UNDRAWN, .bevels_brush = true),
    FORCES("clipbevel...", "Both `clip` and `bevel`.", MASK_CLIP, UNDRAWN, .is_bevel = true),
    FORCES("clip...", "Not drawn. With one such side, a brush stops only players and monsters.", MASK_CLIP, UNDRAWN),
    FORCES("origin...", "Its brush gives its model a pivot, and is not built.", CONTENTS_ORIGIN, UNDRAWN),
    FORCES("boundingbox...", "Its brush gives its model's bounds, and is not built.", CONTENTS_NO_SUBSTANCE, UNDRAWN,
        .gives_bounds = true),
    RULE("bevelbrush...", IN_GOLDSRC, "Not drawn, and no side of its brush is pushed out in the hulls.",
        CONTENTS_SOLID, UNDRAWN, .bevels_brush = true),
    RULE("bevel...", IN_GOLDSRC, "Not drawn. That side is not pushed out in the hulls.", CONTENTS_SOLID, UNDRAWN,
        .is_bevel = true),
    RULE("noclip... nullnoclip...", IN_GOLDSRC, "Not drawn. Its brush stops shots, but is in no hull and does not seal.",
        CONTENTS_SOLID, UNDRAWN, .passing_hulls = ALL_HULLS),
    RULE("null... solidhint... aaatrigger...", IN_GOLDSRC, "Not drawn. The other sides give the contents, or else it is solid.",
        CONTENTS_SOLID, UNDRAWN),
    RULE("hint...", IN_GOLDSRC, "The side splits clusters, and its brush is empty.", 0, UNDRAWN | SURFACE_HINT),
    RULE("env_sky...", IN_GOLDSRC, "Sky that is not drawn.", CONTENTS_SOLID, SKY | SURFACE_HIDDEN),

    QUAKE("clip", "Stops players and monsters.", MASK_CLIP, UNDRAWN),
    {OBEYED("skip", IN_QUAKE, "Solid, and not drawn."), true, {CONTENTS_SOLID, UNDRAWN}, true},
    QUAKE("null", "Solid, and not drawn.", CONTENTS_SOLID, UNDRAWN),
    QUAKE("bevel", "Solid, and not drawn. That side is not pushed out in the hulls.", CONTENTS_SOLID, UNDRAWN,
        .is_bevel = true),
    QUAKE("trigger aaatrigger", "Solid. It has no lightmap, and the game hides it.", CONTENTS_SOLID,
        UNDRAWN | SURFACE_TRIGGER),
    QUAKE("hint", "The side splits clusters, and its brush is empty.", 0, UNDRAWN | SURFACE_HINT),
    QUAKE("hintskip", "The side does nothing.", 0, UNDRAWN | SURFACE_SKIP),
    QUAKE("origin", "Its brush gives its model a pivot, and is not built.", CONTENTS_ORIGIN, UNDRAWN),
    QUAKE("sky...", "Sky, which seals.", CONTENTS_SOLID, SKY),
    {OBEYED(".../skip", IN_GOLDSRC, "Solid, and not drawn."), true, {CONTENTS_SOLID, UNDRAWN}},
    RULE("..._hidden", IN_GOLDSRC, "In the world, the face is lit but never drawn.", CONTENTS_SOLID, SURFACE_HIDDEN),
    {OBEYED("{...", IN_QUAKE, "The last colour of its palette is a hole, which light passes through.")},
    {OBEYED("{...", IN_GOLDSRC, "In a model, the last colour of its palette is a hole, which light passes through.")},
    {OBEYED("% %1... %2... %3... %4... %5... %6... %7... %8... %9...", IN_GOLDSRC,
        "The number is the face's least light, from 0 to 255. `%` alone means 255.")},
    {OBEYED("+...", IN_QUAKE | IN_GOLDSRC, "A frame of an animation, all of which is stored.",
        ONLY(WITH_EMBEDDED_TEXTURES))},
    {OBEYED("-...", IN_GOLDSRC, "One of a set of random tiles, all of which is stored.", ONLY(WITH_EMBEDDED_TEXTURES))},
    {OBEYED("...antiregion", IN_QUAKE, "The point entities within its brush's bounds are left out.")},
    {OBEYED("...region", IN_QUAKE, "Only what touches its brush's bounds is built, within walls of this texture.")},

    /* Quake 3 learns all this from shader scripts. Without one, the name is the evidence. */
    RULE("common/caulk common/trigger", IN_QUAKE3, "Solid, and not drawn.", CONTENTS_SOLID, UNDRAWN),
    RULE("common/clip common/playerclip", IN_QUAKE3, "Stops players.", CONTENTS_PLAYER_CLIP, UNDRAWN),
    RULE("common/fullclip common/full_clip", IN_QUAKE3, "Stops players and monsters.", MASK_CLIP, UNDRAWN),
    RULE("common/botclip common/monsterclip", IN_QUAKE3, "Stops bots or monsters.", CONTENTS_MONSTER_CLIP, UNDRAWN),
    RULE("common/weapclip common/missileclip common/slick common/cushion common/invisible", IN_QUAKE3,
        "Stops players and shots, but not sight.", INVISIBLE_WALL, UNDRAWN),
    RULE("common/ladder...", IN_QUAKE3, "A ladder's volume.", CONTENTS_LADDER, UNDRAWN),
    RULE("common/hint...", IN_QUAKE3, "The side splits clusters.", 0, UNDRAWN | SURFACE_HINT),
    RULE("common/skip", IN_QUAKE3, "The side does nothing.", 0, UNDRAWN | SURFACE_SKIP),
    RULE("common/origin", IN_QUAKE3, "Its brush gives its model a pivot, and is not built.", CONTENTS_ORIGIN, UNDRAWN),
    RULE("common/nodraw...", IN_QUAKE3, "Not drawn, and stops nothing.", CONTENTS_NO_SUBSTANCE, UNDRAWN),
    RULE("common/areaportal common/clusterportal common/donotenter common/nodrop", IN_QUAKE3,
        "Not drawn, and stops nothing. In Quake 3's formats its brush has those contents.", CONTENTS_NO_SUBSTANCE, UNDRAWN),
    {{ROW_TEXTURE, "common/lightgrid", IN_QUAKE3, SUPPORT_MISSING, "Its brush gives the bounds of the light grid.",
      ONLY(WITH_SURFACES)}, true, {CONTENTS_NO_SUBSTANCE, UNDRAWN}},
    RULE("skies/...", IN_QUAKE3, "Sky, which seals.", CONTENTS_SOLID, SKY),
    RULE("liquids/...", IN_QUAKE3, "Water.", WATER, LIQUID),
    {OBEYED("...sky", IN_QUAKE3, "Sky, wherever in the name `sky` or `skybox` is a word of its own."),
     true, {CONTENTS_SOLID, SKY}, .fits = has_word_sky},
    {OBEYED("sfx/...fog", IN_QUAKE3, "Not drawn, and stops nothing, wherever in the name `fog` stands."),
     true, {CONTENTS_NO_SUBSTANCE, UNDRAWN}, .fits = is_fog_effect},
    UNSUPPORTED("common/antiportal", IN_QUAKE3, "Sight cannot cross that side."),

    RULE("tools/toolsnodraw", IN_SOURCE, "Solid, and not drawn.", CONTENTS_SOLID, UNDRAWN),
    RULE("tools/toolsskybox...", IN_SOURCE, "Sky, which seals.", CONTENTS_SOLID, SKY),
    RULE("tools/toolsclip", IN_SOURCE, "Stops players and monsters.", MASK_CLIP, UNDRAWN),
    RULE("tools/toolsplayerclip", IN_SOURCE, "Stops players.", CONTENTS_PLAYER_CLIP, UNDRAWN),
    RULE("tools/toolsnpcclip", IN_SOURCE, "Stops monsters.", CONTENTS_MONSTER_CLIP, UNDRAWN),
    RULE("tools/toolsinvisibleladder", IN_SOURCE, "A ladder's volume.", CONTENTS_LADDER, UNDRAWN),
    RULE("tools/toolsinvisible tools/toolsblockbullets...", IN_SOURCE, "Stops players and shots, but not sight.",
        INVISIBLE_WALL, UNDRAWN),
    RULE("tools/toolsblocklight", IN_SOURCE, "Only casts a shadow.", CONTENTS_OPAQUE, UNDRAWN),
    RULE("tools/toolstrigger", IN_SOURCE, "A trigger's volume.", CONTENTS_TRIGGER, UNDRAWN | SURFACE_TRIGGER),
    RULE("tools/toolshint", IN_SOURCE, "The side splits clusters.", 0, UNDRAWN | SURFACE_HINT),
    RULE("tools/toolsskip", IN_SOURCE, "The side does nothing.", 0, UNDRAWN | SURFACE_SKIP),
    RULE("tools/toolsorigin", IN_SOURCE, "Its brush gives its model a pivot, and is not built.", CONTENTS_ORIGIN, UNDRAWN),
    RULE("tools/toolsareaportal tools/toolsoccluder tools/toolsfog tools/toolsblock_los", IN_SOURCE,
        "Not drawn, and stops nothing.", CONTENTS_NO_SUBSTANCE, UNDRAWN),
    {{ROW_TEXTURE, "tools/toolsblack", IN_SOURCE, SUPPORT_NO_EFFECT, "It is an ordinary drawn solid."},
     true, {CONTENTS_SOLID}},
    RULE("nature/water_... dev/dev_water... water/...", IN_SOURCE, "Water.", WATER, LIQUID),
};
/* clang-format on */

const Row *texture_row(size_t index)
{
    return index < COUNT_OF(ROWS) ? &ROWS[index].row : NULL;
}

static bool has_name(const TextureRow *row, const char *name, const char *file_name)
{
    return row->fits ? row->fits(name)
                     : names_fit(row->row.names, row->in_any_folder ? file_name : name);
}

TextureRule texture_rule(Dialect dialect, const char *name)
{
    const char *file_name = text_file_name(name);
    for (const TextureRow *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++)
        if (row->is_rule && row_is_in(&row->row, dialect) && has_name(row, name, file_name))
            return row->rule;
    return (TextureRule){CONTENTS_SOLID, 0, text_starts_any_case(name, "tools/")};
}

RegionKind texture_region(Dialect dialect, const char *name)
{
    if (dialect != DIALECT_QUAKE || !text_ends_any_case(name, "region"))
        return REGION_NONE;
    return text_ends_any_case(name, "antiregion") ? REGION_CLEARED : REGION_KEPT;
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
    static const char *const TOOLS[] = {"tools/nodraw",  "tools/blocklight", "tools/clip",
                                        "tools/npcclip", "tools/trigger",    "tools/ladder",
                                        "tools/hint",    "tools/skip"};
    if (!(rule.contents & CONTENTS_TRIGGER))
        rule.flags &= ~(uint32_t)SURFACE_TRIGGER;
    for (size_t i = 0; i < COUNT_OF(TOOLS) && (rule.flags & UNDRAWN); i++) {
        TextureRule tool = texture_rule(DIALECT_KEROSENE, TOOLS[i]);
        if (tool.flags == rule.flags
            && (tool.contents ? (tool.contents & ~rule.contents) == 0 : !rule.contents))
            return TOOLS[i];
    }
    return NULL;
}
