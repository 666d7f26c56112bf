#include "compilers/formats/quake3/shader_script.h"

#include "base/text.h"

#include <strings.h>

enum { MOST_WORDS = 12, MOST_SUNS = 16 };

typedef struct {
    const char *text;
    size_t length;
    bool starts_line;
} Token;

typedef struct {
    const char *start, *at, *end;
} Lexer;

static Lexer lexer_of(const SourceText *script, size_t offset)
{
    const char *start = (const char *)script->bytes.data;
    return (Lexer){start, start + offset, start + script->bytes.size};
}

static bool is_line_end(char letter)
{
    return letter == '\n' || letter == '\r';
}

static bool lexer_sees(const Lexer *lexer, char first, char second)
{
    return lexer->end - lexer->at >= 2 && lexer->at[0] == first && lexer->at[1] == second;
}

/* Returns whether a line ended. */
static bool skip_blanks(Lexer *lexer)
{
    bool ended = false;
    while (lexer->at < lexer->end) {
        if ((unsigned char)*lexer->at <= ' ') {
            ended |= is_line_end(*lexer->at++);
        } else if (lexer_sees(lexer, '/', '/')) {
            while (lexer->at < lexer->end && !is_line_end(*lexer->at))
                lexer->at++;
        } else if (lexer_sees(lexer, '/', '*')) {
            const char *close =
                memmem(lexer->at + 2, (size_t)(lexer->end - lexer->at - 2), "*/", 2);
            lexer->at = close ? close + 2 : lexer->end;
        } else {
            break;
        }
    }
    return ended;
}

static bool is_brace(char letter)
{
    return letter == '{' || letter == '}';
}

/* A brace that touches a word is still a brace, unless it starts a part of a path. Returns false
 * at the end of the text. */
static bool next_token(Lexer *lexer, Token *out)
{
    bool starts_line = skip_blanks(lexer);
    const char *start = lexer->at;
    if (start == lexer->end)
        return false;
    lexer->at++;
    if (*start == '"') {
        while (lexer->at < lexer->end && *lexer->at != '"' && !is_line_end(*lexer->at))
            lexer->at++;
        *out = (Token){start + 1, (size_t)(lexer->at - start - 1), starts_line};
        lexer->at += lexer->at < lexer->end && *lexer->at == '"';
        return true;
    }
    while (!is_brace(*start) && lexer->at < lexer->end && (unsigned char)*lexer->at > ' '
           && !lexer_sees(lexer, '/', '/') && (!is_brace(*lexer->at) || lexer->at[-1] == '/'))
        lexer->at++;
    *out = (Token){start, (size_t)(lexer->at - start), starts_line};
    return true;
}

/* 1 for an opening brace and -1 for a closing one. */
static int depth_change(Token token)
{
    return token.length != 1 ? 0 : (*token.text == '{') - (*token.text == '}');
}

static bool token_is(Token token, const char *word)
{
    return token.length == strlen(word) && strncasecmp(token.text, word, token.length) == 0;
}

static char *path_of(Arena *arena, Token token)
{
    char *path = arena_text(arena, token.text, token.length);
    for (char *at = strchr(path, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    return path;
}

bool shader_script_split(Arena *arena, const SourceText *script, ShaderStartList *out, Error *err)
{
    Lexer lexer = lexer_of(script, 0);
    Token name = {0}, token;
    while (next_token(&lexer, &token)) {
        size_t offset = (size_t)(lexer.at - lexer.start);
        if (!depth_change(token)) {
            name = token;
            continue;
        }
        if (depth_change(token) < 0 || !name.length)
            return source_text_error(script, offset - 1, err, "this brace belongs to no shader");
        int depth = 1;
        while (depth && depth <= 2 && next_token(&lexer, &token))
            depth += depth_change(token);
        if (depth)
            return source_text_error(script, offset - 1, err,
                                     "the shader %.*s lacks a closing brace",
                                     name.length < 100 ? (int)name.length : 100, name.text);
        LIST_PUSH(arena, out, (ShaderStart){text_lower(arena, path_of(arena, name)), offset});
        name = (Token){0};
    }
    return true;
}

/* A keyword and its values. */
typedef struct {
    Arena *arena;
    const SourceText *script;
    Shader *shader;
    Error *err;
    bool ok;
    Token words[MOST_WORDS];
    size_t count;
} Line;

static void refuse(Line *line, const char *wanted)
{
    Token keyword = line->words[0];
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
        if (token_is(line->words[i], "("))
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
        return path_of(line->arena, line->words[1]);
    refuse(line, "a name on its line");
    return NULL;
}

static void read_surface_parameter(Line *line)
{
    static const struct {
        const char *name;
        uint32_t flags, contents;
        bool is_hollow;
    } PARAMETERS[] = {
        {"water", 0, HOLDS_WATER, true},
        {"slime", 0, HOLDS_SLIME, true},
        {"lava", 0, HOLDS_LAVA, true},
        {"fog", 0, HOLDS_FOG, true},
        {"playerclip", 0, HOLDS_PLAYER_CLIP, true},
        {"monsterclip", 0, HOLDS_MONSTER_CLIP, true},
        {"botclip", 0, HOLDS_BOT_CLIP, true},
        {"nodrop", 0, HOLDS_NO_DROP, true},
        {"origin", 0, HOLDS_ORIGIN, true},
        {"areaportal", 0, HOLDS_AREA_PORTAL, true},
        {"clusterportal", 0, HOLDS_CLUSTER_PORTAL, true},
        {"donotenter", 0, HOLDS_DO_NOT_ENTER, true},
        {"nonsolid", SHADER_NON_SOLID, 0, true},
        {"trans", 0, HOLDS_TRANSLUCENT},
        {"detail", 0, HOLDS_DETAIL},
        {"structural", 0, HOLDS_STRUCTURAL},
        {"hint", SHADER_HINT},
        {"antiportal", SHADER_HINT},
        {"skip", SHADER_SKIP},
        {"sky", SHADER_SKY},
        {"nodraw", SHADER_NODRAW},
        {"nolightmap", SHADER_NO_LIGHTMAP},
        {"pointlight", SHADER_POINT_LIGHT},
        {"lightfilter", SHADER_LIGHT_FILTER},
        {"alphashadow", SHADER_ALPHA_SHADOW},
        {"nodlight", SHADER_NO_DYNAMIC_LIGHT},
        {"slick", SHADER_SLICK},
        {"ladder", SHADER_LADDER},
        {"noimpact", SHADER_NO_IMPACT},
        {"nomarks", SHADER_NO_MARKS},
        {"nodamage", SHADER_NO_DAMAGE},
        {"metalsteps", SHADER_METAL_STEPS},
        {"flesh", SHADER_FLESH},
        {"nosteps", SHADER_NO_STEPS},
        {"dust", SHADER_DUST},
    };
    for (size_t i = 0; line->count > 1 && i < COUNT_OF(PARAMETERS); i++) {
        if (!token_is(line->words[1], PARAMETERS[i].name))
            continue;
        line->shader->flags |= PARAMETERS[i].flags;
        line->shader->contents |= PARAMETERS[i].contents;
        if (PARAMETERS[i].is_hollow)
            line->shader->contents &= ~(uint32_t)HOLDS_SOLID;
    }
}

static void read_sun(Line *line)
{
    double values[7] = {0};
    if (!read_numbers(line, values, 6, token_is(line->words[0], "q3map_sunExt") ? 7 : 6)
        || line->shader->suns.count == MOST_SUNS)
        return;
    Vec3 colour = vec3_unit(vec3(values[0], values[1], values[2]));
    LIST_PUSH(line->arena, &line->shader->suns,
              (Sun){vec3_scale(colour, values[3]), values[4], values[5], clamp(values[6], 0, 90)});
}

static void read_sky_boxes(Line *line)
{
    static const char *const SIDES[] = {"rt", "lf", "ft", "bk", "up", "dn"};
    if (line->count > 1 && !token_is(line->words[1], "-"))
        line->shader->sky_box = path_of(line->arena, line->words[1]);
    for (size_t box = 1; box < line->count && box <= 3; box += 2)
        for (size_t i = 0; i < COUNT_OF(SIDES) && !token_is(line->words[box], "-"); i++)
            LIST_PUSH(line->arena, &line->shader->images,
                      arena_printf(line->arena, "%s_%s", path_of(line->arena, line->words[box]),
                                   SIDES[i]));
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
    line->shader->is_upright |= token_is(line->words[1], "autosprite2");
    line->shader->shape.is_sprite |=
        line->shader->is_upright || token_is(line->words[1], "autosprite");
}

static void read_general_line(Line *line)
{
    Shader *shader = line->shader;
    Token keyword = line->words[0];
    if (token_is(keyword, "surfaceparm"))
        read_surface_parameter(line);
    else if (token_is(keyword, "qer_editorimage"))
        shader->editor_image = read_path(line);
    else if (token_is(keyword, "q3map_lightimage"))
        shader->light_image = read_path(line);
    else if (token_is(keyword, "q3map_flare") || token_is(keyword, "q3map_flareShader"))
        shader->flare = read_path(line);
    else if (token_is(keyword, "q3map_surfacelight"))
        read_numbers(line, &shader->surface_light, 1, 1);
    else if (token_is(keyword, "q3map_skylight"))
        read_numbers(line, &shader->sky_light, 1, 1);
    else if (token_is(keyword, "q3map_lightRGB"))
        read_numbers(line, shader->light_colour.at, 3, 3);
    else if (token_is(keyword, "q3map_sun") || token_is(keyword, "q3map_sunExt"))
        read_sun(line);
    else if (token_is(keyword, "q3map_textureSize"))
        read_size(line);
    else if (token_is(keyword, "tessSize") || token_is(keyword, "q3map_tessSize"))
        read_numbers(line, &shader->shape.piece_size, 1, 1);
    else if (token_is(keyword, "q3map_shadeAngle"))
        read_numbers(line, &shader->shape.shade_angle, 1, 1);
    else if (token_is(keyword, "q3map_noLightmap"))
        shader->flags |= SHADER_NO_LIGHTMAP;
    else if (token_is(keyword, "q3map_globalTexture"))
        shader->shape.keeps_coordinates = true;
    else if (token_is(keyword, "deformVertexes") && line->count > 1)
        read_deformation(line);
    else if (token_is(keyword, "skyparms"))
        read_sky_boxes(line);
    else if (token_is(keyword, "fogparms"))
        shader->contents = (shader->contents & ~(uint32_t)HOLDS_SOLID) | HOLDS_FOG;
    else if (token_is(keyword, "cull") && line->count > 1)
        shader->is_two_sided = token_is(line->words[1], "none")
                               || token_is(line->words[1], "disable")
                               || token_is(line->words[1], "twosided");
}

/* The engine makes its own images for names that start with `$` or `*`. */
static void read_images(Line *line, ShaderStage *stage, size_t first, size_t end)
{
    stage->is_lightmap = token_is(line->words[1], "$lightmap");
    for (size_t i = first; i < end; i++) {
        const char *path = path_of(line->arena, line->words[i]);
        if (!*path || *path == '$' || *path == '*')
            continue;
        LIST_PUSH(line->arena, &line->shader->images, path);
        line->shader->stage_image = line->shader->stage_image ? line->shader->stage_image : path;
        stage->image = stage->image ? stage->image : path;
    }
}

static StageBlend blend_of(const Line *line)
{
    Token source = line->words[1], kept = line->words[line->count > 2 ? 2 : 1];
    if (token_is(source, "filter") || token_is(source, "GL_DST_COLOR")
        || token_is(source, "GL_ZERO"))
        return BLEND_MULTIPLY;
    if (token_is(kept, "GL_ZERO"))
        return BLEND_REPLACE;
    return token_is(kept, "add") || token_is(kept, "GL_ONE")
                   || token_is(kept, "GL_ONE_MINUS_SRC_COLOR")
               ? BLEND_ADD
               : BLEND_ALPHA;
}

static void read_stage_line(Line *line)
{
    if (line->count < 2)
        return;
    ShaderStage *stage = &line->shader->stages.items[line->shader->stages.count - 1];
    Token keyword = line->words[0], value = line->words[1];
    if (token_is(keyword, "map") || token_is(keyword, "clampMap"))
        read_images(line, stage, 1, 2);
    else if (token_is(keyword, "animMap") || token_is(keyword, "clampAnimMap"))
        read_images(line, stage, 2, line->count);
    else if (token_is(keyword, "blendFunc"))
        stage->blend = blend_of(line);
    else if (token_is(keyword, "alphaFunc"))
        stage->is_tested = true;
    else if (token_is(keyword, "rgbGen"))
        stage->is_lit_by_vertex = token_is(value, "vertex") || token_is(value, "exactVertex")
                                  || token_is(value, "lightingDiffuse");
    else if (token_is(keyword, "tcGen") || token_is(keyword, "tcMod"))
        stage->is_effect |= token_is(value, "environment") || token_is(value, "scroll")
                            || token_is(value, "rotate") || token_is(value, "turb");
}

bool shader_read(Arena *arena, const SourceText *script, size_t offset, Shader *out, Error *err)
{
    *out = (Shader){.contents = HOLDS_SOLID};
    Lexer lexer = lexer_of(script, offset);
    Line line = {arena, script, out, err, true};
    Token token;
    for (int depth = 1; depth && next_token(&lexer, &token); depth += depth_change(token)) {
        if (line.count && (token.starts_line || depth_change(token))) {
            (depth == 1 ? read_general_line : read_stage_line)(&line);
            line.count = 0;
        }
        if (depth_change(token) > 0)
            LIST_PUSH(arena, &out->stages, (ShaderStage){0});
        if (!depth_change(token) && line.count < MOST_WORDS)
            line.words[line.count++] = token;
        /* Parameters are often written several to a line. */
        if (line.count == 2 && token_is(line.words[0], "surfaceparm")) {
            read_surface_parameter(&line);
            line.count = 0;
        }
    }
    return line.ok;
}
