/* A level's lightmaps as its engine shows them when a game starts. */
#pragma once
#include "compilers/formats/lightmap.h"

typedef struct {
    LuxelGrid grid;         /* of no size if the face has no lightmap */
    const uint8_t *samples; /* as in a .kbsp, but in the format's own units */
    bool is_black;          /* and so drawn, though it has none */
} ShownFace;

typedef struct {
    ShownFace *faces;
    double neutral, gamma; /* a filtered sample s is the linear light (s / neutral) ^ gamma */
} ShownLight;

/* `lit` is the .lit beside the level. Like engines, this ignores one that does not fit. */
ShownLight shown_light_of(Arena *arena, const LevelFile *file, Bytes lit, const Level *level,
                          const EntityList *entities);

/* Linear, with 1 for full light. */
Vec3 shown_light_at(const ShownLight *light, uint32_t face, Vec3 point);
