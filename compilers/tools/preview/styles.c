#include "compilers/tools/preview/styles.h"

#include "compilers/radiance/lights/keys.h"
#include "compilers/radiance/switches.h"

enum { MOST_LETTERS = 64 };

/* The flickers and pulses that mappers know by these numbers, in Quake and its heirs. */
static const char *const USUAL[] = {
    NULL,
    "mmnmmommommnonmmonqnmmo",
    "abcdefghijklmnopqrstuvwxyzyxwvutsrqponmlkjihgfedcba",
    "mmmmmaaaaammmmmaaaaaabcdefgabcdefg",
    "mamamamamama",
    "jklmnopqrstuvwxyzyxwvutsrqponmlkj",
    "nmonqnmomnmomomno",
    "mmmaaaabcdefgmmmmaaaammmaamm",
    "mmmaaammmaaammmabcdefaaaammmmabcdefmmmaaaa",
    "aaaaaaaazzzzzzzz",
    "mmamammmmammamamaaamammma",
    "abcdefghijklmnopqrrqponmlkjihgfedcba",
};

static bool is_pattern(const char *text)
{
    return text && *text && strlen(text) <= MOST_LETTERS
           && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz")];
}

/* A switchable shadow starts in place, so the light that it holds back starts off. */
static void add_switch(Styles *styles, const Entity *entity)
{
    bool is_light = entity_is_light(entity);
    double style = key_number(keys_of(entity), is_light ? KEY_SWITCH_STYLE : KEY_SHADOW_STYLE);
    const char *own = pairs_get(&entity->pairs, "pattern");
    if (style < FIRST_SWITCH_STYLE || style >= NO_STYLE)
        return;
    if (!is_light || key_is_on(keys_of(entity), KEY_STARTS_OFF))
        styles->patterns[(size_t)style] = "a";
    else if (is_pattern(own))
        styles->patterns[(size_t)style] = own;
}

Styles styles_of_level(const Compiled *compiled)
{
    Styles styles = {0};
    if (!compiled->file.format->has_light_styles)
        return styles;
    memcpy((void *)styles.patterns, (const void *)USUAL, sizeof USUAL);
    for (size_t i = 0; i < compiled->entities.count; i++)
        add_switch(&styles, &compiled->entities.items[i]);
    return styles;
}

double styles_value(const Styles *styles, uint8_t style)
{
    if (style == NO_STYLE)
        return 0;
    return styles->patterns[style] ? (double)(*styles->patterns[style] - 'a') / ('m' - 'a') : 1;
}
