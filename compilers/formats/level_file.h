/* A compiled level of any format, as a directory of lumps. A stage's output is such a file that
 * holds only the stage's own lumps, so one container serves for task files and finished levels. */
#pragma once
#include "compilers/core/model/target.h"
#include "compilers/core/model/visibility.h"

/* What is added to a level after its geometry. Each is a set of lumps that the format decides. */
typedef enum { PART_ENTITIES, PART_VISIBILITY, PART_ACOUSTICS, PART_LIGHTING } LevelPart;

enum { MOST_LUMPS = 24, MOST_EXTENSIONS = 32, EXTENSION_NAME_BYTES = 24 };

/* A named lump of the BSPX directory, which newer tools put after a classic format's own. */
typedef struct {
    const char *name; /* EXTENSION_NAME_BYTES, which need not end in a NUL */
    Bytes data;
} Extension;

typedef struct {
    LevelFormat format;
    Bytes lumps[MOST_LUMPS]; /* by the format's own numbers */
    uint32_t revision;       /* of a .kbsp */
    bool swapped;            /* Blue Shift: the header lists the planes before the entities */
    uint32_t extension_count;
    Extension extensions[MOST_EXTENSIONS];
} LevelFile;

/* The functions that read and write the formats of one engine. A target's row points at them. */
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

static inline const LevelCodec *level_codec(LevelFormat format)
{
    return target_of_format(format)->codec;
}

/* Sets "corrupt_level": "the NAME lump `fault`". */
bool lump_corrupt(Error *err, LevelFormat format, unsigned lump, const char *fault);

/* NULL past the format's last lump. */
const char *level_lump_name(LevelFormat format, unsigned lump);

/* The lumps borrow from `bytes`. Every failure here and below is "corrupt_level", and names the
 * lump, except for "other_game". */
bool level_file_open(Bytes bytes, LevelFile *out, Error *err);
Bytes level_file_write(Arena *arena, const LevelFile *file);

/* The same bytes as pieces that borrow from the lumps, to be written without a copy. */
typedef LIST(Bytes) BytesList;
BytesList level_file_pieces(Arena *arena, const LevelFile *file);

/* Empty if there is none. */
Bytes level_file_extension(const LevelFile *file, const char name[EXTENSION_NAME_BYTES]);

/* It borrows both. There must be room. */
void level_file_add_extension(LevelFile *file, const char name[EXTENSION_NAME_BYTES], Bytes data);

/* Takes the part's lumps from a stage's output; empty ones too. New lighting brings its extensions,
 * and drops those of the old. Fails if the output has another format. */
bool level_file_overlay_bytes(LevelFile *file, Bytes from, LevelPart part, Error *err);

/* A stage's output: a file of the same format that holds only the part's lumps. */
Bytes level_file_write_part(Arena *arena, const LevelFile *file, LevelPart part);

/* In Quake's formats the clusters come from the visibility lumps, so overlay those first. */
bool level_file_read_level(Arena *arena, const LevelFile *file, Level *out, Error *err);

/* Only the planes, nodes, leaves and models, which is much quicker. Their ranges of faces and
 * brushes may lead nowhere, and in Quake's formats no leaf has a cluster. */
bool level_file_read_tree(Arena *arena, const LevelFile *file, Level *out, Error *err);

/* By the clusters that level_file_read_level gives the same file. */
bool level_file_read_visibility(Arena *arena, const LevelFile *file, const Level *level,
                                Visibility *out, Error *err);

/* `level` is the file's own tree at least, but its leaves name the clusters of `visibility`. */
void level_file_store_visibility(Arena *arena, LevelFile *file, const Level *level,
                                 const Visibility *visibility);

bool level_file_read_entities(Arena *arena, const LevelFile *file, EntityList *out, Error *err);
void level_file_store_entities(Arena *arena, LevelFile *file, const EntityList *entities);

/* Those of the format and its engines. `level` is the file's own. */
LimitList level_file_limits(Arena *arena, const LevelFile *file, const Level *level);
