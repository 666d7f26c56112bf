#include "compilers/radiance/targets/target.h"

#include <assert.h>

const LightTarget *light_target(LevelFormat format)
{
    static const LightTarget *const ROWS[] = {
        [FORMAT_KBSP] = &KEROSENE_LIGHT_TARGET, [FORMAT_BSP29] = &QUAKE_LIGHT_TARGET,
        [FORMAT_BSP2] = &QUAKE_LIGHT_TARGET,    [FORMAT_2PSB] = &QUAKE_LIGHT_TARGET,
        [FORMAT_BSP30] = &GOLDSRC_LIGHT_TARGET, [FORMAT_IBSP] = &QUAKE3_LIGHT_TARGET,
        [FORMAT_FBSP] = &QFUSION_LIGHT_TARGET,
    };
    assert(format < COUNT_OF(ROWS) && ROWS[format]);
    return ROWS[format];
}
