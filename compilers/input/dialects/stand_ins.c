#include "compilers/input/dialects/stand_ins.h"

#include "base/bytes.h"
#include "base/text.h"
#include "compilers/input/dialects/row.h"

#define DEFAULTS(...) ((const char *const[]){__VA_ARGS__})
#define HALF_LIFE_LEVEL \
    DEFAULTS("target", "goldsrc", "dialect", "goldsrc", "external_textures", "true", NULL)

static const StandIn STAND_INS[] = {
    {"qbsp", DIALECT_QUAKE, "cleave", DEFAULTS("target", "quake", "ignore_leaks", "true", NULL)},
    {"vis", DIALECT_QUAKE, "umbra", DEFAULTS(NULL)},
    {"light", DIALECT_QUAKE, "radiance", DEFAULTS(NULL)},
    {"hlcsg", DIALECT_GOLDSRC, "cleave", HALF_LIFE_LEVEL, .leaves_flags = true,
     .takes_file_first = true},
    {"hlbsp", DIALECT_GOLDSRC, "cleave", HALF_LIFE_LEVEL, .takes_flags = true,
     .takes_file_first = true},
    {"hlvis", DIALECT_GOLDSRC, "umbra", DEFAULTS(NULL), .takes_file_first = true},
    {"hlrad", DIALECT_GOLDSRC, "radiance", DEFAULTS(NULL), .takes_file_first = true,
     .reads_rad_files = true},
    {"q3map2", DIALECT_QUAKE3, "cleave", DEFAULTS("target", "quake3", "dialect", "quake3", NULL),
     .phase = "bsp", .game_folders = "baseq3 baseoa basewsw basewf data",
     .absent_modes = "-minimap -scale -shift -info -analyze -convert -export -import -exportents "
                     "-fixaas -pk3 -repack -json -mergebsp"},
    {"q3map2", DIALECT_QUAKE3, "umbra", DEFAULTS("dialect", "quake3", NULL), .phase = "vis"},
    {"q3map2", DIALECT_QUAKE3, "radiance", DEFAULTS("dialect", "quake3", NULL), .phase = "light"},
};

const StandIn *stand_in_named(const char *program)
{
    program += text_starts_any_case(program, "sdhl") ? strlen("sd") : 0;
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++)
        if (text_starts_any_case(program, STAND_INS[i].program)
            && (!program[strlen(STAND_INS[i].program)]
                || names_fit(".exe _x64 _x64.exe", program + strlen(STAND_INS[i].program))))
            return &STAND_INS[i];
    return NULL;
}

const StandIn *stand_in_take_phase(const StandIn *first, Arena *arena, TextList *words)
{
    const StandIn *chosen = first;
    TextList kept = {0};
    for (size_t i = 0; i < words->count; i++) {
        const StandIn *row = first;
        const char *word = words->items[i];
        while (row < STAND_INS + COUNT_OF(STAND_INS)
               && !(row->phase && text_equal(row->program, first->program) && *word == '-'
                    && text_equal_any_case(word + 1, row->phase)))
            row++;
        if (row < STAND_INS + COUNT_OF(STAND_INS) && i + 1 < words->count)
            chosen = row;
        else
            LIST_PUSH(arena, &kept, word);
    }
    *words = kept;
    return chosen;
}

const char *stand_in_names(Arena *arena)
{
    Buffer names = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++)
        if (!i || !text_equal(STAND_INS[i].program, STAND_INS[i - 1].program))
            buffer_printf(&names, "%s%s", i ? ", " : "", STAND_INS[i].program);
    return buffer_string(&names);
}
