/* Walks the dialects' tables, and builds a small map with and without each row: in each dialect
 * that has it, under each of its names, and on each class that it applies to.
 *
 * The map is a room with sky overhead and at one side, a lamp, a `func_wall` named "pillar", an
 * `info_null` named "aim", and a subject: the entity that has the key or the class, or whose
 * brushes have the texture or the shader. support/row_probes.c adds what single rows need beside
 * that. */
#include "base/text.h"
#include "compilers/formats/kerosene/kmdl.h"
#include "compilers/formats/kerosene/kres.h"
#include "compilers/input/dialects/compile_parameters.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/table.h"
#include "compilers/radiance/lights/texture_lights.h"
#include "compilers/radiance/radiance.h"
#include "compilers/resonance/resonance.h"
#include "tests/unit/support/row_probes.h"
#include "tests/unit/support/sketch.h"
#include "tests/unit/support/wads.h"

#define POSE "pose: (translation: (0, 0, 0), rotation: (0, 0, 0, 1))"
#define RECIPE(shape) \
    "(id: \"a\", merged: true, materials: {\"wall\": \"dev:grey\"}, " \
    "parts: [(id: \"p\", sockets: [], elements: [(id: \"e\", material_slot: \"wall\", " \
    "geometry: (shape: " shape ", " POSE "))])], " \
    "instances: [(id: \"i\", part: \"p\", materials: {}, " POSE ")])"
#define CUBOID(size) "Cuboid(size: (" size "))"
#define WORLD(brushes) "{\n\"classname\" \"worldspawn\"\n" brushes "}\n"

/* One use of a row. */
typedef struct {
    Sketch *sketch;
    Arena *arena;
    const Row *row;
    Dialect dialect;
    const char *name, *on;
    RowProbe probe;
} Trial;

/* What a build gave. */
typedef struct {
    bool ok;
    uint64_t level;    /* a hash of the geometry, light and acoustics */
    uint64_t entities; /* of those, but for the key on trial */
    const json_t
        *warning;       /* the `unsupported` that is about the trial's row, until the next build */
    size_t diagnostics; /* of the codes `unsupported` and `unknown_name` */
} Outcome;

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

static const char *quoted(Arena *arena, const char *keys)
{
    char *text = arena_printf(arena, "%s\n", or_else(keys, ""));
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    return text;
}

static const char *without_wildcard(Arena *arena, const char *name)
{
    const char *dots = strstr(name, "...");
    if (!dots)
        return name;
    return arena_printf(arena, "%.*s%s%s", (int)(dots - name), name, dots[3] ? "77777" : "probe",
                        dots + 3);
}

static Bytes shard_model(Arena *arena)
{
    KmdlVertex corners[] = {{{0, 0, 0}}, {{40, 0, 0}}, {{0, 40, 0}}};
    KmdlMesh mesh = {"wall", {(uint32_t[]){0, 1, 2}, 3}};
    Bytes payload = kmdl_write_payload(arena, &(Kmdl){{corners, 3}, {&mesh, 1}});
    return kres_write(arena, &(Kres){"KMDL", "test", "shard.obj"}, payload);
}

/* One triangle, in a mesh named "shard", which is twice as large in the second frame. */
static Bytes shard_md3(Arena *arena)
{
    enum { HEADER = 108, FAR = 40 * 64 };
    uint32_t words[74] = {0x33504449,
                          15,
                          [21] = 1,
                          [25] = HEADER,
                          [28] = 0x72616873,
                          'd',
                          [45] = 2,
                          0,
                          3,
                          1,
                          HEADER,
                          0,
                          120,
                          144,
                          192,
                          0,
                          1,
                          2,
                          [65] = FAR,
                          0,
                          FAR << 16,
                          [71] = 2 * FAR,
                          0,
                          (2 * FAR) << 16};
    Buffer file = {arena};
    for (size_t i = 0; i <= COUNT_OF(words); i++)
        buffer_u32(&file, i < COUNT_OF(words) ? words[i] : 0);
    return buffer_bytes(&file);
}

static void add_files(Sketch *sketch)
{
    static const uint8_t RED_TGA[] = {0, 0, 2, [12] = 1, 0, 1, 0, 24, 0, 0, 0, 255};
    static const uint8_t RAMP_TGA[] = {0, 0, 3, [12] = 3, 0, 1, 0, 8, 0, 255, 0, 0};
    static const char *const FILES[][2] = {
        {"other.map", WORLD(PROBE_CUBE)},
        {"models/shard.obj", "v 0 0 0\nv 30 0 0\nv 0 0 -30\nv 0 20 0\nusemtl textures/wall\n"
                             "f 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 4 3\n"},
        {"models/shard.ase",
         "*3DSMAX_ASCIIEXPORT 200 *GEOMOBJECT { *MESH { *MESH_VERTEX 0 0 0 0 *MESH_VERTEX 1 30 0 "
         "0\n"
         "*MESH_VERTEX 2 0 30 0 *MESH_FACE 0: A: 0 B: 1 C: 2 *MESH_VERTCOL 0 0.5 0.5 0.5\n"
         "*MESH_CFACE 0 0 0 0 } }\n"},
        {"models/shard_1.skin", "shard,textures/red\n"},
        {"scripts/more.shader",
         "textures/glow\n{\nq3map_surfacelight 50\n}\n"
         "textures/ground\n{\nq3map_indexed\n}\n"
         "textures/sunny\n{\nsurfaceparm sky\nq3map_sun 1 1 1 90 30 60\n}\n"
         "textures/mist\n{\nsurfaceparm fog\nsurfaceparm nonsolid\nfogparms ( 1 1 1 ) 99\n}\n"},
        {"part.ron",
         RECIPE("Difference(solid: (shape: " CUBOID(
             "1, 1, 0.5") ", " POSE "), cutters: [(shape: " CUBOID("0.3, 0.3, 0.5") ", " POSE
                                                                                    ")])")},
        {"other.ron", RECIPE(CUBOID("0.5, 0.5, 0.5"))},
        {"hit.damage.ron",
         "[(solid: (shape: " CUBOID("0.6, 0.6, 0.6") ", " POSE "), " POSE ", slot: \"wall\")]"},
    };
    Arena *arena = &sketch->arena;
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        sketch_file(sketch, FILES[i][0], bytes_of_text(FILES[i][1]));
    sketch_file(sketch, "ramp.tga", (Bytes){RAMP_TGA, sizeof RAMP_TGA});
    sketch_file(sketch, "textures/red.tga", (Bytes){RED_TGA, sizeof RED_TGA});
    sketch_file(sketch, "models/shard.kmdl", shard_model(arena));
    sketch_file(sketch, "models/shard.mdl", small_studio_model(arena));
    sketch_file(sketch, "models/shard.md3", shard_md3(arena));
    sketch_file(sketch, "more.rad", bytes_of_text("wall 90"));
    sketch_file(sketch, "wall.wad", small_wad(arena, "WAD3", "wall", 16));
    sketch_file(sketch, "other.wad", small_wad(arena, "WAD3", "wall", 32));
    sketch_file(sketch, "frame.wad", small_wad(arena, "WAD3", "+1probe", 16));
    sketch_file(sketch, "tile.wad", small_wad(arena, "WAD3", "-1probe", 16));
}

static const char *plain_value(const Row *row)
{
    static const char *const VALUES[] = {[TYPE_NONE] = "1",
                                         [TYPE_NUMBER] = "3",
                                         [TYPE_LONE_NUMBER] = "3",
                                         [TYPE_INTEGER] = "2",
                                         [TYPE_SWITCH] = "1",
                                         [TYPE_PRESENCE] = "1",
                                         [TYPE_OVERRIDE] = "1",
                                         [TYPE_VECTOR] = "30 -40 20",
                                         [TYPE_SCALE] = "0.5",
                                         [TYPE_COLOUR] = "1 0.5 0",
                                         [TYPE_NUMBERS] = "250 120 30 90",
                                         [TYPE_TEXT] = "word",
                                         [TYPE_TEXTURE] = "red",
                                         [TYPE_FILE] = "word.txt"};
    bool is_on = row->usual && text_equal(row->usual, "1");
    return row->type == TYPE_SWITCH && is_on ? "0" : VALUES[row->type];
}

static const char *value_of(const Trial *trial)
{
    if (trial->probe.value)
        return trial->probe.value;
    if (trial->row->type == TYPE_BIT)
        return arena_printf(trial->arena, "%u", trial->row->bit);
    return trial->row->kind != ROW_KEY && trial->row->type == TYPE_NONE ? ""
                                                                        : plain_value(trial->row);
}

static const char *subject_class(const Trial *trial)
{
    static const char *const STAND_INS[][2] = {
        {"...", "info_null"},        {"points", "info_null"},
        {"groups", "func_group"},    {"models", "func_wall"},
        {"light...", "light"},       {"func_detail...", "func_detail_wall"},
        {"worldspawn", "func_group"}};
    if (trial->probe.class || trial->row->kind != ROW_KEY)
        return or_else(trial->probe.class, "func_group");
    for (size_t i = 0; i < COUNT_OF(STAND_INS); i++)
        if (text_equal(trial->on, STAND_INS[i][0]))
            return STAND_INS[i][1];
    return without_wildcard(trial->arena, trial->on);
}

/* What an entity of the class needs to do anything at all. */
static const char *usual_keys(Dialect dialect, const char *class)
{
    if (names_fit("misc_external_map", class))
        return "'_external_map' 'part.map'";
    if (names_fit("func_instance", class))
        return "'file' 'part.map'";
    if (names_fit("misc_recipe", class))
        return "'file' 'part.ron'";
    if (names_fit("misc_model", class) && dialect == DIALECT_QUAKE3)
        return "'model' 'models/shard.obj'";
    if (names_fit("light_surface", class))
        return "'_tex' 'wall' '_light' '255 255 255 200'";
    if (!names_fit("light...", class))
        return "";
    if (dialect == DIALECT_QUAKE || dialect == DIALECT_QUAKE3)
        return dialect == DIALECT_QUAKE ? "'light' '200'" : "'light' '60'";
    return "'_light' '255 255 255 40' 'angles' '0 20 0' 'pitch' '-50'";
}

/* A slab on the floor, a ledge over it, and a post with blunt corners. Only the slab's top has
 * `texture`, if the probe names another for the rest. */
static void draw_brushes(const Trial *trial, const char *texture, const char *rest, bool is_one)
{
    static const Vec3 POST[] = {{{72, 104}}, {{72, 116}}, {{96, 116}}, {{96, 96}}, {{80, 96}}};
    sketch_painted_box(trial->sketch, box_of(40, 40, 0, 64, 88, 56),
                       (const char *[]){rest, rest, rest, rest, rest, texture});
    if (is_one)
        return;
    sketch_box(trial->sketch, box_of(40, 40, 56, 104, 88, 64), rest);
    sketch_prism(trial->sketch, POST, COUNT_OF(POST), 0, 100, rest);
}

/* `name` is the trial's, or the control's. `line` is the trial's key, if any. */
static void draw_subject(const Trial *trial, const char *name, const char *line)
{
    const RowProbe *probe = &trial->probe;
    RowKind kind = trial->row->kind;
    const char *class = kind == ROW_CLASS ? name : subject_class(trial);
    const char *true_class = kind == ROW_CLASS ? trial->name : class;
    bool is_shader = kind == ROW_KEYWORD || kind == ROW_SURFACEPARM;
    bool has_brushes =
        kind == ROW_CLASS
            ? text_equal(trial->on, "brushes")
            : names_fit("func_group func_wall func_door func_detail... rotate_... info_hullshape",
                        class);
    const char *keys = arena_printf(
        trial->arena, "%s %s %s", has_brushes ? "" : "'origin' '70 24 80'",
        usual_keys(trial->dialect, true_class), is_shader ? "" : or_else(probe->own, ""));
    sketch_begin_entity(trial->sketch, class,
                        arena_printf(trial->arena, "%s%s", quoted(trial->arena, keys), line));
    const char *texture = kind == ROW_TEXTURE               ? name
                          : is_shader && !probe->is_ceiling ? "probe"
                                                            : or_else(probe->texture, "red");
    if (has_brushes)
        draw_brushes(trial, texture, or_else(probe->texture, texture),
                     text_equal(class, "func_door"));
    if (text_equal(true_class, "_decal"))
        buffer_printf(&trial->sketch->entities, PROBE_DECAL);
    sketch_end_entity(trial->sketch);
}

static void write_part(const Trial *trial, const char *entities)
{
    const char *text =
        arena_printf(trial->arena,
                     "%s{ 'classname' 'info_null' 'origin' '8 8 40' 'targetname' 'inner' 'message' "
                     "'$word' }\n%s",
                     WORLD(PROBE_BOX("24", "wall")), entities);
    sketch_file(trial->sketch, "part.map", bytes_of_text(quoted(trial->arena, text)));
}

static void write_shader(const Trial *trial, const char *value)
{
    const char *line = "";
    if (value)
        line = arena_printf(trial->arena, "%s%s %s",
                            trial->row->kind == ROW_SURFACEPARM ? "surfaceparm " : "", trial->name,
                            value);
    bool in_stage = text_equal(trial->on, "stages");
    sketch_file(trial->sketch, "scripts/probe.shader",
                bytes_of_text(arena_printf(trial->arena, "textures/probe\n{\n%s\n%s\n{\n%s\n}\n}\n",
                                           or_else(trial->probe.own, ""), in_stage ? "" : line,
                                           in_stage ? line : "")));
}

/* With `value` NULL it is the control, which lacks what is on trial. */
static void draw(const Trial *trial, const char *name, const char *value)
{
    enum { SKY_SIDES = 0x21, CEILING = 0x20, ALL_SIDES = 0x3F };
    Sketch *sketch = trial->sketch;
    Arena *arena = trial->arena;
    const RowProbe *probe = &trial->probe;
    RowKind kind = trial->row->kind;
    const char *line =
        kind == ROW_KEY && value ? arena_printf(arena, "\"%s\" \"%s\"\n", name, value) : "";
    bool is_of_world = kind == ROW_KEY && text_equal(trial->on, "worldspawn");
    Box room = box_of(0, 0, 0, 128, 128, 128);
    sketch_restart(sketch);
    sketch->as_quake_map = true;
    sketch_text(
        sketch,
        quoted(arena, arena_printf(arena, "'_dialect' '%s' 'wad' 'wall.wad;frame.wad;tile.wad' %s",
                                   dialect_name(trial->dialect), or_else(probe->world, ""))));
    sketch_text(sketch, is_of_world ? line : "");
    sketch_room(sketch, room, "wall", SKY_SIDES);
    sketch_room(sketch, room, "tools/sky", ALL_SIDES & ~(SKY_SIDES & ~CEILING));
    sketch_room(sketch, room, probe->is_ceiling ? "probe" : "tools/sky", ALL_SIDES & ~CEILING);

    size_t start = sketch->entities.size;
    draw_subject(trial, name, is_of_world ? "" : line);
    write_part(trial, probe->is_in_instance ? buffer_string(&sketch->entities) + start : "");
    if (probe->is_in_instance) {
        sketch->entities.size = start;
        sketch_point(sketch, "func_instance", vec3(100, 20, 0),
                     quoted(arena, "'file' 'part.map' 'angles' '0 90 0'"));
    }
    sketch_point(sketch, "info_player_start", vec3(20, 60, 40), "");
    sketch_point(sketch, "info_null", vec3(100, 70, 4), quoted(arena, "'targetname' 'aim'"));
    sketch_point(sketch, "light", vec3(90, 70, 110),
                 quoted(arena, usual_keys(trial->dialect, "light")));
    sketch_begin_entity(sketch, "func_wall", quoted(arena, "'targetname' 'pillar'"));
    sketch_box(sketch, box_of(108, 108, 0, 120, 120, 40), "wall");
    sketch_end_entity(sketch);
    buffer_text(&sketch->entities, quoted(arena, probe->more));
    if (kind == ROW_KEYWORD || kind == ROW_SURFACEPARM)
        write_shader(trial, value);
}

/* The name that the control has in place of a class's or a texture's. */
static const char *blank_name(const Trial *trial)
{
    char *name = arena_printf(trial->arena, "%s", trial->name);
    if (trial->row->kind == ROW_CLASS || trial->row->kind == ROW_TEXTURE)
        memset(name, 'q', strlen(name));
    return name;
}

/* A level holds the names of its classes and textures, so those alone must not count as a change.
 */
static uint64_t hash_without_name(const Trial *trial, uint64_t hash, Bytes bytes)
{
    const char *blank = blank_name(trial);
    size_t length = strlen(blank);
    uint8_t *copy = arena_copy(trial->arena, bytes.data, bytes.size, 1), *at = copy;
    for (; bytes.size && (at = memmem(at, (size_t)(copy + bytes.size - at), trial->name, length));
         at += length)
        memcpy(at, blank, length);
    return index_key(hash, bytes_hash((Bytes){copy, bytes.size}));
}

/* False if Radiance fails. */
static bool hash_level(const Trial *trial, uint64_t *result)
{
    Sketch *sketch = trial->sketch;
    const CleaveOutput *out = &sketch->out;
    RadianceInput to_light = {out->geometry,
                              out->surfaces,
                              {0},
                              radiance_select_entities(trial->arena, &out->entities, out->dialect)};
    RadianceOutput light;
    for (size_t i = 0; i < out->entities.count; i++)
        compile_parameters_over(trial->arena, out->dialect, &out->entities.items[i],
                                &to_light.entities.items[0].pairs);
    if (!texture_lights_read(&sketch->job, sketch->content, "a.map", NULL, out->dialect,
                             &to_light.entities, &sketch->err)
        || !radiance_run(&sketch->job, &to_light, &light, &sketch->err))
        return false;
    Bytes sound = {0};
    ResonanceInput to_hear = {
        out->geometry, out->portals, "portals",
        out->surfaces, NULL,         resonance_select_entities(trial->arena, &out->entities)};
    if (to_hear.entities.count && sketch->file.format->has_acoustics)
        assert_true(resonance_run(&sketch->job, &to_hear, &sound, &sketch->err));
    uint64_t hash = hash_without_name(trial, bytes_hash(sound), out->geometry);
    *result = index_key(index_key(hash, bytes_hash(light.lighting)), bytes_hash(light.lit));
    return true;
}

static uint64_t hash_of_entities(const Trial *trial, const char *value)
{
    const EntityList *entities = &trial->sketch->out.entities;
    uint64_t hash = entities->count;
    for (size_t i = 0; i < entities->count; i++) {
        for (size_t k = 0; k < entities->items[i].pairs.count; k++) {
            Pair pair = entities->items[i].pairs.items[k];
            /* The key on trial may have replaced a pair of the control's. */
            bool is_control_or_as_written =
                text_equal(pair.key, trial->name)
                && (text_equal(pair.value, value) || !trial->probe.is_in_instance);
            if (!is_control_or_as_written)
                hash = hash_without_name(trial, index_key(hash, text_hash_any_case(pair.key)),
                                         bytes_of_text(pair.value));
        }
    }
    return hash;
}

static const char *text_in(const json_t *event, const char *member)
{
    return or_else(json_string_value(json_object_get(event, member)), "");
}

/* A key of a class that is unsupported is told of with its class. */
static const char *name_in_warning(const Trial *trial)
{
    RowIndex classes = row_index_of(trial->arena, ROW_CLASS, trial->dialect);
    RowMatches matches;
    row_index_find(&classes, subject_class(trial), &matches);
    const Row *main = row_matches_main(&matches);
    return main && main->support == SUPPORT_MISSING ? subject_class(trial) : trial->name;
}

/* Several rows may have one name, and only its hint tells whose a warning is. */
static bool quotes_row(const Trial *trial, const char *hint)
{
    const char *text = trial->row->text + (*trial->row->text == '`');
    return name_in_warning(trial) != trial->name
           || strstr(hint, arena_text(trial->arena, text, strcspn(text, "`")));
}

static Outcome build(const Trial *trial, const TargetRules *target, const char *value,
                     bool only_checks)
{
    Sketch *sketch = trial->sketch;
    assert_true(options_set(&sketch->options, option_named("target"), target->name, &sketch->err));
    sketch->options.external_textures = trial->probe.leaves_textures_out;
    sketch->options.ignore_leaks = trial->probe.ignores_leaks;
    sketch->options.quality = only_checks               ? QUALITY_CHECK
                              : trial->probe.is_sampled ? QUALITY_NORMAL
                                                        : QUALITY_FAST;
    draw(trial, value ? trial->name : blank_name(trial), value);
    Outcome outcome = {sketch_try_cleave(sketch)};
    const char *name = arena_printf(trial->arena, " %s", name_in_warning(trial));
    for (size_t i = 0; i < json_array_size(sketch->events); i++) {
        const json_t *event = json_array_get(sketch->events, i);
        const char *code = text_in(event, "code"), *message = text_in(event, "message"),
                   *found = strstr(message, name);
        bool is_about_it = found && strchr(" ,;", found[strlen(name)]);
        outcome.diagnostics += is_about_it && names_fit("unsupported unknown_name", code);
        if (is_about_it && text_equal(code, "unsupported")
            && quotes_row(trial, text_in(event, "hint")))
            outcome.warning = event;
    }
    if (outcome.ok && !only_checks) {
        outcome.ok = hash_level(trial, &outcome.level);
        outcome.entities = hash_of_entities(trial, value_of(trial));
    }
    return outcome;
}

/* Each of these returns what is wrong, or NULL. */
static const char *fault_if_obeyed(const Trial *trial, const TargetRules *target)
{
    Outcome with = build(trial, target, value_of(trial), false);
    if (!with.ok)
        return arena_printf(trial->arena, "the build fails: %s", trial->sketch->err.message);
    if (with.diagnostics)
        return "it is obeyed, and yet is told of";

    Outcome without = build(trial, target, NULL, false);
    return with.level == without.level && with.entities == without.entities
               ? "it is obeyed, and yet changes nothing; does it need a probe in row_probes.c?"
               : NULL;
}

static const char *fault_if_without_effect(const Trial *trial, const TargetRules *target)
{
    /* Of an unsupported name, all that is promised in other targets is silence. */
    bool only_checks = trial->row->support == SUPPORT_MISSING;
    Outcome with = build(trial, target, value_of(trial), only_checks);
    if (!with.ok)
        return arena_printf(trial->arena, "the build fails: %s", trial->sketch->err.message);
    if (only_checks ? with.warning != NULL : with.diagnostics > 0)
        return "it has no effect, and yet is told of";
    return only_checks || with.level == build(trial, target, NULL, false).level
               ? NULL
               : "it has no effect, and yet changes the level";
}

static const char *fault_if_unsupported(const Trial *trial, const TargetRules *target)
{
    const Row *row = trial->row;
    const json_t *warning = build(trial, target, value_of(trial), true).warning;
    if (!warning)
        return "it is unsupported, and draws no warning; does it need a probe in row_probes.c?";
    bool names_line = row->kind == ROW_CLASS || name_in_warning(trial) != trial->name
                      || strstr(text_in(warning, "excerpt"), trial->name);
    if (!names_line || !*text_in(warning, "file")
        || json_integer_value(json_object_get(warning, "line")) < 1)
        return "its warning has the wrong place";
    if (row->usual && name_in_warning(trial) == trial->name
        && build(trial, target, row->usual, true).warning)
        return "its default draws a warning";
    return NULL;
}

static const char *fault_in(const Trial *trial, const TargetRules *target)
{
    static const char *(*const CHECKS[])(const Trial *, const TargetRules *) = {
        [SUPPORT_OBEYED] = fault_if_obeyed,
        [SUPPORT_NO_EFFECT] = fault_if_without_effect,
        [SUPPORT_MISSING] = fault_if_unsupported};
    return CHECKS[row_support(trial->row, target)](trial, target);
}

/* The probe's, or the dialect's own, or else the first, that has what the row needs or lacks it. */
static const TargetRules *target_for(const Trial *trial, bool has_need)
{
    const TargetRules *best = NULL;
    int best_score = 0;
    for (Target each = 0; option_named("target")->choices[each]; each++) {
        const TargetRules *target = target_rules(each);
        int score = trial->probe.target && text_equal(trial->probe.target, target->name)
                        ? 3
                        : 1 + (target->dialect == trial->dialect);
        if ((!trial->row->needs || trial->row->needs->is_in(target)) == has_need
            && score > best_score) {
            best = target;
            best_score = score;
        }
    }
    return best;
}

/* Returns whether it passed. */
static bool try_use(Sketch *sketch, Trial trial)
{
    /* Builds take far more memory than the fixture should keep. */
    ArenaMark mark = arena_mark(&sketch->arena);
    bool passed = true;
    for (int has_need = 1; has_need >= !trial.row->needs; has_need--) {
        const TargetRules *target = target_for(&trial, has_need);
        const char *fault = fault_in(&trial, target);
        if (fault)
            print_error("the %s %s on %s, from %s to %s: %s\n", row_kind_name(trial.row->kind),
                        trial.name, trial.on, dialect_name(trial.dialect), target->name, fault);
        passed &= !fault;
    }
    content_close(sketch->content);
    sketch->content = NULL;
    arena_rewind(&sketch->arena, mark);
    return passed;
}

/* Its first name on all that it applies to, and its other names on the first of those. */
static size_t faults_of_row(Sketch *sketch, const Row *row, Dialect dialect)
{
    Arena *arena = &sketch->arena;
    size_t faults = 0;
    const char *holders = or_else(row->on, "brushes");
    bool is_first_holder = true;
    for (RowName holder; row_next_name(&holders, &holder); is_first_holder = false) {
        const char *on = row_name_text(arena, holder), *names = row->names;
        RowProbe probe = *row_probe(row, dialect, on);
        RowName name;
        for (int i = 0; (!i || is_first_holder) && row_next_name(&names, &name); i++) {
            const char *spelling =
                or_else(probe.name, without_wildcard(arena, row_name_text(arena, name)));
            probe.target = i ? or_else(probe.alias_target, probe.target) : probe.target;
            faults += !try_use(sketch, (Trial){sketch, arena, row, dialect, spelling, on, probe});
        }
    }
    return faults;
}

static void walk(Sketch *sketch, RowKind kind)
{
    add_files(sketch);
    pool_destroy(sketch->job.pool);
    sketch->job.pool = pool_create(&sketch->arena, 1);
    size_t faults = 0, tried = 0;
    for (Dialect dialect = DIALECT_AUTO + 1; option_named("dialect")->choices[dialect]; dialect++) {
        RowList rows = table_rows(&sketch->arena, kind, dialect);
        for (size_t i = 0; i < rows.count; i++, tried++)
            faults += faults_of_row(sketch, rows.items[i], dialect);
    }
    assert_true(tried > 0);
    assert_int_equal(faults, 0);
}

static void each_key_does_what_its_row_says(void **state)
{
    walk(*state, ROW_KEY);
}

static void each_class_does_what_its_row_says(void **state)
{
    walk(*state, ROW_CLASS);
}

static void each_texture_does_what_its_row_says(void **state)
{
    walk(*state, ROW_TEXTURE);
}

static void each_shader_keyword_does_what_its_row_says(void **state)
{
    walk(*state, ROW_KEYWORD);
}

static void each_surfaceparm_does_what_its_row_says(void **state)
{
    walk(*state, ROW_SURFACEPARM);
}

static bool is_ever_taken(Arena *arena, const RowProbe *probe)
{
    for (Dialect dialect = DIALECT_AUTO + 1; option_named("dialect")->choices[dialect]; dialect++) {
        RowList rows = table_rows(arena, probe->kind, dialect);
        for (size_t i = 0; i < rows.count; i++) {
            const char *holders = or_else(rows.items[i]->on, "brushes");
            for (RowName holder; row_next_name(&holders, &holder);)
                if (row_probe(rows.items[i], dialect, row_name_text(arena, holder)) == probe)
                    return true;
        }
    }
    return false;
}

static void no_probe_outlives_its_row(void **state)
{
    for (size_t i = 0; row_probe_at(i); i++)
        if (!is_ever_taken(&((Sketch *)*state)->arena, row_probe_at(i)))
            fail_msg("no row takes the probe for %s", row_probe_at(i)->names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SKETCH_TEST(each_key_does_what_its_row_says),
        SKETCH_TEST(each_class_does_what_its_row_says),
        SKETCH_TEST(each_texture_does_what_its_row_says),
        SKETCH_TEST(each_shader_keyword_does_what_its_row_says),
        SKETCH_TEST(each_surfaceparm_does_what_its_row_says),
        SKETCH_TEST(no_probe_outlives_its_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
