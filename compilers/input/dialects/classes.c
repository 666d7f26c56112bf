#include "compilers/input/dialects/classes.h"

#include "base/text.h"
#include "compilers/core/model/flags.h"
#include "compilers/input/dialects/conditions.h"
#include "compilers/input/dialects/keys.h"

enum { MOVING = CONTENTS_SOLID | CONTENTS_MOVEABLE, WATER = CONTENTS_WATER | CONTENTS_TRANSLUCENT };

typedef struct {
    Row row;
    BrushClass brushes;
} BrushRow;

/* clang-format off */
#define BRUSHES(names, text) {ROW_CLASS, names, IN_ALL, SUPPORT_OBEYED, text, "brushes", .stages = READ_BY_CLEAVE}
#define GROUP(class, role, text) {BRUSHES(class, text), {role, .name = (class)}}
#define MODEL(class, contents, text) {BRUSHES(class " func_" class, text), {ROLE_MODEL, true, contents, class}}
#define PLAIN_MODEL(class, in) \
    {{ROW_CLASS, class " func_" class, in, SUPPORT_OBEYED, \
      "A model, which is stored by the name that the target's engine knows.", "brushes", .stages = READ_BY_CLEAVE}, \
     {ROLE_MODEL, .name = (class)}}

/* Those that join the world come first. */
static const BrushRow BRUSH_ROWS[] = {
    GROUP("worldspawn", ROLE_WORLD, "Its brushes are the world."),
    GROUP("func_group", ROLE_WORLD, "Its brushes join the world."),
    {BRUSHES("detail func_detail", "Its brushes join the world, but neither seal it nor split clusters."),
     {ROLE_DETAIL, .name = "detail"}},
    GROUP("func_detail_wall", ROLE_WALL, "Detail that does not split the faces behind it."),
    GROUP("func_detail_fence", ROLE_FENCE, "Detail that hides no face."),
    {BRUSHES("func_detail_illusionary", "Drawn detail that stops nothing."),
     {ROLE_ILLUSIONARY, true, 0, "func_detail_illusionary"}},
    {BRUSHES("func_illusionary_visblocker", "Its brushes join the world, and stop sight but no player."),
     {ROLE_VISBLOCKER, true, 0, "func_illusionary_visblocker"}},
    MODEL("door", MOVING, "A solid model that moves."),
    MODEL("door_rotating", MOVING, "A solid model that moves."),
    MODEL("movelinear", MOVING, "A solid model that moves."),
    MODEL("platform", MOVING, "A solid model that moves."),
    MODEL("rotating", MOVING, "A solid model that moves."),
    MODEL("tracktrain", MOVING, "A solid model that moves."),
    MODEL("brush", MOVING, "A solid model that moves."),
    MODEL("water", WATER, "A model of water."),
    MODEL("liquid", WATER, "A model of water."),
    MODEL("ladder", CONTENTS_LADDER, "A model that players climb."),
    MODEL("illusionary", 0, "A drawn model that stops nothing."),
    PLAIN_MODEL("button", IN_ALL),
    PLAIN_MODEL("breakable", IN_ALL),
    PLAIN_MODEL("wall_toggle", IN_ALL),
    PLAIN_MODEL("physbox", IN_ALL),
    PLAIN_MODEL("areaportal", IN_ALL & ~(IN_QUAKE | IN_SOURCE)),
    PLAIN_MODEL("occluder", IN_ALL & ~IN_SOURCE),
};

#define OBEYED(names, in, sort, readers, ...) \
    {ROW_CLASS, names, in, SUPPORT_OBEYED, .on = (sort), .stages = (readers), .text = __VA_ARGS__}
#define UNSUPPORTED(names, in, sort, ...) {ROW_CLASS, names, in, SUPPORT_MISSING, .on = (sort), .text = __VA_ARGS__}
#define NO_EFFECT(names, in, sort, why) {ROW_CLASS, names, in, SUPPORT_NO_EFFECT, why, sort}

/* Of the rows without a condition, the first that has a name counts. */
static const Row OTHER_ROWS[] = {
    OBEYED("trigger_...", IN_ALL, "brushes", READ_BY_CLEAVE, "A model that is a trigger."),
    OBEYED("misc_external_map", IN_ALL, "points", READ_BY_CLEAVE, "Places a prefab."),
    OBEYED("func_instance", IN_ALL, "points", READ_BY_CLEAVE, "Places another map, with its entities."),
    OBEYED("misc_recipe", IN_ALL, "points", READ_BY_CLEAVE, "Places a building."),
    OBEYED("env_cubemap", IN_ALL, "points", READ_BY_RADIANCE, "A probe for reflections.", ONLY(WITH_CUBEMAPS)),
    OBEYED("env_acoustic_override", IN_ALL, "points", READ_BY_RESONANCE, "Changes the acoustics of its room.",
        ONLY(WITH_ACOUSTICS)),

    OBEYED("light", IN_ALL & ~IN_QUAKE, "points", READ_BY_RADIANCE, "A lamp."),
    OBEYED("light_spot", IN_KEROSENE | IN_GOLDSRC | IN_SOURCE, "points", READ_BY_RADIANCE, "A spot."),
    OBEYED("light_environment", IN_KEROSENE | IN_GOLDSRC | IN_SOURCE, "points", READ_BY_RADIANCE,
        "A sun and its sky."),
    OBEYED("prop_static", IN_KEROSENE, "points", READ_BY_CLEAVE, "Its model casts a baked shadow."),
    NO_EFFECT("light_dynamic", IN_KEROSENE | IN_SOURCE, "points", "The engine draws it."),

    OBEYED("light...", IN_QUAKE, "points", READ_BY_RADIANCE, "A lamp, a spot, a sun or a template."),
    OBEYED("rotate_...", IN_QUAKE, "brushes", READ_BY_CLEAVE, "A model that turns about its `target`.",
        ONLY(WITH_PIVOTS)),
    UNSUPPORTED("func_areaportal", IN_QUAKE, "brushes", "In Quake 2, it parts two areas."),
    NO_EFFECT("misc_model", IN_QUAKE, "points", "It is for the game."),
    NO_EFFECT("func_viscluster", IN_QUAKE, "brushes", "It has none in ericw-tools either."),

    OBEYED("info_texlights", IN_GOLDSRC, "points", READ_BY_RADIANCE, "Lists textures that give light."),
    OBEYED("light_surface", IN_GOLDSRC, "points", READ_BY_RADIANCE, "Makes one texture give light."),
    OBEYED("light_shadow", IN_GOLDSRC, "points", READ_BY_RADIANCE, "Switches the shadow of its `target`.",
        NEEDS(WITH_STYLES)),
    OBEYED("light_bounce", IN_GOLDSRC, "points", READ_BY_RADIANCE,
        "Its `target` reflects light, into this entity's style.", NEEDS(WITH_PALETTES)),
    OBEYED("light...", IN_GOLDSRC, "points", READ_BY_RADIANCE, "Any other class that starts so is a lamp."),
    OBEYED("info_minlights", IN_GOLDSRC, "points", READ_BY_RADIANCE, "Lists the least light of textures."),
    OBEYED("info_smoothvalue", IN_GOLDSRC, "points", READ_BY_RADIANCE, "Lists the smoothing angles of textures."),
    UNSUPPORTED("info_translucent", IN_GOLDSRC, "points", "Lists textures that take light from behind."),
    UNSUPPORTED("info_angularfade", IN_GOLDSRC, "points", "Lists how light fades with its angle on textures."),
    NO_EFFECT("info_chopscale", IN_GOLDSRC, "points", "Radiance chooses the size of its patches."),
    OBEYED("info_sunlight", IN_GOLDSRC, "points", READ_BY_CLEAVE, "Is stored as the sun by which the game lights models.",
        ONLY(WITH_PALETTES)),
    UNSUPPORTED("info_hullshape", IN_GOLDSRC, "brushes", "The shape by which brushes grow in a hull."),
    UNSUPPORTED("info_overview_point", IN_GOLDSRC, "points", "Its leaf sees all leaves."),
    UNSUPPORTED("info_portal info_leaf", IN_GOLDSRC, "points", "Makes one leaf see another."),
    OBEYED("env_static", IN_GOLDSRC, "points", READ_BY_CLEAVE, "Its .mdl casts shadows."),
    OBEYED("info_compile_parameters", IN_GOLDSRC, "points", READ_BY_CLEAVE, "Its keys stand for flags, and beat those that are given."),
    NO_EFFECT("func_vis", IN_GOLDSRC, "brushes", "It has none in Half-Life's compilers either."),

    OBEYED("lightJunior", IN_QUAKE3, "points", READ_BY_RADIANCE, "A lamp for the light grid alone.", ONLY(WITH_SURFACES)),
    OBEYED("light...", IN_QUAKE3, "points", READ_BY_RADIANCE, "Any other class that starts so is a lamp."),
    OBEYED("misc_model", IN_QUAKE3, "points", READ_BY_CLEAVE, "Its model is built into the level.", NEEDS(WITH_SURFACES)),
    OBEYED("_decal", IN_QUAKE3, "points", READ_BY_CLEAVE, "Its patches are cast onto the surfaces behind them.",
        NEEDS(WITH_SURFACES)),
    OBEYED("_skybox", IN_QUAKE3, "points", READ_BY_CLEAVE, "The room round it is enlarged, and drawn as the sky.",
        NEEDS(WITH_SURFACES)),
    UNSUPPORTED("advertisement", IN_QUAKE3, "brushes", "A billboard of Quake Live."),
    NO_EFFECT("group_info", IN_QUAKE3, "points", "It is the editor's."),

    UNSUPPORTED("light_directional", IN_SOURCE, "points", "A sun without a sky's light."),
    UNSUPPORTED("prop_static", IN_SOURCE, "points", "Its model is built into the level, and casts shadows."),
    UNSUPPORTED("prop_detail", IN_SOURCE, "points", "Its model is built into the level."),
    UNSUPPORTED("info_overlay", IN_SOURCE, "points", "Its texture is cast onto faces."),
    UNSUPPORTED("func_areaportal func_areaportalwindow", IN_SOURCE, "brushes", "It parts two areas."),
    UNSUPPORTED("func_occluder", IN_SOURCE, "brushes", "It hides the models behind it."),
    UNSUPPORTED("func_viscluster", IN_SOURCE, "brushes", "The leaves in it are one cluster."),
    UNSUPPORTED("info_lighting", IN_SOURCE, "points", "A model is lit as if it stood there."),
    UNSUPPORTED("info_no_dynamic_shadow", IN_SOURCE, "points", "Its faces take no shadows from models."),
};
/* clang-format on */

const Row *class_row(size_t index)
{
    if (index < COUNT_OF(BRUSH_ROWS))
        return &BRUSH_ROWS[index].row;
    index -= COUNT_OF(BRUSH_ROWS);
    return index < COUNT_OF(OTHER_ROWS) ? &OTHER_ROWS[index] : NULL;
}

static const BrushClass *find(const char *name, bool only_of_world)
{
    const char *short_name = text_starts_any_case(name, "func_") ? name + strlen("func_") : name;
    for (size_t i = 0; i < COUNT_OF(BRUSH_ROWS); i++) {
        const BrushClass *class = &BRUSH_ROWS[i].brushes;
        if (only_of_world && class->role == ROLE_MODEL)
            break;
        if (text_equal_any_case(class->name, name)
            || (short_name != name && text_equal_any_case(class->name, short_name)))
            return class;
    }
    return NULL;
}

BrushClass brush_class(const char *name)
{
    if (text_starts_any_case(name, "trigger_"))
        return (BrushClass){ROLE_MODEL, true, CONTENTS_TRIGGER, name};
    const BrushClass *class = find(name, false);
    return class ? *class : (BrushClass)
    {
        ROLE_MODEL, .name = name
    };
}

bool class_joins_world(const char *name)
{
    return find(name, true) != NULL;
}

#define PLACERS "misc_external_map", "func_instance", "misc_recipe"
#define OF_THE_WORLD \
    "func_group", "detail", "func_detail", "func_detail_wall", "func_detail_fence", \
        "func_detail_illusionary", "func_illusionary_visblocker"

bool class_is_placer(const char *name)
{
    static const char *const NAMES[] = {PLACERS};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (text_equal_any_case(NAMES[i], name))
            return true;
    return false;
}

const char *const *classes_used_up(void)
{
    static const char *const NAMES[] = {PLACERS, OF_THE_WORLD, NULL};
    return NAMES;
}

const char *static_prop_model(const Entity *entity)
{
    return text_equal(entity_class(entity), "prop_static") ? key_text(keys_of(entity), KEY_MODEL)
                                                           : NULL;
}
