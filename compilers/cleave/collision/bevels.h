/* The two shapes in which the engine meets a brush. Safe to call from any thread. */
#pragma once
#include "compilers/cleave/scene/scene.h"

typedef struct {
    Plane plane;
    Vec3 point;    /* where it touches the solid */
    uint32_t side; /* the real side that is most nearly parallel */
} Bevel;

typedef LIST(Bevel) BevelList;

/* The planes to add so that a swept box stops where the true shape says: the six axial ones, and
 * those through an edge that are parallel to an axis. A box has none. */
BevelList bevels_find(const Scene *scene, Arena *arena, const Solid *solid);

/* The sides from which the engine's physics can make a hull. It drops a whole brush if it clips
 * one side away, so sides too small for its tolerance are left out. */
IndexList bevels_hull_sides(const Scene *scene, Arena *arena, const Solid *solid);

/* For a brush that must serve both sweeps and the physics. The bevels are sunk into the solid, as
 * if its edges were rounded, so that each has a polygon which the physics keeps. One that gets
 * none, or takes another's, is left out. */
BevelList bevels_as_chamfers(const Scene *scene, Arena *arena, const Solid *solid, IndexList sides,
                             BevelList bevels);
