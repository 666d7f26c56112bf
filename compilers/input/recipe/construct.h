/* A recipe as a map's source: from its files to brushes, diagnostics and a report. */
#pragma once
#include "compilers/core/geometry/transform.h"
#include "compilers/core/model/findings.h"
#include "compilers/input/content/materials.h"
#include "compilers/input/recipe/work_count.h"

#define NO_FILE UINT32_MAX

/* Indices into the map's files. */
typedef struct {
    uint32_t recipe, library, damage; /* the last two may be NO_FILE */
} RecipeFiles;

/* What the recipes of one map have in common. They share their limits, so that placing one many
 * times is no way round them. Start with all zeros. */
typedef struct {
    WorkCount cutting, measuring;
    size_t brushes;
    TextList reports; /* JSON, one for each building */
} RecipeTotals;

typedef struct {
    RecipeFiles files;
    bool is_alone;  /* so that it needs ground, sky, light and a spawn */
    bool is_prefab; /* which may become a brush entity, where a hint would be solid */
    Transform placement;
    CollisionRule collision;
} RecipeRequest;

/* `out` gets the world, which holds the brushes, and any other entities. */
bool construct_entities(Map *map, Findings *findings, RecipeTotals *recipes,
                        const RecipeRequest *request, MapEntityList *out, Error *err);

/* The building as a binary glTF model, in the map's arena. */
bool construct_model(Map *map, Findings *findings, RecipeFiles files, MaterialLibrary *materials,
                     Bytes *out, Error *err);
