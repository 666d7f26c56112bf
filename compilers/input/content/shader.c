#include "compilers/input/content/shader.h"

#include "base/text.h"
#include "compilers/input/dialects/keywords.h"

enum { MOST_SUNS = 16, MOST_NAME_BYTES = 64 };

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
        if (shader_word_is(line->words[i], "("))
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

static void read_surfaceparm(Line *line)
{
    RowMatches matches = {0};
    if (line->count > 1)
        shader_find_surfaceparm(line->tables, line->words[1], &matches);
    const Row *row = row_matches_main(&matches);
    Surfaceparm adds = row ? surfaceparm_of_row(row) : (Surfaceparm){0};
    line->shader->flags |= adds.flags;
    line->shader->contents |= adds.contents;
    if (adds.is_hollow)
        line->shader->contents &= ~(uint32_t)HOLDS_SOLID;
}

static void read_sun(Line *line, bool is_soft)
{
    double values[7] = {0};
    if (!read_numbers(line, values, 6, is_soft ? 7 : 6) || line->shader->suns.count == MOST_SUNS)
        return;
    Vec3 colour = vec3_unit(vec3(values[0], values[1], values[2]));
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

static void read_deformation(Line *line)
{
    if (line->count < 2)
        return;
    line->shader->is_upright |= shader_word_is(line->words[1], "autosprite2");
    line->shader->shape.is_sprite |=
        line->shader->is_upright || shader_word_is(line->words[1], "autosprite");
}

static void read_cull(Line *line)
{
    if (line->count > 1)
        line->shader->is_two_sided = shader_word_is(line->words[1], "none")
                                     || shader_word_is(line->words[1], "disable")
                                     || shader_word_is(line->words[1], "twosided");
}

static void read_general_line(Line *line, Keyword keyword)
{
    Shader *shader = line->shader;
    switch (keyword) {
    case KEYWORD_SURFACEPARM:
        read_surfaceparm(line);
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
    case KEYWORD_SURFACE_LIGHT:
        read_numbers(line, &shader->surface_light, 1, 1);
        break;
    case KEYWORD_SKY_LIGHT:
        read_numbers(line, &shader->sky_light, 1, 1);
        break;
    case KEYWORD_LIGHT_COLOUR:
        read_numbers(line, shader->light_colour.at, 3, 3);
        break;
    case KEYWORD_SUN:
    case KEYWORD_SOFT_SUN:
        read_sun(line, keyword == KEYWORD_SOFT_SUN);
        break;
    case KEYWORD_TEXTURE_SIZE:
        read_size(line);
        break;
    case KEYWORD_TESS_SIZE:
        read_numbers(line, &shader->shape.piece_size, 1, 1);
        break;
    case KEYWORD_SHADE_ANGLE:
        read_numbers(line, &shader->shape.shade_angle, 1, 1);
        break;
    case KEYWORD_NO_LIGHTMAP:
        shader->flags |= SHADER_NO_LIGHTMAP;
        break;
    case KEYWORD_GLOBAL_TEXTURE:
        shader->shape.keeps_coordinates = true;
        break;
    case KEYWORD_DEFORM:
        read_deformation(line);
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
        break;
    }
}

/* The engine makes its own images for names that start with `$` or `*`. */
static void read_images(Line *line, ShaderStage *stage, size_t first, size_t end)
{
    stage->is_lightmap = shader_word_is(line->words[1], "$lightmap");
    for (size_t i = first; i < end; i++) {
        const char *path = shader_word_path(line->arena, line->words[i]);
        if (!*path || *path == '$' || *path == '*')
            continue;
        LIST_PUSH(line->arena, &line->shader->images, path);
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
    if (!from->stage)
        read_general_line(line, keyword_of_row(row));
    else if (line->count > 1)
        read_stage_line(line, keyword_of_row(row));
}

bool shader_read(Arena *arena, const ShaderTables *tables, const SourceText *script, size_t offset,
                 Shader *out, Error *err)
{
    *out = (Shader){.contents = HOLDS_SOLID};
    Line line = {arena, script, out, err, true, tables};
    add_stages(&line, shader_visit_lines(script, offset, read_line, &line));
    return line.ok;
}
