#include "compilers/input/content/builtin.h"

#include "base/text.h"

static const Builtin BUILTINS[] = {
    {"dev/grid", 256, {{0.214, 0.228, 0.257}}, {{148, 152, 160, 255}, {92, 96, 104, 255}}},
    {"dev/measure", 256, {{0.470, 0.151, 0.037}}, {{214, 122, 48, 255}, {138, 78, 32, 255}}},
    {"dev/wall", 256, {{0.143, 0.163, 0.215}}, {{120, 128, 146, 255}, {76, 82, 96, 255}}},
    {"dev/floor", 256, {{0.124, 0.139, 0.126}}, {{112, 118, 112, 255}, {70, 76, 72, 255}}},
    {"dev/ceiling", 256, {{0.172, 0.166, 0.148}}, {{132, 130, 122, 255}, {84, 82, 78, 255}}},
    {"dev/door", 256, {{0.294, 0.191, 0.088}}, {{170, 138, 92, 255}, {112, 90, 60, 255}}},
    {"dev/orange", 256, {{0.596, 0.163, 0.025}}, {{204, 112, 42, 255}}},
    {"dev/grey", 256, {{0.216, 0.231, 0.254}}, {{128, 132, 138, 255}}},
    {"dev/sky_kero", 256, {{0.106, 0.136, 0.218}}, {{89, 101, 127, 255}}},
    {"tools/nodraw", 128, {{0.168, 0.154, 0.112}}, {{122, 116, 96, 255}}},
    {"tools/clip", 128, {{0.338, 0.045, 0.101}}, {{176, 58, 96, 255}}},
    {"tools/playerclip", 128, {{0.447, 0.073, 0.073}}, {{200, 74, 74, 255}}},
    {"tools/npcclip", 128, {{0.242, 0.048, 0.180}}, {{150, 62, 130, 255}}},
    {"tools/trigger", 128, {{0.494, 0.159, 0.039}}, {{210, 118, 32, 255}}},
    {"tools/hint", 128, {{0.427, 0.381, 0.037}}, {{196, 186, 48, 255}}},
    {"tools/skip", 128, {{0.118, 0.068, 0.338}}, {{104, 76, 176, 255}}},
    {"tools/skybox", 128, {{0.084, 0.227, 0.425}}, {{88, 146, 196, 255}}},
    {"tools/blocklight", 128, {{0.063, 0.094, 0.134}}, {{70, 90, 110, 255}}},
    {"tools/grate", 128, {{0.137, 0.150, 0.170}}, {{110, 116, 124, 255}}},
    {"tools/water", 128, {{0.041, 0.137, 0.209}}, {{46, 110, 138, 255}}},
    {"tools/ladder", 128, {{0.056, 0.223, 0.127}}, {{58, 142, 104, 255}}},
};

const Builtin *builtin_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
        if (text_equal_any_case(BUILTINS[i].name, name))
            return &BUILTINS[i];
    return NULL;
}

const Builtin *builtin_at(size_t index)
{
    return index < COUNT_OF(BUILTINS) ? &BUILTINS[index] : NULL;
}

const char *builtin_shader(const Builtin *builtin)
{
    const char *name = builtin->name;
    if (strstr(name, "sky"))
        return "sky";
    return text_starts_any_case(name, "dev/") || text_equal(name, "tools/grate")
                   || text_equal(name, "tools/water")
               ? "lit"
               : "unlit";
}

bool builtin_is_in_engine(const char *name)
{
    static const char *const OTHERS[] = {
        "props/crate_wood", "props/crate_metal", "decals/bullet",     "decals/crack", "ui/logo",
        "props/crate",      "props/cube",        "ambient/room_tone", "door/move",    "ui/click"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        if (text_equal_any_case(OTHERS[i], name))
            return true;
    return builtin_named(name) != NULL;
}
