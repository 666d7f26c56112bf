/* Where a picture is taken from. */
#pragma once
#include "compilers/tools/inspect/compiled.h"

enum { FIELD_OF_VIEW = 90 }; /* degrees across the picture */

/* Degrees: positive pitch looks down, and yaw 0 along +X. */
typedef struct {
    Vec3 eye;
    double pitch, yaw;
    const char *class_name; /* of the entity that gave it, or NULL */
} Camera;

typedef LIST(Camera) CameraList;

/* "x y z pitch yaw". Fails as ERROR_USAGE. */
bool camera_parse(const char *text, Camera *out, Error *err);

/* Intermission cameras, then players' eyes on their spawn points; none of those in a wall. A level
 * without any gets one in the middle of its largest open leaf. */
CameraList cameras_of_level(Arena *arena, const Compiled *compiled);

/* One that shows the gap of a leak, from the side that the path comes from. */
Camera camera_for_leak(const Level *level, Box bounds, Winding path, Vec3 gap);
