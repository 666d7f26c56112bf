/* Sources as people save and type them. */
#include "compilers/formats/text/keyvalues.h"
#include "tests/unit/support/scenes.h"

static const char *replaced(Sketch *sketch, const char *text, const char *old, const char *fresh)
{
    Buffer out = {.arena = &sketch->arena};
    assert_non_null(strstr(text, old));
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        buffer_printf(&out, "%.*s%s", (int)(found - text), text, fresh);
    buffer_text(&out, text);
    return buffer_string(&out);
}

static const char *clean_room(Sketch *sketch, bool as_quake_map)
{
    sketch_restart(sketch);
    sketch->as_quake_map = as_quake_map;
    sketch->decimals = 1;
    sketch_room(sketch, box_of(0, 0, 0, 256, 256, 256), "wall", 0);
    sketch_point(sketch, "info_player_start", vec3(32, 32, 32), "\"message\" \"two\nlines\"");
    return (const char *)sketch_source(sketch).data;
}

static Bytes all_output(Sketch *sketch, const char *name, const char *text)
{
    if (!sketch_try_source(sketch, name, bytes_of_text(text)))
        fail_msg("%u:%u: %s", sketch->err.line, sketch->err.column, sketch->err.message);
    Buffer all = {.arena = &sketch->arena};
    Bytes parts[] = {sketch->out.geometry, sketch->out.surfaces, sketch->out.portals,
                     sketch->out.walkmap, entities_write(&sketch->arena, &sketch->out.entities)};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_append(&all, parts[i].data, parts[i].size);
    return buffer_bytes(&all);
}

static void assert_refused(Sketch *sketch, Bytes source, const char *code, const char *words)
{
    assert_false(sketch_try_source(sketch, "sent.map", source));
    assert_int_equal(sketch->err.kind, ERROR_INPUT);
    assert_says(sketch, code, words);
    assert_string_equal(diagnostic_text(sketch, code, "file"), "sent.map");
    assert_true(*diagnostic_text(sketch, code, "hint"));
}

static void assert_error_at(Sketch *sketch, const char *text, const char *culprit,
                            const char *words)
{
    assert_refused(sketch, bytes_of_text(text), "syntax", words);
    const char *excerpt = diagnostic_text(sketch, "syntax", "excerpt");
    assert_true(
        text_starts_any_case(excerpt + diagnostic_number(sketch, "syntax", "column") - 1, culprit));
}

static void ordinary_forms_give_the_clean_files_bytes(void **state)
{
    Sketch *sketch = *state;
    for (int quake = 0; quake < 2; quake++) {
        const char *clean = clean_room(sketch, quake);
        const char *forms[] = {replaced(sketch, clean, "\n", "\r\n"),
                               replaced(sketch, clean, "\n", "\r"),
                               replaced(sketch, clean, "\" \"", "\"\t \t\""),
                               replaced(sketch, clean, "}\n", "} // a \"comment\" {\n\n"),
                               replaced(sketch, clean, "-16.0", "-1.6e1"),
                               replaced(sketch, clean, quake ? " ) ( " : ") (", ")("),
                               arena_printf(&sketch->arena, "\xEF\xBB\xBF%s", clean),
                               arena_printf(&sketch->arena, "// Format: Standard\n%s\x1A", clean),
                               arena_text(&sketch->arena, clean, strlen(clean) - 1)};
        Bytes expected = all_output(sketch, quake ? "a.map" : "a.kmap", clean);
        for (size_t i = 0; i < COUNT_OF(forms); i++)
            if (!bytes_equal(all_output(sketch, quake ? "A.MAP" : "A.KMAP", forms[i]), expected))
                fail_msg("form %zu differs", i);
    }
}

static void each_style_of_face_maps_alike(void **state)
{
    Sketch *sketch = *state;
    const char *clean = clean_room(sketch, true);
    static const char *const STYLES[] = {"wall 8 4 90 2 0.5",
                                         "wall [ 0 1 0 8 ] [ 1 0 0 4 ] 33 2 0.5",
                                         "wall 8 4 90 2 .5 0 0 0", "\"wall\" 8 4 90 2 0.5 ; QuArK"};
    for (size_t i = 0; i < COUNT_OF(STYLES); i++) {
        all_output(sketch, "a.map", replaced(sketch, clean, "wall 0 0 0 1 1", STYLES[i]));
        const Face *floor =
            probe_look(&sketch->arena, &sketch->level, vec3(9, 9, 9), vec3(0, 0, -1), NULL, NULL);
        const Projection *texture = sketch->level.mappings.items[floor->mapping].texture;
        assert_true(projection_at(texture[0], vec3(10, 20, 0)) == 18
                    && projection_at(texture[1], vec3(10, 20, 0)) == 24);
    }
}

static void awkward_texture_names_are_read(void **state)
{
    static const char *const NAMES[][2] = {{"{bars", "{bars"},
                                           {"123", "123"},
                                           {"\"old brick\"", "old brick"},
                                           {"+0~light", "+0~light"},
                                           {"\"a\\\"b\"", "a\"b"}};
    Sketch *sketch = *state;
    const char *clean = clean_room(sketch, true);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        all_output(sketch, "a.map", replaced(sketch, clean, "wall", NAMES[i][0]));
        assert_string_equal(material_seen(sketch, vec3(9, 9, 9), UP), NAMES[i][1]);
    }
}

static void backslashes_and_high_bytes_survive_as_text(void **state)
{
    Sketch *sketch = *state;
    for (int quake = 0; quake < 2; quake++) {
        all_output(sketch, "a",
                   replaced(sketch, clean_room(sketch, quake), "\"two\nlines\"",
                            "\"c:\\dir\\\"\n\"said\" \"\\\"caf\xE9\\\" \xC3\xA9\""));
        EntityList read;
        assert_true(entities_read(&sketch->arena,
                                  entities_write(&sketch->arena, &sketch->out.entities), &read,
                                  &sketch->err));
        assert_string_equal(pairs_get(&read.items[1].pairs, "message"), "c:\\dir\\");
        assert_string_equal(pairs_get(&read.items[1].pairs, "said"), "\"caf\xC3\xA9\" \xC3\xA9");
    }
}

static void a_decimal_comma_is_an_error_at_its_column(void **state)
{
    Sketch *sketch = *state;
    assert_error_at(sketch, replaced(sketch, clean_room(sketch, true), "wall 0 0", "wall 7,5 0"),
                    "7,5", "\"7,5\"");
    assert_int_equal(sketch->err.line, 4);
    assert_error_at(sketch,
                    replaced(sketch, clean_room(sketch, false), "\"wall\"",
                             "\"wall\" \"uaxis\" \"[1 0 0 7,5] 1\""),
                    "7,5", "uaxis");
}

static void syntax_errors_point_at_their_cause(void **state)
{
    Sketch *sketch = *state;
    for (int quake = 0; quake < 2; quake++)
        assert_error_at(sketch, replaced(sketch, clean_room(sketch, quake), "start\"", "start"),
                        "\"info_player", "quote");
    assert_error_at(sketch, "world\n{\n\tsolid\n\t{\n}", "world", "never closed");
    assert_error_at(sketch, "world { }\n}", "}", "closes no block");
    assert_error_at(sketch, "world { skyname }", "skyname", "no value");
    assert_error_at(sketch, "{\n\"classname\" \"worldspawn\"\n{\nbrushDef3\n{", "brushDef3",
                    "another game");
    assert_refused(sketch, bytes_of_text("{\n\"classname\" \"worldspawn\"\n{\n( 0 0"), "syntax",
                   "cut short");
    Buffer deep = {.arena = &sketch->arena};
    for (int i = 0; i < 65; i++)
        buffer_text(&deep, "a {\n");
    assert_error_at(sketch, buffer_string(&deep), "a", "64 deep");
    assert_int_equal(sketch->err.line, 65);
}

static void what_is_no_map_is_called_what_it_is(void **state)
{
    Sketch *sketch = *state;
    all_output(sketch, "a.map", clean_room(sketch, true));
    assert_refused(sketch, sketch->out.geometry, "not_a_map", "compiled Kerosene level");
    assert_refused(sketch, (Bytes){0}, "not_a_map", "empty");
    assert_refused(sketch, (Bytes){(const uint8_t *)"\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 16},
                   "not_a_map", "PNG picture");
    assert_refused(sketch, (Bytes){(const uint8_t *)"\xFF\xFE{\0\n\0}\0", 8}, "not_text", "UTF-16");
    assert_refused(sketch, bytes_of_text("lit { $basetexture a }"), "not_a_map",
                   "no \"world\" block");
    assert_refused(sketch, bytes_of_text("{\n\"classname\" \"worldspawn\"\n}"), "no_brushes",
                   "no brushes");
}

static void wires_are_rebuilt_from_their_fields(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_point(sketch, "logic_relay", vec3(9, 9, 9),
                 "connections { OnA \" light , Off , x,0.500,soon\" OnA \"light\x1BSay\x1B"
                 "a, b\x1B"
                 "2\x1B"
                 "1\" }");
    sketch_cleave(sketch);
    const PairList *wires = &sketch->out.entities.items[3].connections;
    assert_string_equal(wires->items[0].value, "light,Off, x,0.5,-1");
    assert_string_equal(wires->items[1].value, "light\x1BSay\x1B"
                                               "a, b\x1B"
                                               "2\x1B"
                                               "1");
}

static void counts_past_a_limit_are_refused(void **state)
{
    Sketch *sketch = *state;
    sketch->as_quake_map = true;
    draw_room(sketch, 0);
    for (int i = 0; i < MAP_MOST_ENTITIES; i++)
        buffer_text(&sketch->entities, "{ }");
    assert_fails_with(sketch, ERROR_LIMIT, "map_limit");
    assert_says(sketch, "map_limit", "100003 entities, and the limit is 100000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(ordinary_forms_give_the_clean_files_bytes),
        SKETCH_TEST(each_style_of_face_maps_alike),
        SKETCH_TEST(awkward_texture_names_are_read),
        SKETCH_TEST(backslashes_and_high_bytes_survive_as_text),
        SKETCH_TEST(a_decimal_comma_is_an_error_at_its_column),
        SKETCH_TEST(syntax_errors_point_at_their_cause),
        SKETCH_TEST(what_is_no_map_is_called_what_it_is),
        SKETCH_TEST(wires_are_rebuilt_from_their_fields),
        SKETCH_TEST(counts_past_a_limit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
