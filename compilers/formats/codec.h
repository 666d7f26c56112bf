/* The functions that read and write the formats of one engine. A format's row points at them. */
#pragma once
#include "compilers/formats/level_file.h"

typedef struct LevelCodec {
    const char *lump_names[MOST_LUMPS];
    uint32_t
        parts[PART_LIGHTING + 1]; /* bit sets of lumps; every format keeps its entities first */
    bool (*read_level)(Arena *, const LevelFile *, Level *, Error *);
    bool (*read_visibility)(Arena *, const LevelFile *, const Level *, Visibility *, Error *);
    void (*store_visibility)(Arena *, LevelFile *, const Level *, const Visibility *);
    bool (*read_entities)(Arena *, Bytes, EntityList *, Error *);
    Bytes (*write_entities)(Arena *, const EntityList *);
    LimitList (*limits)(Arena *, const LevelFile *, const Level *);
    bool (*read_tree)(Arena *, const LevelFile *, Level *, Error *); /* NULL if no quicker */

    /* If set, the directory gives each lump a version and a tag too, and ends with a revision in
     * place of any BSPX lumps. It returns the four letters of the tag, or NULL for none. */
    const char *(*lump_tag)(unsigned lump);
} LevelCodec;
