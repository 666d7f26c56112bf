/* Convex polygons, whose corners run clockwise when seen from the front. A winding is a view: its
 * points are never changed, so results may share them with their arguments. */
#pragma once
#include "base/arena.h"
#include "compilers/geometry/vector.h"

/* A count of 0 is no polygon. */
typedef struct {
    const Vec3 *points;
    uint32_t count;
} Winding;

typedef LIST(Winding) WindingList;

/* A bit set: SIDE_BOTH is SIDE_FRONT | SIDE_BACK. */
typedef enum { SIDE_ON, SIDE_FRONT, SIDE_BACK, SIDE_BOTH } Side;

/* A polygon on `plane` that covers all of the plane inside `box`. */
Winding winding_of_plane(Arena *arena, Plane plane, Box box);

/* A corner within `epsilon` of the plane counts as on it. */
Side winding_side(Winding winding, Plane plane, double epsilon);

/* Either output may be NULL. A winding on the plane gives neither part. A cut on an axial plane
 * lands exactly on it, and two windings that share an edge get the same point on it. */
Side winding_split(Arena *arena, Winding winding, Plane plane, double epsilon, Winding *front,
                   Winding *back);

/* The part behind the plane. A winding on the plane is kept whole. */
Winding winding_behind(Arena *arena, Winding winding, Plane plane, double epsilon);

Winding winding_copy(Arena *arena, Winding winding);
Winding winding_reversed(Arena *arena, Winding winding);

/* Along the normal, and as long as the area. Good for concave and bent polygons too. */
Vec3 winding_area_vector(Winding winding);
double winding_area(Winding winding);
double winding_perimeter(Winding winding);

/* The mean of the corners. */
Vec3 winding_centre(Winding winding);
Box winding_bounds(Winding winding);
