/* The WADs that a map lists, as one collection of textures. The last WAD to hold a name wins. */
#pragma once
#include "compilers/content/content.h"
#include "compilers/formats/wad.h"
#include "compilers/job.h"

typedef struct {
    Job *job;
    Content *content;
    LIST(Wad) wads;
    TextList names; /* of `wads` */
    TextList missing;
    const uint8_t *palette;
    bool palette_sought;
} WadSet;

/* `list` is split by `;`, or NULL. A broken WAD is left out with a warning. */
WadSet wad_set_open(Job *job, Content *content, const char *list);

/* Decodes the texture of that name, in any case, into `arena`. */
bool wad_set_image(WadSet *set, Arena *arena, const char *name, Image *out);
