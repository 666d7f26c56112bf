#include "compilers/input/dialects/row.h"

#include "base/text.h"
#include "compilers/formats/quake3/ibsp.h"

#include <strings.h>

#define WILDCARD "..."

enum { WILDCARD_LENGTH = sizeof WILDCARD - 1, MOST_COMPARED_NUMBERS = 8 };

static bool has_styles(const TargetRules *target)
{
    LevelFormat format = target->format;
    return format->has_surfaces ? ibsp_layer_count(format) > 1 : format->has_light_styles;
}

static bool has_one_layer(const TargetRules *target)
{
    return !has_styles(target);
}

static bool has_surfaces(const TargetRules *target)
{
    return target->format->has_surfaces;
}

static bool has_hulls(const TargetRules *target)
{
    return target->format->has_clip_hulls;
}

static bool has_pivots(const TargetRules *target)
{
    return target->format->models_are_relative;
}

static bool has_lit_water(const TargetRules *target)
{
    return target->has_lit_water;
}

static bool embeds_textures(const TargetRules *target)
{
    return target->format->embeds_textures;
}

static bool has_acoustics(const TargetRules *target)
{
    return target->format->has_acoustics;
}

static bool has_cubemaps(const TargetRules *target)
{
    return target->format->has_cubemaps;
}

static bool has_bspx(const TargetRules *target)
{
    return target->format->has_lit;
}

static bool has_palettes(const TargetRules *target)
{
    return target->format->textures_have_palettes;
}

const Capability WITH_BSPX = {has_bspx}, WITH_PALETTES = {has_palettes}, WITH_STYLES = {has_styles},
                 WITH_ONE_LAYER = {has_one_layer}, WITH_SURFACES = {has_surfaces},
                 WITH_HULLS = {has_hulls}, WITH_PIVOTS = {has_pivots},
                 WITH_LIT_WATER = {has_lit_water}, WITH_EMBEDDED_TEXTURES = {embeds_textures},
                 WITH_ACOUSTICS = {has_acoustics}, WITH_CUBEMAPS = {has_cubemaps};

Support row_support(const Row *row, const TargetRules *target)
{
    return !row->needs || row->needs->is_in(target) ? row->support : row->elsewhere;
}

const char *row_name_text(Arena *arena, RowName name)
{
    return arena_printf(arena, "%s%.*s", name.has_optional_underscore ? "_" : "", (int)name.length,
                        name.text);
}

static const char *wildcard_in(RowName name)
{
    for (size_t i = 0; i + WILDCARD_LENGTH <= name.length; i++)
        if (name.text[i] == '.' && memcmp(name.text + i, WILDCARD, WILDCARD_LENGTH) == 0)
            return name.text + i;
    return NULL;
}

bool row_name_has_wildcard(RowName name)
{
    return wildcard_in(name) != NULL;
}

typedef int Comparison(const char *, const char *, size_t);

static bool name_fits(RowName name, const char *text, Comparison *compare)
{
    text += name.has_optional_underscore && *text == '_';
    const char *wildcard = wildcard_in(name);
    size_t head = wildcard ? (size_t)(wildcard - name.text) : name.length;
    if (compare(name.text, text, head) != 0)
        return false;
    if (!wildcard)
        return !text[head];
    size_t tail = name.length - head - WILDCARD_LENGTH, length = strlen(text);
    return length >= head + tail
           && compare(wildcard + WILDCARD_LENGTH, text + length - tail, tail) == 0;
}

static bool any_fits(const char *names, const char *text, Comparison *compare)
{
    for (RowName name; row_next_name(&names, &name);)
        if (name_fits(name, text, compare))
            return true;
    return false;
}

bool names_fit(const char *names, const char *text)
{
    return any_fits(names, text, strncasecmp);
}

bool names_fit_exactly(const char *names, const char *text)
{
    return any_fits(names, text, strncmp);
}

/* "1.0" is "1", and one number stands for as many as the other value has. */
static bool is_same_value(const char *value, const char *known)
{
    if (!known || text_equal_any_case(value, known))
        return known != NULL;
    double ours[MOST_COMPARED_NUMBERS], theirs[MOST_COMPARED_NUMBERS];
    int count = text_numbers(value, ours, MOST_COMPARED_NUMBERS);
    int known_count = text_numbers(known, theirs, MOST_COMPARED_NUMBERS);
    bool same = count > 0 && (count == known_count || known_count == 1);
    for (int i = 0; same && i < count; i++)
        same = ours[i] == theirs[known_count == 1 ? 0 : i];
    return same;
}

bool row_is_asked_for(const Row *row, const char *value)
{
    double number;
    if (row->kind != ROW_KEY && row->type == TYPE_NONE)
        return true;
    if (row->type == TYPE_BIT)
        return text_numbers(value, &number, 1) == 1
               && ((uint32_t)(int64_t)clamp(number, INT32_MIN, UINT32_MAX) & row->bit);
    return *value && !is_same_value(value, row->usual) && !is_same_value(value, row->unset);
}

const char *row_wanted_form(const Row *row, const char *value)
{
    enum { MOST_NUMBERS = 8 };
    double numbers[MOST_NUMBERS];
    int count = text_numbers(value, numbers, MOST_NUMBERS);
    if (!value[strspn(value, " \t")])
        return NULL;
    switch (row->type) {
    case TYPE_NUMBER:
    case TYPE_INTEGER:
    case TYPE_BIT:
    case TYPE_OVERRIDE:
    case TYPE_NUMBERS:
        return count < 1 ? "a number" : NULL;
    case TYPE_LONE_NUMBER:
        return count != 1 ? "one number" : NULL;
    case TYPE_SWITCH:
        return switch_of(value, true) != switch_of(value, false) ? "1 or 0" : NULL;
    case TYPE_VECTOR:
    case TYPE_COLOUR:
        return count < 3 ? "three numbers" : NULL;
    case TYPE_SCALE:
        return count != 1 && count != 3 ? "one number or three" : NULL;
    default:
        return NULL;
    }
}
