#include "compilers/input/content/absorption.h"

#include "base/text.h"

static const struct {
    const char *name;
    double shares[BAND_COUNT];
} SURFACE_TYPES[] = {
    {"default", {0.05, 0.06, 0.07, 0.08}}, {"concrete", {0.02, 0.03, 0.05, 0.07}},
    {"metal", {0.05, 0.04, 0.03, 0.03}},   {"wood", {0.15, 0.10, 0.07, 0.07}},
    {"glass", {0.18, 0.04, 0.03, 0.02}},   {"carpet", {0.02, 0.14, 0.60, 0.65}},
    {"dirt", {0.15, 0.30, 0.40, 0.50}},    {"grass", {0.11, 0.26, 0.60, 0.69}},
    {"snow", {0.45, 0.75, 0.90, 0.95}},    {"water", {0.01, 0.01, 0.02, 0.03}},
};

const double *absorption_named(const char *surface_type)
{
    for (size_t i = 0; i < COUNT_OF(SURFACE_TYPES); i++)
        if (text_equal_any_case(SURFACE_TYPES[i].name, surface_type))
            return SURFACE_TYPES[i].shares;
    return NULL;
}

static const double *named_by_key(Arena *scratch, const PairList *keys, const char *key)
{
    const char *value = pairs_get(keys, key);
    return value ? absorption_named(text_trimmed(scratch, value)) : NULL;
}

void absorption_from_keys(Arena *scratch, const PairList *keys, double out[BAND_COUNT])
{
    double numbers[BAND_COUNT];
    const double *shares = named_by_key(scratch, keys, "$acoustics");
    if (text_numbers(pairs_get(keys, "$acoustics"), numbers, BAND_COUNT) == BAND_COUNT)
        shares = numbers;
    if (!shares)
        shares = named_by_key(scratch, keys, "$surfaceprop");
    for (int band = 0; shares && band < BAND_COUNT; band++)
        out[band] = clamp(shares[band], 0, MOST_ABSORPTION);
}
