/* Some rows of a picture, while they are drawn. */
#pragma once
#include "compilers/tools/preview/view.h"

enum { SAMPLES = 4, BAND_ROWS = 8 };

/* Within a pixel: a turned grid, so that no two share a row or a column. */
static const double SAMPLE_X[SAMPLES] = {0.375, 0.875, 0.125, 0.625},
                    SAMPLE_Y[SAMPLES] = {0.125, 0.375, 0.625, 0.875};

/* Each array holds a run of `width` for each sample of each row. */
typedef struct {
    const View *view;
    int32_t top, bottom, width;
    float *nearness;
    const Triangle **nearest; /* or NULL */
    Colour *colours;
} Band;

static inline size_t band_index(const Band *band, int32_t row, int sample, int32_t column)
{
    return ((size_t)(row - band->top) * SAMPLES + (size_t)sample) * (size_t)band->width
           + (size_t)column;
}

/* Draws the view's path over the band's colours. */
void band_draw_path(Band *band, Arena *scratch);
