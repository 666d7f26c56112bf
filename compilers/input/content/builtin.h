/* The materials that the engine has built in, which a map may use without any content. */
#pragma once
#include "compilers/formats/image/image.h"

typedef struct {
    const char *name;
    uint32_t side; /* of its square texture */
    Vec3 reflectivity;
    Texel colours[2]; /* a checker's two; the second is zero for a plain texture */
} Builtin;

/* In any case; NULL if there is none. */
const Builtin *builtin_named(const char *name);

/* NULL past the last. */
const Builtin *builtin_at(size_t index);

const char *builtin_shader(const Builtin *builtin);

/* Whether the engine has a material, model or sound of that short name, such as "props/crate". */
bool builtin_is_in_engine(const char *name);

/* Our own drawing of it. */
Image builtin_image(Arena *arena, const Builtin *builtin);
