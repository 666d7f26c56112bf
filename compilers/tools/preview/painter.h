/* The colour of a triangle at a pixel. docs/previews.md gives the formula, which the web page's
 * viewer follows too. */
#pragma once
#include "compilers/tools/preview/filter.h"
#include "compilers/tools/preview/lens.h"

typedef enum { MODE_LIT, MODE_LIGHT_ONLY, MODE_WIREFRAME } Mode;

typedef struct Painter Painter;

/* In the job's arena and its pool's results. Any thread may then use it. */
const Painter *painter_of(Job *job, const Scenery *scenery);

/* Linear, with its alpha from 0 to 1. Pixels count from the picture's middle. */
Colour painter_colour(const Painter *painter, const Lens *lens, Mode mode, const Triangle *triangle,
                      double x, double y);

/* Of a triangle that is masked. */
bool painter_has_hole(const Painter *painter, const Triangle *triangle, double x, double y);

/* From a linear value, which is clamped, to sRGB. */
uint8_t painter_byte(const Painter *painter, float linear);
