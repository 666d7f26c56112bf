/* From a level's triangles to where they lie in a picture.
 *
 * Nothing is clipped. A point is (x, y, w), which stands at (x / w, y / w) pixels from the
 * picture's middle, and a triangle is three functions of the pixel that are all positive inside it
 * and, over their sum, are its corners' weights there (Olano and Greer's homogeneous scan
 * conversion). Two triangles get the same function, negated, for an edge that they share, so
 * nothing shows between. */
#pragma once
#include "compilers/core/rays/sampling.h"
#include "compilers/tools/preview/camera.h"
#include "compilers/tools/preview/scenery.h"

typedef struct {
    Vec3 eye;
    Frame frame; /* x is right, y is down, z is ahead */
    double width, height;
    double scale; /* pixels for a unit, at a distance of one */
    double depth; /* 0 in perspective; from above, how far down the level reaches */
} Lens;

Lens lens_of_camera(Camera camera, Image image);

/* Straight down, with +Y up the picture and all of `bounds` in it. */
Lens lens_from_above(Box bounds, Image image);

/* Also gives the point's nearness times its w. Nearness is greater for what is closer, and varies
 * evenly across the picture. */
Vec3 lens_project(const Lens *lens, Vec3 point, double *nearness);

typedef struct {
    Vec3 edges[3]; /* each is dotted with (x, y, 1); edge i lies opposite corner i */
    Vec3 nearness; /* likewise */
    const Vertex *corners[3];
    const Batch *batch;
    int32_t top, bottom; /* rows of pixels that may hold it, the last not among them */
    uint8_t outline;     /* a bit for each edge that is not the diagonal of a polygon */
    float distance;
} Triangle;

typedef LIST(Triangle) TriangleList;

/* Those that may show. From above, skies and billboards do not. */
TriangleList lens_triangles(Arena *arena, const Lens *lens, const Scenery *scenery);

/* The columns of the triangle's samples on the line `y`, where column c has its sample at
 * c + `shift`. False if there is none. */
bool triangle_span(const Triangle *triangle, const Lens *lens, double y, double shift,
                   int32_t *first, int32_t *end);

static inline double at_pixel(Vec3 function, double x, double y)
{
    return function.x * x + function.y * y + function.z;
}
