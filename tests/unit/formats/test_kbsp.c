/* The level's files against known bytes, and against damage. */
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/kerosene/kwalk.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/portal_file.h"
#include "compilers/formats/text/keyvalues.h"
#include "tests/unit/support/scenes.h"

#include <zlib.h>

static const Vec3 TOP[] = {{{-64, -64, 0}}, {{-64, 64, 0}}, {{64, 64, 0}}, {{64, -64, 0}}};

static void add_slab_solids(Arena *arena, Level *level)
{
    static const Plane PLANES[] = {{{{0, 0, 1}}, 0},   {{{0, 0, 1}}, -16}, {{{1, 0, 0}}, 64},
                                   {{{1, 0, 0}}, -64}, {{{0, 1, 0}}, 64},  {{{0, 1, 0}}, -64}};
    for (uint32_t i = 0; i < 6; i++) {
        LIST_PUSH(arena, &level->planes, PLANES[i]);
        LIST_PUSH(arena, &level->planes, plane_flipped(PLANES[i]));
        LIST_PUSH(arena, &level->sides, (BrushSide){2 * i + i % 2});
    }
    LIST_PUSH(arena, &level->brushes, (Brush){{0, 6}, CONTENTS_SOLID});
    LIST_PUSH(arena, &level->leaf_brushes, 0);
}

/* One floor slab, laid out as Kerosene's own compiler would. */
static Level slab_level(Arena *arena)
{
    Level level = {.cluster_count = 1};
    Box bounds = box_of(-64, -64, -16, 64, 64, 128);
    add_slab_solids(arena, &level);
    for (uint32_t i = 0; i < 4; i++) {
        LIST_PUSH(arena, &level.vertices, TOP[i]);
        LIST_PUSH(arena, &level.corners, i);
    }
    LIST_PUSH(arena, &level.faces,
              (Face){.corners = {0, 4}, .lightmap_mins = {-1, -1}, .lightmap_size = {3, 3}});
    LIST_PUSH(arena, &level.nodes, (Node){0, {-1, -2}, bounds});
    LIST_PUSH(arena, &level.leaves, (Leaf){0, 0, {0, 1}, {0, 0}, box_of(-64, -64, 0, 64, 64, 128)});
    LIST_PUSH(arena, &level.leaves,
              (Leaf){CONTENTS_SOLID, NO_CLUSTER, {1, 0}, {0, 1}, box_of(-64, -64, -16, 64, 64, 0)});
    LIST_PUSH(arena, &level.leaf_faces, 0);
    LIST_PUSH(arena, &level.models, (Model){bounds, .faces = {0, 1}});
    LIST_PUSH(arena, &level.mappings,
              (Mapping){{{vec3(4, 0, 0)}, {vec3(0, -4, 0)}},
                        {{vec3(1.0 / 128, 0, 0)}, {vec3(0, -1.0 / 128, 0)}}});
    LIST_PUSH(arena, &level.materials, material_default("dev/grid"));
    LIST_PUSH(arena, &level.sections, (Section){"world"});
    return level;
}

static Bytes slab_file(Arena *arena)
{
    Level level = slab_level(arena);
    LevelFile kbsp;
    Error err;
    assert_true(kbsp_store_level(arena, &level, &kbsp, &err));
    Pair pairs[] = {{"classname", "worldspawn"}, {"model", "*0"}};
    kbsp.lumps[LUMP_ENTITIES] = entities_write(arena, &(EntityList){&(Entity){{pairs, 2}}, 1});
    kbsp.lumps[LUMP_VISIBILITY] =
        kbsp_write_visibility(arena, &(Visibility){1, 1, &(uint64_t){1}, &(uint64_t){1}});
    Buffer light = {.arena = arena};
    for (int i = 0; i < 9; i++)
        buffer_u32(&light, 0xFFFFFF);
    kbsp.lumps[LUMP_LIGHTING] = buffer_bytes(&light);
    return level_file_write(arena, &kbsp);
}

static bool read_level(Sketch *sketch, Bytes file)
{
    LevelFile kbsp;
    return kbsp_open(file, &kbsp, &sketch->err)
           && kbsp_read_level(&sketch->arena, &kbsp, &sketch->level, &sketch->err);
}

static void the_reference_slab_has_its_known_bytes(void **state)
{
    Arena *arena = &((Sketch *)*state)->arena;
    Bytes file = slab_file(arena),
          walkmap = kwalk_write(arena, &(WalkFace){{TOP, 4}, UP, WALK_ALLOW}, 1);
    assert_int_equal(file.size, 1300);
    assert_int_equal(crc32_z(0, file.data, file.size), 0xFB5043D7);
    assert_int_equal(walkmap.size, 101);
    assert_int_equal(crc32_z(0, walkmap.data, walkmap.size), 0xE0DE3BE9);
}

static void the_player_lands_on_the_slab_that_was_read_back(void **state)
{
    Sketch *sketch = *state;
    assert_true(read_level(sketch, slab_file(&sketch->arena)));
    for (int x = 0; x <= 80; x += 80)
        assert_true(probe_sweep(&sketch->level, player_box(), vec3(x, 0, 100), vec3(x, 0, -100),
                                MASK_PLAYER)
                    == 0.49984375);
    assert_true(
        probe_sweep(&sketch->level, player_box(), vec3(81, 0, 100), vec3(81, 0, -100), MASK_PLAYER)
        == 1);
}

static void a_cut_or_damaged_level_is_refused_or_sound(void **state)
{
    Sketch *sketch = *state;
    Bytes file = slab_file(&sketch->arena);
    size_t refused = 0;
    for (size_t at = 0; at < file.size; at++) {
        assert_false(read_level(sketch, (Bytes){file.data, at}));
        uint8_t *damaged = arena_copy(&sketch->arena, file.data, file.size, 1);
        damaged[at] ^= 0xFF;
        if (read_level(sketch, (Bytes){damaged, file.size})) {
            level_contents_at(&sketch->level, vec3(0, 0, -8)); /* the sanitizers watch these */
            probe_bad_faces(&sketch->arena, &sketch->level);
        } else {
            assert_string_equal(sketch->err.code, "corrupt_level");
            refused++;
        }
    }
    assert_true(refused > 300);
}

static void a_tree_with_a_cycle_is_refused(void **state)
{
    Sketch *sketch = *state;
    Level level = slab_level(&sketch->arena);
    LevelFile kbsp;
    level.nodes.items[0].children[1] = 0;
    assert_true(kbsp_store_level(&sketch->arena, &level, &kbsp, &sketch->err));
    assert_false(kbsp_read_level(&sketch->arena, &kbsp, &level, &sketch->err));
    assert_non_null(strstr(sketch->err.message, "nodes lump has a cycle"));
}

static void equal_visibility_rows_are_stored_once(void **state)
{
    static const uint8_t EXPECTED[] = {3,  0, 0, 0, 28, 0, 0, 0, 29, 0, 0, 0, 29, 0, 0, 0,
                                       29, 0, 0, 0, 30, 0, 0, 0, 29, 0, 0, 0, 3,  7, 6};
    Visibility visibility = {3, 1, (uint64_t[]){3, 7, 6}, (uint64_t[]){7, 7, 7}};
    assert_true(bytes_equal(kbsp_write_visibility(&((Sketch *)*state)->arena, &visibility),
                            (Bytes){EXPECTED, sizeof EXPECTED}));
}

/* The first cluster's row is `row`, of which the packed form must be `packed`. */
static void assert_packs(Sketch *sketch, Bytes row, Bytes packed)
{
    size_t count = row.size * 8, words = (count + 63) / 64;
    Visibility written = {(uint32_t)count, words, NEW(&sketch->arena, uint64_t, count * words)},
               read;
    written.audible = written.visible;
    memcpy(written.visible, row.data, row.size);
    Bytes lump = kbsp_write_visibility(&sketch->arena, &written);
    assert_memory_equal(lump.data + 4 + 8 * count, packed.data, packed.size);
    assert_true(kbsp_read_visibility(&sketch->arena, lump, (uint32_t)count, &read, &sketch->err));
    assert_memory_equal(read.audible, written.visible, count * words * 8);
}

static void runs_of_zeros_are_packed(void **state)
{
    assert_packs(*state, (Bytes){(uint8_t[]){1, 0, 0, 0, 0x80, 0}, 6},
                 (Bytes){(uint8_t[]){1, 0, 3, 0x80, 0, 1}, 6});
    assert_packs(*state, (Bytes){(uint8_t[301]){[300] = 4}, 301},
                 (Bytes){(uint8_t[]){0, 0xFF, 0, 0x2D, 4}, 5});
}

static void a_portal_looks_into_its_first_cluster(void **state)
{
    Sketch *sketch = *state;
    Portals portals;
    assert_true(portal_file_read(
        &sketch->arena, FORMAT_KBSP, "",
        bytes_of_text("VPRT1\r\n2\r\n1\r\n\r\n4 0 1 (0 0 -0.25) (0 0 64) (0 64 64) (0 64 0)"),
        &portals, &sketch->err));
    assert_true(winding_area_vector(portals.portals.items[0].winding).x > 0);
    assert_true(bytes_equal(
        portal_file_write(&sketch->arena, FORMAT_KBSP, &portals, NULL),
        bytes_of_text(
            "VPRT1\n2\n1\n4 0 1 (0.000000 0.000000 -0.250000) (0.000000 0.000000 64.000000) "
            "(0.000000 64.000000 64.000000) (0.000000 64.000000 0.000000)\n")));
}

static void a_faulty_portal_file_names_its_line(void **state)
{
    static const struct {
        const char *text;
        uint32_t line;
    } FILES[] = {{"PRT1\n2\n0\n", 1},
                 {"VPRT1\n2.5\n0\n", 2},
                 {"VPRT1\n2\n1\n3 0 2 (0 0 0) (0 0 9) (0 9 9)\n", 4},
                 {"VPRT1\n2\n1\n4 0 1 (0 0 0) (0 0 9) (0 9 9)\n", 4},
                 {"VPRT1\n2\n1\n3 0 1 (0 0 0) (0 0 9) (0 0 5)\n", 4},
                 {"VPRT1\n2\n0\n\n3 0 1 (0 0 0) (0 0 9) (0 9 9)\n", 5}};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        Portals portals;
        assert_false(portal_file_read(&sketch->arena, FORMAT_KBSP, "a.kprt",
                                      bytes_of_text(FILES[i].text), &portals, &sketch->err));
        assert_int_equal(sketch->err.line, FILES[i].line);
    }
}

static void surfaces_of_another_compile_are_refused(void **state)
{
    Sketch *sketch = *state;
    draw_room(sketch, 0);
    sketch_cleave(sketch);
    Bytes surfaces = sketch->out.surfaces;
    for (size_t size = 1; size < surfaces.size; size++)
        assert_false(ksurf_apply(&sketch->arena, (Bytes){surfaces.data, size}, &sketch->level,
                                 &sketch->err));
    sketch_box(sketch, box_of(0, 0, 0, 256, 256, 8), WALL);
    sketch_cleave(sketch);
    assert_false(ksurf_apply(&sketch->arena, surfaces, &sketch->level, &sketch->err));
    assert_string_equal(sketch->err.code, "stale_surfaces");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(the_reference_slab_has_its_known_bytes),
        SKETCH_TEST(the_player_lands_on_the_slab_that_was_read_back),
        SKETCH_TEST(a_cut_or_damaged_level_is_refused_or_sound),
        SKETCH_TEST(a_tree_with_a_cycle_is_refused),
        SKETCH_TEST(equal_visibility_rows_are_stored_once),
        SKETCH_TEST(runs_of_zeros_are_packed),
        SKETCH_TEST(a_portal_looks_into_its_first_cluster),
        SKETCH_TEST(a_faulty_portal_file_names_its_line),
        SKETCH_TEST(surfaces_of_another_compile_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
