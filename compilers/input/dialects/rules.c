#include "compilers/input/dialects/rules.h"

#include <assert.h>

#define CLASSIC \
    .hides_by_contents = true, .liquids_are_two_sided = true, .texture_scale = 1, \
    .zero_origin_is_nowhere = true

static const DialectRules ROWS[] = {
    [DIALECT_KEROSENE] = {.is_native = true,
                          .earlier_brush_wins = true,
                          .texture_scale = 0.25,
                          .has_short_model_names = true},
    [DIALECT_QUAKE] = {CLASSIC, .one_side_decides = true, .draws_stray_clip = true,
                       .has_wads = true, .has_layered_sky = true, .has_gold_text = true,
                       .spawn_height = 24},
    [DIALECT_GOLDSRC] = {CLASSIC, .one_side_decides = true, .drawn_side_decides = true,
                         .bent_sides_open_hulls = true, .contents_stop_light = true,
                         .has_wads = true, .first_wad_wins = true, .has_zhlt_entities = true,
                         .spawn_height = 36},
    [DIALECT_QUAKE3] = {CLASSIC, .has_shaders = true, .ignores_case = true, .spawn_height = 24},
    [DIALECT_SOURCE] = {CLASSIC, .glass_folder = "glass/", .ignores_case = true,
                        .origin_is_pivot = true},
};

const DialectRules *dialect_rules(Dialect dialect)
{
    assert(dialect
           < COUNT_OF(ROWS)); /* DIALECT_AUTO, of a level that names none, has no rule set */
    return &ROWS[dialect];
}

Dialect dialect_native(void)
{
    return DIALECT_KEROSENE;
}

Dialect dialect_of_hammer(void)
{
    return DIALECT_SOURCE;
}
