/* Convex polygons, whose corners run clockwise when seen from the front. A winding is a view: its
 * points are never changed, so results may share them with their arguments. */
#pragma once
#include "base/arena.h"
#include "compilers/core/geometry/vector.h"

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

/* The mean of the corners. */
Vec3 winding_centre(Winding winding);
Box winding_bounds(Winding winding);

/* Twice the area over the perimeter: the width of a long strip, and half that of a square. */
double winding_width(Winding winding);

/* The polygon of side `side` of the solid that lies behind all `count` planes, or none. */
Winding winding_of_side(Arena *arena, const Plane *planes, size_t count, size_t side, Box box,
                        double epsilon);

/* The convex hull of points that lie in a plane with this normal. Reorders `points`. */
Winding winding_hull(Arena *arena, Vec3 *points, size_t count, Vec3 normal);

/* Without the corners that stand out from their neighbours by no more than `epsilon`. */
Winding winding_simplified(Arena *arena, Winding winding, Vec3 normal, double epsilon);

/* No corner is dented by more than `epsilon`. */
bool winding_is_convex(Winding winding, Vec3 normal, double epsilon);
