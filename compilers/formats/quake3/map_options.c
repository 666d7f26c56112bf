#include "compilers/formats/quake3/map_options.h"

#include "base/text.h"

enum { SCRIPT, BSP, VIS, MINIMAP, LIGHT, PHASE_COUNT };
static const char *const PHASES[PHASE_COUNT] = {"script", "bsp", "vis", "minimap", "light"};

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

void map_options_read(const SourceText *source, Buffer *flags)
{
    static const char *const SWITCHES[] = {"-novis", "-nolight", "-nominimap", NULL},
                             *const OF_LIGHT[] = {"-sRGB", "-nosRGB", NULL};
    TextList words = words_of(flags->arena, source->bytes);
    Buffer of_phase[PHASE_COUNT];
    for (int i = 0; i < PHASE_COUNT; i++)
        of_phase[i] = (Buffer){.arena = flags->arena};
    int phase = SCRIPT;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        int named = BSP;
        while (named < PHASE_COUNT && !(*word == '-' && text_equal(word + 1, PHASES[named])))
            named++;
        if (named < PHASE_COUNT)
            phase = named;
        else if (text_equal_any_case(word, "-order"))
            buffer_printf(&of_phase[SCRIPT], "%s %s ", word,
                          ++i < words.count ? words.items[i] : "\"\"");
        else if (text_equal_any_case(word,
                                     "-scale")) /* which is not the light's flag of that name */
            buffer_printf(&of_phase[BSP], "-resize %s ",
                          ++i < words.count ? words.items[i] : "\"\"");
        /* These two keep or remove the script's default flags, and kiln has none. */
        else if (!text_equal(word, "+") && !text_starts_any_case(word, "--no-"))
            buffer_printf(&of_phase[is_among(word, SWITCHES)   ? SCRIPT
                                    : is_among(word, OF_LIGHT) ? LIGHT
                                                               : phase],
                          "%s ", word);
    }
    for (int i = 0; i < PHASE_COUNT; i++)
        buffer_printf(flags, "%s %s", PHASES[i], buffer_string(&of_phase[i]));
}
