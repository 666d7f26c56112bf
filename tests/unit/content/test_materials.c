#include "base/file.h"
#include "base/text.h"
#include "compilers/formats/archive/vault.h"
#include "compilers/input/content/materials.h"
#include "tests/unit/support/wads.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

/* A temporary folder, whose `content` is the content. */
typedef struct {
    Arena arena;
    char folder[32];
    Job job;
    Buffer warnings;
    Options options;
    Content *content;
} Shelf;

static void note_code(void *context, const json_t *event)
{
    buffer_printf(context, "%s ", json_string_value(json_object_get(event, "code")));
}

static int open_shelf(void **state)
{
    Shelf *shelf = *state = calloc(1, sizeof *shelf);
    memcpy(shelf->folder, "/tmp/kiln-content-XXXXXX", sizeof "/tmp/kiln-content-XXXXXX");
    assert_non_null(mkdtemp(shelf->folder));
    shelf->warnings.arena = &shelf->arena;
    shelf->job = (Job){"cleave", &shelf->options, .arena = &shelf->arena, .sink = note_code,
                       .sink_context = &shelf->warnings};
    const char *root = arena_printf(&shelf->arena, "%s/content", shelf->folder);
    shelf->content = content_open(&shelf->arena, &root, 1);
    return 0;
}

static int remove_item(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int close_shelf(void **state)
{
    Shelf *shelf = *state;
    int failed = nftw(shelf->folder, remove_item, 8, FTW_DEPTH | FTW_PHYS);
    content_close(shelf->content);
    arena_destroy(&shelf->arena);
    free(shelf);
    return failed;
}

static const char *put(Shelf *shelf, const char *name, Bytes data)
{
    const char *path = arena_printf(&shelf->arena, "%s/content/%s", shelf->folder, name);
    Error err;
    assert_true(file_make_folders(
        arena_text(&shelf->arena, path, (size_t)(text_file_name(path) - path)), &err));
    assert_true(file_write(path, data, &err));
    return path;
}

static Bytes in_container(Arena *arena, const char *kind, Bytes payload)
{
    Buffer out = {.arena = arena};
    buffer_text(&out, "KRES");
    buffer_u32(&out, 1);
    buffer_text(&out, kind);
    buffer_u32(&out, 1);
    buffer_u64(&out, 0);
    buffer_u64(&out, 1);
    buffer_text(&out, "DATA");
    buffer_u32(&out, 48);
    buffer_u64(&out, payload.size);
    buffer_append(&out, payload.data, payload.size);
    return buffer_bytes(&out);
}

/* 4 by 2, reddish, with every other texel clear. */
static Bytes small_ktex(Arena *arena)
{
    static const uint32_t HEADER[] = {1, 4, 2, 0, 8, 1};
    Buffer out = {.arena = arena};
    buffer_text(&out, "KRTX");
    for (size_t i = 0; i < COUNT_OF(HEADER); i++)
        buffer_u32(&out, HEADER[i]);
    buffer_f32(&out, 0.5);
    buffer_f32(&out, 0.25);
    buffer_zeros(&out, 4 + 8);
    for (int i = 0; i < 8; i++)
        buffer_u32(&out, i % 2 ? 0x000089BC : 0xFF0089BC);
    return in_container(arena, "KTEX", buffer_bytes(&out));
}

static Material find(Shelf *shelf, const char *wads, const char *name)
{
    Material material;
    Dialect dialect = wads ? DIALECT_QUAKE : DIALECT_KEROSENE;
    assert_true(materials_find(materials_open(&shelf->job, shelf->content, dialect, wads), name,
                               &material));
    return material;
}

static void built_in_materials_need_no_files(void **state)
{
    Material orange = find(*state, NULL, "DEV/Orange");
    assert_int_equal(orange.width, 256);
    assert_float_equal(orange.reflectivity.x, 0.596, 1e-6);
    assert_int_equal(find(*state, NULL, "tools/water").height, 128);
}

static void a_missing_material_gets_a_stand_in(void **state)
{
    Shelf *shelf = *state;
    Material material;
    assert_false(materials_find(materials_open(&shelf->job, shelf->content, DIALECT_KEROSENE, NULL),
                                "walls/none", &material));
    assert_int_equal(material.width, 512);
    assert_false(materials_find(materials_open(&shelf->job, shelf->content, DIALECT_QUAKE, NULL),
                                "{bars", &material));
    assert_true(material.masked && material.width == 64);
}

static void a_kmat_names_its_texture_and_properties(void **state)
{
    Shelf *shelf = *state;
    put(shelf, "Materials/art/Net.ktex", small_ktex(&shelf->arena));
    put(shelf, "materials/fence.kmat",
        bytes_of_text(
            "\xEF\xBB\xBFlit\r\n{ $basetexture \"art/net\" $alphatest 1 $translucent yes\r\n"
            "$surfaceprop \" Carpet \" $emission \"255 0 51 100\" }"));
    Material fence = find(shelf, NULL, "fence");
    assert_true(fence.width == 4 && fence.height == 2 && fence.reflectivity.y == 0.25);
    assert_true(fence.masked && fence.translucent);
    assert_int_equal(fence.mask[0], 0x55);
    assert_float_equal(fence.absorption[2], 0.60, 1e-6);
    assert_true(vec3_distance(fence.emission, vec3(100, 0, 20)) < 1e-9);
}

static void acoustics_beat_the_surface_type_when_readable(void **state)
{
    Shelf *shelf = *state;
    put(shelf, "materials/a.kmat",
        bytes_of_text(
            "lit { $basetexture dev/grid $surfaceprop wood $acoustics \"0.1 2 -1 0.4\" }"));
    put(shelf, "materials/b.kmat",
        bytes_of_text("lit { $basetexture dev/grid $surfaceprop wood $acoustics snow }"));
    put(shelf, "materials/c.kmat",
        bytes_of_text("lit { $basetexture dev/grid $surfaceprop wood $acoustics \"1 2\" }"));
    assert_memory_equal(find(shelf, NULL, "a").absorption, ((double[]){0.1, 0.98, 0, 0.4}),
                        4 * sizeof(double));
    assert_float_equal(find(shelf, NULL, "b").absorption[0], 0.45, 1e-6);
    assert_float_equal(find(shelf, NULL, "c").absorption[0], 0.15, 1e-6);
}

static void compiled_materials_are_read_from_a_vault(void **state)
{
    Shelf *shelf = *state;
    Buffer keys = {.arena = &shelf->arena};
    buffer_counted_text(&keys, "lit");
    buffer_u32(&keys, 1);
    buffer_counted_text(&keys, "$selfillummask");
    buffer_counted_text(&keys, "lamp");
    VaultEntry entries[] = {
        {"materials/lamp.kmat_c", in_container(&shelf->arena, "KMAT", buffer_bytes(&keys))},
        {"materials/lamp.ktex", small_ktex(&shelf->arena)},
    };
    put(shelf, "game.vault", vault_write(&shelf->arena, &(Vault){entries, 2}));
    assert_true(vec3_distance(find(shelf, NULL, "Lamp").emission, vec3(127.5, 63.75, 0)) == 0);
}

static void a_broken_material_warns_and_falls_back(void **state)
{
    Shelf *shelf = *state;
    put(shelf, "materials/dev/grid.kmat", bytes_of_text("lit { $surfaceprop"));
    assert_int_equal(find(shelf, NULL, "dev/grid").width, 256);
    assert_string_equal(buffer_string(&shelf->warnings), "broken_material ");
}

static void the_last_wad_wins_and_the_palette_may_lie_anywhere(void **state)
{
    Shelf *shelf = *state;
    Buffer palette = {.arena = &shelf->arena};
    add_palette(&palette);
    put(shelf, "id1/gfx/PALETTE.LMP", buffer_bytes(&palette));
    put(shelf, "wads/First.wad", small_wad(&shelf->arena, "WAD2", "{BARS", 16));
    put(shelf, "second.wad", small_wad(&shelf->arena, "WAD2", "{bars", 32));
    Material bars = find(shelf, "../x/second.wad; c:\\quake\\first.WAD;;lost.wad", "{Bars");
    assert_int_equal(bars.width, 16);
    assert_true(vec3_distance(bars.mean_colour, vec3(200, 0, 55)) < 1e-9);
    assert_true(bars.mask[0] == 0xFF && bars.mask[31] == 0);
    assert_string_equal(buffer_string(&shelf->warnings), "");

    TextList missing = materials_wads(materials_open(&shelf->job, shelf->content, DIALECT_QUAKE,
                                                     "second.wad;gfx/lost.wad"))
                           ->missing;
    assert_int_equal(missing.count, 1);
    assert_string_equal(missing.items[0], "lost.wad");
}

static void without_a_palette_only_wad3_has_colour(void **state)
{
    Shelf *shelf = *state;
    put(shelf, "old.wad", small_wad(&shelf->arena, "WAD2", "rock", 16));
    put(shelf, "new.wad", small_wad(&shelf->arena, "WAD3", "rock", 16));
    assert_float_equal(find(shelf, "new.wad", "rock").mean_colour.x, 227.5, 1e-6);
    assert_int_equal(shelf->warnings.size, 0);
    assert_float_equal(find(shelf, "old.wad", "rock").mean_colour.x, 127, 1e-6);
    assert_string_equal(buffer_string(&shelf->warnings), "missing_palette ");
}

static void no_cut_wad_or_texture_is_taken_for_whole(void **state)
{
    Shelf *shelf = *state;
    Bytes wad = small_wad(&shelf->arena, "WAD3", "rock", 16), texture = small_ktex(&shelf->arena);
    for (size_t size = 0; size < wad.size; size += 13) {
        put(shelf, arena_printf(&shelf->arena, "%zu.wad", size), (Bytes){wad.data, size});
        put(shelf, arena_printf(&shelf->arena, "materials/%zu.ktex", size),
            (Bytes){texture.data, size % texture.size});
    }
    for (size_t size = 0; size < wad.size; size += 13) {
        shelf->warnings.size = 0;
        Material material;
        MaterialLibrary *library = materials_open(&shelf->job, shelf->content, DIALECT_QUAKE,
                                                  arena_printf(&shelf->arena, "%zu.wad", size));
        assert_false(materials_find(library, arena_printf(&shelf->arena, "%zu", size), &material));
        assert_string_equal(buffer_string(&shelf->warnings), "broken_wad broken_material ");
    }
}

static void nothing_outside_the_folders_is_read(void **state)
{
    Shelf *shelf = *state;
    const char *inside = put(shelf, "a/inside", bytes_of_text("yes"));
    const char *outside = put(shelf, "../outside", bytes_of_text("no"));
    assert_int_equal(symlink(outside, arena_printf(&shelf->arena, "%s.link", inside)), 0);
    Bytes file;
    assert_true(content_read(shelf->content, "A\\.\\Inside", &file));
    assert_false(content_read(shelf->content, "../outside", &file));
    assert_false(content_read(shelf->content, outside, &file));
    assert_false(content_read(shelf->content, "a/inside.link", &file));
    assert_false(content_read_by_name(shelf->content, "outside", &file));
    assert_false(content_has(shelf->content, "a"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_shelf, close_shelf)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(built_in_materials_need_no_files),
        TEST(a_missing_material_gets_a_stand_in),
        TEST(a_kmat_names_its_texture_and_properties),
        TEST(acoustics_beat_the_surface_type_when_readable),
        TEST(compiled_materials_are_read_from_a_vault),
        TEST(a_broken_material_warns_and_falls_back),
        TEST(the_last_wad_wins_and_the_palette_may_lie_anywhere),
        TEST(without_a_palette_only_wad3_has_colour),
        TEST(no_cut_wad_or_texture_is_taken_for_whole),
        TEST(nothing_outside_the_folders_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
