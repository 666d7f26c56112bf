#include "compilers/core/model/target.h"

#define BOX(width, bottom, top) \
    { \
        {{-(width), -(width), bottom}}, \
        { \
            { \
                width, width, top \
            } \
        } \
    }
#define CLASSIC_FILES ".bsp", ".prt", ".pts"

/* Bounds are 16 bits in the narrow formats. In the others, floats far out grow too coarse. */
enum { NARROW_COORDINATE = 32760, WIDE_COORDINATE = 65536 };

static const TargetRules RULES[] = {
    [TARGET_KEROSENE] = {"kerosene", FAMILY_KEROSENE, FORMAT_KBSP, DIALECT_KEROSENE, ".kbsp",
                         ".kprt", ".kleak", KEROSENE_MOST_COORDINATE, BOX(16, 0, 72)},
    [TARGET_QUAKE] = {"quake",
                      FAMILY_QUAKE,
                      FORMAT_BSP29,
                      DIALECT_QUAKE,
                      CLASSIC_FILES,
                      NARROW_COORDINATE,
                      BOX(16, -24, 32),
                      2,
                      {BOX(16, -24, 32), BOX(32, -24, 64)}},
    [TARGET_BSP2] = {"bsp2",
                     FAMILY_QUAKE,
                     FORMAT_BSP2,
                     DIALECT_QUAKE,
                     CLASSIC_FILES,
                     WIDE_COORDINATE,
                     BOX(16, -24, 32),
                     2,
                     {BOX(16, -24, 32), BOX(32, -24, 64)}},
    [TARGET_GOLDSRC] = {"goldsrc",
                        FAMILY_QUAKE,
                        FORMAT_BSP30,
                        DIALECT_GOLDSRC,
                        CLASSIC_FILES,
                        NARROW_COORDINATE,
                        BOX(16, -36, 36),
                        3,
                        {BOX(16, -36, 36), BOX(32, -32, 32), BOX(16, -18, 18)}},
    [TARGET_QUAKE3] = {"quake3", FAMILY_QUAKE3, FORMAT_IBSP, DIALECT_QUAKE3, CLASSIC_FILES,
                       WIDE_COORDINATE, BOX(15, -24, 32)},
    [TARGET_QFUSION] = {"qfusion", FAMILY_QUAKE3, FORMAT_FBSP, DIALECT_QUAKE3, CLASSIC_FILES,
                        WIDE_COORDINATE, BOX(16, -24, 40)},
};

const TargetRules *target_rules(Target target)
{
    return &RULES[target];
}

const TargetRules *target_of_format(LevelFormat format)
{
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        if (RULES[i].format == format)
            return &RULES[i];
    return &RULES[TARGET_BSP2]; /* 2PSB, its forerunner */
}
