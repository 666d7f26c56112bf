/* The rows of classes, and what a brush entity's class does with its brushes. */
#pragma once
#include "compilers/input/dialects/row.h"

/* NULL past the last. A row's `on` is "brushes" or "points". */
const Row *class_row(size_t index);

typedef enum {
    ROLE_MODEL,       /* a model of its own */
    ROLE_WORLD,       /* joins the world, and may seal it */
    ROLE_DETAIL,      /* joins the world as detail */
    ROLE_WALL,        /* detail that does not split the faces that it stands on */
    ROLE_FENCE,       /* detail that hides nothing behind it */
    ROLE_ILLUSIONARY, /* drawn detail without substance */
    ROLE_VISBLOCKER,  /* the same, but it stops sight and light */
} Role;

typedef struct {
    Role role;
    bool sets_contents; /* whatever the textures say */
    uint32_t contents;
    const char *name; /* the one that the engine knows; borrows the argument otherwise */
} BrushClass;

/* Names match in any case, and Kerosene's with or without their old `func_`. */
BrushClass brush_class(const char *name);

/* Whether its role is any but ROLE_MODEL. */
bool class_joins_world(const char *name);

/* Whether the entity stands for another file: a prefab, an instance or a recipe. */
bool class_is_placer(const char *name);

/* The classes that no compiled level keeps a trace of. The list ends with NULL. */
const char *const *classes_used_up(void);

/* The name of the model whose shadow is baked where the entity stands; or NULL. */
const char *static_prop_model(const Entity *entity);
