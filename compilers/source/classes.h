/* What a brush entity's class does with its brushes. */
#pragma once
#include "base/error.h"

typedef enum {
    ROLE_MODEL,       /* a model of its own */
    ROLE_WORLD,       /* joins the world, and may seal it */
    ROLE_DETAIL,      /* joins the world as detail */
    ROLE_WALL,        /* detail that does not split the faces that it stands on */
    ROLE_FENCE,       /* detail that hides nothing behind it */
    ROLE_ILLUSIONARY, /* drawn detail without substance */
} Role;

typedef struct {
    Role role;
    bool sets_contents; /* whatever the textures say */
    uint32_t contents;
    const char *name; /* the one that the engine knows; borrows the argument otherwise */
} BrushClass;

/* Names match in any case, and Kerosene's with or without their old `func_`. */
BrushClass brush_class(const char *name);
