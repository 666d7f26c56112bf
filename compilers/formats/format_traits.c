#include "compilers/formats/format_traits.h"

#include <assert.h>

const FormatTraits *format_traits(LevelFormat format)
{
    static const FormatTraits OF_FAMILY[] = {
        [FAMILY_KEROSENE] = {.leaves_name_clusters = true, .has_audible_sets = true},
        [FAMILY_QUAKE] = {.models_are_relative = true},
        [FAMILY_QUAKE3] = {.leaves_name_clusters = true, .models_are_relative = true},
    };
    Family family = target_of_format(format)->family;
    assert(family < COUNT_OF(OF_FAMILY));
    return &OF_FAMILY[family];
}
