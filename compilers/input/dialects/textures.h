/* What a texture's name says about a side, in each dialect. */
#pragma once
#include "compilers/core/model/flags.h"
#include "compilers/core/model/material.h"
#include "compilers/input/dialects/row.h"

/* NULL past the last. */
const Row *texture_row(size_t index);

enum {
    /* Alone, this bit means a brush that is there but stops nothing. */
    CONTENTS_NO_SUBSTANCE = CONTENTS_TRANSLUCENT,
    /* Marks a brush that only gives its entity a pivot. It never reaches a level. */
    CONTENTS_ORIGIN = 0x1000000,
};

/* The boxes that Quake's and Half-Life's engines move, as bits. Other engines have the first. */
enum { HULL_STANDING = 1, HULL_LARGE = 2, HULL_CROUCHING = 4, ALL_HULLS = 7 };

typedef struct TextureRule {
    uint32_t contents, flags;
    bool unknown_tool;
    uint8_t passing_hulls; /* which a brush with this texture on any side does not stop */
    bool is_bevel;         /* the side is not pushed out in the clip hulls */
    bool forces;           /* its contents on the brush, whatever the other sides say */
    bool gives_bounds;     /* its brush is not built, and stands for the bounds of its model */
    bool bevels_brush;     /* nor is any other side of its brush */
} TextureRule;

/* What a brush marks out if all its sides say so. This is beside the rule: `skyregion` is sky. */
typedef enum { REGION_NONE, REGION_KEPT, REGION_CLEARED } RegionKind;

RegionKind texture_region(Dialect dialect, const char *name);

/* Kerosene's `tools/...` names keep their meaning in every dialect. */
TextureRule texture_rule(Dialect dialect, const char *name);

/* What a material's shader says. Fog and area portals mean something only `for_quake3`, the two
 * targets whose engines read the same scripts. */
TextureRule texture_rule_of_shader(const Material *material, bool for_quake3);

/* The Kerosene tool material that is undrawn like the rule and has most of its contents, or
 * NULL. */
const char *texture_tool_like(TextureRule rule);
