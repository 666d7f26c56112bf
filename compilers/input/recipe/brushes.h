/* From a building's pieces to a map's brushes. */
#pragma once
#include "compilers/core/model/findings.h"
#include "compilers/input/recipe/building.h"

#define UNITS_PER_METRE (1 / 0.0254)

/* Where a building goes. */
typedef struct {
    Map *map;
    Findings *findings;
    uint32_t file; /* of the recipe */
    MapEntity *entity;
    Transform placement; /* in the map's units and axes */
    CollisionRule collision;
    bool takes_hints;
} Site;

/* Metres with Y up become inches with Z up, and +Z becomes +X, as for a glTF model. */
Vec3 site_point(const Site *site, Vec3 point);
Vec3 site_direction(const Site *site, Vec3 direction);

static inline Place site_place(const Site *site, const Ron *at)
{
    return (Place){site->file, at->offset, NO_ID, NO_ID};
}

/* Adds the building's drawn brushes, the clips that its collision asks for, and hints. */
void brushes_add_building(const Site *site, const Building *building);

/* With the default texture axes. `box` is in the map's units, and is not placed. */
void brushes_add_box(const Site *site, Box box, const char *material);
