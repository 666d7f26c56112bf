/* A picture of a compiled level, lit by its lightmaps, traced on the CPU. */
#pragma once
#include "compilers/content/content.h"
#include "compilers/job.h"

enum { PREVIEW_WIDTH = 1280, PREVIEW_HEIGHT = 720, PREVIEW_MOST_SIDE = 8192 };

typedef struct {
    Bytes level;      /* a whole .kbsp, or a level of Quake or Half-Life */
    Bytes surfaces;   /* its .ksurf; may be empty */
    Content *content; /* textures and WADs; must not be NULL, but may have no folders */
    /* "x y z pitch yaw", in degrees with positive pitch looking down. NULL: the spawn's view. */
    const char *camera;
    const char *size; /* "WxH"; NULL for PREVIEW_WIDTH by PREVIEW_HEIGHT */
    bool light_only;  /* draw every surface white */
    Bytes lit;        /* its .lit; may be empty */
} PreviewInput;

/* `png` is in the job's arena. A camera or size that cannot be read fails as ERROR_USAGE. */
bool preview_run(Job *job, const PreviewInput *input, Bytes *png, Error *err);
