#include "compilers/input/dialects/stand_ins.h"

#include "base/bytes.h"
#include "base/text.h"

#define DEFAULTS(...) ((const char *const[]){__VA_ARGS__})

static const StandIn STAND_INS[] = {
    {"qbsp", DIALECT_QUAKE, "cleave", DEFAULTS("target", "quake", "ignore_leaks", "true", NULL)},
    {"vis", DIALECT_QUAKE, "umbra", DEFAULTS(NULL)},
    {"light", DIALECT_QUAKE, "radiance", DEFAULTS(NULL)},
};

const StandIn *stand_in_named(const char *program)
{
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++)
        if (text_equal(STAND_INS[i].program, program))
            return &STAND_INS[i];
    return NULL;
}

const char *stand_in_names(Arena *arena)
{
    Buffer names = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", STAND_INS[i].program);
    return buffer_string(&names);
}
