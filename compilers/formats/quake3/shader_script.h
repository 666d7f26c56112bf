/* Quake 3's shader scripts: what in them matters before the game runs. A game has thousands of
 * shaders and a map uses few, so a script is first only split, and a shader read when needed. */
#pragma once
#include "compilers/core/model/material.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/core/model/source_text.h"

typedef struct {
    const char *name; /* in lower case, with plain slashes */
    size_t offset;    /* just inside its opening brace */
} ShaderStart;

typedef LIST(ShaderStart) ShaderStartList;

/* Appends the script's shaders. On a fault of its braces, those before it have been appended. */
bool shader_script_split(Arena *arena, const SourceText *script, ShaderStartList *out, Error *err);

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
    bool is_upright;  /* a sprite that turns about its long axis alone */
    uint32_t size[2]; /* in texels, if it is told */

    double surface_light, sky_light;
    Vec3 light_colour; /* black if it is not told */
    SunList suns;
} Shader;

/* Unknown keywords are passed over. On a bad value, `out` holds all else and `err` the first. */
bool shader_read(Arena *arena, const SourceText *script, size_t offset, Shader *out, Error *err);
