#include "compilers/input/dialects/tool_flags.h"

#define UNSUPPORTED(names, programs, value_type, value, what) \
    {ROW_FLAG, names, DIALECT, SUPPORT_MISSING, what, programs, TYPE_##value_type, value},
#define NO_EFFECT(names, programs, why) \
    {ROW_FLAG, names, DIALECT, SUPPORT_NO_EFFECT, why, programs},

static const Row ROWS[] = {
#include "compilers/input/dialects/tool_flags.def"
};

const Row *tool_flag_row(size_t index)
{
    return index < COUNT_OF(ROWS) ? &ROWS[index] : NULL;
}

const Row *tool_flag_of_key(Arena *arena, const Row *key)
{
    if (!key->is_light_flag)
        return NULL;
    Buffer names = {.arena = arena};
    const char *spellings = key->names;
    for (RowName name; row_next_name(&spellings, &name);)
        buffer_printf(&names, "%s-%.*s", names.size ? " " : "", (int)name.length, name.text);
    bool has_effect = key->support != SUPPORT_NO_EFFECT;
    Row *flag = NEW(arena, Row, 1);
    *flag = (Row){ROW_FLAG,
                  buffer_string(&names),
                  IN_QUAKE,
                  has_effect ? SUPPORT_MISSING : SUPPORT_NO_EFFECT,
                  has_effect ? "As worldspawn's key of that name." : key->text,
                  "light",
                  key->type,
                  key->usual,
                  key->follows};
    return flag;
}
