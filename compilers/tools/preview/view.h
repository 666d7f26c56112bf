/* Draws a picture of the scenery, in bands of rows. Each pixel has four samples of what is nearest,
 * and is painted once for each triangle among them. */
#pragma once
#include "compilers/tools/preview/painter.h"

typedef struct {
    const Scenery *scenery;
    const Painter *painter;
    Lens lens;
    Mode mode;
    Winding path;    /* a line to draw over it, fainter where it is hidden; may have no points */
    const Vec3 *gap; /* a dot on that line, or NULL */
} View;

/* Fills the texels of an image of the lens's size. */
void view_draw(Job *job, const View *view, Image image);
