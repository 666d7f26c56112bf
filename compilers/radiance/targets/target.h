/* What a family of formats asks of the baker: where luxels lie, and how their light is stored. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/radiance/bake/bake.h"

typedef struct Quake3Level Quake3Level;

/* What a target's last step is given, and what it gives back. */
typedef struct {
    const EntityList *entities;
    LevelFile file;      /* the level, whose PART_LIGHTING is to be replaced */
    Bytes lit;           /* a .lit, for formats that have one */
    Quake3Level *quake3; /* see quake3_faces.h */
} Encoding;

typedef struct {
    bool has_layers; /* these two as in Storage */
    double blur;

    /* Takes the place of placed_level_read, in a format whose surfaces are no flat faces. */
    bool (*read)(Arena *arena, Bytes surfaces, EntityList *entities, Encoding *encoding, Level *out,
                 Error *err);

    /* As luxel_grid_of. It is not asked of faces that take no light. */
    bool (*grid_of)(const Level *level, const Face *face, LuxelGrid *out);

    /* Runs when all light is known, while rays can still be traced. See face_light.h, points.h. */
    bool (*encode)(Bake *bake, Encoding *encoding, Error *err);
} LightTarget;

extern const LightTarget KEROSENE_LIGHT_TARGET, QUAKE_LIGHT_TARGET, QUAKE3_LIGHT_TARGET,
    QFUSION_LIGHT_TARGET;
