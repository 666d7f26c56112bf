/* The materials that the engine has built in, which a map may use without any content. */
#pragma once
#include "compilers/formats/image.h"

typedef struct {
    const char *name;
    uint32_t side; /* of its square texture */
    Vec3 reflectivity;
    Texel colours[2]; /* a checker's two; the second is zero for a plain texture */
} Builtin;

/* In any case; NULL if there is none. */
const Builtin *builtin_named(const char *name);

/* A likeness for previews: its colours, without the engine's labels and noise. */
Image builtin_image(Arena *arena, const Builtin *builtin);
