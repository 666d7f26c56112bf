/* What in a shader matters before the game runs. Its lines are read through the rows in
 * dialects/keywords.h. */
#pragma once
#include "compilers/core/model/material.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/quake3/shader_script.h"
#include "compilers/input/dialects/table.h"

/* How a stage's colour meets what is already there. */
typedef enum { BLEND_REPLACE, BLEND_MULTIPLY, BLEND_ALPHA, BLEND_ADD } StageBlend;

typedef struct {
    const char *image; /* the first of a film; NULL for one that the engine makes */
    StageBlend blend;
    bool is_lightmap, is_lit_by_vertex, is_tested;
    bool is_effect; /* it slides, turns or mirrors, and so is seldom the surface itself */
} ShaderStage;

typedef struct {
    uint32_t flags, contents; /* SHADER_* and HOLDS_* */
    bool is_two_sided;
    ShaderShape shape;

    /* Paths, or NULL. An image's extension is only a suggestion. */
    const char *editor_image, *light_image, *stage_image, *flare;
    TextList images;     /* that the game loads: those of the stages and sky boxes */
    const char *sky_box; /* the outer one, without the endings of its sides */
    LIST(ShaderStage) stages;
    bool is_terrain;  /* so without a projection of its own, it has one from above */
    bool is_upright;  /* a sprite that turns about its long axis alone */
    uint32_t size[2]; /* in texels, if it is told */

    ShaderLight light;
    Vec3 light_colour; /* black if it is not told */
    SunList suns;
} Shader;

typedef struct {
    RowIndex keywords, surfaceparms;
} ShaderTables;

ShaderTables shader_tables(Arena *arena);

/* The rows of the line's keyword that apply where it stands. */
void shader_find_keyword(const ShaderTables *tables, const ShaderLine *line, RowMatches *out);

/* The rows of the word that follows a `surfaceparm`. */
void shader_find_surfaceparm(const ShaderTables *tables, ShaderWord word, RowMatches *out);

/* Reads the shader that another is based on. False if there is none. */
typedef struct {
    bool (*find)(void *context, const char *name, Shader *out); /* may be NULL */
    void *context;
} ShaderBases;

/* Solid, and with the defaults of all else. */
Shader shader_plain(void);

/* It passes over the keywords that are not obeyed. On a bad value, `out` holds all else and `err`
 * the first. */
bool shader_read(Arena *arena, const ShaderTables *tables, ShaderBases bases,
                 const SourceText *script, size_t offset, Shader *out, Error *err);
