/* The syntax of Quake 3's shader scripts. A game has thousands of
 * shaders and a map uses few, so a script is first only split, and a shader read when needed. */
#pragma once
#include "compilers/core/model/source_text.h"

typedef struct {
    const char *name; /* in lower case, with plain slashes */
    size_t offset;    /* just inside its opening brace */
} ShaderStart;

typedef LIST(ShaderStart) ShaderStartList;

/* Appends the script's shaders. On a fault of its braces, those before it have been appended. */
bool shader_script_split(Arena *arena, const SourceText *script, ShaderStartList *out, Error *err);

typedef struct {
    const char *text; /* in the script, and so not terminated */
    size_t length;
    bool starts_line;
} ShaderWord;

/* In any case. */
bool shader_word_is(ShaderWord token, const char *word);

/* With plain slashes. */
char *shader_word_path(Arena *arena, ShaderWord token);

enum { SHADER_MOST_WORDS = 12 };

/* A keyword and its first values. */
typedef struct {
    ShaderWord words[SHADER_MOST_WORDS];
    size_t count;
    size_t stage; /* counted from 1; 0 outside the stages */
} ShaderLine;

typedef void ShaderLineVisitor(void *context, const ShaderLine *line);

/* Visits the lines of the shader that starts at `offset`, and returns how many stages it has. */
size_t shader_visit_lines(const SourceText *script, size_t offset, ShaderLineVisitor *visit,
                          void *context);
