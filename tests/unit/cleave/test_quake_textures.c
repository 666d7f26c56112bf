/* The textures that Quake's and Half-Life's levels carry. */
#include "compilers/formats/quake/wad.h"
#include "tests/unit/support/scenes.h"
#include "tests/unit/support/wads.h"

static void add_wad(Sketch *sketch, const char *file, const char *magic, const char *texture)
{
    sketch_file(sketch, file, small_wad(&sketch->arena, magic, texture, 32));
}

static void add_palette_file(Sketch *sketch)
{
    Buffer palette = {.arena = &sketch->arena};
    add_palette(&palette);
    sketch_file(sketch, "gfx/palette.lmp", buffer_bytes(&palette));
}

static void cleave_room(Sketch *sketch, Target target, Dialect dialect, const char *texture)
{
    sketch->as_quake_map = dialect != DIALECT_KEROSENE;
    sketch->options.target = target;
    sketch->options.dialect = dialect;
    sketch_text(sketch, "\"wad\" \"c:/maps/a.wad;b.wad\"");
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), texture, 0);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 40), "");
    sketch_cleave(sketch);
}

static const Material *stored(const Sketch *sketch, const char *name)
{
    for (size_t i = 0; i < sketch->level.materials.count; i++)
        if (text_equal(sketch->level.materials.items[i].name, name))
            return &sketch->level.materials.items[i];
    fail_msg("the level holds no texture %s", name);
    return NULL;
}

static Miptex pixels(Sketch *sketch, const char *name)
{
    Miptex miptex;
    assert_true(miptex_open(stored(sketch, name)->miptex,
                            sketch->file.format->textures_have_palettes, &miptex, &sketch->err));
    return miptex;
}

static const char *wad_key(const Sketch *sketch)
{
    return pairs_get(&sketch->out.entities.items[0].pairs, "wad");
}

static void a_wads_texture_is_embedded_as_it_is(void **state)
{
    add_wad(*state, "a.wad", "WAD2", "brick");
    cleave_room(*state, TARGET_QUAKE, DIALECT_QUAKE, "brick");
    Miptex brick = pixels(*state, "brick");
    assert_true(brick.width == 32 && brick.height == 16);
    assert_true(brick.indices[0] == 200 && brick.indices[511] == 255 && brick.smaller[2]);
}

static void half_life_gives_each_texture_a_palette(void **state)
{
    add_wad(*state, "a.wad", "WAD2", "brick");
    add_palette_file(*state);
    cleave_room(*state, TARGET_GOLDSRC, DIALECT_QUAKE, "brick");
    Miptex brick = pixels(*state, "brick");
    assert_memory_equal(brick.palette + (size_t)3 * brick.indices[0], ((uint8_t[]){200, 0, 55}), 3);
    assert_null(wad_key(*state));
}

static void a_half_life_texture_takes_quakes_colours(void **state)
{
    add_wad(*state, "a.wad", "WAD3", "brick");
    add_palette_file(*state);
    cleave_room(*state, TARGET_QUAKE, DIALECT_GOLDSRC, "brick");
    Miptex brick = pixels(*state, "brick");
    assert_in_range(brick.indices[0], 195, 205);
    assert_in_range(brick.indices[511], 215, 223); /* the nearest that does not glow */
}

static void external_textures_leave_a_header_and_the_wads_names(void **state)
{
    Sketch *sketch = *state;
    add_wad(sketch, "a.wad", "WAD3", "brick");
    sketch->options.external_textures = true;
    cleave_room(sketch, TARGET_GOLDSRC, DIALECT_GOLDSRC, "brick");
    assert_int_equal(stored(sketch, "brick")->width, 32);
    assert_true(sketch->file.lumps[2].size == 4 + 4 + 40);
    assert_string_equal(wad_key(sketch), "a.wad;");
}

static void a_missing_texture_and_wad_are_named_and_stood_in_for(void **state)
{
    add_wad(*state, "a.wad", "WAD2", "brick");
    cleave_room(*state, TARGET_QUAKE, DIALECT_QUAKE, "lost");
    assert_says(*state, "missing_material", "\"lost\" was not found, so it gets a checkered");
    assert_says(*state, "missing_wad", "b.wad");
    Miptex lost = pixels(*state, "lost");
    assert_memory_not_equal(lost.indices, lost.indices + 1, (size_t)lost.width * lost.height - 1);
}

static void an_animation_is_stored_whole_and_without_a_gap(void **state)
{
    add_wad(*state, "a.wad", "WAD2", "+2lamp");
    add_wad(*state, "b.wad", "WAD2", "+alamp");
    cleave_room(*state, TARGET_QUAKE, DIALECT_QUAKE, "+0lamp");
    assert_int_equal(pixels(*state, "+2lamp").indices[0], 200);
    assert_int_equal(pixels(*state, "+alamp").indices[0], 200);
    assert_non_null(pixels(*state, "+1lamp").indices);
    assert_int_equal(((Sketch *)*state)->level.materials.count, 4);
}

static void long_names_are_cut_and_stay_apart(void **state)
{
    Sketch *sketch = *state;
    sketch_box(sketch, box_of(96, 96, 0, 160, 160, 64), "walls/a_very_long_name_one");
    sketch_box(sketch, box_of(200, 200, 0, 256, 256, 64), "tools/water");
    cleave_room(sketch, TARGET_QUAKE, DIALECT_KEROSENE, "walls/a_very_long_name_two");
    Level level; /* as an engine reads it, without the .ksurf */
    assert_true(level_file_read_level(&sketch->arena, &sketch->file, &level, &sketch->err));
    sketch->level = level;
    const char *crate = material_seen(sketch, vec3(128, 128, 128), vec3(0, 0, -1));
    assert_string_not_equal(crate, material_seen(sketch, vec3(128, 128, 128), UP));
    assert_true(text_starts_any_case(crate, "a_very_l"));
    assert_non_null(stored(sketch, "*water"));
}

static void a_sky_is_stored_under_small_letters(void **state)
{
    cleave_room(*state, TARGET_QUAKE, DIALECT_QUAKE, "SKY4");
    assert_non_null(stored(*state, "sky4"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(a_wads_texture_is_embedded_as_it_is),
        SKETCH_TEST(half_life_gives_each_texture_a_palette),
        SKETCH_TEST(a_half_life_texture_takes_quakes_colours),
        SKETCH_TEST(external_textures_leave_a_header_and_the_wads_names),
        SKETCH_TEST(a_missing_texture_and_wad_are_named_and_stood_in_for),
        SKETCH_TEST(an_animation_is_stored_whole_and_without_a_gap),
        SKETCH_TEST(long_names_are_cut_and_stay_apart),
        SKETCH_TEST(a_sky_is_stored_under_small_letters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
