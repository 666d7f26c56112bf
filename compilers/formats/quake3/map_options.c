#include "compilers/formats/quake3/map_options.h"

#include "base/text.h"

enum { SCRIPT, BSP, VIS, MINIMAP, LIGHT, PHASE_COUNT };
static const char *const PHASES[PHASE_COUNT] = {"script", "bsp", "vis", "minimap", "light"};

/* Those of the build script's default flags that show in the level. */
typedef struct {
    int phase;
    const char *flag, *of_xonotic, *of_nexuiz; /* its values; NULL if that script lacks it */
} DefaultFlag;

static const DefaultFlag DEFAULTS[] = {
    {BSP, "samplesize", "8", "8"}, {LIGHT, "deluxe", "", ""},   {LIGHT, "patchshadows", "", ""},
    {LIGHT, "samples", "4", "3"},  {LIGHT, "bounce", "8"},      {LIGHT, "dirty", ""},
    {LIGHT, "dirtdepth", "64"},    {LIGHT, "dirtscale", "0.8"}, {LIGHT, "backsplash", "0 0"},
};

/* With a NULL `flag`, all of that phase. */
static void drop_defaults(bool *is_dropped, int phase, const char *flag)
{
    for (size_t i = 0; i < COUNT_OF(DEFAULTS); i++)
        is_dropped[i] |=
            DEFAULTS[i].phase == phase && (!flag || text_equal(flag, DEFAULTS[i].flag));
}

/* Only lines that start with a dash count, up to a #. */
static TextList words_of(Arena *arena, Bytes bytes)
{
    TextList words = {0};
    for (const char *at = arena_text(arena, (const char *)bytes.data, bytes.size); *at;) {
        at += strspn(at, " \t\r\n");
        bool counts = *at == '-';
        for (size_t length; counts && (length = strcspn(at, " \t\r\n#"));) {
            LIST_PUSH(arena, &words, arena_text(arena, at, length));
            at += length + strspn(at + length, " \t");
        }
        at += strcspn(at, "\r\n");
    }
    return words;
}

static bool is_among(const char *word, const char *const *list)
{
    while (*list && !text_equal_any_case(word, *list))
        list++;
    return *list;
}

void map_options_read(const SourceText *source, bool is_of_nexuiz, Buffer *flags)
{
    static const char *const SWITCHES[] = {"-novis", "-nolight", "-nominimap", NULL},
                             *const OF_LIGHT[] = {"-sRGB", "-nosRGB", NULL};
    TextList words = words_of(flags->arena, source->bytes);
    Buffer of_phase[PHASE_COUNT];
    for (int i = 0; i < PHASE_COUNT; i++)
        of_phase[i] = (Buffer){.arena = flags->arena};
    int phase = SCRIPT;
    bool is_dropped[COUNT_OF(DEFAULTS)] = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        int named = BSP;
        while (named < PHASE_COUNT && !(*word == '-' && text_equal(word + 1, PHASES[named])))
            named++;
        if (named < PHASE_COUNT && (i + 1 == words.count || !text_equal(words.items[i + 1], "+")))
            drop_defaults(is_dropped, named, NULL);
        if (named < PHASE_COUNT)
            phase = named;
        else if (text_starts_any_case(word, "--no-"))
            drop_defaults(is_dropped, phase, word + strlen("--no-"));
        else if (text_equal_any_case(word, "-order"))
            buffer_printf(&of_phase[SCRIPT], "%s %s ", word,
                          ++i < words.count ? words.items[i] : "\"\"");
        else if (text_equal_any_case(word,
                                     "-scale")) /* which is not the light's flag of that name */
            buffer_printf(&of_phase[BSP], "-resize %s ",
                          ++i < words.count ? words.items[i] : "\"\"");
        else if (!text_equal(word, "+"))
            buffer_printf(&of_phase[is_among(word, SWITCHES)   ? SCRIPT
                                    : is_among(word, OF_LIGHT) ? LIGHT
                                                               : phase],
                          "%s ", word);
    }
    for (int i = 0; i < PHASE_COUNT; i++) {
        buffer_printf(flags, "%s ", PHASES[i]);
        for (size_t k = 0; k < COUNT_OF(DEFAULTS); k++) {
            const char *values = is_of_nexuiz ? DEFAULTS[k].of_nexuiz : DEFAULTS[k].of_xonotic;
            if (DEFAULTS[k].phase == i && values && !is_dropped[k])
                buffer_printf(flags, "-%s %s ", DEFAULTS[k].flag, values);
        }
        buffer_text(flags, buffer_string(&of_phase[i]));
    }
}
