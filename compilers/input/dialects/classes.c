#include "compilers/input/dialects/classes.h"

#include "base/text.h"
#include "compilers/core/model/flags.h"

enum { MOVING = CONTENTS_SOLID | CONTENTS_MOVEABLE, WATER = CONTENTS_WATER | CONTENTS_TRANSLUCENT };

static const BrushClass CLASSES[] = {
    {ROLE_WORLD, .name = "worldspawn"},
    {ROLE_WORLD, .name = "func_group"},
    {ROLE_DETAIL, .name = "detail"},
    {ROLE_WALL, .name = "func_detail_wall"},
    {ROLE_FENCE, .name = "func_detail_fence"},
    {ROLE_ILLUSIONARY, true, 0, "func_detail_illusionary"},
    {ROLE_MODEL, true, MOVING, "door"},
    {ROLE_MODEL, true, MOVING, "door_rotating"},
    {ROLE_MODEL, true, MOVING, "movelinear"},
    {ROLE_MODEL, true, MOVING, "platform"},
    {ROLE_MODEL, true, MOVING, "rotating"},
    {ROLE_MODEL, true, MOVING, "tracktrain"},
    {ROLE_MODEL, true, MOVING, "brush"},
    {ROLE_MODEL, true, WATER, "water"},
    {ROLE_MODEL, true, WATER, "liquid"},
    {ROLE_MODEL, true, CONTENTS_LADDER, "ladder"},
    {ROLE_MODEL, true, 0, "illusionary"},
    {ROLE_MODEL, .name = "button"},
    {ROLE_MODEL, .name = "breakable"},
    {ROLE_MODEL, .name = "wall_toggle"},
    {ROLE_MODEL, .name = "physbox"},
    {ROLE_MODEL, .name = "areaportal"},
    {ROLE_MODEL, .name = "occluder"},
};

BrushClass brush_class(const char *name)
{
    if (text_starts_any_case(name, "trigger_"))
        return (BrushClass){ROLE_MODEL, true, CONTENTS_TRIGGER, name};
    const char *short_name = text_starts_any_case(name, "func_") ? name + strlen("func_") : name;
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if (text_equal_any_case(CLASSES[i].name, name)
            || text_equal_any_case(CLASSES[i].name, short_name))
            return CLASSES[i];
    return (BrushClass){ROLE_MODEL, .name = name};
}

#define PLACERS "misc_external_map", "func_instance", "misc_recipe"
#define OF_THE_WORLD \
    "func_group", "detail", "func_detail", "func_detail_wall", "func_detail_fence", \
        "func_detail_illusionary"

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
