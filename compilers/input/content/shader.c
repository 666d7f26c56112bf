#include "compilers/input/content/shader.h"

#include "base/text.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/input/dialects/keywords.h"

#include <ctype.h>

enum { MOST_SUNS = 16, MOST_MODS = 64, MOST_NAME_BYTES = 64 };

ShaderTables shader_tables(Arena *arena)
{
    return (ShaderTables){row_index_of(arena, ROW_KEYWORD, DIALECT_AUTO),
                          row_index_of(arena, ROW_SURFACEPARM, DIALECT_AUTO)};
}

static void find_word(const RowIndex *index, ShaderWord word, RowMatches *out)
{
    char name[MOST_NAME_BYTES] = {0};
    memcpy(name, word.text, word.length < sizeof name ? word.length : sizeof name - 1);
    row_index_find(index, name, out);
}

void shader_find_keyword(const ShaderTables *tables, const ShaderLine *line, RowMatches *out)
{
    find_word(&tables->keywords, line->words[0], out);
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++)
        if (names_fit(out->items[i]->on, line->stage ? "stages" : "shaders"))
            out->items[kept++] = out->items[i];
    out->count = kept;
}

void shader_find_surfaceparm(const ShaderTables *tables, ShaderWord word, RowMatches *out)
{
    find_word(&tables->surfaceparms, word, out);
}

/* A shader being read, and its current line. */
typedef struct {
    Arena *arena;
    const SourceText *script;
    Shader *shader;
    Error *err;
    bool ok;
    const ShaderTables *tables;
    ShaderBases bases;
    const ShaderWord *words;
    size_t count;
} Line;

static void refuse(Line *line, const char *wanted)
{
    ShaderWord keyword = line->words[0];
    if (line->ok)
        source_text_error(line->script,
                          (size_t)((const uint8_t *)keyword.text - line->script->bytes.data),
                          line->err, "%.*s needs %s", (int)keyword.length, keyword.text, wanted);
    line->ok = false;
}

/* The first `least` must be there; any of the rest that are missing keep their values. */
static bool read_numbers(Line *line, double *values, size_t least, size_t most)
{
    size_t found = 0;
    for (size_t i = 1; i < line->count && found < most; i++) {
        const char *text = line->words[i].text, *end = text + line->words[i].length;
        double value;
        /* A word such as `vector` may say what kind of numbers follow. */
        if (shader_word_is(line->words[i], "(") || shader_word_is(line->words[i], ")")
            || (i == 1 && line->count > 2 && isalpha((uint8_t)*text)))
            continue;
        if (text_scan_number(text, end, &value) != end || fabs(value) > 1e9)
            break;
        values[found++] = value;
    }
    if (found < least)
        refuse(line, least == 1 ? "a number, such as 7.5"
                                : arena_printf(line->arena, "%zu numbers, such as 7.5", least));
    return found >= least;
}

static const char *read_path(Line *line)
{
    if (line->count > 1)
        return shader_word_path(line->arena, line->words[1]);
    refuse(line, "a name on its line");
    return NULL;
}

static void read_surfaceparm(Line *line, ShaderWord name)
{
    RowMatches matches;
    shader_find_surfaceparm(line->tables, name, &matches);
    const Row *row = row_matches_main(&matches);
    Surfaceparm adds = row ? surfaceparm_of_row(row) : (Surfaceparm){0};
    line->shader->flags |= adds.flags;
    line->shader->contents |= adds.contents;
    line->shader->shape.stops_sight |= adds.stops_sight;
    if (adds.is_hollow)
        line->shader->contents &= ~(uint32_t)HOLDS_SOLID;
}

static void read_sun(Line *line, bool is_soft)
{
    double values[7] = {0};
    if (!read_numbers(line, values, 6, is_soft ? 7 : 6) || line->shader->suns.count == MOST_SUNS)
        return;
    double most = larger(larger(values[0], values[1]), values[2]);
    Vec3 colour = vec3_scale(vec3(values[0], values[1], values[2]), most > 0 ? 1 / most : 0);
    line->shader->flags |= SHADER_SKY;
    LIST_PUSH(line->arena, &line->shader->suns,
              (Sun){vec3_scale(colour, values[3]), values[4], values[5], clamp(values[6], 0, 90)});
}

static void read_sky_boxes(Line *line)
{
    static const char *const SIDES[] = {"rt", "lf", "ft", "bk", "up", "dn"};
    if (line->count > 1 && !shader_word_is(line->words[1], "-"))
        line->shader->sky_box = shader_word_path(line->arena, line->words[1]);
    for (size_t box = 1; box < line->count && box <= 3; box += 2)
        for (size_t i = 0; i < COUNT_OF(SIDES) && !shader_word_is(line->words[box], "-"); i++)
            LIST_PUSH(line->arena, &line->shader->images,
                      arena_printf(line->arena, "%s_%s",
                                   shader_word_path(line->arena, line->words[box]), SIDES[i]));
}

static void read_size(Line *line)
{
    double size[2];
    if (read_numbers(line, size, 2, 2))
        for (int row = 0; row < 2; row++)
            line->shader->size[row] = (uint32_t)clamp(size[row], 1, 1 << 16);
}

static bool kind_is(const Line *line, const char *kinds)
{
    return line->count > 1
           && names_fit(kinds, arena_text(line->arena, line->words[1].text, line->words[1].length));
}

/* `move x y z wave base amplitude ...`. A bad one is for the engine to refuse. */
static void read_movement(Line *line)
{
    double values[5] = {0};
    for (size_t i = 2, count = 0; i < line->count && count < COUNT_OF(values); i++) {
        ShaderWord word = line->words[i];
        count += text_scan_number(word.text, word.text + word.length, &values[count]) != NULL;
    }
    for (int axis = 0; axis < 3; axis++)
        line->shader->shape.sway.at[axis] += smaller(
            fabs(clamp(values[axis], -1e6, 1e6)) * smaller(fabs(values[3]) + fabs(values[4]), 1e6),
            1e6);
}

static void read_projection(Line *line)
{
    double values[6];
    bool is_inverse = kind_is(line, "ivector");
    if (!is_inverse && !kind_is(line, "vector")) {
        refuse(line, "`vector` or `ivector`");
    } else if (read_numbers(line, values, 6, 6)) {
        line->shader->shape.is_projected = true;
        for (int i = 0; i < 6; i++)
            line->shader->shape.projection[i / 3].at[i % 3] =
                is_inverse && fabs(values[i]) > 1e-9 ? 1 / values[i] : values[i];
    }
}

static void read_coordinate_mod(Line *line)
{
    ShaderShape *shape = &line->shader->shape;
    bool turns = kind_is(line, "rotate"), scales = kind_is(line, "scale");
    double values[2], sine, cosine;
    if (!turns && !scales && !kind_is(line, "translate shift offset")) {
        refuse(line, "`translate`, `scale` or `rotate`");
        return;
    }
    if (!read_numbers(line, values, turns ? 1 : 2, 2))
        return;
    if (!shape->has_matrix)
        shape->matrix[0][0] = shape->matrix[1][1] = 1;
    shape->has_matrix = true;
    sine_and_cosine(values[0], &sine, &cosine);
    for (int i = 0; i < 2; i++) {
        double *row = shape->matrix[i], first = row[0];
        if (turns) {
            row[0] = first * cosine + row[1] * sine;
            row[1] = row[1] * cosine - first * sine;
        } else if (scales) {
            row[i] = clamp(row[i] * values[i], -1e9, 1e9);
        } else {
            row[2] += values[i];
        }
    }
}

static void read_colour_mod(Line *line, bool is_alpha)
{
    ShaderShape *shape = &line->shader->shape;
    bool is_ranged = kind_is(line, "dotProductScale dotProduct2Scale");
    ColourMod mod = {kind_is(line, "set const")        ? MOD_SET
                     : kind_is(line, "scale")          ? MOD_SCALE
                     : kind_is(line, "dotProduct2...") ? MOD_DOT_SQUARED
                                                       : MOD_DOT,
                     is_alpha};
    size_t count = is_ranged ? 5 : is_alpha && mod.kind <= MOD_SCALE ? 1 : 3;
    double values[5] = {[4] = 1};
    if (kind_is(line, "volume")) {
        shape->mods_are_volume |= !shape->mods.count;
    } else if (mod.kind > MOD_SCALE && !is_ranged && !kind_is(line, "dotProduct dotProduct2")) {
        refuse(line, "`set`, `scale`, `volume` or a `dotProduct`");
    } else if (read_numbers(line, values, count, count) && shape->mods.count < MOST_MODS) {
        mod.value = vec3(values[0], values[1], values[2]);
        mod.low = values[3];
        mod.high = values[4];
        LIST_PUSH(line->arena, &shape->mods, mod);
    }
}

/* The engine knows nothing of this, so the stages and their images stay the shader's own. */
static void read_base(Line *line, bool takes_its_place)
{
    Shader base, *own = line->shader;
    const char *name = read_path(line);
    if (!name || !line->bases.find)
        return;
    if (!line->bases.find(line->bases.context, name, &base)) {
        if (!takes_its_place) {
            refuse(line, "the name of another shader");
            return;
        }
        base = shader_plain();
        base.editor_image = name;
    }
    base.images = own->images;
    base.stages = own->stages;
    base.sky_box = own->sky_box;
    base.shape.stored_name = takes_its_place ? name : NULL;
    *own = base;
}

static void read_backsplash(Line *line)
{
    double values[2];
    if (!read_numbers(line, values, 2, 2))
        return;
    line->shader->light.splash_share = larger(values[0], 0) / 100;
    line->shader->light.splash_distance = values[1];
}

static void read_sky_light(Line *line)
{
    double values[2] = {0, 3};
    read_numbers(line, values, 1, 2);
    line->shader->light.sky = larger(values[0], 0);
    line->shader->light.sky_rings = values[1];
    line->shader->flags |= SHADER_SKY;
}

static void read_deformation(Line *line)
{
    if (line->count < 2)
        return;
    if (kind_is(line, "move"))
        read_movement(line);
    line->shader->is_upright |= shader_word_is(line->words[1], "autosprite2");
    line->shader->shape.is_sprite |=
        line->shader->is_upright || shader_word_is(line->words[1], "autosprite");
}

static void read_scatter(Line *line)
{
    const char *model = read_path(line);
    double values[7];
    ShaderWord words[1 + COUNT_OF(values)] = {line->words[0]};
    Line numbers = *line;
    for (numbers.count = 1; numbers.count < COUNT_OF(words) && numbers.count + 1 < line->count;
         numbers.count++)
        words[numbers.count] = line->words[numbers.count + 1];
    numbers.words = words;
    if (read_numbers(&numbers, values, 7, 7) && line->shader->shape.scatters.count < MOST_MODS)
        LIST_PUSH(line->arena, &line->shader->shape.scatters,
                  (Scatter){model,
                            values[0],
                            values[1],
                            {values[2], values[3]},
                            {values[4], values[5]},
                            values[6] != 0});
    line->ok = numbers.ok;
}

static void read_cull(Line *line)
{
    if (line->count > 1)
        line->shader->is_two_sided = shader_word_is(line->words[1], "none")
                                     || shader_word_is(line->words[1], "disable")
                                     || shader_word_is(line->words[1], "twosided");
}

static void read_light_line(Line *line, Keyword keyword)
{
    Shader *shader = line->shader;
    ShaderLight *light = &shader->light;
    switch (keyword) {
    case KEYWORD_SURFACE_LIGHT:
        read_numbers(line, &light->glow, 1, 1);
        break;
    case KEYWORD_SKY_LIGHT:
        read_sky_light(line);
        break;
    case KEYWORD_LIGHT_COLOUR:
        read_numbers(line, shader->light_colour.at, 3, 3);
        break;
    case KEYWORD_SUN:
    case KEYWORD_SOFT_SUN:
        read_sun(line, keyword == KEYWORD_SOFT_SUN);
        break;
    case KEYWORD_BACKSPLASH:
        read_backsplash(line);
        break;
    case KEYWORD_GLOW_PIECE_SIZE:
        read_numbers(line, &light->piece_size, 1, 1);
        break;
    case KEYWORD_KEEPS_FAINT_GLOW:
        light->keeps_faint_glow = true;
        break;
    case KEYWORD_BOUNCE_SCALE:
        read_numbers(line, &light->bounce_scale, 1, 1);
        break;
    case KEYWORD_LUXEL_SIZE:
        read_numbers(line, &light->luxel_size, 1, 1);
        break;
    case KEYWORD_LIGHTMAP_BRIGHTNESS:
        read_numbers(line, &light->lightmap_scale, 1, 1);
        break;
    case KEYWORD_VERTEX_BRIGHTNESS:
        read_numbers(line, &light->vertex_scale, 1, 1);
        break;
    case KEYWORD_KEEPS_COLOURS:
        light->keeps_colours = true;
        break;
    default:
        break;
    }
}

static void read_shape_line(Line *line, Keyword keyword)
{
    ShaderShape *shape = &line->shader->shape;
    shape->keeps_coordinates |= keyword == KEYWORD_GLOBAL_TEXTURE;
    shape->is_overlay |= keyword == KEYWORD_IS_OVERLAY;
    shape->is_nonplanar |= keyword == KEYWORD_IS_NONPLANAR;
    shape->is_inverted |= keyword == KEYWORD_IS_INVERTED;
    shape->is_never_fogged |= keyword == KEYWORD_IS_NEVER_FOGGED;
    shape->lights_models |= keyword == KEYWORD_LIGHTS_MODELS;
    shape->clips_models |= keyword == KEYWORD_CLIPS_MODELS;
    shape->is_indexed |= keyword == KEYWORD_IS_INDEXED;
    switch (keyword) {
    case KEYWORD_TERRAIN:
        shape->is_indexed = shape->is_nonplanar = shape->lights_models = true;
        shape->shade_angle = 179;
        line->shader->is_terrain = true;
        break;
    case KEYWORD_TESS_SIZE:
        read_numbers(line, &shape->piece_size, 1, 1);
        break;
    case KEYWORD_SHADE_ANGLE:
        read_numbers(line, &shape->shade_angle, 1, 1);
        break;
    case KEYWORD_OFFSET:
        read_numbers(line, &shape->offset, 1, 1);
        break;
    case KEYWORD_DEFORM:
        read_deformation(line);
        break;
    case KEYWORD_PROJECTION:
        read_projection(line);
        break;
    case KEYWORD_COORDINATE_MOD:
        read_coordinate_mod(line);
        break;
    case KEYWORD_ALPHA_MOD:
    case KEYWORD_COLOUR_MOD:
        read_colour_mod(line, keyword == KEYWORD_ALPHA_MOD);
        break;
    case KEYWORD_SCATTER:
        read_scatter(line);
        break;
    case KEYWORD_CLONE:
        shape->clone = read_path(line);
        break;
    case KEYWORD_BACK:
        shape->back = read_path(line);
        break;
    case KEYWORD_STORED_NAME:
        shape->stored_name = read_path(line);
        break;
    default:
        read_light_line(line, keyword);
        break;
    }
}

static void read_general_line(Line *line, Keyword keyword)
{
    static const size_t PREFIX = sizeof "q3map_" - 1;
    Shader *shader = line->shader;
    switch (keyword) {
    case KEYWORD_SURFACEPARM:
        if (line->count > 1)
            read_surfaceparm(line, line->words[1]);
        break;
    case KEYWORD_BARE_SURFACEPARM:
    case KEYWORD_BARE_FLAG:
    case KEYWORD_BARE_ANTIPORTAL:
        read_surfaceparm(
            line, (ShaderWord){line->words[0].text + PREFIX, line->words[0].length - PREFIX});
        break;
    case KEYWORD_BASE:
    case KEYWORD_SUCCESSOR:
        read_base(line, keyword == KEYWORD_SUCCESSOR);
        break;
    case KEYWORD_EDITOR_IMAGE:
        shader->editor_image = read_path(line);
        break;
    case KEYWORD_LIGHT_IMAGE:
        shader->light_image = read_path(line);
        break;
    case KEYWORD_FLARE:
        shader->flare = read_path(line);
        break;
    case KEYWORD_TEXTURE_SIZE:
        read_size(line);
        break;
    case KEYWORD_NO_LIGHTMAP:
        shader->flags |= SHADER_NO_LIGHTMAP;
        break;
    case KEYWORD_SKY_BOXES:
        read_sky_boxes(line);
        break;
    case KEYWORD_FOG:
        shader->contents = (shader->contents & ~(uint32_t)HOLDS_SOLID) | HOLDS_FOG;
        break;
    case KEYWORD_CULL:
        read_cull(line);
        break;
    default:
        read_shape_line(line, keyword);
        break;
    }
}

/* The engine makes its own images for names that start with `$` or `*`. Without a `stage`, they
 * show no colours. */
static void read_images(Line *line, ShaderStage *stage, size_t first, size_t end)
{
    if (stage)
        stage->is_lightmap = shader_word_is(line->words[1], "$lightmap");
    for (size_t i = first; i < end; i++) {
        const char *path = shader_word_path(line->arena, line->words[i]);
        if (!*path || *path == '$' || *path == '*' || text_equal(path, "-"))
            continue;
        LIST_PUSH(line->arena, &line->shader->images, path);
        if (!stage)
            continue;
        line->shader->stage_image = line->shader->stage_image ? line->shader->stage_image : path;
        stage->image = stage->image ? stage->image : path;
    }
}

static StageBlend blend_of(const Line *line)
{
    ShaderWord source = line->words[1], kept = line->words[line->count > 2 ? 2 : 1];
    if (shader_word_is(source, "filter") || shader_word_is(source, "GL_DST_COLOR")
        || shader_word_is(source, "GL_ZERO"))
        return BLEND_MULTIPLY;
    if (shader_word_is(kept, "GL_ZERO"))
        return BLEND_REPLACE;
    return shader_word_is(kept, "add") || shader_word_is(kept, "GL_ONE")
                   || shader_word_is(kept, "GL_ONE_MINUS_SRC_COLOR")
               ? BLEND_ADD
               : BLEND_ALPHA;
}

static void read_stage_line(Line *line, Keyword keyword)
{
    ShaderStage *stage = &line->shader->stages.items[line->shader->stages.count - 1];
    ShaderWord value = line->words[1];
    switch (keyword) {
    case KEYWORD_MAP:
        read_images(line, stage, 1, 2);
        break;
    case KEYWORD_ANIMATED_MAP:
        read_images(line, stage, 2, line->count);
        break;
    case KEYWORD_BLEND:
        stage->blend = blend_of(line);
        break;
    case KEYWORD_ALPHA_TEST:
        stage->is_tested = true;
        break;
    case KEYWORD_COLOUR_SOURCE:
        stage->is_lit_by_vertex = shader_word_is(value, "vertex")
                                  || shader_word_is(value, "exactVertex")
                                  || shader_word_is(value, "lightingDiffuse");
        break;
    case KEYWORD_COORDINATES:
        stage->is_effect |= shader_word_is(value, "environment") || shader_word_is(value, "scroll")
                            || shader_word_is(value, "rotate") || shader_word_is(value, "turb");
        break;
    default:
        break;
    }
}

static void add_stages(Line *line, size_t count)
{
    while (line->shader->stages.count < count)
        LIST_PUSH(line->arena, &line->shader->stages, (ShaderStage){0});
}

static void read_line(void *context, const ShaderLine *from)
{
    Line *line = context;
    RowMatches matches;
    shader_find_keyword(line->tables, from, &matches);
    const Row *row = row_matches_main(&matches);
    if (!row)
        return;
    line->words = from->words;
    line->count = from->count;
    add_stages(line, from->stage);
    Keyword keyword = keyword_of_row(row);
    if (keyword == KEYWORD_COLOUR_IMAGE || keyword == KEYWORD_OTHER_IMAGE) {
        ShaderStage outside = {0},
                    *stage = from->stage ? &line->shader->stages.items[from->stage - 1] : &outside;
        if (line->count > 1)
            read_images(line, keyword == KEYWORD_COLOUR_IMAGE ? stage : NULL, 1, line->count);
    } else if (!from->stage) {
        read_general_line(line, keyword);
    } else if (line->count > 1) {
        read_stage_line(line, keyword);
    }
}

Shader shader_plain(void)
{
    return (Shader){.contents = HOLDS_SOLID, .light = shader_light_plain()};
}

bool shader_read(Arena *arena, const ShaderTables *tables, ShaderBases bases,
                 const SourceText *script, size_t offset, Shader *out, Error *err)
{
    *out = shader_plain();
    Line line = {arena, script, out, err, true, tables, bases};
    add_stages(&line, shader_visit_lines(script, offset, read_line, &line));
    return line.ok;
}
