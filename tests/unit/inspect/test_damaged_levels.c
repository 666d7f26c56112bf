/* A damaged level of any format is refused with the name of a lump, or is safe to describe. */
#include "base/text.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/radiance/radiance.h"
#include "compilers/tools/inspect/audit.h"
#include "compilers/tools/inspect/lightmap_sheet.h"
#include "compilers/tools/inspect/needs.h"
#include "compilers/tools/inspect/topics.h"
#include "compilers/umbra/umbra.h"
#include "tests/unit/support/scenes.h"

#include <stdlib.h>

static const Target TARGETS[] = {TARGET_KEROSENE, TARGET_QUAKE,  TARGET_BSP2,
                                 TARGET_GOLDSRC,  TARGET_QUAKE3, TARGET_QFUSION};

static LevelFile whole_level(Sketch *sketch, Target target)
{
    sketch->options.target = (int)target;
    sketch->options.quality = QUALITY_FAST;
    sketch_restart(sketch);
    draw_room(sketch, 0);
    sketch_box(sketch, box_of(96, 0, 0, 128, 192, 256), WALL);
    draw_entity_box(sketch, "func_door", "", box_of(96, 192, 0, 128, 256, 128), WALL);
    sketch_cleave(sketch);
    sketch_umbra(sketch);
    RadianceInput input = {.geometry = sketch->out.geometry,
                           .surfaces = sketch->out.surfaces,
                           .visibility = sketch->visibility_file,
                           .entities = sketch->out.entities};
    RadianceOutput light;
    LevelFile file = sketch->file;
    assert_true(radiance_run(&sketch->job, &input, &light, &sketch->err)
                && level_file_overlay_bytes(&file, light.lighting, PART_LIGHTING, &sketch->err));
    level_file_store_entities(&sketch->arena, &file, &sketch->out.entities);
    return file;
}

static void describe(Sketch *sketch, const Compiled *compiled)
{
    static const char *const TOPICS[] = {"info",     "faces",     "entities",
                                         "classes",  "textures",  "worldspawn",
                                         "clusters", "lightmaps", "limits"};
    for (size_t i = 0; i <= COUNT_OF(TOPICS); i++) {
        json_t *document = i < COUNT_OF(TOPICS)
                               ? topic_named(TOPICS[i])->describe(&sketch->arena, compiled)
                               : audit_document(&sketch->arena, compiled);
        assert_non_null(document);
        json_decref(document);
    }
    Bytes png;
    lightmap_sheet(&sketch->arena, compiled, &png, &sketch->err);
    needs_of_level(&sketch->arena, sketch->content, compiled);
}

/* The copy has a block of its own, past whose end the sanitizers see any read. */
static bool survives(Sketch *sketch, Bytes bytes)
{
    ArenaMark mark = arena_mark(&sketch->arena);
    uint8_t *copy = malloc(bytes.size);
    memcpy(copy, bytes.data, bytes.size);
    bytes.data = copy;
    Compiled compiled;
    Error err = {0};
    bool is_read = compiled_read(&sketch->arena, bytes, &compiled, &err);
    if (is_read)
        describe(sketch, &compiled);
    Bytes unused;
    umbra_run(&sketch->job, &(UmbraInput){bytes, sketch->out.portals, "a.prt"}, &unused,
              &sketch->err);
    free(copy);
    arena_rewind(&sketch->arena, mark);
    sketch->err = err;
    if (!is_read && (err.kind != ERROR_INPUT || !text_equal(err.code, "corrupt_level")))
        fail_msg("refused as %s: %s", err.code, err.message);
    return is_read;
}

static void assert_names_lump(const Sketch *sketch, const char *lump)
{
    char words[64];
    snprintf(words, sizeof words, "%s lump", lump);
    if (!strstr(sketch->err.message, words))
        fail_msg("\"%s\" does not name the %s", sketch->err.message, words);
}

static void a_cut_names_the_lump_that_it_falls_in(void **state)
{
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        LevelFile file = whole_level(sketch, TARGETS[i]);
        Bytes bytes = level_file_write(&sketch->arena, &file);
        assert_true(survives(sketch, bytes) && level_file_open(bytes, &file, &sketch->err));
        for (size_t size = 1; size < (size_t)(file.lumps[0].data - bytes.data); size++)
            assert_false(survives(sketch, (Bytes){bytes.data, size}));
        for (unsigned lump = 0; lump < MOST_LUMPS; lump++) {
            Bytes held = file.lumps[lump];
            if (!held.size)
                continue;
            assert_false(survives(
                sketch, (Bytes){bytes.data, (size_t)(held.data - bytes.data) + held.size - 1}));
            assert_names_lump(sketch, level_lump_name(file.format, lump));
        }
    }
}

/* One lump at a time, so that the small ones get as much damage as the large. */
static void damage(Sketch *sketch, LevelFile *file, uint64_t *random)
{
    static const uint32_t VALUES[] = {0,          1,          2,          0x7F,       0x7FFF,
                                      0x8000,     0xFFFF,     0x10000,    0x7F7FFFFF, 0x7FC00000,
                                      0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF};
    Bytes *lump;
    do
        lump = &file->lumps[(size_t)(probe_random(random) * MOST_LUMPS)];
    while (lump->size < 4);
    uint8_t *data = arena_copy(&sketch->arena, lump->data, lump->size, 1);
    uint32_t value = VALUES[(size_t)(probe_random(random) * 1000) % COUNT_OF(VALUES)];
    size_t width = probe_random(random) < 0.5 ? 2 : 4;
    memcpy(data + (size_t)(probe_random(random) * (double)(lump->size - 3)) / width * width, &value,
           width);
    lump->data = data;
}

static void no_value_in_any_lump_is_trusted(void **state)
{
    enum { ROUNDS = 300 };
    Sketch *sketch = *state;
    uint64_t random = 11;
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        LevelFile whole = whole_level(sketch, TARGETS[i]);
        if (target_rules(TARGETS[i])->format->has_surfaces) /* slow to draw, and all data */
            whole.lumps[IBSP_LIGHTMAPS] = (Bytes){0};
        size_t refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            LevelFile file = whole;
            damage(sketch, &file, &random);
            if (survives(sketch, level_file_write(&sketch->arena, &file)))
                continue;
            assert_names_lump(sketch, "");
            refused++;
        }
        assert_in_range(refused, ROUNDS / 10, ROUNDS * 9 / 10);
    }
}

static void a_cycle_in_any_tree_is_refused(void **state)
{
    static const struct {
        Target target;
        unsigned lump;
        size_t child_bytes;
    } TREES[] = {{TARGET_QUAKE, QUAKE_NODES, 2},        {TARGET_QUAKE, QUAKE_CLIP_NODES, 2},
                 {TARGET_BSP2, QUAKE_NODES, 4},         {TARGET_BSP2, QUAKE_CLIP_NODES, 4},
                 {TARGET_GOLDSRC, QUAKE_CLIP_NODES, 2}, {TARGET_QUAKE3, IBSP_NODES, 4},
                 {TARGET_QFUSION, IBSP_NODES, 4}};
    Sketch *sketch = *state;
    for (size_t i = 0; i < COUNT_OF(TREES); i++) {
        LevelFile file = whole_level(sketch, TREES[i].target);
        Bytes *lump = &file.lumps[TREES[i].lump];
        uint8_t *data = arena_copy(&sketch->arena, lump->data, lump->size, 1);
        memset(data + 4, 0, TREES[i].child_bytes); /* the root becomes its own front child */
        lump->data = data;
        assert_false(survives(sketch, level_file_write(&sketch->arena, &file)));
        assert_names_lump(sketch, level_lump_name(file.format, TREES[i].lump));
        assert_non_null(strstr(sketch->err.message, "cycle"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(a_cut_names_the_lump_that_it_falls_in),
        SKETCH_TEST(no_value_in_any_lump_is_trusted),
        SKETCH_TEST(a_cycle_in_any_tree_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
