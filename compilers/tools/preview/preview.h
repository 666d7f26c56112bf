/* Pictures and a GLB of a compiled level of any format, made on the CPU. */
#pragma once
#include "compilers/tools/preview/export.h"
#include "compilers/tools/preview/other_light.h"
#include "compilers/tools/preview/painter.h"

enum { PREVIEW_WIDTH = 1280, PREVIEW_HEIGHT = 720, PREVIEW_MOST_SIDE = 8192 };

typedef struct {
    Bytes level;
    Content *content; /* must not be NULL, but may have no folders */
    const char *name; /* of the level, for lightmaps that lie outside it; may be NULL */
    /* Any of these may be empty. */
    Bytes surfaces, lit, leak;
    SideFiles beside;
    const Vec3 *gap; /* of the leak, if it is known */
    ShownLight shown;
} PreviewInput;

typedef struct {
    Job *job;
    Compiled compiled;
    const Scenery *scenery;
    const Painter *painter; /* made for the first picture */
    Camera camera;          /* the level's own, or that of its leak */
    Winding path;
    const Vec3 *gap;
    SideFiles beside;
} Preview;

typedef struct {
    Image size; /* without texels */
    Mode mode;
    bool is_overview;
} PictureRequest;

/* "WxH". Fails as ERROR_USAGE. */
bool preview_parse_size(const char *text, Image *out, Error *err);

/* All that follows lives in the job's arena and its pool's results, and borrows from `input`. */
Preview *preview_open(Job *job, const PreviewInput *input, Error *err);
Image preview_draw(Preview *preview, PictureRequest shot);
bool preview_export(const Preview *preview, Bytes *glb, Error *err);
