/* The planes of a compile. Near twins are one plane, so "the same plane" is an equivalence that
 * an index can stand for. Plane `i ^ 1` is the reverse of plane i, and the even one is positive
 * along its major axis. */
#pragma once
#include "base/index_table.h"
#include "compilers/core/geometry/vector.h"

/* Start one as `Planes planes = {.index.arena = arena}`. */
typedef struct {
    LIST(Plane) list;
    IndexTable index;
} Planes;

/* `near` is a point of the plane close to where it matters. */
uint32_t planes_intern(Planes *planes, Plane plane, Vec3 near);

static inline Plane planes_at(const Planes *planes, uint32_t index)
{
    return planes->list.items[index];
}
