/* The rows of what Quake 3's shader scripts may say. They hold for any source whose textures have
 * shaders, and stand in the table of Quake 3. keywords.def has the keywords:
 *
 *     KEYWORD(ID, names, on, type, stages, text, ...)     obeyed, and read as KEYWORD_ID
 *     FOR_LOOKS(ID, names, on, text, ...)                 read only for previews and packages
 *     UNSUPPORTED(names, on, type, default, text, ...)
 *     NO_EFFECT(names, on, text) */
#pragma once
#include "compilers/input/dialects/row.h"

/* A keyword's number is the index of its row. */
#define KEYWORD_PASTED(a, b) a##b
#define KEYWORD_UNNAMED(number) KEYWORD_PASTED(KEYWORD_UNNAMED_, number),
#define KEYWORD(id, ...) KEYWORD_##id,
#define FOR_LOOKS KEYWORD
#define UNSUPPORTED(...) KEYWORD_UNNAMED(__COUNTER__)
#define NO_EFFECT UNSUPPORTED
typedef enum {
#include "compilers/input/dialects/keywords.def"
    KEYWORD_ROW_COUNT
} Keyword;
#undef KEYWORD
#undef FOR_LOOKS
#undef UNSUPPORTED
#undef NO_EFFECT

/* NULL past the last. */
const Row *keyword_row(size_t index);
const Row *surfaceparm_row(size_t index);

Keyword keyword_of_row(const Row *row);

/* What a surfaceparm adds to its shader. */
typedef struct {
    uint32_t flags, contents; /* SHADER_* and HOLDS_* */
    bool is_hollow;           /* it takes away HOLDS_SOLID */
    bool stops_sight;
} Surfaceparm;

Surfaceparm surfaceparm_of_row(const Row *row);
