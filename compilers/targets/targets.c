/* The table of targets, made from EACH_TARGET. */
#include "compilers/core/model/target.h"

#include <assert.h>

#define DECLARE(NAME, name) extern const TargetRules NAME##_TARGET;
#define ROW(NAME, name) &NAME##_TARGET,

EACH_TARGET(DECLARE)
static const TargetRules *const ROWS[] = {EACH_TARGET(ROW)};

const TargetRules *target_rules(Target target)
{
    assert(target < TARGET_COUNT);
    return ROWS[target];
}

const TargetRules *target_of_format(LevelFormat format)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(ROWS) && ROWS[i]->format != format && ROWS[i]->older_format != format)
        i++;
    assert(format && (ROWS[i]->format == format || ROWS[i]->older_format == format));
    return ROWS[i];
}
