/* The WADs that a map lists, as one collection of textures. */
#pragma once
#include "base/index_table.h"
#include "compilers/core/job.h"
#include "compilers/formats/quake/wad.h"
#include "compilers/input/content/content.h"

typedef struct {
    const WadTexture *texture;
    uint32_t wad;
    bool is_broken;
} WadEntry;

typedef struct {
    Job *job;
    Content *content;
    LIST(Wad) wads;
    TextList names; /* of `wads` */
    TextList missing;
    LIST(WadEntry) entries; /* those that win first */
    IndexTable index;
    const uint8_t *palette;
    bool palette_sought;
} WadSet;

/* `list` is split by `;`, or NULL. A broken WAD is left out with a warning. */
WadSet wad_set_open(Job *job, Content *content, const char *list);

/* Of the WADs that hold a name the last wins, or after this the first. */
void wad_set_prefer_first(WadSet *set);

/* Which of `wads` gives the texture. False, with `wad` untouched, if none does. */
bool wad_set_holder(const WadSet *set, const char *name, uint32_t *wad);

/* Finds the texture of that name, in any case. A broken one is passed over, with a warning. */
bool wad_set_miptex(WadSet *set, const char *name, Miptex *out);

/* The same, decoded into `arena`. */
bool wad_set_image(WadSet *set, Arena *arena, const char *name, Image *out);

/* The game's palette, which WAD2 textures use. NULL, with one warning, if it is not found. */
const uint8_t *wad_set_palette(WadSet *set);
