/* Wavefront OBJ. It is read here and not by Assimp, which takes a bad number for 0 and cannot say
 * on which line a fault is. */
#pragma once
#include "compilers/core/model/source_text.h"
#include "compilers/formats/kerosene/kmdl.h"

typedef struct {
    float scale;
    bool is_z_up, is_flat;
} ObjOptions;

/* Gives the model its vertices, and a mesh for each material name: "" for faces without one. */
bool obj_read(Arena *arena, const SourceText *text, ObjOptions options, Kmdl *model, Error *err);
