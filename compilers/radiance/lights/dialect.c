#include "compilers/radiance/lights/dialect.h"

#include <assert.h>

const LightDialect *light_dialect(Dialect dialect)
{
    static const LightDialect *const ROWS[] = {
        [DIALECT_AUTO] = &KEROSENE_LIGHT_DIALECT, [DIALECT_KEROSENE] = &KEROSENE_LIGHT_DIALECT,
        [DIALECT_QUAKE] = &QUAKE_LIGHT_DIALECT,   [DIALECT_GOLDSRC] = &GOLDSRC_LIGHT_DIALECT,
        [DIALECT_QUAKE3] = &QUAKE3_LIGHT_DIALECT, [DIALECT_SOURCE] = &SOURCE_LIGHT_DIALECT,
    };
    assert(dialect < COUNT_OF(ROWS) && ROWS[dialect]);
    return ROWS[dialect];
}
