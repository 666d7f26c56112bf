#include "compilers/formats/quake3/shader_script.h"

#include "base/text.h"

#include <strings.h>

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
static bool next_token(Lexer *lexer, ShaderWord *out)
{
    bool starts_line = skip_blanks(lexer);
    const char *start = lexer->at;
    if (start == lexer->end)
        return false;
    lexer->at++;
    if (*start == '"') {
        while (lexer->at < lexer->end && *lexer->at != '"' && !is_line_end(*lexer->at))
            lexer->at++;
        *out = (ShaderWord){start + 1, (size_t)(lexer->at - start - 1), starts_line};
        lexer->at += lexer->at < lexer->end && *lexer->at == '"';
        return true;
    }
    while (!is_brace(*start) && lexer->at < lexer->end && (unsigned char)*lexer->at > ' '
           && !lexer_sees(lexer, '/', '/') && (!is_brace(*lexer->at) || lexer->at[-1] == '/'))
        lexer->at++;
    *out = (ShaderWord){start, (size_t)(lexer->at - start), starts_line};
    return true;
}

/* 1 for an opening brace and -1 for a closing one. */
static int depth_change(ShaderWord token)
{
    return token.length != 1 ? 0 : (*token.text == '{') - (*token.text == '}');
}

bool shader_word_is(ShaderWord token, const char *word)
{
    return token.length == strlen(word) && strncasecmp(token.text, word, token.length) == 0;
}

char *shader_word_path(Arena *arena, ShaderWord token)
{
    char *path = arena_text(arena, token.text, token.length);
    for (char *at = strchr(path, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    return path;
}

bool shader_script_split(Arena *arena, const SourceText *script, ShaderStartList *out, Error *err)
{
    Lexer lexer = lexer_of(script, 0);
    ShaderWord name = {0}, token;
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
        LIST_PUSH(arena, out,
                  (ShaderStart){text_lower(arena, shader_word_path(arena, name)), offset});
        name = (ShaderWord){0};
    }
    return true;
}

size_t shader_visit_lines(const SourceText *script, size_t offset, ShaderLineVisitor *visit,
                          void *context)
{
    Lexer lexer = lexer_of(script, offset);
    ShaderLine line = {0};
    size_t stages = 0;
    ShaderWord token;
    for (int depth = 1; depth && next_token(&lexer, &token); depth += depth_change(token)) {
        line.stage = depth == 1 ? 0 : stages;
        if (line.count && (token.starts_line || depth_change(token))) {
            visit(context, &line);
            line.count = 0;
        }
        stages += depth_change(token) > 0;
        if (!depth_change(token) && line.count < SHADER_MOST_WORDS)
            line.words[line.count++] = token;
        /* Parameters are often written several to a line, and count even inside a stage. */
        if (line.count == 2 && shader_word_is(line.words[0], "surfaceparm")) {
            line.stage = 0;
            visit(context, &line);
            line.count = 0;
        }
    }
    return stages;
}
